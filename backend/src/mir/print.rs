//! Machine IR as text, for `--print-after` and internal errors.

use super::function::{Function, Origin};
use super::inst::{Inst, MachineOp, Operand};
use crate::tables::{Constraint, Role, Tables};
use std::fmt::{Display, from_fn};
use tablesmith_mc::id::List;

impl Function {
    pub fn show_inst(&self, inst: &Inst, target: &Tables) -> String {
        let operand = |operand: &Operand| match *operand {
            Operand::None => "_".to_owned(),
            Operand::Reg(reg) => target.register(reg).name.to_owned(),
            Operand::Imm(imm) => imm.to_string(),
            Operand::Virtual(operand) => {
                let role = if operand.role == Role::Use { "" } else { "=" };
                let number = self.resolve(operand.vreg).0;
                match operand.constraint {
                    Constraint::Fixed(reg) => format!("{role}v{number}:{}", target.register(reg).name),
                    _ => format!("{role}v{number}"),
                }
            }
            Operand::Slot(slot, offset) => format!("slot{}{offset:+}", slot.0),
            Operand::Symbol(symbol, addend) => format!("{symbol:?}{addend:+}"),
            Operand::Edge(edge) => format!("block{}", self.edges[edge].to.0),
            Operand::Label(label) => format!("label{}", label.0),
        };
        let name = match inst.op {
            MachineOp::Inst(opcode) => target.instruction(opcode).name.to_owned(),
            MachineOp::Copy(_) => "copy".to_owned(),
            MachineOp::Spill(_) => "spill".to_owned(),
            MachineOp::Reload(_) => "reload".to_owned(),
            op => format!("{op:?}").to_lowercase(),
        };
        format!("{name} {}", self.operands_of(inst).iter().map(operand).collect::<Vec<_>>().join(", "))
            .trim_end()
            .to_owned()
    }

    fn show_values(&self, list: List) -> String {
        let names: Vec<_> = self.values[list.range()].iter().map(|vreg| format!("v{}", vreg.0)).collect();
        if names.is_empty() { String::new() } else { format!("({})", names.join(", ")) }
    }

    /// The function once its instructions are in one line, with those of a bundle set in further.
    pub fn show_line(&self, target: &Tables) -> impl Display {
        from_fn(move |f| {
            let mut members = 0;
            for inst in self.insts.iter() {
                let indent = if members > 0 { "        " } else { "    " };
                members = match (inst.op, self.operands_of(inst)) {
                    (MachineOp::Bundle, &[Operand::Imm(count)]) => count,
                    _ => members - 1,
                };
                writeln!(f, "{indent}{}", self.show_inst(inst, target))?;
            }
            Ok(())
        })
    }

    pub fn show(&self, target: &Tables) -> impl Display {
        from_fn(move |f| {
            for info in self.vregs.iter() {
                if let Origin::Constant(inst) = &info.origin {
                    writeln!(f, "constant {}", self.show_inst(inst, target))?;
                }
            }
            for id in self.blocks.ids() {
                let block = &self.blocks[id];
                writeln!(f, "block{}{}: ; runs {:.2} times", id.0, self.show_values(block.params), block.frequency)?;
                self.insts_of(id).iter().try_for_each(|inst| writeln!(f, "    {}", self.show_inst(inst, target)))?;
                for edge in &(*self.edges)[block.edges.range()] {
                    writeln!(f, "    -> block{}{}", edge.to.0, self.show_values(edge.args))?;
                }
            }
            Ok(())
        })
    }
}
