//! Forms bundles by percolation (Nicolau, 1985).
//!
//! The bundles so far are a whole program. Each instruction is put after them, and then rises: into the last bundle,
//! above it, into the one before, and so on. Each such step keeps the meaning by itself, and may change its form:
//!
//! - Beside the copy that writes one of its inputs, it reads what the copy reads.
//! - Beside any other such writer it must become a variant that takes the new value, and can rise no further.
//! - Beside a branch it must be harmless where that leads, or else become a variant with the opposite guard.
//!
//! It stays in the earliest bundle that has room for it.

use super::depend::Tie;
use super::issued::{Issued, Standing};
use super::node::{Kind, Line, Node, NodeId, Setting, Touch};
use super::order::Ranked;
use super::rename::{Renamings, Subject};
use crate::mir::{self, Function, Inst, Label, MachineOp};
use crate::tables::{Constraint, Machine, Opcode, OperandKind, Places, Reg, Role};
use smallvec::SmallVec;
use std::sync::Arc;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Member, Packer, Shape, Test, Variants, Wish};
use tablesmith_mc::id::IdVec;

/// An instruction rises through at most so many bundles. Most are held within two or three.
const REACH: usize = 12;

/// A new register for a result is one that so many bundles before its own do not use.
const RENAMING_REACH: usize = 3;

/// The half-words that are allowed for an instruction in the distance of a branch. Most end up with two or fewer.
/// If a distance turns out longer than its bundle has room for, `mc` finds a way round.
const HALF_WORDS_EACH: i64 = 3;
/// So many instructions are allowed for a pinned macro, and for a statement of inline assembly.
const IN_A_MACRO: i64 = 8;
const IN_ASSEMBLY: i64 = 256;

/// What is worked out once for a target.
pub(super) struct Tools {
    pub packer: Arc<Packer<'static>>,
    pub variants: Variants<'static>,
}

impl Tools {
    pub fn new(machine: &'static Machine<'static>) -> Self {
        let bundling = machine.language.bundling.expect("a target that forms bundles keeps its language");
        Self { packer: Arc::new(Packer::new(machine, bundling)), variants: Variants::new(machine) }
    }
}

/// What an instruction has become at some height.
#[derive(Clone)]
struct Form {
    operands: SmallVec<[Operand; 6]>,
    wish: Wish,
    touch: Touch,
}

/// What a member has for the others of its bundle.
#[derive(Clone, Copy, PartialEq)]
enum Offer {
    Nothing,
    Result(Reg),
    Copy { to: Reg, from: Reg },
}

struct Placed {
    node: NodeId,
    second: Option<NodeId>,
    form: Form,
    member: Member,
    shape: Shape,
    offer: Offer,
    /// Where it may lead.
    exit: Option<Label>,
}

#[derive(Default)]
struct Bundle {
    members: SmallVec<[Placed; 4]>,
    reads: Places,
    writes: Places,
    /// That of its highest member.
    height: u16,
}

impl Bundle {
    fn add(&mut self, placed: Placed) {
        self.reads |= placed.form.touch.reads;
        self.writes |= placed.form.touch.writes;
        self.members.push(placed);
    }

    fn offers(&self) -> impl Iterator<Item = Offer> {
        self.members.iter().map(|placed| placed.offer)
    }
}

/// The memory that packing keeps from one function to the next.
#[derive(Default)]
pub(super) struct Packing {
    /// Those into which instructions can still rise.
    open: Vec<Bundle>,
    /// Where each label is at most, in bytes.
    offsets: IdVec<Label, i64>,
    renamings: Renamings,
}

struct Packers<'a> {
    function: &'a mut Function,
    line: &'a Line,
    ranked: &'a [Ranked],
    renamings: &'a mut Renamings,
    setting: &'a Setting<'a>,
    tools: &'a Tools,
    open: &'a mut Vec<Bundle>,
    issued: &'a mut Vec<Issued>,
}

