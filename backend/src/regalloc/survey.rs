//! The one look at the instructions that comes before the walk, from the last to the first.
//!
//! It finds all there is to know of a value that stays in one block, and of the others where each block last uses
//! them. It writes into each operand where its value is used next, and whether it is the last in its block.

use super::demands::Demands;
use super::lives::{Kind, Life, Lives, NONE};
use super::position::{FAR, block_end, block_start, function_end, position};
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Block, Flow, Function, Inst, MachineOp, Operand, VReg, Virtual};
use crate::tables::{Constraint, Role, Tables, Units};
use tablesmith_mc::id::{Id, IdVec, List};

/// What an argument of an edge counts beside an operand. It mostly joins its parameter's web, and then needs no move.
const ARGUMENT_WEIGHT: f32 = 0.25;

/// What a move on an edge costs beside one in a block, since it may need a jump too.
const EDGE_MOVE_COST: f32 = 1.5;

/// The same for a pointer that a collector may change. If the old and the new one are in different webs, it goes from
/// slot to slot.
const RELOCATION_COST: f32 = 4.0;

/// What an instruction's operands ask for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Form {
    /// Registers of classes for its inputs, and no more.
    NoResult,
    /// That, and one for the result in its first operand.
    Result,
    /// The same, with the second operand tied to the result.
    Tied,
    /// Only fixed registers.
    Fixed,
    #[default]
    Other,
}

impl Form {
    #[inline]
    pub fn is_plain(self) -> bool {
        matches!(self, Self::NoResult | Self::Result | Self::Tied)
    }
}

/// An instruction in brief, for the walk.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub form: Form,
    /// Its second and third operands are values that may be swapped.
    pub commutes: bool,
    /// A bit for each operand that is an input, if the form is plain.
    pub inputs: u16,
}

/// A block that uses a value of another. The fields are as in [`Life`].
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub block: BlockId,
    pub last_operand: u32,
    /// The end of the value's segment, if it is not live out of the block.
    pub end: u32,
    /// That of the next block that uses the value.
    pub next: u32,
}

/// A result that takes the register of an input.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub result: VReg,
    /// The input's index in the pool.
    pub input: u32,
    /// The input after it would do too.
    pub commutes: bool,
    pub position: u32,
    pub frequency: f32,
}

/// Two values that need a move unless they are in one place.
#[derive(Clone, Copy)]
pub(super) struct Affinity {
    /// What that move costs for each run of the function.
    pub cost: f32,
    pub from: VReg,
    /// A value that would do in place of `from`.
    pub or_from: Option<VReg>,
    pub to: VReg,
}

#[derive(Default)]
pub(super) struct Survey {
    pub lives: Lives,
    pub demands: Demands,
    /// For each instruction.
    pub shapes: Vec<Shape>,
    pub crossings: Crossings,
    /// From the last to the first.
    pub ties: Vec<Tie>,
    pub affinities: Vec<Affinity>,
    /// The instructions that have a run of registers, each after how often it runs.
    pub with_runs: Vec<(f32, Inst)>,
    /// The headers of the loops, from the last to the first.
    pub headers: Vec<BlockId>,
    pub arrivals: Arrivals,
    /// For each block, whether a back edge leads over it.
    pub is_in_cycle: IdVec<BlockId, bool>,
    /// What any instruction but a tail call destroys besides its results.
    pub clobbered: Units,
    /// The operands of each tail call, in the order of the pool.
    pub tail_calls: Vec<List>,
}

/// The values that are used outside the blocks that define them, and where.
#[derive(Default)]
pub(super) struct Crossings {
    pub globals: Vec<VReg>,
    pub mentions: Vec<Mention>,
}

impl Crossings {
    /// Notes the last place in a block that names a value, and where its segment ends if it dies there.
    #[inline(always)]
    fn open(&mut self, life: &mut Life, vreg: VReg, block: BlockId, operand: u32, end: u32) {
        if life.block != BlockId::NONE {
            self.keep_mention(life, vreg);
        }
        life.block = block;
        life.last_operand = operand;
        life.span.end = end;
    }

