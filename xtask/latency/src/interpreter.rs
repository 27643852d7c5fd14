//! What a shape's function must give.

use crate::shapes::{Operator, Shape, Step, helper};

/// `read` gives the word at an address.
pub fn run(shape: &Shape, words: &mut [u64], seed: u64, read: impl Fn(u64) -> u64) -> u64 {
    let mut values = vec![seed];
    for step in &shape.steps {
        let value = match *step {
            Step::Constant(constant) => constant.cast_unsigned(),
            Step::Load(index) | Step::Reference(index) => words[index],
            Step::Store(index, value) => {
                words[index] = values[value];
                continue;
            }
            Step::Binary(Operator::Add, a, b) => values[a].wrapping_add(values[b]),
            Step::Binary(Operator::Sub, a, b) => values[a].wrapping_sub(values[b]),
            Step::Binary(Operator::Mul, a, b) => values[a].wrapping_mul(values[b]),
            Step::Binary(Operator::Xor, a, b) => values[a] ^ values[b],
            Step::Call(a, b) => helper(values[a], values[b]),
            Step::Read(reference) => read(values[reference]),
            Step::Diamond(a, b) => values[a].checked_sub(values[b]).unwrap_or(values[a]),
            Step::Loop(start, count) => {
                let turn = |sum: u64, (offset, &word)| sum.wrapping_mul(word).wrapping_add(offset);
                (0..).step_by(8).zip(&words[..count]).fold(values[start], turn)
            }
        };
        values.push(value);
    }
    values[shape.values - 1]
}
