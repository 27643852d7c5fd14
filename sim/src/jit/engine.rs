//! Decides what to compile, keeps the regions, and runs one after another.

#![allow(unsafe_code, reason = "it calls compiled code")]

use super::cache::{Cache, Entry, RegionId};
use super::heat::Heat;
use super::helpers::Bailed;
use super::liveness::Liveness;
use super::shape::Shape;
use super::traffic::{self, Traffic};
use super::translate::{Compiled, RESERVE, Setting, Translated, signature, translate};
use crate::arena::{Arena, Word};
use crate::code::{Block, Code};
use crate::memory::Memory;
use crate::options::Options;
use rustc_hash::{FxHashMap, FxHashSet};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use tablesmith_backend::builder::Module;
use tablesmith_backend::jit::{Jit, process_symbol};
use tablesmith_backend::{Error, Target};

/// Blocks that become hot together are cut into regions of about so many instructions, which may be merged later.
const FIRST_INSTRUCTIONS: u64 = 1000;
/// After so many regions all are dropped, since a process may have only some tens of thousands of mappings.
const MAX_REGIONS: usize = 1 << 13;

struct Region {
    function: Compiled,
    shape: Shape,
    instructions: u64,
    translated: Translated,
    _module: Rc<Jit>,
}

pub(crate) struct Engine {
    host: &'static Target,
    counts_fuel: bool,
    cache: Cache,
    /// By their ids, which are not used again.
    regions: Vec<Option<Region>>,
    entries: FxHashMap<u64, Entry>,
    heat: Heat,
    traffic: Traffic,
    liveness: Liveness,
    /// How many changes of region there are before the next sample.
    until_sample: u32,
    /// The region that runs, or did last.
    current: RegionId,
    /// The block in which that has bailed.
    bailed_in: Option<u64>,
    /// The blocks that are always evaluated.
    barred: FxHashSet<u64>,
}

impl Engine {
    /// There is none where compiled code would not do what the evaluator does.
    pub fn new(code: &Code, options: &Options) -> Option<Self> {
        let host = options.host.filter(|host| host.is_host() && host.tables.pointer.bits() == u64::BITS)?;
        let machine = &code.target.machine;
        (cfg!(target_endian = "little") && cfg!(panic = "unwind")).then(|| Self {
            host,
            counts_fuel: options.max_instructions.is_some(),
            cache: Cache { shift: machine.object.instruction_alignment.ilog2() },
            regions: vec![None],
            entries: FxHashMap::default(),
            heat: Heat::new(options.hot_after),
            traffic: Traffic::default(),
            liveness: Liveness::new(&code.layout),
            until_sample: traffic::PERIOD,
            current: 0,
            bailed_in: None,
            barred: FxHashSet::default(),
        })
    }

    /// Runs compiled code from an address, and gives that of a block which must be evaluated.
    ///
    /// `came_from` is the block that was evaluated just before, if its jump names the address.
    pub fn run(&mut self, mut address: u64, mut came_from: Option<u64>, code: &mut Code, memory: &mut Memory) -> u64 {
        // The evaluator has met no fault there. So the block writes near code, and would bail again.
        if let Some(block) = self.bailed_in.take() {
            self.barred.insert(block);
            self.remove(self.current, &mut memory.arena);
        }
        let is_usual = code.layout.usual.iter().all(|&(slot, value)| memory.arena.get(Word::of_slot(slot)) == value);
        while is_usual && memory.arena.get(Word::FUEL) >= RESERVE {
            if self.traffic.is_due() {
                self.merge(code, memory);
            }
            if self.entry(address, &mut memory.arena).is_some() {
                came_from = None;
                match panic::catch_unwind(AssertUnwindSafe(|| self.chain(address, &mut memory.arena))) {
                    Ok(next) => address = next,
                    Err(payload) => match payload.downcast() {
                        Ok(bailed) => return self.take_bail(*bailed, &mut memory.arena),
                        Err(other) => panic::resume_unwind(other),
                    },
                }
            } else if !self.barred.contains(&address) && self.heat.note(address, came_from) {
                self.compile_warm(code, memory);
            } else {
                break;
            }
        }
        address
    }

    #[inline(always)]
    fn entry(&self, address: u64, arena: &mut Arena) -> Option<Entry> {
        self.cache.get(address, arena).or_else(|| self.uncached_entry(address, arena))
    }

    #[cold]
    fn uncached_entry(&self, address: u64, arena: &mut Arena) -> Option<Entry> {
        let entry = *self.entries.get(&address)?;
        self.cache.set(address, entry, arena);
        Some(entry)
    }

    #[inline]
    fn region(&self, id: RegionId) -> &Region {
        self.regions[id as usize].as_ref().expect("a region's entries go with it")
    }

    /// Goes from region to region, until there is none or something else must be done.
    fn chain(&mut self, mut address: u64, arena: &mut Arena) -> u64 {
        self.current = 0;
        while let Some(entry) = self.entry(address, arena) {
            self.until_sample -= 1;
            if self.until_sample == 0 {
                self.until_sample = traffic::PERIOD;
                self.traffic.note(self.current, entry.region);
                if self.traffic.is_due() {
                    break;
                }
            }
            self.current = entry.region;
            // SAFETY: the function has this signature, and its region lives. It touches only the arena's words, and
            // bytes of the program that it has checked against the arena's tables.
            address = unsafe { (self.region(entry.region).function)(arena.origin(), entry.index) };
            if self.counts_fuel && arena.get(Word::FUEL) < RESERVE {
                break;
            }
        }
        address
    }

