//! What every message does: the caret, the chain that led there, a suggestion, and no fault left out.

use crate::checks::added;
use crate::common::Project;
use expect_test::{Expect, expect};

fn evaluated(files: &[(&str, &str)], expect: Expect) {
    let project = Project::new(files);
    expect.assert_eq(&(project.relative(project.evaluate().map(drop).unwrap_err()) + "\n"));
}

#[test]
fn chain_of_defm_foreach_and_include() {
    evaluated(
        &[
            ("top.td", "include \"middle.td\"\nforeach n = [1, 300] in\n  defm X#n : Outer<n>;\n"),
            ("middle.td", "include \"inner.td\"\nmulticlass Outer<int n> { defm _o : Inner<n>; }\n"),
            ("inner.td", "multiclass Inner<int n> {\n  def _i { bits<8> Byte = n; }\n}\n"),
        ],
        expect![[r#"
        error: 300 does not fit a `bits<8>`, in `Byte`
         --> inner.td:2:27
          |
        2 |   def _i { bits<8> Byte = n; }
          |                           ^
          |
        note: made by this `defm`
         --> middle.td:2:37
          |
        2 | multiclass Outer<int n> { defm _o : Inner<n>; }
          |                                     --------
        note: made by this `defm`
         --> top.td:3:14
          |
        3 |   defm X#n : Outer<n>;
          |              --------
        note: made by this `foreach`, for `300`
         --> top.td:2:9
          |
        2 | foreach n = [1, 300] in
          |         -
        note: included from middle.td:1
        note: included from top.td:1
    "#]],
    );
}

#[test]
fn chain_of_a_check() {
    added(
        "class Binop<Operation op, Instruction inst> : Pat<(op i32:$a, $b), (inst $a, $c)>;
multiclass Both<Operation op> { def : Binop<op, ADD>; }
foreach op = [mul] in
  defm : Both<op>;",
        expect![[r#"
      error: `$c` is not bound by the pattern
       --> target.td:2:78
        |
      2 | class Binop<Operation op, Instruction inst> : Pat<(op i32:$a, $b), (inst $a, $c)>;
        |                                                                              ^^
        |
      note: in this record
       --> target.td:3:39
        |
      3 | multiclass Both<Operation op> { def : Binop<op, ADD>; }
        |                                       --------------
      note: made by this `defm`
       --> target.td:5:10
        |
      5 |   defm : Both<op>;
        |          --------
      note: made by this `foreach`, for `mul`
       --> target.td:4:9
        |
      4 | foreach op = [mul] in
        |         --
  "#]],
    );
}

#[test]
fn chain_of_a_nameless_record() {
    added(
        "class Clear<Instruction how> : Macro<(outs GPR:$a), (ins), [Always<[(how $a, $a, $a)]>]>;
def CLEAR : Clear<FMOV>;",
        expect![[r#"
    error: `FMOV` takes 2 operands in a template, not 3
     --> target.td:2:61
      |
    2 | class Clear<Instruction how> : Macro<(outs GPR:$a), (ins), [Always<[(how $a, $a, $a)]>]>;
      |                                                             ^^^^^^^^^^^^^^^^^^^^^^^^^^
      |
    note: in `CLEAR`
     --> target.td:3:5
      |
    3 | def CLEAR : Clear<FMOV>;
      |     -----
"#]],
    );
}

#[test]
fn did_you_mean() {
    evaluated(
        &[(
            "a.td",
            "class Shape<int sides = 0> { int Area; }\ndef Square : Shape;\ndef A : Shpae;\ndef B : Shape<side = 1>;\ndef C : Shape { let area = 1; }\ndef D { Shape S = Sqare; }\ndef E { int N = !sise([1]); }\n",
        )],
        expect![[r#"
        error: there is no class named `Shpae`
         --> a.td:3:9
          |
        3 | def A : Shpae;
          |         ^^^^^
          |
          = help: did you mean `Shape`?

        error: `Shape` has no parameter `side`
         --> a.td:4:15
          |
        4 | def B : Shape<side = 1>;
          |               ^^^^
          |
          = help: did you mean `sides`?

        error: there is no field named `area`
         --> a.td:5:21
          |
        5 | def C : Shape { let area = 1; }
          |                     ^^^^
          |
          = help: did you mean `Area`?

        error: there is no record or variable named `Sqare`
         --> a.td:6:19
          |
        6 | def D { Shape S = Sqare; }
          |                   ^^^^^
          |
          = help: did you mean `Square`?

        error: there is no operator `!sise`
         --> a.td:7:17
          |
        7 | def E { int N = !sise([1]); }
          |                 ^^^^^
          |
          = help: did you mean `!size`?
    "#]],
    );
}

#[test]
fn independent_faults_of_a_description() {
    added(
        r#"def : Pat<(mul i32:$a, $b), (ADD $a, $c)>;
def MUL : Three<"mul", 0x10>;
def PC : Register<"pc", dwarf = 0>;"#,
        expect![[r##"
            error: `$c` is not bound by the pattern
             --> target.td:2:38
              |
            2 | def : Pat<(mul i32:$a, $b), (ADD $a, $c)>;
              |                                      ^^

            error: `PC` has the DWARF number of `R0`
             --> target.td:4:33
              |
            4 | def PC : Register<"pc", dwarf = 0>;
              |                                 ^
              |
            note: this is the other
             --> toy.td:5:27
              |
            5 | foreach i = 0...15 in def R#i : Register<"r"#i, i, dwarf = i>;
              |                           ---
            note: made by this `foreach`, for `0`
             --> toy.td:5:9
              |
            5 | foreach i = 0...15 in def R#i : Register<"r"#i, i, dwarf = i>;
              |         -

            error: `MUL` has the same bits as `ADD`
              --> target.td:3:5
               |
             3 | def MUL : Three<"mul", 0x10>;
               |     ^^^
               |
               = help: if that is meant, write `let AliasOf = ADD;`
               = note: made of: toy.td:35: class `Three`
               = note: made of: toy.td:51: defvar `name`
               = note: made of: toy.td:50: defvar `op`
               = note: made of: toy.td:48: defvar `arithmetic`
               = note: made of: toy.td:25: class `Fields`
            note: this is the other
              --> toy.td:52:7
               |
            52 |   def name : Three<!cast<string>(op), !add(0x10, i)>;
               |       ----
            note: made by this `foreach`, for `0`
              --> toy.td:49:9
               |
            49 | foreach i = !range(arithmetic) in {
               |         -
        "##]],
    );
}

#[test]
fn consequences_are_silent() {
    evaluated(
        &[("a.td", "class A : Missing;\ndef B : A;\ndef C { dag D = (B); }\n")],
        expect![[r#"
        error: there is no class named `Missing`
         --> a.td:1:11
          |
        1 | class A : Missing;
          |           ^^^^^^^
    "#]],
    );
}

#[test]
fn consequences_in_a_description_are_silent() {
    added(
        r#"def MUL : Instruction<(outs GPR:$a), (ins GPR:$a), "mul", []>;
def : Pat<(mul i32:$a, $a), (MUL $a)>;"#,
        expect![[r#"
    error: two operands of `MUL` are called `$a`
     --> target.td:2:47
      |
    2 | def MUL : Instruction<(outs GPR:$a), (ins GPR:$a), "mul", []>;
      |                                               ^^
"#]],
    );
}

#[test]
fn each_syntax_error() {
    evaluated(
        &[("a.td", "def A { int N = 1 }\ndef B : A\nlet N = 1 in {\ndef C : D<1;\ndef E;\n}\nclass F {\n")],
        expect![[r#"
        error: expected `;`
         --> a.td:1:19
          |
        1 | def A { int N = 1 }
          |                   ^

        error: expected `,` or `;`
         --> a.td:2:10
          |
        2 | def B : A
          |          ^

        error: expected `,`, `=` or `>`
         --> a.td:4:12
          |
        4 | def C : D<1;
          |            ^

        error: expected `}`, a field or a statement
         --> a.td:7:10
          |
        7 | class F {
          |          ^
    "#]],
    );
}

#[test]
fn missing_field_of_the_target() {
    added(
        r#"def Second : Target { let Name = "second"; }"#,
        expect![[r#"
        error: `InstructionAlignment` has no value, and `FunctionAlignment` needs it
         --> target.td:2:5
          |
        2 | def Second : Target { let Name = "second"; }
          |     ^^^^^^
    "#]],
    );
}
