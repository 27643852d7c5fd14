//! Random functions, which try patterns in company, and moves between all kinds of places.
//!
//! A function keeps a row of variables, and sends it through arithmetic, calls, branches and loops.

use crate::interpret::Expr;
use crate::test::Test;
use crate::values;
use crate::writer::{Value, Writer, list};
use fastrand::Rng;
use std::fmt::Write;
use tablesmith_backend::tables::{Tables, Type};

/// How many functions are drawn. Every third only moves its values.
const FUNCTIONS: usize = 96;
/// How deep branches and loops nest, and expressions too. A function grows as a power of it.
const MAX_DEPTH: usize = 3;
/// The most variables beside the first, which is more than a class has registers.
const MAX_VARIABLES: usize = 39;
/// A function has so few types that its variables can change places.
const TYPES_EACH: usize = 3;
/// The most arguments beside the one that is returned, which leaves some on the stack.
const MAX_ARGUMENTS: usize = 13;
/// A loop is drawn again for each turn, and three show a value that is carried round twice.
const MAX_TURNS: usize = 3;
/// Enough rows for most branches to go both ways.
const ROWS: usize = 8;
const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const COMPARISONS: [&str; 6] = ["icmp_eq", "icmp_ne", "icmp_slt", "icmp_sge", "icmp_ult", "icmp_ugt"];

struct Mixer<'t> {
    writer: Writer<'t>,
    rng: Rng,
    /// Values only change places, so every edge and call is a parallel move.
    only_moves: bool,
}

pub fn tests(target: &Tables, rng: &mut Rng) -> Vec<Test> {
    let others = [Type::I1, Type::F32, Type::F64, Type::V4I32].into_iter().filter(|&ty| target.home(ty).is_some());
    let types: Vec<_> = INTEGERS.into_iter().chain(others).collect();
    let test = |number: usize| {
        let only_moves = number.is_multiple_of(3);
        let kind = if only_moves { "parallel moves" } else { "arithmetic" };
        let mut test = Test::new(format!("random function {number}, of {kind}"), None);
        let mut mixer = Mixer { writer: Writer::new(&mut test, target.word()), rng: rng.fork(), only_moves };
        let kinds = rng.choose_multiple(types.iter().copied(), TYPES_EACH);
        let more: Vec<_> = (0..rng.usize(2..=MAX_VARIABLES)).map(|_| kinds[rng.usize(..kinds.len())]).collect();
        let mut row: Vec<_> = [Type::I32].into_iter().chain(more).map(|ty| mixer.writer.read(ty)).collect();
        mixer.stretch(&mut row, 0);
        for value in &row {
            mixer.writer.store(value);
        }
        mixer.writer.end_test();
        test.draw_rows(ROWS, target.machine.data_order, rng);
        test
    };
    (0..FUNCTIONS).map(test).collect()
}

