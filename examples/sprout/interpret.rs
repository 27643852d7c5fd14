//! The interpreter, which runs a function until it is hot, and finishes what compiled code cannot.

use crate::bytecode::{Op, Place};
use crate::heap::{View, Word};
use crate::thread::Thread;

fn fail(message: String) -> ! {
    eprintln!("error: {message}");
    std::process::exit(1)
}

fn number(word: Word) -> f64 {
    match word.view() {
        View::Integer(value) => value as f64,
        View::Float(value) => value,
        _ => fail(format!("{word} is no number")),
    }
}

fn truth(holds: bool) -> Word {
    if holds { Word::TRUE } else { Word::NIL }
}

impl Thread<'_> {
    /// Runs from a place to the end of its function, whose frame starts at `base` of the stack.
    pub fn interpret(&self, place: Place, base: usize) -> Word {
        let code = &self.runtime.functions[place.function].code;
        let mut pc = place.pc;
        loop {
            let op = code[pc];
            pc += 1;
            let value = match op {
                Op::Constant(word) => word,
                Op::Float(value) => self.new_float(value),
                Op::Get(slot) => self.stack.borrow()[base + slot],
                Op::Set(slot) => {
                    let value = self.pop();
                    self.stack.borrow_mut()[base + slot] = value;
                    value
                }
                Op::Drop => {
                    self.pop();
                    continue;
                }
                Op::Slide => {
                    let value = self.pop();
                    self.pop();
                    value
                }
                Op::Add | Op::Subtract | Op::Less | Op::Cons => {
                    let b = self.pop();
                    let a = self.pop();
                    self.binary(op, a, b)
                }
                Op::Field(index) => match self.pop().view() {
                    View::Pair(car, cdr) => [car, cdr][index - 1],
                    _ => fail("`car` and `cdr` take a pair".to_owned()),
                },
                Op::IsPair => truth(matches!(self.pop().view(), View::Pair(..))),
                Op::Size => Word::small(self.pop().size()),
                Op::Call(callee) => self.call(callee),
                Op::JumpIfNil(target) => {
                    if self.pop() == Word::NIL {
                        pc = target;
                    }
                    continue;
                }
                Op::Jump(target) => {
                    pc = target;
                    continue;
                }
                Op::Loop(target) => {
                    self.safepoint();
                    pc = target;
                    continue;
                }
                Op::Return => {
                    let result = self.pop();
                    self.stack.borrow_mut().truncate(base);
                    return result;
                }
            };
            self.stack.borrow_mut().push(value);
        }
    }

    /// A sum or a difference is a float, unless its operands and itself are small integers.
    pub fn binary(&self, op: Op, a: Word, b: Word) -> Word {
        let sign = if matches!(op, Op::Add) { 1 } else { -1 };
        match (op, a.view(), b.view()) {
            (Op::Cons, ..) => self.new_pair(a, b),
            (Op::Less, View::Integer(a), View::Integer(b)) => truth(a < b),
            (Op::Less, ..) => truth(number(a) < number(b)),
            (_, View::Integer(a), View::Integer(b)) if let Some(small) = Word::integer(a + sign * b) => small,
            _ => self.new_float(number(a) + sign as f64 * number(b)),
        }
    }
}
