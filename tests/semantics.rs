//! Promises of LLVM's language reference that ordinary programs seldom lean on.

mod common;

use std::fs;

use xtask::process::BRIEF_SECONDS;
use xtask::random::Run;
use xtask::random::listing::Listing;
use xtask::{Platform, Result};

/// Links two objects of `shared` with one of `main`, on each target. The program must exit with status 0.
fn link_twice(shared: &str, main: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for platform in common::platforms()? {
        for output in ["o", "s"] {
            let object = |(name, text): (&str, &str)| {
                let ir = folder.path().join(name).with_extension("ll");
                fs::write(&ir, text)?;
                common::compiler().object(platform, &ir, &ir.with_extension(output))
            };
            let objects = [("first", shared), ("second", shared), ("main", main)].into_iter().map(object);
            platform.link_and_run(&objects.collect::<Result<Vec<_>>>()?, &[], BRIEF_SECONDS)?.success()?;
        }
    }
    Ok(())
}

/// Counts the calls of `@count`, and fails unless there were so many.
fn counter(expected: u32) -> String {
    format!(
        "@calls = internal global i32 -{expected}
         define void @count() {{ %old = atomicrmw add ptr @calls, i32 1 monotonic  ret void }}
         define i32 @main() {{ %left = load i32, ptr @calls  ret i32 %left }}"
    )
}

/// The constructor of a C++ `inline` variable has this shape.
fn constructor(selection: &str) -> String {
    format!(
        "$shared = comdat {selection}
         @shared = linkonce_odr global i32 0, comdat
         @llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}]
             [{{ i32, ptr, ptr }} {{ i32 65535, ptr @start, ptr @shared }}]
         declare void @count()
         define internal void @start() comdat($shared) {{ call void @count()  ret void }}"
    )
}

#[test]
fn a_constructor_is_dropped_with_its_data() -> Result<()> {
    link_twice(&constructor("any"), &counter(1))
}

#[test]
fn nodeduplicate_keeps_every_copy() -> Result<()> {
    link_twice(&constructor("nodeduplicate"), &counter(2))
}

#[test]
fn an_inline_copy_calls_nothing() -> Result<()> {
    let ir = "define void @copy(ptr %to, ptr %from) {
                call void @llvm.memcpy.inline.p0.p0.i32(ptr %to, ptr %from, i32 1000, i1 false)
                call void @llvm.memset.inline.p0.i32(ptr %from, i8 1, i32 1000, i1 false)
                ret void
              }";
    for platform in common::platforms()? {
        let listing = |ir: &str| Listing::of(&Run::new(&common::compiler(), platform), ir)?.function("copy");
        listing(ir)?.lacks(&["memcpy", "memset"])?;
        listing(&ir.replace(".inline", ""))?.has(&["memcpy", "memset"])?;
    }
    Ok(())
}

/// Else its register and its slot could hold different rubbish.
#[test]
fn a_frozen_phi_gets_a_value_on_every_edge() -> Result<()> {
    let ir = "declare i64 @next()
              define i64 @frozen(i1 %c) {
              entry:
                br i1 %c, label %call, label %done
              call:
                %n = call i64 @next()
                br label %done
              done:
                %p = phi i64 [ undef, %entry ], [ %n, %call ]
                %f = freeze i64 %p
                ret i64 %f
              }";
    let compiler = common::compiler();
    let platform = Platform::named("riscv64")?;
    Listing::of(&Run::new(&compiler, platform), ir)?.function("frozen")?.has(&["li a0, 0"])
}
