//! Files as editors save them, and as they include each other.

use crate::common::{Project, TOY};
use expect_test::expect;

fn error(project: &Project) -> String {
    project.relative(project.evaluate().map(drop).unwrap_err()) + "\n"
}

#[test]
fn every_way_to_save_a_file_gives_the_same_code() {
    let text = format!("#ifndef GUARD\n#define GUARD\n{TOY}def : Transform<[{{ let n = value;\n n }}]>;\n#endif\n");
    let generate = |folder: &str, bytes: Vec<u8>| {
        let first = format!("{folder}target.td");
        let second = format!("{folder}toy.td");
        Project::new(&[(&first, b"include \"toy.td\"".to_vec()), (&second, bytes)]).generate().unwrap().rust
    };
    let plain = generate("", text.clone().into());
    let (before, after) = text.split_once("A small").unwrap();
    let variants = [
        ("CRLF", text.replace('\n', "\r\n").into_bytes()),
        ("byte-order mark", format!("\u{feff}{text}").into()),
        ("tabs", text.replace("  ", "\t").into()),
        ("no last newline", text.trim_end().into()),
        ("accents", format!("{before}Un tout petit mod\u{e8}le \u{1f600}{after}").into()),
        ("Latin-1", [before.as_bytes(), b"mod\xe8le", after.as_bytes()].concat()),
    ];
    for (name, bytes) in variants {
        assert!(generate("", bytes) == plain, "{name}");
    }
    assert!(generate("my caf\u{e9}/", text.into()) == plain);
}

#[test]
fn places_do_not_count_the_mark_or_carriage_returns() {
    expect![[r#"
        error: there is no class named `B`
         --> a.td:1:9
          |
        1 | def A : B;
          |         ^

        error: there is no class named `D`
         --> a.td:2:17
          |
        2 | /* é */ def C : D;
          |                 ^
    "#]]
    .assert_eq(&error(&Project::new(&[("a.td", "\u{feff}def A : B;\r\n/* \u{e9} */ def C : D;\r\n")])));
}

#[test]
fn utf_16_is_named() {
    expect![[r#"
        error: cannot read `a.td`: it is UTF-16; save it as UTF-8
    "#]]
    .assert_eq(&error(&Project::new(&[("a.td", b"\xff\xfed\0e\0f\0")])));
}

#[test]
fn a_cycle_of_includes_is_named() {
    let files =
        [("a.td", "include \"lib/b.td\""), ("lib/b.td", "include \"c.td\""), ("lib/c.td", "include \"../a.td\"")];
    expect![[r#"
        error: these files include each other for ever: a.td -> lib/b.td -> lib/c.td -> lib/../a.td
         --> lib/c.td:1:1
          |
        1 | include "../a.td"
          | ^^^^^^^^^^^^^^^^^
          |
        note: included from lib/b.td:1
        note: included from a.td:1
    "#]]
    .assert_eq(&error(&Project::new(&files)));
}

#[test]
fn a_guarded_file_may_include_itself() {
    let project = Project::new(&[("a.td", "#ifndef A\n#define A\ninclude \"a.td\"\ndef Once;\n#endif\n")]);
    assert_eq!(project.evaluate().unwrap().defs().map(|def| def.name()).collect::<Vec<_>>(), ["Once"]);
}

#[test]
fn an_empty_file_is_no_description() {
    let project = Project::new(&[("a.td", "")]);
    assert_eq!(project.evaluate().unwrap().defs().count(), 0);
    expect![[r#"
        error: this description has no `Target`
         --> a.td:1:1
          |
        1 |
          | ^
          |
          = help: start it with `include "tablesmith.td"`, and end it with `def : Target { ... }`"#]]
    .assert_eq(&project.relative(project.generate().unwrap_err()));
}
