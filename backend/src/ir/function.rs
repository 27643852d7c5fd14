//! A function, and the arrays that hold all of it.

use super::block::{Block, BlockId, Edge, EdgeId};
use super::call::{Call, Param, Signature, Transfer};
use super::exceptions::Exceptions;
use super::site::{Recording, Site};
use crate::node::{GlobalId, Inst, SlotId, Symbol, Value};
use crate::tables::{Reg, Role, Units};
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::{IdVec, List};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub size: u64,
    pub align: u32,
    pub kind: SlotKind,
    /// The first and the last block or position at which it holds something, if that is known.
    pub live: Option<(u32, u32)>,
    /// Where the source has it.
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SlotKind {
    /// `INCOMING` and `OUTGOING`.
    Arguments,
    Local,
    Spill,
    /// The canary of the stack protector, above all others.
    Guard,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum FramePointer {
    #[default]
    IfNeeded,
    NonLeaf,
    Always,
}

/// What the source says about a function, and what the passes find out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    pub frame_pointer: FramePointer,
    pub optimize_size: bool,
    pub unwind_table: bool,
    /// The most that the stack may grow untouched.
    pub probe_interval: Option<u32>,
    pub force_realign: bool,
    pub protects_stack: bool,
    pub calls_returns_twice: bool,
    pub has_calls: bool,
    /// Some access must happen as it is written, so none is joined with another.
    pub has_volatile: bool,
    /// It has a `freeze`, so an undefined value must be the same wherever it is kept.
    pub freezes: bool,
    pub moves_stack_pointer: bool,
    pub saves_everything: bool,
    pub returns_to_handler: bool,
    /// Bytes between the incoming arguments and the frame, for saved or for tail-call arguments.
    pub gap: u32,
    /// Registers that hold results, and so are not restored.
    pub result_units: Units,
    /// The bytes of arguments that a return frees.
    pub pops: u32,
}

#[derive(Default)]
pub(crate) struct Function {
    /// Where the source has it.
    pub at: u32,
    pub signature: Signature,
    pub traits: Traits,
    pub insts: IdVec<Value, Inst>,
    pub blocks: IdVec<BlockId, Block>,
    pub edges: IdVec<EdgeId, Edge>,
    pub slots: IdVec<SlotId, Slot>,
    pub calls: Vec<Call>,
    pub transfers: Vec<Transfer>,
    pub sites: Vec<Site>,
    pub recordings: Vec<Recording>,
    pub exceptions: Exceptions,
    /// Blocks whose address is taken, with the symbol for each.
    pub addressed: Vec<(GlobalId, BlockId)>,
    /// The bytes of each pooled constant.
    pub constants: Vec<Vec<u8>>,
    /// A `Brind` whose `imm` is not 0 jumps through table `imm - 1`.
    pub tables: Vec<Vec<EdgeId>>,
    // The pools that lists point into.
    pub order: Vec<Value>,
    pub values: Vec<Value>,
    pub params: Vec<Param>,
    pub placed: Vec<(Value, Reg)>,
    pub cases: Vec<(Value, EdgeId)>,
    pub words: Vec<u64>,
}

impl Function {
    /// Empties it for the next function, keeping its memory.
    pub fn reset(&mut self, at: u32) {
        (self.at, self.signature, self.traits) = (at, Signature::default(), Traits::default());
        self.insts.clear();
        self.blocks.clear();
        self.edges.clear();
        self.slots.reset(2, Slot { size: 0, align: 1, kind: SlotKind::Arguments, live: None, at });
        self.calls.clear();
        self.transfers.clear();
        self.sites.clear();
        self.recordings.clear();
        self.exceptions = Default::default();
        self.addressed.clear();
        self.constants.clear();
        self.tables.clear();
        self.order.clear();
        self.values.clear();
        self.params.clear();
        self.placed.clear();
        self.cases.clear();
        self.words.clear();
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.insts[value].ty
    }