fn allowance(node: &Node, function: &Function, setting: &Setting<'_>) -> i64 {
    let each = HALF_WORDS_EACH * i64::from(setting.target.machine.object.instruction_alignment) / 2;
    match node.kind {
        Kind::Label(_) => 0,
        Kind::Mark => function.operands_of(&node.inst).first().and_then(mir::Operand::imm).unwrap_or(0),
        Kind::Pinned => each * if node.inst.op == MachineOp::Assembly { IN_ASSEMBLY } else { IN_A_MACRO },
        _ => each,
    }
}

fn remade(function: &mut Function, node: &Node, opcode: Opcode, operands: &[Operand]) -> Inst {
    let made = function.make(MachineOp::Inst(opcode), operands.iter().map(|&operand| operand.into()), node.inst.at);
    Inst { flow: node.inst.flow, ..made }
}

impl Packing {
    pub fn run(
        &mut self,
        function: &mut Function,
        (line, ranked): (&Line, &[Ranked]),
        setting: &Setting<'_>,
        tools: &Tools,
        issued: &mut Vec<Issued>,
    ) {
        self.offsets.reset(line.uses.len(), 0);
        let mut offset = 0;
        for node in line.nodes.iter() {
            if let Kind::Label(label) = node.kind {
                self.offsets[label] = offset;
            }
            offset += allowance(node, function, setting);
        }
        let word = i64::from(setting.target.machine.object.instruction_alignment);
        self.renamings.start(line, ranked);
        let mut packers = Packers {
            function,
            line,
            ranked,
            renamings: &mut self.renamings,
            setting,
            tools,
            open: &mut self.open,
            issued,
        };
        let mut offset = 0;
        for (place, rank) in ranked.iter().enumerate() {
            let node = &line.nodes[rank.node];
            let distance = node.kind.destination().map_or(0, |label| (self.offsets[label] - offset) / word * word);
            packers.add(place, distance);
            offset += allowance(node, packers.function, setting);
        }
        packers.close(0);
    }
}

