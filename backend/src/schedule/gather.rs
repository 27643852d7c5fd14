//! Makes the nodes of a function, and expands its macros on the way.
//!
//! It goes from the last instruction to the first, so it knows where the flags are dead, as a macro's case may ask.

use super::node::{Area, Kind, Line, Node, Setting};
use crate::ir::Symbol;
use crate::mir::{Flow, Function, Inst, Label, MachineOp, Operand};
use crate::tables::trace::{self, Use};
use crate::tables::{Case, Jumps, Opcode, Places, Statement};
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
    live_flags: u64,
    is_in_patch: bool,
}

/// How an instruction has come from a macro.
#[derive(Clone, Copy)]
struct Descent {
    depth: u32,
    /// It is one of several parts.
    is_part: bool,
    area: Area,
}

pub(super) fn gather(
    function: &mut Function,
    setting: &Setting<'_>,
    named: impl Iterator<Item = Label>,
    line: &mut Line,
) {
    line.nodes.clear();
    line.rules.clear();
    let anchors = count_uses(function, named, line);
    let mut gatherer = Gatherer {
        function,
        setting,
        line,
        scratch: Code::default(),
        first_rule: 0,
        live_flags: 0,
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
    fn add(&mut self, inst: Inst, anchors: &[Label]) {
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
            (MachineOp::Inst(opcode), _) => {
                let area = match inst.flow {
                    _ if !self.setting.has_privacy => Area::Shared,
                    Flow::Private => Area::Private,
                    _ => Area::Shared,
                };
                self.instruction(inst, opcode, Descent { depth: 0, is_part: false, area });
            }
            (MachineOp::Site | MachineOp::Assembly, _) => self.push(self.pinned(inst)),
            (op, _) => {
                self.is_in_patch = op == MachineOp::PatchEnd || self.is_in_patch && op != MachineOp::PatchStart;
                self.push(Node::new(inst, Kind::Mark));
            }
        }
    }

    /// Adds a node before the others, and gives it the rules between.
    #[inline(always)]
    fn push(&mut self, node: Node) {
        let id = self.line.nodes.add(node);
        let node = &mut self.line.nodes[id];
        node.rules = List::new(self.first_rule, self.line.rules.len());
        self.first_rule = self.line.rules.len();
        let rules = &mut self.line.rules[node.rules.range()];
        rules.reverse();
        // The rules after a jump are for the next block.
        node.touch.is_frame_step |= !rules.is_empty() && !matches!(node.kind, Kind::Jump(_) | Kind::Exit);
        if node.kind == Kind::Plain {
            for rule in rules.iter().filter(|rule| rule.op != MachineOp::CfaIs) {
                let about =
                    self.function.operands_of(rule)[0].reg().map_or(Places::NONE, |reg| self.setting.places(reg));
                node.implied |= about - node.touch.writes;
            }
            node.touch.reads |= node.implied;
        }
        self.live_flags = match node.kind {
            // Flags never live into a block, or through a call.
            Kind::Label(_) | Kind::Call | Kind::Exit | Kind::Jump(_) => node.touch.reads.states,
            _ => self.live_flags & !node.touch.writes.states | node.touch.reads.states,
        } & self.setting.table.transient.states;
    }

    fn instruction(&mut self, inst: Inst, opcode: Opcode, descent: Descent) {
        let instruction = self.setting.target.instruction(opcode);
        let conduct = self.setting.conduct(opcode);
        if self.is_in_patch || conduct.is_pinned || descent.depth == MAX_DEPTH {
            return self.push(self.pinned(inst));
        }
        let is_whole_bundle = conduct.is_bundle && self.setting.table.forms_bundles;
        let is_member = !instruction.is_macro() && !is_whole_bundle;
        if is_member && (instruction.expansions.is_empty() || self.encodes(&inst, opcode)) {
            return self.push(self.real(inst, opcode, descent));
        }
        let operands = self.function.operands_of(&inst);
        let registers = self.setting.target.machine.registers;
        let case = template::choose(instruction.expansions, operands, registers, || self.live_flags == 0);
        match case.filter(|case| self.may_come_apart(case, inst.flow)) {
            Some(case) => self.expand(inst, instruction.operands.len(), case, descent),
            None => self.push(self.pinned(inst)),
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
            if self.setting.conduct(last).jumps == Jumps::Always);
        let is_transfer = matches!(flow, Flow::Call(_) | Flow::TailCall(_) | Flow::Return);
        case.body.iter().all(|line| matches!(line, Statement::Inst(..))) && (ends_in_jump || !is_transfer)
    }

    /// `own` is the number of the macro's operands, after which a call has others.
    fn expand(&mut self, inst: Inst, own: usize, case: &'static Case<'static>, descent: Descent) {
        trace::note(Use::Case(case));
        if let MachineOp::Inst(opcode) = inst.op {
            trace::note(Use::Instruction(opcode));
        }
        let inputs = SmallVec::<[Operand; 8]>::from_slice(self.function.operands_of(&inst));
        let mut parts = SmallVec::<[Inst; 4]>::new();
        self.function.instantiate(self.setting.target, case.body, &inputs, inst.at, |part| parts.push(part));
        if let Some(last) = parts.last_mut() {
            // Its operands are the last in their pool.
            last.operands.end = List::append(&mut self.function.operands, inputs[own..].iter().copied()).end;
            last.flow = inst.flow;
        }
        let has_several = parts.len() > 1;
        let descent = Descent {
            depth: descent.depth + 1,
            is_part: descent.is_part || has_several,
            area: if has_several && descent.area == Area::Private { Area::Either } else { descent.area },
        };
        for part in parts.into_iter().rev() {
            let MachineOp::Inst(opcode) = part.op else { unreachable!("such a macro does not come apart") };
            self.instruction(part, opcode, descent);
        }
    }

    fn registers(&self, operands: &[Operand]) -> Places {
        operands.iter().filter_map(Operand::reg).fold(Places::NONE, |all, reg| all | self.setting.places(reg))
    }

    /// All that code may read of which nothing is known.
    fn anything(&self) -> Places {
        Places::ALL - self.setting.table.transient
    }

    fn pinned(&self, inst: Inst) -> Node {
        let mut node = Node::new(inst, Kind::Pinned);
        node.needs = self.anything() | self.registers(self.function.operands_of(&inst));
        if let MachineOp::Inst(opcode) = inst.op {
            node.touch.reads = self.setting.conduct(opcode).reads;
            node.touch.writes = Places::of_states(self.setting.conduct(opcode).writes.states);
        }
        node
    }

    #[inline]
    fn real(&self, inst: Inst, opcode: Opcode, descent: Descent) -> Node {
        let setting = self.setting;
        let instruction = setting.target.instruction(opcode);
        let conduct = setting.conduct(opcode);
        let (operands, passed) = self.function.operands_of(&inst).split_at(instruction.operands.len());
        // With two addresses, only one may be the slot.
        let area = if descent.area == Area::Private && conduct.extent.is_none() { Area::Either } else { descent.area };
        let touch = setting.touch(opcode, operands, area);
        let label = operands.iter().find_map(|each| if let Operand::Label(label) = *each { Some(label) } else { None });
        let mut node = Node { conduct, touch, implied: conduct.reads, ..Node::new(inst, Kind::Plain) };
        let at_exit = self.anything() - Places::of_units(setting.free);
        let needs_only = |needs: Places| if descent.is_part { self.anything() } else { needs };
        match (conduct.jumps, label, inst.flow) {
            _ if instruction.delay_slots != 0 && setting.table.forms_bundles => return self.pinned(inst),
            (Jumps::Never, None, Flow::Plain | Flow::Constant(_) | Flow::Private) if instruction.delay_slots == 0 => {}
            (Jumps::Sometimes, Some(label), _) => node.kind = Kind::Branch(label),
            (Jumps::Always, Some(label), _) if touch.writes == Places::NONE => node.kind = Kind::Jump(label),
            (Jumps::Always, None, Flow::Call(transfer)) => {
                let transfer = &self.function.transfers[transfer as usize];
                // A landing pad or a record may need what the call preserves.
                let is_watched = transfer.pad.is_some() || transfer.site.is_some();
                node.kind = Kind::Call;
                node.needs = if is_watched { self.anything() } else { needs_only(self.registers(passed)) };
                node.destroys = Places::of_units(transfer.clobbers) | setting.table.transient;
            }
            (Jumps::Always, None, Flow::TailCall(_)) => {
                node.kind = Kind::Exit;
                node.needs = needs_only(at_exit | self.registers(passed));
            }
            (Jumps::Always, None, Flow::Return) => {
                node.kind = Kind::Exit;
                // Unlike a register, a symbol leads to a routine of the description.
                let is_to_routine = operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)));
                let results = Places::of_units(self.function.traits.returned);
                node.needs = if is_to_routine { self.anything() } else { at_exit | results };
            }
            // A jump through a register, or a call of a routine.
            (Jumps::Always, None, _) => {
                node.kind = Kind::Call;
                node.needs = self.anything();
            }
            _ => return self.pinned(inst),
        }
        node
    }
}
