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
use super::realize::Realizer;
use super::rename::{Renamings, Subject};
use crate::mir::{self, Function, Inst, Label, MachineOp};
use crate::tables::{Constraint, Opcode, OperandKind, Places, Reg, Role};
use smallvec::SmallVec;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Few, Test, Wish};
use tablesmith_mc::id::{IdVec, List};
use tablesmith_mc::memo::{Known, Members};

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

/// What is remembered of a target's members.
pub(super) struct Tools<'a> {
    pub realizer: &'a mut Realizer,
    pub members: &'a mut Members,
}

/// What an instruction has become at some height.
struct Form {
    operands: SmallVec<[Operand; 6]>,
    wish: Wish,
    touch: Touch,
}

impl Clone for Form {
    /// The derived one would copy the operands one by one.
    fn clone(&self) -> Self {
        Self { operands: SmallVec::from_slice(&self.operands), ..*self }
    }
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
    member: Known,
    offer: Offer,
    /// Where it may lead.
    exit: Option<Label>,
}

#[derive(Default)]
struct Bundle {
    members: Vec<Placed>,
    reads: Places,
    writes: Places,
    /// That of its highest member.
    height: u16,
    /// That of its slowest.
    latency: u8,
}

impl Bundle {
    #[inline]
    fn add(&mut self, placed: Placed, line: &Line) {
        self.latency = self.latency.max(line.nodes[placed.node].conduct.latency);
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
    /// The emptied lists of earlier ones.
    spare: Vec<Vec<Placed>>,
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
    realizer: &'a mut Realizer,
    members: &'a mut Members,
    open: &'a mut Vec<Bundle>,
    spare: &'a mut Vec<Vec<Placed>>,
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

#[inline]
fn remade(function: &mut Function, node: &Node, opcode: Opcode, operands: impl Iterator<Item = Operand>) -> Inst {
    let start = function.operands.len();
    for operand in operands {
        function.operands.push(operand.into());
    }
    Inst { op: MachineOp::Inst(opcode), operands: List::new(start, function.operands.len()), ..node.inst }
}

impl Packing {
    pub fn run(
        &mut self,
        function: &mut Function,
        (line, ranked): (&Line, &[Ranked]),
        setting: &Setting<'_>,
        tools: Tools<'_>,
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
            realizer: tools.realizer,
            members: tools.members,
            open: &mut self.open,
            spare: &mut self.spare,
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
        let Some(member) = self.realize(id, &form) else {
            // No bundle can hold it.
            self.close(0);
            let inst = remade(self.function, node, node.opcode(), form.operands.iter().copied());
            return self.issued.push(Issued { inst, ..Issued::as_it_was(self.line, id, Standing::First) });
        };
        self.place(place, self.placed(id, form, member));
        if node.kind != Kind::Plain && !(matches!(node.kind, Kind::Branch(_)) && node.rules.is_empty()) {
            self.close(0);
        } else if self.open.len() > 2 * REACH {
            self.close(REACH);
        }
    }

    /// Issues all bundles but the last so many.
    fn close(&mut self, kept: usize) {
        for Bundle { mut members, .. } in self.open.drain(..self.open.len() - kept) {
            for (index, placed) in members.iter().enumerate() {
                let node = &self.line.nodes[placed.node];
                // One that is alone has never risen, and `mc` can lengthen it in more ways as it was.
                let inst = if members.len() == 1 {
                    remade(self.function, node, node.opcode(), placed.form.operands.iter().copied())
                } else {
                    self.members.expected.push_back(placed.member.id);
                    let seat = self.members.seat(&placed.member);
                    remade(self.function, node, seat.unnamed().opcode, seat.operands())
                };
                let standing = if index == 0 { Standing::First } else { Standing::Joined };
                self.issued.push(Issued { inst, node: placed.node, second: placed.second, standing });
            }
            members.clear();
            self.spare.push(members);
        }
    }

    fn first_form(&mut self, place: usize, node: &Node, distance: i64) -> Form {
        let own = self.setting.target.instruction(node.opcode()).operands.len();
        let mut form = Form { operands: SmallVec::new(), wish: Wish::default(), touch: node.touch };
        for &operand in &self.function.operands_of(&node.inst)[..own] {
            form.operands.push(match operand {
                mir::Operand::Label(label) => Operand::Label(label, distance),
                other => other.into(),
            });
        }
        if self.renamings.apply(place, node, &mut form.operands, self.setting) {
            form.touch = self.setting.retouch(node, &form.operands);
        }
        form
    }

    fn place(&mut self, place: usize, alone: Placed) {
        let rank = self.ranked[place];
        if self.fuse(&alone) {
            return;
        }
        let (mut index, mut changed) = self.rise(rank, &alone);
        let is_urgent = index + usize::from(rank.height) >= self.open.len();
        if is_urgent
            && index != 0
            && self.line.nodes[rank.node].kind == Kind::Plain
            && let Some((earlier, renamed)) = self.try_renaming(place, &alone.form, index)
        {
            index = earlier;
            changed = Some(renamed);
        }
        if index == self.open.len() {
            self.open.push(Bundle { members: self.spare.pop().unwrap_or_default(), ..Bundle::default() });
        }
        let bundle = &mut self.open[index];
        bundle.height = bundle.height.max(rank.height);
        match changed {
            Some(changed) => bundle.add(changed, self.line),
            None => bundle.add(alone, self.line),
        }
    }

    /// Takes another register for the result, if the instruction then comes to an earlier bundle than `best`.
    fn try_renaming(&mut self, place: usize, form: &Form, best: usize) -> Option<(usize, Placed)> {
        let rank = self.ranked[place];
        let in_use = |bundle: &Bundle| {
            let exits = bundle.members.iter().filter_map(|placed| placed.exit);
            exits.fold(bundle.reads | bundle.writes, |all, label| all | self.line.live_at[label])
        };
        let near = self.open[best.saturating_sub(RENAMING_REACH)..].iter();
        let avoided = near.map(in_use).fold(Places::NONE, |all, own| all | own);
        if !avoided.meets(form.touch.writes) {
            return None;
        }
        let subject = Subject { function: self.function, line: self.line, ranked: self.ranked, setting: self.setting };
        let renaming = self.renamings.propose(subject, place, avoided.units)?;
        let mut form = form.clone();
        form.operands[0] = Operand::Reg(renaming.to);
        form.touch = self.setting.retouch(&self.line.nodes[rank.node], &form.operands);
        let member = self.realize(rank.node, &form)?;
        let renamed = self.placed(rank.node, form, member);
        let (index, changed) = self.rise(rank, &renamed);
        if index >= best {
            return None;
        }
        self.renamings.adopt(renaming);
        Some((index, changed.unwrap_or(renamed)))
    }

    /// The best bundle for an instruction, which may be a new one, and what it is there if that is not as it is alone.
    fn rise(&mut self, rank: Ranked, alone: &Placed) -> (usize, Option<Placed>) {
        let node = &self.line.nodes[rank.node];
        // The forms that it takes on the way, each after the last bundle in which it has that.
        let mut changes = SmallVec::<[(usize, Form); 2]>::new();
        // It could be in each bundle from this one on.
        let mut highest = self.open.len();
        let reach = if node.kind == Kind::Plain { REACH } else { 1 };
        for (index, bundle) in self.open.iter().enumerate().rev().take(reach) {
            let mut changed = None;
            let after = changes.last().map_or(&alone.form, |last| &last.1);
            if self.enter(bundle, node, after, &mut changed).is_none() {
                break;
            }
            let is_held = self.is_held_by(bundle, changed.as_ref().unwrap_or(after));
            if let Some(form) = changed {
                changes.push((index, form));
            }
            highest = index;
            if is_held {
                break;
            }
        }
        let form_at = |index: usize| changes.iter().rfind(|change| change.0 >= index).map(|change| &change.1);
        let heights = highest..self.open.len();
        // A later bundle may spare a stall, and costs nothing if some other chain ends no sooner than that from here.
        let ends = self.open.iter().enumerate().map(|(index, bundle)| index + usize::from(bundle.height));
        let horizon = if heights.len() > 1 { ends.max() } else { None };
        // A bit for each height that has been tried since it is calm.
        let mut tried = 0_u32;
        for index in heights.clone().take_while(|index| Some(index + usize::from(rank.height)) <= horizon) {
            if !self.stalls(index, form_at(index).unwrap_or(&alone.form)) {
                tried |= 1 << (index - highest);
                if let Some(changed) = self.try_bundle(index, alone, form_at(index)) {
                    return (index, changed);
                }
            }
        }
        for index in heights.filter(|index| tried >> (index - highest) & 1 == 0) {
            if let Some(changed) = self.try_bundle(index, alone, form_at(index)) {
                return (index, changed);
            }
        }
        (self.open.len(), None)
    }

    /// If a bundle has room for an instruction, what that is there if it is not as it is alone.
    #[inline]
    fn try_bundle(&mut self, index: usize, alone: &Placed, form: Option<&Form>) -> Option<Option<Placed>> {
        let Some(form) = form.filter(|form| form.wish != Wish::default() || form.operands != alone.form.operands)
        else {
            return self.has_room(&self.open[index], alone).then_some(None);
        };
        let member = self.realize(alone.node, form)?;
        // An extending word for a variant costs more than its rising gains.
        if self.members.seat(&member).words() > self.members.seat(&alone.member).words() {
            return None;
        }
        let changed = self.placed(alone.node, form.clone(), member);
        self.has_room(&self.open[index], &changed).then_some(Some(changed))
    }

    /// The instruction for a form, if the target has one.
    fn realize(&mut self, id: NodeId, form: &Form) -> Option<Known> {
        self.realizer.single(self.members, (self.line.nodes[id].opcode(), &form.operands), form.wish)
    }

    #[inline]
    fn placed(&self, id: NodeId, form: Form, member: Known) -> Placed {
        let node = &self.line.nodes[id];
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
        Placed { node: id, second: None, form, member, offer, exit: node.kind.destination() }
    }

    fn has_room(&self, bundle: &Bundle, placed: &Placed) -> bool {
        let packer = &self.members.packer;
        let seat = self.members.seat(&placed.member);
        let seats = Few::of(bundle.members.iter().map(|each| self.members.seat(&each.member)).chain([seat]));
        let Some(seats) = seats.as_deref() else { return false };
        // Of two branches the first counts, and of two stores the second.
        let keeps_order = |earlier: &Placed| {
            let is_needed = earlier.exit.is_some() && self.line.nodes[placed.node].kind.is_control()
                || self.setting.tie_besides_registers(&earlier.form.touch, &placed.form.touch) == Tie::InOrder;
            let traits = || packer.issue(&self.members.seat(&earlier.member)).traits;
            !is_needed || packer.issue(&seat).keeps_order_with.meets(traits())
        };
        // An assembler cannot know how far a symbol is, and may want a word more for a jump to one.
        let is_rigid = self.line.nodes[placed.node].kind == Kind::Exit
            && seat.operands().any(|operand| matches!(operand, Operand::Symbol(..)));
        packer.admits(seats, is_rigid) && bundle.members.iter().all(keeps_order)
    }

    /// Whether a form would wait in a bundle for the result of an earlier one.
    fn stalls(&self, index: usize, form: &Form) -> bool {
        let is_late = |placed: &Placed, distance: usize| {
            usize::from(self.line.nodes[placed.node].conduct.latency) > distance
                && placed.form.touch.writes.meets(form.touch.reads)
        };
        let mut earlier = self.open[..index].iter().rev().take(REACH).zip(1..);
        self.setting.table.has_stalls
            && earlier.any(|(bundle, distance)| {
                usize::from(bundle.latency) > distance && bundle.members.iter().any(|placed| is_late(placed, distance))
            })
    }

    /// Finds the form in a bundle of an instruction that has some form just after it. If that is another, `changed`
    /// gets it.
    #[inline]
    fn enter(&self, bundle: &Bundle, node: &Node, after: &Form, changed: &mut Option<Form>) -> Option<()> {
        if bundle.writes.meets(after.touch.writes | node.implied) {
            return None;
        }
        if bundle.writes.meets(after.touch.reads) {
            self.take_inputs(bundle, node, changed.insert(after.clone()))?;
        }
        for placed in bundle.members.iter().rev() {
            if let Some(label) = placed.exit
                && !self.setting.is_harmless(&changed.as_ref().unwrap_or(after).touch, self.line.live_at[label])
            {
                self.guard(placed, node, changed.get_or_insert_with(|| after.clone()))?;
            }
            let touch = &changed.as_ref().unwrap_or(after).touch;
            let hides_rules = node.kind == Kind::Call && !self.line.nodes[placed.node].rules.is_empty();
            if hides_rules || self.setting.tie_besides_registers(&placed.form.touch, touch) == Tie::After {
                return None;
            }
        }
        Some(())
    }

    /// Makes a form do nothing if a branch is taken.
    fn guard(&self, branch: &Placed, node: &Node, form: &mut Form) -> Option<()> {
        let may_be_guarded = node.kind == Kind::Plain && !form.touch.is_frame_step && form.wish.guard.is_none();
        if !may_be_guarded || !self.realizer.variants.has_any(node.opcode()) {
            return None;
        }
        let member = self.members.seat(&branch.member).unnamed();
        let test = Test::of(self.members.packer.machine(), member.opcode, &member.operands)?;
        form.wish.guard = Some(Test { is_negated: !test.is_negated, ..test });
        form.touch.reads |= self.setting.places(test.register);
        Some(())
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
                None if is_given(reg) && self.realizer.variants.has_any(node.opcode()) => form.wish.fresh |= 1 << index,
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
        if let Some(Bundle { mut members, .. }) = self.open.pop() {
            members.clear();
            self.spare.push(members);
        }
        self.open.last_mut().expect("it has the room").add(fused, self.line);
        true
    }

    fn fused(&mut self, branch: &Placed) -> Option<Placed> {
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
        let mut unwritten = test.form.clone();
        unwritten.touch.writes = Places::NONE;
        let mut changed = None;
        self.enter(before, tester, &unwritten, &mut changed)?;
        let mut form = changed.unwrap_or(unwritten);
        form.touch.writes = node.touch.writes;
        let first = (tester.opcode(), &form.operands[..]);
        let member = self.realizer.fusion(self.members, first, (node.opcode(), &branch.form.operands), form.wish)?;
        let fused = Placed {
            node: test.node,
            second: Some(branch.node),
            form,
            member,
            offer: Offer::Nothing,
            exit: Some(label),
        };
        (!before.writes.meets(node.touch.writes) && self.has_room(before, &fused)).then_some(fused)
    }
}