impl Packers<'_> {
    fn add(&mut self, place: usize, distance: i64) {
        let id = self.ranked[place].node;
        let node = &self.line.nodes[id];
        if node.kind != Kind::Plain && !node.kind.is_control() {
            self.close(0);
            return self.issued.push(Issued::as_it_was(self.line, id, Standing::First));
        }
        let form = self.first_form(place, node, distance);
        if !self.place(place, &form) {
            self.close(0);
            let inst = remade(self.function, node, node.opcode(), &form.operands);
            self.issued.push(Issued { inst, ..Issued::as_it_was(self.line, id, Standing::First) });
        } else if node.kind != Kind::Plain && !(matches!(node.kind, Kind::Branch(_)) && node.rules.is_empty()) {
            self.close(0);
        } else if self.open.len() > 2 * REACH {
            self.close(REACH);
        }
    }

    /// Issues all bundles but the last so many.
    fn close(&mut self, kept: usize) {
        for bundle in self.open.drain(..self.open.len() - kept) {
            for (index, placed) in bundle.members.iter().enumerate() {
                let node = &self.line.nodes[placed.node];
                // One that is alone has never risen, and `mc` can lengthen it in more ways as it was.
                let inst = match bundle.members.len() {
                    1 => remade(self.function, node, node.opcode(), &placed.form.operands),
                    _ => remade(self.function, node, placed.member.opcode, &placed.member.operands),
                };
                let standing = if index == 0 { Standing::First } else { Standing::Joined };
                self.issued.push(Issued { inst, node: placed.node, second: placed.second, standing });
            }
        }
    }

    fn first_form(&mut self, place: usize, node: &Node, distance: i64) -> Form {
        let own = self.setting.target.instruction(node.opcode()).operands.len();
        let operand = |&operand: &mir::Operand| match operand {
            mir::Operand::Label(label) => Operand::Label(label, distance),
            other => other.into(),
        };
        let operands = self.function.operands_of(&node.inst)[..own].iter().map(operand).collect();
        let mut form = Form { operands, wish: Wish::default(), touch: node.touch };
        if self.renamings.apply(place, node, &mut form.operands, self.setting) {
            form.touch = self.setting.retouch(node, &form.operands);
        }
        form
    }

    /// Says whether any bundle can hold it.
    fn place(&mut self, place: usize, form: &Form) -> bool {
        let rank = self.ranked[place];
        let Some(alone) = self.realize(rank.node, form.clone()) else { return false };
        if self.fuse(&alone) {
            return true;
        }
        let mut best = self.rise(rank, alone);
        let is_urgent = best.0 + usize::from(rank.height) >= self.open.len();
        if is_urgent && best.0 != 0 && self.line.nodes[rank.node].kind == Kind::Plain {
            self.try_renaming(place, form, &mut best);
        }
        let (index, placed) = best;
        if index == self.open.len() {
            self.open.push(Bundle::default());
        }
        self.open[index].height = self.open[index].height.max(rank.height);
        self.open[index].add(placed);
        true
    }

    /// Takes another register for the result, if the instruction then comes to an earlier bundle than `best`.
    fn try_renaming(&mut self, place: usize, form: &Form, best: &mut (usize, Placed)) {
        let rank = self.ranked[place];
        let in_use = |bundle: &Bundle| {
            let exits = bundle.members.iter().filter_map(|placed| placed.exit);
            exits.fold(bundle.reads | bundle.writes, |all, label| all | self.line.live_at[label])
        };
        let near = self.open[best.0.saturating_sub(RENAMING_REACH)..].iter();
        let avoided = near.map(in_use).fold(Places::NONE, |all, own| all | own);
        if !avoided.meets(form.touch.writes) {
            return;
        }
        let subject = Subject { function: self.function, line: self.line, ranked: self.ranked, setting: self.setting };
        let Some(renaming) = self.renamings.propose(subject, place, avoided.units) else { return };
        let mut form = form.clone();
        form.operands[0] = Operand::Reg(renaming.to);
        form.touch = self.setting.retouch(&self.line.nodes[rank.node], &form.operands);
        if let Some(renamed) = self.realize(rank.node, form).map(|alone| self.rise(rank, alone))
            && renamed.0 < best.0
        {
            self.renamings.adopt(renaming);
            *best = renamed;
        }
    }

    /// The best bundle for an instruction, which may be a new one, and what it is there.
    fn rise(&self, rank: Ranked, alone: Placed) -> (usize, Placed) {
        let node = &self.line.nodes[rank.node];
        // The bundles that it could be in, from the last.
        let mut heights = SmallVec::<[(usize, Form); 4]>::new();
        let reach = if node.kind == Kind::Plain { REACH } else { 1 };
        for (index, bundle) in self.open.iter().enumerate().rev().take(reach) {
            let after = heights.last().map_or(&alone.form, |last| &last.1);
            let Some(within) = self.enter(bundle, node, after) else { break };
            let is_held = self.is_held_by(bundle, &within);
            heights.push((index, within));
            if is_held {
                break;
            }
        }
        // A later bundle may spare a stall, and costs nothing if some other chain ends no sooner than that from here.
        let ends = self.open.iter().enumerate().map(|(index, bundle)| index + usize::from(bundle.height));
        let horizon = if heights.len() > 1 { ends.max() } else { None };
        let is_calm = |(index, form): &&(usize, Form)| {
            Some(index + usize::from(rank.height)) <= horizon && !self.stalls(*index, form)
        };
        let calm = heights.iter().rev().filter(is_calm);
        let mut all = calm.chain(heights.iter().rev().filter(|each| !is_calm(each)));
        let found = all.find_map(|(index, form)| {
            let is_same = form.wish == Wish::default() && form.operands == alone.form.operands;
            let changed = if is_same { None } else { Some(self.realize(rank.node, form.clone())?) };
            let placed = changed.as_ref().unwrap_or(&alone);
            // An extending word for a variant costs more than its rising gains.
            let is_as_short = placed.shape.words <= alone.shape.words;
            (is_as_short && self.has_room(&self.open[*index], placed)).then_some((*index, changed))
        });
        let (index, changed) = found.unwrap_or((self.open.len(), None));
        (index, changed.unwrap_or(alone))
    }

    /// The instruction for a form, if the target has one.
    fn realize(&self, id: NodeId, form: Form) -> Option<Placed> {
        let node = &self.line.nodes[id];
        let Tools { packer, variants } = self.tools;
        let plain = Member::as_encoded(packer.machine(), node.opcode(), form.operands.to_vec(), 0);
        let shaped = |member: Member| packer.shape(&member).map(|shape| (member, shape));
        // Even with nothing to wish for, a variant may reach further or have more ways to be shortened.
        let variant = variants.of(&[&plain], form.wish).find_map(shaped);
        let (member, shape) = variant.or_else(|| (form.wish == Wish::default()).then_some(plain).and_then(shaped))?;
        let first = self.setting.target.instruction(node.opcode()).operands.first();
        let has_result = first.is_some_and(|info| matches!(info.kind, OperandKind::Reg(Role::Def, _)));
        let offer = match form.operands[..] {
            _ if form.wish.guard.is_some() || !has_result || !node.conduct.forwards => Offer::Nothing,
            [Operand::Reg(to), Operand::Reg(from)] if node.conduct.is_copy && form.wish.fresh == 0 => {
                Offer::Copy { to, from }
            }
            [Operand::Reg(result), ..] => Offer::Result(result),
            _ => Offer::Nothing,
        };
        Some(Placed { node: id, second: None, form, member, shape, offer, exit: node.kind.destination() })
    }

    fn has_room(&self, bundle: &Bundle, placed: &Placed) -> bool {
        // Of two branches the first counts, and of two stores the second.
        let keeps_order = |earlier: &Placed| {
            let is_needed = earlier.exit.is_some() && self.line.nodes[placed.node].kind.is_control()
                || self.setting.tie_besides_registers(&earlier.form.touch, &placed.form.touch) == Tie::InOrder;
            !is_needed || placed.shape.issue.keeps_order_with.meets(earlier.shape.issue.traits)
        };
        let all: SmallVec<[_; 8]> =
            bundle.members.iter().chain([placed]).map(|each| (&each.member, each.shape)).collect();
        // An assembler cannot know how far a symbol is, and may want a word more for a jump to one.
        let is_rigid = self.line.nodes[placed.node].kind == Kind::Exit
            && placed.member.operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)));
        bundle.members.iter().all(keeps_order) && self.tools.packer.admits(&all, is_rigid)
    }

    /// Whether a form would wait in a bundle for the result of an earlier one.
    fn stalls(&self, index: usize, form: &Form) -> bool {
        let is_late = |placed: &Placed, distance: usize| {
            usize::from(self.line.nodes[placed.node].conduct.latency) > distance
                && placed.form.touch.writes.meets(form.touch.reads)
        };
        let mut earlier = self.open[..index].iter().rev().take(REACH).zip(1..);
        self.setting.table.has_stalls
            && earlier.any(|(bundle, distance)| bundle.members.iter().any(|placed| is_late(placed, distance)))
    }

    /// The form in a bundle of an instruction that has some form just after it.
    fn enter(&self, bundle: &Bundle, node: &Node, after: &Form) -> Option<Form> {
        if bundle.writes.meets(after.touch.writes | node.implied) {
            return None;
        }
        let mut form = after.clone();
        if bundle.writes.meets(form.touch.reads) {
            self.take_inputs(bundle, node, &mut form)?;
        }
        for placed in bundle.members.iter().rev() {
            if let Some(label) = placed.exit
                && !self.setting.is_harmless(&form.touch, self.line.live_at[label])
            {
                let may_be_guarded = node.kind == Kind::Plain && !form.touch.is_frame_step && form.wish.guard.is_none();
                let test = Test::of(self.tools.packer.machine(), placed.member.opcode, &placed.member.operands);
                let test = test.filter(|_| may_be_guarded && self.tools.variants.has_any(node.opcode()))?;
                form.wish.guard = Some(Test { is_negated: !test.is_negated, ..test });
                form.touch.reads |= self.setting.places(test.register);
            }
            let hides_rules = node.kind == Kind::Call && !self.line.nodes[placed.node].rules.is_empty();
            if hides_rules || self.setting.tie_besides_registers(&placed.form.touch, &form.touch) == Tie::After {
                return None;
            }
        }
        Some(form)
    }

    /// Makes a form get within a bundle what it would have read after it.
    fn take_inputs(&self, bundle: &Bundle, node: &Node, form: &mut Form) -> Option<()> {
        let setting = self.setting;
        let is_given =
            |reg| bundle.offers().any(|offer| matches!(offer, Offer::Result(to) | Offer::Copy { to, .. } if to == reg));
        if form.touch.is_frame_step {
            return None;
        }
        for (index, info) in setting.target.instruction(node.opcode()).operands.iter().enumerate() {
            let OperandKind::Reg(Role::Use, constraint) = info.kind else { continue };
            let Operand::Reg(reg) = form.operands[index] else { continue };
            if !bundle.writes.meets(setting.places(reg)) {
                continue;
            }
            let source = bundle.offers().find_map(|offer| match (offer, constraint) {
                (Offer::Copy { to, from }, Constraint::Class(class)) if to == reg => {
                    setting.target.class(class).members.contains(from).then_some(from)
                }
                _ => None,
            });
            match source.filter(|_| !self.has_early_result(node)) {
                Some(from) => form.operands[index] = Operand::Reg(from),
                None if is_given(reg) && self.tools.variants.has_any(node.opcode()) => form.wish.fresh |= 1 << index,
                None => return None,
            }
        }
        form.touch = setting.retouch(node, &form.operands);
        // A base that is new is not what the other members mean by that register.
        if let Some(access) = &mut form.touch.access
            && node.conduct.extent.is_some_and(|extent| form.wish.fresh >> extent.base & 1 != 0)
        {
            access.span = None;
        }
        if let Some(test) = &mut form.wish.guard {
            form.touch.reads |= setting.places(test.register);
            test.is_new = bundle.writes.meets(setting.places(test.register));
            if test.is_new && !is_given(test.register) {
                return None;
            }
        }
        Some(())
    }

    /// Such a one may not share a register with an input.
    fn has_early_result(&self, node: &Node) -> bool {
        let operands = self.setting.target.instruction(node.opcode()).operands;
        operands.iter().any(|info| matches!(info.kind, OperandKind::Reg(Role::EarlyDef, _)))
    }

    /// Whether a form that is in a bundle cannot be before it.
    fn is_held_by(&self, bundle: &Bundle, form: &Form) -> bool {
        let is_tied =
            |placed: &Placed| self.setting.tie_besides_registers(&placed.form.touch, &form.touch) != Tie::Free;
        form.wish.fresh != 0
            || form.wish.guard.is_some_and(|test| test.is_new)
            || bundle.reads.meets(form.touch.writes)
            || bundle.members.iter().any(is_tied)
    }

    /// Saves the last bundle if all that it has is the test of this branch, and the one before can take a variant that
    /// does both.
    fn fuse(&mut self, branch: &Placed) -> bool {
        let Some(fused) = self.fused(branch) else { return false };
        self.open.pop();
        self.open.last_mut().expect("it has the room").add(fused);
        true
    }

    fn fused(&self, branch: &Placed) -> Option<Placed> {
        let node = &self.line.nodes[branch.node];
        let Kind::Branch(label) = node.kind else { return None };
        let [.., before, last] = &self.open[..] else { return None };
        let [test] = &last.members[..] else { return None };
        let tester = &self.line.nodes[test.node];
        let between = test.form.touch.writes;
        if branch.form.touch.reads != between
            || between.meets(node.live | self.line.live_at[label] | self.setting.always_live)
            || tester.kind != Kind::Plain
            || before.members.iter().any(|placed| placed.exit.is_some())
        {
            return None;
        }
        let Tools { packer, variants } = self.tools;
        let unwritten = Touch { writes: Places::NONE, ..test.form.touch };
        let mut form = self.enter(before, tester, &Form { touch: unwritten, ..test.form.clone() })?;
        form.touch.writes = node.touch.writes;
        let first = Member::new(tester.opcode(), form.operands.to_vec(), 0);
        let second = Member::new(node.opcode(), branch.form.operands.to_vec(), 0);
        let (member, shape) = variants
            .of(&[&first, &second], form.wish)
            .find_map(|member| packer.shape(&member).map(|shape| (member, shape)))?;
        let fused = Placed {
            node: test.node,
            second: Some(branch.node),
            form,
            member,
            shape,
            offer: Offer::Nothing,
            exit: Some(label),
        };
        (!before.writes.meets(node.touch.writes) && self.has_room(before, &fused)).then_some(fused)
    }
}
