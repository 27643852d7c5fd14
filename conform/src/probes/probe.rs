//! The code of one probe.
//!
//! It has a landing, the harness's `arrive`, its instructions, and two more landings.

use super::harness::{Harness, append_fillers, resolve_labels};
use super::map::{Landing, Map, SPOT};
use super::subject::Subject;
use fastrand::Rng;
use std::ops::Range;
use tablesmith_backend::tables::Reg;
use tablesmith_isa::encoding::{Code, Fixup};
use tablesmith_isa::meaning::{Location, Meaning};
use tablesmith_isa::operand::{GlobalId, Operand, Symbol};

/// The symbol of the context. That of a label counts from the start of the probe.
pub const CONTEXT: GlobalId = GlobalId(0);
/// A distance may change an instruction's size, and that the distance. One that has not settled by then never does.
const MAX_ENCODINGS: usize = 4;

pub struct Step<'a> {
    pub subject: &'a Subject,
    pub operands: Vec<Operand>,
    /// Its bytes in the probe, with those of its delay slots.
    pub span: Range<u32>,
    /// Its last delay slot stores the address of the context.
    pub marks_slot: bool,
    /// For each operand that is a symbol, how the linker makes its number.
    pub fills: Vec<(usize, Meaning)>,
}

pub struct Probe<'a> {
    /// The instruction under test is last. Those before it bring about states that nothing else can set.
    pub steps: Vec<Step<'a>>,
    /// Its landings are left empty.
    pub code: Vec<u8>,
    pub fixups: Vec<Fixup<'static>>,
    /// The offset of a landing that lies apart from it, and takes the place of that on its side.
    pub far: Option<i64>,
    landing_size: u32,
    slot_mark: Option<Vec<u8>>,
}

impl<'a> Probe<'a> {
    /// One without an instruction.
    pub fn new(harness: &Harness) -> Self {
        let code = [&vec![0; harness.landing_size as usize], &harness.arrive[..]].concat();
        let slot_mark = harness.slot_mark.clone();
        Self { steps: Vec::new(), code, fixups: Vec::new(), far: None, landing_size: harness.landing_size, slot_mark }
    }

    pub fn entry(&self) -> u32 {
        self.landing_size
    }

    pub fn landing(&self, landing: Landing) -> u32 {
        match landing {
            Landing::Behind => 0,
            Landing::Next => self.code.len() as u32,
            Landing::Ahead => self.code.len() as u32 + self.landing_size,
        }
    }

    /// The offset at which a program is, once it has come to a landing.
    pub fn destination(&self, landing: Landing) -> i64 {
        match (landing, self.far) {
            (Landing::Ahead, Some(far @ 1..)) | (Landing::Behind, Some(far @ ..0)) => far,
            _ => self.landing(landing).into(),
        }
    }

    /// Its code, with landings that jump to `leave`, which counts from its start. `None` if that is too far.
    pub fn landed(&self, map: &Map, harness: &Harness, leave: i64) -> Option<Vec<u8>> {
        let mut code = self.code.clone();
        code.resize(self.size() as usize, 0);
        for landing in Landing::ALL {
            let at = self.landing(landing);
            let own = harness.landing(map, landing, at.into(), leave)?;
            code[at as usize..][..own.len()].copy_from_slice(&own);
        }
        Some(code)
    }

    /// Has the label of the next instruction lead to a landing at this distance.
    pub fn aim_far(&mut self, distance: i64) {
        self.far = Some(self.code.len() as i64 + distance);
    }

    /// With its landings.
    pub fn size(&self) -> u32 {
        self.landing(Landing::Ahead) + self.landing_size
    }

    /// Appends an instruction, and points its labels and symbols at a landing or the window.
    pub fn push(
        &mut self,
        map: &Map,
        subject: &'a Subject,
        mut operands: Vec<Operand>,
        rng: &mut Rng,
    ) -> Result<(), &'static str> {
        const NO_ENCODING: &str = "none of the operands that were drawn has an encoding";
        let start = self.code.len() as u32;
        let goes_ahead = rng.bool();
        // The encoder takes the shortest form, which for many operands would leave the others unrun.
        let wants_long_forms = rng.u8(0..4) == 0 && self.far.is_none();
        let slots = subject.instruction.delay_slots;
        let slot_mark = self.slot_mark.as_ref().filter(|_| slots != 0);
        let marks_slot = slot_mark.is_some();
        let mut size = 0;
        let mut settled = None;
        for _ in 0..MAX_ENCODINGS {
            let landing = if goes_ahead { start + size + self.landing_size } else { 0 };
            for operand in &mut operands {
                *operand = match *operand {
                    Operand::Label(label, _) => {
                        Operand::Label(label, self.far.unwrap_or(landing.into()) - i64::from(start))
                    }
                    Operand::Symbol(..) if subject.jumps() => Operand::Symbol(Symbol::Label(landing), 0),
                    Operand::Symbol(..) => Operand::Symbol(Symbol::Global(CONTEXT), SPOT as i32),
                    other => other,
                };
            }
            let mut code = Code { wants_long_forms, ..Code::default() };
            map.target.machine.encode(subject.opcode, &operands, &mut code).then_some(()).ok_or(NO_ENCODING)?;
            append_fillers(map.target, slots - u8::from(marks_slot), &mut code);
            code.bytes.extend(slot_mark.into_iter().flatten());
            if std::mem::replace(&mut size, code.bytes.len() as u32) == size {
                settled = Some(code);
                break;
            }
        }
        let mut code = settled.ok_or(NO_ENCODING)?;
        resolve_labels(&mut code);
        let fills = fills(map, &operands, &code.fixups).ok_or("only a linker knows the number of its relocation")?;
        self.fixups.extend(code.fixups.iter().map(|&fixup| Fixup { offset: start + fixup.offset, ..fixup }));
        self.code.extend(code.bytes);
        self.steps.push(Step { subject, operands, span: start..start + size, marks_slot, fills });
        Ok(())
    }

    /// The registers that its instructions read.
    pub fn inputs(&self) -> Vec<Reg> {
        let mut all = Vec::new();
        for step in &self.steps {
            for &location in &step.subject.reads {
                let reg = step.register(location);
                all.extend(reg.filter(|reg| !all.contains(reg)));
            }
        }
        all
    }
}

impl Step<'_> {
    pub fn register(&self, location: Location) -> Option<Reg> {
        match location {
            Location::Operand(index) => self.operands[usize::from(index)].reg(),
            Location::InRun(index, step) => {
                let info = &self.subject.instruction.operands[usize::from(index)];
                Some(self.subject.machine.later_register(info, self.operands[usize::from(index)].reg()?, step))
            }
            Location::Register(reg) => Some(reg),
            _ => None,
        }
    }
}

/// As in proofs, the first relocation of an operand says what its number is.
fn fills(map: &Map, operands: &[Operand], fixups: &[Fixup<'static>]) -> Option<Vec<(usize, Meaning)>> {
    let fill = |(index, operand): (usize, &Operand)| {
        let relocation = fixups.iter().find(|fixup| fixup.operand == *operand)?.relocation;
        let (_, text) = map.target.meanings.fills.iter().find(|each| std::ptr::eq(each.0, relocation))?;
        Some((index, text.parse()))
    };
    operands.iter().enumerate().filter(|(_, operand)| matches!(operand, Operand::Symbol(..))).map(fill).collect()
}
