//! Each misuse is an error that names its instruction.

use std::sync::atomic::Ordering;

use expect_test::expect;
use tablesmith::builder::Type::*;
use tablesmith::builder::{Access, Binary, Convert, Data, Function, Module, Signature, Symbol, Update, Value};

use crate::suite::{Result, define, host, signature, verified};

type Misuse = fn(&mut Function<'_>, Value, [Symbol; 2]) -> Result;

fn message(misuse: &Misuse) -> String {
    let attempt = || {
        let mut module = Module::new(host());
        let symbols = ["f", "g"].map(|name| module.declare(name));
        let mut f = module.define(symbols[0], &signature())?;
        let x = f.param(f.entry(), 0)?;
        misuse(&mut f, x, symbols)?;
        // Some have ended the block.
        _ = f.ret(&[x]);
        f.finish()?;
        module.compile(&verified())
    };
    attempt().map_or_else(|error| format!("{error}\n"), |_| "accepted\n".to_owned())
}

#[test]
fn of_variables_and_references() {
    let misuses: [Misuse; _] = [
        |f, x, _| {
            let variable = f.variable(I32);
            f.write(variable, x)
        },
        |f, _, _| {
            let variable = f.variable(I64);
            define(&mut Module::new(host()), "other", |other, _, _| other.read(variable)).map(drop)
        },
        |f, _, _| {
            let variable = f.variable(I64);
            let next = f.block(&[]);
            f.switch_to(next)?;
            let read = f.read(variable)?;
            f.ret(&[read])?;
            f.switch_to(f.entry())?;
            f.write(variable, read)?;
            f.jump(next, &[])
        },
        |f, x, _| {
            let second = f.binary(Binary::Add, x, x)?;
            let third = f.binary(Binary::Add, second, x)?;
            f.mark_derived(second, x)?;
            f.mark_derived(third, second)?;
            f.mark_derived(x, third)
        },
        |f, x, _| {
            let variable = f.reference_variable();
            let field = f.binary(Binary::Add, x, x)?;
            f.write(variable, field)?;
            f.mark_derived(field, x)
        },
        |f, x, _| {
            let variable = f.variable(Pointer);
            let again = f.block(&[]);
            f.mark_reference(x)?;
            f.jump(again, &[])?;
            f.switch_to(again)?;
            f.read(variable)?;
            f.write(variable, x)?;
            f.jump(again, &[])
        },
        |f, x, _| {
            f.call(x, &Signature::new(&[], &[]), &[])?;
            let local = f.local(8, 8)?;
            let base = f.load(Pointer, local, 0)?;
            f.mark_derived(x, base)
        },
    ];
    expect![[r#"
        instruction 1 (`write`) of `f`: an operand is a `i64`, and must be a `i32`
        instruction 1 (`read`) of `other`: a variable belongs to another function
        instruction 1 (`read`) of `f`: what it reads was written before this read gave it
        instruction 5 (`mark`) of `f`: this pointer is derived from itself, by way of others
        instruction 2 (`write`) of `f`: a variable of references is given a derived pointer, whose base would be lost
        instruction 5 (`jump`) of `f`: a variable holds a reference here, and is not declared to hold such
        instruction 1 (`call`) of `f`: the base of a derived pointer is not defined on every path to its uses
    "#]]
    .assert_eq(&misuses.iter().map(message).collect::<String>());
}

#[test]
fn of_instructions() {
    let misuses: [Misuse; _] = [
        |f, _, _| f.param(f.entry(), 2).map(drop),
        |f, x, _| f.fma(x, x, x).map(drop),
        |f, x, _| f.divide_or_trap(Binary::Mul, x, x, 1, 2).map(drop),
        |f, x, _| f.trap_if(x, 1),
        |f, x, _| f.load_with(I64, x, 0, Access::new().atomic(Ordering::Release)).map(drop),
        |f, x, _| f.store_with(x, x, 0, Access::new().atomic(Ordering::Acquire)),
        |f, x, _| f.load_with(I32x4, x, 0, Access::new().atomic(Ordering::SeqCst)).map(drop),
        |f, x, _| f.atomic_update(Update::Add, x, x, Access::new().unaligned()).map(drop),
        |f, _, _| f.fence(Ordering::Relaxed),
        |f, x, _| f.memset(x, x, x, 1),
        |f, x, _| f.memcpy(x, x, x, 3),
        |f, x, _| f.dynamic_local(x, 0).map(drop),
        |f, _, _| f.probe_stack(1000),
        |f, x, _| f.extract_lane(x, 0).map(drop),
        |f, x, _| f.splat(I32x4, x).map(drop),
        |f, x, _| f.vector(I64x2, &[x]).map(drop),
        |f, x, _| f.splat(I64x2, x).and_then(|both| f.insert_lane(both, 2, x)).map(drop),
        |f, x, _| f.splat(I64x2, x).and_then(|both| f.shuffle(both, both, &[0, 4])).map(drop),
        |f, x, _| f.splat(I64x2, x).and_then(|both| f.widen(Convert::Sext, both)).map(drop),
        |f, x, _| f.splat(I64x2, x).and_then(|both| f.convert(Convert::Trunc, both, I32x4)).map(drop),
    ];
    expect![[r#"
        instruction 0 (`define`) of `f`: a block of 2 parameters has none of index 2
        instruction 1 (`fma`) of `f`: `fma` cannot take a `i64`
        instruction 1 (`divide_or_trap`) of `f`: `mul` is no division
        instruction 1 (`trap_if`) of `f`: an operand is a `i64`, and must be a `i1`
        instruction 1 (`load_with`) of `f`: a load cannot release
        instruction 1 (`store_with`) of `f`: a store cannot acquire
        instruction 1 (`load_with`) of `f`: an atomic access cannot take a `<4 x i32>`
        instruction 1 (`atomic_update`) of `f`: an atomic access cannot be unaligned
        instruction 1 (`fence`) of `f`: a fence cannot be relaxed
        instruction 1 (`memset`) of `f`: an operand is a `i64`, and must be a `i8`
        instruction 1 (`memcpy`) of `f`: an alignment is a power of two
        instruction 1 (`dynamic_local`) of `f`: an alignment is a power of two
        instruction 1 (`probe_stack`) of `f`: an interval is a power of two, up to 1073741824
        instruction 1 (`extract_lane`) of `f`: a `i64` is no vector
        instruction 1 (`splat`) of `f`: an operand is a `i64`, and must be a `i32`
        instruction 1 (`vector`) of `f`: it is given 1 values, and takes 2
        instruction 2 (`insert_lane`) of `f`: a `<2 x i64>` has no lane 2
        instruction 2 (`shuffle`) of `f`: two of `<2 x i64>` have no lane 4
        instruction 2 (`widen`) of `f`: `sext` cannot widen a `<2 x i64>`
        instruction 2 (`convert`) of `f`: `trunc` cannot turn a `<2 x i64>` into a `<4 x i32>`
    "#]]
    .assert_eq(&misuses.iter().map(message).collect::<String>());
}

#[test]
fn of_branches_and_calls() {
    let misuses: [Misuse; _] = [
        |f, _, _| f.label(f.entry()).map(drop),
        |f, x, _| f.indirect_jump(x, &[]),
        |f, x, _| {
            let block = f.block(&[I64]);
            f.indirect_jump(x, &[block])
        },
        |f, _, _| f.weigh(&[]),
        |f, x, _| {
            let block = f.block(&[]);
            f.switch(x, &[(1, block)], block)?;
            f.weigh(&[(f.entry(), 1)])
        },
        |f, x, _| f.tail_call(x, &Signature::new(&[], &[]), &[]),
        |f, x, _| f.tail_call(x, &Signature::new(&[I64; 12], &[I64]), &[x; 12]),
        |f, x, _| f.invoke(x, &signature(), &[x, x], f.entry()).map(drop),
        |f, _, [personality, _]| f.landing_pad(personality, &[], false).map(drop),
        |f, _, symbols| symbols.into_iter().try_for_each(|personality| f.landing_pad(personality, &[], true).map(drop)),
        |f, x, [_, personality]| {
            let pad = f.landing_pad(personality, &[None], false)?;
            let results = f.invoke(x, &signature(), &[x, x], pad)?;
            f.ret(&results)?;
            f.switch_to(pad)?;
            f.ret(&results)
        },
    ];
    expect![[r#"
        instruction 1 (`label`) of `f`: no branch may lead to the entry block
        instruction 1 (`indirect_jump`) of `f`: it lists no block to go to
        instruction 1 (`indirect_jump`) of `f`: it is given 0 values, and takes 1
        instruction 1 (`weigh`) of `f`: its block has not ended in a branch or a switch
        instruction 2 (`weigh`) of `f`: its block does not lead to block 0
        instruction 1 (`tail_call`) of `f`: the callee's results are not those of this function
        instruction 1 (`tail_call`) of `f`: this cannot be a tail call: the callee needs other stack space for its arguments
        instruction 1 (`invoke`) of `f`: block 0 is no landing pad
        instruction 1 (`landing_pad`) of `f`: it neither catches nor cleans up
        instruction 2 (`landing_pad`) of `f`: an earlier landing pad has another personality
        instruction 4 (`ret`) of `f`: this, or a phi that it leads to, uses a value that is not defined on every path here
    "#]].assert_eq(&misuses.iter().map(message).collect::<String>());
}

#[test]
fn of_data() {
    let misuses: [fn(&mut Module, Symbol) -> Result; _] = [
        |module, data| module.define_global(data, Data::zeros(12, 8).address(8, data, 0)),
        |module, data| module.define_global(data, Data::zeros(16, 8).address(4, data, 0).address(0, data, 0)),
        |module, data| module.define_global(data, Data::zeros(u64::MAX, 8)),
        |module, data| module.define_global(data, Data::zeros(8, 8).address(0, Module::new(host()).declare("x"), 0)),
        |module, data| {
            let own = module.declare_thread_local("own")?;
            module.define_global(data, Data::zeros(8, 8).address(0, own, 0))
        },
        |module, _| module.declare_thread_local("data").map(drop),
        |module, _| module.declare_thread_local("own").and_then(|own| module.define(own, &signature()).map(drop)),
    ];
    let message = |misuse: &fn(&mut Module, Symbol) -> Result| {
        let mut module = Module::new(host());
        let data = module.declare("data");
        misuse(&mut module, data).map_or_else(|error| format!("{error}\n"), |()| "accepted\n".to_owned())
    };
    expect![[r#"
        a definition: the address at offset 8 does not lie within the data
        a definition: the address at offset 4 overlaps another
        a definition: 18446744073709551615 bytes are too many for this target
        a definition: the address at offset 0 is of a symbol of another module
        a definition: the address at offset 0 is of a thread-local variable, which has many
        a definition: `data` is declared already, and not as thread-local
        instruction 0 (`define`) of `own`: a function cannot be thread-local
    "#]]
    .assert_eq(&misuses.iter().map(message).collect::<String>());
}
