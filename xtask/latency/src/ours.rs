//! The shapes through Tablesmith, into one code space.

use anyhow::{Context, Result};
use tablesmith::Options;
use tablesmith::builder::{Binary, Compare, Function, Module, Signature, Type, Value};
use tablesmith::jit::CodeSpace;

use crate::Compiler;
use crate::shapes::{Operator, Shape, Step, helper};

pub struct Tablesmith {
    target: &'static tablesmith::Target,
    space: CodeSpace,
    signature: Signature,
    helper_signature: Signature,
}

impl Tablesmith {
    pub fn new() -> Result<Self> {
        let target = tablesmith::TARGETS.iter().find(|target| target.is_host()).context("no target is the host's")?;
        let resolver = |name: &str| (name == "helper").then_some(helper as *const () as usize);
        Ok(Self {
            target,
            space: CodeSpace::new(target, &Options::default(), resolver)?,
            signature: Signature::new(&[Type::Pointer, Type::I64], &[Type::I64]),
            helper_signature: Signature::new(&[Type::I64; 2], &[Type::I64]),
        })
    }
}

impl Compiler for Tablesmith {
    fn compile(&mut self, shape: &Shape, name: &str) -> Result<*const u8> {
        let mut module = Module::new(self.target);
        let symbol = module.declare(name);
        let helper = module.declare("helper");
        let mut function = module.define(symbol, &self.signature)?;
        let [words, seed] = function.params(function.entry())?[..] else { unreachable!("it has two parameters") };
        let mut values = Vec::with_capacity(shape.values);
        values.push(seed);
        for step in &shape.steps {
            let value = match *step {
                Step::Constant(constant) => function.constant(Type::I64, constant),
                Step::Load(index) => function.load(Type::I64, words, 8 * index as i32)?,
                Step::Store(index, value) => {
                    function.store(values[value], words, 8 * index as i32)?;
                    continue;
                }
                Step::Binary(operator, a, b) => function.binary(binary(operator), values[a], values[b])?,
                Step::Call(a, b) => {
                    let callee = function.address(helper)?;
                    function.call(callee, &self.helper_signature, &[values[a], values[b]])?[0]
                }
                Step::Reference(index) => {
                    let reference = function.load(Type::Pointer, words, 8 * index as i32)?;
                    function.mark_reference(reference)?;
                    reference
                }
                Step::Read(reference) => function.load(Type::I64, values[reference], 0)?,
                Step::Diamond(a, b) => diamond(&mut function, values[a], values[b])?,
                Step::Loop(start, count) => walk(&mut function, words, values[start], count)?,
            };
            values.push(value);
        }
        function.ret(&values[shape.values - 1..])?;
        function.finish()?;
        module.load_into(&self.space)?;
        self.space.address(name).context("the module defines it")
    }
}

fn binary(operator: Operator) -> Binary {
    match operator {
        Operator::Add => Binary::Add,
        Operator::Sub => Binary::Sub,
        Operator::Mul => Binary::Mul,
        Operator::Xor => Binary::Xor,
    }
}

fn diamond(function: &mut Function<'_>, a: Value, b: Value) -> Result<Value> {
    let [less, otherwise] = [(); 2].map(|()| function.block(&[]));
    let join = function.block(&[Type::I64]);
    let is_less = function.compare(Compare::Ult, a, b)?;
    function.branch(is_less, (less, &[]), (otherwise, &[]))?;
    function.switch_to(less)?;
    function.jump(join, &[a])?;
    function.switch_to(otherwise)?;
    let difference = function.binary(Binary::Sub, a, b)?;
    function.jump(join, &[difference])?;
    function.switch_to(join)?;
    Ok(function.params(join)?[0])
}

fn walk(function: &mut Function<'_>, words: Value, start: Value, count: usize) -> Result<Value> {
    let body = function.block(&[Type::I64; 2]);
    let after = function.block(&[]);
    let [offset, sum] = function.params(body)?[..] else { unreachable!("it has two parameters") };
    let zero = function.constant(Type::I64, 0);
    function.jump(body, &[zero, start])?;
    function.switch_to(body)?;
    let address = function.binary(Binary::Add, words, offset)?;
    let word = function.load(Type::I64, address, 0)?;
    let product = function.binary(Binary::Mul, sum, word)?;
    let sum = function.binary(Binary::Add, product, offset)?;
    let stride = function.constant(Type::I64, 8);
    let next = function.binary(Binary::Add, offset, stride)?;
    let end = function.constant(Type::I64, 8 * count as i64);
    let goes_on = function.compare(Compare::Ult, next, end)?;
    function.branch(goes_on, (body, &[next, sum]), (after, &[]))?;
    function.switch_to(after)?;
    Ok(sum)
}
