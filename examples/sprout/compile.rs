//! From bytecode to machine code, through the builder.

use crate::bytecode::{self, Op};
use crate::heap::{PAIR, Word};
use crate::runtime::{self, Place, Runtime};
use std::collections::HashMap;
use tablesmith::builder::Type::{I64, Pointer};
use tablesmith::builder::{Binary, Block, Compare, Function, Module, Signature, Symbol, Value};
use tablesmith::jit::Jit;
use tablesmith::{Error, Options, Target};

/// Room for a call to any address.
const PATCH_BYTES: u32 = 16;

type Result<T = ()> = std::result::Result<T, Error>;

fn words(count: usize) -> Signature {
    Signature::new(&vec![Pointer; count], &[Pointer])
}

/// The name of a function's second entry, which takes its arguments from an array.
pub fn entry_name(function: &bytecode::Function) -> String {
    format!("{} from an array", function.name)
}

pub fn compile(runtime: &Runtime, target: &'static Target) -> Result<Jit> {
    let mut module = Module::new(target);
    let symbols: Vec<_> = runtime.functions.iter().map(|function| module.declare(&function.name)).collect();
    for (index, source) in runtime.functions.iter().enumerate() {
        let function = module.define(symbols[index], &words(source.arity))?;
        let (stack, labels, place) =
            (function.params(function.entry())?, HashMap::new(), Place { function: index, pc: 0 });
        Compiler { function, runtime, symbols: &symbols, stack, labels, place }.body(&source.code)?;

        let entry = module.declare(&entry_name(source));
        let mut function = module.define(entry, &words(1))?;
        let (array, callee) = (function.params(function.entry())?[0], function.address(symbols[index])?);
        let arguments = (0..source.arity as i32).map(|at| function.load(Pointer, array, 8 * at));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let result = function.call(callee, &words(source.arity), &arguments)?;
        function.ret(&result)?;
        function.finish()?;
    }
    module.load(&Options::default(), &|_| None)
}

struct Compiler<'c, 'm> {
    function: Function<'m>,
    runtime: &'c Runtime,
    symbols: &'c [Symbol],
    /// What the interpreter's stack would hold: the arguments, and then the operands.
    stack: Vec<Value>,
    /// For each target of a jump, its block and the stack below that block's parameters.
    labels: HashMap<usize, (Block, Vec<Value>)>,
    place: Place,
}

impl Compiler<'_, '_> {
    fn body(mut self, code: &[Op]) -> Result {
        self.stack.clone().into_iter().try_for_each(|argument| self.function.mark_reference(argument))?;
        for (pc, &op) in code.iter().enumerate() {
            if let Some((block, stack)) = self.labels.remove(&pc) {
                self.function.switch_to(block)?;
                self.stack = stack;
                self.function.params(block)?.into_iter().try_for_each(|value| self.push(value))?;
            }
            self.place.pc = pc;
            self.instruction(op)?;
        }
        self.function.finish()
    }

    /// Any value may be a reference. The builder does the rest: each call records and relocates those that are live.
    fn push(&mut self, value: Value) -> Result {
        self.stack.push(value);
        self.function.mark_reference(value)
    }

    fn top<const COUNT: usize>(&self) -> [Value; COUNT] {
        std::array::from_fn(|index| self.stack[self.stack.len() - COUNT + index])
    }

    fn replace_top(&mut self, count: usize, value: Value) -> Result {
        self.stack.truncate(self.stack.len() - count);
        self.push(value)
    }

    fn word(&mut self, word: i64) -> Value {
        self.function.constant(I64, word)
    }

    fn test(&mut self, test: Compare, value: Value, word: i64) -> Result<Value> {
        let word = self.word(word);
        self.function.compare(test, value, word)
    }

    /// Calls the runtime, which is given the stack pointer so that it can walk the frames from here.
    fn call_runtime(&mut self, callee: *const (), arguments: &[Value], state: &[Value]) -> Result<Value> {
        let (callee, runtime) = (self.word(callee as i64), self.word(std::ptr::from_ref(self.runtime) as i64));
        let arguments = [&[runtime, self.function.stack_pointer()?], arguments].concat();
        Ok(self.function.statepoint(self.place.id(), callee, &words(arguments.len()), &arguments, state)?[0])
    }

    /// If the condition holds, the interpreter does this instruction and the rest of the function.
    fn deoptimise_if(&mut self, condition: Value) -> Result {
        let (slow, fast) = (self.function.block(&[]), self.function.block(&[]));
        self.function.branch(condition, (slow, &[]), (fast, &[]))?;
        self.function.switch_to(slow)?;
        let result = self.call_runtime(runtime::deoptimise as _, &[], &self.stack.clone())?;
        self.function.ret(&[result])?;
        self.function.switch_to(fast)
    }

