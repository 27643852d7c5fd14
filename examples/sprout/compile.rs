//! From bytecode to machine code, through the builder.
//!
//! Each slot of the interpreter's frame is a variable of references. The builder does the rest: it finds the values
//! that reach each block, and has each call record and relocate those that are live.

use crate::bytecode::{self, Op, Place};
use crate::callbacks;
use crate::heap::{PAIR, WORD_SIZE, Word};
use crate::runtime::Tier;
use std::collections::BTreeMap;
use tablesmith::builder::Type::{I64, Pointer};
use tablesmith::builder::{Binary, Block, Compare, Function, Module, Signature, Value, Variable};
use tablesmith::{Error, Target};

/// The id of all invalidation points: they stand for the guess that numbers are small.
pub const GUESSES: u64 = 0;

type Result<T = ()> = std::result::Result<T, Error>;

/// The signature of a function that takes the thread and so many words, and gives one.
pub fn words(count: usize) -> Signature {
    Signature::new(&vec![Pointer; 1 + count], &[Pointer])
}

/// What a function is called in the code space. Two of the program may have one name.
pub fn name(functions: &[bytecode::Function], index: usize) -> String {
    format!("{}#{index}", functions[index].name)
}

/// A module with a function that loads arguments from an array, and calls one of the program with them.
pub fn array_entry(target: &'static Target, all: &[bytecode::Function], index: usize, own: &str) -> Result<Module> {
    let mut module = Module::new(target);
    let [own, callee] = [own, &name(all, index)].map(|name| module.declare(name));
    let mut function = module.define(own, &words(1))?;
    let array = function.param(function.entry(), 1)?;
    let mut arguments = vec![function.param(function.entry(), 0)?];
    for position in 0..all[index].arity as i32 {
        arguments.push(function.load(Pointer, array, WORD_SIZE * position)?);
    }
    let callee = function.address(callee)?;
    let results = function.call(callee, &words(all[index].arity), &arguments)?;
    function.ret(&results)?;
    function.finish()?;
    Ok(module)
}

/// A module with the code of one function. That is alone in it, so that it is freed alone.
pub fn function(target: &'static Target, all: &[bytecode::Function], index: usize, tier: Tier) -> Result<Module> {
    let mut module = Module::new(target);
    let own = module.declare(&name(all, index));
    let called = all[index].code.iter().filter_map(|op| if let Op::Call(callee) = *op { Some(callee) } else { None });
    // A stub calls none, and some may not be in the space yet.
    let called = called.filter(|_| tier != Tier::Interpreted);
    let symbols: Vec<_> = called.map(|callee| (callee, module.declare(&name(all, callee)))).collect();

    let mut function = module.define(own, &words(all[index].arity))?;
    let params = function.params(function.entry())?;
    let callees = symbols.into_iter().map(|(callee, symbol)| Ok((callee, function.address(symbol)?)));
    let mut compiler = Compiler {
        callees: callees.collect::<Result<_>>()?,
        function,
        all,
        tier,
        thread: params[0],
        slots: Vec::new(),
        depth: 0,
        labels: BTreeMap::new(),
        place: Place { function: index, pc: 0 },
    };
    params[1..].iter().try_for_each(|&argument| compiler.push(argument))?;
    match tier {
        Tier::Interpreted => compiler.hand_over(callbacks::interpret as _)?,
        Tier::Speculative | Tier::Generic => compiler.body(&all[index].code)?,
    }
    compiler.function.finish()?;
    Ok(module)
}

/// The target of a jump.
struct Label {
    block: Block,
    /// How many slots are in use there, once some way to it is known.
    depth: usize,
}

/// Compiles one function.
struct Compiler<'c, 'm> {
    function: Function<'m>,
    all: &'c [bytecode::Function],
    /// The address of each function that it calls.
    callees: BTreeMap<usize, Value>,
    tier: Tier,
    thread: Value,
    slots: Vec<Variable>,
    /// How many of those are in use.
    depth: usize,
    /// By the index in the code.
    labels: BTreeMap<usize, Label>,
    /// The instruction that is being compiled.
    place: Place,
}

impl Compiler<'_, '_> {
    fn body(&mut self, code: &[Op]) -> Result {
        for &op in code {
            if let Op::JumpIfNil(pc) | Op::Jump(pc) | Op::Loop(pc) = op {
                self.labels.entry(pc).or_insert_with(|| Label { block: self.function.block(&[]), depth: 0 });
            }
        }
        self.leave_if_invalid(0)?;
        for (pc, &op) in code.iter().enumerate() {
            self.place.pc = pc;
            self.function.set_position(Some(pc as u32));
            if self.labels.contains_key(&pc) {
                if !matches!(code[..pc], [.., Op::Jump(_) | Op::Loop(_)]) {
                    self.jump(pc)?;
                }
                self.depth = self.labels[&pc].depth;
                self.function.switch_to(self.labels[&pc].block)?;
            }
            self.instruction(op)?;
        }
        Ok(())
    }

