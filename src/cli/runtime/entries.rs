//! Gives each helper the types that the compiler calls it with, as `runtime/arithmetic/entries.h` explains.

use std::fmt::Write;

/// Room for any of those types. It starts as zeros, since a type may not fill what C reads of it.
const SLOT: &str = "i128";

/// The IR, with a function `NAME` round each that is called `NAME:RESULT:OPERAND...`.
pub(super) fn add(ir: &str) -> String {
    let mut text = String::new();
    let mut entries = String::new();
    for line in ir.lines() {
        match line.strip_prefix("define ").and_then(|rest| rest.split_once(" @\"")) {
            Some((_, rest)) => {
                _ = writeln!(text, "define internal void @\"{rest}");
                write_entry(&mut entries, rest.split('"').next().unwrap_or(rest));
            }
            None => _ = writeln!(text, "{line}"),
        }
    }
    text + &entries
}

fn write_entry(text: &mut String, symbol: &str) {
    let parts: Vec<_> = symbol.split(':').collect();
    let [name, result, operands @ ..] = &parts[..] else { return };
    let parameters: Vec<_> = operands.iter().enumerate().map(|(index, ty)| format!("{ty} %operand{index}")).collect();
    // The optimiser must not take operations on the bits for those on floats, which would call these very functions.
    let attributes = "nounwind optsize noimplicitfloat \"no-builtins\"";
    _ = writeln!(text, "define dso_local {result} @{name}({}) {attributes} {{", parameters.join(", "));
    _ = writeln!(text, "  %result = alloca {SLOT}, align 16");
    let mut arguments = "ptr %result".to_owned();
    for (index, parameter) in parameters.iter().enumerate() {
        _ = writeln!(text, "  %slot{index} = alloca {SLOT}, align 16");
        _ = writeln!(text, "  store {SLOT} 0, ptr %slot{index}\n  store {parameter}, ptr %slot{index}");
        _ = write!(arguments, ", ptr %slot{index}");
    }
    _ = writeln!(text, "  call void @\"{symbol}\"({arguments})");
    _ = writeln!(text, "  %value = load {result}, ptr %result\n  ret {result} %value\n}}");
}
