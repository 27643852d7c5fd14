//! What code in memory costs the process, and what holds in a signal handler and after `fork`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use tablesmith::builder::{Compare, Type};
use tablesmith::jit::Code;
use tablesmith::{Input, Options};

use crate::common::*;

struct Counting;

/// The bytes that are allocated, and how often this thread has allocated or freed.
static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
thread_local!(static CALLS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        ALLOCATED.fetch_add(layout.size(), SeqCst);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        ALLOCATED.fetch_sub(layout.size(), SeqCst);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(child: i32, status: *mut i32, options: i32) -> i32;
    safe fn _exit(status: i32) -> !;
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    safe fn pthread_self() -> usize;
    fn pthread_kill(thread: usize, number: i32) -> i32;
}

fn bytes_of_code() -> usize {
    mappings().iter().filter(|(_, rights)| rights == "r-x").map(|(range, _)| range.len()).sum()
}

#[test]
fn modules_share_their_mappings_and_give_them_back() -> Result {
    alone(|| {
        let before = mappings().len();
        let load = |_| host_caller("f", give_up, 0).load(&Options::default(), &|_| None);
        let jits = (0..3000).map(load).collect::<Result<Vec<_>>>()?;
        assert!(mappings().len() < before + 30, "{} mappings, after {before}", mappings().len());
        assert!(mappings().iter().all(|(_, rights)| rights != "rwx"));
        for jit in jits.iter().step_by(7) {
            assert_eq!(caught(|| call_address(jit.address("f").unwrap(), 3)), 3);
        }
        let most = bytes_of_code();
        drop(jits);
        assert!(bytes_of_code() < most);
        Ok(())
    })
}

#[test]
fn functions_come_and_go_in_flat_memory() -> Result {
    alone(|| {
        const ALIVE: i64 = 50;
        let space = tablesmith::jit::CodeSpace::new(host(), &Options::default(), |_| None)?;
        adder(host(), "base", 0).load_into(&space)?;
        let churn = |mut numbers: std::ops::Range<i64>| {
            numbers.try_for_each(|number| {
                caller(host(), &format!("f{number}"), "base", number).load_into(&space)?;
                assert_eq!(call(&space, &format!("f{number}"), 1), number + 1);
                if number >= ALIVE { space.free(&format!("f{}", number - ALIVE)) } else { Ok(()) }
            })
        };
        churn(0..1000)?;
        let code = bytes_of_code();
        let allocated = ALLOCATED.load(SeqCst);
        churn(1000..4000)?;
        assert_eq!(bytes_of_code(), code);
        // Not a word for each function.
        assert!(ALLOCATED.load(SeqCst) < allocated + 3000 * 4, "{ALLOCATED:?} bytes, after {allocated}");
        Ok(())
    })
}

/// Other hosts must tell their other cores of new code.
#[cfg(target_arch = "x86_64")]
#[test]
fn adding_and_freeing_make_no_system_call() -> Result {
    unsafe extern "C" {
        fn prctl(option: i32, ...) -> i32;
    }
    const NO_NEW_PRIVILEGES: i32 = 38;
    const SECCOMP: i32 = 22;
    const FILTER: usize = 2;
    /// Loads the number of the call, allows `exit_group`, and ends the process at any other.
    static ONLY_EXIT: [[u32; 2]; 4] = [[0x20, 0], [0x0100_0015, 231], [0x06, 0x7fff_0000], [0x06, 0x8000_0000]];
    if !is_alone() {
        assert_eq!(this_test_alone().output().unwrap().status.code(), Some(42));
        return Ok(());
    }
    let space = tablesmith::jit::CodeSpace::new(host(), &Options::default(), |_| None)?;
    adder(host(), "base", 1).load_into(&space)?;
    for number in 0..100 {
        if number == 50 {
            let program = [ONLY_EXIT.len(), ONLY_EXIT.as_ptr().addr()];
            // SAFETY: it is such a program.
            assert!(unsafe {
                prctl(NO_NEW_PRIVILEGES, 1_usize, 0_usize, 0_usize, 0_usize) == 0
                    && prctl(SECCOMP, FILTER, &program) == 0
            });
        }
        caller(host(), "f", "base", number).load_into(&space)?;
        assert_eq!(call(&space, "f", 0), number + 1);
        space.free("f")?;
    }
    _exit(42)
}

#[test]
fn a_freed_variable_comes_back_as_zeros() -> Result {
    let text = "@v = global [5 x i64] zeroinitializer\n\
                define i64 @swap(i64 %x) {\n %old = load i64, ptr @v\n store i64 %x, ptr @v\n ret i64 %old\n}";
    for _ in 0..3 {
        let jit = Input::new("zeros.ll", text)?.load(host(), &verified(), &|_| None)?;
        assert_eq!(call_address(jit.address("swap").unwrap(), 9), 0);
    }
    Ok(())
}

