//! Imports go one way: in this workspace, and not in small trees that are made to break the rule.

use xtask::layers::{Crate, WORKSPACE, breaches};

#[test]
fn imports_go_one_way() {
    let found = breaches(xtask::root(), WORKSPACE).unwrap();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

/// Makes a workspace of one crate from paths and their texts, and compares what is found in it.
#[track_caller]
fn check(order: &'static [&'static str], files: &[(&str, &str)], expected: &[&str]) {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in [("Cargo.toml", ""), ("src/lib.rs", "")].iter().chain(files) {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let crates = [Crate { folder: "", uses: &["tablesmith-low"], order }];
    assert_eq!(breaches(root.path(), &crates).unwrap(), expected);
}

#[test]
fn each_way_to_name_a_file_closes_a_circle() {
    for text in [
        "use crate::b::B;",
        "use super::b::*;",
        "use crate::{b::{self as other}};",
        "pub(crate) use super::{b::B as C};",
        "fn f() { crate::b::g::<u8>() }",
        "fn f(x:crate::b::B) {}",
        "fn f() { println!(\"{}\", super::b::B); }",
        "macro_rules! m { () => { $crate::b::B } }",
        "mod tests { use super::super::b::B; }",
        "use crate::exported;",
    ] {
        let other = "use crate::a::A; #[macro_export] macro_rules! exported { () => {} }";
        check(&[], &[("src/a.rs", text), ("src/b.rs", other)], &["a circle in src: a.rs:1 -> b.rs:1 -> a.rs"]);
    }
}

#[test]
fn what_names_no_file_closes_none() {
    for text in [
        "// use crate::b::B;",
        "/// [`crate::b::B`]\nstruct A;",
        "const TEXT: &str = r#\"use crate::b::B;\"#;",
        "use other::b::B;",
        "fn f() { b::g() }",
        "fn f() { quote!(use super::b::B;) }",
        "pub(in crate::b) struct A;",
        "mod tests { use super::*; use super::b::B; }",
    ] {
        check(&[], &[("src/a.rs", text), ("src/b.rs", "use crate::a::A;")], &[]);
    }
}

#[test]
fn a_mod_rs_is_a_file() {
    let child = ("src/a/b.rs", "\nuse super::Shared;");
    check(&[], &[("src/a/mod.rs", "mod b; struct Shared;"), child], &[]);
    for parent in ["mod b; pub use b::B;", "mod b; fn f() { b::g() }", "mod b; use self::b::B;"] {
        check(&[], &[("src/a/mod.rs", parent), child], &["a circle in src: a/b.rs:2 -> a/mod.rs:1 -> a/b.rs"]);
    }
}

#[test]
fn a_long_circle_is_followed_through_the_root_and_an_imported_module() {
    let files = [
        ("src/lib.rs", "pub use a::A;"),
        ("src/a.rs", "use crate::b as other;\nfn f() { other::c::g() }"),
        ("src/b/mod.rs", "pub mod c;"),
        ("src/b/c.rs", "use crate::A;"),
    ];
    check(&[], &files, &["a circle in src: a.rs:2 -> b/c.rs:1 -> lib.rs:1 -> a.rs"]);
}

#[test]
fn folders_may_not_import_each_other_through_different_files() {
    let files = [
        ("src/a/x.rs", "use crate::b::y::Y;"),
        ("src/a/y.rs", ""),
        ("src/b/x.rs", "use crate::a::y::Y;"),
        ("src/b/y.rs", ""),
    ];
    check(&[], &files, &["a circle in src: a/x.rs:1 -> b/x.rs:1 -> a"]);
}

#[test]
fn modules_keep_their_listed_order() {
    let files = [("src/a/x.rs", "use crate::b::B;"), ("src/b.rs", "")];
    check(&["b", "a"], &files, &[]);
    check(&["a", "b"], &files, &["src/a/x.rs:1 imports b.rs, which is above it"]);
    check(&["a"], &files, &["src/b.rs has no place in the order"]);
}

#[test]
fn crates_keep_their_listed_order() {
    let allowed = "[dependencies]\ntablesmith-low.workspace = true\n[dev-dependencies]\ntablesmith-high = \"1\"";
    check(&[], &[("Cargo.toml", allowed)], &[]);
    for manifest in [
        "[dependencies]\ntablesmith-high.workspace = true",
        "[build-dependencies]\ntablesmith-high = \"1\"",
        "[dependencies.tablesmith-high]\nversion = \"1\"",
    ] {
        check(&[], &[("Cargo.toml", manifest)], &["Cargo.toml may not depend on tablesmith-high"]);
    }
    check(&[], &[("new/Cargo.toml", "")], &["the crate new has no place in the order"]);
}
