//! Writes where a variable is, as an expression of DWARF.
//!
//! A debugger computes with numbers of an address's size, and a register may have anything above a narrower value. So
//! the writer keeps count of how many low bits of each number are right, and extends one where the others would matter.

use super::calls::general_number;
use super::expression::{Gives, Operation};
use super::term::{Form, Term};
use crate::ir::metadata::operation;
use crate::ir::module::GlobalId;
use crate::ir::{Op, SlotId};
use crate::mir::VReg;
use crate::tables::{ByteOrder, Reg, Tables};
use gimli::DwOp;
use smallvec::SmallVec;
use std::ops::Range;
use tablesmith_mc::leb128;

/// So many registers and numbers have operations of their own.
const SHORT_FORMS: u8 = 32;

/// A longer expression is left out. DWARF 4 has 16 bits for its length.
const MAX_BYTES: usize = 1 << 12;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Location {
    pub bytes: Vec<u8>,
    /// The addresses that are pushed in between: before which byte, of what, and with which offset.
    pub globals: Vec<(usize, GlobalId, i64)>,
    /// The DWARF numbers of the registers whose values at the function's entry it names.
    pub entry_values: Vec<u16>,
}

/// What some bits of a variable are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    pub inputs: Vec<Term>,
    pub operations: Vec<Operation>,
    pub gives: Gives,
    pub bits: Range<u64>,
}

/// Where the code has a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holder {
    /// So many bytes at an offset among the slots. It comes first, and so is preferred: it tends to last longer.
    Frame {
        offset: u64,
        size: u32,
    },
    Reg(Reg),
}

/// An address in the frame.
pub(crate) struct FrameAddress {
    /// The DWARF number of the register that it counts from, unless that is the function's frame base.
    pub register: Option<u16>,
    pub offset: i64,
}

/// What a function's code offers at one place.
pub(crate) trait Surroundings {
    fn holder(&self, vreg: VReg) -> Option<Holder>;
    fn slot(&self, slot: SlotId) -> Option<FrameAddress>;
    /// The address that a [`Holder::Frame`] counts from.
    fn spills(&self) -> Option<FrameAddress>;
    /// The operation for the value that something had at the function's entry, if it may be used.
    fn entry_value(&self) -> Option<DwOp> {
        None
    }
}

/// Outside any function, there is nothing.
impl Surroundings for () {
    fn holder(&self, _: VReg) -> Option<Holder> {
        None
    }

    fn slot(&self, _: SlotId) -> Option<FrameAddress> {
        None
    }

    fn spills(&self) -> Option<FrameAddress> {
        None
    }
}

impl Location {
    pub fn of(operation: DwOp) -> Self {
        Self { bytes: vec![operation.0], ..Self::default() }
    }

    /// The register with this DWARF number.
    pub fn of_register(number: u16) -> Self {
        let mut location = Self::default();
        location.numbered(gimli::DW_OP_reg0, gimli::DW_OP_regx, number.into());
        location
    }

    /// That of a variable of `size` bits, of which some runs are known. They are in order, and do not overlap.
    pub fn of_pieces<'b>(
        pieces: impl Iterator<Item = (Range<u64>, &'b Binding)>,
        size: u64,
        target: &Tables,
        surroundings: &dyn Surroundings,
    ) -> Option<Self> {
        let mut writer = Writer { target, surroundings, is_whole: false, output: Self::default() };
        let mut covered = None;
        for (bits, binding) in pieces {
            let is_whole = bits == (0..size);
            writer.is_whole = is_whole;
            let written = writer.attempt(|writer| {
                writer.piece(bits.start.checked_sub(covered.unwrap_or(0))?);
                if writer.binding(binding, &bits)? == Written::Simple && !is_whole {
                    writer.piece(bits.end - bits.start);
                }
                Some(())
            });
            covered = written.map(|()| bits.end).or(covered);
        }
        writer.piece(size.saturating_sub(covered?));
        (writer.output.bytes.len() <= MAX_BYTES).then_some(writer.output)
    }

