//! How long a JIT waits for one small function.

use std::fs;

use anyhow::Result;

use super::run::{Bench, LLC_O0};
use super::table::{self, ratio, texts};
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::workspace::cargo;

/// llc compiles so many at once, so that its start-up is a small part of the time.
const COPIES: usize = 2000;

/// The function that `examples/latency.rs` builds.
fn function(number: usize) -> String {
    let diamond = |index: usize| {
        let next = index + 1;
        let offset = 8 * index;
        format!(
            "%at{index} = getelementptr i8, ptr %array, i64 {offset}\n%e{index} = load i64, ptr %at{index}\n\
             %p{index} = mul i64 %e{index}, %s{index}\n%c{index} = icmp ult i64 %e{index}, %s{index}\n\
             br i1 %c{index}, label %odd{index}, label %even{index}\n\
             odd{index}:\n%h{index} = lshr i64 %p{index}, 3\n%x{index} = xor i64 %h{index}, %e{index}\nbr label %join{index}\n\
             even{index}:\n%m{index} = add i64 %p{index}, 3\n%l{index} = sub i64 %m{index}, %s{index}\n\
             store i64 %l{index}, ptr %at{index}\nbr label %join{index}\n\
             join{index}:\n%s{next} = phi i64 [ %x{index}, %odd{index} ], [ %l{index}, %even{index} ]\n"
        )
    };
    format!(
        "define i64 @mix{number}(ptr %array, i64 %s0) {{\n{}ret i64 %s9\n}}\n",
        (0..9).map(diamond).collect::<String>()
    )
}

pub fn run(bench: &Bench) -> Result<()> {
    let example = ["run", "--quiet", "--release", "--package", "tablesmith", "--example", "latency"];
    let ours: f64 = cargo().args(example).stdout_text()?.trim_end().parse()?;
    let ir = bench.file("copies.ll");
    fs::write(&ir, (0..COPIES).map(function).collect::<String>())?;
    let llc = bench.compile_command(LLC_O0, Platform::host()?, &ir, &bench.file("out.o"));
    let theirs = bench.measure(&[llc]).remove(0)?.time * 1e6 / COPIES as f64;

    table::heading("A function of 100 instructions", &texts(&["", "Time", "Speed"]));
    let theirs_title = format!("`llc -O0`, from text to an object, for one of {COPIES} copies");
    for (name, time) in [(&*theirs_title, theirs), ("Tablesmith, from the builder into memory, by the clock", ours)] {
        table::row(&[name.to_owned(), format!("{time:.0} µs"), ratio(theirs / time)]);
    }
    Ok(())
}
