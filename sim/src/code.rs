//! The steps that have been decoded so far, and the blocks that they make up.

use crate::decode::{MAX_SIZE, Reader};
use crate::error::Cause;
use crate::layout::Layout;
use crate::memory::Memory;
use crate::specialize::specialize;
use crate::step::{Flow, Step};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use tablesmith_backend::tables::Tables;

/// A longer run is cut, so that decoding never gets far ahead of the program.
pub(crate) const MAX_BLOCK_STEPS: usize = 64;

/// Steps with so many nodes in all take some hundreds of megabytes. With more, all are forgotten.
const MAX_NODES: usize = 1 << 22;

/// Steps that follow each other, of which only the last may jump. A call of the host is a block by itself.
pub(crate) struct Block {
    pub steps: Vec<Rc<Step>>,
}

impl Block {
    pub fn address(&self) -> u64 {
        self.steps[0].address
    }

    pub fn last(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    pub fn instructions(&self) -> u64 {
        self.steps.iter().map(|step| step.instructions()).sum()
    }

    /// Where it may go on, as far as that is known before it runs.
    pub fn successors(&self) -> impl Iterator<Item = u64> + use<> {
        let known = match self.last().flow() {
            Flow::To(address) => [Some(address), None],
            Flow::Either(both) => both.map(Some),
            Flow::Computed => [None, None],
        };
        known.into_iter().flatten()
    }
}

pub(crate) struct Code {
    pub target: &'static Tables,
    pub layout: Layout,
    reader: Reader,
    steps: FxHashMap<u64, Rc<Step>>,
    blocks: FxHashMap<u64, Rc<Block>>,
    /// Of all steps.
    nodes: usize,
}

impl Code {
    pub fn new(target: &'static Tables) -> Self {
        let layout = Layout::new(target);
        Self {
            target,
            layout,
            reader: Reader::new(target),
            steps: FxHashMap::default(),
            blocks: FxHashMap::default(),
            nodes: 0,
        }
    }

    pub fn step(&mut self, address: u64, memory: &mut Memory) -> Result<Rc<Step>, Cause> {
        if let Some(step) = self.steps.get(&address) {
            return Ok(Rc::clone(step));
        }
        let bytes = memory.code(address, MAX_SIZE);
        if bytes.is_empty() {
            return Err(Cause::NoCode);
        } else if !address.is_multiple_of(self.target.machine.object.instruction_alignment.into()) {
            return Err(Cause::Misaligned);
        }
        let step = Rc::new(specialize(self.target, &self.layout, &self.reader.read(address, bytes)?)?);
        memory.watch(address..step.end);
        self.nodes += step.nodes.len();
        memory.is_code_stale |= self.nodes > MAX_NODES;
        self.steps.insert(address, Rc::clone(&step));
        Ok(step)
    }

    /// It ends before a step that cannot be decoded, which may never be reached.
    pub fn block(&mut self, address: u64, memory: &mut Memory) -> Result<Rc<Block>, Cause> {
        if let Some(block) = self.blocks.get(&address) {
            return Ok(Rc::clone(block));
        }
        let mut block = Block { steps: vec![self.step(address, memory)?] };
        while !block.last().may_jump() && !block.last().calls_host && block.steps.len() < MAX_BLOCK_STEPS {
            match self.step(block.last().end, memory) {
                Ok(step) if !step.calls_host => block.steps.push(step),
                _ => break,
            }
        }
        Ok(Rc::clone(self.blocks.entry(address).or_insert(Rc::new(block))))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.values().map(|step| &**step)
    }

    pub fn text(&mut self, address: u64, memory: &Memory) -> String {
        self.reader.text(address, memory.code(address, MAX_SIZE))
    }

    pub fn forget(&mut self, memory: &mut Memory) {
        self.steps.clear();
        self.blocks.clear();
        self.nodes = 0;
        memory.stop_watching();
    }
}