    fn instruction(&mut self, op: Op) -> Result {
        match op {
            Op::Constant(word) => {
                let value = self.word(word.0);
                self.push(value)
            }
            Op::Float(_) => self.operate(0),
            Op::Get(slot) => {
                let value = self.function.read(self.slots[slot])?;
                self.push(value)
            }
            Op::Set(slot) => {
                let [value] = self.top()?;
                self.function.write(self.slots[slot], value)
            }
            Op::Drop => self.pop().map(drop),
            Op::Slide => {
                let [value] = self.top()?;
                self.replace_top(2, value)
            }
            Op::Add | Op::Subtract | Op::Less => self.arithmetic(op),
            Op::Cons => self.operate(2),
            Op::Field(index) => self.field(index),
            Op::IsPair => {
                let kind = self.kind()?;
                let is_pair = self.test(Compare::Eq, kind, PAIR.0)?;
                self.truth(1, is_pair)
            }
            Op::Size => {
                // An inline cache: it calls `miss`, until that redirects it to a method.
                let miss = self.word(callbacks::miss as *const () as i64);
                let arguments = [self.thread, self.pop()?];
                let results = self.function.patchable_call(self.place.id(), miss, &words(1), &arguments, &[])?;
                self.push(results[0])
            }
            Op::Call(index) => self.call(index),
            Op::JumpIfNil(pc) => {
                let value = self.pop()?;
                let is_nil = self.test(Compare::Eq, value, Word::NIL.0)?;
                let target = self.label(pc);
                self.leave_if(is_nil, target)
            }
            Op::Jump(pc) => self.jump(pc),
            Op::Loop(pc) => {
                self.call_runtime(callbacks::safepoint as _, &[], &[])?;
                self.leave_if_invalid(pc)?;
                self.jump(pc)
            }
            Op::Return => {
                let result = self.pop()?;
                self.function.ret(&[result])
            }
        }
    }

    fn push(&mut self, value: Value) -> Result {
        if self.depth == self.slots.len() {
            self.slots.push(self.function.reference_variable());
        }
        self.depth += 1;
        self.function.write(self.slots[self.depth - 1], value)
    }

    fn pop(&mut self) -> Result<Value> {
        self.depth -= 1;
        self.function.read(self.slots[self.depth])
    }

    /// The values of the slots from one on.
    fn read_from(&mut self, first: usize) -> Result<Vec<Value>> {
        self.slots[first..self.depth].iter().map(|&slot| self.function.read(slot)).collect()
    }

    /// The operands stay on the stack until their instruction is done, since deoptimising starts it again.
    fn top<const COUNT: usize>(&mut self) -> Result<[Value; COUNT]> {
        let values = self.read_from(self.depth - COUNT)?;
        Ok(std::array::from_fn(|index| values[index]))
    }

    fn replace_top(&mut self, count: usize, value: Value) -> Result {
        self.depth -= count;
        self.push(value)
    }

    fn word(&mut self, word: i64) -> Value {
        self.function.constant(I64, word)
    }

    /// Compares a value with a constant.
    fn test(&mut self, test: Compare, value: Value, word: i64) -> Result<Value> {
        let word = self.word(word);
        self.function.compare(test, value, word)
    }

    /// The block of a jump from here.
    fn label(&mut self, pc: usize) -> Block {
        let label = self.labels.get_mut(&pc).expect("each jump has one");
        label.depth = self.depth;
        label.block
    }

    fn jump(&mut self, pc: usize) -> Result {
        let target = self.label(pc);
        self.function.jump(target, &[])
    }

    /// Goes to a block if the condition holds, and else on in a new one.
    fn leave_if(&mut self, condition: Value, target: Block) -> Result {
        let next = self.function.block(&[]);
        self.function.branch(condition, (target, &[]), (next, &[]))?;
        self.function.switch_to(next)
    }

    /// A block that seldom runs, which `fill` fills and ends. The current block goes on afterwards, as it was.
    fn aside(&mut self, fill: impl FnOnce(&mut Self) -> Result) -> Result<Block> {
        let current = self.function.current_block();
        let depth = self.depth;
        let aside = self.function.block(&[]);
        self.function.set_cold(aside)?;
        self.function.switch_to(aside)?;
        fill(self)?;
        self.depth = depth;
        self.function.switch_to(current)?;
        Ok(aside)
    }

    fn call_runtime(&mut self, callee: *const (), arguments: &[Value], state: &[Value]) -> Result<Value> {
        let callee = self.word(callee as i64);
        let all = [&[self.thread], arguments].concat();
        Ok(self.function.statepoint(self.place.id(), callee, &words(arguments.len()), &all, state)?[0])
    }

