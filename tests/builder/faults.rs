//! Traps and faults: a signal's address has the code and the position that its instruction was given.

use std::collections::BTreeSet;

use expect_test::expect;
use tablesmith::builder::Type::*;
use tablesmith::builder::{Access, Binary, Compare, Convert, Function, Module, Update, Value};

use crate::suite::{self, Result, define, verified, with};

/// Does one of several things that trap, each at a position of its own, with `b` for an address or a divisor.
fn checked(f: &mut Function<'_>, kind: Value, b: Value) -> Result<Value> {
    let cases: Vec<_> = (0..7).map(|kind| (kind, f.block(&[]))).collect();
    let done = f.block(&[I64]);
    f.switch(kind, &cases, cases[0].1)?;
    for (kind, block) in cases {
        f.switch_to(block)?;
        f.set_position(Some(100 + kind as u32));
        let faulting = Access::new().trap(10 + kind as u32);
        let result = match kind {
            0 => {
                f.trap_with(10)?;
                continue;
            }
            1 => {
                let is_other = f.compare(Compare::Ne, b, b)?;
                f.trap_if(is_other, 99)?;
                let is_same = f.compare(Compare::Eq, b, b)?;
                f.trap_if(is_same, 11)?;
                b
            }
            // Nothing uses this load, and an instruction could take the next as an operand.
            2 => f.load_with(I32, b, 4, faulting).map(|_| b)?,
            3 => {
                let loaded = f.load_with(I64, b, 8, faulting)?;
                f.set_position(None);
                f.binary(Binary::Add, b, loaded)?
            }
            4 => f.store_with(b, b, 0x1238, faulting).map(|()| b)?,
            5 => f.atomic_update(Update::Smax, b, b, faulting)?,
            _ => {
                let least = f.constant(I64, i64::MIN);
                f.divide_or_trap(Binary::Sdiv, least, b, 16, 17)?
            }
        };
        f.jump(done, &[result])?;
    }
    f.switch_to(done)?;
    f.set_position(None);
    let result = f.param(done, 0)?;
    with(f, Binary::Mul, result, 3)
}

/// Uses only the far end of a frame that is larger than the stack and its guard together.
fn large_frame(f: &mut Function<'_>, value: Value) -> Result<Value> {
    let local = f.local(512 << 10, 8)?;
    f.store_with(value, local, 0, Access::new().volatile())?;
    Ok(value)
}

#[test]
fn a_signal_finds_its_trap_code_and_its_position() -> xtask::Result<()> {
    for (target, platform) in suite::targets(xtask::Platform::has_glibc)? {
        let mut module = Module::new(target);
        define(&mut module, "checked", checked)?;
        define(&mut module, "unprobed", |f, a, _| large_frame(f, a))?;
        define(&mut module, "probed", |f, a, _| f.probe_stack(4096).and_then(|()| large_frame(f, a)))?;
        let output = module.compile(&verified())?;
        let [(name, notes)] = &output.notes[..] else { panic!("one function has notes") };
        assert_eq!(name, "checked");
        let printed = suite::run_object(platform, &output.bytes, ("faults.c", include_str!("faults.c")), &[])?;
        let describe = |(index, line): (usize, &str)| match line.strip_prefix("fault ").map(|offset| offset.parse()) {
            Some(Ok(_)) if index < 2 => "fault\n".to_owned(),
            Some(Ok(offset)) => format!("trap {:?} at {:?}\n", notes.trap(offset), notes.position(offset)),
            _ => format!("{line}\n"),
        };
        expect![[r#"
            gives 5
            fault
            trap Some(10) at Some(100)
            trap Some(11) at Some(101)
            trap Some(12) at Some(102)
            trap Some(13) at Some(103)
            trap Some(14) at Some(104)
            trap Some(15) at Some(105)
            trap Some(16) at Some(106)
            trap Some(17) at Some(106)
            gives -6
        "#]]
        .assert_eq(&printed.lines().enumerate().map(describe).collect::<String>());
        assert_eq!((notes.trap(0), notes.position(0)), (None, None));
    }
    Ok(())
}

/// That includes those which put instructions in packets or in delay slots.
#[test]
fn no_target_loses_a_trap_code() -> xtask::Result<()> {
    for (target, platform) in suite::targets(|_| true)? {
        let mut module = Module::new(target);
        define(&mut module, "loads", |f, a, b| {
            let address = f.convert(Convert::Trunc, a, Pointer)?;
            for code in 0..4 {
                let other = with(f, Binary::Add, b, code.into())?;
                let loaded = f.load_with(I8, address, code as i32, Access::new().trap(code))?;
                let loaded = f.convert(Convert::Zext, loaded, I64)?;
                let is_same = f.compare(Compare::Eq, loaded, other)?;
                f.trap_if(is_same, 4 + code)?;
            }
            Ok(b)
        })?;
        let output = module.compile(&verified())?;
        let codes: BTreeSet<_> = output.notes[0].1.traps.iter().map(|span| span.value).collect();
        assert!(codes.into_iter().eq(0..8), "on {}: {:?}", platform.name, output.notes);
    }
    Ok(())
}
