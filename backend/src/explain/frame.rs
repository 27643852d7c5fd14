//! A picture of a frame.

use super::{line_at, table};
use crate::error::Error;
use crate::frame::layout::Layout;
use crate::ir::{BlockId, FramePointer, SlotId, SlotKind};
use crate::mir::Function;
use crate::pipeline::Pipeline;
use crate::tables::{Reg, Tables};
use crate::{Input, Options, Target};

impl Input<'_> {
    /// Shows each area and slot of a function's frame, what addresses it, and where the prologue went.
    #[doc(hidden)]
    pub fn explain_frame(self, target: &Target, options: &Options, function: &str) -> Result<String, Error> {
        let text = self.text;
        self.explain(target, options, function, Vec::new(), |pipeline, environment, _, _| {
            let Pipeline { framing, machine, .. } = pipeline;
            let Some((block, at)) = framing.prologue.zip(framing.prologue_at) else { return format!("`{function}` needs no frame.\n") };
            let reason = match framing.why_not_later {
                _ if block != BlockId::ENTRY => format!("at line {}, since every use of the frame comes after that, and it is in no loop", line_at(text, at).1),
                reason => format!("on entry, since {reason}"),
            };
            let picture = table(&areas(machine, environment.target, &framing.layout, text));
            let size = framing.layout.total - framing.layout.entry;
            format!("The frame of `{function}` has {size} bytes. Offsets count from the stack pointer before the call.\n\n{picture}\n{}The prologue is {reason}.\n", pointers(machine, environment.target, &framing.layout))
        })
    }
}

fn pointers(function: &Function, target: &Tables, layout: &Layout) -> String {
    let (frame, needs) = (&target.frame, layout.needs.as_ref());
    let reasons = [
        (needs.is_some_and(|needs| needs.realign.is_some()), "the frame is realigned"),
        (function.traits.moves_stack_pointer, "the frame grows at run time"),
        (needs.is_some_and(|needs| needs.probes), "the stack is probed"),
        (function.traits.frame_pointer != FramePointer::IfNeeded, "the function asks for one"),
        (frame.always_enters, "every frame of this target has one"),
        (true, "the frame is very large"),
    ];
    let mut text = String::new();
    if let Some((_, reason)) = reasons.iter().find(|reason| layout.frame_pointer && reason.0) {
        text += &format!("`{}` is the frame pointer, since {reason}.\n", target.register(frame.frame_pointer).name);
    }
    if needs.is_some_and(|needs| needs.base_pointer) {
        text += &format!(
            "`{}` is the base pointer, since the frame both is realigned and grows.\n",
            target.register(frame.base_pointer).name
        );
    }
    text
}

fn areas(function: &Function, target: &Tables, layout: &Layout, text: &[u8]) -> Vec<[String; 4]> {
    let (frame, total) = (&target.frame, layout.total as i64);
    let from = |reg: Reg, offset: i64| format!("{}{offset:+}", target.register(reg).name);
    let frame_depth = (layout.below_gap + u64::from(frame.record_size)) as i64 - frame.frame_pointer_offset;
    let fixed = |offset: i64| {
        if layout.frame_pointer {
            from(frame.frame_pointer, frame_depth + offset)
        } else {
            from(frame.stack_pointer, total + offset)
        }
    };
    let is_realigned = layout.needs.is_some_and(|needs| needs.realign.is_some());
    let mut rows = vec![(0, None, fixed(0), "incoming arguments".to_owned())];
    let mut add = |top: u64, bottom: u64, what: String| {
        rows.extend((bottom > top).then(|| (-(bottom as i64), Some(bottom - top), fixed(-(bottom as i64)), what)))
    };
    add(0, layout.entry, "return address".to_owned());
    add(layout.entry, layout.below_gap, "saved or tail-call arguments".to_owned());
    add(layout.below_gap, layout.below_record, "frame record".to_owned());
    if let Some(routine) = layout.routine.filter(|routine| !routine.entered) {
        let names: Vec<_> = routine.regs.iter().map(|&reg| target.register(reg).name).collect();
        add(layout.below_record, layout.below_saves, format!("saved by a routine: {}", names.join(", ")));
    }
    for save in &layout.saves {
        add(
            save.depth - u64::from(target.class(save.class).size),
            save.depth,
            format!("saved {}", target.register(save.reg).name),
        );
    }
    for (id, slot) in function
        .slots
        .ids()
        .zip(function.slots.iter())
        .filter(|&(id, slot)| id != SlotId::INCOMING && (slot.size > 0 || id != SlotId::OUTGOING))
    {
        let (offset, (line, number)) = (layout.offsets[id] as i64, line_at(text, slot.at));
        let what = match (slot.kind, line.split_once(" = alloca")) {
            (SlotKind::Arguments, _) => "outgoing arguments".to_owned(),
            (SlotKind::Spill, _) => "spill".to_owned(),
            (SlotKind::Guard, _) => "canary".to_owned(),
            (SlotKind::Local, Some((name, _))) => format!("local {name}, of line {number}"),
            (SlotKind::Local, None) => format!("temporary, of line {number}"),
        };
        let address = match id {
            SlotId::OUTGOING => from(frame.stack_pointer, 0),
            _ if layout.needs.is_some_and(|needs| needs.base_pointer) => from(frame.base_pointer, offset),
            _ if function.traits.moves_stack_pointer => fixed(offset - total),
            _ => from(frame.stack_pointer, offset),
        };
        rows.push((offset - total, Some(slot.size), address, what));
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.0));
    let row = |(offset, size, address, what): (i64, Option<u64>, _, _)| {
        let varies = if is_realigned && offset < -(layout.below_saves as i64) { " or less" } else { "" };
        [format!("{offset}{varies}"), size.map_or(String::new(), |size| size.to_string()), address, what]
    };
    [["offset", "size", "address", "holds"].map(str::to_owned)].into_iter().chain(rows.into_iter().map(row)).collect()
}