    /// The value behind any aliases.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while self.insts[value].op == Op::Alias {
            value = self.insts[value].args[0];
        }
        value
    }

    #[inline]
    pub fn as_const(&self, value: Value) -> Option<i64> {
        let inst = &self.insts[value];
        (inst.op == Op::Const).then_some(inst.imm)
    }

    /// A constant, sign-extended if the type is wider, and in every lane if it is a vector.
    #[inline]
    pub fn constant(&mut self, ty: Type, value: i64) -> Value {
        self.insts.add(Inst::new(Op::Const, ty, &[], self.at).with_imm(ty.normalize(value)))
    }

    /// A constant from its 64-bit words, least significant first.
    pub fn wide_constant(&mut self, ty: Type, words: &[u64]) -> Value {
        if ty.bits() <= 64 {
            return self.constant(ty, words[0] as i64);
        }
        let padded = words.iter().copied().chain(std::iter::repeat(0));
        let words = List::append(&mut self.words, padded.take(ty.bits().div_ceil(64) as usize));
        self.insts.add(Inst::new(Op::WideConst, ty, &[], self.at).with_list(words))
    }

    /// The 64-bit word at `index` of a scalar constant.
    pub fn word(&self, value: Value, index: usize) -> Option<u64> {
        let inst = &self.insts[value];
        match inst.op {
            Op::Const => Some(if index == 0 { inst.imm } else { inst.imm >> 63 } as u64),
            Op::WideConst => Some(self.words[inst.list().range()].get(index).copied().unwrap_or(0)),
            Op::Undef => Some(0),
            _ => None,
        }
    }

    pub fn add_slot(&mut self, size: u64, align: u32, at: u32) -> SlotId {
        self.slots.add(Slot { size, align, kind: SlotKind::Local, live: None, at })
    }

    pub fn slot_address(&mut self, slot: SlotId, pointer: Type) -> Value {
        self.insts.add(Inst::new(Op::Slot, pointer, &[Value(slot.0)], self.at))
    }

    /// The symbol of a constant with these bytes.
    pub fn pool(&mut self, bytes: Vec<u8>) -> Symbol {
        self.constants.push(bytes);
        Symbol::Constant(self.constants.len() as u32 - 1)
    }

    /// The site of a call that is not lowered yet.
    pub fn site_of(&self, inst: &Inst) -> Option<&Site> {
        let call = (inst.op == Op::Call && self.transfers.is_empty()).then(|| &self.calls[inst.imm as usize])?;
        Some(&self.sites[call.site? as usize])
    }

    /// The value that a pointer is after a statepoint.
    pub fn relocate(&mut self, site: u32, pointer: Value, at: u32) -> Value {
        let new = self.insts.add(Inst::new(Op::Result, self.ty(pointer), &[], at));
        self.sites[site as usize].relocations.push((pointer, new));
        new
    }

    pub fn insts_of(&self, block: BlockId) -> &[Value] {
        &self.order[self.blocks[block].insts.range()]
    }

    pub fn terminator(&self, block: BlockId) -> &Inst {
        &self.insts[self.order[self.blocks[block].insts.end as usize - 1]]
    }

    /// Calls `visit` with each value that an instruction reads, the arguments of its edges aside.
    #[inline]
    pub fn for_each_operand(&self, inst: &Inst, mut visit: impl FnMut(Value)) {
        inst.operands().iter().for_each(|&operand| visit(operand));
        let lowered = !self.transfers.is_empty();
        let list = match inst.op {
            Op::Call | Op::Tailcall | Op::Ret if lowered => {
                let Transfer { uses, site, .. } = self.transfers[inst.imm as usize];
                let recorded = site.iter().flat_map(|&site| &self.recordings[site as usize].operands);
                recorded.filter(|operand| operand.1 == Role::Use).for_each(|operand| visit(operand.0));
                return self.placed[uses.range()].iter().for_each(|&(operand, _)| visit(operand));
            }
            Op::Call => {
                self.site_of(inst).into_iter().flat_map(Site::values).for_each(&mut visit);
                self.calls[inst.imm as usize].args
            }
            Op::BuildVector | Op::Ret => inst.list(),
            _ => return,
        };
        self.values[list.range()].iter().for_each(|&operand| visit(operand));
    }

    /// Whether two values are one, or leaves that say the same.
    #[inline]
    pub fn is_same(&self, a: Value, b: Value) -> bool {
        let (first, second) = (&self.insts[a], &self.insts[b]);
        a == b || first.op.is_leaf() && (first.op, first.imm, first.args) == (second.op, second.imm, second.args)
    }
}
