//! Input that would take all the stack, the memory or the time is refused at its place.

use crate::common::{Project, TOY};
use tablesmith_gen::records::Format;

#[track_caller]
fn assert_refused(project: &Project, cause: &str) {
    let error = project.generate().map(drop).unwrap_err();
    let first = &error.messages()[0];
    assert!(first.lines().next().unwrap().contains(cause) && first.contains(".td:"), "{first}");
    assert!(first.len() < 20_000, "the message has {} bytes", first.len());
}

#[track_caller]
fn refused(text: &str, cause: &str) {
    assert_refused(&Project::new(&[("bomb.td", text)]), cause);
}

/// Lines from 1 to `count`, in which `{n}` is the number and `{m}` the one before.
fn chain(count: usize, line: &str) -> String {
    (1..=count).map(|n| line.replace("{n}", &n.to_string()).replace("{m}", &(n - 1).to_string()) + "\n").collect()
}

#[test]
fn deep_types() {
    refused(
        &format!("def A {{ {}int{} L; }}", "list<".repeat(100_000), ">".repeat(100_000)),
        "brackets nest more than 256",
    );
    refused(&format!("deftype T0 = int;\n{}", chain(300, "deftype T{n} = list<T{m}>;")), "type nests more than 256");
}

#[test]
fn a_class_that_instantiates_itself() {
    refused("class A<int n> { int N = A<!add(n, 1)>.N; } def B : A<0>;", "recurses more than 4000");
    refused("class A<int n> { A Next = A<n>; } def B : A<0>;", "recurses more than 4000");
}

#[test]
fn wide_bits() {
    refused("def A { bits<4000000000> B; }", "a length must be 0 to 1048576, not 4000000000");
}

#[test]
fn long_loops() {
    refused("foreach i = 0...4000000000 in def A#i;", "a length must be 0 to 1048576");
    refused(
        "foreach i = 0...2000 in foreach j = 0...2000 in foreach k = 0...2000 in def;",
        "takes more than 536870912 steps",
    );
    refused("defvar l = !range(4000000000);", "a length must be 0 to 1048576");
    refused("defvar l = !listremove(!range(50000), !range(50000, 100000));", "takes more than 536870912 steps");
}

#[test]
fn values_that_double() {
    refused(&format!("defvar v0 = [0];\n{}", chain(60, "defvar v{n} = [v{m}, v{m}];")), "more than 67108864 bytes");
    refused(r#"defvar s = !foldl("ab", !range(60), s, i, s # s);"#, "more than 67108864 bytes");
}

#[test]
fn deep_values() {
    refused("def op; defvar d = !foldl((op), !range(100000), d, i, (op d));", "nests more than 4000");
    let project = Project::new(&[("deep.td", "def op; def A { dag D = !foldl((op), !range(3900), d, i, (op d)); }")]);
    let records = project.evaluate().unwrap();
    assert_eq!(records.print(Format::Text).unwrap().matches("(op").count(), 3901);
    let small = std::thread::Builder::new().stack_size(128 << 10);
    let shown = std::thread::scope(|scope| small.spawn_scoped(scope, || records.to_string()).unwrap().join().unwrap());
    assert_eq!(shown.matches("(op").count(), 3901);
}

#[test]
fn deep_statements() {
    refused(&("let a = 1 in ".repeat(5000) + "def;"), "statements nest more than 1000");
    refused(&"#ifndef A\n".repeat(100_000), "no `#endif`");
}

#[test]
fn syntax_errors_in_deep_nests_take_no_time() {
    for open in ["(a {", "(a [", "(a # ", "a<", "!if("] {
        refused(&format!("defvar v = {} = ;", open.repeat(100)), "expected");
    }
    refused(&("if 1 then if 1 then def; else ".repeat(100) + "="), "expected");
}

#[test]
fn large_statements() {
    refused(&format!("defvar l = [{}];", "1,".repeat(1_100_000)), "more than 2097152 tokens");
    refused(&format!("def A {{ {} }}", chain(5000, "int F{n};")), "more than 4096 fields");
}

#[test]
fn includes_that_double() {
    let files: Vec<_> = (0..40).map(|n| (format!("{n}.td"), format!("include \"{}.td\"\n", n + 1).repeat(2))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).chain([("40.td", "")]).collect();
    assert_refused(&Project::new(&files), "includes at most 10000 files");
}

#[test]
fn errors_are_counted() {
    let error = Project::new(&[("a.td", chain(500, "def A{n} : B{n};"))]).evaluate().map(drop).unwrap_err();
    assert_eq!(error.messages()[100..], ["error: there are more faults than these 100"]);
}

#[test]
fn descriptions_that_double() {
    let macros = chain(14, "def M{n} : Macro<(outs), (ins), [Always<!listsplat((M{m}), 8)>]>;");
    refused(&format!("{TOY}defvar M0 = NOP;\n{macros}"), "expands to more than 4096 instructions");
    let encodings = chain(60, "def E{n} : Concat<[E{m}, E{m}]>;");
    refused(&format!("{TOY}def E0 : Byte<0>;\n{encodings}"), "at most 4096 pieces");
    let lists = chain(20, "defvar d{n} = (add d{m}, d{m});");
    refused(&format!("{TOY}defvar d0 = (add R0);\n{lists}def : RegisterList<d20>;"), "more than 65536 bytes");
    let sets = chain(60, "def S{n} : TypeSet<[S{m}, S{m}]>;");
    let text = format!("{TOY}defvar S0 = i32;\n{sets}def : Pat<(abs S60:$a), (ADD $a, $a)>;");
    assert!(Project::new(&[("sets.td", text)]).generate().unwrap().rust.contains("(abs i32:$a)"));
}
