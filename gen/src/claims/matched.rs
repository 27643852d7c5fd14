//! Any IR that a tree matches: its values, what it hands to instructions, and what it promises to do.

use super::claim::{Drafted, Obstacle, Range};
use super::memory::Cell;
use super::numbers;
use super::processor::{Argument, Processor};
use super::properties::any_input;
use super::templates::Input;
use super::trees::Computed;
use crate::model::meanings::Expression;
use crate::model::patterns::Bound;
use crate::model::table::ModeId;
use crate::model::tree::{Node, Shape};
use rustc_hash::FxHashMap;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::NodeId;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::op::Op;
use tablesmith_isa::reach::Reach;
use tablesmith_isa::term::Term;
use tablesmith_isa::types::Type;

/// A type for each variable of a tree.
pub(crate) type Typing = FxHashMap<usize, Type>;

pub(super) struct Matched<'m, 'a> {
    pub processor: Processor<'m, 'a>,
    tree: &'m Node<'a>,
    typing: &'m Typing,
    values: FxHashMap<&'a str, Computed>,
    /// The parts of each address, and the symbol of each pooled constant.
    handed: FxHashMap<&'a str, Vec<Input>>,
}

/// All that the root of a tree does.
#[derive(Default)]
pub(super) struct Promise {
    pub value: Option<Computed>,
    /// The indices of cells of memory, and what each then holds.
    stores: Vec<(usize, Computed)>,
    /// When it jumps, and to where.
    jumps: Option<[NodeId; 2]>,
    traps: bool,
    /// The index of the cell that a call puts its return address in.
    pushes: Option<usize>,
    /// What a link leaves in the carry flag.
    carry: Option<NodeId>,
}

impl Promise {
    /// Demands of a run all but the value.
    pub fn demand(&self, processor: &mut Processor<'_, '_>) {
        processor.excuse_misalignment();
        let Processor { claim, memory, run, .. } = processor;
        let traps = claim.formula.truth(self.traps);
        let agrees = claim.formula.equal(traps, run.has_trapped);
        claim.demand(agrees, None, || if self.traps { "it does not trap" } else { "it traps" }.to_owned());
        let [jumps, target] = self.jumps.unwrap_or([claim.formula.truth(false), run.exit]);
        claim.demand_equal(jumps, run.has_left, || "it decides otherwise whether to jump".to_owned());
        let is_there = claim.formula.equal(target, run.exit);
        let arrives = claim.formula.implies(jumps, is_there);
        claim.demand(arrives, Some([target, run.exit]), || "it jumps to another address".to_owned());
        for (cell, stored) in &self.stores {
            stored.demand(claim, memory.cells[*cell].content, "it leaves another value in memory");
        }
        if let Some(Cell { address, content, .. }) = self.pushes.map(|cell| memory.cells[cell]) {
            claim.demand_equal(run.after, content, || "it pushes another return address".to_owned());
            let top = processor.read(processor.model.frame.stack_pointer);
            processor.claim.demand_equal(address, top, || "it leaves the stack pointer elsewhere".to_owned());
        }
        if let Some(carry) = self.carry {
            processor.demand_carry(carry);
        }
        processor.demand_usual_states();
    }
}

fn title(name: Option<&str>) -> String {
    name.map_or_else(|| "an operand".to_owned(), |name| format!("`${name}`"))
}

impl<'m, 'a> Matched<'m, 'a> {
    pub fn new(processor: Processor<'m, 'a>, tree: &'m Node<'a>, typing: &'m Typing) -> Self {
        Self { processor, tree, typing, values: FxHashMap::default(), handed: FxHashMap::default() }
    }

    pub fn named(&mut self, name: &str) -> Drafted<Computed> {
        self.value(self.tree.find(name).expect("a pattern binds the names of its tree"))
    }

    pub fn value(&mut self, node: &Node<'a>) -> Drafted<Computed> {
        let Some(name) = node.name else { return self.compute(node) };
        if !self.values.contains_key(name) {
            let computed = self.compute(self.tree.find(name).unwrap_or(node))?;
            self.values.insert(name, computed);
        }
        Ok(self.values[name].clone())
    }

