//! The library: the builder on every target, and the JIT on the host.

#![allow(unsafe_code, reason = "it calls the code that it compiles")]

#[path = "common/embedding.rs"]
mod embedding;

use embedding::{Result, host, verified};
use std::sync::Mutex;

use expect_test::expect;
use tablesmith::builder::{Binary, Compare, Convert, Function, Module, Signature, Type, Value};
use tablesmith::jit::{Jit, process_symbol};
use tablesmith::stackmap::Location;
use tablesmith::{Input, TARGETS, Target};
use xtask::Platform;
use xtask::process::BRIEF_SECONDS;

type Unary = extern "C-unwind" fn(i64) -> i64;

fn unary() -> Signature {
    Signature::new(&[Type::I64], &[Type::I64])
}

/// A module whose function `f` takes and gives an `i64`, and may call `callee`.
fn module(target: &'static Target, body: impl FnOnce(&mut Function<'_>, Value, Value) -> Result) -> Result<Module> {
    let mut module = Module::new(target);
    let own = module.declare("f");
    let callee = module.declare("callee");
    let mut function = module.define(own, &unary())?;
    let argument = function.params(function.entry())?[0];
    let callee = function.address(callee)?;
    body(&mut function, argument, callee)?;
    function.finish()?;
    Ok(module)
}

fn load(module: Module, callee: Unary) -> Result<(Jit, Unary)> {
    let jit = module.load(&verified(), &move |name| (name == "callee").then_some(callee as usize))?;
    // SAFETY: `module` gives it this signature, and each test keeps the `Jit` while it calls.
    let function = unsafe { std::mem::transmute::<*const u8, Unary>(jit.address("f").expect("it is defined")) };
    Ok((jit, function))
}

extern "C-unwind" fn double(x: i64) -> i64 {
    2 * x
}

extern "C-unwind" fn negate(x: i64) -> i64 {
    -x
}

/// The sum of `callee(n)` down to `callee(1)`.
fn sum_of_calls(function: &mut Function<'_>, n: Value, callee: Value) -> Result {
    let turn = function.block(&[Type::I64; 2]);
    let done = function.block(&[Type::I64]);
    let zero = function.constant(Type::I64, 0);
    let one = function.constant(Type::I64, 1);
    function.jump(turn, &[n, zero])?;
    function.switch_to(turn)?;
    let state = function.params(turn)?;
    let term = function.call(callee, &unary(), &[state[0]])?[0];
    let left = function.binary(Binary::Sub, state[0], one)?;
    let sum = function.binary(Binary::Add, state[1], term)?;
    let goes_on = function.compare(Compare::Sgt, left, zero)?;
    function.branch(goes_on, (turn, &[left, sum]), (done, &[sum]))?;
    function.switch_to(done)?;
    function.ret(&function.params(done)?)
}

#[test]
fn a_built_function_runs_on_every_target() -> xtask::Result<()> {
    let driver = "long long f(long long);\nlong long callee(long long x) { return x << 32; }\n\
                  int main(void) { return f(100) != 5050LL << 32; }\n";
    for target in TARGETS {
        let platform = Platform::named(target.name())?;
        let folder = tempfile::tempdir()?;
        let object = folder.path().join("f.o");
        std::fs::write(&object, module(target, sum_of_calls)?.compile(&verified())?.bytes)?;
        let driver = platform.reference_object(&xtask::cache::write("driver.c", driver)?, &[])?;
        platform.link_and_run(&[object, driver], &[], BRIEF_SECONDS)?.success()?;
    }
    Ok(())
}

