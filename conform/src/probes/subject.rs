//! An instruction with its meaning, and what that meaning reads and writes.

use crate::catalog::ItemId;
use tablesmith_backend::tables::meanings::{StateId, Text};
use tablesmith_backend::tables::{Instruction, Machine, Opcode, Reg, Tables};
use tablesmith_isa::meaning::{Action, Kind, Location, Meaning, NodeId, Source};

pub struct Subject {
    pub opcode: Opcode,
    pub item: ItemId,
    pub instruction: &'static Instruction<'static>,
    pub machine: &'static Machine<'static>,
    pub meaning: Meaning,
    /// Meanings that trap on the inputs which are not to be run, each with the reason.
    pub unprobed: Vec<(Meaning, &'static str)>,
    pub reads: Vec<Location>,
    pub writes: Vec<Location>,
    /// The bits of each access.
    pub loads: Vec<u32>,
    pub stores: Vec<u32>,
    pub may_trap: bool,
}

/// Whether it traps whatever its inputs are.
pub fn always_traps(meaning: &Meaning) -> bool {
    meaning.effects.iter().any(|effect| effect.action == Action::Trap && meaning.formula.is(effect.guard, 1))
}

fn states(locations: &[Location]) -> impl Iterator<Item = StateId> {
    locations.iter().filter_map(|location| if let Location::State(state) = *location { Some(state) } else { None })
}

impl Subject {
    pub fn new(target: &'static Tables, opcode: Opcode, item: ItemId, text: Text) -> Self {
        let meaning = text.parse();
        let unprobed = target.meanings.unprobed.iter().filter(|each| each.opcode == opcode);
        let mut subject = Self {
            opcode,
            item,
            instruction: target.instruction(opcode),
            machine: &target.machine,
            meaning: Meaning::default(),
            unprobed: unprobed.map(|each| (each.inputs.parse(), each.reason)).collect(),
            reads: Vec::new(),
            writes: Vec::new(),
            loads: Vec::new(),
            stores: Vec::new(),
            may_trap: false,
        };
        for id in (0..meaning.formula.nodes().len() as u32).map(NodeId) {
            match meaning.source_of(id) {
                Some(Source::Read(location)) if !subject.reads.contains(&location) => subject.reads.push(location),
                Some(Source::Memory { .. }) => subject.loads.push(meaning.formula.bits(id)),
                _ => {}
            }
        }
        for effect in &meaning.effects {
            match effect.action {
                Action::Set(location, _) if subject.writes.contains(&location) => {}
                Action::Set(location, _) => subject.writes.push(location),
                Action::Store { value, .. } => subject.stores.push(meaning.formula.bits(value)),
                Action::Trap => subject.may_trap = true,
            }
        }
        Self { meaning, ..subject }
    }

    pub fn jumps(&self) -> bool {
        self.writes.contains(&Location::Counter)
    }

    pub fn accesses_memory(&self) -> bool {
        !self.loads.is_empty() || !self.stores.is_empty()
    }

    pub fn rounds(&self) -> bool {
        self.meaning.formula.nodes().iter().any(|node| matches!(node.kind, Kind::Float(_) | Kind::Exceptions(..)))
    }

    /// The registers that it uses without an operand.
    pub fn named_registers(&self) -> impl Iterator<Item = Reg> {
        let all = self.reads.iter().chain(&self.writes);
        all.filter_map(|location| if let Location::Register(reg) = *location { Some(reg) } else { None })
    }

    pub fn read_states(&self) -> impl Iterator<Item = StateId> {
        states(&self.reads)
    }

    pub fn written_states(&self) -> impl Iterator<Item = StateId> {
        states(&self.writes)
    }

    /// The numbers that its meaning has, which tend to be where it changes its ways.
    pub fn constants(&self) -> impl Iterator<Item = u128> {
        let nodes = self.meaning.formula.nodes().iter();
        nodes.filter_map(|node| if let Kind::Constant(value) = node.kind { Some(value) } else { None })
    }
}
