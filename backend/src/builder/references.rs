//! Lists the references that are live across each call that may collect, and renames them after it.
//!
//! A collector may move objects during such a call, so each of those references is a new value afterwards. That makes
//! a reference a variable which calls write, and [`Joins`] brings it back into SSA form.

use super::joins::{Joins, Mention, Name};
use crate::error::{Fault, Result, fail};
use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, EdgeId, Function, Inst, Op, Value};
use tablesmith_mc::id::{IdVec, List};

/// A statement that a value points into the object of `base`, which for most is itself.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub value: Value,
    pub base: Value,
    pub at: u32,
    /// No other mark may make it a derived pointer.
    pub must_be_whole: bool,
}

#[derive(Clone, Copy)]
struct Reference {
    value: Value,
    base: Name,
    /// The place of the mark that gave it its base.
    at: u32,
    /// The block that defines it, once the survey has passed that.
    home: BlockId,
    /// The latest other block in which the survey has found a use.
    read_in: BlockId,
    /// Its index in `References::live`, if it is there.
    place: Option<u32>,
}

/// What the user has said about the references of one function, and the memory for relocating them.
#[derive(Default)]
pub(super) struct References {
    pub marks: Vec<Mark>,
    /// For each call, whether objects may move during it.
    pub collects: Vec<bool>,
    all: IdVec<Name, Reference>,
    names: IdVec<Value, Option<Name>>,
    /// Whether each block has a call that may collect.
    block_collects: IdVec<BlockId, bool>,
    /// Those that are live at the place that a walk back has come to.
    live: Vec<Name>,
    /// Those that are live across each call of a block, the last call first, as runs in `pool`.
    across: Vec<List>,
    pool: Vec<Name>,
}

fn lost_base(at: u32) -> Fault {
    Fault::new(at, "the base of a derived pointer is not defined on every path to its uses")
}

/// Calls `visit` with all that an instruction of a block reads. A terminator reads the arguments of its edges.
#[inline]
fn for_each_use(function: &Function, block: BlockId, inst: &Inst, mut visit: impl FnMut(Value)) {
    function.for_each_operand(inst, &mut visit);
    if inst.op.is_terminator() {
        for edge in function.edges_from(block) {
            function.values[edge.args.range()].iter().copied().for_each(&mut visit);
        }
    }
}

impl References {
    pub fn clear(&mut self) {
        self.marks.clear();
        self.collects.clear();
    }

    /// Relocates every reference at every collecting call that it is live across. Dominance is checked already.
    ///
    /// The parameters from `first_join` on stand for variables.
    pub fn relocate(&mut self, function: &mut Function, cfg: &Cfg, joins: &mut Joins, first_join: Value) -> Result<()> {
        self.name_references(function);
        self.find_bases(function)?;
        joins.mentions.clear();
        self.block_collects.reset(function.blocks.len(), false);
        for &block in &cfg.order {
            self.survey(function, cfg, block, &mut joins.mentions)?;
            self.check_edges(function, block, first_join)?;
        }
        if !self.block_collects.contains(&true) {
            return Ok(());
        }
        joins.find(function, cfg, self.all.len(), |block| self.block_collects[block]);
        joins.values.clear();
        joins.values.extend(self.all.iter().map(|reference| reference.value));
        let pointer = self.all.first().map(|reference| function.ty(reference.value));
        let Some(pointer) = pointer else { return Ok(()) };
        for index in 0..joins.preorder.len() {
            let block = joins.preorder[index];
            if self.block_collects[block] {
                self.walk_back(function, block, joins.live_out.of(block))?;
            }
            joins.enter(function, block, |_, _| pointer);
            self.rename(function, block, joins);
            joins.leave(function, block);
        }
        Ok(())
    }

    #[inline]
    fn name_of(&self, value: Value) -> Option<Name> {
        self.names[value]
    }

