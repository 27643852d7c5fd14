//! Conditional branches over a chosen amount of code.

use super::interpret::Expr;
use super::writer::{Value, Writer};
use crate::tables::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    /// Skips the code if the condition holds.
    Skips,
    /// Skips it unless the condition holds, so that the opposite branch is needed.
    Enters,
    /// Runs it once more if the condition holds.
    Repeats,
    /// Runs one of two stretches, and the first must jump over the second.
    Chooses,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub course: Course,
    /// The length of the code, in additions.
    pub length: usize,
}

impl Layout {
    pub fn short(variant: usize) -> Self {
        Self { course: if variant.is_multiple_of(2) { Course::Skips } else { Course::Enters }, length: 1 }
    }
}

/// Adds `step` so many times. The sum shows if a branch lands anywhere within.
fn stretch(writer: &mut Writer<'_>, start: &str, step: &Value, length: usize) -> String {
    (0..length).fold(start.to_owned(), |sum, _| writer.assign(format_args!("add {} {sum}, {}", step.ty(), step.text)))
}

/// A 1 that the compiler cannot see.
pub fn step(writer: &mut Writer<'_>) -> Value {
    let slot = writer.test.input(Type::I32, Some(Expr::Const(Type::I32, 1)));
    writer.load(slot)
}

/// Ends the block with a branch on a condition, and reports which way it went.
pub fn branch(writer: &mut Writer<'_>, condition: &Value, step: &Value, Layout { course, length }: Layout) {
    let (ty, from) = (step.ty(), writer.block.clone());
    let (one, [code, other, done]) = (&step.text, [(); 3].map(|()| writer.fresh()));
    let (phi, holds, fails) = match course {
        Course::Skips | Course::Enters => {
            let [yes, no] = if course == Course::Skips { [&done, &code] } else { [&code, &done] };
            writer.line(format_args!("br {condition}, label %{yes}, label %{no}"));
            writer.start(&code);
            let sum = stretch(writer, one, step, length);
            let [holds, fails] = if course == Course::Skips { [0, length] } else { [length, 0] };
            (format!("[{one}, %{from}], [{sum}, %{code}]"), holds, fails)
        }
        Course::Chooses => {
            writer.line(format_args!("br {condition}, label %{code}, label %{other}"));
            writer.start(&code);
            let first = stretch(writer, one, step, length);
            writer.line(format_args!("br label %{done}"));
            writer.start(&other);
            let second = stretch(writer, one, step, length + 1);
            (format!("[{first}, %{code}], [{second}, %{other}]"), length, length + 1)
        }
        Course::Repeats => {
            let [last, again] = [(); 2].map(|()| writer.fresh());
            writer.line(format_args!("br label %{code}"));
            writer.start(&code);
            let start = writer.assign(format_args!("phi {ty} [{one}, %{from}], [%{last}, %{other}]"));
            let sum = stretch(writer, &start, step, length - 1);
            writer.line(format_args!("%{last} = add {ty} {sum}, {one}"));
            writer.line(format_args!("%{again} = icmp eq {ty} %{last}, {}", length + 1));
            writer.line(format_args!("br i1 %{again}, label %{other}, label %{done}"));
            writer.start(&other);
            writer.line(format_args!("br {condition}, label %{code}, label %{done}"));
            (format!("[%{last}, %{code}], [%{last}, %{other}]"), 2 * length, length)
        }
    };
    if course != Course::Repeats {
        writer.line(format_args!("br label %{done}"));
    }
    writer.start(&done);
    let [holds, fails] = [holds, fails].map(|additions| Expr::Const(ty, additions as u128 + 1));
    let text = writer.assign(format_args!("phi {ty} {phi}"));
    writer.store(&Value { text, expr: Expr::op(ty, "select", [condition.expr.clone(), holds, fails]) });
}