    /// What works out the value of a term.
    pub fn of_value(term: &Term, target: &Tables, surroundings: &dyn Surroundings) -> Option<Self> {
        let mut writer = Writer { target, surroundings, is_whole: true, output: Self::default() };
        writer.push(term).map(|_| writer.output)
    }

    /// An operation that has a short form for each small number.
    fn numbered(&mut self, first_short: DwOp, long: DwOp, number: u64) {
        if number < SHORT_FORMS.into() {
            return self.bytes.push(first_short.0 + number as u8);
        }
        self.bytes.push(long.0);
        leb128::unsigned(&mut self.bytes, number);
    }
}

#[derive(PartialEq)]
enum Written {
    Simple,
    /// As pieces, which fill all the bits.
    Pieces,
}

/// Its methods give `None` for what cannot be found, and may then have written a part of it.
struct Writer<'a> {
    target: &'a Tables,
    surroundings: &'a dyn Surroundings,
    /// It writes all of a variable. Only then may it ask the caller for a value: if that has none, all is absent.
    is_whole: bool,
    output: Location,
}

/// For each number on a debugger's stack, how many low bits are right.
type Widths = SmallVec<[u32; 4]>;

impl Writer<'_> {
    fn address_bits(&self) -> u32 {
        8 * u32::from(self.target.machine.address_size)
    }

    fn order(&self) -> ByteOrder {
        self.target.machine.data_order
    }

    /// Leaves nothing behind if it fails.
    fn attempt<T>(&mut self, write: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let bytes = self.output.bytes.len();
        let globals = self.output.globals.len();
        let result = write(self);
        if result.is_none() {
            self.output.bytes.truncate(bytes);
            self.output.globals.truncate(globals);
        }
        result
    }

    fn op(&mut self, operation: DwOp) {
        self.output.bytes.push(operation.0);
    }

    fn op_with(&mut self, operation: DwOp, number: u64) {
        self.op(operation);
        leb128::unsigned(&mut self.output.bytes, number);
    }

    fn constant(&mut self, number: u64) {
        let unused = u64::BITS - self.address_bits();
        let signed = (number << unused) as i64 >> unused;
        if signed >= 0 {
            return self.output.numbered(gimli::DW_OP_lit0, gimli::DW_OP_constu, signed as u64);
        }
        self.op(gimli::DW_OP_consts);
        leb128::signed(&mut self.output.bytes, signed);
    }

    fn apply(&mut self, operation: DwOp, constant: impl Into<u64>) {
        self.constant(constant.into());
        self.op(operation);
    }

    fn piece(&mut self, bits: u64) {
        if !bits.is_multiple_of(8) {
            self.op_with(gimli::DW_OP_bit_piece, bits);
            self.output.bytes.push(0);
        } else if bits != 0 {
            self.op_with(gimli::DW_OP_piece, bits / 8);
        }
    }

    fn frame_address(&mut self, address: FrameAddress, more: i64) {
        match address.register {
            Some(number) => self.output.numbered(gimli::DW_OP_breg0, gimli::DW_OP_bregx, number.into()),
            None => self.op(gimli::DW_OP_fbreg),
        }
        leb128::signed(&mut self.output.bytes, address.offset.wrapping_add(more));
    }

    /// Makes all bits of the top number right, of which the low `bits` are.
    fn extend(&mut self, bits: u32, is_signed: bool) {
        let unused = self.address_bits() - bits;
        if unused != 0 && is_signed {
            self.apply(gimli::DW_OP_shl, unused);
            self.apply(gimli::DW_OP_shra, unused);
        } else if unused != 0 {
            self.apply(gimli::DW_OP_and, (1u64 << bits) - 1);
        }
    }

    /// The location of some of the bits that a binding is about.
    fn binding(&mut self, binding: &Binding, bits: &Range<u64>) -> Option<Written> {
        let is_plain = binding.operations.iter().all(|each| each.code == operation::ARGUMENT && each.operands[0] == 0);
        if binding.gives == Gives::Address {
            let skipped = Some(bits.start - binding.bits.start).filter(|skipped| skipped.is_multiple_of(8))? / 8;
            if let (true, [Term { form: Form::Slot(slot, offset), .. }]) = (is_plain, &binding.inputs[..]) {
                self.frame_address(self.surroundings.slot(*slot)?, offset.wrapping_add(skipped as i64));
            } else if self.compute(binding)? < self.address_bits() {
                return None;
            } else if skipped != 0 {
                self.op_with(gimli::DW_OP_plus_uconst, skipped);
            }
            return Some(Written::Simple);
        }
        let wanted =
            u32::try_from(bits.end - bits.start).ok().filter(|&wanted| wanted != 0 && *bits == binding.bits)?;
        if is_plain {
            return self.value(binding.inputs.first()?, wanted);
        }
        // A load of a whole word would have the wrong end of a narrower variable in its low bits.
        let loads_word = binding.operations.iter().any(|each| each.standard() == gimli::DW_OP_deref);
        if loads_word && self.order() == ByteOrder::Big && wanted < self.address_bits() {
            return None;
        }
        let width = self.compute(binding)?;
        self.computed(width, wanted)
    }

    /// Ends the location of a value that is on the stack.
    fn computed(&mut self, width: u32, wanted: u32) -> Option<Written> {
        // Of any other value that is too narrow, it is not known how the source extends it.
        let is_truth = width == 1;
        if wanted > self.address_bits() || width < wanted && !is_truth {
            return None;
        }
        if is_truth {
            self.extend(1, false);
        }
        self.op(gimli::DW_OP_stack_value);
        Some(Written::Simple)
    }

    /// The location of the low bits of a term.
    fn value(&mut self, term: &Term, wanted: u32) -> Option<Written> {
        // A float or a vector may have padding after it.
        let is_enough = term.ty.bits() >= wanted || !term.ty.is_int() && term.ty.element_bits() >= 8;
        let size = term.ty.bytes().min(wanted.div_ceil(8));
        if is_enough
            && let Some(holder) = term.vreg.and_then(|vreg| self.surroundings.holder(vreg))
            && let Some(written) = self.attempt(|writer| writer.held(holder, size, wanted))
        {
            return Some(written);
        }
        match &term.form {
            Form::Parts(parts) if is_enough => self.parts(term, parts, wanted),
            Form::Number(bytes) if !term.ty.is_int() || wanted > self.address_bits() => {
                let is_negative = bytes.last().is_some_and(|&top| top >= 0x80);
                let mut bytes = Some(bytes.clone()).filter(|_| is_enough || !is_negative)?;
                bytes.resize(Some(wanted.div_ceil(8) as usize).filter(|&size| size < MAX_BYTES)?, 0);
                self.order().reorder(&mut bytes);
                self.op_with(gimli::DW_OP_implicit_value, bytes.len() as u64);
                self.output.bytes.extend(bytes);
                Some(Written::Simple)
            }
            _ => {
                let width = self.push(term)?;
                self.computed(width, wanted)
            }
        }
    }

    /// The location of the low `size` bytes of what the code holds.
    fn held(&mut self, holder: Holder, size: u32, wanted: u32) -> Option<Written> {
        let register = match holder {
            Holder::Frame { offset, size: stored } => {
                let low = self.order().position(0, Some(size).filter(|&size| size <= stored)?, stored);
                self.frame_address(self.surroundings.spills()?, (offset + u64::from(low)) as i64);
                return Some(Written::Simple);
            }
            Holder::Reg(reg) => self.target.register(reg),
        };
        if let Some(number) = register.dwarf {
            self.output.numbered(gimli::DW_OP_reg0, gimli::DW_OP_regx, number.into());
            return Some(Written::Simple);
        }
        let each = self.target.class(self.target.register(*register.parts.first()?).class?).size;
        let mut parts = register.parts.get(..size.div_ceil(each) as usize)?.to_vec();
        if let [only] = parts[..] {
            return self.held(Holder::Reg(only), size, wanted);
        } else if wanted != 8 * each * parts.len() as u32 {
            return None;
        }
        self.order().reorder(&mut parts);
        for part in parts {
            self.output.numbered(gimli::DW_OP_reg0, gimli::DW_OP_regx, self.target.register(part).dwarf?.into());
            self.piece(8 * u64::from(each));
        }
        Some(Written::Pieces)
    }

    fn parts(&mut self, whole: &Term, parts: &[Term], wanted: u32) -> Option<Written> {
        let filled = whole.ty.bits().min(wanted);
        if let [only] = parts {
            return self.value(only, Some(wanted).filter(|_| filled == wanted)?);
        }
        let each = Some(parts.first()?.ty.bits()).filter(|bits| bits.is_multiple_of(8) && filled.is_multiple_of(8))?;
        let sized = parts.iter().zip((0..filled).step_by(each as usize));
        let mut pieces: Vec<_> = sized.map(|(part, start)| (part, each.min(filled - start))).collect();
        if !whole.ty.is_vector() {
            self.order().reorder(&mut pieces);
        }
        self.is_whole = false;
        let mut has_any = false;
        for (part, bits) in pieces {
            let written = self.attempt(|writer| writer.value(part, bits));
            has_any |= written.is_some();
            if written != Some(Written::Pieces) {
                self.piece(bits.into());
            }
        }
        self.piece((wanted - filled).into());
        has_any.then_some(Written::Pieces)
    }

    /// Pushes a term, and says how many low bits are right.
    fn push(&mut self, term: &Term) -> Option<u32> {
        let bits = Some(term.ty.bits()).filter(|&bits| bits <= self.address_bits() && term.ty.is_int())?;
        if let Some(holder) = term.vreg.and_then(|vreg| self.surroundings.holder(vreg))
            && self.attempt(|writer| writer.push_held(holder, term.ty.bytes())).is_some()
        {
            return Some(bits);
        }
        match term.form {
            Form::Unknown => return None,
            Form::Number(ref bytes) => {
                let number = term.ty.signed(ByteOrder::Little.read(bytes) as i64);
                let is_exact = bits == 1 || number >= 0;
                self.constant(if bits == 1 { number as u64 & 1 } else { number as u64 });
                return Some(if is_exact { self.address_bits() } else { bits });
            }
            Form::Slot(slot, offset) => self.frame_address(self.surroundings.slot(slot)?, offset),
            Form::Global(id, offset) => self.output.globals.push((self.output.bytes.len(), id, offset)),
            Form::Kept(slot) => {
                self.frame_address(self.surroundings.slot(slot)?, 0);
                self.op(gimli::DW_OP_deref);
            }
            Form::Argument(number) => {
                let register = Some(Location::of_register(number)).filter(|_| self.is_whole)?;
                self.op_with(self.surroundings.entry_value()?, register.bytes.len() as u64);
                self.output.bytes.extend(register.bytes);
                self.output.entry_values.push(number);
            }
            Form::Result(op, ref operands) => self.push_result(op, operands)?,
            Form::Parts(ref parts) => drop(self.push(parts.first().filter(|_| parts.len() == 1)?)?),
        }
        Some(bits)
    }

    fn push_held(&mut self, holder: Holder, size: u32) -> Option<()> {
        match holder {
            Holder::Reg(reg) => {
                let number = general_number(reg, self.target)?;
                self.frame_address(FrameAddress { register: Some(number), offset: 0 }, 0);
            }
            Holder::Frame { .. } => {
                self.held(holder, size, 8 * size)?;
                self.op_with(gimli::DW_OP_deref_size, size.into());
            }
        }
        Some(())
    }

    fn push_result(&mut self, op: Op, operands: &[Term]) -> Option<()> {
        for (index, operand) in operands.iter().enumerate() {
            let width = self.push(operand)?;
            let is_signed = index == 0 && matches!(op, Op::Sext | Op::Ashr);
            if is_signed || matches!(op, Op::Zext | Op::Lshr) || index == 1 && matches!(op, Op::Shl | Op::Ashr) {
                self.extend(if is_signed { operand.ty.bits() } else { width }, is_signed);
            }
        }
        self.op(match op {
            Op::Add => gimli::DW_OP_plus,
            Op::Sub => gimli::DW_OP_minus,
            Op::Mul => gimli::DW_OP_mul,
            Op::And => gimli::DW_OP_and,
            Op::Or => gimli::DW_OP_or,
            Op::Xor => gimli::DW_OP_xor,
            Op::Shl => gimli::DW_OP_shl,
            Op::Lshr => gimli::DW_OP_shr,
            Op::Ashr => gimli::DW_OP_shra,
            _ => return Some(()),
        });
        Some(())
    }

    /// Pushes what a binding's operations give, and says how many low bits are right.
    fn compute(&mut self, binding: &Binding) -> Option<u32> {
        let mut widths = Widths::new();
        let push_input = |writer: &mut Self, index: u64| {
            let input = binding.inputs.get(index as usize)?;
            writer.push(input).map(|_| input.ty.bits())
        };
        if !binding.inputs.is_empty() && binding.operations.iter().all(|each| each.code != operation::ARGUMENT) {
            widths.push(push_input(self, 0)?);
        }
        for &each in &binding.operations {
            let [first, second] = each.operands;
            let width = match each.code {
                operation::ARGUMENT => push_input(self, first)?,
                operation::CONVERT => {
                    let bits = self.width(first)?;
                    let old = widths.pop()?;
                    if bits > old {
                        self.extend(old, second == gimli::DW_ATE_signed.0.into());
                    }
                    bits
                }
                operation::SIGNED_BITS | operation::UNSIGNED_BITS => {
                    let bits = self.width(second)?;
                    widths.pop().filter(|&old| first.saturating_add(second) <= old.into())?;
                    self.apply(gimli::DW_OP_shr, first);
                    self.extend(bits, each.code == operation::SIGNED_BITS);
                    self.address_bits()
                }
                _ => self.standard(each, &mut widths)?,
            };
            widths.push(width);
        }
        widths.pop()
    }

    fn width(&self, bits: u64) -> Option<u32> {
        (1..=self.address_bits().into()).contains(&bits).then_some(bits as u32)
    }

    /// Writes one of DWARF's own operations. It takes the widths of the operands, and gives that of the result.
    fn standard(&mut self, operation: Operation, widths: &mut Widths) -> Option<u32> {
        let code = operation.standard();
        let number = operation.operands[0];
        let whole = self.address_bits();
        match code {
            gimli::DW_OP_constu | gimli::DW_OP_consts => self.constant(number),
            _ if (gimli::DW_OP_lit0.0..=gimli::DW_OP_lit31.0).contains(&code.0) => self.op(code),
            gimli::DW_OP_plus_uconst => {
                self.op_with(code, number & u64::MAX >> (u64::BITS - whole));
                return widths.pop();
            }
            gimli::DW_OP_neg | gimli::DW_OP_not => {
                self.op(code);
                return widths.pop();
            }
            gimli::DW_OP_deref | gimli::DW_OP_deref_size => {
                widths.pop().filter(|&address| address == whole)?;
                self.op(code);
                if code == gimli::DW_OP_deref_size {
                    self.output.bytes.push((self.width(number.checked_mul(8)?)? / 8) as u8);
                }
            }
            _ => return self.binary(code, widths.pop()?, widths.pop()?),
        }
        Some(whole)
    }

    fn binary(&mut self, code: DwOp, right: u32, left: u32) -> Option<u32> {
        let width = left.min(right);
        match code {
            gimli::DW_OP_plus | gimli::DW_OP_minus | gimli::DW_OP_mul => {}
            gimli::DW_OP_and | gimli::DW_OP_or | gimli::DW_OP_xor => {}
            gimli::DW_OP_shl => self.extend(right, false),
            gimli::DW_OP_shr | gimli::DW_OP_shra | gimli::DW_OP_div => {
                self.extend(right, code == gimli::DW_OP_div);
                if width < self.address_bits() {
                    self.op(gimli::DW_OP_swap);
                    self.extend(width, code != gimli::DW_OP_shr);
                    self.op(gimli::DW_OP_swap);
                }
            }
            gimli::DW_OP_eq | gimli::DW_OP_ne => {
                self.op(gimli::DW_OP_xor);
                self.extend(width, false);
                self.apply(code, 0u64);
                return Some(self.address_bits());
            }
            // LLVM has one spelling for the signed and the unsigned kind of each other comparison, and of a remainder.
            _ => return None,
        }
        self.op(code);
        Some(width)
    }
}
