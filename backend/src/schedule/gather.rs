//! Makes the nodes of a function, and expands its macros on the way.
//!
//! It goes from the last instruction to the first, so it knows where the flags are dead, as a macro's case may ask.

use super::mask::Mask;
use super::node::{Beyond, BeyondId, Kind, Line, Node};
use super::profile::{Intake, Profile};
use super::setting::Setting;
use super::touch::Deeds;
use crate::ir::Symbol;
use crate::mir::{Flow, Function, Inst, Label, MachineOp, Operand};
use crate::tables::trace::{self, Use};
use crate::tables::{Case, Jumps, Opcode, Statement};
use smallvec::SmallVec;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::{operand, template};
use tablesmith_mc::id::List;

/// Expansions that nest so deep are left to `mc`, which has the error for those without an end.
const MAX_DEPTH: u32 = 16;

struct Gatherer<'a> {
    function: &'a mut Function,
    setting: &'a Setting<'a>,
    line: &'a mut Line,
    scratch: Code<'static>,
    /// Where the rules start in `line.rules` that have no node yet.
    first_rule: usize,
    /// What is live before the first `followed` nodes that were added. Only its flags count.
    live: Mask,
    followed: usize,
    is_in_patch: bool,
}

/// How an instruction has come from a macro.
#[derive(Clone, Copy)]
struct Descent {
    depth: u32,
    /// It is one of several parts.
    is_part: bool,
    /// Where its accesses may be.
    area: Deeds,
}

pub(super) fn gather(
    function: &mut Function,
    setting: &Setting<'_>,
    named: impl Iterator<Item = Label>,
    line: &mut Line,
) {
    line.nodes.clear();
    line.rules.clear();
    line.beyond.reset(1, Beyond::default());
    let anchors = count_uses(function, named, line);
    let mut gatherer = Gatherer {
        function,
        setting,
        line,
        scratch: Code::default(),
        first_rule: 0,
        live: Mask::NONE,
        followed: 0,
        is_in_patch: false,
    };
    // Growing by steps would copy a large function's nodes several times.
    gatherer.line.nodes.reserve(gatherer.function.insts.len());
    for index in (0..gatherer.function.insts.len()).rev() {
        gatherer.add((*gatherer.function.insts)[index], &anchors);
    }
    // Rules may come before all else.
    let start = gatherer.function.make(MachineOp::Site, [], gatherer.function.at);
    if gatherer.first_rule < gatherer.line.rules.len() {
        gatherer.push(Node::new(start, Kind::Mark));
    }
    line.nodes.reverse();
}

/// Returns the labels that a relocation counts from, and so tell the instruction after them.
fn count_uses(function: &Function, named: impl Iterator<Item = Label>, line: &mut Line) -> Vec<Label> {
    line.uses.reset(function.labels as usize, 0);
    named.chain(function.records.iter().map(|record| record.place)).for_each(|label| line.uses[label] += 1);
    let mut anchors = Vec::new();
    for inst in function.insts.iter().filter(|inst| inst.op != MachineOp::Label) {
        for operand in function.operands_of(inst) {
            match *operand {
                Operand::Label(label) => line.uses[label] += 1,
                Operand::Symbol(Symbol::Label(number), _) => {
                    line.uses[Label(number)] += 1;
                    anchors.push(Label(number));
                }
                _ => {}
            }
        }
    }
    anchors.sort_unstable();
    anchors
}

