//! The functions that are built, each said once for both builders and for the interpreter that checks them.
//!
//! Each is `u64 f(u64 *words, u64 seed)`.

/// How many words a function may read and write.
pub const WORDS: usize = 64;

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Xor,
}

/// Names a value: the seed is 0, and each step that gives one takes the next number.
pub type Id = usize;

pub enum Step {
    Constant(i64),
    Load(usize),
    Store(usize, Id),
    Binary(Operator, Id, Id),
    /// Gives what [`helper`] makes of two values.
    Call(Id, Id),
    /// Loads a reference, which is live until it is read.
    Reference(usize),
    /// Gives the word that a reference points to.
    Read(Id),
    /// Gives the first value if it is less than the second, and else their difference. It takes three more blocks.
    Diamond(Id, Id),
    /// Gives a value after it has been multiplied by each of the first words, and had its offset added.
    Loop(Id, usize),
}

pub struct Shape {
    pub name: &'static str,
    pub steps: Vec<Step>,
    /// How many values there are. The last is the result.
    pub values: usize,
}

pub extern "C" fn helper(a: u64, b: u64) -> u64 {
    a.rotate_left(7) ^ b
}

impl Shape {
    fn new(name: &'static str) -> Self {
        Self { name, steps: Vec::new(), values: 1 }
    }

    fn last(&self) -> Id {
        self.values - 1
    }

    fn push(&mut self, step: Step) -> Id {
        self.values += usize::from(!matches!(step, Step::Store(..)));
        self.steps.push(step);
        self.last()
    }
}

fn tiny() -> Shape {
    let mut shape = Shape::new("A tiny function");
    let word = shape.push(Step::Load(0));
    shape.push(Step::Binary(Operator::Add, word, 0));
    shape
}

fn straight() -> Shape {
    let mut shape = Shape::new("200 instructions in a line");
    let mut recent = [0; 4];
    for index in 0..40 {
        let word = shape.push(Step::Load(index));
        let constant = shape.push(Step::Constant(index as i64 + 3));
        let product = shape.push(Step::Binary(Operator::Mul, word, constant));
        let operator = [Operator::Add, Operator::Sub, Operator::Xor][index % 3];
        let slot = &mut recent[index % 4];
        *slot = shape.push(Step::Binary(operator, product, *slot));
        shape.push(Step::Store(index + 1, *slot));
    }
    shape
}

fn loops() -> Shape {
    let mut shape = Shape::new("12 loops");
    for index in 0..12 {
        let sum = shape.push(Step::Loop(shape.last(), 4 + index));
        shape.push(Step::Diamond(sum, 0));
    }
    shape
}

fn calls() -> Shape {
    let mut shape = Shape::new("50 calls");
    for index in 0..50 {
        let before = shape.last();
        let word = shape.push(Step::Load(index));
        let result = shape.push(Step::Call(before, word));
        shape.push(Step::Binary(Operator::Add, result, word));
    }
    shape
}

fn references() -> Shape {
    let mut shape = Shape::new("24 references across 24 calls");
    let references: Vec<_> = (0..24).map(|index| shape.push(Step::Reference(index))).collect();
    let mut sum = 0;
    for &reference in references.iter().cycle().take(2 * references.len()).step_by(2) {
        let word = shape.push(Step::Read(reference));
        let result = shape.push(Step::Call(sum, word));
        sum = shape.push(Step::Diamond(result, word));
    }
    for &reference in &references {
        let word = shape.push(Step::Read(reference));
        sum = shape.push(Step::Binary(Operator::Add, sum, word));
    }
    shape
}

pub fn all() -> [Shape; 5] {
    [tiny(), straight(), loops(), calls(), references()]
}