    fn integers(&mut self) -> Result<[Value; 2]> {
        let ([a, b], one) = (self.top(), self.word(1));
        let both = self.function.binary(Binary::And, a, b)?;
        let tag = self.function.binary(Binary::And, both, one)?;
        let is_other = self.test(Compare::Eq, tag, 0)?;
        self.deoptimise_if(is_other).map(|()| [a, b])
    }

    fn arithmetic(&mut self, op: Binary, overflows: Compare) -> Result {
        let ([a, b], one) = (self.integers()?, self.word(1));
        let untagged = self.function.binary(Binary::Sub, b, one)?;
        let overflows = self.function.compare(overflows, a, untagged)?;
        self.deoptimise_if(overflows)?;
        let result = self.function.binary(op, a, untagged)?;
        self.replace_top(2, result)
    }

    /// Whether the top of the stack is a pair, or with `Ne` whether it is none.
    fn is_pair(&mut self, test: Compare) -> Result<Value> {
        static NO_OBJECT: Word = Word::NIL;
        let ([value], one, stand_in) = (self.top(), self.word(1), self.word(&raw const NO_OBJECT as i64));
        let tag = self.function.binary(Binary::And, value, one)?;
        let (is_integer, is_nil) = (self.test(Compare::Ne, tag, 0)?, self.test(Compare::Eq, value, 0)?);
        let is_plain = self.function.binary(Binary::Or, is_integer, is_nil)?;
        let object = self.function.select(is_plain, stand_in, value)?;
        let kind = self.function.load(I64, object, 0)?;
        self.test(test, kind, PAIR.0)
    }

    fn truth(&mut self, operands: usize, condition: Value) -> Result {
        let (yes, no) = (self.word(Word::TRUE.0), self.word(Word::NIL.0));
        let truth = self.function.select(condition, yes, no)?;
        self.replace_top(operands, truth)
    }

    fn instruction(&mut self, op: Op) -> Result {
        match op {
            Op::Constant(word) => Ok(self.word(word.0)).and_then(|value| self.push(value)),
            Op::Argument(index) => self.push(self.stack[index]),
            Op::Float(value) => {
                let bits = self.word(value.to_bits() as i64);
                self.call_runtime(runtime::float as _, &[bits], &[]).and_then(|float| self.push(float))
            }
            Op::Add => self.arithmetic(Binary::Add, Compare::SaddOverflows),
            Op::Subtract => self.arithmetic(Binary::Sub, Compare::SsubOverflows),
            Op::Less => {
                let [a, b] = self.integers()?;
                self.function.compare(Compare::Slt, a, b).and_then(|is_less| self.truth(2, is_less))
            }
            Op::Cons => {
                self.call_runtime(runtime::cons as _, &self.top::<2>(), &[]).and_then(|pair| self.replace_top(2, pair))
            }
            Op::IsPair => self.is_pair(Compare::Eq).and_then(|is_pair| self.truth(1, is_pair)),
            Op::Field(index) => {
                self.is_pair(Compare::Ne).and_then(|is_other| self.deoptimise_if(is_other))?;
                let [pair] = self.top();
                self.function.load(Pointer, pair, 8 * index as i32).and_then(|field| self.replace_top(1, field))
            }
            Op::Size => {
                let (id, miss, [value]) = (self.place.id(), self.word(runtime::miss as *const () as i64), self.top());
                let arguments = [self.word(std::ptr::from_ref(self.runtime) as i64), self.word(id as i64), value];
                let size = self.function.patch_point(id, PATCH_BYTES, miss, &words(3), &arguments, &[])?[0];
                self.replace_top(1, size)
            }
            Op::Call(index) => {
                let (arity, callee) =
                    (self.runtime.functions[index].arity, self.function.address(self.symbols[index])?);
                let result = self.function.call(callee, &words(arity), &self.stack[self.stack.len() - arity..])?[0];
                self.replace_top(arity, result)
            }
            Op::JumpIfNil(pc) => {
                let ([value], then, otherwise) = (self.top(), self.function.block(&[]), self.function.block(&[]));
                self.stack.pop();
                self.labels.insert(pc, (otherwise, self.stack.clone()));
                let is_true = self.test(Compare::Ne, value, 0)?;
                self.function.branch(is_true, (then, &[]), (otherwise, &[]))?;
                self.function.switch_to(then)
            }
            Op::Jump(pc) => {
                let value = self.stack.split_off(self.stack.len() - 1);
                let (join, _) =
                    self.labels.entry(pc).or_insert_with(|| (self.function.block(&[Pointer]), self.stack.clone()));
                self.function.jump(*join, &value)
            }
            Op::Return => self.function.ret(&self.top::<1>()),
        }
    }
}
