//! Functions built without text, and run.

use tablesmith::builder::{Binary, Block, Compare, Convert, Function, Module, Signature, Symbol, Type, Unary, Value};
use tablesmith::jit::process_symbol;
use tablesmith::{Error, Options, Output};

use crate::host;

type Result<T> = std::result::Result<T, Error>;

/// Runs a function without parameters, whose body gives an `I64` or an `F64`, and gives the bits of that.
fn evaluate(body: impl FnOnce(&mut Function<'_>) -> Result<Value>) -> Result<i64> {
    let mut module = Module::new(host());
    let symbol = module.declare("f");
    let mut function = module.define(symbol, &Signature::new(&[], &[Type::I64]))?;
    let value = body(&mut function)?;
    let bits = function.convert(Convert::Bitcast, value, Type::I64)?;
    function.ret(&[bits])?;
    function.finish()?;
    let jit = module.load(&Options::default(), &process_symbol)?;
    // SAFETY: it has this signature, and `jit` outlives the call.
    let f: extern "C" fn() -> i64 = unsafe { std::mem::transmute(jit.address("f").expect("it is defined")) };
    Ok(f())
}

fn bits(value: f64) -> i64 {
    value.to_bits() as i64
}

#[test]
fn binary_operations() -> Result<()> {
    use Binary::*;
    let check = |op, ty, a, b, expected| {
        let result = evaluate(|f| {
            let a = f.constant(ty, a);
            let b = f.constant(ty, b);
            f.binary(op, a, b)
        });
        result.map(|result| assert_eq!(result, expected, "{op:?}"))
    };
    let unsigned = -14_i64 as u64;
    #[rustfmt::skip]
    let integers = [
        (Add, -11), (Sub, -17), (Mul, -42), (Sdiv, -4), (Udiv, (unsigned / 3) as i64), (Srem, -2),
        (Urem, (unsigned % 3) as i64), (And, 2), (Or, -13), (Xor, -15), (Shl, -112), (Lshr, (unsigned >> 3) as i64),
        (Ashr, -2), (Rotl, (-14_i64).rotate_left(3)), (Rotr, (-14_i64).rotate_right(3)), (Smin, -14), (Smax, 3),
        (Umin, 3), (Umax, -14),
    ];
    for (op, expected) in integers {
        check(op, Type::I64, -14, 3, expected)?;
    }
    for (op, expected) in [(Fadd, 5.5), (Fsub, 9.5), (Fmul, -15.0), (Fdiv, -3.75), (Frem, 1.5), (Copysign, -7.5)] {
        check(op, Type::F64, bits(7.5), bits(-2.0), bits(expected))?;
    }
    Ok(())
}

#[test]
fn unary_operations() -> Result<()> {
    use Unary::*;
    let check = |op, ty, a, expected| {
        let result = evaluate(|f| {
            let a = f.constant(ty, a);
            f.unary(op, a)
        });
        result.map(|result| assert_eq!(result, expected, "{op:?}"))
    };
    for (op, a, expected) in [(Abs, -24, 24), (Ctpop, 24, 2), (Ctlz, 24, 59), (Cttz, 24, 3)] {
        check(op, Type::I64, a, expected)?;
    }
    for (op, a, expected) in
        [(Fneg, 1.5, -1.5), (Fabs, -1.5, 1.5), (Sqrt, 2.25, 1.5), (Floor, 1.5, 1.0), (Ceil, 1.5, 2.0)]
    {
        check(op, Type::F64, bits(a), bits(expected))?;
    }
    Ok(())
}

#[test]
fn comparisons() -> Result<()> {
    use Compare::*;
    let check = |ty, a, b, holding: &[Compare], failing: &[Compare]| -> Result<()> {
        for &test in holding.iter().chain(failing) {
            let result = evaluate(|f| {
                let a = f.constant(ty, a);
                let b = f.constant(ty, b);
                let holds = f.compare(test, a, b)?;
                f.convert(Convert::Zext, holds, Type::I64)
            })?;
            assert_eq!(result == 1, holding.contains(&test), "{test:?}");
        }
        Ok(())
    };
    check(Type::I32, -1, 1, &[Ne, Slt, Sle, Ugt, Uge], &[Eq, Sgt, Sge, Ult, Ule])?;
    check(Type::F64, bits(1.0), bits(2.0), &[Une, Olt, Ole], &[Oeq, Ogt, Oge, Uno])?;
    let signed = [SaddOverflows, SmulOverflows, SsubOverflows];
    let unsigned = [UaddOverflows, UmulOverflows, UsubOverflows];
    check(Type::I8, -2, -1, &unsigned, &signed)?;
    check(Type::I8, 127, 2, &signed[..2], &unsigned)
}

#[test]
fn conversions() -> Result<()> {
    use Convert::*;
    use Type::*;
    let chain = |start: i64, steps: &[(Convert, Type)]| {
        evaluate(|f| {
            let start = f.constant(I64, start);
            steps.iter().try_fold(start, |value, &(how, to)| f.convert(how, value, to))
        })
    };
    assert_eq!(chain(0x1_8081, &[(Trunc, I16), (Sext, I32), (Zext, I64)])?, 0xffff_8081);
    assert_eq!(chain(0x1_8081, &[(Trunc, I8), (Trunc, I1), (Sext, Pointer)])?, -1);
    assert_eq!(chain(-3, &[(Sitofp, F32), (Fpext, F64), (Fptosi, I64)])?, -3);
    assert_eq!(chain(0x100_0001, &[(Uitofp, F64), (Fptrunc, F32), (Fptoui, I64)])?, 0x100_0000);
    assert_eq!(chain(bits(2.5), &[(Bitcast, F64), (Fptosi, I64)])?, 2);
    Ok(())
}

#[test]
fn memory_and_branches() -> Result<()> {
    let result = evaluate(|f| {
        let seven: Value = f.constant(Type::I64, 7);
        let nine = f.constant(Type::I64, 9);
        let local = f.local(16_u32, 8_u32)?;
        f.store(seven, local, 8_i32)?;
        let loaded = f.load(Type::I64, local, 8_i32)?;

        let found: Block = f.block(&[]);
        let lost = f.block(&[]);
        let further = f.block(&[Type::I64]);
        let done = f.block(&[Type::I64]);
        assert_ne!(f.entry(), found);
        f.switch(loaded, &[(7_i64, found), (8, lost)], lost)?;
        f.switch_to(lost)?;
        f.trap()?;

        f.switch_to(found)?;
        let stack = f.stack_pointer()?;
        let is_in_frame = f.compare(Compare::Ule, stack, local)?;
        let chosen = f.select(is_in_frame, nine, seven)?;
        f.branch(is_in_frame, (further, &[chosen]), (lost, &[]))?;
        f.switch_to(further)?;
        let passed: Vec<Value> = f.params(further)?;
        f.jump(done, &passed)?;
        f.switch_to(done)?;
        Ok(f.params(done)?[0])
    })?;
    assert_eq!(result, 9);
    Ok(())
}

/// A module whose `f` gives what `labs` makes of a constant's value.
fn calling_module() -> Result<Module> {
    let mut module = Module::new(host());
    let data: Symbol = module.declare("data");
    let labs = module.declare("labs");
    let symbol = module.declare("f");
    module.define_data(data, &(-5_i64).to_ne_bytes(), 8_u32, false)?;

    let mut signature = Signature::new(&[], &[]);
    assert_eq!((signature.convention, signature.named), (0_u32, None::<usize>));
    signature.results = vec![Type::I64];
    let mut f = module.define(symbol, &signature)?;
    signature.params = vec![Type::I64];
    let address = f.address(data)?;
    let callee = f.address(labs)?;
    let value = f.load(Type::I64, address, 0)?;
    let results: Vec<Value> = f.call_leaf(callee, &signature, &[value])?;
    f.ret(&results)?;
    f.finish()?;
    Ok(module)
}

#[test]
fn data_and_calls() -> Result<()> {
    let output: Output = calling_module()?.compile(&Options::default())?;
    assert!(output.bytes.starts_with(b"\x7fELF"));
    let jit = calling_module()?.load(&Options::default(), &process_symbol)?;
    // SAFETY: it has this signature, and `jit` outlives the call.
    let f: extern "C" fn() -> i64 = unsafe { std::mem::transmute(jit.address("f").expect("it is defined")) };
    assert_eq!(f(), 5);
    Ok(())
}
