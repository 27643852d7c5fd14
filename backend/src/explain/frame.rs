//! A picture of a frame.

use super::text::{Line, Lines, line_at, table};
use super::trial::{self, Trial};
use crate::compile::Input;
use crate::error::Error;
use crate::frame::layout::Layout;
use crate::ir::{BlockId, FramePointer, SlotId, SlotKind};
use crate::mir::Function;
use crate::options::Options;
use crate::tables::{Reg, Tables, Target};

impl Input<'_> {
    /// Shows each area and slot of a function's frame, what addresses it, and where the prologue went.
    #[doc(hidden)]
    pub fn explain_frame(self, target: &Target, options: &Options, function: &str) -> Result<String, Error> {
        trial::run(self, target, options, function, Vec::new(), show)
    }
}

fn show(trial: &Trial<'_>, name: &str) -> String {
    let framing = &trial.pipeline.framing;
    let Some((block, at)) = framing.prologue.zip(framing.prologue_at) else {
        return format!("`{name}` needs no frame.\n");
    };
    let prologue = if block == BlockId::ENTRY {
        format!("on entry, since {}", framing.why_not_later)
    } else {
        let line = line_at(trial.text, at).number;
        format!("at line {line}, since every use of the frame comes after that, and it is in no loop")
    };
    let layout = &framing.layout;
    let picture =
        Picture { function: &trial.pipeline.machine, target: trial.environment.target, layout, text: trial.text };
    let size = layout.total - layout.entry;
    let areas = picture.table();
    let pointers = picture.pointers();
    format!(
        "The frame of `{name}` has {size} bytes. Offsets count from the stack pointer before the call.\n\n\
         {areas}\n{pointers}The prologue is {prologue}.\n"
    )
}

/// A row of the picture.
struct Area {
    /// Of its lowest byte, from the stack pointer before the call.
    offset: i64,
    size: Option<u64>,
    /// As the function's code reaches it.
    address: String,
    holds: String,
}

/// All that the picture is drawn from.
struct Picture<'a> {
    function: &'a Function,
    target: &'a Tables,
    layout: &'a Layout,
    text: &'a Lines<'a>,
}

