//! Code that changes while other threads run it, and variables that each thread has for itself.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

use tablesmith::Input;
use tablesmith::builder::{Binary, Module, Type};
use tablesmith::jit::{CodeSpace, process_symbol, walk};

use crate::common::*;

/// Sets its flag when it is dropped, so that a failure in one thread ends the others.
struct Finish<'a>(&'a AtomicBool);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

#[test]
fn threads_run_walk_and_unwind_while_another_redefines_patches_and_frees() -> Result {
    const ROUNDS: i64 = 300;
    static SPACE: LazyLock<CodeSpace> = LazyLock::new(new_space);
    extern "C-unwind" fn innermost(x: i64) -> i64 {
        SPACE.checkpoint();
        let mut names = Vec::new();
        walk(|frame| {
            names.push(frame.code().name()[..4].to_owned());
            ControlFlow::Continue(())
        });
        assert_eq!(names, ["leaf", "site", "main"]);
        if x < 0 { give_up(x) } else { 0 }
    }
    // Each leaf gives the number of its round, and has neighbours of many sizes.
    let leaf = |name: &str, round: i64| {
        let mut module = host_caller(name, innermost, round);
        for extra in 0..round % 3 {
            define(&mut module, &format!("extra{extra}"), [], |function, x, []| plus(function, x, round))?;
        }
        module.load_into(&SPACE)
    };
    leaf("leaf0", 0)?;
    patchable(host(), "site", "leaf0").load_into(&SPACE)?;
    caller(host(), "main", "site", 0).load_into(&SPACE)?;
    let main = SPACE.address("main").unwrap() as usize;
    let settled = AtomicI64::new(0);
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                SPACE.enter(|| {
                    while !is_over.load(SeqCst) {
                        let least = settled.load(SeqCst);
                        let round = call_address(main as *const u8, 0) % 1000;
                        assert!((least..=ROUNDS).contains(&round), "round {round} ran after round {least}");
                        assert_eq!(caught(|| call_address(main as *const u8, -1)), -1);
                    }
                });
            });
        }
        let _finish = Finish(&is_over);
        for round in 1..=ROUNDS {
            let name = format!("leaf{}", round / 2 % 2);
            leaf(&name, round)?;
            if round % 5 == 0 {
                let old = SPACE.code("site").unwrap();
                patchable(host(), "site", &name).load_into(&SPACE)?;
                old.invalidate(2)?;
            }
            SPACE.patch(&SPACE.code("site").unwrap(), 1, SPACE.address(&name).unwrap())?;
            settled.store(round, SeqCst);
            if round % 3 != 0 {
                SPACE.free("extra0")?;
            }
        }
        Ok(())
    })
}

#[test]
fn invalidation_ends_a_loop_that_calls_nothing() -> Result {
    let space = new_space();
    single(host(), "spin", [], |function, flag, []| {
        let turn = function.block(&[]);
        let done = function.block(&[]);
        let one = function.constant(Type::I64, 1);
        function.jump(turn, &[])?;
        function.switch_to(turn)?;
        function.store(one, flag, 0)?;
        function.invalidation_point(9, (turn, &[]), (done, &[]))?;
        function.switch_to(done)?;
        Ok(flag)
    })
    .load_into(&space)?;
    let is_spinning = AtomicI64::new(0);
    let flag = is_spinning.as_ptr() as i64;
    std::thread::scope(|scope| {
        let spinner = scope.spawn(|| call(&space, "spin", flag));
        while is_spinning.load(SeqCst) == 0 {
            std::thread::yield_now();
        }
        assert!(!spinner.is_finished());
        space.code("spin").unwrap().invalidate(9)?;
        assert_eq!(spinner.join().unwrap(), flag);
        Ok(())
    })
}

#[test]
fn each_thread_has_its_own_variables() -> Result {
    let text = "
        @counts = thread_local global [2 x i64] [i64 0, i64 100], align 256
        @count = thread_local alias i64, getelementptr (i8, ptr @counts, i64 8)
        @errno = external thread_local global i32
        define i64 @add(i64 %x) {
          %place = call ptr @llvm.threadlocal.address.p0(ptr @count)
          %old = load i64, ptr %place
          %new = add i64 %old, %x
          store i64 %new, ptr %place
          ret i64 %new
        }
        define i64 @errno_address(i64 %x) {
          ret i64 ptrtoint (ptr @errno to i64)
        }";
    unsafe extern "C" {
        safe fn __errno_location() -> *const i32;
    }
    // The second module gets the index of the first, and must not get its values.
    for _ in 0..2 {
        let jit = Input::new("local.ll", text)?.load(host(), &verified(), &process_symbol)?;
        let check = |step: i64| {
            assert_eq!([step; 2].map(|x| call_address(jit.address("add").unwrap(), x)), [100 + step, 100 + 2 * step]);
            assert_eq!(jit.address("counts").unwrap().addr() % 256, 0);
            // SAFETY: it is this thread's `i64`.
            assert_eq!(unsafe { jit.address("count").unwrap().cast::<i64>().read() }, 100 + 2 * step);
            assert_eq!(call_address(jit.address("errno_address").unwrap(), 0), __errno_location() as i64);
        };
        check(1);
        std::thread::scope(|scope| scope.spawn(|| check(5)).join().unwrap());
    }
    let refusal = Input::new("local.ll", text)?.load(host(), &verified(), &|_| Some(8)).err().unwrap();
    assert_eq!(refusal.message(), "`errno` is thread-local, and a resolver gives the address in only one thread");
    Ok(())
}

#[test]
fn the_functions_of_a_space_share_its_thread_locals() -> Result {
    let space = new_space();
    let mut module = Module::new(host());
    let total = module.declare_thread_local("total")?;
    module.define_data(total, &100_i64.to_ne_bytes(), 8, true)?;
    module.load_into(&space)?;
    single(host(), "add", ["total"], |function, x, [total]| {
        let old = function.load(Type::I64, total, 0)?;
        let new = function.binary(Binary::Add, old, x)?;
        function.store(new, total, 0)?;
        Ok(new)
    })
    .load_into(&space)?;
    assert_eq!(call(&space, "add", 1), 101);
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| call(&space, "add", 5)).join().unwrap()), 105);
    // SAFETY: it is this thread's `i64`.
    assert_eq!(unsafe { space.address("total").unwrap().cast::<i64>().read() }, 101);
    Ok(())
}
