//! Conditional branches over a chosen amount of code.

use crate::interpret::Expr;
use crate::test::Test;
use crate::writer::{Value, Writer};
use fastrand::Rng;
use tablesmith_backend::tables::{Tables, Type};

/// It has no run of bits that a short instruction could make.
const AWKWARD_CONSTANT: u128 = 0x1b2d_4e79;

/// What a branch does with the code that it crosses.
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
    /// The least code, for a test of the condition alone.
    pub fn short(variant: usize) -> Self {
        Self { course: if variant.is_multiple_of(2) { Course::Skips } else { Course::Enters }, length: 1 }
    }
}

/// Where the ways of a branch meet again.
struct Join {
    /// The operands of the phi that takes the sum.
    arms: String,
    /// How many additions have run if the condition holds, and if it fails.
    holds: usize,
    fails: usize,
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

/// Uses a constant at the start of so many additions, so that its island must lie among them, as late as it can.
pub fn far_from_island(target: &Tables, length: usize, rng: &mut Rng) -> Test {
    let mut test = Test::new(format!("a constant before {length} additions"), None);
    let mut writer = Writer::new(&mut test, target.word());
    let step = step(&mut writer);
    writer.store(&Value::constant(step.ty(), AWKWARD_CONSTANT));
    let text = stretch(&mut writer, &step.text, &step, length);
    writer.store(&Value { text, expr: Expr::Const(step.ty(), length as u128 + 1) });
    writer.end_test();
    test.draw_rows(1, target.machine.data_order, rng);
    test
}

/// Ends the block with a branch on a condition, and reports which way it went.
pub fn branch(writer: &mut Writer<'_>, condition: &Value, step: &Value, Layout { course, length }: Layout) {
    let ty = step.ty();
    let one = &step.text;
    let from = writer.block.clone();
    let code = writer.fresh();
    let other = writer.fresh();
    let done = writer.fresh();
    let join = match course {
        Course::Skips | Course::Enters => {
            let [yes, no] = if course == Course::Skips { [&done, &code] } else { [&code, &done] };
            writer.line(format_args!("br {condition}, label %{yes}, label %{no}"));
            writer.start(&code);
            let sum = stretch(writer, one, step, length);
            let holds = if course == Course::Skips { 0 } else { length };
            Join { arms: format!("[{one}, %{from}], [{sum}, %{code}]"), holds, fails: length - holds }
        }
        Course::Chooses => {
            writer.line(format_args!("br {condition}, label %{code}, label %{other}"));
            writer.start(&code);
            let first = stretch(writer, one, step, length);
            writer.line(format_args!("br label %{done}"));
            writer.start(&other);
            let second = stretch(writer, one, step, length + 1);
            Join { arms: format!("[{first}, %{code}], [{second}, %{other}]"), holds: length, fails: length + 1 }
        }
        Course::Repeats => {
            let last = writer.fresh();
            let again = writer.fresh();
            writer.line(format_args!("br label %{code}"));
            writer.start(&code);
            let start = writer.assign(format_args!("phi {ty} [{one}, %{from}], [%{last}, %{other}]"));
            let sum = stretch(writer, &start, step, length - 1);
            writer.line(format_args!("%{last} = add {ty} {sum}, {one}"));
            writer.line(format_args!("%{again} = icmp eq {ty} %{last}, {}", length + 1));
            writer.line(format_args!("br i1 %{again}, label %{other}, label %{done}"));
            writer.start(&other);
            writer.line(format_args!("br {condition}, label %{code}, label %{done}"));
            Join { arms: format!("[%{last}, %{code}], [%{last}, %{other}]"), holds: 2 * length, fails: length }
        }
    };
    if course != Course::Repeats {
        writer.line(format_args!("br label %{done}"));
    }
    writer.start(&done);
    let sum = |additions: usize| Expr::Const(ty, additions as u128 + 1);
    let text = writer.assign(format_args!("phi {ty} {}", join.arms));
    writer.store(&Value {
        text,
        expr: Expr::op(ty, "select", [condition.expr.clone(), sum(join.holds), sum(join.fails)]),
    });
}
