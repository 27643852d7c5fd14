//! How time and memory grow when an input of one shape becomes ten times as large.

use std::fs;
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use super::options::{Shape, chosen_or};
use super::run::{Bench, TABLESMITH};
use super::table::{self, mebibytes, milliseconds, noted, ratio, texts};
use crate::platform::Platform;
use crate::process::limited;
use crate::workspace::root;

/// A shape whose cost grows too fast is stopped at these limits, before it takes the machine.
const MAX_SECONDS: u32 = 60;
const MAX_BYTES: u64 = 8 << 30;

/// Ten times apart, so that quadratic growth shows as a hundredfold.
const SIZES: [usize; 2] = [10_000, 100_000];

pub fn run(bench: &Bench) -> Result<()> {
    let platform = Platform::host().ok().filter(|host| bench.platforms.contains(host)).unwrap_or(bench.platforms[0]);
    let title = format!("From {} to {} units, for {}", SIZES[0], SIZES[1], platform.name);
    table::heading(&title, &texts(&["Shape", "Time", "Growth", "Peak memory", "Growth"]));
    for shape in chosen_or(&bench.options.shapes, Shape::value_variants()) {
        let [small, large] = SIZES.map(|size| command(bench, platform, shape, size));
        let cells = noted(bench.measure_pair([small?, large?])).map_or(texts(&["failed"; 4]), |[small, large]| {
            vec![
                format!("{} to {}", milliseconds(small.time), milliseconds(large.time)),
                ratio(large.time / small.time),
                format!("{} to {}", mebibytes(small.memory), mebibytes(large.memory)),
                ratio(large.memory / small.memory),
            ]
        });
        table::row(&[vec![format!("{shape:?}")], cells].concat());
    }
    Ok(())
}

/// Writes the input, and gives the command that takes it, with limits at which quadratic growth ends.
fn command(bench: &Bench, platform: &Platform, shape: Shape, size: usize) -> Result<Command> {
    let path = bench.file(&format!("{size}.{}", if shape == Shape::Patterns { "td" } else { "ll" }));
    fs::write(&path, input(shape, size, platform))?;
    let mut command = limited("prlimit", MAX_SECONDS);
    command.arg(format!("--as={MAX_BYTES}")).arg(bench.compiler.path());
    if shape == Shape::Patterns {
        command.arg("gen").arg(path);
    } else {
        command.args(bench.compile_command(TABLESMITH, platform, &path, &bench.file("out.o")).get_args());
    }
    Ok(command)
}