impl Gatherer<'_> {
    #[inline(always)]
    fn add(&mut self, inst: Inst, anchors: &[Label]) {
        let MachineOp::Inst(opcode) = inst.op else { return self.other(inst, anchors) };
        let is_private = inst.flow == Flow::Private && self.setting.has_privacy;
        let area = if is_private { Deeds::IN_PRIVATE } else { Deeds::IN_SHARED };
        self.instruction(inst, opcode, Descent { depth: 0, is_part: false, area });
    }

    /// Adds what is no instruction of the target.
    fn other(&mut self, inst: Inst, anchors: &[Label]) {
        match (inst.op, self.function.operands_of(&inst)) {
            (MachineOp::CfaIs | MachineOp::CfaSaved | MachineOp::CfaRestored, _) => self.line.rules.push(inst),
            (MachineOp::Label, &[Operand::Label(label)]) => {
                if anchors.binary_search(&label).is_ok()
                    && let Some(next) = self.line.nodes.pop()
                {
                    let pinned =
                        if next.kind == Kind::Plain || next.kind.is_control() { self.pinned(next.inst) } else { next };
                    self.line.nodes.add(Node { rules: next.rules, ..pinned });
                }
                if self.line.uses[label] != 0 {
                    self.push(Node::new(inst, Kind::Label(label)));
                }
            }
            (MachineOp::Site | MachineOp::Assembly, _) => self.pin(inst),
            (op, _) => {
                self.is_in_patch = op == MachineOp::PatchEnd || self.is_in_patch && op != MachineOp::PatchStart;
                self.push(Node::new(inst, Kind::Mark));
            }
        }
    }

    /// Adds a node before the others, and gives it the rules between.
    #[inline(always)]
    fn push(&mut self, node: Node) {
        self.line.nodes.push(node);
        if self.first_rule != self.line.rules.len() {
            self.give_rules();
        }
    }

    fn give_rules(&mut self) {
        let node = self.line.nodes.last_mut().expect("it has just been added");
        node.rules = List::new(self.first_rule, self.line.rules.len());
        self.first_rule = self.line.rules.len();
        let rules = &mut self.line.rules[node.rules.range()];
        rules.reverse();
        // The rules after a jump are for the next block.
        node.touch.deeds |= Deeds::STEPS_FRAME.when(!matches!(node.kind, Kind::Jump(_) | Kind::Exit));
        if node.kind == Kind::Plain {
            for rule in rules.iter().filter(|rule| rule.op != MachineOp::CfaIs) {
                let about = self.function.operands_of(rule)[0].reg().map_or(Mask::NONE, |reg| self.setting.mask(reg));
                node.implied |= about - node.touch.writes;
            }
            node.touch.reads |= node.implied;
        }
    }

    /// Whether the nodes so far read no flags that come before them.
    fn flags_are_dead(&mut self) -> bool {
        for node in &(*self.line.nodes)[self.followed..] {
            self.live = match node.kind {
                // Flags never live into a block, or through a call.
                Kind::Label(_) | Kind::Call | Kind::Exit | Kind::Jump(_) => node.touch.reads,
                _ => (self.live - node.touch.writes) | node.touch.reads,
            };
        }
        self.followed = self.line.nodes.len();
        let profiles = self.setting.profiles;
        !self.live.meets(profiles.transient & profiles.numbering.all_states) && profiles.numbering.left_out == 0
    }

    #[inline(always)]
    fn instruction(&mut self, inst: Inst, opcode: Opcode, descent: Descent) {
        let profile = self.setting.profile(opcode);
        match profile.intake {
            _ if self.is_in_patch || descent.depth == MAX_DEPTH => self.pin(inst),
            Intake::Pinned => self.pin(inst),
            Intake::Expanded => self.take_apart(inst, opcode, descent),
            Intake::IfEncoded if !self.encodes(&inst, opcode) => self.take_apart(inst, opcode, descent),
            Intake::AsItIs | Intake::IfEncoded => self.real(inst, opcode, profile, descent),
        }
    }

    fn take_apart(&mut self, inst: Inst, opcode: Opcode, descent: Descent) {
        let instruction = self.setting.target.instruction(opcode);
        let cases = instruction.expansions;
        let flags_are_dead = cases.iter().any(|case| case.needs_dead_flags) && self.flags_are_dead();
        let operands = self.function.operands_of(&inst);
        let case = template::choose(cases, operands, self.setting.target.machine.registers, || flags_are_dead);
        match case.filter(|case| self.may_come_apart(case, inst.flow)) {
            Some(case) => {
                trace::note(Use::Case(case));
                trace::note(Use::Instruction(opcode));
                self.expand(inst, instruction.operands.len(), case, descent);
            }
            None => self.pin(inst),
        }
    }

    fn encodes(&mut self, inst: &Inst, opcode: Opcode) -> bool {
        let own = self.function.operands_of(inst).iter().take(self.setting.target.instruction(opcode).operands.len());
        let operands: SmallVec<[operand::Operand; 8]> = own.map(|&operand| operand.into()).collect();
        self.scratch.clear();
        self.setting.target.machine.encode(opcode, &operands, &mut self.scratch)
    }

    /// One with a label does not, and nor does a call or a return that is not the last of its parts.
    fn may_come_apart(&self, case: &Case<'_>, flow: Flow) -> bool {
        let ends_in_jump = matches!(case.body.last(), Some(&Statement::Inst(last, _))
            if self.setting.profile(last).conduct.jumps == Jumps::Always);
        let is_transfer = matches!(flow, Flow::Call(_) | Flow::TailCall(_) | Flow::Return);
        case.body.iter().all(|line| matches!(line, Statement::Inst(..))) && (ends_in_jump || !is_transfer)
    }

    /// `own` is the number of the macro's operands, after which a call has others.
    fn expand(&mut self, inst: Inst, own: usize, case: &'static Case<'static>, descent: Descent) {
        let inputs = SmallVec::<[Operand; 8]>::from_slice(self.function.operands_of(&inst));
        let mut parts = SmallVec::<[Inst; 4]>::new();
        self.function.instantiate(self.setting.target, case.body, &inputs, inst.at, |part| parts.push(part));
        if let Some(last) = parts.last_mut() {
            // Its operands are the last in their pool.
            inputs[own..].iter().for_each(|&passed| self.function.operands.push(passed));
            last.operands.end = self.function.operands.len() as u32;
            last.flow = inst.flow;
        }
        let has_several = parts.len() > 1;
        let descent = Descent {
            depth: descent.depth + 1,
            is_part: descent.is_part || has_several,
            area: if has_several && descent.area == Deeds::IN_PRIVATE { Deeds::IN_EITHER } else { descent.area },
        };
        for &part in parts.iter().rev() {
            let MachineOp::Inst(opcode) = part.op else { unreachable!("such a macro does not come apart") };
            self.instruction(part, opcode, descent);
        }
    }

    fn registers(&self, operands: &[Operand]) -> Mask {
        operands.iter().filter_map(Operand::reg).fold(Mask::NONE, |all, reg| all | self.setting.mask(reg))
    }

    fn pin(&mut self, inst: Inst) {
        let node = self.pinned(inst);
        self.push(node);
    }

    fn pinned(&mut self, inst: Inst) -> Node {
        let mut node = Node::new(inst, Kind::Pinned);
        let needs = self.setting.anything() | self.registers(self.function.operands_of(&inst));
        node.beyond = self.line.beyond.add(Beyond { needs, destroys: Mask::NONE });
        if let MachineOp::Inst(opcode) = inst.op {
            let profile = self.setting.profile(opcode);
            node.touch.reads = profile.reads;
            node.touch.writes = profile.writes & self.setting.profiles.numbering.all_states;
        }
        node
    }

    /// Adds an instruction that is no macro.
    #[inline(always)]
    fn real(&mut self, inst: Inst, opcode: Opcode, profile: &Profile, descent: Descent) {
        let setting = self.setting;
        let conduct = profile.conduct;
        let operands = &self.function.operands_of(&inst)[..profile.operands.len()];
        // With two addresses, only one may be the slot.
        let area = descent.area | Deeds::IN_SHARED.when(conduct.extent.is_none());
        let touch = setting.touch(profile, operands, area);
        let label = operands.iter().find_map(|each| if let Operand::Label(label) = *each { Some(label) } else { None });
        let mut beyond = BeyondId::NOTHING;
        let kind = match (conduct.jumps, label, inst.flow) {
            _ if profile.has_delay_slots && setting.table.forms_bundles => return self.pin(inst),
            (Jumps::Never, None, Flow::Plain | Flow::Constant(_) | Flow::Private) if !profile.has_delay_slots => {
                Kind::Plain
            }
            (Jumps::Sometimes, Some(label), _) => Kind::Branch(label),
            (Jumps::Always, Some(label), _) if touch.writes == Mask::NONE => Kind::Jump(label),
            (Jumps::Always, None, flow) => {
                beyond = self.line.beyond.add(self.beyond(&inst, profile, descent.is_part));
                if matches!(flow, Flow::TailCall(_) | Flow::Return) { Kind::Exit } else { Kind::Call }
            }
            _ => return self.pin(inst),
        };
        let latency = conduct.latency;
        self.push(Node { opcode, latency, touch, implied: profile.reads, beyond, ..Node::new(inst, kind) });
    }

    /// That of a jump which names no label. The other parts of a macro may have set up anything for its last.
    fn beyond(&self, inst: &Inst, profile: &Profile, is_part: bool) -> Beyond {
        let setting = self.setting;
        let numbering = &setting.profiles.numbering;
        let (operands, passed) = self.function.operands_of(inst).split_at(profile.operands.len());
        let at_exit = setting.anything() - setting.free;
        let mut beyond = Beyond { needs: setting.anything(), destroys: Mask::NONE };
        match inst.flow {
            Flow::Call(transfer) => {
                let transfer = &self.function.transfers[transfer as usize];
                // A landing pad or a record may need what the call preserves.
                if !is_part && transfer.pad.is_none() && transfer.site.is_none() {
                    beyond.needs = self.registers(passed);
                }
                beyond.destroys = numbering.of_units(transfer.clobbers) | setting.profiles.transient;
            }
            Flow::TailCall(_) if !is_part => beyond.needs = at_exit | self.registers(passed),
            // Unlike a register, a symbol leads to a routine of the description.
            Flow::Return if !operands.iter().any(|operand| matches!(operand, Operand::Symbol(..))) => {
                beyond.needs = at_exit | numbering.of_units(self.function.traits.returned);
            }
            // A jump through a register, or a call of a routine.
            _ => {}
        }
        beyond
    }
}
