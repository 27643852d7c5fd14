//! Each instruction comes back from its bytes, and from its text.

use crate::diagnostic::Diagnostic;
use crate::layers::Layer;
use crate::model::Model;
use crate::model::described::Described;
use tablesmith_isa::reverse::{Confusion, Effort, RoundTrip, samples};
use tablesmith_isa::template::Opcode;

/// A description that was written for the compiler alone may have many such faults, and each build shows them.
const MAX_WARNINGS: usize = 3;

/// The faults are errors only where the description has an `AssemblyLanguage` of its own.
pub(crate) fn check(
    model: &Model<'_>,
    described: &Described<'_>,
    errors: &mut Vec<Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) {
    let machine = described.machine;
    let mut trip = RoundTrip::new(machine);
    let mut faults = Vec::new();
    // A built-in description has passed, and may gain what the description has already.
    let is_own = |opcode: Opcode| model.instructions.record(opcode).layer() == Layer::Own;
    for opcode in machine.opcodes().filter(|&opcode| is_own(opcode) && !machine.instruction(opcode).is_macro()) {
        let all = samples(machine, opcode, Effort::Quick);
        let record = model.instructions.record(opcode);
        if all.is_empty() && record.at("AssemblyOnly").flag() && !record.is_a("Opaque") {
            faults.push(record.fault(format!("no encoding of {} holds its usual operands", record.title())));
        }
        match all.iter().find_map(|operands| trip.check(opcode, operands).err()) {
            Some(Confusion::DecodedAs(_, other, _) | Confusion::ParsedAs(_, Some(other))) if !is_own(other) => {}
            Some(confusion) => faults.push(describe(model, opcode, confusion)),
            None => {}
        }
    }
    if described.language.layer() == Layer::Own {
        return errors.append(&mut faults);
    }
    if faults.len() > MAX_WARNINGS {
        let more = faults.split_off(MAX_WARNINGS - 1).len();
        let fault =
            model.target.fault(format!("{more} more instructions do not come back from their bytes or their text"));
        faults.push(fault.help("with `def : AssemblyLanguage;`, each is an error"));
    }
    warnings.append(&mut faults);
}

fn describe(model: &Model<'_>, opcode: Opcode, confusion: Confusion) -> Diagnostic {
    let record = model.instructions.record(opcode);
    let title = record.title();
    let show = |text: &str| format!("`{}`", text.trim().replace('\t', " "));
    let with_other = |message: String, other: Opcode, help: &str| {
        let other = model.instructions.record(other);
        let fault = other.as_the_other(record.fault(format!("{title} and {} {message}", other.title())));
        fault.help(help).suspecting([other.as_suspect()])
    };
    let fault = match confusion {
        Confusion::NotDecoded(text) => record
            .fault(format!("{title} cannot be decoded: the bytes of {} are not read as it", show(&text)))
            .help("each operand must be in its bits, and a transform may need an `Undo`; or write `let Decodes = 0;`"),
        Confusion::DecodedAs(text, other, theirs) if other == opcode => record.fault(format!(
            "{title} cannot be decoded: the bytes of {} are read as {}",
            show(&text),
            show(&theirs)
        )),
        Confusion::DecodedAs(text, other, theirs) => with_other(
            format!("cannot be decoded apart: the bytes of {} are read as {}", show(&text), show(&theirs)),
            other,
            "if that is meant, give the one to be read a greater `Preference`",
        ),
        Confusion::NotParsed(text, cause) => {
            record.at("Asm").fault(format!("{title} cannot be parsed from {}: {cause}", show(&text)))
        }
        Confusion::ParsedAs(text, Some(other)) if other != opcode => with_other(
            format!("cannot be parsed apart: {} is read as the second", show(&text)),
            other,
            "if that is meant, give the one to be read a greater `Preference`",
        ),
        Confusion::ParsedAs(text, _) => {
            record.at("Asm").fault(format!("{title} cannot be parsed from {}: that gives other bytes", show(&text)))
        }
    };
    fault.suspecting([record.as_suspect()])
}
