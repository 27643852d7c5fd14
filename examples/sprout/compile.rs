//! From bytecode to machine code, through the builder.
//!
//! The stack of the bytecode exists only while compiling, as a list of the builder's values.

use crate::bytecode::{Op, Place};
use crate::callbacks;
use crate::heap::{PAIR, WORD_SIZE, Word};
use crate::runtime::Runtime;
use std::collections::HashMap;
use tablesmith::builder::Type::{I64, Pointer};
use tablesmith::builder::{Binary, Block, Compare, Function, Module, Signature, Symbol, Value};
use tablesmith::jit::Jit;
use tablesmith::{Error, Options, Target};

/// Room for a call to any address.
const PATCH_BYTES: u32 = 16;

type Result<T = ()> = std::result::Result<T, Error>;

/// The signature of a function that takes so many words and gives one.
fn words(count: usize) -> Signature {
    Signature::new(&vec![Pointer; count], &[Pointer])
}

/// Compiles all the functions of a runtime into memory.
pub fn compile(runtime: &Runtime, target: &'static Target) -> Result<Jit> {
    let mut module = Module::new(target);
    let symbols: Vec<_> = runtime.functions.iter().map(|function| module.declare(&function.name)).collect();
    for (index, source) in runtime.functions.iter().enumerate() {
        let function = module.define(symbols[index], &words(source.arity))?;
        let place = Place { function: index, pc: 0 };
        let compiler =
            Compiler { function, runtime, symbols: &symbols, stack: Vec::new(), labels: HashMap::new(), place };
        compiler.body(&source.code)?;

        let entry = module.declare(&source.entry_name());
        array_entry(module.define(entry, &words(1))?, symbols[index], source.arity)?;
    }
    // The runtime's functions are called by their addresses, so the resolver need find nothing.
    module.load(&Options::default(), &|_| None)
}

/// Fills a function that loads arguments from an array, and calls `callee` with them.
fn array_entry(mut function: Function<'_>, callee: Symbol, arity: usize) -> Result {
    let array = function.params(function.entry())?[0];
    let callee = function.address(callee)?;
    let mut arguments = Vec::new();
    for index in 0..arity as i32 {
        arguments.push(function.load(Pointer, array, WORD_SIZE * index)?);
    }
    let results = function.call(callee, &words(arity), &arguments)?;
    function.ret(&results)?;
    function.finish()
}

/// The target of a jump.
struct Label {
    block: Block,
    /// The stack there, below the block's parameters.
    stack: Vec<Value>,
}

/// Compiles one function.
struct Compiler<'c, 'm> {
    function: Function<'m>,
    runtime: &'c Runtime,
    symbols: &'c [Symbol],
    /// What the interpreter's stack would hold: the arguments, and then the operands.
    stack: Vec<Value>,
    /// By the index in the code. All jumps go forward, so each is known before it is reached.
    labels: HashMap<usize, Label>,
    /// The instruction that is being compiled.
    place: Place,
}

impl Compiler<'_, '_> {
    fn body(mut self, code: &[Op]) -> Result {
        self.push_params(self.function.entry())?;
        for (pc, &op) in code.iter().enumerate() {
            if let Some(Label { block, stack }) = self.labels.remove(&pc) {
                self.function.switch_to(block)?;
                self.stack = stack;
                self.push_params(block)?;
            }
            self.place.pc = pc;
            self.instruction(op)?;
        }
        self.function.finish()
    }

    fn instruction(&mut self, op: Op) -> Result {
        match op {
            Op::Constant(word) => {
                let value = self.word(word.0);
                self.push(value)
            }
            Op::Float(value) => {
                let bits = self.word(value.to_bits() as i64);
                let float = self.call_runtime(callbacks::float as _, &[bits], &[])?;
                self.push(float)
            }
            Op::Argument(index) => self.push(self.stack[index]),
            Op::Add => self.arithmetic(Binary::Add, Compare::SaddOverflows),
            Op::Subtract => self.arithmetic(Binary::Sub, Compare::SsubOverflows),
            Op::Less => {
                // Tags do not change the order.
                let [a, b] = self.integers()?;
                let is_less = self.function.compare(Compare::Slt, a, b)?;
                self.truth(2, is_less)
            }
            Op::Cons => {
                let pair = self.call_runtime(callbacks::cons as _, &self.top::<2>(), &[])?;
                self.replace_top(2, pair)
            }
            Op::Field(index) => self.field(index),
            Op::IsPair => {
                let kind = self.kind()?;
                let is_pair = self.test(Compare::Eq, kind, PAIR.0)?;
                self.truth(1, is_pair)
            }
            Op::Size => self.size(),
            Op::Call(index) => self.call(index),
            Op::JumpIfNil(pc) => self.jump_if_nil(pc),
            Op::Jump(pc) => self.jump(pc),
            Op::Return => self.function.ret(&self.top::<1>()),
        }
    }

    /// Any value may be a reference. The builder does the rest: each call records and relocates those that are live.
    fn push(&mut self, value: Value) -> Result {
        self.stack.push(value);
        self.function.mark_reference(value)
    }

    fn push_params(&mut self, block: Block) -> Result {
        for param in self.function.params(block)? {
            self.push(param)?;
        }
        Ok(())
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().expect("the bytecode is balanced")
    }

    /// The operands stay on the stack until their instruction is done, since deoptimising starts it again.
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

    fn runtime_address(&mut self) -> Value {
        self.word(std::ptr::from_ref(self.runtime) as i64)
    }

