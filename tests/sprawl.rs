//! Functions so large that the allocator takes its short cuts still compute the right values.

mod common;

use std::fs;

use xtask::Result;
use xtask::process::BRIEF_SECONDS;

/// The values and the blocks, which are far more than any target has registers.
const COUNT: u32 = 500;

fn each(unit: impl Fn(u32, u32) -> String) -> String {
    (0..COUNT).map(|i| unit(i, i + 1) + "\n").collect()
}

/// `body` defines each `%xN`, whose values must be these. The program is run on each target.
fn check(body: &str, value: impl Fn(u32) -> u32) -> Result<()> {
    let hash = (0..COUNT).fold(0_u32, |hash, i| hash.wrapping_mul(31).wrapping_add(value(i)));
    let sums = each(|i, next| format!("%m{i} = mul i32 %h{i}, 31\n%h{next} = add i32 %m{i}, %x{i}"));
    let text = format!(
        "@seven = global i32 7
         define i32 @main() {{
         b0: {body}
           %h0 = add i32 0, 0
           {sums}
           %is_wrong = icmp ne i32 %h{COUNT}, {hash}
           %status = zext i1 %is_wrong to i32
           ret i32 %status
         }}"
    );
    let folder = tempfile::tempdir()?;
    let ir = folder.path().join("main.ll");
    fs::write(&ir, text)?;
    for platform in common::platforms()? {
        let object = common::compiler().object(platform, &ir, &ir.with_extension("o"))?;
        platform.link_and_run(&[object], &[], BRIEF_SECONDS)?.success()?;
    }
    Ok(())
}

#[test]
fn values_that_are_live_across_many_blocks() -> Result<()> {
    let diamond = |i: u32, next| {
        let earlier = if i == 0 { "1".to_owned() } else { format!("%s{}", i / 2) };
        let half = i % 2 * 7;
        format!(
            "%l{i} = load volatile i32, ptr @seven
             %s{i} = add i32 %l{i}, {i}
             %c{i} = icmp eq i32 %l{i}, {half}
             br i1 %c{i}, label %odd{i}, label %b{next}
             odd{i}: %t{i} = mul i32 %s{i}, {earlier}
             br label %b{next}
             b{next}: %x{i} = phi i32 [ {earlier}, %b{i} ], [ %t{i}, %odd{i} ]"
        )
    };
    let earlier = |i: u32| if i == 0 { 1 } else { 7 + i / 2 };
    check(&each(diamond), |i| if i % 2 == 1 { (7 + i) * earlier(i) } else { earlier(i) })
}

/// Each value is a parameter of a loop whose body has so many blocks that liveness gives up.
/// One in four stays as it is.
#[test]
fn parameters_that_are_live_across_many_blocks() -> Result<()> {
    let source = |i: u32| if i.is_multiple_of(4) { i } else { (i + 3) % COUNT };
    // On 16 bits, each half is a parameter of its own.
    let first = |i: u32| i << 16 | i;
    let phis = each(|i, _| format!("%x{i} = phi i32 [ {}, %b0 ], [ %x{}, %d{COUNT} ]", first(i), source(i)));
    let diamonds = each(|i, next| {
        format!(
            "d{i}: %l{i} = load volatile i32, ptr @seven
             %c{i} = icmp eq i32 %l{i}, {i}
             br i1 %c{i}, label %rare{i}, label %d{next}
             rare{i}: store volatile i32 7, ptr @seven
             br label %d{next}"
        )
    });
    let body = format!(
        "br label %again
         again: {phis}
           %turn = phi i32 [ 0, %b0 ], [ %next, %d{COUNT} ]
           br label %d0
         {diamonds}
         d{COUNT}: %next = add i32 %turn, 1
           %is_done = icmp eq i32 %turn, 3
           br i1 %is_done, label %done, label %again
         done:"
    );
    check(&body, |i| first((0..3).fold(i, |i, _| source(i))))
}

/// The first hundred swap in pairs, the next go round in one cycle, and the rest hang from those in chains.
#[test]
fn many_phis_that_read_each_other() -> Result<()> {
    let source = |i: u32| match i {
        0..100 => i ^ 1,
        100..300 => 100 + (i + 7) % 200,
        _ if i.is_multiple_of(5) => i / 3,
        _ => i - 1,
    };
    let phis = each(|i, _| format!("%x{i} = phi i32 [ {i}, %b0 ], [ %x{}, %again ]", source(i)));
    let body = format!(
        "br label %again
         again: {phis}
           %turn = phi i32 [ 0, %b0 ], [ %next, %again ]
           %next = add i32 %turn, 1
           %last = load volatile i32, ptr @seven
           %is_done = icmp eq i32 %turn, %last
           br i1 %is_done, label %done, label %again
         done:"
    );
    check(&body, |i| (0..7).fold(i, |i, _| source(i)))
}
