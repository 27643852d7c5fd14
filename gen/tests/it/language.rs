//! Every statement and operator of TableGen means what it does to llvm-tblgen.

use crate::common::{Project, cases};
use serde_json::Value;
use std::process::{Command, Output};
use tablesmith_gen::records::Format;

const OPERATORS: &str = include_str!("../inputs/operators.td");
const STATEMENTS: &str = include_str!("../inputs/statements.td");

fn reference(project: &Project, backend: &str) -> Output {
    let mut command = Command::new("llvm-tblgen-22");
    command.arg(project.folder.path().join("case.td")).args([backend, "--no-warn-on-unused-template-args"]);
    command.output().expect("`cargo xtask setup` installs llvm-tblgen-22")
}

fn without_locations(json: &[u8]) -> Value {
    let mut records: Value = serde_json::from_slice(json).unwrap();
    let objects = records.as_object_mut().unwrap().values_mut().filter_map(Value::as_object_mut);
    objects.for_each(|record| drop(record.remove("!locs")));
    records
}

fn assert_same_records(file: &str) {
    for case in cases(file) {
        let project = Project::new(&[("case.td", &case)]);
        let ours = project.evaluate().expect(&case);
        let theirs = reference(&project, "--print-records");
        assert!(theirs.status.success(), "{case}{}", String::from_utf8_lossy(&theirs.stderr));
        assert_eq!(ours.print(Format::Text).unwrap(), String::from_utf8_lossy(&theirs.stdout), "{case}");
        let [actual, expected] =
            [ours.print(Format::Json).unwrap().into_bytes(), reference(&project, "--dump-json").stdout];
        assert_eq!(without_locations(&actual), without_locations(&expected), "{case}");
        let notes = String::from_utf8_lossy(&theirs.stderr).replace('\t', "    ");
        let dumps: Vec<_> =
            ours.dumps().iter().filter(|dump| !dump.contains("help:")).map(|dump| dump.lines().next()).collect();
        let wanted: Vec<_> =
            notes.lines().map(|line| Some(&line[line.find("note: ")?..])).filter(Option::is_some).collect();
        assert_eq!(dumps, wanted, "{case}");
    }
}

#[test]
fn operators() {
    assert_same_records(OPERATORS);
}

#[test]
fn statements() {
    assert_same_records(STATEMENTS);
}

#[test]
fn a_loop_sees_the_base_that_a_declared_class_gains() {
    let text = "class Base; class Declared; def D : Declared;
        def Before { list<int> Is = !foreach(x, [D], !isa<Base>(x)); }
        class Declared : Base;
        def After { list<int> Is = !foreach(x, [D], !isa<Base>(x)); }";
    let records = Project::new(&[("case.td", text)]).evaluate().unwrap();
    let answers = ["Before", "After"].map(|name| records.def(name).unwrap().get("Is").unwrap().to_string());
    assert_eq!(answers, ["[0]", "[1]"]);
}

#[test]
fn the_cases_cover_the_reference() {
    let operators = "add and cast con cond dag div empty eq exists filter find foldl foreach ge getdagarg getdagname \
        getdagop getdagopname gt head if initialized instances interleave isa le listconcat listflatten listremove \
        listsplat logtwo lt match mul ne not or range repr setdagarg setdagname setdagop setdagopname shl size sra \
        srl strconcat sub subst substr tail tolower toupper xor";
    for name in operators.split(' ') {
        assert!(["(", "<"].iter().any(|next| OPERATORS.contains(&format!("!{name}{next}"))), "{name}");
    }
    for keyword in "assert class def defm defset deftype defvar dump field foreach if let multiclass".split(' ') {
        assert!(STATEMENTS.contains(&format!("{keyword} ")), "{keyword}");
    }
}

#[test]
fn faults() {
    for case in cases(include_str!("../inputs/faults.td")) {
        let project = Project::new(&[("case.td", &case)]);
        assert!(!reference(&project, "--null-backend").status.success(), "llvm-tblgen accepts\n{case}");
        let message = project.evaluate().map(drop).expect_err(&case).to_string();
        assert!(message.contains("case.td:5:"), "{case}{message}");
    }
}
