//! Variables, branches and tail calls.

use tablesmith::builder::Type::*;
use tablesmith::builder::{Binary, Compare, Convert, Data, Function, Module, Signature, Value, Variable};

use crate::suite::{Result, Suite, call, define, host, signature, verified, with};

/// `variable = variable op number`.
pub fn update(f: &mut Function<'_>, variable: Variable, op: Binary, number: i64) -> Result<Value> {
    let old = f.read(variable)?;
    let new = with(f, op, old, number)?;
    f.write(variable, new)?;
    Ok(new)
}

pub fn variables(suite: &mut Suite) -> Result {
    // The loop swaps two variables, and `b` is read before any write.
    suite.case("fibonacci", &[[0, 0, 0], [1, 0, 1], [90, 0, 2_880_067_194_370_816_120]], |f, turns, _| {
        let [left, a, b] = [I64; 3].map(|ty| f.variable(ty));
        let [test, body, done] = [(); 3].map(|()| f.block(&[]));
        f.write(left, turns)?;
        update(f, a, Binary::Add, 1)?;
        f.jump(test, &[])?;
        // Blocks may be filled in any order.
        f.switch_to(body)?;
        let [old_a, old_b] = [f.read(a)?, f.read(b)?];
        let sum = f.binary(Binary::Add, old_a, old_b)?;
        f.write(a, old_b)?;
        f.switch_to(test)?;
        let after = update(f, left, Binary::Sub, 1)?;
        let zero = f.constant(I64, 0);
        let is_done = f.compare(Compare::Slt, after, zero)?;
        f.branch(is_done, (done, &[]), (body, &[]))?;
        // And one may be taken up again.
        f.switch_to(body)?;
        f.write(b, sum)?;
        f.jump(test, &[])?;
        f.switch_to(done)?;
        f.read(b)
    })
}

pub fn branches(suite: &mut Suite) -> Result {
    let rows = [[1, 10, 11], [2, 10, 11], [3, 10, 10], [4, 10, 20], [5, 10, 11], [6, 10, 20], [-1, 10, 10]];
    suite.case("switch", &rows, |f, key, start| {
        let result = f.variable(I64);
        let [more, twice, done] = [(); 3].map(|()| f.block(&[]));
        f.write(result, start)?;
        f.switch(key, &[(1, more), (2, more), (3, done), (4, twice), (5, more), (6, twice)], done)?;
        f.weigh(&[(more, 90), (done, 10)])?;
        f.set_cold(twice)?;
        for (block, op, number) in [(more, Binary::Add, 1), (twice, Binary::Shl, 1)] {
            f.switch_to(block)?;
            update(f, result, op, number)?;
            f.jump(done, &[])?;
        }
        f.switch_to(done)?;
        f.read(result)
    })?;
    let divisions = [
        (Binary::Sdiv, [[-7, 2, -3], [7, -1, -7]]),
        (Binary::Srem, [[-7, 2, -1], [i64::MIN, -1, 0]]),
        (Binary::Udiv, [[7, 2, 3], [i64::MIN, -1, 0]]),
        (Binary::Urem, [[7, 2, 1], [i64::MIN, -1, i64::MIN]]),
    ];
    for (op, rows) in divisions {
        suite.case(&format!("{op:?}"), &rows, |f, a, b| f.divide_or_trap(op, a, b, 1, 2))?;
    }
    threaded_code(suite, "threaded", true)?;
    threaded_code(suite, "searched", false)
}

/// An interpreter of two bits an instruction: 0 stops, 1 adds 3, and 2 doubles. It goes through a table of labels.
///
/// Unless the jumps are `alike`, the first cannot stop.
fn threaded_code(suite: &mut Suite, name: &str, are_alike: bool) -> Result {
    let table = suite.module.declare(&format!("{name}_table"));
    let stride = suite.pointer_bytes;
    let mut labels = Vec::new();
    suite.case(name, &[[0b01, 1, 4], [0b01_10_10_01, 1, 19], [0b10_01_10, 5, 26]], |f, program, start| {
        let [rest, result] = [I64; 2].map(|ty| f.variable(ty));
        let handlers = [(); 3].map(|()| f.block(&[]));
        labels = handlers.iter().map(|&block| f.label(block)).collect::<Result<_>>()?;
        let dispatch = |f: &mut Function<'_>, blocks: &[_]| {
            let program = f.read(rest)?;
            update(f, rest, Binary::Lshr, 2)?;
            let index = with(f, Binary::And, program, 3)?;
            let offset = with(f, Binary::Shl, index, stride.ilog2().into())?;
            let offset = f.convert(Convert::Trunc, offset, Pointer)?;
            let table = f.address(table)?;
            let entry = f.binary(Binary::Add, table, offset)?;
            let address = f.load(Pointer, entry, 0)?;
            f.indirect_jump(address, blocks)
        };
        f.write(rest, program)?;
        f.write(result, start)?;
        dispatch(f, &handlers[usize::from(!are_alike)..])?;
        for (block, op, number) in [(handlers[1], Binary::Add, 3), (handlers[2], Binary::Shl, 1)] {
            f.switch_to(block)?;
            update(f, result, op, number)?;
            dispatch(f, &handlers)?;
        }
        f.switch_to(handlers[0])?;
        f.read(result)
    })?;
    let zeros = Data::zeros(3 * stride, stride as u32);
    let data = (0..).zip(labels).fold(zeros, |data, (index, label)| data.address(index * stride, label, 0));
    suite.module.define_global(table, data)
}