    #[inline]
    fn collects_at(&self, inst: &Inst) -> bool {
        inst.op == Op::Call && self.collects[inst.imm as usize]
    }

    fn name_references(&mut self, function: &Function) {
        self.all.clear();
        self.names.reset(function.insts.len(), None);
        for &Mark { value, base, at, .. } in &self.marks {
            let pair = [value, base].map(|value| function.resolve(value));
            // A constant, a symbol or a local never moves.
            if pair.iter().any(|&value| function.insts[value].floating) {
                continue;
            }
            let [name, base] = pair.map(|value| {
                *self.names[value].get_or_insert_with(|| {
                    let base = self.all.next_id();
                    self.all.add(Reference {
                        value,
                        base,
                        at,
                        home: BlockId::NONE,
                        read_in: BlockId::NONE,
                        place: None,
                    })
                })
            });
            if name != base {
                self.all[name].base = base;
                self.all[name].at = at;
            }
        }
        for value in function.insts.ids().filter(|&value| function.insts[value].op == Op::Alias) {
            self.names[value] = self.names[function.resolve(value)];
        }
    }

    /// Makes the end of each chain of derived pointers the base of all in it.
    fn find_bases(&mut self, function: &Function) -> Result<()> {
        for name in self.all.ids() {
            let mut object = name;
            let mut steps = 0;
            while self.all[object].base != object {
                object = self.all[object].base;
                steps += 1;
                if steps > self.all.len() {
                    fail!(self.all[object].at, "this pointer is derived from itself, by way of others");
                }
            }
            let mut link = name;
            while link != object {
                link = std::mem::replace(&mut self.all[link].base, object);
            }
        }
        for mark in self.marks.iter().filter(|mark| mark.must_be_whole) {
            if self.name_of(function.resolve(mark.value)).is_some_and(|name| self.all[name].base != name) {
                fail!(mark.at, "a variable of references is given a derived pointer, whose base would be lost");
            }
        }
        Ok(())
    }

    /// Notes what a block defines, whether it collects, and what it reads of other blocks' references.
    fn survey(&mut self, function: &Function, cfg: &Cfg, block: BlockId, mentions: &mut Vec<Mention>) -> Result<()> {
        for &param in &function.values[function.blocks[block].params.range()] {
            self.define(param, block);
        }
        for &value in function.insts_of(block) {
            let inst = &function.insts[value];
            self.block_collects[block] |= self.collects_at(inst);
            let mut has_bases = true;
            for_each_use(function, block, inst, |operand| {
                let Some(name) = self.name_of(operand) else { return };
                self.note_read(name, block, mentions);
                // A derived pointer keeps its base alive, since a collector needs both.
                let base = self.all[name].base;
                if base != name {
                    let home = self.all[base].home;
                    has_bases &= home != BlockId::NONE && cfg.dominates(home, block);
                    self.note_read(base, block, mentions);
                }
            });
            if !has_bases {
                return Err(lost_base(inst.at));
            }
            self.define(value, block);
        }
        Ok(())
    }

    #[inline]
    fn define(&mut self, value: Value, block: BlockId) {
        if let Some(name) = self.name_of(value) {
            self.all[name].home = block;
        }
    }

    /// A reference that stays within its block is never mentioned.
    #[inline]
    fn note_read(&mut self, name: Name, block: BlockId, mentions: &mut Vec<Mention>) {
        let reference = &mut self.all[name];
        if reference.home == block || reference.read_in == block {
            return;
        }
        if reference.read_in == BlockId::NONE {
            mentions.push(Mention { name, block: reference.home, is_write: true });
        }
        reference.read_in = block;
        mentions.push(Mention { name, block, is_write: false });
    }

