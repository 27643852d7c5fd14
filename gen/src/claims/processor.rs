//! The state of a processor as formulas, and what one instruction does to it.
//!
//! All paths are followed at once: each write happens only if `live` is true.

use super::claim::{Claim, Drafted, Obstacle, Range};
use super::memory::Memory;
use crate::model::Model;
use crate::model::meanings::{Expression, Meanings};
use rustc_hash::FxHashMap;
use tablesmith_isa::meaning::{Action, Kind, Location, Meaning, NodeId, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Opcode;

/// The operand of an instruction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Argument {
    Absent,
    Register(Reg),
    Number(NodeId),
    /// A symbol's address.
    Symbol(NodeId),
    /// The address of a branch's target.
    Target(NodeId),
    /// A label as a symbol, by its index.
    Partner(usize),
}

pub(super) struct Label {
    pub address: NodeId,
    /// Whether a branch has led to it.
    pub is_reached: NodeId,
    pub is_passed: bool,
    /// What the relocation of the instruction there leads to.
    pub refers: Option<NodeId>,
}

/// What has changed since the start.
pub(super) struct Run {
    /// Registers have only those bits here that are in none of their parts.
    pub written: FxHashMap<Location, NodeId>,
    pub live: NodeId,
    /// Whether it has jumped out of the code, and to where.
    pub has_left: NodeId,
    pub exit: NodeId,
    pub has_trapped: NodeId,
    pub labels: Vec<Label>,
    /// The label of the next instruction.
    pub here: Option<usize>,
    /// The address after the latest instruction.
    pub after: NodeId,
    /// How many instructions it has met, macros too.
    pub count: u32,
    /// How many of `Processor::open` it has taken, by their widths.
    taken: FxHashMap<u32, usize>,
}

impl Run {
    fn new(claim: &mut Claim, pointer_bits: u32) -> Self {
        let never = claim.formula.truth(false);
        Self {
            written: FxHashMap::default(),
            live: claim.formula.truth(true),
            has_left: never,
            exit: claim.formula.constant(pointer_bits, 0),
            has_trapped: never,
            labels: Vec::new(),
            here: None,
            after: claim.formula.constant(pointer_bits, 0),
            count: 0,
            taken: FxHashMap::default(),
        }
    }
}

pub(super) struct Processor<'m, 'a> {
    pub model: &'m Model<'a>,
    pub meanings: &'m Meanings<'a>,
    pub claim: Claim,
    pub memory: Memory,
    pub run: Run,
    /// Nothing reads the flags afterwards, so a macro may choose a case that changes them.
    pub flags_are_dead: NodeId,
    /// An immediate that does not fit is the engines' business, and so is taken not to occur.
    pub trusts_immediates: bool,
    initial: FxHashMap<Location, NodeId>,
    /// The bits that are left open, by their widths. Each run takes the same, so that like runs give like nodes.
    open: FxHashMap<u32, Vec<NodeId>>,
    /// The values that have been cut up for the parts of registers. Joined anew, they would be other nodes.
    wholes: FxHashMap<Vec<NodeId>, NodeId>,
    /// The address of the linker's entry for each value.
    entries: FxHashMap<NodeId, NodeId>,
}

/// Where one instruction is, and its operands as its meaning reads them.
pub(super) struct Site<'s> {
    pub operands: &'s [Argument],
    pub address: NodeId,
    pub next: NodeId,
}

impl<'m, 'a> Processor<'m, 'a> {
    pub fn new(model: &'m Model<'a>, meanings: &'m Meanings<'a>) -> Self {
        let mut claim = Claim::new();
        Self {
            model,
            meanings,
            memory: Memory::new(model.data_order),
            run: Run::new(&mut claim, model.pointer.bits()),
            flags_are_dead: claim.formula.truth(false),
            trusts_immediates: false,
            claim,
            initial: FxHashMap::default(),
            open: FxHashMap::default(),
            entries: FxHashMap::default(),
            wholes: FxHashMap::default(),
        }
    }

