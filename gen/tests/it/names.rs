//! Whatever a description calls things, the Rust that is made of it compiles without a warning.

use crate::common::{Project, TOY, assert_compiles};

/// Keywords, names that the generated code or Rust's prelude uses, and names that differ only in case.
const NAMES: &str = "fn type self Self crate super match gen mod loop async _ __ _1 None Some Ok Option Operand Code \
    TARGET ENCODINGS CONVENTIONS FRAME Target operands bind value m v b c0 v0 reg op transform applies encoding \
    Imm_ imm_ fooBar foo_bar FOO_BAR foo_bar_2 foo__bar i64_ bool u64 str drop the the_fn register_ lower";

/// Only a quoted name can be these.
const TEXTS: [&str; 9] =
    ["", " ", "9 lives", "a\\\"b", "a\\\\", "*/ /*", "line\\nbreak", "{} {0} `", "caf\u{e9} \u{202e}\u{1f600}"];

/// The name for one record of each kind in turn, with operands and `let`s that have all the names.
fn description(kind: &str) -> String {
    let names = NAMES.split(' ').collect::<Vec<_>>();
    let mut text = TOY.to_owned();
    for (index, name) in names.iter().chain(&TEXTS).enumerate() {
        let [a, b] = [0, 1].map(|step| names[(index + step) % names.len()]);
        let own =
            |each: &str| format!("\"{}\"", if each == kind { (*name).to_owned() } else { format!("{each}{index}") });
        let [register, class, imm, transform, relocation, encoding, mode, instruction, pattern, convention] =
            KINDS.map(own);
        let local = ["value", "m", "v", "operands", "code", "int", "None", "r#fn", "fooBar", "foo_bar"][index % 10];
        text += &format!(
            r#"
            def {register} : Register<"{name}", {index}> {{ let Names = [NameAt<8, "{name}">]; }}
            def {class} : RegisterClass<[], (add R1, R2)>;
            def {imm} : Imm<!mul({index}, 4), !add(!mul({index}, 4), 3)> {{ let Predicate = [{{ let {local} = value; {local} != 998 }}]; }}
            def {transform} : Transform<[{{ let {local} = value + 1; let unused = 1; {local} }}]>;
            def {relocation} : Relocation<{index}>;
            def {encoding} : With<(derive (seq $base):$b, (seq $offset):$c), Concat<[Fields<{index}>, Wide<!cast<Relocation>({relocation})>]>> {{
              let When = (unless !cast<Register>({register}):$a);
            }}
            def {mode} : AddressMode<Memory.Parts, Memory.Forms, [Syntax<(when), "{name} $base $offset">]>;
            def {instruction} : Instruction<(outs !cast<RegisterClass>({class}):${a}),
                (ins !cast<AddressMode>({mode}):$at, symbol:${b}), "{name} ${a} $at ${b}",
                [With<(derive (seq ${a}):$a, (seq ${b}):$symbol), !cast<Encoding>({encoding})>]> {{
              let Aliases = [Syntax<(when R1:${a}, symbol:${b}), "{name}">];
              let Defs = [!cast<Register>({register})];
            }}
            def {pattern} : Pat<(sub (i32 (load !cast<AddressMode>({mode}):${a})), !cast<Imm>({imm}):${b}),
                (ADDI (!cast<Instruction>({instruction}) ${a}, "{name}"), (!cast<Transform>({transform}) ${b}))>;
            def {convention} : CallingConv<"{name}", !add(100, {index})> {{
              let Arguments = C.Arguments;  let Results = C.Results;  let CalleeSaved = C.CalleeSaved;
            }}
            def : Intrinsic<"{name}", void, []>;
            "#
        );
    }
    text
}

const KINDS: [&str; 10] =
    ["register", "class", "imm", "transform", "relocation", "encoding", "mode", "instruction", "pattern", "convention"];

#[test]
fn hostile_names_and_texts_compile() {
    let generate = |file: &str, text: String| Project::new(&[(file, text)]).generate().unwrap().rust;
    let mut modules = KINDS.map(|kind| generate("toy.td", description(kind))).to_vec();
    for name in ["fn", "self", "std", "Target", "x86-64"].iter().chain(&TEXTS) {
        let fields = format!(r#"let Name = "{name}"; let Description = "{name}"; let Preamble = ["{name}"];"#);
        modules.push(generate("a \"b\" \u{202e}.td", TOY.replace(r#"let Name = "toy";"#, &fields)));
    }
    assert_compiles("hostile_names", &modules);
}