    #[inline(always)]
    fn keep_mention(&mut self, life: &mut Life, vreg: VReg) {
        if life.kind == Kind::Local {
            life.kind = Kind::Global;
            self.globals.push(vreg);
        }
        let next = std::mem::replace(&mut life.mentions, self.mentions.len() as u32);
        self.mentions.push(Mention { block: life.block, last_operand: life.last_operand, end: life.span.end, next });
    }
}

/// The edges into each block, as linked lists.
#[derive(Default)]
pub(super) struct Arrivals {
    first: IdVec<BlockId, u32>,
    /// For each edge, where it comes from and the next in its list.
    links: Vec<(BlockId, u32)>,
}

impl Arrivals {
    /// The edges into a block, each with the block that it comes from, from the earliest of those.
    #[inline]
    pub fn of(&self, block: BlockId) -> impl Iterator<Item = (EdgeId, BlockId)> {
        let mut next = self.first[block];
        std::iter::from_fn(move || {
            let edge = EdgeId(next);
            let &(from, after) = self.links.get(edge.index())?;
            next = after;
            Some((edge, from))
        })
    }
}

/// Where the survey is.
#[derive(Clone, Copy)]
struct Spot {
    block: BlockId,
    position: u32,
    frequency: f32,
}

impl Survey {
    pub fn run(&mut self, function: &mut Function, target: &Tables) {
        self.reset(function);
        let mut earliest_head = BlockId::NONE;
        for block in function.blocks.ids().rev() {
            if function.blocks[block].heads.is_some() {
                self.headers.push(block);
            }
            earliest_head = earliest_head.min(self.edges(function, block));
            self.instructions(function, block, earliest_head <= block, target);
            self.parameters(function, block);
        }
        self.demands.complete(0);
        self.tail_calls.sort_unstable_by_key(|operands| operands.start);
    }

    fn reset(&mut self, function: &Function) {
        self.lives.reset(function);
        self.demands.reset(function_end(function));
        self.shapes.resize(function.insts.len(), Shape::default());
        self.crossings.globals.clear();
        self.crossings.mentions.clear();
        self.is_in_cycle.resize(function.blocks.len(), false);
        self.ties.clear();
        self.affinities.clear();
        self.with_runs.clear();
        self.headers.clear();
        self.clobbered = 0;
        self.tail_calls.clear();
        self.arrivals.first.reset(function.blocks.len(), NONE);
        self.arrivals.links.resize(function.edges.len(), (BlockId::NONE, NONE));
    }

    /// Notes the edges out of a block, and returns the earliest block that they lead to.
    #[inline]
    fn edges(&mut self, function: &Function, block: BlockId) -> BlockId {
        let end = block_end(function, block);
        let mut earliest = BlockId::NONE;
        for id in function.blocks[block].edges.ids::<EdgeId>().rev() {
            let edge = &function.edges[id];
            let next = std::mem::replace(&mut self.arrivals.first[edge.to], id.0);
            self.arrivals.links[id.index()] = (block, next);
            earliest = earliest.min(edge.to);
            if edge.args.is_empty() {
                continue;
            }
            let params = &function.values[function.blocks[edge.to].params.range()];
            for (&from, &to) in function.values[edge.args.range()].iter().zip(params) {
                let life = &mut self.lives.all[from];
                // The walk learns of next uses from operands, so this must not hide one.
                if life.next_use == FAR {
                    life.next_use = end;
                }
                if life.kind == Kind::Made {
                    continue;
                }
                if life.block != block {
                    self.crossings.open(life, from, block, NONE, end);
                }
                life.is_on_edge = true;
                life.weight += ARGUMENT_WEIGHT * edge.frequency;
                self.affinities.push(Affinity { cost: EDGE_MOVE_COST * edge.frequency, from, or_from: None, to });
            }
        }
        earliest
    }

    #[inline]
    fn parameters(&mut self, function: &Function, block: BlockId) {
        let start = block_start(function, block);
        for &param in &function.values[function.blocks[block].params.range()] {
            let life = &mut self.lives.all[param];
            if life.block != block {
                self.crossings.open(life, param, block, NONE, start + 1);
            }
            life.span.start = start;
            life.is_on_edge = true;
            life.is_carried = true;
        }
    }