    fn compute(&mut self, node: &Node<'a>) -> Drafted<Computed> {
        let model = self.processor.model;
        let own = self.typing[&node.variable];
        let ty = if own == Type::BLOCK { model.pointer } else { own };
        let claim = &mut self.processor.claim;
        let scalar = match node.shape {
            Shape::Value => return Computed::any(claim, title(node.name), ty),
            Shape::Int(number) => claim.formula.constant(ty.element_bits(), number.into()),
            Shape::Imm(imm) => numbers::member(claim, title(node.name), &model.imms[imm], ty.element()),
            Shape::Symbol(ways) => self.symbol(node, Reach(ways))?,
            Shape::Pooled => {
                let constant = Computed::any(claim, title(node.name), ty)?;
                let content = claim.formula.pack(&constant.value);
                let address = claim.variable("", model.pointer.bits(), Range::Noise);
                self.assume_aligned(address, ty.bytes().next_power_of_two().into());
                self.processor.memory.cell(&mut self.processor.claim, address, ty.bits(), |_| content);
                self.handed.extend(node.name.map(|name| (name, vec![Input::Plain(Argument::Symbol(address))])));
                return Ok(constant);
            }
            Shape::Address(mode) => {
                let parts: Vec<_> = (0..model.modes[mode].parts.len()).map(|part| self.any_part(mode, part)).collect();
                let address = self.address(mode, &parts)?;
                self.handed.extend(node.name.map(|name| (name, parts)));
                address
            }
            Shape::Op(id) => {
                let operands = node.operands.iter().map(|operand| self.value(operand)).collect::<Drafted<Vec<_>>>()?;
                return match (model.operations[id].op, &operands[..]) {
                    (Op::Load | Op::LoadAcquire | Op::LoadSeqCst, [address]) => Ok(self.access(address, ty)?.1),
                    _ => self.processor.operation(id, ty, &operands),
                };
            }
        };
        Ok(Computed::plain(&mut self.processor.claim, Value::splat(ty, scalar)))
    }

    /// Any value for a part of an address. One that all forms give the same number has others only in assembly.
    fn any_part(&mut self, mode: ModeId, part: usize) -> Input {
        let mode = &self.processor.model.modes[mode];
        match mode.forms[0].parts[part] {
            first @ Term::Int(number) if mode.forms.iter().all(|form| form.parts[part] == first) => {
                Input::Plain(Argument::Number(self.processor.claim.formula.constant(numbers::BITS, number.into())))
            }
            _ => any_input(&mut self.processor, &mode.parts[part]),
        }
    }

    fn assume_aligned(&mut self, address: NodeId, bytes: i128) {
        let claim = &mut self.processor.claim;
        let rest = claim.formula.with_number(Op::And, address, bytes - 1);
        let is_aligned = claim.formula.with_number(Op::IcmpEq, rest, 0);
        claim.assume(is_aligned);
    }

    fn symbol(&mut self, node: &Node<'a>, reach: Reach) -> Drafted<NodeId> {
        if reach.meets(Reach::DYNAMIC_TLS) {
            return Err(Obstacle::NoMeaning("the call that finds a thread-local variable".to_owned()));
        }
        let address = self.processor.claim.integer(title(node.name), self.processor.model.pointer.bits());
        if let Some(&(bytes, _)) = Reach::ALIGNED.iter().find(|aligned| aligned.1 == reach) {
            self.assume_aligned(address, bytes.into());
        }
        if reach.meets(Reach::LOCAL_EXEC) || reach.meets(Reach::INITIAL_EXEC) {
            self.processor.allow_linker_reads(address);
        }
        Ok(address)
    }