    /// Goes back to the first state, and gives the latest.
    pub fn restart(&mut self) -> Run {
        self.memory.cells.iter_mut().for_each(|cell| cell.content = cell.initial);
        std::mem::replace(&mut self.run, Run::new(&mut self.claim, self.model.pointer.bits()))
    }

    pub fn open_bits(&mut self, bits: u32) -> NodeId {
        let taken = self.run.taken.entry(bits).or_default();
        let known = self.open.entry(bits).or_default();
        if *taken == known.len() {
            known.push(self.claim.noise(bits));
        }
        *taken += 1;
        known[*taken - 1]
    }

    /// The bits of a register or a state that are in none of its parts.
    pub fn own_bits(&mut self, location: Location, bits: u32) -> NodeId {
        self.run.written.get(&location).copied().unwrap_or_else(|| self.initial_bits(location, bits))
    }

    pub fn initial_bits(&mut self, location: Location, bits: u32) -> NodeId {
        let Self { model, meanings, claim, .. } = self;
        *self.initial.entry(location).or_insert_with(|| match location {
            Location::State(state) => match meanings.states[state].usual {
                Some(usual) => claim.formula.constant(bits, usual.into()),
                None => claim.integer(format!("`{}`", meanings.states.name(state)), bits),
            },
            Location::Register(reg) => claim.integer(format!("`{}`", model.registers.name(reg)), bits),
            _ => claim.noise(bits),
        })
    }

    /// The address of a symbol that a template names.
    pub fn address_of(&mut self, symbol: &str) -> NodeId {
        let bits = self.model.pointer.bits();
        match self.meanings.addresses.get(symbol) {
            Some(&state) => self.initial_bits(Location::State(state), bits),
            None => self.open_bits(bits),
        }
    }

    /// Lets the run do anything where a cell is misaligned, on a target for which the engines split such accesses.
    pub fn excuse_misalignment(&mut self) {
        if self.model.target.at("UnalignedAccess").flag() {
            return;
        }
        for cell in &self.memory.cells {
            let formula = &mut self.claim.formula;
            let bytes = (formula.bits(cell.content) / 8).next_power_of_two();
            let rest = formula.with_number(Op::And, cell.address, (bytes - 1).into());
            let is_aligned = formula.with_number(Op::IcmpEq, rest, 0);
            self.claim.assume(is_aligned);
        }
    }

    /// Demands that each state with a `Usual` value has that again.
    pub fn demand_usual_states(&mut self) {
        let states = &self.meanings.states;
        for (id, state) in states.iter() {
            let Some((usual, &actual)) = state.usual.zip(self.run.written.get(&Location::State(id))) else { continue };
            let usual = self.claim.formula.constant(state.bits, usual.into());
            self.claim.demand_equal(usual, actual, || format!("it leaves another value in `{}`", states.name(id)));
        }
    }

    fn is_zero(&self, reg: Reg) -> bool {
        self.model.classes.iter().any(|(_, class)| class.zero == Some(reg))
    }

    pub fn read(&mut self, reg: Reg) -> NodeId {
        let bits = self.model.register_bits(reg);
        if self.is_zero(reg) {
            return self.claim.formula.constant(bits, 0);
        }
        let mut pieces: Vec<_> = self.model.registers[reg].parts.iter().map(|&part| self.read(part)).collect();
        let own = bits - pieces.iter().map(|&piece| self.claim.formula.bits(piece)).sum::<u32>();
        if own != 0 {
            pieces.push(self.own_bits(Location::Register(reg), own));
        }
        let known = self.wholes.get(&pieces).copied();
        known.unwrap_or_else(|| pieces[1..].iter().fold(pieces[0], |low, &high| self.claim.formula.join(high, low)))
    }

    /// So many bits: the low ones of a value, or all of it with open ones above.
    pub fn widened(&mut self, value: NodeId, bits: u32) -> NodeId {
        match bits.checked_sub(self.claim.formula.bits(value)) {
            Some(rest @ 1..) => {
                let high = self.open_bits(rest);
                self.claim.formula.join(high, value)
            }
            _ => self.claim.formula.slice(value, 0, bits),
        }
    }