    /// Compares a value with a constant.
    fn test(&mut self, test: Compare, value: Value, word: i64) -> Result<Value> {
        let word = self.word(word);
        self.function.compare(test, value, word)
    }

    /// Calls the runtime, which is given the stack pointer so that it can walk the frames from here.
    fn call_runtime(&mut self, callee: *const (), arguments: &[Value], state: &[Value]) -> Result<Value> {
        let callee = self.word(callee as i64);
        let mut all = vec![self.runtime_address(), self.function.stack_pointer()?];
        all.extend(arguments);
        let results = self.function.statepoint(self.place.id(), callee, &words(all.len()), &all, state)?;
        Ok(results[0])
    }

    /// If the condition holds, the interpreter does this instruction and the rest of the function.
    fn deoptimise_if(&mut self, condition: Value) -> Result {
        let slow = self.function.block(&[]);
        let fast = self.function.block(&[]);
        self.function.branch(condition, (slow, &[]), (fast, &[]))?;
        self.function.switch_to(slow)?;
        let result = self.call_runtime(callbacks::deoptimise as _, &[], &self.stack.clone())?;
        self.function.ret(&[result])?;
        self.function.switch_to(fast)
    }

    /// The low bit of a word, which is 1 for a small integer.
    fn tag(&mut self, value: Value) -> Result<Value> {
        let one = self.word(1);
        self.function.binary(Binary::And, value, one)
    }

    /// The two operands, which from here on are known to be small integers.
    fn integers(&mut self) -> Result<[Value; 2]> {
        let [a, b] = self.top();
        let both = self.function.binary(Binary::And, a, b)?;
        let tag = self.tag(both)?;
        let is_other = self.test(Compare::Eq, tag, 0)?;
        self.deoptimise_if(is_other)?;
        Ok([a, b])
    }

    /// A sum or a difference. One operand loses its tag, and the other's is then the result's.
    fn arithmetic(&mut self, op: Binary, overflows: Compare) -> Result {
        let [a, b] = self.integers()?;
        let one = self.word(1);
        let untagged = self.function.binary(Binary::Sub, b, one)?;
        let overflows = self.function.compare(overflows, a, untagged)?;
        self.deoptimise_if(overflows)?;
        let result = self.function.binary(op, a, untagged)?;
        self.replace_top(2, result)
    }

    /// The kind of the object on top of the stack. What is no object reads a stand-in, which saves a branch.
    fn kind(&mut self) -> Result<Value> {
        static NO_OBJECT: Word = Word::NIL;
        let [value] = self.top();
        let stand_in = self.word(&raw const NO_OBJECT as i64);
        let tag = self.tag(value)?;
        let is_integer = self.test(Compare::Ne, tag, 0)?;
        let is_nil = self.test(Compare::Eq, value, Word::NIL.0)?;
        let is_plain = self.function.binary(Binary::Or, is_integer, is_nil)?;
        let object = self.function.select(is_plain, stand_in, value)?;
        self.function.load(I64, object, 0)
    }

    /// Replaces so many operands with true or `nil`.
    fn truth(&mut self, operands: usize, condition: Value) -> Result {
        let yes = self.word(Word::TRUE.0);
        let no = self.word(Word::NIL.0);
        let truth = self.function.select(condition, yes, no)?;
        self.replace_top(operands, truth)
    }

    /// `car` or `cdr`. Of anything but a pair it is an error, which the interpreter reports.
    fn field(&mut self, index: usize) -> Result {
        let kind = self.kind()?;
        let is_other = self.test(Compare::Ne, kind, PAIR.0)?;
        self.deoptimise_if(is_other)?;
        let pair = self.pop();
        let field = self.function.load(Pointer, pair, WORD_SIZE * index as i32)?;
        self.push(field)
    }

    /// An inline cache: a patch point that calls `miss`, until that redirects it to a method.
    fn size(&mut self) -> Result {
        let id = self.place.id();
        let miss = self.word(callbacks::miss as *const () as i64);
        let arguments = [self.runtime_address(), self.word(id as i64), self.pop()];
        let results = self.function.patch_point(id, PATCH_BYTES, miss, &words(arguments.len()), &arguments, &[])?;
        self.push(results[0])
    }

    fn call(&mut self, index: usize) -> Result {
        let arity = self.runtime.functions[index].arity;
        let callee = self.function.address(self.symbols[index])?;
        let arguments = self.stack.split_off(self.stack.len() - arity);
        let results = self.function.call(callee, &words(arity), &arguments)?;
        self.push(results[0])
    }

    fn jump_if_nil(&mut self, pc: usize) -> Result {
        let value = self.pop();
        let then = self.function.block(&[]);
        let otherwise = self.function.block(&[]);
        self.labels.insert(pc, Label { block: otherwise, stack: self.stack.clone() });
        let is_true = self.test(Compare::Ne, value, Word::NIL.0)?;
        self.function.branch(is_true, (then, &[]), (otherwise, &[]))?;
        self.function.switch_to(then)
    }

    /// The two branches of an `if` differ only in their value, so that is the one parameter of the block after them.
    fn jump(&mut self, pc: usize) -> Result {
        let value = self.pop();
        let new_label = || Label { block: self.function.block(&[Pointer]), stack: self.stack.clone() };
        let join = self.labels.entry(pc).or_insert_with(new_label).block;
        self.function.jump(join, &[value])
    }
}