#[test]
fn a_signal_handler_finds_code_while_its_thread_adds_more() -> Result {
    const SIGUSR1: i32 = 10;
    static ADDRESS: AtomicUsize = AtomicUsize::new(0);
    static FOUND: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn handler(_: i32) {
        let calls = CALLS.get();
        let address = ADDRESS.load(SeqCst);
        let code = Code::at(address).unwrap();
        assert!(code.name() == "f" && code.range().any(|address| code.stack_map(address).is_some()));
        drop(code);
        // Its neighbours come and go.
        (0..4096).step_by(16).for_each(|distance| drop(Code::at(address + distance)));
        assert_eq!(CALLS.get(), calls);
        FOUND.fetch_add(1, SeqCst);
    }
    alone(|| {
        let space = new_space();
        space.declare("g")?;
        patchable(host(), "f", "g").load_into(&space)?;
        ADDRESS.store(space.code("f").unwrap().range().start, SeqCst);
        // SAFETY: the handler does only what one may.
        unsafe { signal(SIGUSR1, handler) };
        let thread = pthread_self();
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    // SAFETY: that thread outlives this one.
                    unsafe { pthread_kill(thread, SIGUSR1) };
                    std::thread::sleep(std::time::Duration::from_micros(300));
                }
            });
            let added = (0..)
                .take_while(|_| FOUND.load(SeqCst) < 300)
                .try_for_each(|number| adder(host(), "g", number).load_into(&space));
            is_over.store(true, SeqCst);
            added
        })
    })
}

#[test]
fn a_handler_learns_the_code_and_the_position_of_a_trap() -> Result {
    const TRAP_SIGNALS: [i32; 2] = [4, 5];
    const WITH_INFORMATION: usize = 4;
    unsafe extern "C" {
        fn sigaction(number: i32, action: *const [usize; 19], old: usize) -> i32;
    }
    /// The third word of the information is the address of the instruction.
    extern "C" fn handler(_: i32, information: &[usize; 3]) {
        let address = information[2];
        let found = Code::at(address).map(|code| (code.trap(address), code.position(address)));
        _exit(if found == Some((Some(7), Some(31))) { 42 } else { 1 });
    }
    if !is_alone() {
        assert_eq!(this_test_alone().output().unwrap().status.code(), Some(42));
        return Ok(());
    }
    let space = new_space();
    single(host(), "f", [], |function, x, []| {
        for number in [0, 1] {
            function.set_position(Some(30 + number));
            let wanted = function.constant(Type::I64, number.into());
            let is_equal = function.compare(Compare::Eq, x, wanted)?;
            function.trap_if(is_equal, 6 + number)?;
        }
        Ok(x)
    })
    .load_into(&space)?;
    // The handler, the mask and the flags, as glibc has them.
    let mut action = [0; 19];
    action[0] = handler as *const () as usize;
    action[17] = WITH_INFORMATION;
    // SAFETY: the handler does only what one may.
    TRAP_SIGNALS.into_iter().for_each(|number| _ = unsafe { sigaction(number, &action, 0) });
    call(&space, "f", 1);
    Ok(())
}

#[test]
fn after_fork_each_process_has_its_own_code() -> Result {
    use std::io::{Read, Write};
    alone(|| {
        let space = new_space();
        adder(host(), "g", 1).load_into(&space)?;
        patchable(host(), "f", "g").load_into(&space)?;
        let (mut reader, mut writer) = std::io::pipe().unwrap();
        // SAFETY: no other thread holds a lock.
        let child = unsafe { fork() };
        if child == 0 {
            let run = || -> Result<bool> {
                let is_unchanged = reader.read(&mut [0]).is_ok() && call(&space, "f", 0) == 1;
                adder(host(), "g", 3).load_into(&space)?;
                space.code("f").unwrap().invalidate(2)?;
                Ok(is_unchanged && call(&space, "f", 0) == 1003)
            };
            _exit((!{ run }().unwrap_or(false)).into());
        }
        // The second takes the place of the definition that the child still has.
        adder(host(), "g", 9).load_into(&space)?;
        adder(host(), "g", 2).load_into(&space)?;
        writer.write_all(&[0]).unwrap();
        let mut status = -1;
        // SAFETY: it only writes the status.
        unsafe { waitpid(child, &mut status, 0) };
        assert_eq!(status, 0);
        assert_eq!(call(&space, "f", 0), 2);
        assert!(mappings().iter().all(|(_, rights)| rights != "rwx"));
        Ok(())
    })
}
