//! The functions that reach the host, as IR, and the macros that tell C which there are.

use std::fmt::Write;
use tablesmith_backend::Target;
use tablesmith_backend::tables::Reg;
use tablesmith_backend::tables::linking::ThreadLocals;
use tablesmith_backend::tables::meanings::{Host, HostCall};

/// So many arguments `HOST_CALL` passes to each call.
const ARGUMENTS: usize = 5;

/// Text as the string of LLVM's inline assembly.
pub(super) fn quoted(template: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:02X}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", template.bytes().map(escape).collect::<String>())
}

/// The constraint that means one register.
pub(super) fn constraint(target: &Target, reg: Reg) -> String {
    format!("{{{}}}", target.tables.register(reg).name)
}

fn sets_thread_pointer(host: &Host) -> bool {
    host.set_thread_pointer.is_some() || host.call("set_thread_pointer").is_some()
}

pub(super) fn macros(target: &Target) -> Vec<String> {
    let Some(host) = target.tables.meanings.host else { return Vec::new() };
    let mut macros: Vec<_> = host.calls.iter().map(|call| format!("-DHOST_{}", call.name)).collect();
    if sets_thread_pointer(host) {
        macros.push(match target.tables.machine.language.linking.thread_locals {
            ThreadLocals::Below => "-DTHREAD_LOCALS_BELOW".to_owned(),
            ThreadLocals::After(bytes) => format!("-DTHREAD_LOCALS_AFTER={bytes}"),
        });
    }
    macros
}

pub(super) fn functions(target: &Target) -> String {
    let Some(host) = target.tables.meanings.host else { return String::new() };
    let word = target.tables.pointer;
    let mut text = String::new();
    let parameters: Vec<_> = (0..ARGUMENTS).map(|index| format!("{word} %argument{index}")).collect();
    for call in host.calls {
        _ = writeln!(text, "define dso_local {word} @__host_{}({}) nounwind {{", call.name, parameters.join(", "));
        _ = writeln!(text, "  %result = {}\n  ret {word} %result\n}}", statement(target, host, call, &parameters));
    }
    let pointer = format!("{word} %pointer");
    let setter = match host.set_thread_pointer {
        Some(template) => Some(format!("call void asm sideeffect {}, \"r,~{{memory}}\"({pointer})", quoted(template))),
        None => {
            host.call("set_thread_pointer").map(|call| statement(target, host, call, std::slice::from_ref(&pointer)))
        }
    };
    if let Some(setter) = setter {
        _ = writeln!(text, "define dso_local void @__set_thread_pointer({pointer}) nounwind {{");
        _ = writeln!(text, "  {setter}\n  ret void\n}}");
    }
    text
}

/// The inline assembly that makes a call, with as many of these arguments as it has registers for.
fn statement(target: &Target, host: &Host, call: &HostCall, own: &[String]) -> String {
    let word = target.tables.pointer;
    let constants = [&call.number].into_iter().chain(call.leading).map(|number| format!("{word} {number}"));
    let registers = [&host.number].into_iter().chain(host.arguments).map(|&reg| constraint(target, reg));
    let (inputs, values): (Vec<_>, Vec<_>) = registers.zip(constants.chain(own.iter().cloned())).unzip();
    let clobbers: String = host.clobbers.iter().map(|&reg| format!("~{},", constraint(target, reg))).collect();
    format!(
        "call {word} asm sideeffect {}, \"={},{},{clobbers}~{{memory}}\"({})",
        quoted(&host.assembly.replace('$', "$$")),
        constraint(target, host.result),
        inputs.join(","),
        values.join(", ")
    )
}