/// So many frames would not fit the stack.
const TURNS: i64 = 2_000_000;

pub fn tail_calls(suite: &mut Suite) -> Result {
    // `few` and `many` call each other. Under `tailcc`, one has arguments on the stack and the other has none.
    for (convention, count) in [(0, 4), (18, 12)] {
        let signatures = [2, count].map(|count| {
            let mut signature = Signature::new(&vec![I64; count], &[I64]);
            signature.convention = convention;
            signature
        });
        let symbols = ["few", "many"].map(|name| suite.module.declare(&format!("{name}{convention}")));
        for (own, other) in [(0, 1), (1, 0)] {
            let mut f = suite.module.define(symbols[own], &signatures[own])?;
            let params = f.params(f.entry())?;
            let sum = params[params.len() - 1];
            let [done, again] = [(); 2].map(|()| f.block(&[]));
            let zero = f.constant(I64, 0);
            let is_done = f.compare(Compare::Eq, params[0], zero)?;
            f.branch(is_done, (done, &[]), (again, &[]))?;
            f.switch_to(done)?;
            f.ret(&[sum])?;
            f.switch_to(again)?;
            let mut args = vec![with(&mut f, Binary::Sub, params[0], 1)?; signatures[other].params.len() - 1];
            args.push(f.binary(Binary::Add, sum, params[0])?);
            let callee = f.address(symbols[other])?;
            f.tail_call(callee, &signatures[other], &args)?;
            f.finish()?;
        }
        suite.case(&format!("tail{convention}"), &[[TURNS, 0, TURNS * (TURNS + 1) / 2]], |f, a, b| {
            let callee = f.address(symbols[0])?;
            Ok(f.call(callee, &signatures[0], &[a, b])?[0])
        })?;
    }
    Ok(())
}

/// The order in which three numbers stand in the code: two that the ways of a branch store, and one stored after both.
fn layout(hint: impl FnOnce(&mut Function<'_>, [tablesmith::builder::Block; 2]) -> Result) -> Result<Vec<i64>> {
    let mut numbers = vec![1111, 2222, 3333];
    let mut module = Module::new(host());
    let callee = module.declare("callee");
    define(&mut module, "f", |f, a, b| {
        let ways = [(); 2].map(|()| f.block(&[]));
        let done = f.block(&[]);
        let is_less = f.compare(Compare::Slt, a, b)?;
        f.branch(is_less, (ways[0], &[]), (ways[1], &[]))?;
        hint(f, ways)?;
        let callee = f.address(callee)?;
        for (block, &number) in [ways[0], ways[1], done].into_iter().zip(&numbers) {
            f.switch_to(block)?;
            let number = f.constant(I64, number);
            f.call(callee, &signature(), &[number, b])?;
            if block != done {
                f.jump(done, &[])?;
            }
        }
        Ok(a)
    })?;
    let code = module.machine_code(&verified(), None)?;
    numbers.sort_by_key(|number| code.find(&number.to_string()).or(code.find(&format!("{number:#x}"))).expect(&code));
    Ok(numbers)
}

#[test]
fn cold_and_unlikely_blocks_are_laid_out_last() -> Result {
    assert_eq!(layout(|f, [first, _]| f.set_cold(first))?, [2222, 3333, 1111]);
    assert_eq!(layout(|f, [_, second]| f.set_cold(second))?, [1111, 3333, 2222]);
    assert_eq!(layout(|f, [first, second]| f.weigh(&[(first, 1), (second, 5000)]))?, [2222, 3333, 1111]);
    assert_eq!(layout(|f, [first, _]| f.weigh(&[(first, 7)]))?, [1111, 3333, 2222]);
    Ok(())
}

/// A search that recursed from the read to the writes would need a frame for each block.
#[test]
fn a_long_function_needs_little_stack() -> Result {
    const DIAMONDS: i64 = 3000;
    let build = || {
        let mut module = Module::new(host());
        define(&mut module, "f", |f, a, b| {
            let [kept, counted] = [I64; 2].map(|ty| f.variable(ty));
            f.write(kept, a)?;
            for number in 0..DIAMONDS {
                let [count, next] = [(); 2].map(|()| f.block(&[]));
                let number = f.constant(I64, number);
                let is_below = f.compare(Compare::Slt, number, b)?;
                f.branch(is_below, (count, &[]), (next, &[]))?;
                f.switch_to(count)?;
                update(f, counted, Binary::Add, 1)?;
                f.jump(next, &[])?;
                f.switch_to(next)?;
            }
            let [kept, counted] = [f.read(kept)?, f.read(counted)?];
            f.binary(Binary::Add, kept, counted)
        })?;
        Ok(module)
    };
    let module: Result<_> = std::thread::Builder::new().stack_size(64 << 10).spawn(build).unwrap().join().unwrap();
    assert_eq!(call(&module?.load(&Default::default(), &|_| None)?, "f", 5, 1000), 1005);
    Ok(())
}
