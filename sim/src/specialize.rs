//! Puts an instruction's operands and address into its meaning, which leaves a step.
//!
//! Whatever a meaning leaves `undefined` is 0 here, so both speeds agree on it.

use crate::arena::Slot;
use crate::decode::{Member, Unit};
use crate::error::Cause;
use crate::layout::Layout;
use crate::step::{Input, Step, Store};
use std::cell::Cell;
use tablesmith_backend::tables::{Constraint, Op, OperandKind, Reg, Tables};
use tablesmith_isa::meaning::{Action, Formula, Kind, Location, Node, NodeId, Source};
use tablesmith_isa::operand::Operand;

struct Specializer<'s> {
    target: &'static Tables,
    layout: &'s Layout,
    unit: &'s Unit,
    formula: Formula,
    inputs: Vec<Input>,
    /// The node of each input.
    input_nodes: Vec<NodeId>,
    traps: Vec<NodeId>,
    stores: Vec<Store>,
    sets: Vec<(Slot, NodeId)>,
    /// How many of `sets` the earlier members have made.
    earlier_sets: usize,
    /// What the member before has written for this one alone.
    passed: Vec<(Slot, NodeId)>,
    /// Each guard with its target. A later one wins.
    jumps: Vec<(NodeId, NodeId)>,
}

pub(crate) fn specialize(target: &'static Tables, layout: &Layout, unit: &Unit) -> Result<Step, Cause> {
    let mut specializer = Specializer {
        target,
        layout,
        unit,
        formula: Formula::default(),
        inputs: Vec::new(),
        input_nodes: Vec::new(),
        traps: Vec::new(),
        stores: Vec::new(),
        sets: Vec::new(),
        earlier_sets: 0,
        passed: Vec::new(),
        jumps: Vec::new(),
    };
    // A member comes after those whose results it takes. Two that one instruction acts as stay together.
    let mut order: Vec<_> = (0..unit.members.len()).collect();
    order.sort_by_key(|&index| {
        let first = index - usize::from(index > 0 && unit.members[index - 1].is_passing);
        let wish = unit.members[first].wish;
        (wish.fresh != 0, wish.guard.is_some_and(|test| test.is_new))
    });
    let mut made = vec![(0..0, 0..0); order.len()];
    for index in order {
        let first_store = specializer.stores.len();
        let first_jump = specializer.jumps.len();
        specializer.add(&unit.members[index])?;
        made[index] = (first_store..specializer.stores.len(), first_jump..specializer.jumps.len());
        specializer.earlier_sets = specializer.sets.len();
    }
    // Of two members that store, the second counts, and of two that jump the first.
    specializer.stores = made.iter().flat_map(|own| &specializer.stores[own.0.clone()]).copied().collect();
    specializer.jumps = made.iter().rev().flat_map(|own| &specializer.jumps[own.1.clone()]).copied().collect();
    Ok(specializer.finish())
}

