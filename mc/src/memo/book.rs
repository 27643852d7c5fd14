//! What is known of one machine's instructions, and how it is learnt.

use super::flags::FlagUse;
use super::key::Key;
use super::sieve;
use super::sorting::{Outcome, Stencils};
use super::steady::Steady;
use super::table::Table;
use smallvec::SmallVec;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::{Code, Fixup};
use tablesmith_isa::instruction::Instruction;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Operand, Symbol};
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::template::{self, Opcode, Statement};

/// So many bytes leave an entry of the table half a line of a cache. Few instructions have more.
const MAX_BYTES: usize = 12;
/// Macros that nest deeper are left to layout, which has the error for those without an end.
const MAX_DEPTH: u32 = 4;
/// What stands for any symbol while an instruction is learnt.
const ANY_SYMBOL: Operand = Operand::Symbol(Symbol::Written(u32::MAX), 0);

/// An instruction's bytes. If there are none, only layout can make them.
#[derive(Clone, Copy, Default)]
struct Form {
    bytes: [u8; MAX_BYTES],
    size: u8,
    flags: FlagUse,
    /// One more than an index into `Book::blanks`, or 0.
    blanks: u16,
}

impl Form {
    #[inline(always)]
    fn append_to(&self, bytes: &mut Vec<u8>) {
        let end = bytes.len() + usize::from(self.size);
        // A copy of a fixed length takes no call.
        bytes.extend_from_slice(&self.bytes);
        bytes.truncate(end);
    }
}

/// The bytes of a branch, and the distances that they serve.
#[derive(Clone, Copy, Default)]
pub(crate) struct Branch {
    form: Form,
    pub steady: Steady,
}

impl Branch {
    pub fn size(&self) -> u32 {
        self.form.size.into()
    }
}

/// A fixup for whatever an instruction names, at an offset from its start.
#[derive(Clone, Copy)]
struct Blank {
    offset: u32,
    relocation: &'static Relocation<'static>,
    bias: i64,
}

impl Blank {
    fn is_like(&self, fixup: &Fixup<'_>) -> bool {
        self.offset == fixup.offset && std::ptr::eq(self.relocation, fixup.relocation) && self.bias == fixup.bias
    }

    #[inline]
    fn at(&self, start: usize, operand: Operand) -> Fixup<'static> {
        Fixup { offset: start as u32 + self.offset, relocation: self.relocation, operand, bias: self.bias }
    }
}

#[derive(Default)]
struct Book {
    /// Those of its machine. Each set of features may have others.
    instructions: &'static [Instruction<'static>],
    stencils: Stencils,
    /// Those of what no stencil serves.
    forms: Table<Form>,
    branches: Table<Branch>,
    /// No two are alike, so a description has few.
    blanks: Vec<Vec<Blank>>,
}

/// It answers for the machine that it was last told to [`serve`](Self::serve).
#[derive(Default)]
pub struct Memo {
    book: Book,
    shelved: Vec<Book>,
    scratch: Code<'static>,
}

impl Memo {
    pub fn serve(&mut self, machine: &Machine<'static>) {
        let is_own = |book: &Book| std::ptr::eq(book.instructions, machine.instructions);
        if is_own(&self.book) {
            return;
        }
        let own = match self.shelved.iter().position(is_own) {
            Some(index) => self.shelved.swap_remove(index),
            None => Book { instructions: machine.instructions, stencils: Stencils::new(machine), ..Book::default() },
        };
        let other = std::mem::replace(&mut self.book, own);
        self.shelved.extend((!other.instructions.is_empty()).then_some(other));
    }

