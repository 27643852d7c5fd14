//! The shapes through Cranelift, with every context reused and the verifier off.

use anyhow::Result;
use cranelift_codegen::Context;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};

use crate::Compiler;
use crate::shapes::{Operator, Shape, Step, helper};

pub struct Cranelift {
    module: JITModule,
    context: Context,
    builder: FunctionBuilderContext,
    signature: Signature,
    helper: FuncId,
}

impl Cranelift {
    /// `allocator` is a value of the setting `regalloc_algorithm`.
    pub fn new(allocator: &str) -> Result<Self> {
        let flags = [("opt_level", "none"), ("enable_verifier", "false"), ("regalloc_algorithm", allocator)];
        let mut options = JITBuilder::with_flags(&flags, default_libcall_names())?;
        options.symbol("helper", helper as *const u8);
        let mut module = JITModule::new(options);
        let mut signature = module.make_signature();
        signature.params.extend([AbiParam::new(I64); 2]);
        signature.returns.push(AbiParam::new(I64));
        let helper = module.declare_function("helper", Linkage::Import, &signature)?;
        Ok(Self { context: module.make_context(), module, builder: FunctionBuilderContext::new(), signature, helper })
    }
}

impl Compiler for Cranelift {
    fn compile(&mut self, shape: &Shape, _name: &str) -> Result<*const u8> {
        let id = self.module.declare_anonymous_function(&self.signature)?;
        self.context.func.signature.clone_from(&self.signature);
        let helper = self.module.declare_func_in_func(self.helper, &mut self.context.func);
        let mut function = FunctionBuilder::new(&mut self.context.func, &mut self.builder);
        let entry = function.create_block();
        function.append_block_params_for_function_params(entry);
        function.switch_to_block(entry);
        let words = function.block_params(entry)[0];
        let mut values = Vec::with_capacity(shape.values);
        values.push(function.block_params(entry)[1]);
        let flags = MemFlagsData::trusted();
        for step in &shape.steps {
            let value = match *step {
                Step::Constant(constant) => function.ins().iconst(I64, constant),
                Step::Load(index) => function.ins().load(I64, flags, words, 8 * index as i32),
                Step::Store(index, value) => {
                    function.ins().store(flags, values[value], words, 8 * index as i32);
                    continue;
                }
                Step::Binary(Operator::Add, a, b) => function.ins().iadd(values[a], values[b]),
                Step::Binary(Operator::Sub, a, b) => function.ins().isub(values[a], values[b]),
                Step::Binary(Operator::Mul, a, b) => function.ins().imul(values[a], values[b]),
                Step::Binary(Operator::Xor, a, b) => function.ins().bxor(values[a], values[b]),
                Step::Call(a, b) => {
                    let call = function.ins().call(helper, &[values[a], values[b]]);
                    function.inst_results(call)[0]
                }
                Step::Reference(index) => {
                    let reference = function.ins().load(I64, flags, words, 8 * index as i32);
                    function.declare_value_needs_stack_map(reference);
                    reference
                }
                Step::Read(reference) => function.ins().load(I64, flags, values[reference], 0),
                Step::Diamond(a, b) => diamond(&mut function, values[a], values[b]),
                Step::Loop(start, count) => walk(&mut function, words, values[start], count),
            };
            values.push(value);
        }
        function.ins().return_(&values[shape.values - 1..]);
        function.seal_all_blocks();
        function.finalize(self.module.target_config());
        self.module.define_function(id, &mut self.context)?;
        self.module.clear_context(&mut self.context);
        self.module.finalize_definitions()?;
        Ok(self.module.get_finalized_function(id))
    }
}

fn diamond(function: &mut FunctionBuilder<'_>, a: Value, b: Value) -> Value {
    let [less, otherwise, join] = [(); 3].map(|()| function.create_block());
    let result = function.append_block_param(join, I64);
    let is_less = function.ins().icmp(IntCC::UnsignedLessThan, a, b);
    function.ins().brif(is_less, less, &[], otherwise, &[]);
    function.switch_to_block(less);
    function.ins().jump(join, &[a.into()]);
    function.switch_to_block(otherwise);
    let difference = function.ins().isub(a, b);
    function.ins().jump(join, &[difference.into()]);
    function.switch_to_block(join);
    result
}

fn walk(function: &mut FunctionBuilder<'_>, words: Value, start: Value, count: usize) -> Value {
    let [body, after] = [(); 2].map(|()| function.create_block());
    let [offset, sum] = [(); 2].map(|()| function.append_block_param(body, I64));
    let zero = function.ins().iconst(I64, 0);
    function.ins().jump(body, &[zero.into(), start.into()]);
    function.switch_to_block(body);
    let address = function.ins().iadd(words, offset);
    let word = function.ins().load(I64, MemFlagsData::trusted(), address, 0);
    let product = function.ins().imul(sum, word);
    let sum = function.ins().iadd(product, offset);
    let stride = function.ins().iconst(I64, 8);
    let next = function.ins().iadd(offset, stride);
    let end = function.ins().iconst(I64, 8 * count as i64);
    let goes_on = function.ins().icmp(IntCC::UnsignedLessThan, next, end);
    function.ins().brif(goes_on, body, &[next.into(), sum.into()], after, &[]);
    function.switch_to_block(after);
    sum
}