impl Mixer<'_> {
    /// Some statements: fewer, the deeper they are nested.
    fn stretch(&mut self, row: &mut [Value], depth: usize) {
        for _ in 0..self.rng.usize(2..=10 - 2 * depth) {
            let at = self.rng.usize(..row.len());
            match self.rng.u8(..12) {
                0 if depth < MAX_DEPTH => self.branch(row, depth + 1),
                1 | 2 if depth < MAX_DEPTH => self.repeat(row, depth + 1),
                3 => row[at] = self.call(row, row[at].ty()),
                4 => row[at] = self.pick(row, |ty| ty == row[at].ty()),
                5 => self.permute(row),
                _ if self.only_moves => self.permute(row),
                _ => row[at] = self.expression(row, row[at].ty(), MAX_DEPTH),
            }
        }
    }

    fn pick(&mut self, row: &[Value], wanted: impl Fn(Type) -> bool) -> Value {
        let fitting: Vec<_> = row.iter().filter(|value| wanted(value.ty())).collect();
        fitting[self.rng.usize(..fitting.len())].clone()
    }

    fn permute(&mut self, row: &mut [Value]) {
        for at in 0..row.len() {
            let other = self.rng.usize(..row.len());
            if row[at].ty() == row[other].ty() {
                row.swap(at, other);
            }
        }
    }

    /// The interpreter computes it once, however often it is used.
    fn remember(&mut self, Value { text, expr }: Value) -> Value {
        Value { text, expr: self.writer.test.remember(expr) }
    }

    fn apply(&mut self, op: &'static str, ty: Type, operands: &[Value]) -> Value {
        let value = self.writer.operation(op, ty, operands).expect("LLVM IR has these operations");
        self.remember(value)
    }

    fn choice<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// It is defined for all inputs.
    fn expression(&mut self, row: &[Value], ty: Type, depth: usize) -> Value {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.rng.u8(..5) != 0) else { return self.leaf(row, ty) };
        let mut operand = |ty| self.expression(row, ty, depth);
        let a = operand(ty);
        let b = operand(ty);
        let (op, b) = match self.rng.u8(..10) {
            _ if ty.is_float() => return self.select(row, a, b, depth),
            0 => return self.select(row, a, b, depth),
            1..6 if ty == Type::I1 => return self.comparison(row, depth),
            _ if ty == Type::I1 => (self.choice(&["and", "or", "xor"]), b),
            1 | 2 if !ty.is_vector() => {
                let other = self.choice(&[Type::I1, Type::I8, Type::I16, Type::I32, Type::I64]);
                let value = self.expression(row, other, depth);
                return self.resize(value, ty);
            }
            3 | 4 if !ty.is_vector() => {
                let most = u128::from(ty.bits() - 1);
                let count = match self.rng.bool() {
                    true => Value::constant(ty, self.rng.u128(..=most)),
                    false => self.apply("and", ty, &[b, Value::constant(ty, most)]),
                };
                (self.choice(&["shl", "lshr", "ashr", "rotl", "rotr"]), count)
            }
            5 => (self.choice(&["smin", "smax", "umin", "umax"]), b),
            _ => (self.choice(&["add", "add", "sub", "mul", "and", "or", "xor"]), b),
        };
        self.apply(op, ty, &[a, b])
    }

    fn leaf(&mut self, row: &[Value], ty: Type) -> Value {
        if self.rng.u8(..5) == 0 {
            return Value::constant(ty, values::draw(ty, &[], &mut self.rng));
        }
        let is_scalar = |ty: Type| ty.is_int() && !ty.is_vector();
        let value = self.pick(row, |other| other == ty || is_scalar(ty) && is_scalar(other));
        self.resize(value, ty)
    }

    fn resize(&mut self, value: Value, ty: Type) -> Value {
        let op = if value.ty().bits() > ty.bits() { "trunc" } else { self.choice(&["zext", "sext"]) };
        if value.ty() == ty { value } else { self.apply(op, ty, &[value]) }
    }

    fn comparison(&mut self, row: &[Value], depth: usize) -> Value {
        let op = self.choice(&COMPARISONS);
        let ty = self.choice(&INTEGERS);
        let operands = [(); 2].map(|()| self.expression(row, ty, depth));
        self.apply(op, Type::I1, &operands)
    }

    fn select(&mut self, row: &[Value], a: Value, b: Value, depth: usize) -> Value {
        let condition = self.expression(row, Type::I1, depth);
        self.apply("select", a.ty(), &[condition, a, b])
    }

    /// Calls a function that returns one of its arguments.
    fn call(&mut self, row: &[Value], ty: Type) -> Value {
        let mut arguments: Vec<_> = (0..self.rng.usize(..=MAX_ARGUMENTS)).map(|_| self.pick(row, |_| true)).collect();
        let returned = self.rng.usize(..=arguments.len());
        let name = format!("@test.{}", self.writer.fresh());
        arguments.insert(returned, self.pick(row, |other| other == ty));
        let parameters = list(arguments.iter().enumerate().map(|(index, value)| format!("{} %a{index}", value.ty())));
        _ = writeln!(self.writer.test.code, "define internal {ty} {name}({parameters}) {{ ret {ty} %a{returned} }}");
        let text = self.writer.assign(format_args!("call {ty} {name}({})", list(&arguments)));
        Value { text, expr: arguments.swap_remove(returned).expr }
    }

    fn branch(&mut self, row: &mut [Value], depth: usize) {
        let condition = self.expression(row, Type::I1, 2);
        let yes = self.writer.fresh();
        let no = self.writer.fresh();
        let done = self.writer.fresh();
        self.writer.line(format_args!("br {condition}, label %{yes}, label %{no}"));
        let mut arm = |label: String| {
            let mut row = row.to_vec();
            self.writer.start(&label);
            if self.rng.u8(..4) != 0 {
                self.stretch(&mut row, depth);
            }
            self.writer.line(format_args!("br label %{done}"));
            (row, self.writer.block.clone())
        };
        let (first, first_end) = arm(yes);
        let (second, second_end) = arm(no);
        self.writer.start(&done);
        for (value, (a, b)) in row.iter_mut().zip(first.into_iter().zip(second)) {
            let ty = a.ty();
            let arms = format!("[{}, %{first_end}], [{}, %{second_end}]", a.text, b.text);
            let expr = Expr::op(ty, "select", [condition.expr.clone(), a.expr, b.expr]);
            *value = match a.text == b.text {
                true => Value { text: a.text, expr },
                false => Value { text: self.writer.assign(format_args!("phi {ty} {arms}")), expr },
            };
            *value = self.remember(value.clone());
        }
    }

    /// A loop. Its body is drawn once for each turn, alike each time, and only the first text is kept.
    fn repeat(&mut self, row: &mut [Value], depth: usize) {
        let turns = self.rng.usize(1..=MAX_TURNS);
        let from = self.writer.block.clone();
        let head = self.writer.fresh();
        let done = self.writer.fresh();
        let count = self.writer.fresh();
        let next = self.writer.fresh();
        let again = self.writer.fresh();
        self.writer.line(format_args!("br label %{head}"));
        self.writer.start(&head);
        let before = std::mem::take(&mut self.writer.text);
        let entering = row.to_vec();
        for value in row.iter_mut() {
            value.text = format!("%{}", self.writer.fresh());
        }
        let mut phis = row.to_vec();
        let rng = self.rng.clone();
        self.stretch(row, depth);
        let body = self.writer.text.clone();
        let latch = self.writer.block.clone();
        let helpers = self.writer.test.code.len();
        for _ in 1..turns {
            for (phi, value) in phis.iter_mut().zip(&*row) {
                phi.expr = value.expr.clone();
            }
            let mut again = phis.clone();
            self.rng = rng.clone();
            self.stretch(&mut again, depth);
            for (value, again) in row.iter_mut().zip(again) {
                value.expr = again.expr;
            }
        }
        self.writer.test.code.truncate(helpers);

        let writer = &mut self.writer;
        writer.text = before;
        for ((phi, first), later) in phis.iter().zip(&entering).zip(&*row) {
            let arms = format!("[{}, %{from}], [{}, %{latch}]", first.text, later.text);
            writer.line(format_args!("{} = phi {} {arms}", phi.text, phi.ty()));
        }
        writer.line(format_args!("%{count} = phi i32 [0, %{from}], [%{next}, %{latch}]"));
        writer.text += &body;
        writer.line(format_args!("%{next} = add i32 %{count}, 1"));
        writer.line(format_args!("%{again} = icmp ne i32 %{next}, {turns}"));
        writer.line(format_args!("br i1 %{again}, label %{head}, label %{done}"));
        writer.start(&done);
        // A phi that is used after its loop must outlive the move that feeds it.
        for (value, phi) in row.iter_mut().zip(phis) {
            if self.rng.u8(..4) == 0 {
                *value = phi;
            }
        }
    }
}