#[test]
fn misuse_is_an_error_that_names_the_instruction() {
    type Misuse = fn(&mut Function<'_>, Value, Value) -> Result;
    let misuses: [Misuse; _] = [
        |f, x, _| {
            let narrow = f.constant(Type::I32, 1);
            f.binary(Binary::Add, x, narrow).map(drop)
        },
        |f, x, _| f.binary(Binary::Fadd, x, x).map(drop),
        |f, x, _| f.convert(Convert::Zext, x, Type::I8).map(drop),
        |f, _, callee| f.call(callee, &unary(), &[]).map(drop),
        |f, x, _| f.ret(&[x]).and_then(|()| f.ret(&[x])),
        |f, x, _| f.jump(f.entry(), &[x]),
        |_, _, _| Ok(()),
        |f, _, _| module(host(), |_, foreign, _| f.ret(&[foreign])).map(drop),
        |f, x, _| {
            let left = f.block(&[]);
            let right = f.block(&[]);
            let is_zero = f.compare(Compare::Eq, x, x)?;
            f.branch(is_zero, (left, &[]), (right, &[]))?;
            f.switch_to(left)?;
            let square = f.binary(Binary::Mul, x, x)?;
            f.ret(&[square])?;
            f.switch_to(right)?;
            f.ret(&[square])
        },
        |f, _, _| {
            let next = f.block(&[Type::Pointer]);
            let object = f.local(8, 8)?;
            let reference = f.load(Type::Pointer, object, 0)?;
            f.mark_reference(reference)?;
            f.jump(next, &[reference])?;
            f.switch_to(next)?;
            f.trap()
        },
    ];
    let message = |misuse| module(host(), misuse).err().map_or("accepted".to_owned(), |error| error.to_string());
    expect![[r#"
        instruction 2 (`binary`) of `f`: an operand is a `i32`, and must be a `i64`
        instruction 2 (`binary`) of `f`: `fadd` cannot take a `i64`
        instruction 2 (`convert`) of `f`: `zext` cannot turn a `i64` into a `i8`
        instruction 2 (`call`) of `f`: it is given 0 values, and takes 1
        instruction 3 (`ret`) of `f`: its block has ended already
        instruction 0 (`define`) of `f`: a branch leads to the entry block
        instruction 2 (`finish`) of `f`: block 0 does not end in a branch or a return
        instruction 2 (`ret`) of `f`: a value belongs to another function
        instruction 6 (`ret`) of `f`: this, or a phi that it leads to, uses a value that is not defined on every path here
        instruction 5 (`jump`) of `f`: it gives a reference to a parameter that is not marked as one"#]].assert_eq(&misuses.map(message).join("\n"));
}

#[test]
fn code_in_memory_calls_what_the_resolver_finds() -> Result {
    let (_jit, function) = load(module(host(), sum_of_calls)?, double)?;
    assert_eq!(function(100), 10100);
    let missing = module(host(), sum_of_calls)?.load(&verified(), &process_symbol).err().map(|error| error.to_string());
    expect!["instruction 3 (`call`) of `f`: `callee` is not defined, here or in this process"]
        .assert_eq(&missing.unwrap_or_default());
    Ok(())
}

/// The rights of the mapping that an address is in.
fn rights(address: *const u8) -> Option<String> {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert!(!maps.contains(" rwx"), "a page is writable and executable:\n{maps}");
    maps.lines().find_map(|line| {
        let (range, rest) = line.split_once(' ')?;
        let mut ends = range.split('-').map(|end| usize::from_str_radix(end, 16).unwrap());
        (ends.next()?..ends.next()?).contains(&address.addr()).then(|| rest[..3].to_owned())
    })
}

#[test]
fn pages_have_the_least_rights_and_are_freed() -> Result {
    // So large a mapping does not come back at the same place for another test.
    let text = "@variable = global [67108864 x i8] zeroinitializer\n@fixed = constant i32 7\n\
                define i32 @f() {\n  ret i32 1\n}\n";
    let jit = Input::new("pages.ll", text)?.load(host(), &verified(), &process_symbol)?;
    let addresses = ["f", "fixed", "variable"].map(|name| jit.address(name).unwrap());
    assert_eq!(addresses.map(|address| rights(address).unwrap()), ["r-x", "r--", "rw-"]);
    drop(jit);
    assert_ne!(rights(addresses[0]).as_deref(), Some("r-x"));
    Ok(())
}

#[test]
fn a_panic_unwinds_through_code_in_memory() -> Result {
    extern "C-unwind" fn give_up(x: i64) -> i64 {
        std::panic::resume_unwind(Box::new(x))
    }
    let (_jit, function) = load(module(host(), sum_of_calls)?, give_up)?;
    let payload = std::panic::catch_unwind(|| function(41)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&41_i64));
    Ok(())
}

#[test]
fn a_patch_point_is_redirected() -> Result {
    let patched = module(host(), |f, x, callee| {
        let results = f.patch_point(7, 24, callee, &unary(), &[x], &[])?;
        f.ret(&results)
    })?;
    let (jit, function) = load(patched, double)?;
    assert_eq!(function(21), 42);
    // SAFETY: both functions have the patch point's signature, and no other thread knows this code.
    let [known, unknown] = [7, 8].map(|id| unsafe { jit.repatch(id, negate as *const u8) });
    assert_eq!((known.is_ok(), function(21)), (true, -21));
    assert_eq!(unknown.unwrap_err().to_string(), "patch point 8: there is none");
    assert_eq!(rights(function as *const u8).as_deref(), Some("r-x"));
    Ok(())
}

/// The function reads `object[1]` through an interior pointer, after a call that has moved the object.
#[test]
fn marked_references_are_relocated() -> Result {
    static OFFSETS: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    static OBJECTS: [[i64; 2]; 2] = [[1, 2], [3, 4]];
    extern "C-unwind" fn collect(stack_pointer: i64) -> i64 {
        for &offset in OFFSETS.lock().unwrap().iter() {
            // SAFETY: the stack map says that a pointer is there.
            unsafe { *((stack_pointer + i64::from(offset)) as *mut usize) += size_of::<[i64; 2]>() };
        }
        0
    }
    let moving = module(host(), |f, object, callee| {
        let eight = f.constant(Type::I64, 8);
        let stack_pointer = f.stack_pointer()?;
        let second = f.binary(Binary::Add, object, eight)?;
        f.mark_derived(second, object)?;
        f.call(callee, &unary(), &[stack_pointer])?;
        let value = f.load(Type::I64, second, 0)?;
        f.ret(&[value])
    })?;
    let (jit, function) = load(moving, collect)?;
    let [maps] = &jit.stack_maps().functions[..] else { panic!("one function has stack maps") };
    let return_address = function as usize + maps.records[0].offset as usize;
    assert!(jit.stack_map(return_address - 1).is_none());
    let (_, record) = jit.stack_map(return_address).expect("the call has a record");
    let derived = record.locations[3..].chunks(2).map(|pair| match pair[1] {
        Location::Indirect { offset, .. } => offset,
        other => panic!("a reference is at {other:?}"),
    });
    *OFFSETS.lock().unwrap() = derived.collect();
    assert_eq!(function(OBJECTS.as_ptr() as i64), 4);
    Ok(())
}

/// No built-in target gives the library's functions room on the stack,  so this one takes Microsoft's convention
/// for C's.
/// Its `memcpy` overwrites that room, where a callee of the other convention has its first arguments.
#[test]
#[cfg(target_arch = "x86_64")]
fn copying_one_argument_does_not_overwrite_another() -> Result {
    let mut conventions = Vec::new();
    for keyword in ["win64cc", "x86_64_sysvcc"] {
        let convention = host().tables.conventions.iter().find(|each| each.keyword == keyword).expect("it is built in");
        // SAFETY: tables are plain data, and own nothing.
        conventions.push(unsafe { std::ptr::read(convention) });
    }
    // SAFETY: as above.
    let mut target = unsafe { std::ptr::read(host()) };
    target.tables.conventions = conventions.leak();
    let target: &Target = Box::leak(Box::new(target));
    let library = r#"
        define ptr @memcpy(ptr %to, ptr %from, i64 %size) {
        entry:
          br label %next
        next:
          %done = phi i64 [0, %entry], [%more, %next]
          %source = getelementptr i8, ptr %from, i64 %done
          %goal = getelementptr i8, ptr %to, i64 %done
          %byte = load i8, ptr %source
          store i8 %byte, ptr %goal
          %more = add i64 %done, 1
          %goes_on = icmp ult i64 %more, %size
          br i1 %goes_on, label %next, label %end
        end:
          %record = call ptr @llvm.frameaddress.p0(i32 0)
          %reserved = getelementptr i8, ptr %record, i64 16
          store volatile [4 x i64] zeroinitializer, ptr %reserved
          ret ptr %to
        }"#;
    // With the host's features it would get tables that are made from the built-in ones.
    let mut options = verified();
    options.processor = "x86-64".to_owned();
    let library = Input::new("library.ll", library)?.load(target, &options, &|_| None)?;
    let memcpy = library.address("memcpy").map(|address| address as usize);
    let text = r#"
        define x86_64_sysvcc void @takes(ptr byval([8 x i8]) %short, ptr byval([400 x i8]) %long, ptr %seen) {
          %first = load [1 x i64], ptr %short
          %rest = load [50 x i64], ptr %long
          %after = getelementptr i64, ptr %seen, i64 1
          store [1 x i64] %first, ptr %seen
          store [50 x i64] %rest, ptr %after
          ret void
        }
        define x86_64_sysvcc void @f(ptr %sent, ptr %seen) {
          %after = getelementptr i64, ptr %sent, i64 1
          call x86_64_sysvcc void @takes(ptr byval([8 x i8]) %sent, ptr byval([400 x i8]) %after, ptr %seen)
          ret void
        }"#;
    let jit = Input::new("copies.ll", text)?.load(target, &options, &move |_| memcpy)?;
    type Words = [u64; 51];
    // SAFETY: the IR gives it this signature, and `jit` outlives the call.
    let function =
        unsafe { std::mem::transmute::<*const u8, extern "C" fn(&Words, &mut Words)>(jit.address("f").unwrap()) };
    let sent: Words = std::array::from_fn(|index| 1000 + index as u64);
    let mut seen = [0; 51];
    function(&sent, &mut seen);
    assert_eq!(seen, sent);
    Ok(())
}

#[test]
fn a_module_with_assembly_has_its_symbols_and_its_stack_maps() -> Result {
    let text = r#"
        module asm ".data"
        module asm "in_text: .quad 5"
        @hidden = private global i64 6
        define void @f(i64 %x) {
          call void asm sideeffect ".rept 37\0Anop\0A.endr\0Aafter_text:", ""()
          call void (i64, i32, ...) @llvm.experimental.stackmap(i64 9, i32 8, i64 %x)
          call void asm sideeffect "after_shadow:", ""()
          ret void
        }"#;
    let jit = Input::new("text.ll", text)?.load(host(), &verified(), &|_| None)?;
    let address = |name| jit.address(name).unwrap() as usize;
    assert_eq!(jit.stack_map(address("after_text")).map(|(_, record)| record.id), Some(9));
    assert_eq!(address("after_shadow") - address("after_text"), 8);
    // SAFETY: both are variables of eight bytes, and `jit` outlives the reads.
    assert_eq!(["in_text", "hidden"].map(|name| unsafe { (address(name) as *const u64).read_unaligned() }), [5, 6]);
    Ok(())
}

#[test]
fn assembly_in_memory_names_what_it_cannot_reach() {
    for (global, message) in [
        ("@g = external global i64", "`g` is not defined, here or in this process"),
        ("@g = thread_local global i64 0", "code in memory that has assembly cannot have thread-local variables"),
    ] {
        let text = format!("\n{global}\nmodule asm \"nop\"\ndefine ptr @f() {{\n  ret ptr @g\n}}");
        let error = Input::new("far.ll", &text).unwrap().load(host(), &verified(), &|_| None).err().unwrap();
        assert_eq!((error.message(), error.position()), (message, Some((2, 1))));
    }
}