    /// Puts a value in the low bits of a register if `guard` is true, and leaves the others open.
    pub fn write(&mut self, reg: Reg, value: NodeId, guard: NodeId) {
        let bits = self.model.register_bits(reg);
        let whole = self.widened(value, bits);
        let mut low = 0;
        let mut pieces = Vec::new();
        for &part in self.model.registers[reg].parts {
            let width = self.model.register_bits(part);
            let piece = self.claim.formula.slice(whole, low, width);
            self.write(part, piece, guard);
            low += width;
            pieces.push(piece);
        }
        if low < bits {
            let own = self.claim.formula.slice(whole, low, bits - low);
            self.write_own(Location::Register(reg), own, guard);
            pieces.push(own);
        }
        if pieces.len() > 1 && self.claim.formula.bits(whole) == bits {
            self.wholes.insert(pieces, whole);
        }
    }

    fn write_own(&mut self, location: Location, mut value: NodeId, guard: NodeId) {
        if !self.claim.formula.is(guard, 1) {
            let old = self.own_bits(location, self.claim.formula.bits(value));
            value = self.claim.formula.select(guard, value, old);
        }
        self.run.written.insert(location, value);
    }

    fn argument(&mut self, argument: Argument, bits: u32) -> NodeId {
        let value = match argument {
            Argument::Register(reg) => self.read(reg),
            Argument::Number(value) | Argument::Symbol(value) | Argument::Target(value) => value,
            Argument::Partner(label) => self.run.labels[label].address,
            Argument::Absent => self.claim.formula.constant(bits, 0),
        };
        self.claim.formula.resize(Op::Sext, value, bits)
    }

    fn source(&mut self, source: Source, bits: u32, site: &Site<'_>, nodes: &[NodeId]) -> NodeId {
        match source {
            Source::Read(Location::Operand(index)) => self.argument(site.operands[usize::from(index)], bits),
            Source::Read(Location::Register(reg)) => self.read(reg),
            Source::Read(Location::Counter) => site.address,
            Source::Read(state) => self.own_bits(state, bits),
            Source::Next => site.next,
            Source::Undefined => self.open_bits(bits),
            Source::Memory { address, guard } => {
                let happens = self.claim.formula.and(self.run.live, nodes[guard.0 as usize]);
                self.memory.load(&mut self.claim, happens, nodes[address.0 as usize], bits)
            }
            Source::Entry(held) => {
                let held = nodes[held.0 as usize];
                let entry =
                    *self.entries.entry(held).or_insert_with(|| self.claim.variable("the entry", bits, Range::Noise));
                self.memory.cell(&mut self.claim, entry, bits, |_| held);
                entry
            }
        }
    }

    /// The node of the claim for each of a meaning's.
    fn instantiate(&mut self, meaning: &Meaning, site: &Site<'_>) -> Vec<NodeId> {
        let mut nodes = Vec::with_capacity(meaning.formula.nodes().len());
        for node in meaning.formula.nodes() {
            nodes.push(match node.kind {
                Kind::Input(index) => self.source(meaning.sources[index as usize], node.bits(), site, &nodes),
                _ => self.claim.formula.add(node.with_operands(|operand| nodes[operand.0 as usize])),
            });
        }
        nodes
    }

    /// The value of an expression for an instruction at an address.
    pub fn evaluate(&mut self, expression: &Expression, operands: &[Argument], address: NodeId) -> NodeId {
        let next = self.open_bits(self.model.pointer.bits());
        self.value_at(expression, &Site { operands, address, next })
    }

    pub fn value_at(&mut self, expression: &Expression, site: &Site<'_>) -> NodeId {
        self.instantiate(&expression.meaning, site)[expression.value.0 as usize]
    }

