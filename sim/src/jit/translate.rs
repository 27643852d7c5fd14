//! Writes the function of a region.
//!
//! The blocks between two joins make a tree. Along each way through it, one formula stands for all its steps, so a test
//! of flags becomes the comparison that set them. A flag is stored only on a way out on which it is live.

use super::cache::{Cache, RegionId};
use super::checks;
use super::helpers::{self, Foreign};
use super::liveness::{Flags, Liveness};
use super::shape::Shape;
use super::values::Values;
use super::words::{Result, Words, exact, holder};
use crate::arena::{CACHE_LINES, PAGE_BITS, Slot, Word};
use crate::code::{self, Code, MAX_BLOCK_STEPS};
use crate::memory::Memory;
use crate::step::Input;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use tablesmith_backend::builder::{Binary, Block, Compare, Convert, Function, Signature, Type, Value};
use tablesmith_backend::tables::{ByteOrder, Op};
use tablesmith_isa::bundle::MAX_WORDS;
use tablesmith_isa::meaning::{Kind, Node, NodeId};

const WORD: u32 = u64::BITS;

/// A tree goes on to a further block only within so many instructions, which bounds the depth of recursion.
const MAX_WAY: u64 = 128;
/// No way through a tree runs more instructions. With less fuel than that, the evaluator takes over.
pub(super) const RESERVE: u64 = MAX_WAY + (MAX_BLOCK_STEPS * 2 * MAX_WORDS) as u64;

/// A region takes the origin and the index of an entry, and gives the address at which to go on.
pub(super) type Compiled = unsafe extern "C-unwind" fn(*mut u8, u32) -> u64;

pub(super) fn signature() -> Signature {
    Signature::new(&[Type::Pointer, Type::I32], &[Type::I64])
}

/// A place at which a region leaves a step to the evaluator.
#[derive(Clone, Copy)]
pub(super) struct Bail {
    pub address: u64,
    pub block: u64,
    /// The instructions that have run and are not yet taken from the fuel.
    pub spent: u64,
}

/// What a region's code needs beside itself.
pub(super) struct Translated {
    pub bails: Vec<Bail>,
    _foreign: Vec<Rc<Foreign>>,
}

/// What all regions share.
pub(super) struct Setting<'s> {
    pub code: &'s mut Code,
    pub memory: &'s mut Memory,
    pub liveness: &'s mut Liveness,
    pub cache: Cache,
    pub counts_fuel: bool,
}

/// What is known at some point of a tree.
#[derive(Clone, Default)]
struct Way {
    slots: FxHashMap<Slot, NodeId>,
    /// Those that the arena does not have yet.
    unstored: Vec<Slot>,
    /// The instructions since the root.
    spent: u64,
}

/// The root of a tree, whose parameters are copies of some slots.
#[derive(Clone)]
struct Root {
    block: Block,
    kept: Vec<Slot>,
}

/// A step of a block.
#[derive(Clone, Copy)]
struct Site<'b> {
    block: &'b code::Block,
    index: usize,
}

/// Where an access is: an `I64`, and a constant that is added to it.
#[derive(Clone, Copy)]
struct Address {
    base: Value,
    offset: i32,
}

struct Translator<'t, 's, 'm> {
    setting: &'t mut Setting<'s>,
    shape: &'t Shape,
    values: Values<'m>,
    joins: FxHashSet<u64>,
    loops: Vec<RangeInclusive<u64>>,
    roots: FxHashMap<u64, Root>,
    unwritten: Vec<u64>,
    bails: Vec<Bail>,
    /// It takes the index of a bail.
    bailing: Option<Block>,
    /// It takes an address that has been computed.
    lookup: Option<Block>,
}

