//! The no-ops that give stack maps their shadows, and patch points their size.

use super::encode::Encoder;
use crate::error::{Result, fail};
use crate::mir::{Flow, Function, Inst, InstId, MachineOp, Operand};
use crate::tables::Tables;
use tablesmith_mc::id::List;

impl Encoder {
    /// A shadow may hold the code that follows, but no label and no return address.
    pub(super) fn fill_shadows(&mut self, function: &mut Function, target: &Tables, body: List) -> Result<()> {
        let (mut owed, mut exact) = (0, None);
        for id in body.ids() {
            let inst: Inst = function.insts[id];
            match (inst.op, function.operands_of(&inst), exact) {
                (MachineOp::Shadow, &[Operand::Imm(bytes)], _) => owed = bytes,
                (MachineOp::PatchStart, &[Operand::Imm(bytes)], _) => (owed, exact) = (bytes, Some(bytes)),
                (MachineOp::PatchEnd, _, Some(bytes)) if owed < 0 => {
                    fail!(inst.at, "this patch point has {bytes} bytes, and its call needs {}", bytes - owed)
                }
                (MachineOp::PatchEnd, _, Some(bytes)) => {
                    if self.pad_before(function, target, id, std::mem::take(&mut owed)) != 0 {
                        fail!(inst.at, "no instructions of this target fill exactly {bytes} bytes");
                    }
                    exact = None;
                }
                (.., Some(_)) => owed -= self.least_size(function, target, id)?,
                _ if owed > 0 => {
                    owed -= self.least_size(function, target, id)?;
                    if matches!(inst.op, MachineOp::Label | MachineOp::Align) || matches!(inst.flow, Flow::Call(_)) {
                        let step = target.object.instruction_alignment.into();
                        self.pad_before(
                            function,
                            target,
                            id,
                            (std::mem::take(&mut owed).max(0) as u64).next_multiple_of(step) as i64,
                        );
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Puts no-ops before an instruction. Returns how many bytes they fall short.
    fn pad_before(&mut self, function: &mut Function, target: &Tables, id: InstId, mut bytes: i64) -> i64 {
        let (inst, mut parts) = (function.insts[id], Vec::new());
        for &nop in target.nops {
            let size = self.size_of(target, nop, &[]).max(1);
            parts
                .extend(std::iter::repeat_n(function.make(MachineOp::Inst(nop), [], inst.at), (bytes / size) as usize));
            bytes %= size;
        }
        if !parts.is_empty() {
            parts.push(inst);
            function.insts[id] =
                Inst { op: MachineOp::Expanded, operands: List::append(&mut function.insts, parts), ..inst };
        }
        bytes
    }
}
