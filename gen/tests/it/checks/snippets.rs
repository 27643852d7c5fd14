//! Rust in a description stays within the pure subset.

use super::added;
use expect_test::expect;

#[test]
fn call() {
    added(
        "def t : Transform<[{ value + std::process::id() }]>;",
        expect![[r#"
        error: this is outside the pure subset of Rust that a snippet may use
         --> target.td:2:30
          |
        2 | def t : Transform<[{ value + std::process::id() }]>;
          |                              ^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn method() {
    added(
        "def t : Transform<[{ let n = value >> 1;
                     n.pow(2) }]>;",
        expect![[r#"
                         error: this method is outside the pure subset
                          --> target.td:3:24
                           |
                         3 |                      n.pow(2) }]>;
                           |                        ^^^
                     "#]],
    );
}

#[test]
fn unknown_name() {
    added(
        "def odd : SImm<8> { let Predicate = [{ valeu & 1 == 1 }]; }",
        expect![[r#"
        error: a snippet can name only `value` and its own `let`s, not `valeu`
         --> target.td:2:40
          |
        2 | def odd : SImm<8> { let Predicate = [{ valeu & 1 == 1 }]; }
          |                                        ^^^^^
    "#]],
    );
}

#[test]
fn loops() {
    added(
        "def t : Transform<[{ loop {} }]>;",
        expect![[r#"
        error: this is outside the pure subset of Rust that a snippet may use
         --> target.td:2:22
          |
        2 | def t : Transform<[{ loop {} }]>;
          |                      ^^^^^^^
    "#]],
    );
}

#[test]
fn macros() {
    added(
        "def t : Transform<[{ 1 + line!() }]>;",
        expect![[r#"
        error: this is outside the pure subset of Rust that a snippet may use
         --> target.td:2:26
          |
        2 | def t : Transform<[{ 1 + line!() }]>;
          |                          ^^^^^^^
    "#]],
    );
}

#[test]
fn mutation() {
    added(
        "def t : Transform<[{ let mut n = value; n }]>;",
        expect![[r#"
        error: a snippet has only plain `let`s, and then its value
         --> target.td:2:22
          |
        2 | def t : Transform<[{ let mut n = value; n }]>;
          |                      ^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn syntax() {
    added(
        "def t : Transform<[{ value + * }]>;",
        expect![[r#"
        error: unexpected end of input, expected an expression
         --> target.td:2:21
          |
        2 | def t : Transform<[{ value + * }]>;
          |                     ^
    "#]],
    );
}

#[test]
fn predicate_that_gives_a_number() {
    added(
        "def odd : SImm<8> { let Predicate = [{ value & 1 }]; }",
        expect![[r#"
        error: a predicate gives a `bool`
         --> target.td:2:40
          |
        2 | def odd : SImm<8> { let Predicate = [{ value & 1 }]; }
          |                                        ^^^^^^^^^
    "#]],
    );
}

#[test]
fn through_a_class() {
    added(
        "class Where<code test> : SImm<8> { let Predicate = test; }
def small : Where<[{ value < 1.5 }]>;",
        expect![[r#"
    error: this is outside the pure subset of Rust that a snippet may use
     --> target.td:3:30
      |
    3 | def small : Where<[{ value < 1.5 }]>;
      |                              ^^^
"#]],
    );
}
