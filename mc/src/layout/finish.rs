//! Joins the fixed bytes and the settled spans, and resolves the labels.

use super::expand::branch_target;
use super::padding::{pad, pad_as_assembler};
use super::state::{Event, Layout, Mark, Span};
use crate::fragment::{Fragment, Patch, Prefix};
use crate::stream::{Item, Stream};
use tablesmith_isa::encoding::{Code, Fixup};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Label, Operand, Symbol};

/// Words and branches are written at a fixed length and then cut, so with these to spare the bytes never move.
pub(super) const SPARE_BYTES: usize = 32;

impl Layout {
    pub(super) fn finish(&mut self, machine: &Machine<'static>, stream: &Stream, least_align: u32) -> Fragment {
        let size = self.offset(self.mark()) as usize;
        let bytes = Vec::with_capacity(size + SPARE_BYTES);
        self.scratch.clear();
        let mut code = Code { bytes, fixups: std::mem::take(&mut self.scratch.fixups), wants_long_forms: false };
        let align = self.join(machine, stream, &mut code).max(least_align);
        let patches = self.resolve(&mut code);
        self.scratch.fixups = code.fixups;
        let offsets = |labels: &Vec<Label>| labels.iter().map(|&label| self.offset_of(label)).collect();
        Fragment {
            bytes: code.bytes,
            align,
            prefix: Prefix::default(),
            patches,
            data: self.data.iter().zip(&stream.data).map(|(&mark, data)| (self.offset(mark), data.clone())).collect(),
            constants: stream.constants.clone(),
            literals: self.literals.iter().map(|&(mark, size)| self.offset(mark)..self.offset(mark) + size).collect(),
            tables: stream.tables.iter().map(offsets).collect(),
            names: stream.names.iter().map(|&(global, label)| (global, self.offset_of(label))).collect(),
            unwind: self.rules.iter().map(|&(mark, rule)| (self.offset(mark), rule)).collect(),
        }
    }

    /// Writes all bytes and all fixups. Returns the alignment that the padding has taken for granted.
    fn join(&self, machine: &Machine<'static>, stream: &Stream, code: &mut Code<'static>) -> u32 {
        let mut align = 1;
        let mut copied = 0;
        for span in &self.spans {
            code.bytes.extend_from_slice(&self.fixed.bytes[copied..span.offset as usize]);
            copied = span.offset as usize;
            if let Some((label, branch)) = &span.known {
                stream.memo.write_branch(branch, (self.offset_of(*label) as i32).into(), &mut code.bytes);
                continue;
            }
            match stream.entries[span.entry].item {
                Item::Instruction { opcode, operands, .. } => {
                    if self.observer.is_some()
                        && let Some((.., distance)) = branch_target(stream, operands)
                    {
                        self.note(Event::Branch(opcode, distance));
                    }
                    machine.encode(opcode, stream.operands(operands), code);
                }
                Item::Packet(packet) => {
                    for member in stream.members(packet).iter().filter(|_| self.observer.is_some()) {
                        if let Some((.., distance)) = branch_target(stream, member.operands) {
                            self.note(Event::Branch(member.opcode, distance));
                        }
                    }
                    self.copy_packet(span, code);
                }
                Item::Align(alignment) => {
                    match alignment.fill {
                        Some(byte) => code.bytes.resize(code.bytes.len() + span.size as usize, byte),
                        None if stream.pads_as_assembler => pad_as_assembler(machine, span.size as usize, code),
                        None => pad(machine, span.size as usize, code),
                    }
                    align = align.max(alignment.bytes);
                }
                _ => {}
            }
        }
        code.bytes.extend_from_slice(&self.fixed.bytes[copied..]);
        for (fixup, &spans) in self.fixed.fixups.iter().zip(&self.fixup_spans) {
            code.fixups.push(Fixup { offset: self.offset(Mark { offset: fixup.offset, spans }), ..*fixup });
        }
        align
    }

    fn copy_packet(&self, span: &Span, code: &mut Code<'static>) {
        let Code { bytes, fixups, .. } = &self.packed;
        let end = span.packed + span.size;
        // Those of one packet lie together, and after those of the packets before.
        let own = fixups[fixups.partition_point(|fixup| fixup.offset < span.packed)..].iter();
        for fixup in own.take_while(|fixup| fixup.offset < end) {
            code.fixups.push(Fixup { offset: fixup.offset - span.packed + code.bytes.len() as u32, ..*fixup });
        }
        code.bytes.extend_from_slice(&bytes[span.packed as usize..end as usize]);
    }

    /// Fills in the fixups of branches, and gives those that are the linker's.
    fn resolve(&self, code: &mut Code<'static>) -> Vec<Patch> {
        let mut patches = Vec::with_capacity(self.fixed.fixups.len());
        for fixup in &code.fixups {
            match fixup.operand {
                Operand::Label(label, _) => fixup.resolve((self.offset_of(label) as i32).into(), &mut code.bytes),
                Operand::Symbol(symbol, addend) => {
                    let symbol = match symbol {
                        Symbol::Label(label) => Symbol::Label(self.offset_of(Label(label))),
                        _ => symbol,
                    };
                    let addend = fixup.bias.wrapping_add(addend.into());
                    patches.push(Patch { offset: fixup.offset, relocation: fixup.relocation, symbol, addend });
                }
                _ => {}
            }
        }
        patches
    }
}
