//! Copies, spills and pushes move what they are given, to where they are told, and nothing else.

use super::findings::{Fault, Findings, Verdict};
use super::run::{Run, mentions};
use crate::model::Model;
use crate::model::registers::{Class, Move};
use crate::model::template::{Flags, Template, instructions_of};
use crate::records::Record;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::{ClassId, Reg};
use tablesmith_isa::term::Term;

pub(super) fn check(model: &Model<'_>, findings: &mut Findings<'_>) {
    for (id, class) in model.classes.iter() {
        findings.add(check_size(class, model.classes.record(id)));
    }
    for &(class, record) in &model.moves {
        let Some(moves) = &model.classes[class].moves else { continue };
        for kind in Move::ALL.into_iter().filter(|&kind| !moves.of(kind).is_empty()) {
            findings.add(Mover { model, class, record, kind, body: moves.of(kind) }.check());
        }
    }
}

fn check_size(class: &Class<'_>, record: Record<'_>) -> Verdict {
    let Some(ty) = class.holds.iter().find(|ty| ty.bits() > 8 * class.size) else { return Ok(()) };
    let message =
        format!("{} holds {}, which does not fit in a slot of {} bytes", record.title(), ty.name(), class.size);
    Err(Fault::Wrong(record.at("Size").fault(message)))
}

struct Mover<'m, 'a> {
    model: &'m Model<'a>,
    class: ClassId,
    record: Record<'a>,
    kind: Move,
    body: Template<'a>,
}

impl Mover<'_, '_> {
    fn check(&self) -> Verdict {
        self.check_address()?;
        // Such a value is on its way to memory in a place that the template does not name.
        if self.model.classes[self.class].in_memory {
            return Ok(());
        }
        let order = self.model.order(self.class);
        for (index, &first) in order.iter().enumerate() {
            self.check_registers([first, order[(index + 1) % order.len()]])?;
        }
        Ok(())
    }

    fn wrong(&self, cause: &str) -> Fault {
        let field = self.kind.field();
        Fault::Wrong(
            self.record.at(field).fault(format!("`{field}` of `{}` {cause}", self.model.classes.name(self.class))),
        )
    }

    /// `$base` is a slot, which becomes a register and an offset only where it is the base of an address.
    fn check_address(&self) -> Verdict {
        let Some(base) = self.kind.inputs().iter().position(|&name| name == "base") else { return Ok(()) };
        let offset = base + 1;
        if !mentions(self.body, base) {
            return Err(self.wrong("ignores `$base`"));
        }
        for (opcode, terms) in instructions_of(self.body) {
            let operands = &self.model.instructions[opcode].operands;
            for (index, _) in terms.iter().enumerate().filter(|&(_, term)| *term == Term::Input(base as u8)) {
                let Some(distance) = operands[index].offset_after else {
                    let name = self.model.instructions.name(opcode);
                    let cause = format!("gives a slot to `{name}`, whose address has no parts `$base` and `$offset`");
                    return Err(self.wrong(&cause));
                };
                if terms[index + distance].input() != Some(offset) {
                    return Err(self.wrong("ignores `$offset`"));
                }
            }
        }
        Ok(())
    }

    fn check_registers(&self, regs: [Reg; 2]) -> Verdict {
        let model = self.model;
        let names = self.kind.inputs();
        let input = |(index, name): (usize, &&str)| match *name {
            "base" => Operand::Reg(model.frame.stack_pointer),
            "offset" => Operand::Imm(0),
            _ => Operand::Reg(regs[index]),
        };
        let inputs: Vec<_> = names.iter().enumerate().map(input).collect();
        let run = Run::of(model, self.body, &inputs, Flags::Kept).map_err(|cause| {
            let field = self.kind.field();
            Fault::Gap(
                self.record
                    .at(field)
                    .fault(format!("`{field}` of `{}` fails: {cause}", model.classes.name(self.class))),
            )
        })?;
        if let Some((_, cause)) = run.misread_register() {
            return Err(self.wrong(&format!("fails: {cause}")));
        }
        if let Some(write) = run.stray_write(model.allocatable() | model.units(model.frame.link.as_slice())) {
            return Err(self.wrong(&format!("destroys `{}`", model.name_of_units(write.units))));
        }
        // A copy within a class of one register has nothing to do.
        if run.actions.is_empty() && regs[0] == regs[1] {
            return Ok(());
        }
        let loads = matches!(self.kind, Move::Reload | Move::ReloadPair | Move::Pop | Move::PopPair);
        for (index, &name) in names.iter().enumerate().filter(|&(_, &name)| name != "offset") {
            let is_result = name == "dst" || loads && name != "base";
            if is_result && !run.writes(index) {
                return Err(self.wrong(&format!("does not write `${name}`")));
            } else if !is_result && !run.reads(index) {
                return Err(self.wrong(&format!("does not read `${name}`")));
            } else if !is_result && run.destroys(index).is_some() {
                return Err(self.wrong(&format!("destroys `${name}`")));
            }
        }
        Ok(())
    }
}