    /// Appends an instruction or a macro, unless its bytes depend on what is round it, or it is of a rare sort.
    /// Operands beyond its own do not count.
    #[inline(always)]
    pub(crate) fn encode<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[T],
        code: &mut Code<'static>,
    ) -> Outcome {
        match self.book.stencils.encode(machine, opcode, operands, code) {
            Outcome::Unserved => {
                self.encode_whole(machine, opcode, operands, code).map_or(Outcome::Unserved, Outcome::Appended)
            }
            other => other,
        }
    }

    #[inline(never)]
    fn encode_whole<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[T],
        code: &mut Code<'static>,
    ) -> Option<FlagUse> {
        let operands = &operands[..machine.instruction(opcode).operands.len()];
        let key = Key::of(opcode, operands)?;
        let form = self.book.forms.get(key).unwrap_or_else(|| self.learn(machine, key, opcode, operands));
        if form.size == 0 {
            return None;
        }
        if form.blanks != 0 {
            let symbol = operands.iter().map(|&each| each.into()).find(|each| matches!(each, Operand::Symbol(..)))?;
            for blank in self.blanks(&form) {
                code.fixups.push(blank.at(code.bytes.len(), symbol));
            }
        }
        form.append_to(&mut code.bytes);
        Some(form.flags)
    }

    /// The bytes of an instruction whose operand at `index` is a label, if it reaches that.
    #[inline]
    pub(crate) fn branch(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[Operand],
        index: usize,
    ) -> Option<Branch> {
        // Distances of one sign and magnitude nearly always have the same bytes.
        let magnitude = |distance: i64| Some(distance.signum() * i64::from(distance.unsigned_abs().leading_zeros()));
        let key = Key::with_label(opcode, operands, magnitude)?;
        let distance = operands[index].imm()?;
        if let Some(known) = self.book.branches.get(key).filter(|known| known.steady.contains(distance)) {
            return Some(known);
        }
        let steady = Steady::around(machine.instruction(opcode), index, distance)?;
        self.scratch.clear();
        machine.encode(opcode, operands, &mut self.scratch).then_some(())?;
        let branch = Branch { form: self.form_of_scratch(operands[index], FlagUse::Nothing)?, steady };
        self.book.branches.insert(key, branch);
        Some(branch)
    }

    /// Appends a branch to a label at an offset of the same bytes.
    #[inline]
    pub(crate) fn write_branch(&self, branch: &Branch, offset: i64, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.extend_from_slice(&branch.form.bytes);
        // With these to spare, a word of any size can be filled in as one of the longest.
        bytes.extend_from_slice(&[0; size_of::<u64>()]);
        for &Blank { offset: within, relocation, bias } in self.blanks(&branch.form) {
            let Some(patch) = &relocation.patch else { continue };
            let place = start + within as usize;
            let value = relocation.value(offset.wrapping_add(bias), place as i64);
            let word = patch.bits.iter().fold(patch.fixed, |word, bits| word | bits.place(value));
            let unused = u64::BITS - u32::from(patch.size) * u8::BITS;
            let word = match patch.order {
                ByteOrder::Little => word & u64::MAX.unbounded_shr(unused),
                ByteOrder::Big => word.unbounded_shl(unused).swap_bytes(),
            };
            if let Some(own) = bytes[place..].first_chunk_mut() {
                *own = (u64::from_le_bytes(*own) | word).to_le_bytes();
            }
        }
        bytes.truncate(start + usize::from(branch.form.size));
    }

    #[inline]
    fn blanks(&self, form: &Form) -> &[Blank] {
        form.blanks.checked_sub(1).map_or(&[], |index| &self.book.blanks[usize::from(index)])
    }

    #[inline(never)]
    fn learn<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        key: Key,
        opcode: Opcode,
        operands: &[T],
    ) -> Form {
        let mut general = sieve::plain(operands);
        general.iter_mut().filter(|each| matches!(each, Operand::Symbol(..))).for_each(|each| *each = ANY_SYMBOL);
        self.scratch.clear();
        let form = expand(machine, opcode, &general, MAX_DEPTH, &mut self.scratch)
            .and_then(|()| self.form_of_scratch(ANY_SYMBOL, FlagUse::of(machine.instruction(opcode))))
            .unwrap_or_default();
        self.book.forms.insert(key, form);
        form
    }

    /// What has just been encoded, if all its fixups are for `named`.
    fn form_of_scratch(&mut self, named: Operand, flags: FlagUse) -> Option<Form> {
        let Code { bytes, fixups, .. } = &self.scratch;
        let mut form = Form { size: bytes.len() as u8, flags, ..Form::default() };
        form.bytes.get_mut(..bytes.len())?.copy_from_slice(bytes);
        if fixups.is_empty() {
            return Some(form);
        } else if fixups.iter().any(|fixup| fixup.operand != named) {
            return None;
        }
        let all = &mut self.book.blanks;
        let is_same = |blanks: &Vec<Blank>| {
            blanks.len() == fixups.len() && blanks.iter().zip(fixups).all(|(blank, fixup)| blank.is_like(fixup))
        };
        let index = all.iter().position(is_same).unwrap_or_else(|| {
            let blank = |&Fixup { offset, relocation, bias, .. }| Blank { offset, relocation, bias };
            all.push(fixups.iter().map(blank).collect());
            all.len() - 1
        });
        Some(Form { blanks: u16::try_from(index + 1).ok()?, ..form })
    }
}

/// Appends an instruction, or else the parts of its expansion, if they are the same wherever it stands.
fn expand(
    machine: &Machine<'static>,
    opcode: Opcode,
    operands: &[Operand],
    depth_left: u32,
    code: &mut Code<'static>,
) -> Option<()> {
    let instruction = machine.instruction(opcode);
    if instruction.delay_slots != 0 || instruction.loaded_by.is_some() {
        return None;
    } else if machine.encode(opcode, operands, code) {
        return Some(());
    }
    let case = template::choose(instruction.expansions, operands, machine.registers, || true)?;
    if case.needs_dead_flags || template::label_count(case.body) != 0 {
        return None;
    }
    for statement in case.body {
        if let Statement::Inst(part, terms) = *statement {
            let mut filled = SmallVec::<[Operand; 8]>::new();
            terms.iter().for_each(|term| filled.push(term.evaluate(operands, machine.registers)));
            expand(machine, part, &filled, depth_left.checked_sub(1)?, code)?;
        }
    }
    Some(())
}
