//! Data, accesses, atomics and the stack.

use std::sync::atomic::{AtomicI64, Ordering};

use tablesmith::builder::Type::*;
use tablesmith::builder::{Access, Binary, Compare, Convert, Data, Module, Signature, Update};

use crate::control::update;
use crate::suite::{self, Result, Suite, call, define, host, signature, verified, with};

pub fn data(suite: &mut Suite) -> Result {
    let [numbers, links, counter] = ["numbers", "links", "counter"].map(|name| suite.module.declare(name));
    let difference = define(&mut suite.module, "difference", |f, a, b| f.binary(Binary::Sub, a, b))?;
    suite.module.define_data(numbers, &[10, 20, 30], 1, false)?;
    suite.module.define_global(counter, Data::zeros(8, 8).writable())?;
    suite.module.define_global(links, Data::new(&[0xff; 24], 8).address(8, difference, 0).address(0, numbers, 2))?;
    suite.case("links", &[[100, 0, 70], [5, 0, 45]], |f, a, _| {
        let links = f.address(links)?;
        let number = f.load(Pointer, links, 0)?;
        let number = f.load(I8, number, 0)?;
        let number = f.convert(Convert::Zext, number, I64)?;
        let callee = f.load(Pointer, links, 8)?;
        let result = f.call(callee, &signature(), &[a, number])?[0];
        let counter = f.address(counter)?;
        let earlier = f.load(I64, counter, 0)?;
        f.store(result, counter, 0)?;
        f.binary(Binary::Add, result, earlier)
    })
}

pub fn accesses(suite: &mut Suite) -> Result {
    const BYTES: i64 = 0x0102_0304_0506_0708;
    let by_order = |little, big| if suite.is_big_endian { big } else { little };
    let middle = by_order(0x0405_0607, 0x0203_0405);
    let moved = by_order(0x0203_0405_0607_0808, 0x0101_0203_0405_0607);
    suite.case("unaligned", &[[BYTES, 0, middle]], |f, a, _| {
        let local = f.local(16, 8)?;
        f.store_with(a, local, 1, Access::new().unaligned())?;
        let middle = f.load_with(I32, local, 2, Access::new().unaligned().volatile())?;
        f.convert(Convert::Zext, middle, I64)
    })?;
    suite.case("vector_in_memory", &[[7, 9, 9]], |f, a, b| {
        let local = f.local(32, 8)?;
        let both = f.vector(I64x2, &[a, b])?;
        f.store_with(both, local, 3, Access::new().unaligned())?;
        f.load_with(I64, local, 11, Access::new().unaligned())
    })?;
    for (name, length) in [("constant", Some(7)), ("given", None)] {
        suite.case(&format!("move_{name}"), &[[BYTES, 7, moved]], |f, a, b| {
            let [source, copy] = [f.local(8, 8)?, f.local(8, 8)?];
            let [one, eight] = [1, 8].map(|number| f.constant(Pointer, number));
            let length = match length {
                Some(length) => f.constant(Pointer, length),
                None => f.convert(Convert::Trunc, b, Pointer)?,
            };
            f.store(a, source, 0)?;
            f.memcpy(copy, source, eight, 8)?;
            let second = f.binary(Binary::Add, copy, one)?;
            f.memmove(second, copy, length, 1)?;
            f.load(I64, copy, 0)
        })?;
    }
    suite.case("fill", &[[0x5a, 300, 0x5a5a_5a5a_5a5a_5a5a]], |f, byte, length| {
        let [source, copy] = [f.local(300, 8)?, f.local(300, 8)?];
        let byte = f.convert(Convert::Trunc, byte, I8)?;
        let length = f.convert(Convert::Trunc, length, Pointer)?;
        f.memset(source, byte, length, 8)?;
        f.memcpy(copy, source, length, 8)?;
        f.load(I64, copy, 288)
    })?;
    // Such results go through memory on every target.
    let wide = Signature::new(&[I64, I64x2], &[I8, I64x2, I128, I64x2, I128, I64, I64]);
    let callee = suite.module.declare("wide_results");
    let mut f = suite.module.define(callee, &wide)?;
    let [a, b] = [f.param(f.entry(), 0)?, f.param(f.entry(), 1)?];
    let [byte, large] = [f.constant(I8, 1), f.constant(I128, -1)];
    f.ret(&[byte, b, large, b, large, a, a])?;
    f.finish()?;
    suite.case("wide_results", &[[3, 40, 43]], |f, a, b| {
        let callee = f.address(callee)?;
        let both = f.vector(I64x2, &[a, b])?;
        let results = f.call(callee, &wide, &[a, both])?;
        let second = f.extract_lane(results[3], 1)?;
        f.binary(Binary::Add, second, results[6])
    })
}

