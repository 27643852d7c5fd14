//! One story of loading, redefining and patching, for each host.
//!
//! It runs here, if this is such a host. For the others the JIT lays the same code out at low addresses of this
//! process, and `loader.c` runs copies of those pages under qemu and under the simulator.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use tablesmith::builder::{Binary, Compare, Type};
use tablesmith::jit::CodeSpace;
use tablesmith::{Input, TARGETS, Target};
use xtask::Platform;
use xtask::process::{BRIEF_SECONDS, CommandExt, limited};

use crate::common::*;

/// Where the story's code goes. The far zone is beyond the reach of any one instruction.
const NEAR: usize = 0x1000_0000;
const FAR: usize = 0xa000_0000;
const ZONE_SIZE: usize = 0x100_0000;

/// It has each kind of reference to its own code and data, and a call of the far function.
const MODULE: &str = "
    @bytes = global [4 x i8] c\"\\01\\02\\03\\04\"
    @word = global i32 20
    @zeros = global [5000 x i64] zeroinitializer
    @last = global i64 0
    @helpers = constant [2 x ptr] [ptr @twice, ptr @far]
    declare i64 @far(i64)
    define internal i64 @twice(i64 %x) noinline {
      %float = sitofp i64 %x to double
      %product = fmul double %float, 2.0001
      %result = fptosi double %product to i64
      ret i64 %result
    }
    define i64 @choose(i64 %x) {
      %old = load i64, ptr @last
      store i64 %x, ptr @last
      switch i64 %x, label %other [i64 0, label %byte  i64 1, label %word  i64 2, label %direct  i64 3, label %table
                                   i64 4, label %table  i64 5, label %tail  i64 6, label %zero  i64 7, label %vector]
    byte:
      %b = load i8, ptr getelementptr (i8, ptr @bytes, i64 2)
      %b64 = zext i8 %b to i64
      ret i64 %b64
    word:
      %w = load i32, ptr @word
      %w64 = zext i32 %w to i64
      ret i64 %w64
    direct:
      %d = call i64 @twice(i64 21)
      %d1 = add i64 %d, %old
      ret i64 %d1
    table:
      %index = sub i64 %x, 3
      %place = getelementptr ptr, ptr @helpers, i64 %index
      %helper = load ptr, ptr %place
      %t = call i64 %helper(i64 %x)
      ret i64 %t
    tail:
      %f = tail call i64 @far(i64 %x)
      ret i64 %f
    zero:
      %z = load i64, ptr getelementptr (i64, ptr @zeros, i64 4999)
      ret i64 %z
    vector:
      %lane = extractelement <2 x i64> <i64 1234567890123, i64 77>, i64 %old
      ret i64 %lane
    other:
      ret i64 %old
    }";

/// Tells the story. `expect` is given a function, its argument and its result.
fn story(target: &'static Target, offset: usize, expect: &mut dyn FnMut(*const u8, i64, i64)) -> Result {
    let far_space = CodeSpace::in_zone(target, &verified(), |_| None, FAR + offset)?;
    adder(target, "far", 500).load_into(&far_space)?;
    let far = far_space.address("far").unwrap() as usize;
    let space = CodeSpace::in_zone(target, &verified(), move |_| Some(far), NEAR + offset)?;
    let mut check = |name: &str, argument, result| expect(space.address(name).unwrap(), argument, result);

    // Each counts its own turns, in its own digit.
    let turn = |name: &str, other: &str, step: i64| {
        let module = single(target, name, [other], |function, x, [other]| {
            let more = function.block(&[]);
            let done = function.block(&[Type::I64]);
            let zero = function.constant(Type::I64, 0);
            let is_over = function.compare(Compare::Eq, x, zero)?;
            function.branch(is_over, (done, &[zero]), (more, &[]))?;
            function.switch_to(more)?;
            let less = plus(function, x, -1)?;
            let rest = function.call(other, &unary(), &[less])?[0];
            let sum = plus(function, rest, step)?;
            function.jump(done, &[sum])?;
            function.switch_to(done)?;
            Ok(function.params(done)?[0])
        });
        module.load_into(&space)
    };
    space.declare("pong")?;
    turn("ping", "pong", 1)?;
    turn("pong", "ping", 10)?;
    check("ping", 5, 23);
    turn("pong", "ping", 100)?;
    check("ping", 5, 203);
    space.free("pong")?;
    turn("pong", "pong", 1000)?;
    check("ping", 5, 4001);

    let mut module = adder(target, "near", 1);
    let total = module.declare("total");
    module.define_data(total, &40_i64.to_le_bytes(), 8, true)?;
    module.load_into(&space)?;
    single(target, "count", ["total", "far"], |function, x, [total, far]| {
        let old = function.load(Type::I64, total, 0)?;
        let new = function.binary(Binary::Add, old, x)?;
        function.store(new, total, 0)?;
        Ok(function.call(far, &unary(), &[new])?[0])
    })
    .load_into(&space)?;
    check("count", 1, 541);
    check("count", 1, 542);

    patchable(target, "site", "near").load_into(&space)?;
    let site = space.code("site").unwrap();
    check("site", 7, 8);
    space.patch(&site, 1, far as *const u8)?;
    check("site", 7, 507);
    space.patch(&site, 1, space.address("near").unwrap())?;
    adder(target, "near", 2).load_into(&space)?;
    check("site", 7, 9);
    site.invalidate(2)?;
    check("site", 7, 1009);

    // The jump of this one is a long one, and many values live across it.
    single(target, "long", [], |function, x, []| {
        let [valid, invalid] = [(); 2].map(|()| function.block(&[]));
        let values = (0..40).map(|number| plus(function, x, number)).collect::<Result<Vec<_>>>()?;
        function.invalidation_point(3, (valid, &[]), (invalid, &[]))?;
        function.switch_to(valid)?;
        let sum =
            values.iter().cycle().take(1200).try_fold(x, |sum, &value| function.binary(Binary::Add, sum, value))?;
        function.ret(&[sum])?;
        function.switch_to(invalid)?;
        values.iter().try_fold(x, |sum, &value| function.binary(Binary::Sub, sum, value))
    })
    .load_into(&space)?;
    check("long", 1, 1 + 30 * 820);
    space.code("long").unwrap().invalidate(3)?;
    check("long", 1, 1 - 820);

    // With assembly, the module reaches its symbols through cells and stubs.
    let mut jits = Vec::new();
    for text in [MODULE.to_owned(), format!("module asm \"nop\"\n{MODULE}")] {
        let jit = Input::new("all.ll", &text)?.load_in_zone(target, &verified(), &|_| Some(far), NEAR + offset)?;
        let results = [(0, 3), (1, 20), (7, 77), (2, 49), (3, 6), (4, 504), (5, 505), (6, 0), (8, 6)];
        results.into_iter().for_each(|(argument, result)| expect(jit.address("choose").unwrap(), argument, result));
        jits.push(jit);
    }
    Ok(())
}