impl Picture<'_> {
    fn is_realigned(&self) -> bool {
        self.layout.needs.is_some_and(|needs| needs.realign.is_some())
    }

    fn has_base_pointer(&self) -> bool {
        self.layout.needs.is_some_and(|needs| needs.base_pointer)
    }

    /// A sentence for each register that points into the frame, besides the stack pointer.
    fn pointers(&self) -> String {
        let frame = &self.target.frame;
        let mut text = String::new();
        if self.layout.frame_pointer {
            let name = self.target.register(frame.frame_pointer).name;
            text += &format!("`{name}` is the frame pointer, since {}.\n", self.why_frame_pointer());
        }
        if self.has_base_pointer() {
            let name = self.target.register(frame.base_pointer).name;
            let reason = if self.is_realigned() { "realigned" } else { "large" };
            text += &format!("`{name}` is the base pointer, since the frame both is {reason} and grows.\n");
        }
        text
    }

    fn why_frame_pointer(&self) -> &'static str {
        let traits = &self.function.traits;
        if self.is_realigned() {
            "the frame is realigned"
        } else if traits.moves_stack_pointer {
            "the frame grows at run time"
        } else if self.layout.needs.is_some_and(|needs| needs.probes) {
            "the stack is probed"
        } else if traits.frame_pointer != FramePointer::IfNeeded {
            "the function asks for one"
        } else if self.target.frame.always_enters {
            "every frame of this target has one"
        } else {
            "the frame is very large"
        }
    }

    /// All the areas, from the highest address down.
    fn table(&self) -> String {
        let mut areas = self.fixed_areas();
        areas.extend(self.slots());
        areas.sort_by_key(|area| std::cmp::Reverse(area.offset));
        let mut rows = vec![["offset", "size", "address", "holds"].map(str::to_owned)];
        for Area { offset, size, address, holds } in areas {
            // Realigning leaves a gap of unknown size below the saved registers.
            let varies = self.is_realigned() && offset < -(self.layout.below_saves as i64);
            let offset = if varies { format!("{offset} or less") } else { offset.to_string() };
            rows.push([offset, size.map_or(String::new(), |size| size.to_string()), address, holds]);
        }
        table(&rows)
    }

    fn address(&self, base: Reg, offset: i64) -> String {
        format!("{}{offset:+}", self.target.register(base).name)
    }

    /// The address of what lies at a fixed offset from the stack pointer before the call.
    fn fixed_address(&self, offset: i64) -> String {
        let frame = &self.target.frame;
        if self.layout.frame_pointer {
            let depth = (self.layout.below_gap + u64::from(frame.record_size)) as i64 - frame.frame_pointer_offset;
            self.address(frame.frame_pointer, depth + offset)
        } else {
            self.address(frame.stack_pointer, self.layout.total as i64 + offset)
        }
    }

    /// What the call and the prologue put above the slots.
    fn fixed_areas(&self) -> Vec<Area> {
        let Self { target, layout, .. } = *self;
        let incoming =
            Area { offset: 0, size: None, address: self.fixed_address(0), holds: "incoming arguments".to_owned() };
        let mut areas = vec![incoming];
        // Both ends are depths below the stack pointer before the call.
        let mut add = |top: u64, bottom: u64, holds: String| {
            if bottom > top {
                let offset = -(bottom as i64);
                areas.push(Area { offset, size: Some(bottom - top), address: self.fixed_address(offset), holds });
            }
        };
        add(0, layout.entry, "return address".to_owned());
        add(layout.entry, layout.below_gap, "saved or tail-call arguments".to_owned());
        add(layout.below_gap, layout.below_record, "frame record".to_owned());
        if let Some(routine) = layout.routine.filter(|routine| !routine.entered) {
            let names: Vec<_> = routine.regs.iter().map(|&reg| target.register(reg).name).collect();
            add(layout.below_record, layout.below_saves, format!("saved by a routine: {}", names.join(", ")));
        }
        for save in &layout.saves {
            let size = u64::from(target.class(save.class).size);
            add(save.depth - size, save.depth, format!("saved {}", target.register(save.reg).name));
        }
        areas
    }

    fn slots(&self) -> Vec<Area> {
        let frame = &self.target.frame;
        let mut areas = Vec::new();
        for (id, slot) in self.function.slots.ids().zip(self.function.slots.iter()) {
            if id == SlotId::INCOMING || (id == SlotId::OUTGOING && slot.size == 0) {
                continue;
            }
            let from_bottom = self.layout.offsets[id] as i64;
            let offset = from_bottom - self.layout.total as i64;
            let address = match id {
                SlotId::OUTGOING => self.address(frame.stack_pointer, 0),
                _ if self.has_base_pointer() => self.address(frame.base_pointer, from_bottom),
                _ if self.function.traits.moves_stack_pointer => self.fixed_address(offset),
                _ => self.address(frame.stack_pointer, from_bottom),
            };
            areas.push(Area { offset, size: Some(slot.size), address, holds: self.contents(slot.kind, slot.at) });
        }
        areas
    }

    /// What a slot holds. A local is named after the `alloca` that made it, if one did.
    fn contents(&self, kind: SlotKind, at: u32) -> String {
        match kind {
            SlotKind::Arguments => "outgoing arguments".to_owned(),
            SlotKind::Spill => "spill".to_owned(),
            SlotKind::Guard => "canary".to_owned(),
            SlotKind::Local => {
                let Line { text, number } = line_at(self.text, at);
                match text.split_once(" = alloca") {
                    Some((name, _)) => format!("local {name}, of line {number}"),
                    None => format!("temporary, of line {number}"),
                }
            }
        }
    }
}