pub fn atomics(suite: &mut Suite) -> Result {
    use Update::*;
    const OLD: i64 = -6;
    const OPERAND: i64 = 12;
    #[rustfmt::skip]
    let updates = [
        (Exchange, OPERAND), (Add, 6), (Sub, -18), (And, 8), (Nand, -9), (Or, -2), (Xor, -10),
        (Smin, OLD), (Smax, OPERAND), (Umin, OPERAND), (Umax, OLD),
    ];
    for ty in [I8, I32, I64] {
        for (how, new) in updates.map(|(how, new)| (Some(how), new)).into_iter().chain([(None, OPERAND)]) {
            let name = how.map_or(format!("compare{ty:?}"), |how| format!("atomic{how:?}{ty:?}"));
            suite.case(&name, &[[OLD, OPERAND, 1000 * new + OLD]], |f, a, b| {
                let [a, b] = [f.convert(Convert::Trunc, a, ty)?, f.convert(Convert::Trunc, b, ty)?];
                let cell = f.local(8, 8)?;
                f.store_with(a, cell, 0, Access::new().atomic(Ordering::Release))?;
                let old = match how {
                    Some(how) => f.atomic_update(how, b, cell, Access::new())?,
                    None => {
                        // The first finds another value, and so does nothing.
                        let found = f.compare_exchange(b, b, cell, Access::new())?;
                        f.compare_exchange(found, b, cell, Access::new())?
                    }
                };
                f.fence(Ordering::SeqCst)?;
                let new = f.load_with(ty, cell, 0, Access::new().atomic(Ordering::Acquire))?;
                let [old, new] = [f.convert(Convert::Sext, old, I64)?, f.convert(Convert::Sext, new, I64)?];
                let new = with(f, Binary::Mul, new, 1000)?;
                f.binary(Binary::Add, new, old)
            })?;
        }
    }
    suite.case("atomic_float", &[[1 << 62, 0, 1 << 62]], |f, a, _| {
        let cell = f.local(16, 8)?;
        let float = f.convert(Convert::Bitcast, a, F64)?;
        f.store_with(float, cell, 8, Access::new().atomic(Ordering::SeqCst))?;
        f.fence(Ordering::AcqRel)?;
        let float = f.load_with(F64, cell, 8, Access::new().atomic(Ordering::Relaxed))?;
        f.convert(Convert::Bitcast, float, I64)
    })
}