    /// Works something out, and lets instructions read the memory that it has read.
    pub fn reading_anywhere<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.memory.cells.len();
        let was_open = std::mem::replace(&mut self.memory.is_open, true);
        let result = work(self);
        self.memory.is_open = was_open;
        self.memory.cells[known..].iter_mut().for_each(|cell| cell.is_writable = false);
        result
    }

    /// Runs an instruction that is no macro.
    pub fn execute(&mut self, opcode: Opcode, arguments: &[Argument]) -> Drafted<()> {
        let meaning = self.meanings.instructions.get(&opcode);
        let meaning =
            meaning.ok_or_else(|| Obstacle::NoMeaning(format!("`{}`", self.model.instructions.name(opcode))))?;
        let bits = self.model.pointer.bits();
        let address = self.run.here.map(|label| self.run.labels[label].address).unwrap_or_else(|| self.open_bits(bits));
        let next = self.open_bits(bits);
        let unlinked = Site { operands: arguments, address, next };
        let operands = (0..arguments.len()).map(|index| self.relocated(opcode, index, &unlinked));
        let operands = operands.collect::<Drafted<Vec<_>>>()?;
        self.run.here = None;
        self.run.after = next;
        let nodes = self.instantiate(meaning, &Site { operands: &operands, address, next });
        let node = |id: NodeId| nodes[id.0 as usize];
        let live = self.run.live;
        let mut counter = next;
        let mut traps = self.claim.formula.truth(false);
        for effect in &meaning.effects {
            let guard = self.claim.formula.and(live, node(effect.guard));
            match effect.action {
                Action::Set(Location::Operand(index), value) => {
                    if let Argument::Register(reg) = operands[usize::from(index)] {
                        self.write(reg, node(value), guard);
                    }
                }
                Action::Set(Location::Beyond(index), value) => {
                    if let Argument::Register(reg) = operands[usize::from(index)]
                        && let Some(&whole) = self.meanings.cleared.get(&reg)
                    {
                        self.write_own(Location::Register(whole), node(value), guard);
                    }
                }
                Action::Set(Location::Register(reg), value) => self.write(reg, node(value), guard),
                Action::Set(Location::Counter, value) => {
                    counter = self.claim.formula.select(node(effect.guard), node(value), counter);
                }
                Action::Set(state, value) => self.write_own(state, node(value), guard),
                Action::Store { value, address } => {
                    self.memory.store(&mut self.claim, guard, node(address), node(value))
                }
                Action::Trap => traps = self.claim.formula.or(traps, guard),
            }
        }
        self.run.has_trapped = self.claim.formula.or(self.run.has_trapped, traps);
        let survives = self.claim.formula.not(traps);
        let goes_on = self.claim.formula.and(live, survives);
        self.run.live = self.claim.formula.truth(false);
        self.go_to(counter, goes_on, next)
    }

    /// Goes on at an address if `guard` is true.
    fn go_to(&mut self, address: NodeId, guard: NodeId, next: NodeId) -> Drafted<()> {
        let formula = &mut self.claim.formula;
        let node = formula[address];
        if address == next {
            self.run.live = formula.or(self.run.live, guard);
        } else if let Some(label) = self.run.labels.iter_mut().find(|label| label.address == address) {
            if label.is_passed {
                // To one thread, a loop that only tries again after another thread has interfered runs once.
                return if formula.is_never(guard) { Ok(()) } else { Err(Obstacle::Loop) };
            }
            label.is_reached = formula.or(label.is_reached, guard);
        } else if let (Kind::Int(Op::Select), &[test, yes, no]) = (node.kind, node.operands()) {
            let fails = formula.not(test);
            let guards = [test, fails].map(|each| formula.and(guard, each));
            self.go_to(yes, guards[0], next)?;
            self.go_to(no, guards[1], next)?;
        } else {
            let is_first = formula.is(self.run.has_left, 0);
            self.run.exit = if is_first { address } else { formula.select(guard, address, self.run.exit) };
            self.run.has_left = formula.or(self.run.has_left, guard);
        }
        Ok(())
    }
}
