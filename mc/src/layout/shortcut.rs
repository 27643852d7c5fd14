//! Lays out plain code as it comes, with no stream: instructions, labels, padding and unwind rules.
//!
//! It gives up at whatever needs more, such as a delay slot or a branch that does not reach. The maker then hands the
//! same code to a [`Layout`](super::Layout).
//!
//! What must hold: unless it gives up, its fragment is the one that a layout would make.

use super::expand::{MAX_DEPTH, operands_of_part};
use super::finish::SPARE_BYTES;
use super::padding::pad;
use super::state::Mark;
use crate::fragment::{Fragment, Patch};
use crate::id::{IdVec, List};
use crate::memo::{Branch, Memo, Outcome};
use crate::unwind::Rule;
use smallvec::SmallVec;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Label, Operand, Symbol};
use tablesmith_isa::template::{self, Opcode, Statement};

/// Bytes whose number depends on where things end up.
struct Span {
    /// Its place among the fixed bytes, and how many of their fixups come before it.
    offset: u32,
    fixups: u32,
    content: Content,
}

enum Content {
    /// The label is at `index` of the operands, with the farthest distance that it has been encoded for.
    Branch { bytes: Branch, label: Label, opcode: Opcode, index: u8, operands: List },
    /// Up to a multiple of so many bytes.
    Padding(u32),
}

/// Each method that gives an `Option` gives `None` to give up. Its memo must serve its machine.
#[derive(Default)]
pub struct Shortcut {
    fixed: Code<'static>,
    spans: Vec<Span>,
    /// For each count of spans, the bytes of the first so many.
    totals: Vec<u32>,
    /// Those of the branches.
    operands: Vec<Operand>,
    labels: IdVec<Label, Mark>,
    rules: Vec<(Mark, Rule)>,
}

/// The bytes from an offset to the next multiple of a power of two.
fn padding(offset: u32, alignment: u32) -> u32 {
    offset.wrapping_neg() & (alignment - 1)
}

impl Shortcut {
    /// Starts on code whose maker has numbered so many labels.
    pub fn start(&mut self, labels: u32) {
        self.fixed.clear();
        self.spans.clear();
        self.totals.clear();
        self.totals.push(0);
        self.operands.clear();
        self.labels.reset(labels as usize, Mark::default());
        self.rules.clear();
    }

    #[inline]
    pub fn label(&mut self, label: Label) {
        self.labels[label] = self.mark();
    }

    /// Says what holds for an unwinder from here on.
    #[inline]
    pub fn unwind(&mut self, rule: Rule) {
        self.rules.push((self.mark(), rule));
    }

    /// Pads with no-ops to a multiple of `bytes`, a power of two.
    pub fn align(&mut self, bytes: u32) {
        self.add_span(Content::Padding(bytes), padding(self.offset(self.mark()), bytes));
    }