pub(super) fn translate(
    function: Function<'_>,
    id: RegionId,
    shape: &Shape,
    setting: &mut Setting<'_>,
) -> Result<Translated> {
    let params = function.params(function.entry())?;
    let mut translator = Translator {
        setting,
        shape,
        values: Values::new(Words { function, origin: params[0] }),
        joins: shape.joins(),
        loops: shape.loops(),
        roots: FxHashMap::default(),
        unwritten: Vec::new(),
        bails: Vec::new(),
        bailing: None,
        lookup: None,
    };
    let entering = translator.write_entries(params[1])?;
    while let Some(address) = translator.unwritten.pop() {
        translator.write_tree(address)?;
    }
    translator.lookup.map(|block| translator.write_lookup(block, entering, id)).transpose()?;
    translator.bailing.map(|block| translator.write_bailing(block)).transpose()?;
    translator.values.words.function.finish()?;
    Ok(Translated { bails: translator.bails, _foreign: translator.values.foreign })
}

impl<'m> Translator<'_, '_, 'm> {
    fn words(&mut self) -> &mut Words<'m> {
        &mut self.values.words
    }

    fn function(&mut self) -> &mut Function<'m> {
        &mut self.values.words.function
    }

    /// Makes a block the current one, and gives its parameters.
    fn begin(&mut self, block: Block) -> Result<Vec<Value>> {
        self.function().switch_to(block)?;
        self.function().params(block)
    }

    /// Writes a block that ends, and whose values no other code may use.
    fn aside(&mut self, block: Block, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mark = self.values.mark();
        self.begin(block)?;
        write(self)?;
        self.values.forget_since(mark);
        Ok(())
    }

    /// Gives the block that takes the index of an entry.
    fn write_entries(&mut self, index: Value) -> Result<Block> {
        let entering = self.function().block(&[Type::I32]);
        self.function().jump(entering, &[index])?;
        let mut cases = Vec::new();
        for (index, &address) in (0..).zip(&self.shape.entries) {
            let block = self.function().block(&[]);
            self.aside(block, |this| this.jump_to_root(address, &mut Way::default()))?;
            cases.push((index, block));
        }
        let index = self.begin(entering)?[0];
        let (_, last) = cases.pop().expect("a region has an entry");
        self.function().switch(index, &cases, last)?;
        Ok(entering)
    }

    /// A computed jump stays in the region if the cache says that it goes to an entry of this one.
    fn write_lookup(&mut self, block: Block, entering: Block, id: RegionId) -> Result<()> {
        let address = self.begin(block)?[0];
        let shift = self.setting.cache.shift;
        let words = self.words();
        let number = words.with(Binary::Lshr, WORD, address, shift.into())?;
        let number = words.with(Binary::And, WORD, number, CACHE_LINES as u64 - 1)?;
        let line = words.indexed(number, 2 * size_of::<u64>() as u64)?;
        let entry = Word::CACHE.plus(1).offset();
        let known = words.function.load(Type::I64, line, Word::CACHE.offset())?;
        let index = words.function.load(Type::I32, line, entry)?;
        let region = words.function.load(Type::I32, line, entry + size_of::<u32>() as i32)?;
        let [is_own, leaving] = [(); 2].map(|()| words.function.block(&[]));
        let test = words.test(Compare::Eq, u32::BITS, region, id.into())?;
        words.function.branch(test, (is_own, &[]), (leaving, &[]))?;
        words.function.switch_to(is_own)?;
        let test = words.function.compare(Compare::Eq, known, address)?;
        words.function.branch(test, (entering, &[index]), (leaving, &[]))?;
        words.function.switch_to(leaving)?;
        words.function.ret(&[address])
    }

    fn write_bailing(&mut self, block: Block) -> Result<()> {
        let index = self.begin(block)?[0];
        self.words().call(helpers::bail as *const (), &[(Type::I32, index)], &[])?;
        self.function().trap()
    }

    fn write_tree(&mut self, address: u64) -> Result<()> {
        let Root { block, kept } = self.roots[&address].clone();
        self.aside(block, |this| {
            let mut way = Way::default();
            for (slot, value) in kept.into_iter().zip(this.function().params(block)?) {
                way.slots.insert(slot, this.values.bind(value, this.setting.code.layout.bits_of(slot)));
            }
            if this.setting.counts_fuel {
                let words = this.words();
                let fuel = words.load(Word::FUEL, WORD)?;
                let is_low = words.test(Compare::Ult, WORD, fuel, RESERVE)?;
                let [leaving, staying] = [(); 2].map(|()| words.function.block(&[]));
                words.function.branch(is_low, (leaving, &[]), (staying, &[]))?;
                this.aside(leaving, |this| this.leave_for(address))?;
                this.begin(staying)?;
            }
            this.write_block(address, way)
        })
    }

    fn write_block(&mut self, address: u64, mut way: Way) -> Result<()> {
        let block = &self.shape.blocks[&address];
        let mut checks = checks::plan(block).into_iter();
        let mut next = NodeId::default();
        for index in 0..block.steps.len() {
            next = self.write_step(Site { block, index }, &mut checks, &mut way)?;
        }
        self.store_registers(&mut way)?;
        let formula = &self.values.formula;
        let constant = |id: NodeId| formula.as_constant(id).map(|address| address.unsigned() as u64);
        match (formula[next].kind, formula[next].operands()) {
            (Kind::Constant(address), _) => self.go_to(address as u64, way),
            (Kind::Int(Op::Select), &[test, yes, no]) if let Some((yes, no)) = constant(yes).zip(constant(no)) => {
                let test = self.values.value(test)?;
                let [taken, untaken] = [(); 2].map(|()| self.function().block(&[]));
                self.function().branch(test, (taken, &[]), (untaken, &[]))?;
                self.aside(untaken, |this| this.go_to(no, way.clone()))?;
                self.aside(taken, |this| this.go_to(yes, way))
            }
            _ => {
                self.store_flags(&way, Flags::MAX)?;
                self.take_fuel(&way)?;
                let address = self.as_word(next)?;
                let lookup = *self.lookup.get_or_insert_with(|| self.values.words.function.block(&[Type::I64]));
                self.function().jump(lookup, &[address])
            }
        }
    }

    fn go_to(&mut self, address: u64, mut way: Way) -> Result<()> {
        let is_inside = self.shape.blocks.contains_key(&address);
        if is_inside && !self.joins.contains(&address) && way.spent < MAX_WAY {
            // A way that was computed may turn out to lead here too.
            self.joins.insert(address);
            return self.write_block(address, way);
        }
        if !way.unstored.is_empty() {
            let Setting { code, memory, liveness, .. } = self.setting;
            let live = liveness.at(address, code, memory);
            self.store_flags(&way, live)?;
        }
        self.take_fuel(&way)?;
        if is_inside { self.jump_to_root(address, &mut way) } else { self.leave_for(address) }
    }

    fn leave_for(&mut self, address: u64) -> Result<()> {
        let address = self.words().number(WORD, address);
        self.function().ret(&[address])
    }

    fn jump_to_root(&mut self, address: u64, way: &mut Way) -> Result<()> {
        let root = self.roots.entry(address).or_insert_with(|| {
            let layout = &self.setting.code.layout;
            let innermost = self.loops.iter().find(|each| each.contains(&address));
            let kept = innermost.map_or_else(Vec::new, |each| self.shape.kept_in(each.clone(), layout));
            let types: Vec<_> = kept.iter().map(|&slot| holder(layout.bits_of(slot))).collect();
            self.unwritten.push(address);
            Root { block: self.values.words.function.block(&types), kept }
        });
        let Root { block, kept } = root.clone();
        let copy = |&slot: &Slot| self.read(slot, way).and_then(|id| self.values.value(id));
        let copies = kept.iter().map(copy).collect::<Result<Vec<_>>>()?;
        self.function().jump(block, &copies)
    }

    fn take_fuel(&mut self, way: &Way) -> Result<()> {
        if !self.setting.counts_fuel {
            return Ok(());
        }
        let words = self.words();
        let fuel = words.load(Word::FUEL, WORD)?;
        let rest = words.with(Binary::Sub, WORD, fuel, way.spent)?;
        words.store(Word::FUEL, WORD, rest)
    }

    fn read(&mut self, slot: Slot, way: &mut Way) -> Result<NodeId> {
        let layout = &self.setting.code.layout;
        let bits = layout.bits_of(slot);
        if let Some(&id) = way.slots.get(&slot) {
            return Ok(id);
        } else if let Some(usual) = layout.usual_value(slot) {
            return Ok(self.values.formula.constant(bits, usual.into()));
        }
        let value = self.words().load(Word::of_slot(slot), bits)?;
        Ok(*way.slots.entry(slot).or_insert(self.values.bind(value, bits)))
    }

    fn store(&mut self, slot: Slot, way: &Way) -> Result<()> {
        let id = way.slots[&slot];
        let value = self.values.value(id)?;
        self.values.words.store(Word::of_slot(slot), self.values.formula.bits(id), value)
    }

    /// Stores all that is no flag.
    fn store_registers(&mut self, way: &mut Way) -> Result<()> {
        let registers: Vec<_> = way.unstored.extract_if(.., |slot| self.setting.liveness.flag(*slot) == 0).collect();
        registers.into_iter().try_for_each(|slot| self.store(slot, way))
    }

    fn store_flags(&mut self, way: &Way, live: Flags) -> Result<()> {
        for &slot in &way.unstored {
            if self.setting.liveness.flag(slot) & live != 0 {
                self.store(slot, way)?;
            }
        }
        Ok(())
    }

    /// Gives the address of the next step. All that may bail comes before the first change.
    fn write_step(
        &mut self,
        site: Site<'_>,
        checks: &mut impl Iterator<Item = Option<Range<i64>>>,
        way: &mut Way,
    ) -> Result<NodeId> {
        let step = &*site.block.steps[site.index];
        let mut copies = Vec::<NodeId>::with_capacity(step.nodes.len());
        for id in step.ids() {
            let of = |id: NodeId| copies[id.0 as usize];
            let bits = step[id].bits();
            let mut copy = match step.input(id) {
                Some(Input::Slot(slot)) => self.read(slot, way)?,
                Some(Input::Load { address, guard }) => {
                    let check = checks.next().flatten().map(|range| (Word::READ_ENDS, range));
                    let address = self.checked(site, of(address), of(guard), check, way)?;
                    self.load(address, bits, of(guard))?
                }
                None => self.values.formula.add(step[id].with_operands(of)),
            };
            if let Some(needed) = step.without_trap(id) {
                let goes_on = if needed { copy } else { self.values.formula.not(copy) };
                if !self.values.formula.is(goes_on, 1) {
                    let goes_on = self.values.value(goes_on)?;
                    self.bail_unless(goes_on, site, way)?;
                }
                copy = self.values.formula.truth(needed);
            }
            copies.push(copy);
        }
        let of = |id: NodeId| copies[id.0 as usize];
        let mut stores = Vec::new();
        for store in &step.stores {
            let check = checks.next().flatten().map(|range| (Word::WRITE_ENDS, range));
            stores.push((of(store.value), self.checked(site, of(store.address), of(store.guard), check, way)?));
        }
        for (id, Address { base, offset }) in stores {
            let ty = exact(self.values.formula.bits(id)).expect("an access has a power of two bytes");
            let id = self.reordered(id);
            let value = self.values.value(id)?;
            let narrow = self.function().convert(Convert::Trunc, value, ty)?;
            self.function().store(narrow, base, offset)?;
        }
        for &(slot, value) in &step.sets {
            let is_flag = self.setting.liveness.flag(slot) != 0;
            way.slots.insert(slot, if is_flag { of(value) } else { self.values.settle(of(value))? });
            if !way.unstored.contains(&slot) {
                way.unstored.push(slot);
            }
        }
        way.spent += step.instructions();
        Ok(of(step.next))
    }

    fn load(&mut self, Address { base, offset }: Address, bits: u32, guard: NodeId) -> Result<NodeId> {
        let narrow = self.function().load(exact(bits).expect("an access has a power of two bytes"), base, offset)?;
        let value = self.function().convert(Convert::Zext, narrow, holder(bits))?;
        let loaded = self.values.bind(value, bits);
        let loaded = self.reordered(loaded);
        let zero = self.values.formula.constant(bits, 0);
        Ok(self.values.formula.select(guard, loaded, zero))
    }

    /// From a value to the number that the host, which is little-endian, sees in its bytes, or back.
    fn reordered(&mut self, id: NodeId) -> NodeId {
        let bits = self.values.formula.bits(id);
        let is_same = self.setting.code.target.machine.data_order == ByteOrder::Little || bits == u8::BITS;
        if is_same { id } else { self.values.formula.add(Node::new(Kind::Int(Op::Bswap), bits, &[id])) }
    }

    fn as_word(&mut self, id: NodeId) -> Result {
        let word = self.values.formula.resize(Op::Zext, id, WORD);
        self.values.value(word)
    }

    /// A program's address, with a constant part that the host's own addresses can add.
    fn split(&mut self, address: NodeId) -> Result<Address> {
        let node = self.values.formula[address];
        if let (Kind::Int(Op::Add), &[base, number], WORD) = (node.kind, node.operands(), node.bits())
            && let Some(Ok(offset)) = self.values.formula.as_constant(number).map(|number| number.signed().try_into())
        {
            return Ok(Address { base: self.values.value(base)?, offset });
        }
        Ok(Address { base: self.as_word(address)?, offset: 0 })
    }

    /// The host's address for an access, after any check of some bytes round it against a table.
    ///
    /// While its guard is false, it goes to a word that means nothing.
    fn checked(
        &mut self,
        site: Site<'_>,
        address: NodeId,
        guard: NodeId,
        check: Option<(Word, Range<i64>)>,
        way: &mut Way,
    ) -> Result<Address> {
        let Address { mut base, offset } = self.split(address)?;
        let guard = (!self.values.formula.is(guard, 1)).then(|| self.values.value(guard)).transpose()?;
        if let Some((table, range)) = check {
            let words = self.words();
            let first = words.with(Binary::Add, WORD, base, (i64::from(offset) + range.start) as u64)?;
            let last = words.with(Binary::Add, WORD, base, (i64::from(offset) + range.end - 1) as u64)?;
            // An address beyond the space finds some page's entry, and is above whatever that says.
            let within = words.resize(first, WORD, u32::BITS)?;
            let page = words.with(Binary::Lshr, u32::BITS, within, PAGE_BITS.into())?;
            let page = words.resize(page, u32::BITS, WORD)?;
            let entry = words.indexed(page, size_of::<u64>() as u64)?;
            let end = words.function.load(Type::I64, entry, table.offset())?;
            let mut is_allowed = words.function.compare(Compare::Ult, last, end)?;
            if let Some(guard) = guard {
                let is_skipped = words.not(guard)?;
                is_allowed = words.binary(Binary::Or, is_allowed, is_skipped)?;
            }
            self.bail_unless(is_allowed, site, way)?;
        }
        if let Some(guard) = guard {
            let idle = self.words().number(WORD, (i64::from(Word::SCRATCH.offset()) - i64::from(offset)) as u64);
            base = self.function().select(guard, base, idle)?;
        }
        Ok(Address { base: self.words().indexed(base, 1)?, offset })
    }

    fn bail_unless(&mut self, test: Value, site: Site<'_>, way: &mut Way) -> Result<()> {
        self.store_registers(way)?;
        let index = self.values.words.number(u32::BITS, self.bails.len() as u64);
        let address = site.block.steps[site.index].address;
        self.bails.push(Bail { address, block: site.block.address(), spent: way.spent });
        let bailing = *self.bailing.get_or_insert_with(|| self.values.words.function.block(&[Type::I32]));
        let [onward, leaving] = [(); 2].map(|()| self.function().block(&[]));
        self.function().branch(test, (onward, &[]), (leaving, &[]))?;
        self.aside(leaving, |this| {
            if !way.unstored.is_empty() {
                let Setting { code, memory, liveness, .. } = this.setting;
                let live = liveness.before(site.block, site.index, code, memory);
                this.store_flags(way, live)?;
            }
            this.function().jump(bailing, &[index])
        })?;
        self.begin(onward).map(drop)
    }
}