impl Specializer<'_> {
    fn add(&mut self, member: &Member) -> Result<(), Cause> {
        let meaning = &*member.meaning;
        let acts = self.acts(member);
        let mut copies = Vec::<NodeId>::with_capacity(meaning.formula.nodes().len());
        for node in meaning.formula.nodes() {
            let of = |id: NodeId| copies[id.0 as usize];
            copies.push(match node.kind {
                Kind::Input(index) => match meaning.sources[index as usize] {
                    Source::Read(location) => self.read(member, location, node.bits())?,
                    Source::Next => self.formula.constant(node.bits(), self.end().into()),
                    Source::Memory { address, guard } => {
                        let guard = self.formula.and(acts, of(guard));
                        self.load(of(address), guard, node.bits())
                    }
                    Source::Undefined => self.formula.constant(node.bits(), 0),
                    Source::Entry(_) => return Err(Cause::Meaningless("only a linker knows a `got`".to_owned())),
                },
                _ => self.formula.add(node.with_operands(of)),
            });
        }
        let of = |id: NodeId| copies[id.0 as usize];
        self.passed.clear();
        for effect in &meaning.effects {
            let guard = self.formula.and(acts, of(effect.guard));
            match effect.action {
                _ if self.formula.is(guard, 0) => {}
                Action::Trap => self.traps.push(guard),
                Action::Store { value, address } => self.store(of(value), of(address), guard),
                Action::Set(Location::Counter, value) => self.jumps.push((guard, of(value))),
                Action::Set(location, value) => self.set(member, location, of(value), guard)?,
            }
        }
        Ok(())
    }

    /// Whether a member's guard holds.
    fn acts(&mut self, member: &Member) -> NodeId {
        let Some(test) = member.wish.guard else { return self.formula.truth(true) };
        let whole = self.current(self.layout.register(test.register)[0], test.is_new);
        let lowest = self.formula.slice(whole, 0, 1);
        if test.is_negated { self.formula.not(lowest) } else { lowest }
    }

    /// What a slot holds for a member, which may take it as the others have written it.
    fn current(&mut self, slot: Slot, is_fresh: bool) -> NodeId {
        let sets = if is_fresh { &self.sets[..] } else { &[] };
        let written = self.passed.iter().chain(sets).find(|set| set.0 == slot);
        written.map(|set| set.1).unwrap_or_else(|| self.slot(slot))
    }

    fn end(&self) -> u64 {
        self.unit.address + self.unit.size
    }

    fn new_input(&mut self, input: Input, bits: u32) -> NodeId {
        let node = self.formula.input(self.inputs.len(), bits);
        self.inputs.push(input);
        self.input_nodes.push(node);
        node
    }

    /// What a slot holds before the step.
    fn slot(&mut self, slot: Slot) -> NodeId {
        match self.inputs.iter().position(|input| matches!(*input, Input::Slot(other) if other == slot)) {
            Some(index) => self.input_nodes[index],
            None => self.new_input(Input::Slot(slot), self.layout.bits_of(slot)),
        }
    }

    /// The register of a location, if it has one.
    fn register(&self, member: &Member, location: Location) -> Option<Reg> {
        match location {
            Location::Operand(index) | Location::Beyond(index) => member.operands[usize::from(index)].reg(),
            Location::InRun(index, step) => {
                let info = &self.target.instruction(member.opcode).operands[usize::from(index)];
                Some(self.target.machine.later_register(info, member.operands[usize::from(index)].reg()?, step))
            }
            Location::Register(reg) => Some(reg),
            _ => None,
        }
    }

    /// The slots of a register or a state.
    fn place(&self, member: &Member, location: Location) -> Result<Vec<Slot>, Cause> {
        let Some(reg) = self.register(member, location) else {
            return Ok(self.layout.place(location).to_vec());
        };
        let machine = &self.target.machine;
        let own = self.layout.register(reg);
        match location {
            Location::Beyond(_) => {
                let whole = machine.registers.iter().position(|whole| whole.parts == [reg]);
                Ok(whole.map_or(vec![], |whole| self.layout.register(Reg(whole as u8))[own.len()..].to_vec()))
            }
            // What only assembly may name can be a part of another register, and nothing says of which.
            Location::Operand(index)
                if let OperandKind::Reg(_, constraint) =
                    self.target.instruction(member.opcode).operands[usize::from(index)].kind
                    && constraint != Constraint::Fixed(reg)
                    && !machine.language.classes.iter().any(|class| class.contains(reg))
                    && machine.language.also.iter().any(|also| also.2.contains(&reg)) =>
            {
                Err(Cause::Meaningless(format!("no class has the register `{}`", machine.register(reg).name)))
            }
            _ => Ok(own.to_vec()),
        }
    }

    fn read(&mut self, member: &Member, location: Location, bits: u32) -> Result<NodeId, Cause> {
        let next_address = self.target.meanings.host.and_then(|host| host.next_address);
        let number = match location {
            Location::Counter => member.address.into(),
            Location::Operand(index) if let Operand::Imm(number) = member.operands[usize::from(index)] => number.into(),
            _ if next_address.is_some() && self.register(member, location) == next_address => self.end().into(),
            _ => {
                let is_fresh = matches!(location, Location::Operand(index) if member.wish.fresh >> index & 1 != 0);
                let mut whole = None;
                for slot in self.place(member, location)? {
                    let high = self.current(slot, self.unit.is_sequence || is_fresh);
                    whole = Some(whole.map_or(high, |low| self.formula.join(high, low)));
                }
                match whole {
                    Some(whole) => return Ok(self.formula.resize(Op::Zext, whole, bits)),
                    None => 0,
                }
            }
        };
        Ok(self.formula.constant(bits, number))
    }

    fn set(&mut self, member: &Member, location: Location, value: NodeId, guard: NodeId) -> Result<(), Cause> {
        let merged = self.target.machine.language.bundling.map_or(&[][..], |bundling| bundling.merged);
        let is_merged = self.register(member, location).is_some_and(|reg| merged.contains(&reg));
        let place = self.place(member, location)?;
        let value = self.formula.resize(Op::Zext, value, self.layout.width(&place).max(1));
        let mut low = 0;
        for slot in place {
            let bits = self.layout.bits_of(slot);
            let mut piece = self.formula.slice(value, low, bits);
            low += bits;
            if member.is_passing {
                self.passed.push((slot, piece));
                continue;
            }
            let index = self.sets.iter().position(|set| set.0 == slot).unwrap_or_else(|| {
                let old = self.slot(slot);
                self.sets.push((slot, old));
                self.sets.len() - 1
            });
            let before = self.sets[index].1;
            if is_merged && index < self.earlier_sets {
                piece = self.formula.and(before, piece);
            }
            self.sets[index].1 = self.formula.select(guard, piece, before);
        }
        Ok(())
    }

    /// The accesses that one of so many bits is made of: each address, with the lowest bit and the bits that it has.
    fn pieces(&mut self, address: NodeId, bits: u32) -> Vec<(NodeId, u32, u32)> {
        let mut pieces = Vec::new();
        let mut low = 0;
        while low < bits {
            let size = (1 << (bits - low).ilog2()).min(u64::BITS);
            let before = self.target.machine.data_order.position(low, size, bits);
            pieces.push((self.formula.with_number(Op::Add, address, (before / 8).into()), low, size));
            low += size;
        }
        pieces
    }

    fn load(&mut self, address: NodeId, guard: NodeId, bits: u32) -> NodeId {
        let mut whole = None;
        for (address, _, size) in self.pieces(address, bits) {
            let mut high = self.new_input(Input::Load { address, guard }, size);
            if self.unit.is_sequence && !self.stores.is_empty() {
                high = self.after_stores(high, address);
            }
            whole = Some(whole.map_or(high, |low| self.formula.join(high, low)));
        }
        whole.expect("a load has at least a byte")
    }

    /// The bytes of a value at an address, from the lowest, each with its own address.
    fn bytes_of(&mut self, value: NodeId, address: NodeId) -> Vec<(NodeId, NodeId)> {
        let count = self.formula.bits(value) / 8;
        let byte = |index: u32| {
            let offset = self.target.machine.data_order.position(index, 1, count);
            (self.formula.slice(value, 8 * index, 8), self.formula.with_number(Op::Add, address, offset.into()))
        };
        (0..count).map(byte).collect()
    }

    /// What a load gives once the stores so far have happened, from what it would have given before them.
    fn after_stores(&mut self, loaded: NodeId, address: NodeId) -> NodeId {
        let mut bytes = self.bytes_of(loaded, address);
        for store in self.stores.clone() {
            for (stored, stored_at) in self.bytes_of(store.value, store.address) {
                for (byte, at) in &mut bytes {
                    let is_there = self.formula.equal(*at, stored_at);
                    let is_replaced = self.formula.and(store.guard, is_there);
                    *byte = self.formula.select(is_replaced, stored, *byte);
                }
            }
        }
        bytes[1..].iter().fold(bytes[0].0, |low, high| self.formula.join(high.0, low))
    }

    fn store(&mut self, value: NodeId, address: NodeId, guard: NodeId) {
        for (address, low, size) in self.pieces(address, self.formula.bits(value)) {
            self.stores.push(Store { value: self.formula.slice(value, low, size), address, guard });
        }
    }

    /// Keeps only the nodes that are needed, and numbers them anew.
    fn finish(mut self) -> Step {
        let end = self.end();
        let mut next = self.formula.constant(self.target.pointer.bits(), end.into());
        for &(guard, target) in &self.jumps {
            next = self.formula.select(guard, target, next);
        }
        let mut sets = std::mem::take(&mut self.sets);
        sets.retain(|&(slot, value)| self.slot(slot) != value);
        let mut roots = vec![next];
        roots.extend(self.traps.iter().copied().chain(sets.iter().map(|set| set.1)));
        roots.extend(self.stores.iter().flat_map(|store| [store.value, store.address, store.guard]));
        // A load happens even if nothing wants its value.
        for (&input, &node) in self.inputs.iter().zip(&self.input_nodes) {
            if let Input::Load { address, guard } = input {
                roots.extend([node, address, guard]);
            }
        }
        let needed = self.formula.needed_by(&roots);
        let new = |id: NodeId| NodeId(needed.partition_point(|&other| other < id) as u32);
        let mut inputs = Vec::new();
        let renumbered = |&id: &NodeId| {
            let node = self.formula[id];
            let Kind::Input(index) = node.kind else { return node.with_operands(new) };
            inputs.push(match self.inputs[index as usize] {
                Input::Load { address, guard } => Input::Load { address: new(address), guard: new(guard) },
                slot => slot,
            });
            Node::new(Kind::Input(inputs.len() as u32 - 1), node.bits(), &[])
        };
        let nodes = needed.iter().map(renumbered).collect();
        let moved =
            |store: &Store| Store { value: new(store.value), address: new(store.address), guard: new(store.guard) };
        let host_call = self.target.meanings.host.filter(|_| self.unit.calls_host).map(|host| host.opcode);
        Step {
            address: self.unit.address,
            end,
            opcodes: self.unit.members.iter().map(|member| member.opcode).chain(host_call).collect(),
            calls_host: self.unit.calls_host,
            nodes,
            inputs,
            traps: self.traps.iter().copied().map(new).collect(),
            stores: self.stores.iter().map(moved).collect(),
            sets: sets.into_iter().map(|(slot, value)| (slot, new(value))).collect(),
            next: new(next),
            runs: Cell::new(0),
        }
    }
}