    /// Appends an instruction or a macro. Operands beyond its own do not count.
    ///
    /// `flags_are_dead` says whether nothing reads the flags as it leaves them.
    #[inline(always)]
    pub fn instruction<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        memo: &mut Memo,
        opcode: Opcode,
        operands: &[T],
        flags_are_dead: impl FnOnce() -> bool,
    ) -> Option<()> {
        match memo.encode(machine, opcode, operands, &mut self.fixed) {
            Outcome::Appended(_) => Some(()),
            Outcome::Branch(count) => self.add_branch(machine, memo, opcode, &operands[..count.into()]),
            Outcome::Unserved | Outcome::InPlace => {
                let mut own = SmallVec::<[Operand; 8]>::new();
                operands[..machine.instruction(opcode).operands.len()].iter().for_each(|&each| own.push(each.into()));
                let may_ask = machine.instruction(opcode).expansions.iter().any(|case| case.needs_dead_flags);
                self.add_rare(machine, memo, opcode, &own, may_ask.then(flags_are_dead), 0)
            }
        }
    }

    /// Appends what the memo has no bytes for, within so many expansions.
    fn add_rare(
        &mut self,
        machine: &Machine<'static>,
        memo: &mut Memo,
        opcode: Opcode,
        operands: &[Operand],
        flags_are_dead: Option<bool>,
        depth: u32,
    ) -> Option<()> {
        let instruction = machine.instruction(opcode);
        let has_label = operands.iter().any(|operand| matches!(operand, Operand::Label(..)));
        if instruction.delay_slots != 0 || instruction.loaded_by.is_some() || has_label && !instruction.is_macro() {
            return None;
        } else if machine.encode(opcode, operands, &mut self.fixed) {
            return Some(());
        }
        let case =
            template::choose(instruction.expansions, operands, machine.registers, || flags_are_dead.unwrap_or(true))?;
        if case.needs_dead_flags && flags_are_dead.is_none() || opcode == machine.jump || depth == MAX_DEPTH {
            return None;
        }
        let first_label = self.labels.len() as u32;
        self.labels.extend((0..template::label_count(case.body)).map(|_| Mark::default()));
        for statement in case.body {
            match *statement {
                Statement::Inst(part, terms) => {
                    let mut own = SmallVec::<[Operand; 8]>::new();
                    operands_of_part(machine, part, terms, operands, first_label).for_each(|each| own.push(each));
                    match memo.encode(machine, part, &own, &mut self.fixed) {
                        Outcome::Appended(_) => {}
                        Outcome::Branch(_) => self.add_branch(machine, memo, part, &own)?,
                        Outcome::Unserved | Outcome::InPlace => {
                            self.add_rare(machine, memo, part, &own, None, depth + 1)?
                        }
                    }
                }
                Statement::Mark(label) => self.label(Label(first_label + u32::from(label))),
                // Only frame lowering follows effects, and it has run.
                Statement::Declare(..) => {}
            }
        }
        Some(())
    }

    /// Appends a branch, in the form for the distance that it comes with.
    #[inline(never)]
    fn add_branch<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        memo: &mut Memo,
        opcode: Opcode,
        operands: &[T],
    ) -> Option<()> {
        let start = self.operands.len();
        let mut target = None;
        for (index, &operand) in operands.iter().enumerate() {
            let operand = operand.into();
            if let Operand::Label(label, _) = operand {
                target = target.or(Some((index, label)));
            }
            self.operands.push(operand);
        }
        let Some((index, label)) = target else {
            // It names a symbol.
            return machine.encode(opcode, &self.operands[start..], &mut self.fixed).then_some(());
        };
        let bytes = memo.branch(machine, opcode, &self.operands[start..], index)?;
        let operands = List::new(start, self.operands.len());
        self.add_span(Content::Branch { bytes, label, opcode, index: index as u8, operands }, bytes.size());
        Some(())
    }

    #[inline]
    fn add_span(&mut self, content: Content, size: u32) {
        let Mark { offset, spans } = self.mark();
        self.totals.push(self.totals[spans as usize] + size);
        self.spans.push(Span { offset, fixups: self.fixed.fixups.len() as u32, content });
    }

    #[inline]
    fn mark(&self) -> Mark {
        Mark { offset: self.fixed.bytes.len() as u32, spans: self.spans.len() as u32 }
    }

    #[inline]
    fn offset(&self, mark: Mark) -> u32 {
        mark.offset + self.totals[mark.spans as usize]
    }

    /// The offset of a label of the code that has been finished.
    #[inline]
    pub fn offset_of(&self, label: Label) -> u32 {
        self.offset(self.labels[label])
    }

    /// Lays out the code, whose start is aligned to at least `align` bytes. The fragment has no pool and no names yet.
    pub fn finish(&mut self, machine: &Machine<'static>, memo: &mut Memo, align: u32) -> Option<Fragment> {
        while self.relax(machine, memo)? {}
        let patches = self.patches();
        let unwind = self.rules.iter().map(|&(mark, rule)| (self.offset(mark), rule)).collect();
        let (bytes, padded_to) = self.join(machine, memo);
        Some(Fragment { bytes, align: align.max(padded_to), patches, unwind, ..Fragment::default() })
    }

    /// Gives each span the size that the latest offsets ask for, and says whether any has changed.
    fn relax(&mut self, machine: &Machine<'static>, memo: &mut Memo) -> Option<bool> {
        let mut has_changed = false;
        // The bytes of the spans so far: in this round, and in the one before.
        let mut total = 0;
        let mut old_total = 0;
        for (number, span) in self.spans.iter_mut().enumerate() {
            let size = match &mut span.content {
                Content::Padding(alignment) => padding(span.offset + total, *alignment),
                Content::Branch { bytes, label, opcode, index, operands } => {
                    // A distance must be between two offsets of one round.
                    let to = self.labels[*label];
                    let from = span.offset + if to.spans as usize > number { old_total } else { total };
                    let distance = i64::from(to.offset + self.totals[to.spans as usize]) - i64::from(from);
                    if !bytes.steady.contains(distance) {
                        let operands = &mut self.operands[operands.range()];
                        let index = usize::from(*index);
                        if distance.abs() > operands[index].imm()?.abs() {
                            operands[index] = Operand::Label(*label, distance);
                            *bytes = memo.branch(machine, *opcode, operands, index)?;
                        }
                    }
                    bytes.size()
                }
            };
            total += size;
            old_total = std::mem::replace(&mut self.totals[number + 1], total);
            has_changed |= total != old_total;
        }
        Some(has_changed)
    }

    fn patches(&self) -> Vec<Patch> {
        let mut patches = Vec::with_capacity(self.fixed.fixups.len());
        let mut spans = 0;
        for (number, fixup) in (0..).zip(&self.fixed.fixups) {
            spans += self.spans[spans..].iter().take_while(|span| span.fixups <= number).count();
            let Operand::Symbol(mut symbol, addend) = fixup.operand else { continue };
            if let Symbol::Label(label) = &mut symbol {
                *label = self.offset_of(Label(*label));
            }
            let offset = fixup.offset + self.totals[spans];
            let addend = fixup.bias.wrapping_add(addend.into());
            patches.push(Patch { offset, relocation: fixup.relocation, symbol, addend });
        }
        patches
    }

    /// All bytes, and the alignment that the padding has taken for granted.
    fn join(&self, machine: &Machine<'static>, memo: &Memo) -> (Vec<u8>, u32) {
        let end = self.mark();
        let bytes = Vec::with_capacity(self.offset(end) as usize + SPARE_BYTES);
        let mut code = Code { bytes, ..Code::default() };
        let mut align = 1;
        let mut copied = 0;
        for span in &self.spans {
            let length = span.offset as usize - copied;
            match self.fixed.bytes[copied..].first_chunk::<SPARE_BYTES>() {
                // A copy of a fixed length takes no call.
                Some(chunk) if length <= SPARE_BYTES => {
                    let end = code.bytes.len() + length;
                    code.bytes.extend_from_slice(chunk);
                    code.bytes.truncate(end);
                }
                _ => code.bytes.extend_from_slice(&self.fixed.bytes[copied..][..length]),
            }
            copied += length;
            match span.content {
                Content::Branch { ref bytes, label, .. } => {
                    memo.write_branch(bytes, self.offset_of(label).into(), &mut code.bytes)
                }
                Content::Padding(alignment) => {
                    pad(machine, padding(code.bytes.len() as u32, alignment) as usize, &mut code);
                    align = align.max(alignment);
                }
            }
        }
        code.bytes.extend_from_slice(&self.fixed.bytes[copied..end.offset as usize]);
        (code.bytes, align)
    }
}