    fn take_bail(&mut self, Bailed(index): Bailed, arena: &mut Arena) -> u64 {
        let bail = self.region(self.current).translated.bails[index as usize];
        arena.set(Word::FUEL, arena.get(Word::FUEL) - bail.spent);
        self.bailed_in = Some(bail.block);
        bail.address
    }

    /// Each warm block then is in a region, or is barred, or counts from 0.
    fn compile_warm(&mut self, code: &mut Code, memory: &mut Memory) {
        let mut shapes = Vec::<Shape>::new();
        let mut room = 0_u64;
        for address in self.heat.take_warm() {
            let block = code.block(address, memory).ok().filter(|_| !self.barred.contains(&address));
            let Some(block) = block.filter(|block| can_compile(block, code)) else {
                self.barred.insert(address);
                continue;
            };
            if room == 0 {
                shapes.push(Shape::default());
                room = FIRST_INSTRUCTIONS;
            }
            room = room.saturating_sub(block.instructions());
            shapes.last_mut().map(|shape| shape.blocks.insert(address, block));
        }
        for shape in &mut shapes {
            shape.entries = self.heat.take_entries(&shape.blocks.keys().copied().collect::<Vec<_>>());
        }
        shapes.retain(|shape| !shape.entries.is_empty());
        self.compile(shapes, code, memory);
    }

    fn merge(&mut self, code: &mut Code, memory: &mut Memory) {
        let groups = self.traffic.review(|id| Some(self.regions[id as usize].as_ref()?.instructions));
        let mut shapes = Vec::new();
        for group in groups {
            let mut whole = Shape::default();
            for shape in group.into_iter().filter_map(|id| self.remove(id, &mut memory.arena)) {
                whole.blocks.extend(shape.blocks);
                whole.entries.extend(shape.entries);
            }
            shapes.push(whole);
        }
        self.compile(shapes, code, memory);
    }

    /// If the host refuses, as one does that lets no process make code, the blocks stay with the evaluator.
    fn compile(&mut self, shapes: Vec<Shape>, code: &mut Code, memory: &mut Memory) {
        if shapes.is_empty() {
            return;
        }
        memory.is_code_stale |= self.regions.len() > MAX_REGIONS;
        let (module, all) = match self.load(&shapes, code, memory) {
            Ok(loaded) => loaded,
            Err(error) => {
                debug_assert!(!error.message().starts_with("internal error"), "{error}");
                return self.barred.extend(shapes.iter().flat_map(|shape| shape.blocks.keys()));
            }
        };
        for (shape, translated) in shapes.into_iter().zip(all) {
            let region = self.regions.len() as RegionId;
            for (index, &address) in (0..).zip(&shape.entries) {
                self.entries.insert(address, Entry { region, index });
            }
            let address = module.address(&name_of(region)).expect("the module defines it");
            // SAFETY: it was defined with this signature.
            let function = unsafe { std::mem::transmute::<*const u8, Compiled>(address) };
            let instructions = shape.instructions();
            self.regions.push(Some(Region { function, shape, instructions, translated, _module: Rc::clone(&module) }));
        }
    }

    fn load(
        &mut self,
        shapes: &[Shape],
        code: &mut Code,
        memory: &mut Memory,
    ) -> Result<(Rc<Jit>, Vec<Translated>), Error> {
        let mut module = Module::new(self.host);
        let mut setting =
            Setting { code, memory, liveness: &mut self.liveness, cache: self.cache, counts_fuel: self.counts_fuel };
        let mut all = Vec::new();
        for (id, shape) in (self.regions.len() as RegionId..).zip(shapes) {
            let symbol = module.declare(&name_of(id));
            let translated = translate(module.define(symbol, &signature())?, id, shape, &mut setting);
            all.push(translated.expect("a region is well typed"));
        }
        Ok((Rc::new(module.load(&Default::default(), &process_symbol)?), all))
    }

    fn remove(&mut self, id: RegionId, arena: &mut Arena) -> Option<Shape> {
        let shape = self.regions[id as usize].take()?.shape;
        for &address in &shape.entries {
            self.entries.remove(&address);
            self.cache.clear(address, arena);
        }
        Some(shape)
    }

    /// From now on, compiled code takes from the fuel what it runs.
    pub fn count_fuel(&mut self, arena: &mut Arena) {
        if !std::mem::replace(&mut self.counts_fuel, true) {
            self.forget(arena);
        }
    }

    /// Drops all that came from the program's code.
    pub fn forget(&mut self, arena: &mut Arena) {
        (0..self.regions.len() as RegionId).for_each(|id| _ = self.remove(id, arena));
        self.regions.truncate(1);
        self.traffic = Traffic::default();
        self.bailed_in = None;
        self.heat.clear();
        self.liveness.clear();
    }
}

/// No function of the host's libraries has such a name.
fn name_of(region: RegionId) -> String {
    format!("region.{region}")
}

fn can_compile(block: &Block, code: &Code) -> bool {
    let mut sets = block.steps.iter().flat_map(|step| &step.sets);
    !block.last().calls_host && sets.all(|set| code.layout.usual_value(set.0).is_none())
}