fn input(shape: Shape, size: usize, platform: &Platform) -> String {
    // The text for each unit, which is given its number and the next.
    let each = |unit: &dyn Fn(usize, usize) -> String| (0..size).map(|i| unit(i, i + 1) + "\n").collect::<String>();
    let function = |body: String| {
        format!("declare i32 @take(i32, ptr)\ndefine i32 @f(i32 %v0, ptr %p) {{\nb0:\n{body}ret i32 %v{size}\n}}\n")
    };
    match shape {
        Shape::Calls => function(each(&|i, next| {
            format!("%r{i} = call i32 @take(i32 %v{i}, ptr %p)\n%v{next} = add i32 %r{i}, %v{i}")
        })),
        Shape::Live => function(
            each(&|i, _| format!("%l{i} = load volatile i32, ptr %p"))
                + &each(&|i, next| format!("%v{next} = xor i32 %v{i}, %l{i}\nstore volatile i32 %v{next}, ptr %p")),
        ),
        Shape::Loops => function(each(&|i, next| {
            format!(
                "br label %loop{i}\nloop{i}:\n%n{i} = phi i32 [ %v{i}, %b{i} ], [ %v{next}, %loop{i} ]\n\
                 store volatile i32 %n{i}, ptr %p\n%v{next} = add i32 %n{i}, 3\n%c{i} = icmp ult i32 %v{next}, %v0\n\
                 br i1 %c{i}, label %loop{i}, label %b{next}\nb{next}:"
            )
        })),
        // Dense runs of cases lie far apart, so that both tables and searches come up.
        Shape::Switch => function(format!(
            "switch i32 %v0, label %join [\n{}]\n{}join:\n%v{size} = phi i32 {}[ 0, %b0 ]\n",
            each(&|i, next| format!("i32 {}, label %b{next}", i + i / 50 * 1000)),
            each(&|i, next| format!("b{next}:\n%r{i} = call i32 @take(i32 {i}, ptr %p)\nbr label %join")),
            each(&|i, next| format!("[ %r{i}, %b{next} ],")).replace('\n', " "),
        )),
        Shape::Nesting => function(
            each(&|i, next| {
                format!("br label %b{next}\nb{next}:\n%v{next} = add i32 %v{i}, 1\nstore volatile i32 %v{next}, ptr %p")
            }) + &each(&|i, _| {
                format!(
                    "%l{i} = load volatile i32, ptr %p\n%c{i} = icmp eq i32 %l{i}, 0\n\
                         br i1 %c{i}, label %b{}, label %out{i}\nout{i}:",
                    size - i
                )
            }),
        ),
        Shape::Slots => {
            function(
                each(&|i, _| format!("%s{i} = alloca [{} x i32]", 1 + i % 7))
                    + &each(&|i, next| {
                        format!(
                            "call void @llvm.lifetime.start.p0(ptr %s{i})\n\
                             %v{next} = call i32 @take(i32 %v{i}, ptr %s{i})\n\
                         call void @llvm.lifetime.end.p0(ptr %s{})",
                            i / 2
                        )
                    }),
            ) + "declare void @llvm.lifetime.start.p0(ptr)\ndeclare void @llvm.lifetime.end.p0(ptr)\n"
        }
        Shape::Statepoints => format!(
            "declare void @poll()\n\
             declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)\n\
             declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)\n\
             define ptr addrspace(1) @f(ptr addrspace(1) %v0, i32 %n) gc \"statepoint-example\" {{\n\
             {}ret ptr addrspace(1) %v{size}\n}}\n",
            each(&|i, next| format!(
                "%t{i} = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 {i}, i32 0, \
                 ptr elementtype(void ()) @poll, i32 0, i32 0, i32 0, i32 0) \
                 [ \"deopt\"(i32 %n), \"gc-live\"(ptr addrspace(1) %v{i}) ]\n\
                 %v{next} = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t{i}, i32 0, i32 0)"
            ))
        ),
        Shape::Invokes => format!(
            "declare i32 @take(i32)\ndeclare i32 @personality(...)\n\
             define i32 @f(i32 %v0) personality ptr @personality {{\n{}{}ret i32 %v{size}\n\
             pad:\n%caught = landingpad {{ ptr, i32 }} cleanup\nret i32 0\n}}\n",
            each(&|i, next| format!("%r{i} = invoke i32 @take(i32 {i}) to label %b{next} unwind label %pad\nb{next}:")),
            each(&|i, next| format!("%v{next} = xor i32 %v{i}, %r{i}")),
        ),
        Shape::LongFloats => {
            let float = if platform.name == "x86_64" { "x86_fp80" } else { "fp128" };
            format!(
                "define {float} @f({float} %v0, ptr %p) {{\n{}{}ret {float} %v{size}\nout:\nret {float} %v0\n}}\n",
                each(&|i, next| format!(
                    "%l{i} = load volatile {float}, ptr %p\n%c{i} = load volatile i1, ptr %p\n\
                     br i1 %c{i}, label %out, label %b{next}\nb{next}:"
                )),
                each(&|i, next| format!("%v{next} = fadd {float} %v{i}, %l{i}")),
            )
        }
        Shape::Functions => {
            each(&|i, next| {
                format!(
                    "define i32 @f{i}(i32 %x) {{\n%y = call i32 @f{next}(i32 %x)\n%z = add i32 %y, %x\nret i32 %z\n}}"
                )
            }) + &format!("declare i32 @f{size}(i32)\n")
        }
        Shape::Patterns => format!(
            "include \"{}\"\n{}",
            root().join("target-defs/riscv64/target.td").display(),
            (0..size / UNITS_OF_PATTERN).map(|number| pattern(number) + "\n").collect::<String>()
        ),
    }
}

/// Each pattern is tried on many values, so 100,000 would take over a minute.
const UNITS_OF_PATTERN: usize = 10;

fn pattern(number: usize) -> String {
    let low = 5000 + 4 * number;
    let [first, second] = [number / 64, number % 64];
    match number % 3 {
        0 => format!("def : Pat<(xor i64:$a, {low}), (XOR $a, (LI {low}))>;"),
        1 => format!("def : Pat<(or i64:$a, Imm<{low}, {}>:$c), (OR $a, (LI $c))>;", low + 3),
        _ => format!(
            "def : Pat<(sub (or i64:$a, {first}), (xor $b, {second})), (SUB (ORI $a, {first}), (XORI $b, {second}))>;"
        ),
    }
}
