//! The code space, as one thread sees it.

use std::sync::LazyLock;

use expect_test::expect;
use tablesmith::Input;
use tablesmith::builder::{Binary, Convert, Module, Signature, Type};
use tablesmith::jit::{Code, CodeSpace, process_symbol};
use xtask::process::CommandExt;

use crate::common::*;

fn start_of(space: &CodeSpace, name: &str) -> usize {
    space.code(name).unwrap().range().start
}

#[test]
fn an_address_has_its_function_and_its_record() -> Result {
    let space = new_space();
    adder(host(), "g", 1).load_into(&space)?;
    patchable(host(), "f", "g").load_into(&space)?;
    let code = space.code("f").unwrap();
    assert_eq!(code.name(), "f");
    assert!(code.range().all(|address| Code::at(address).as_ref() == Some(&code)));
    assert_ne!(Code::at(code.range().end).as_ref(), Some(&code));
    assert_eq!([0, give_up as *const () as usize, usize::MAX].map(Code::at), [None, None, None]);
    let ids: Vec<_> = code.range().filter_map(|address| code.stack_map(address)).map(|record| record.id).collect();
    // The invalidation point may be right at the return address.
    assert!(ids == [1, 2] || ids == [1], "{ids:?}");
    Ok(())
}

#[test]
fn a_function_keeps_its_address_and_all_see_the_same() -> Result {
    let space = new_space();
    let entry = space.declare("f")?;
    let own_address =
        || single(host(), "f", ["f"], |function, _, [f]| function.convert(Convert::Bitcast, f, Type::I64));
    own_address().load_into(&space)?;
    own_address().load_into(&space)?;
    assert_eq!(space.address("f"), Some(entry));
    assert_eq!(call(&space, "f", 0), entry as i64);
    Ok(())
}

#[test]
fn a_call_goes_straight_to_its_callee() -> Result {
    let space = new_space();
    adder(host(), "g", 1).load_into(&space)?;
    caller(host(), "f", "g", 10).load_into(&space)?;
    for _ in 0..2 {
        // SAFETY: it is the function's code.
        let word = |address: usize| unsafe { (address as *const i32).read_unaligned() } as isize;
        let leads_to = |address: usize| match std::env::consts::ARCH {
            "x86_64" => address.wrapping_add_signed(4 + word(address)),
            _ => address.wrapping_add_signed(word(address) << 38 >> 36),
        };
        let is_direct = space.code("f").unwrap().range().any(|address| leads_to(address) == start_of(&space, "g"));
        assert_eq!(is_direct, std::env::consts::ARCH != "riscv64");
        adder(host(), "g", 2).load_into(&space)?;
    }
    Ok(())
}

#[test]
fn a_function_that_is_replaced_while_it_runs_stays_until_it_has_returned() -> Result {
    static SPACE: LazyLock<CodeSpace> = LazyLock::new(new_space);
    extern "C-unwind" fn replace(old: i64) -> i64 {
        adder(host(), "f", 2).load_into(&SPACE).unwrap();
        let idle = start_of(&SPACE, "idle");
        SPACE.free("idle").unwrap();
        assert!(Code::at(idle).is_some(), "this thread might be in it");
        SPACE.checkpoint();
        assert!(Code::at(idle).is_none_or(|code| code.name() != "idle"));
        assert_eq!(Code::at(old as usize).unwrap().name(), "f");
        0
    }
    adder(host(), "idle", 0).load_into(&SPACE)?;
    host_caller("f", replace, 1).load_into(&SPACE)?;
    let old = start_of(&SPACE, "f");
    assert_eq!(call(&SPACE, "f", old as i64), 1);
    assert_eq!(call(&SPACE, "f", 0), 2);
    Ok(())
}

#[test]
fn a_handle_and_a_user_keep_what_is_freed() -> Result {
    alone(|| {
        let space = new_space();
        let mut module = adder(host(), "f", 1);
        let counter = module.declare("counter");
        module.define_data(counter, &7_i64.to_ne_bytes(), 8, true)?;
        module.load_into(&space)?;
        single(host(), "read", ["counter"], |function, _, [counter]| function.load(Type::I64, counter, 0))
            .load_into(&space)?;
        let start = start_of(&space, "f");
        let reader = space.code("read").unwrap();
        for name in ["f", "counter", "read"] {
            space.free(name)?;
            assert_eq!(space.address(name), None);
        }
        assert_eq!(call_address(reader.range().start as *const u8, 0), 7);
        assert!(Code::at(start).is_some());
        drop(reader);
        space.enter(|| ());
        assert_eq!(Code::at(start), None);
        Ok(())
    })
}

