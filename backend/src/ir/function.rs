//! A function, and the arrays that hold all of it.

use super::block::{Block, BlockId, Edge, EdgeId};
use super::call::{Call, Param, Signature, Transfer};
use super::exceptions::Exceptions;
use super::inline::{Assembly, Statement};
use super::safeguards::Safeguards;
use super::site::{Recording, Site};
use crate::node::{GlobalId, Inst, SlotId, Symbol, Value};
use crate::notes::Remarks;
use crate::tables::{Reg, Role, Units};
use rustc_hash::FxHashMap;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::{IdVec, List};

/// A few values, which seldom need the heap.
pub(crate) type Values = smallvec::SmallVec<[Value; 8]>;

/// Bytes of the frame, whose place is not chosen yet.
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

/// When a function keeps a frame pointer.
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
    pub features: FeatureSet,
    pub frame_pointer: FramePointer,
    pub optimize_size: bool,
    pub unwind_table: bool,
    /// The most that the stack may grow untouched.
    pub probe_interval: Option<u32>,
    /// The stack may be misaligned at its entry.
    pub force_realign: bool,
    /// The frame pointer's register holds nothing else, even where there is no frame.
    pub reserves_frame_pointer: bool,
    /// The registers that its features keep from the allocator.
    pub withheld: Units,
    /// The registers that its features take away, so that no instruction may touch them.
    pub removed: Units,
    /// Work on integers and on memory must not borrow the registers of floats or vectors.
    pub avoids_floats: bool,
    /// No access may be misaligned, whatever the target allows.
    pub strict_alignment: bool,
    /// It has the feature that `cmpxchg_pair` needs, on a target where that needs one.
    pub exchanges_pairs: bool,
    pub no_jump_tables: bool,
    /// Some call or trap must keep an address of its own, so blocks do not share their ends.
    pub keeps_tails_apart: bool,
    /// Layout is to say where the code of each place lies.
    pub keeps_origins: bool,
    /// Its maker has checked that each definition dominates its uses.
    pub is_verified: bool,
    pub safeguards: Safeguards,
    /// Each statement is to have code of its own, in its place, for a debugger to step through.
    pub is_unoptimized: bool,
    /// It keeps a canary above its locals.
    pub protects_stack: bool,
    /// It calls `setjmp` or the like, so code may run again by a way that no edge shows.
    pub calls_returns_twice: bool,
    pub has_calls: bool,
    /// Its jumps may destroy the link, so it saves that before any.
    pub has_far_jumps: bool,
    /// It has no prologue, whatever its assembly does.
    pub is_naked: bool,
    /// Some access must happen as it is written, so none is joined with another.
    pub has_volatile: bool,
    /// It has an atomic access or a fence, even one that makes no code.
    pub has_atomics: bool,
    /// It has a `freeze`, so an undefined value must be the same wherever it is kept.
    pub freezes: bool,
    /// The stack pointer changes between its prologue and its epilogue.
    pub moves_stack_pointer: bool,
    /// It saves each callee-saved register, used or not, for an unwinder to find.
    pub saves_everything: bool,
    /// It leaves by `llvm.eh.return`.
    pub returns_to_handler: bool,
    /// Bytes between the incoming arguments and the frame, for saved or for tail-call arguments.
    pub gap: u32,
    /// Registers that hold results, and so are not restored.
    pub result_units: Units,
    /// The registers that its returns read, once its frame is lowered.
    pub returned: Units,
    /// The bytes of arguments that a return frees.
    pub pops: u32,
}

/// Whether an instruction with this operation may read other values than its `args`.
#[inline]
fn has_list(op: Op) -> bool {
    static HAS_LIST: [bool; 256] = {
        let listing = [Op::Call, Op::Tailcall, Op::Ret, Op::BuildVector, Op::Direct, Op::DirectEffect];
        let mut table = [false; 256];
        let mut index = 0;
        while index < listing.len() {
            table[listing[index] as usize] = true;
            index += 1;
        }
        table
    };
    HAS_LIST[op as usize]
}

/// The body of one function. It is reused for the next, so that its arrays are allocated once.
#[derive(Clone, Default)]
pub(crate) struct Function {
    /// Where the source has it.
    pub at: u32,
    pub signature: Signature,
    pub traits: Traits,
    pub insts: IdVec<Value, Inst>,
    pub blocks: IdVec<BlockId, Block>,
    pub edges: IdVec<EdgeId, Edge>,
    pub slots: IdVec<SlotId, Slot>,
    /// What the `imm` of a `Call` indexes until it is legalized.
    pub calls: Vec<Call>,
    /// What the `imm` of a call, an entry or a return indexes from then on. Each legal function has one for its entry.
    pub transfers: Vec<Transfer>,
    pub sites: Vec<Site>,
    pub recordings: Vec<Recording>,
    pub statements: Vec<Statement>,
    pub assemblies: Vec<Assembly>,
    pub exceptions: Exceptions,
    pub remarks: Remarks,
    /// Blocks whose address is taken, with the symbol for each.
    pub addressed: Vec<(GlobalId, BlockId)>,
    /// The results of `alloca` that are stored for a debugger to find, each with its slot.
    pub kept_addresses: FxHashMap<Value, SlotId>,
    /// The bytes of each pooled constant.
    pub constants: Vec<Vec<u8>>,
    /// A `Brind` whose `imm` is not 0 jumps through table `imm - 1`.
    pub tables: Vec<Vec<EdgeId>>,
    /// The pool of the blocks' instructions.
    pub order: Vec<Value>,
    /// The pool of all other lists of values: parameters, arguments, lanes and parts.
    pub values: Vec<Value>,
    /// The pool of signatures.
    pub params: Vec<Param>,
    /// The pool of the registers of transfers.
    pub placed: Vec<(Value, Reg)>,
    /// The pool of the cases of each `Switch`.
    pub cases: Vec<(Value, EdgeId)>,
    /// The pool of the bits of each `WideConst`.
    pub words: Vec<u64>,
}