    pub fn means(&self, mode: ModeId) -> Drafted<&'m Expression> {
        let means = self.processor.meanings.modes.get(&mode);
        means.ok_or_else(|| Obstacle::NoMeaning(format!("`{}`", self.processor.model.modes.name(mode))))
    }

    /// The address that some parts make.
    pub fn address(&mut self, mode: ModeId, parts: &[Input]) -> Drafted<NodeId> {
        let means = self.means(mode)?;
        let processor = &mut self.processor;
        let argument = |&part: &Input| match part {
            Input::Held(value) => Argument::Number(value),
            Input::Plain(argument) => argument,
        };
        let place = processor.claim.noise(processor.model.pointer.bits());
        Ok(processor.evaluate(means, &parts.iter().map(argument).collect::<Vec<_>>(), place))
    }

    /// The cell of memory for a value at an address, and what it holds at first.
    fn access(&mut self, address: &Computed, ty: Type) -> Drafted<(usize, Computed)> {
        let Processor { claim, memory, .. } = &mut self.processor;
        address.assume_defined(claim);
        // Cells do not overlap, so the claim would hold of nothing.
        let is_other_size =
            |cell: &Cell| cell.address == address.value.lanes[0] && claim.formula.bits(cell.content) != ty.bits();
        if memory.cells.iter().any(is_other_size) {
            return Err(Obstacle::NoMeaning("a tree with accesses of two sizes at one address".to_owned()));
        }
        let cell = memory.cell(claim, address.value.lanes[0], ty.bits(), |claim| {
            claim.variable("the memory", ty.bits(), Range::Edges(ty))
        });
        let value = claim.formula.unpack(memory.cells[cell].initial, ty);
        Ok((cell, Computed::plain(claim, value)))
    }

    pub fn promise(&mut self) -> Drafted<Promise> {
        let model = self.processor.model;
        let root = match self.tree.shape {
            Shape::Op(id) if self.processor.meanings.intrinsics.get(&id).is_some_and(|own| own.value.is_none()) => {
                return Ok(Promise::default());
            }
            Shape::Op(id)
                if let op = model.operations[id].op
                    && op.is_link()
                    && !op.ends_comparison() =>
            {
                return self.pass_carry(op);
            }
            Shape::Op(id) => Some(model.operations[id].op).filter(|op| op.has_effect()),
            _ => None,
        };
        let Some(op) =
            root.filter(|op| !matches!(op, Op::LoadAcquire | Op::LoadSeqCst | Op::Intrinsic | Op::StackGuard))
        else {
            let value = self.value(self.tree)?;
            value.assume_defined(&mut self.processor.claim);
            return Ok(Promise { value: Some(value), ..Promise::default() });
        };
        let operands = self.tree.operands.iter().map(|operand| self.value(operand)).collect::<Drafted<Vec<_>>>()?;
        operands.iter().for_each(|operand| operand.assume_defined(&mut self.processor.claim));
        let jumps = match (op, &operands[..]) {
            (Op::Brcond, [test, target]) => Some([test.value.lanes[0], target.value.lanes[0]]),
            (Op::Brind | Op::Call | Op::Tailcall, [target]) => {
                let alignment = model.target.at("InstructionAlignment").alignment().unwrap_or(1);
                // The address of a function has its mark, and that of a block has none.
                let mark = if op == Op::Brind { 0 } else { model.target.at("FunctionMark").int().unwrap_or(0) };
                let mut start = target.value.lanes[0];
                if mark != 0 {
                    start = self.processor.claim.formula.with_number(Op::Sub, start, mark.into());
                }
                self.assume_aligned(start, alignment.into());
                Some([self.processor.claim.formula.truth(true), start])
            }
            (Op::CmpxchgPair, [place, buffer]) => return self.swap_pair(place, buffer),
            (_, [values @ .., address]) => return self.update(op, values, address),
            _ => None,
        };
        let pushes = (op == Op::Call && model.frame.link.is_none()).then(|| self.return_slot());
        Ok(Promise { jumps, traps: op == Op::Trap, pushes, ..Promise::default() })
    }

    /// The promise of a link that another may follow.
    fn pass_carry(&mut self, op: Op) -> Drafted<Promise> {
        let operands = self.tree.operands.iter().map(|operand| self.value(operand)).collect::<Drafted<Vec<_>>>()?;
        let link = self.processor.link(op, &operands)?;
        link.value.assume_defined(&mut self.processor.claim);
        Ok(Promise { value: (op != Op::CmpFirst).then_some(link.value), carry: Some(link.flag), ..Promise::default() })
    }

    /// The cell just below the stack pointer.
    fn return_slot(&mut self) -> usize {
        let pointer = self.processor.model.pointer;
        let offset = self.processor.claim.formula.constant(numbers::BITS, -i128::from(pointer.bytes()));
        let cell = self.processor.slot(offset, pointer.bits());
        self.processor.memory.cells[cell].is_writable = true;
        cell
    }

    fn swap_pair(&mut self, place: &Computed, buffer: &Computed) -> Drafted<Promise> {
        let pointer = self.processor.model.pointer;
        let ty = Type::int(2 * pointer.bits());
        self.assume_aligned(place.value.lanes[0], ty.bytes().into());
        let claim = &mut self.processor.claim;
        let second = claim.formula.with_number(Op::Add, buffer.value.lanes[0], ty.bytes().into());
        let second = Computed::plain(claim, Value::scalar(pointer, second));
        let (cell, expected) = self.access(buffer, ty)?;
        let (_, new) = self.access(&second, ty)?;
        self.processor.memory.cells[cell].is_writable = true;
        let mut promise = self.update(Op::Cmpxchg, &[expected, new], place)?;
        promise.stores.push((cell, self.access(place, ty)?.1));
        Ok(promise)
    }

    /// The promise of an operation that writes memory.
    fn update(&mut self, op: Op, values: &[Computed], address: &Computed) -> Drafted<Promise> {
        let new = values.last().ok_or_else(|| Obstacle::NoMeaning(format!("`{}`", op.name())))?;
        let ty = new.value.ty;
        let (cell, old) = self.access(address, ty)?;
        self.processor.memory.cells[cell].is_writable = true;
        let mut apply = |op: Op, ty, operands: &[&Computed]| {
            let operands: Vec<_> = operands.iter().copied().cloned().collect();
            Computed::of(&mut self.processor.claim, op, op.name(), ty, &operands)
        };
        let stored = match op {
            Op::AtomicAdd => apply(Op::Add, ty, &[&old, new])?,
            Op::AtomicAnd => apply(Op::And, ty, &[&old, new])?,
            Op::AtomicOr => apply(Op::Or, ty, &[&old, new])?,
            Op::AtomicXor => apply(Op::Xor, ty, &[&old, new])?,
            Op::Cmpxchg => {
                let is_expected = apply(Op::IcmpEq, Type::I1, &[&old, &values[0]])?;
                apply(Op::Select, ty, &[&is_expected, new, &old])?
            }
            _ => new.clone(),
        };
        let gives_value = self.typing[&self.tree.variable] != Type::VOID;
        Ok(Promise { value: gives_value.then_some(old), stores: vec![(cell, stored)], ..Promise::default() })
    }

    /// The bits that a value of a type takes along, which are those that a spill keeps.
    fn width_of(&self, ty: Type) -> Drafted<u32> {
        let model = self.processor.model;
        let bits = model.home(ty).map_or(0, |home| model.classes[home].bits).max(ty.bits());
        if bits > Int::MAX_BITS { Err(Obstacle::TooLarge) } else { Ok(bits) }
    }

    /// A value with what its register has above it, as far as that is promised.
    fn filled(&mut self, ty: Type, value: NodeId) -> Drafted<NodeId> {
        let width = self.width_of(ty)?;
        let holding = self.processor.meanings.holdings.get(&ty);
        Ok(holding.map_or(value, |holding| holding.filled(&mut self.processor.claim.formula, value, width)))
    }

    pub fn bindings(&mut self, bindings: &[(&'a str, Bound)]) -> Drafted<Vec<Input>> {
        let mut inputs = Vec::new();
        for &(name, bound) in bindings {
            let value = self.named(name)?.value;
            let formula = &mut self.processor.claim.formula;
            inputs.push(match (bound, self.handed.get(name)) {
                (Bound::Part(part), Some(parts)) => parts[part],
                (Bound::Symbol, Some(pooled)) => pooled[0],
                (Bound::Symbol, None) => Input::Plain(Argument::Symbol(value.lanes[0])),
                (Bound::Target, _) => Input::Plain(Argument::Target(value.lanes[0])),
                (Bound::Constant, _) => Input::Plain(Argument::Number(numbers::normalized(formula, value.lanes[0]))),
                (Bound::Value | Bound::Part(_), _) => {
                    let bits = formula.pack(&value);
                    let known = self.filled(value.ty, bits)?;
                    let rest = self.width_of(value.ty)? - self.processor.claim.formula.bits(known);
                    let claim = &mut self.processor.claim;
                    let above = (rest != 0).then(|| claim.integer(format!("the bits above `${name}`"), rest));
                    Input::Held(above.map_or(known, |above| claim.formula.join(above, known)))
                }
            });
        }
        Ok(inputs)
    }

    /// Demands that a register holds a value, in the way of its class.
    pub fn demand_held(&mut self, expected: &Computed, content: NodeId, otherwise: &str) -> Drafted<()> {
        let ty = expected.value.ty;
        let width = self.width_of(ty)?;
        let claim = &mut self.processor.claim;
        let content = match width.saturating_sub(claim.formula.bits(content)) {
            0 => content,
            missing => {
                let above = claim.noise(missing);
                claim.formula.join(above, content)
            }
        };
        let actual = claim.formula.slice(content, 0, ty.bits());
        expected.demand(claim, actual, otherwise);
        let filled = self.filled(ty, actual)?;
        let claim = &mut self.processor.claim;
        let held = claim.formula.slice(content, 0, claim.formula.bits(filled));
        claim.demand_equal(filled, held, || {
            format!("it leaves other bits above its {} than the class holds", ty.name())
        });
        Ok(())
    }
}