#[test]
fn a_call_of_a_freed_function_ends_the_process() -> Result {
    if !is_alone() {
        let outcome = this_test_alone().outcome().unwrap();
        assert!(!outcome.status.success() && outcome.stderr.contains("called while it had no definition"));
        return Ok(());
    }
    let space = new_space();
    adder(host(), "g", 1).load_into(&space)?;
    caller(host(), "f", "g", 10).load_into(&space)?;
    space.free("g")?;
    call(&space, "f", 0);
    Ok(())
}

#[test]
fn misuse_is_refused_and_changes_nothing() -> Result {
    let space = new_space();
    adder(host(), "g", 1).load_into(&space)?;
    patchable(host(), "f", "g").load_into(&space)?;
    let data = |name: &str| {
        let mut module = adder(host(), "g", 5);
        let symbol = module.declare(name);
        module.define_data(symbol, &[0], 1, true).map(|()| module)
    };
    let mut variable = Module::new(host());
    let symbol = variable.declare("v");
    variable.define_data(symbol, &[0], 1, true)?;
    variable.load_into(&space)?;
    let mut other_signature = Module::new(host());
    let symbol = other_signature.declare("g");
    let mut function = other_signature.define(symbol, &Signature::new(&[], &[]))?;
    function.ret(&[])?;
    function.finish()?;
    let f = space.code("f").unwrap();
    let g = space.address("g").unwrap();
    let results = [
        other_signature.load_into(&space),
        data("f")?.load_into(&space),
        data("v")?.load_into(&space),
        adder(host(), "v", 0).load_into(&space),
        caller(host(), "h", "nowhere", 0).load_into(&space),
        space.free("h"),
        space.patch(&f, 2, g),
        space.patch(&f, 1, std::ptr::null()),
        new_space().patch(&f, 1, g),
        f.invalidate(1),
    ];
    expect![[r#"
        the module: `g` has another signature in this code space: free it first
        the module: `f` is a function in this code space, so it cannot be data
        the module: the variable `v` is defined already in this code space: free it first
        the module: `v` is data in this code space, so it cannot be a function
        instruction 2 (`call`) of `h`: `nowhere` is not defined, here or in this process
        `h`: this code space does not have it
        patchable call 2 of `f`: there is none
        patchable call 1 of `f`: it must call something
        patchable call 1 of `f`: the function is not in this code space
        invalidation point 1 of `f`: there is none
    "#]]
    .assert_eq(&results.map(|result| format!("{}\n", result.unwrap_err())).concat());
    assert_eq!(call(&space, "f", 0), 1);
    Ok(())
}

#[test]
fn a_panic_passes_through_functions_and_modules() -> Result {
    let space = new_space();
    host_caller("inner", give_up, 0).load_into(&space)?;
    let mut module = caller(host(), "first", "second", 0);
    for (name, callee) in [("second", "third"), ("third", "inner")] {
        define(&mut module, name, [callee], |function, x, [callee]| {
            let result = function.call(callee, &unary(), &[x])?[0];
            function.binary(Binary::Add, result, x)
        })?;
    }
    module.load_into(&space)?;
    assert_eq!(caught(|| call(&space, "first", 41)), 41);
    Ok(())
}

#[test]
fn an_exception_of_cpp_is_caught_by_its_type() -> Result {
    let text = "
        @_ZTIl = external constant ptr
        declare ptr @__cxa_allocate_exception(i64)
        declare void @__cxa_throw(ptr, ptr, ptr)
        declare ptr @__cxa_begin_catch(ptr)
        declare void @__cxa_end_catch()
        declare i32 @__gxx_personality_v0(...)
        declare i64 @between(i64)
        define i64 @throws(i64 %x) {
          %object = call ptr @__cxa_allocate_exception(i64 8)
          store i64 %x, ptr %object
          call void @__cxa_throw(ptr %object, ptr @_ZTIl, ptr null)
          unreachable
        }
        define i64 @catches(i64 %x) personality ptr @__gxx_personality_v0 {
          %result = invoke i64 @between(i64 %x) to label %returned unwind label %pad
        returned:
          ret i64 0
        pad:
          %landed = landingpad { ptr, i32 } catch ptr @_ZTIl
          %exception = extractvalue { ptr, i32 } %landed, 0
          %object = call ptr @__cxa_begin_catch(ptr %exception)
          %thrown = load i64, ptr %object
          call void @__cxa_end_catch()
          ret i64 %thrown
        }";
    for text in [text.to_owned(), format!("module asm \"nop\"\n{text}")] {
        let space = new_space();
        let between = space.declare("between")? as usize;
        let resolver = |name: &str| if name == "between" { Some(between) } else { process_symbol(name) };
        let jit = Input::new("throw.ll", &text)?.load(host(), &verified(), &resolver)?;
        // SAFETY: it has this signature.
        let throws = unsafe { std::mem::transmute::<*const u8, Unary>(jit.address("throws").unwrap()) };
        host_caller("between", throws, 1).load_into(&space)?;
        assert_eq!(call_address(jit.address("catches").unwrap(), 42), 42);
    }
    Ok(())
}

#[test]
fn a_call_of_the_library_binds_to_the_modules_own_definition() -> Result {
    let text = "
        @calls = global i64 0
        define ptr @memcpy(ptr %to, ptr %from, i64 %size) {
          store i64 %size, ptr @calls
          ret ptr %to
        }
        define i64 @f(i64 %size) {
          %room = alloca [2 x [100 x i8]]
          %from = getelementptr i8, ptr %room, i64 100
          call void @llvm.memcpy.p0.p0.i64(ptr %room, ptr %from, i64 %size, i1 false)
          %seen = load volatile i64, ptr @calls
          ret i64 %seen
        }";
    let jit = Input::new("own.ll", text)?.load(host(), &verified(), &process_symbol)?;
    assert_eq!(call_address(jit.address("f").unwrap(), 77), 77);

    // In a space it is the present one, whichever module has it.
    let space = new_space();
    let own = |module: &mut Module, factor: i64| {
        let symbol = module.declare("memset");
        let mut function = module.define(symbol, &Signature::new(&[Type::Pointer, Type::I32, Type::I64], &[]))?;
        let [to, _, size] = function.params(function.entry())?[..] else { unreachable!() };
        let factor = function.constant(Type::I64, factor);
        let product = function.binary(Binary::Mul, size, factor)?;
        function.store(product, to, 0)?;
        function.ret(&[])?;
        function.finish()
    };
    let user = |name| {
        single(host(), name, [], |function, size, []| {
            let room = function.local(100, 8)?;
            let zero = function.constant(Type::I8, 0);
            function.memset(room, zero, size, 1)?;
            function.load(Type::I64, room, 0)
        })
    };
    let mut module = user("beside");
    own(&mut module, 2)?;
    module.load_into(&space)?;
    user("apart").load_into(&space)?;
    assert_eq!(["beside", "apart"].map(|name| call(&space, name, 10)), [20, 20]);
    let mut module = Module::new(host());
    own(&mut module, 3)?;
    module.load_into(&space)?;
    assert_eq!(["beside", "apart"].map(|name| call(&space, name, 10)), [30, 30]);
    Ok(())
}

#[test]
fn a_module_is_patched_and_invalidated_too_and_an_object_is_not() -> Result {
    extern "C-unwind" fn negate(x: i64) -> i64 {
        -x
    }
    let mut module = patchable(host(), "f", "g");
    define(&mut module, "g", [], |function, x, []| plus(function, x, 1))?;
    let jit = module.load(&verified(), &|_| None)?;
    let f = jit.address("f").unwrap();
    assert_eq!(call_address(f, 5), 6);
    // SAFETY: it has the call's signature.
    unsafe { jit.repatch(1, negate as *const u8)? };
    Code::at(f as usize).unwrap().invalidate(2)?;
    assert_eq!(call_address(f, 5), 995);

    let driver =
        "long long f(long long);\nlong long g(long long x) { return x + 1; }\nint main(void) { return f(5) != 6; }\n";
    let platform = xtask::Platform::host().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("f.o");
    std::fs::write(&object, patchable(host(), "f", "g").compile(&verified())?.bytes).unwrap();
    let driver = platform.reference_object(&xtask::cache::write("driver.c", driver).unwrap(), &[]).unwrap();
    platform.link_and_run(&[object, driver], &[], xtask::process::BRIEF_SECONDS).unwrap().success().unwrap();
    Ok(())
}