impl Function {
    /// The slots that every function starts with: `SlotId::INCOMING` and `SlotId::OUTGOING`.
    pub const ARGUMENT_SLOTS: usize = 2;

    /// Empties it for the next function, keeping its memory.
    pub fn reset(&mut self, at: u32) {
        self.at = at;
        self.signature = Signature::default();
        self.traits = Traits::default();
        self.insts.clear();
        self.blocks.clear();
        self.edges.clear();
        self.slots.reset(Self::ARGUMENT_SLOTS, Slot { size: 0, align: 1, kind: SlotKind::Arguments, live: None, at });
        self.calls.clear();
        self.transfers.clear();
        self.sites.clear();
        self.recordings.clear();
        self.statements.clear();
        self.assemblies.clear();
        self.exceptions = Exceptions::default();
        self.remarks.clear();
        self.addressed.clear();
        self.kept_addresses.clear();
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
        self.insts[value].as_const()
    }

    /// A constant, sign-extended if the type is wider, and in every lane if it is a vector.
    #[inline(always)]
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
            Op::Const if index == 0 => Some(inst.imm as u64),
            Op::Const => Some(if inst.imm < 0 { u64::MAX } else { 0 }),
            Op::WideConst => Some(self.words[inst.list().range()].get(index).copied().unwrap_or(0)),
            Op::Undef => Some(0),
            _ => None,
        }
    }

    /// A use of the target's intrinsic of this number. It always has three operands, so the spare ones are constants.
    pub fn intrinsic(&mut self, number: usize, ty: Type, operands: &[Value], at: u32) -> Inst {
        let operands: [Value; 3] =
            std::array::from_fn(|index| operands.get(index).copied().unwrap_or_else(|| self.constant(Type::I16, 0)));
        Inst::new(Op::Intrinsic, ty, &operands, at).with_imm(number as i64)
    }

    /// A new local.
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

    /// Whether the legalizer has been at it, so that its calls are transfers.
    #[inline]
    fn is_lowered(&self) -> bool {
        !self.transfers.is_empty()
    }

    /// The site of a call that is not lowered yet.
    #[inline]
    pub fn site_of(&self, inst: &Inst) -> Option<&Site> {
        if inst.op != Op::Call || self.is_lowered() {
            return None;
        }
        let site = self.calls[inst.imm as usize].site?;
        Some(&self.sites[site as usize])
    }

    /// The value that a pointer is after a statepoint.
    pub fn relocate(&mut self, site: u32, pointer: Value, at: u32) -> Value {
        let new = self.insts.add(Inst::new(Op::Result, self.ty(pointer), &[], at));
        self.sites[site as usize].relocations.push((pointer, new));
        new
    }

    #[inline]
    pub fn insts_of(&self, block: BlockId) -> &[Value] {
        &self.order[self.blocks[block].insts.range()]
    }

    /// The edges out of a block.
    #[inline]
    pub fn edges_from(&self, block: BlockId) -> &[Edge] {
        &self.edges.as_slice()[self.blocks[block].edges.range()]
    }

    #[inline]
    pub fn terminator(&self, block: BlockId) -> &Inst {
        &self.insts[self.order[self.blocks[block].insts.end as usize - 1]]
    }

    /// All that an instruction of a block reads, if that is no more than two values. The spare ones are `NONE`.
    #[inline(always)]
    pub fn plain_operands(&self, inst: &Inst) -> Option<[Value; 2]> {
        let [first, second, third] = inst.args;
        ((third == Value::NONE) & !has_list(inst.op)).then_some([first, second])
    }

    /// Calls `visit` with each value that an instruction reads, the arguments of its edges aside.
    #[inline]
    pub fn for_each_operand(&self, inst: &Inst, mut visit: impl FnMut(Value)) {
        for &operand in inst.operands() {
            visit(operand);
        }
        if !has_list(inst.op) {
            return;
        }
        let list = match inst.op {
            Op::Call | Op::Tailcall | Op::Ret if self.is_lowered() => {
                return self.for_each_use(&self.transfers[inst.imm as usize], visit);
            }
            Op::Call => {
                if let Some(site) = self.site_of(inst) {
                    site.values().for_each(&mut visit);
                }
                self.calls[inst.imm as usize].args
            }
            Op::Tailcall => return,
            _ => inst.list(),
        };
        for &operand in &self.values[list.range()] {
            visit(operand);
        }
    }

    /// Calls `visit` with each value that a transfer records, and then with each that it passes in a register.
    #[inline]
    fn for_each_use(&self, transfer: &Transfer, mut visit: impl FnMut(Value)) {
        if let Some(site) = transfer.site {
            for operand in &self.recordings[site as usize].operands {
                if operand.role == Role::Use {
                    visit(operand.value);
                }
            }
        }
        if let Some(assembly) = transfer.assembly {
            self.assemblies[assembly as usize].values(true).for_each(&mut visit);
        }
        for &(value, _) in &self.placed[transfer.uses.range()] {
            visit(value);
        }
    }

    /// Whether two values are one, or leaves that say the same.
    #[inline]
    pub fn is_same(&self, a: Value, b: Value) -> bool {
        a == b || self.insts[a].is_same_leaf(&self.insts[b])
    }
}