pub fn stack(suite: &mut Suite) -> Result {
    // Each turn takes a megabyte and gives it back. It counts the turns in which the stack pointer has followed.
    suite.case("dynamic", &[[1 << 20, 20, 20]], |f, size, turns| {
        f.probe_stack(4096)?;
        let [left, count] = [I64; 2].map(|ty| f.variable(ty));
        let [turn, done] = [(); 2].map(|()| f.block(&[]));
        let bottom = f.stack_pointer()?;
        let fixed = f.local(8, 8)?;
        f.store(bottom, fixed, 0)?;
        f.write(left, turns)?;
        f.jump(turn, &[])?;
        f.switch_to(turn)?;
        let saved = f.save_stack()?;
        let array = f.dynamic_local(size, 64)?;
        f.store_with(size, array, 0, Access::new().volatile())?;
        let has_followed = f.compare(Compare::Eq, bottom, array)?;
        let has_followed = f.convert(Convert::Zext, has_followed, I64)?;
        f.store_with(has_followed, fixed, 0, Access::new().volatile())?;
        f.restore_stack(saved)?;
        let [has_followed, earlier] = [f.load(I64, fixed, 0)?, f.read(count)?];
        let sum = f.binary(Binary::Add, earlier, has_followed)?;
        f.write(count, sum)?;
        let after = update(f, left, Binary::Sub, 1)?;
        let zero = f.constant(I64, 0);
        let is_done = f.compare(Compare::Eq, after, zero)?;
        f.branch(is_done, (done, &[]), (turn, &[]))?;
        f.switch_to(done)?;
        f.read(count)
    })?;
    // The callee returns to just after the start of its caller, and its frame lies below the caller's local.
    let callee = define(&mut suite.module, "finds_caller", |f, caller, local| {
        f.keep_frame_pointer();
        let [address, frame] = [f.return_address()?, f.frame_address()?];
        let distances = [f.binary(Binary::Sub, address, caller)?, f.binary(Binary::Sub, local, frame)?];
        let both = f.binary(Binary::Or, distances[0], distances[1])?;
        with(f, Binary::Lshr, both, 8)
    })?;
    let caller = suite.module.declare("case_caller");
    suite.case("caller", &[[0, 0, 0]], |f, _, _| {
        let [callee, caller, local] = [f.address(callee)?, f.address(caller)?, f.local(8, 8)?];
        Ok(f.call(callee, &signature(), &[caller, local])?[0])
    })
}

#[test]
fn atomic_updates_of_several_threads_all_count() -> Result {
    const TURNS: i64 = 100_000;
    let mut module = Module::new(host());
    define(&mut module, "add", |f, cell, amount| f.atomic_update(Update::Add, amount, cell, Access::new()))?;
    let jit = module.load(&verified(), &|_| None)?;
    let cell = AtomicI64::new(0);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..TURNS).for_each(|_| _ = call(&jit, "add", cell.as_ptr() as i64, 1)));
        }
    });
    assert_eq!(cell.into_inner(), 3 * TURNS);
    Ok(())
}

/// A module whose `count` adds to a thread's own variable, which starts as 0x0101.
fn counting_module(target: &'static tablesmith::Target) -> Result<Module> {
    let mut module = Module::new(target);
    let own = module.declare_thread_local("own")?;
    module.define_data(own, &[1, 1], 2, true)?;
    define(&mut module, "count", |f, amount, _| {
        let own = f.address(own)?;
        let old = f.load(I16, own, 0)?;
        let amount = f.convert(Convert::Trunc, amount, I16)?;
        let new = f.binary(Binary::Add, old, amount)?;
        f.store(new, own, 0)?;
        f.convert(Convert::Zext, new, I64)
    })?;
    Ok(module)
}

#[test]
fn each_thread_has_its_own_variable() -> xtask::Result<()> {
    let driver = r#"
        #include <pthread.h>
        #include <stdio.h>
        long long count(long long, long long);
        static void *other(void *unused) { printf("%lld ", count(10, 0)); return unused; }
        int main(void) {
            pthread_t thread;
            printf("%lld ", count(1, 0));
            pthread_create(&thread, 0, other, 0);
            pthread_join(thread, 0);
            printf("%lld", count(1, 0));
        }"#;
    for (target, platform) in suite::targets(xtask::Platform::has_glibc)? {
        let object = counting_module(target)?.compile(&verified())?.bytes;
        assert_eq!(suite::run_object(platform, &object, ("threads.c", driver), &["-lpthread"])?, "258 267 259");
    }
    Ok(())
}
