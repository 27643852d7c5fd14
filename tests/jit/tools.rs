//! What perf and gdb are told.

use tablesmith::builder::Type;
use tablesmith::jit::CodeSpace;
use xtask::process::{BRIEF_SECONDS, CommandExt, limited};

use crate::common::*;

#[test]
fn perf_is_told_on_request() -> Result {
    alone(|| {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        _ = std::fs::remove_file(&path);
        adder(host(), "quiet", 1).load_into(&new_space())?;
        let mut options = verified();
        options.perf_map = true;
        let space = CodeSpace::new(host(), &options, |_| None)?;
        adder(host(), "a name", 1).load_into(&space)?;
        let map = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        let code = space.code("a name").unwrap().range();
        assert_eq!(map, format!("{:x} {:x} a name\n", code.start, code.len()));
        Ok(())
    })
}

#[test]
fn gdb_stops_in_a_function_and_unwinds_it() -> Result {
    if is_alone() {
        let mut options = verified();
        options.announce_to_debugger = true;
        let space = CodeSpace::new(host(), &options, |_| None)?;
        for name in ["first_freed", "jitted_inner", "second_freed"] {
            adder(host(), name, 1).load_into(&space)?;
        }
        space.free("first_freed")?;
        space.free("second_freed")?;
        single(host(), "jitted_outer", ["jitted_inner"], |function, x, [inner]| {
            let local = function.local(1000, 64)?;
            let result = function.call(inner, &unary(), &[x])?[0];
            function.store(result, local, 0)?;
            function.load(Type::I64, local, 0)
        })
        .load_into(&space)?;
        assert_eq!(call(&space, "jitted_outer", 1), 2);
        return Ok(());
    }
    let mut gdb = limited("gdb", BRIEF_SECONDS);
    gdb.args(["-batch", "-nx", "--readnever"]);
    let commands =
        ["set breakpoint pending on", "break jitted_inner", "run", "bt", "info address second_freed", "continue"];
    gdb.args(commands.iter().flat_map(|command| ["-ex", command])).arg("--args").arg(std::env::current_exe().unwrap());
    let outcome = with_this_test(gdb).outcome().unwrap();
    let all = outcome.stdout + &outcome.stderr;
    let frames: Vec<_> = all.lines().filter(|line| line.starts_with('#')).collect();
    assert!(frames.len() > 2 && frames[0].contains("jitted_inner") && frames[1].contains("jitted_outer"), "{all}");
    assert!(frames[2].contains("call_address"), "{all}");
    assert!(all.contains("No symbol \"second_freed\"") && all.contains("1 passed"), "{all}");
    Ok(())
}