    #[inline(never)]
    fn instructions(&mut self, function: &mut Function, block: BlockId, is_in_cycle: bool, target: &Tables) {
        let Block { insts, frequency, .. } = function.blocks[block];
        self.is_in_cycle[block] = is_in_cycle;
        for index in insts.range().rev() {
            let spot = Spot { block, position: position(block, index), frequency };
            let inst = &(*function.insts)[index];
            let operands = &mut function.operands[inst.operands.range()];
            let census = note_operands(operands, inst.operands.start, spot, &mut self.lives.all, &mut self.crossings);
            let mut shape = census.shape(inst, operands, target);
            match shape.form {
                Form::NoResult => {}
                Form::Result if shape.inputs & 0b10 == 0 => {}
                Form::Result => self.wish(operands, shape),
                Form::Tied => self.tie(operands, inst.operands.start, 1, shape.commutes, spot),
                Form::Fixed | Form::Other => {
                    shape.form = self.constraints(function, inst, shape.commutes, spot, target)
                }
            }
            self.shapes[index] = shape;
        }
    }

    /// The short encodings of many processors have one field for the result and the first input.
    #[inline]
    fn wish(&mut self, operands: &[Operand], shape: Shape) {
        let [Operand::Virtual(result), Operand::Virtual(first), others @ ..] = operands else { return };
        let input = match others {
            [Operand::Virtual(second), ..] if shape.commutes && !first.dies => second,
            _ => first,
        };
        if input.dies {
            self.lives.all[result.vreg].source = input.vreg;
            self.lives.all[input.vreg].sink = result.vreg;
        }
    }

    /// Notes the input at `number`, of operands that start at `first` in the pool.
    #[inline(never)]
    fn tie(&mut self, operands: &[Operand], first: u32, number: usize, commutes: bool, spot: Spot) {
        let Operand::Virtual(Virtual { vreg: tied, constraint: Constraint::Tied(result), .. }) = operands[number]
        else {
            return;
        };
        let Operand::Virtual(result) = operands[usize::from(result)] else { return };
        let Spot { position, frequency, .. } = spot;
        if result.role == Role::Def {
            self.ties.push(Tie { result: result.vreg, input: first + number as u32, commutes, position, frequency });
        }
        // The other inputs cannot share a register with a result that starts as a copy.
        for other in &operands[if commutes { 3 } else { 0 }..] {
            if let Operand::Virtual(other) = other
                && other.role == Role::Use
                && other.vreg != tied
                && !matches!(other.constraint, Constraint::Tied(_))
            {
                self.outlast(other.vreg, position);
            }
        }
    }

    /// Keeps an input live until the results of its instruction are.
    #[inline]
    fn outlast(&mut self, vreg: VReg, position: u32) {
        let span = &mut self.lives.all[vreg].span;
        span.end = span.end.max(position + 1);
    }

    /// Notes what an instruction that is not plain asks for, and returns its form.
    #[inline(never)]
    fn constraints(&mut self, function: &Function, inst: &Inst, commutes: bool, spot: Spot, target: &Tables) -> Form {
        let operands = function.operands_of(inst);
        let mut form = Form::Fixed;
        for (number, operand) in operands.iter().enumerate() {
            let Operand::Virtual(operand) = operand else { continue };
            let life = &mut self.lives.all[operand.vreg];
            life.span.start -= u32::from(operand.role == Role::EarlyDef);
            if let Constraint::Fixed(reg) = operand.constraint {
                life.add_hint(reg, spot.frequency);
                continue;
            }
            form = Form::Other;
            match operand.constraint {
                Constraint::Class(_) | Constraint::Fixed(_) | Constraint::Anywhere => {}
                Constraint::Tied(_) => self.tie(operands, inst.operands.start, number, commutes && number == 1, spot),
                // What a runtime reads during a call cannot share a slot with a pointer that it moves.
                Constraint::Slot => self.outlast(operand.vreg, spot.position),
                Constraint::InPlace { registers } if operand.role == Role::Def => life.stays_in_slot |= !registers,
                Constraint::InPlace { .. } => {
                    if let Operand::Virtual(Virtual { vreg: to, role: Role::Def, .. }) = operands[number + 1]
                        && life.kind != Kind::Made
                    {
                        let cost = RELOCATION_COST * spot.frequency;
                        self.affinities.push(Affinity { cost, from: operand.vreg, or_from: None, to });
                    }
                }
            }
        }
        let clobbers = function.clobbers(inst, target);
        match inst.flow {
            Flow::TailCall(_) => self.tail_calls.push(inst.operands),
            _ => self.clobbered |= clobbers,
        }
        match (inst.flow, inst.op) {
            (Flow::Call(_), _) if clobbers != 0 => self.demands.add_call(clobbers, spot.position, spot.frequency),
            // Nothing is live there but the arguments.
            (Flow::TailCall(_), _) => {}
            (_, MachineOp::Inst(_) | MachineOp::Assembly) => {
                self.demands.add(operands, clobbers, spot.position, spot.frequency, target);
                if matches!(inst.op, MachineOp::Inst(opcode) if target.instruction(opcode).has_runs) {
                    self.with_runs.push((spot.frequency, *inst));
                }
            }
            _ => {}
        }
        match inst.flow {
            Flow::Call(transfer) if function.transfers[transfer as usize].site.is_some() => Form::Other,
            Flow::Assembly(_) => Form::Other,
            _ => form,
        }
    }
}