    /// Has the runtime do this instruction, which takes so many operands.
    fn operate(&mut self, operands: usize) -> Result {
        let mut arguments = vec![self.word(self.place.id() as i64)];
        arguments.extend(self.read_from(self.depth - operands)?);
        arguments.resize(3, self.word(Word::NIL.0));
        let result = self.call_runtime(callbacks::operate as _, &arguments, &[])?;
        self.replace_top(operands, result)
    }

    /// Ends the block: the interpreter does this instruction and the rest of the function, with the slots as its frame.
    fn hand_over(&mut self, callee: *const ()) -> Result {
        let state = self.read_from(0)?;
        let result = self.call_runtime(callee, &[], &state)?;
        self.function.ret(&[result])
    }

    /// Once code that guesses has been replaced, the interpreter goes on from here, at `pc`. Until then it is a no-op.
    fn leave_if_invalid(&mut self, pc: usize) -> Result {
        if self.tier != Tier::Speculative {
            return Ok(());
        }
        self.place.pc = pc;
        let invalid = self.aside(|this| this.hand_over(callbacks::leave as _))?;
        let valid = self.function.block(&[]);
        self.function.invalidation_point(GUESSES, (valid, &[]), (invalid, &[]))?;
        self.function.switch_to(valid)
    }

    /// Whether the low bit of a word is clear, as it is for all but small integers.
    fn lacks_tag(&mut self, value: Value) -> Result<Value> {
        let one = self.word(1);
        let tag = self.function.binary(Binary::And, value, one)?;
        self.test(Compare::Eq, tag, 0)
    }

    /// A sum, a difference or a comparison. The tiers differ in what they do if that is not one of small integers.
    fn arithmetic(&mut self, op: Op) -> Result {
        let done = self.function.block(&[]);
        let slow = self.aside(|this| match this.tier {
            Tier::Generic => this.operate(2).and_then(|()| this.function.jump(done, &[])),
            _ => this.hand_over(callbacks::deoptimise as _),
        })?;
        let [a, b] = self.top()?;
        let both = self.function.binary(Binary::And, a, b)?;
        let is_other = self.lacks_tag(both)?;
        self.leave_if(is_other, slow)?;
        match op {
            Op::Add => self.sum([a, b], Binary::Add, Compare::SaddOverflows, slow)?,
            Op::Subtract => self.sum([a, b], Binary::Sub, Compare::SsubOverflows, slow)?,
            _ => {
                // Tags do not change the order.
                let is_less = self.function.compare(Compare::Slt, a, b)?;
                self.truth(2, is_less)?;
            }
        }
        self.function.jump(done, &[])?;
        self.function.switch_to(done)
    }

    /// One operand loses its tag, and the other's is then the result's.
    fn sum(&mut self, [a, b]: [Value; 2], op: Binary, overflows: Compare, slow: Block) -> Result {
        let one = self.word(1);
        let untagged = self.function.binary(Binary::Sub, b, one)?;
        let overflows = self.function.compare(overflows, a, untagged)?;
        self.leave_if(overflows, slow)?;
        let result = self.function.binary(op, a, untagged)?;
        self.replace_top(2, result)
    }

    /// The kind of the object on top of the stack. What is no object reads a stand-in, which saves a branch.
    fn kind(&mut self) -> Result<Value> {
        static NO_OBJECT: Word = Word::NIL;
        let [value] = self.top()?;
        let stand_in = self.word(&raw const NO_OBJECT as i64);
        let is_no_integer = self.lacks_tag(value)?;
        let is_not_nil = self.test(Compare::Ne, value, Word::NIL.0)?;
        let is_object = self.function.binary(Binary::And, is_no_integer, is_not_nil)?;
        let object = self.function.select(is_object, value, stand_in)?;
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
        let wrong = self.aside(|this| this.hand_over(callbacks::leave as _))?;
        let kind = self.kind()?;
        let is_other = self.test(Compare::Ne, kind, PAIR.0)?;
        self.leave_if(is_other, wrong)?;
        let pair = self.pop()?;
        let field = self.function.load(Pointer, pair, WORD_SIZE * index as i32)?;
        self.push(field)
    }

    /// A direct call, which the code space keeps aimed at the callee's present code.
    fn call(&mut self, index: usize) -> Result {
        let arity = self.all[index].arity;
        let arguments = [vec![self.thread], self.read_from(self.depth - arity)?].concat();
        let results = self.function.call(self.callees[&index], &words(arity), &arguments)?;
        self.replace_top(arity, results[0])?;
        self.leave_if_invalid(self.place.pc + 1)
    }
}