    /// A reference that went into an unmarked parameter would be hidden from the collector.
    fn check_edges(&self, function: &Function, block: BlockId, first_join: Value) -> Result<()> {
        for edge in function.edges_from(block) {
            let params = &function.values[function.blocks[edge.to].params.range()];
            for (&arg, &param) in function.values[edge.args.range()].iter().zip(params) {
                if self.name_of(arg).is_some() && self.name_of(param).is_none() {
                    let at = function.terminator(block).at;
                    if param >= first_join {
                        fail!(at, "a variable holds a reference here, and is not declared to hold such");
                    }
                    fail!(at, "it gives a reference to a parameter that is not marked as one");
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn make_live(&mut self, name: Name) {
        if self.all[name].place.is_none() {
            self.all[name].place = Some(self.live.len() as u32);
            self.live.push(name);
        }
    }

    #[inline]
    fn note_use(&mut self, value: Value) {
        if let Some(name) = self.name_of(value) {
            self.make_live(self.all[name].base);
            self.make_live(name);
        }
    }

    #[inline]
    fn note_definition(&mut self, value: Value) {
        let Some(place) = self.name_of(value).and_then(|name| self.all[name].place.take()) else { return };
        self.live.swap_remove(place as usize);
        if let Some(&moved) = self.live.get(place as usize) {
            self.all[moved].place = Some(place);
        }
    }

    /// Fills in `across` for a block.
    fn walk_back(&mut self, function: &Function, block: BlockId, live_out: &[Name]) -> Result<()> {
        self.live.clear();
        self.across.clear();
        self.pool.clear();
        for &name in live_out {
            self.make_live(name);
        }
        for &value in function.insts_of(block).iter().rev() {
            let inst = &function.insts[value];
            self.note_definition(value);
            if self.collects_at(inst) {
                // A runtime reads the state after it has collected, too.
                for &state in function.site_of(inst).iter().flat_map(|site| &site.live) {
                    self.note_use(state);
                }
                if self.live.iter().any(|&name| self.all[self.all[name].base].place.is_none()) {
                    return Err(lost_base(inst.at));
                }
                self.across.push(List::append(&mut self.pool, self.live.iter().copied()));
            }
            for_each_use(function, block, inst, |operand| self.note_use(operand));
        }
        for &name in &self.live {
            self.all[name].place = None;
        }
        Ok(())
    }

    #[inline]
    fn apply(&self, joins: &Joins, values: &mut [Value]) {
        for value in values {
            if let Some(name) = self.name_of(*value) {
                *value = joins.values[name];
            }
        }
    }

    /// Gives each use in a block the value that its reference has there. No two instructions or edges share a list.
    fn rename(&mut self, function: &mut Function, block: BlockId, joins: &mut Joins) {
        for position in function.blocks[block].insts.range() {
            let inst = &mut function.insts[function.order[position]];
            self.apply(joins, &mut inst.args[..inst.op.operands()]);
            let inst = *inst;
            match inst.op {
                Op::Ret | Op::BuildVector => self.apply(joins, &mut function.values[inst.list().range()]),
                Op::Call => self.rename_call(function, &inst, joins),
                _ => {}
            }
        }
        for edge in function.blocks[block].edges.ids::<EdgeId>() {
            self.apply(joins, &mut function.values[function.edges[edge].args.range()]);
        }
    }

    /// Renames what a call reads. If it collects, each reference that is live across it then gets a new value.
    fn rename_call(&mut self, function: &mut Function, inst: &Inst, joins: &mut Joins) {
        let call = function.calls[inst.imm as usize];
        self.apply(joins, &mut function.values[call.args.range()]);
        let Some(index) = call.site else { return };
        let site = &mut function.sites[index as usize];
        self.apply(joins, &mut site.live);
        let collects = self.collects_at(inst);
        let Some(live) = self.across.pop_if(|_| collects) else { return };
        let live = &self.pool[live.range()];
        site.pairs = live.iter().map(|&name| (joins.values[self.all[name].base], joins.values[name])).collect();
        site.relocations.reserve_exact(live.len());
        for &name in live {
            joins.write(name, function.relocate(index, joins.values[name], inst.at));
        }
    }
}