/// A count of an instruction's operands.
#[derive(Clone, Copy)]
struct Census {
    /// A bit for each of the first that is a value.
    values: u32,
    /// How many are results, with an early one counting twice.
    results: u32,
    /// How many ask for more than a class.
    constrained: u32,
}

/// Passes the operands of one instruction, which start at `first` in the pool.
#[inline(always)]
fn note_operands(
    operands: &mut [Operand],
    first: u32,
    spot: Spot,
    lives: &mut [Life],
    crossings: &mut Crossings,
) -> Census {
    let mut census = Census { values: 0, results: 0, constrained: 0 };
    for (number, operand) in operands.iter_mut().enumerate().rev() {
        census.values <<= 1;
        let Operand::Virtual(operand) = operand else { continue };
        census.values |= 1;
        census.constrained += u32::from(!matches!(operand.constraint, Constraint::Class(_)));
        census.results += match operand.role {
            Role::Use => 0,
            Role::Def => 1,
            Role::EarlyDef => 2,
        };
        let mut life = &mut lives[operand.vreg.index()];
        if life.kind == Kind::Alias {
            operand.vreg = life.root;
            life = &mut lives[operand.vreg.index()];
        }
        life.weight += spot.frequency;
        // The definition is met last, and so has the last word.
        life.span.start = spot.position;
        operand.next_use = std::mem::replace(&mut life.next_use, spot.position);
        if life.block == spot.block {
            continue;
        }
        if life.kind != Kind::Made {
            let end = spot.position + u32::from(operand.role != Role::Use);
            crossings.open(life, operand.vreg, spot.block, first + number as u32, end);
            operand.dies = true;
        } else if operand.next_use == FAR {
            // A constant is worth keeping for any later use.
            life.last_operand = first + number as u32;
            operand.dies = true;
        }
    }
    census
}

impl Census {
    /// The shape of the instruction. If its form is not plain, it is `Other` so far.
    #[inline(always)]
    fn shape(self, inst: &Inst, operands: &[Operand], target: &Tables) -> Shape {
        let MachineOp::Inst(opcode) = inst.op else { return Shape::default() };
        let instruction = target.instruction(opcode);
        let commutes = instruction.commutable & (self.values & 0b111 == 0b111);
        let is_special = (inst.flow != Flow::Plain)
            | (instruction.clobbers != 0)
            | instruction.has_runs
            | (operands.len() > u16::BITS as usize);
        let form = match (self.results, self.constrained, operands) {
            _ if is_special => Form::Other,
            (0, 0, _) => Form::NoResult,
            (1, 0, [Operand::Virtual(Virtual { role: Role::Def, .. }), ..]) => Form::Result,
            (1, 1, [Operand::Virtual(_), Operand::Virtual(Virtual { constraint: Constraint::Tied(0), .. }), ..]) => {
                Form::Tied
            }
            _ => Form::Other,
        };
        Shape { form, commutes, inputs: (self.values & !self.results) as u16 }
    }
}