/// The input of `loader.c`, and what that must print.
#[derive(Default)]
struct Script {
    steps: Vec<u8>,
    printed: String,
    /// What the loader has been given so far.
    sent: BTreeMap<usize, Vec<u8>>,
}

impl Script {
    const PAGE: usize = 4096;

    fn step(&mut self, address: usize, bytes: &[u8], value: i64) {
        self.steps.extend([address as i64, bytes.len() as i64, value].into_iter().flat_map(i64::to_le_bytes));
        self.steps.extend(bytes);
    }

    /// Sends the pages that are new or have changed. So a variable keeps what the copy has stored, unless a new
    /// neighbour has come.
    fn send(&mut self, zone: Range<usize>) {
        for (range, rights) in mappings().into_iter().filter(|(range, _)| zone.contains(&range.start)) {
            let rights = rights.bytes().zip([1, 2, 4]).map(|(letter, bit)| if letter == b'-' { 0 } else { bit }).sum();
            for address in range.step_by(Self::PAGE) {
                // SAFETY: it is mapped, and no other test uses the zone.
                let page = unsafe { std::slice::from_raw_parts(address as *const u8, Self::PAGE) };
                if self.sent.get(&address).is_none_or(|old| old != page) {
                    self.sent.insert(address, page.to_vec());
                    self.step(address, page, rights);
                }
            }
        }
    }
}

fn runs_on(name: &str, offset: usize) -> xtask::Result<()> {
    let target = TARGETS.iter().find(|target| target.name() == name).expect("the build has each host");
    if target.is_host() {
        return Ok(story(target, offset, &mut |function, argument, result| {
            assert_eq!(call_address(function, argument), result)
        })?);
    }
    let mut script = Script::default();
    story(target, offset, &mut |function, argument, result| {
        [NEAR, FAR].into_iter().for_each(|zone| script.send(zone + offset..zone + offset + ZONE_SIZE));
        script.step(function.addr(), &[], argument);
        _ = writeln!(script.printed, "{result}");
    })?;
    let platform = Platform::named(name)?;
    let folder = tempfile::tempdir()?;
    let [loader, steps] = ["loader", "steps"].map(|name| folder.path().join(name));
    std::fs::write(&steps, script.steps)?;
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/jit/loader.c");
    platform.link(&[platform.reference_object(&source, &[])?], &[], &loader)?;
    let mut simulator = limited(env!("CARGO_BIN_EXE_tablesmith"), BRIEF_SECONDS);
    simulator.args(["sim", "--evaluate"]).arg(&loader).args(["--", "uncached"]);
    for mut command in [platform.command(&loader, BRIEF_SECONDS), simulator] {
        assert_eq!(command.stdin(File::open(&steps)?).stdout_text()?, script.printed);
    }
    Ok(())
}

#[test]
fn x86_64() -> xtask::Result<()> {
    runs_on("x86_64", 0)
}

#[test]
fn aarch64() -> xtask::Result<()> {
    runs_on("aarch64", ZONE_SIZE)
}

#[test]
fn riscv64() -> xtask::Result<()> {
    runs_on("riscv64", 2 * ZONE_SIZE)
}
