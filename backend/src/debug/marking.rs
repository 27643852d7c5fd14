//! Ties a point of the trace to each instruction: before frame lowering, after it, and in the final code.

use crate::ir::BlockId;
use crate::mir::trace::{Action, Item, Place, Point, Step, Trace};
use crate::mir::{Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{Role, Tables};
use tablesmith_mc::id::List;

/// Whether it stands for code, unlike a label or a rule for unwinders.
fn is_code(inst: &Inst) -> bool {
    matches!(inst.op, MachineOp::Inst(_) | MachineOp::Assembly | MachineOp::Site)
}

fn place(operand: Operand, size: u32) -> Option<Place> {
    match operand {
        Operand::Reg(reg) => Some(Place::Reg(reg)),
        Operand::Slot(slot, _) => Some(Place::Slot(slot, size)),
        _ => None,
    }
}

/// Appends what an allocated instruction has to do with values.
fn add_actions(inst: &Inst, function: &Function, target: &Tables, trace: &mut Trace) {
    if matches!(inst.op, MachineOp::Return | MachineOp::HandlerReturn) || matches!(inst.flow, Flow::TailCall(_)) {
        trace.actions.push(Action::LeavesFrame);
    }
    if !trace.follows_values {
        return;
    }
    let operands = function.operands_of(inst);
    if let (MachineOp::Copy(class) | MachineOp::Reload(class), &[to, from]) | (MachineOp::Spill(class), &[from, to]) =
        (inst.op, operands)
        && let size = target.class(class).size
        && let Some((from, to)) = place(from, size).zip(place(to, size))
    {
        trace.actions.push(Action::Moves { from, to, size });
    }
    // The allocator's own instructions lie beyond these.
    for (old, &new) in trace.virtuals.get(inst.operands.range()).unwrap_or_default().iter().zip(operands) {
        if let Operand::Virtual(old) = *old
            && let Some(place) = place(new, target.class(function.vregs[old.vreg].class).size)
        {
            let action = if old.role == Role::Use { Action::Finds } else { Action::Defines };
            trace.actions.push(action(old.vreg, place));
        }
    }
}

/// Gives a point to each instruction of an allocated function.
pub(crate) fn mark_actions(function: &mut Function, target: &Tables) {
    let mut trace = std::mem::take(&mut function.trace);
    function.at = trace.add(Point { at: function.at, ..Point::default() });
    for block in function.blocks.ids() {
        let data = function.blocks[block];
        function.blocks[block].ends_at = trace.add(Point { at: data.ends_at, ..Point::default() });
        for id in data.insts.ids() {
            let inst = function.insts[id];
            let start = trace.actions.len();
            add_actions(&inst, function, target, &mut trace);
            if inst.op == MachineOp::Entry {
                // It makes no code, and its values are there before the prologue.
                let is_first = id.0 == data.insts.start;
                trace.entries.extend(trace.actions.drain(start..).filter(|_| is_first).map(|action| (block, action)));
            }
            let actions = List::new(start, trace.actions.len());
            function.insts[id].at = trace.add(Point { at: inst.at, actions, ..Point::default() });
        }
    }
    function.trace = trace;
}

/// Gives a point to each of the parts that frame lowering has made of those instructions.
pub(crate) fn mark_parts(function: &mut Function, prologue: Option<BlockId>) {
    let Function { insts, blocks, trace, .. } = function;
    for id in blocks.ids() {
        let block = &mut blocks[id];
        let has_frame = block.framed.0 || prologue.is_none_or(|prologue| prologue == id);
        let mut state = block.framed.0.into();
        let code = (block.insts.start..).zip(&mut (**insts)[block.insts.range()]);
        let mut code: Vec<_> = code.filter(|(_, inst)| is_code(inst)).collect();
        let ends: Vec<_> = code.iter().skip(1).map(|part| part.0).chain([block.insts.end]).collect();
        let mut ends = ends.into_iter();
        for parts in code.chunk_by_mut(|a, b| a.1.at == b.1.at) {
            let whole = trace.point(parts[0].1.at);
            let last = parts.len() - 1;
            for ((index, (position, part)), end) in parts.iter_mut().enumerate().zip(&mut ends) {
                let is_first = index == 0;
                let completed_by = (index == last).then_some(**part);
                // Later parts may have moved the stack pointer.
                let is_framed = has_frame && is_first && !whole.builds_frame;
                let up_to = |position| trace.rules.partition_point(|rule| rule.0 <= position);
                let rules = List::new(up_to(*position), up_to(end));
                let point = Point { completed_by, is_first, is_framed, rules, state, ..whole };
                part.at = trace.add(point);
                state = state_after(point, trace);
            }
        }
        let is_framed = block.framed.1 == Some(true) || prologue.is_none();
        block.ends_at = trace.add(Point { is_framed, state, ..trace.point(block.ends_at) });
    }
}

/// The index of what an unwinder knows after a point.
fn state_after(point: Point, trace: &mut Trace) -> u32 {
    if point.rules.is_empty() || !trace.has_own_rules() {
        return point.state;
    }
    let mut state = trace.states[point.state as usize].clone();
    state.apply(trace.rules_after(point));
    trace.states.push(state);
    trace.states.len() as u32 - 1
}

/// Notes what an unwinder knows at each label, once the blocks are in their order and before any instruction moves.
pub(crate) fn mark_labels(function: &mut Function) {
    let Function { insts, operands, trace, .. } = function;
    if !trace.has_own_rules() {
        return;
    }
    let mut state = 0;
    for inst in insts.iter().rev() {
        match (inst.op, &operands[inst.operands.range()]) {
            (MachineOp::Label, &[Operand::Label(label)]) => trace.label_states.push((label, state)),
            _ if is_code(inst) => state = trace.point(inst.at).state,
            _ => {}
        }
    }
}

/// Numbers the steps of the final code, which the trace then keeps as it is.
pub(crate) fn mark_steps(function: &mut Function) {
    let Function { insts, operands, trace, .. } = function;
    trace.first_step = trace.points.len() as u32;
    trace.copies.sort_unstable();
    let mut members_to_come = 0;
    insts.retain_mut(|inst| {
        let own = &operands[inst.operands.range()];
        if let (MachineOp::Label, &[Operand::Label(label)]) = (inst.op, own) {
            trace.items.push(Item::Label(label));
            return trace.copies.binary_search(&label).is_err();
        }
        if members_to_come > 0 {
            members_to_come -= 1;
        } else if is_code(inst) || inst.op == MachineOp::Bundle {
            members_to_come = if let (MachineOp::Bundle, &[Operand::Imm(count)]) = (inst.op, own) { count } else { 0 };
            let start = trace.members.len();
            let point = trace.point(inst.at);
            trace.items.push(Item::Step(trace.steps.len() as u32));
            trace.steps.push(Step { members: List::new(start, start), point });
            trace.add(point);
        } else {
            return true;
        }
        if let Some(step) = trace.steps.last_mut().filter(|_| is_code(inst)) {
            step.members.end = List::append(&mut trace.members, [*inst]).end;
        }
        inst.at = trace.points.len() as u32 - 1;
        true
    });
    mark_overtaking(trace);
}

/// Takes the frame from the steps that a scheduler has put before the end of the prologue, or into an epilogue.
fn mark_overtaking(trace: &mut Trace) {
    let has = |trace: &Trace, step: u32, test: fn(&Trace, Point) -> bool| {
        trace.members[trace.steps[step as usize].members.range()]
            .iter()
            .any(|member| test(trace, trace.point(member.at)))
    };
    for run in trace.items.clone().split(|item| matches!(item, Item::Label(_))) {
        let steps = || run.iter().filter_map(|item| if let Item::Step(step) = *item { Some(step) } else { None });
        let built = steps().rfind(|&step| has(trace, step, |_, point| point.builds_frame));
        let left = steps()
            .find(|&step| has(trace, step, |trace, point| trace.actions_of(point).contains(&Action::LeavesFrame)));
        for step in steps().filter(|&step| Some(step) <= built || left.is_some_and(|left| step > left)) {
            trace.steps[step as usize].point.is_framed = false;
        }
    }
}
