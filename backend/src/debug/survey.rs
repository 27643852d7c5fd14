//! What must be noted of a function as it was read, before the passes rewrite it.

use crate::ir::cfg::Cfg;
use crate::ir::debug::{Record, RecordKind};
use crate::ir::metadata::{Attachment, Key, Kind, Metadata, NodeId, emission, subprogram_flags};
use crate::ir::module::GlobalId;
use crate::ir::{BlockId, Function, Op, SlotId, SlotKind, Value};
use crate::mir::trace::Trace;
use rustc_hash::{FxHashMap, FxHashSet};

/// An instruction of the source.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub at: u32,
    pub block: BlockId,
}

pub(crate) struct Survey {
    pub(super) subprogram: NodeId,
    pub(super) unit: NodeId,
    /// It is to have more than lines.
    pub(super) has_variables: bool,
    pub(super) is_optimized: bool,
    /// Its calls say what they pass. Where the front end keeps all arguments in slots, no callee asks.
    pub(super) has_call_sites: bool,
    sole_return: Option<u32>,
    follows_values: bool,
    pub(super) cfg: Cfg,
    /// The terminators, in the order of the source.
    ends: Vec<Site>,
    pub(super) params: FxHashSet<Value>,
    /// The starts and the ends of each slot's life. A start is `true`.
    pub(super) lifetimes: FxHashMap<SlotId, Vec<(Site, bool)>>,
    /// The stores that have the id of an assignment.
    pub(super) stores: FxHashMap<NodeId, Vec<Site>>,
    /// The ids that are those of slots.
    pub(super) allocations: FxHashSet<NodeId>,
    /// All else that may write memory, and the terminators, in the order of the source.
    barriers: Vec<u32>,
}

impl Survey {
    /// It is `None` for a function that is to have no debug data.
    pub fn of(id: GlobalId, function: &Function, records: &[Record], metadata: &dyn Metadata) -> Option<Self> {
        let subprogram = *metadata.of_global(id).first()?;
        let node = metadata.node(subprogram).filter(|node| node.kind == Kind::Subprogram)?;
        let unit = node.node(Key::Unit)?;
        let wanted = metadata.node(unit).filter(|node| node.kind == Kind::CompileUnit)?.number(Key::EmissionKind);
        if wanted == emission::NOTHING {
            return None;
        }
        let mut returns = function.blocks.ids().map(|block| function.terminator(block)).filter(|end| end.op == Op::Ret);
        let mut survey = Self {
            subprogram,
            unit,
            has_variables: wanted == emission::FULL,
            is_optimized: node.is(subprogram_flags::OPTIMIZED) && !function.traits.is_unoptimized,
            has_call_sites: wanted == emission::FULL && !function.traits.is_unoptimized,
            sole_return: returns.next().filter(|_| returns.next().is_none()).map(|end| end.at),
            follows_values: false,
            cfg: Cfg::default(),
            ends: Vec::new(),
            params: FxHashSet::default(),
            lifetimes: FxHashMap::default(),
            stores: FxHashMap::default(),
            allocations: FxHashSet::default(),
            barriers: Vec::new(),
        };
        if survey.has_variables {
            survey.follows_values =
                survey.has_call_sites || records.iter().any(|record| record.may_need_register(function));
            survey.note_blocks(function);
            let has_assignments = records.iter().any(|record| matches!(record.kind, RecordKind::Assign { .. }));
            survey.note_memory(function, Some(metadata).filter(|_| has_assignments));
        }
        Some(survey)
    }

    /// The trace that the passes must keep.
    pub fn trace(&self) -> Trace {
        Trace { is_on: true, follows_values: self.follows_values, sole_return: self.sole_return, ..Trace::default() }
    }

    fn note_blocks(&mut self, function: &Function) {
        self.cfg.compute(function);
        self.ends.extend(function.blocks.ids().map(|block| Site { at: function.terminator(block).at, block }));
        self.ends.sort_by_key(|end| end.at);
        self.params.extend(&function.values[function.blocks[BlockId::ENTRY].params.range()]);
    }

    /// Assignments are looked for only if there is metadata to look in.
    fn note_memory(&mut self, function: &Function, metadata: Option<&dyn Metadata>) {
        let id_at = |at| metadata?.attached(at, Attachment::Assignment);
        let locals = function.slots.iter().filter(|slot| slot.kind == SlotKind::Local);
        self.allocations.extend(locals.filter_map(|slot| id_at(slot.at)));
        for &Site { block, .. } in &self.ends {
            for inst in function.insts_of(block).iter().map(|&value| &function.insts[value]) {
                let site = Site { at: inst.at, block };
                if matches!(inst.op, Op::LifetimeStart | Op::LifetimeEnd) {
                    let starts = inst.op == Op::LifetimeStart;
                    self.lifetimes.entry(SlotId(inst.imm as u32)).or_default().push((site, starts));
                } else if metadata.is_some() && inst.op.has_effect() {
                    match Some(inst.at).filter(|_| !inst.op.is_terminator()).and_then(id_at) {
                        Some(id) => self.stores.entry(id).or_default().push(site),
                        None => self.barriers.push(inst.at),
                    }
                }
            }
        }
        self.barriers.sort_unstable();
    }

    /// The block that the source has an instruction in.
    pub(super) fn block_at(&self, at: u32) -> Option<BlockId> {
        self.ends.get(self.ends.partition_point(|end| end.at < at)).map(|end| end.block)
    }

    /// The first instruction from here on that may change memory without a record, or else the end of the block.
    pub(super) fn next_barrier(&self, at: u32) -> u32 {
        self.barriers.get(self.barriers.partition_point(|&barrier| barrier < at)).copied().unwrap_or(at)
    }
}
