//! Each check, with its whole message, on a small description that is broken in one way.

mod blame;
mod both_ways;
mod calls;
mod coverage;
mod delay_slots;
mod encodings;
mod features;
mod frames;
mod inline;
mod intrinsics;
mod lists;
mod machines;
mod meanings;
mod patterns;
mod registers;
mod scheduling;
mod snippets;

use crate::common::{Project, TOY};
use expect_test::Expect;

fn check(project: &Project, expect: Expect) {
    let said = project.generate().map_or_else(|error| error.to_string(), |generated| generated.warnings.join("\n\n"));
    assert!(!said.is_empty(), "the description passes");
    expect.assert_eq(&(project.relative(said) + "\n"));
}

/// The toy, and then some more.
pub fn added(text: &str, expect: Expect) {
    check(&Project::new(&[("target.td", format!("include \"toy.td\"\n{text}\n").as_str()), ("toy.td", TOY)]), expect);
}

/// The toy with some texts replaced, each of which it has once.
fn changed(changes: &[(&str, &str)], expect: Expect) {
    let replace = |text: String, &(old, new): &(&str, &str)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    };
    check(&Project::new(&[("toy.td", changes.iter().fold(TOY.to_owned(), replace))]), expect);
}

fn edited(old: &str, new: &str, expect: Expect) {
    changed(&[(old, new)], expect);
}

#[test]
fn the_toy_is_sound() {
    let generated = Project::new(&[("toy.td", TOY)]).generate().unwrap();
    assert_eq!((generated.warnings, generated.targets), (vec![], vec![("toy".to_owned(), "toy".to_owned())]));
}
