//! The stack walker.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use tablesmith::Input;
use tablesmith::builder::{Binary, Signature, Type};
use tablesmith::jit::{CodeSpace, walk};

use crate::common::*;

/// How far `collect` moves each object. No test reads one.
const MOVE: i64 = 0x10_0000;

thread_local!(static SEEN: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// Notes each frame, and moves its objects.
extern "C-unwind" fn collect(_: i64) -> i64 {
    walk(|frame| {
        let mut roots: Vec<_> = frame.roots().map(|root| (root.object, root.pointer)).collect();
        roots.sort_unstable();
        let mut asked = Vec::new();
        frame.relocate(|object| {
            assert!(!asked.contains(&object));
            asked.push(object);
            object + MOVE as usize
        });
        let state: Vec<_> = frame.state().map(|value| value.bits()).collect();
        SEEN.with_borrow_mut(|seen| {
            seen.push(format!("{} {:?} {roots:x?} {state:x?}", frame.code().name(), frame.id()))
        });
        ControlFlow::Continue(())
    });
    0
}

#[test]
fn roots_and_state_are_found_in_aligned_frames_and_across_the_hosts() -> Result {
    static SPACE: LazyLock<CodeSpace> = LazyLock::new(new_space);
    extern "C-unwind" fn through_host(x: i64) -> i64 {
        1 + call(&SPACE, "inner", x)
    }
    // Each gives the sum of its object, a pointer into that, and its callee's result for the next object.
    for (name, id, align, callee) in [("inner", 1, 512, collect as Unary), ("outer", 2, 8, through_host)] {
        single(host(), name, [], |function, object, []| {
            let local = function.local(8, align)?;
            function.store(object, local, 0)?;
            let field = plus(function, object, 0x18)?;
            let next = plus(function, object, 0x100)?;
            function.mark_reference(object)?;
            function.mark_derived(field, object)?;
            let state = [object, next, function.constant(Type::I64, -2), function.constant(Type::F64, 1 << 62)];
            let callee = function.constant(Type::Pointer, callee as usize as i64);
            let result = function.statepoint(id, callee, &unary(), &[next], &state)?[0];
            let sum = function.binary(Binary::Add, object, field)?;
            function.binary(Binary::Add, sum, result)
        })
        .load_into(&SPACE)?;
    }
    single(host(), "leaf_caller", ["outer"], |function, x, [outer]| {
        let result = function.call_leaf(outer, &unary(), &[x])?[0];
        plus(function, result, 1)
    })
    .load_into(&SPACE)?;
    assert_eq!(call(&SPACE, "leaf_caller", 0x1000), 0x2018 + 0x2218 + 4 * MOVE + 2);
    let expected = [
        "inner Some(1) [(1100, 1100), (1100, 1118)] [101100, 1200, fffffffffffffffe, 4000000000000000]",
        "outer Some(2) [(1000, 1000), (1000, 1018)] [101000, 1100, fffffffffffffffe, 4000000000000000]",
        "leaf_caller None [] []",
    ];
    assert_eq!(SEEN.take(), expected);

    // Null is no root.
    assert_eq!(call(&SPACE, "inner", 0), 0x18);
    Ok(())
}

#[test]
fn roots_are_found_in_frames_that_grow_and_in_registers() -> Result {
    let function = |name: &str, callee: &str, align: u32| {
        format!(
            r#"define i64 @{name}(i64 %x) uwtable gc "statepoint-example" {{
              %fixed = alloca i64, align {align}
              %grown = alloca i8, i64 %x
              store volatile ptr %grown, ptr %fixed
              %object = inttoptr i64 %x to ptr addrspace(1)
              %next = add i64 %x, 256
              %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 {align}, i32 0,
                  ptr elementtype(i64 (i64)) @{callee}, i32 1, i32 0, i64 %next, i32 0, i32 0)
                  ["deopt"(i64 %next), "gc-live"(ptr addrspace(1) %object)]
              %result = call i64 @llvm.experimental.gc.result.i64(token %token)
              %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
              %number = ptrtoint ptr addrspace(1) %moved to i64
              %sum = add i64 %number, %result
              ret i64 %sum
            }}
            "#
        )
    };
    let text = [
        "declare i64 @collect(i64)\n",
        &function("a", "b", 8),
        &function("b", "c", 128),
        &function("c", "collect", 64),
    ]
    .concat();
    for registers in [0, 4] {
        let mut options = verified();
        options.gc_registers = registers;
        let jit = Input::new("grow.ll", &text)?.load(host(), &options, &|_| Some(collect as *const () as usize))?;
        assert_eq!(call_address(jit.address("a").unwrap(), 0x100), 0x600 + 3 * MOVE);
        let expected =
            ["c Some(64) [(300, 300)] [400]", "b Some(128) [(200, 200)] [300]", "a Some(8) [(100, 100)] [200]"];
        assert_eq!(SEEN.take(), expected);
    }
    Ok(())
}

#[test]
fn a_walk_stops_when_it_is_told_or_panics() -> Result {
    extern "C-unwind" fn count(x: i64) -> i64 {
        let mut frames = 0;
        walk(|frame| {
            assert_eq!(frame.position(), Some(12));
            frames += if x < 0 { give_up(x) } else { 1 };
            ControlFlow::Break(())
        });
        frames
    }
    let space = new_space();
    single(host(), "g", [], |function, x, []| {
        function.set_position(Some(12));
        let frames = call_host(function, count, x)?;
        function.set_position(Some(13));
        Ok(frames)
    })
    .load_into(&space)?;
    caller(host(), "f", "g", 10).load_into(&space)?;
    assert_eq!(call(&space, "f", 0), 11);
    assert_eq!(caught(|| call(&space, "f", -3)), -3);
    Ok(())
}

#[test]
fn a_frame_is_found_above_a_tail_call_with_more_or_fewer_arguments() -> Result {
    const TAIL_CONVENTION: u32 = 18;
    let taking = |count: usize| {
        let mut signature = Signature::new(&vec![Type::I64; count], &[Type::I64]);
        signature.convention = TAIL_CONVENTION;
        signature
    };
    for ([first, second], callee) in [([1, 20], collect as Unary), ([20, 1], collect), ([1, 20], give_up)] {
        let mut module = single(host(), "top", ["jumper"], |function, object, [jumper]| {
            function.mark_reference(object)?;
            function.call(jumper, &taking(first), &vec![object; first])?;
            Ok(object)
        });
        let [jumper, last] = ["jumper", "last"].map(|name| module.declare(name));
        let mut function = module.define(jumper, &taking(first))?;
        let [argument, address] = [function.param(function.entry(), 0)?, function.address(last)?];
        function.tail_call(address, &taking(second), &vec![argument; second])?;
        function.finish()?;
        let mut function = module.define(last, &taking(second))?;
        let argument = function.param(function.entry(), 0)?;
        let result = call_host(&mut function, callee, argument)?;
        function.ret(&[result])?;
        function.finish()?;
        let space = new_space();
        module.load_into(&space)?;
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| call(&space, "top", 0x100))) {
            Ok(object) => {
                assert_eq!(object, 0x100 + MOVE);
                assert_eq!(SEEN.take(), ["last Some(0) [] []", "top Some(0) [(100, 100)] []"]);
            }
            Err(payload) => assert_eq!(payload.downcast_ref(), Some(&0x100_i64)),
        }
    }
    Ok(())
}
