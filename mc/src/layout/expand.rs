//! Replaces macros, and instructions that no encoding fits, by other instructions.

use super::delay::fillers;
use super::error::Error;
use super::state::{Event, Layout};
use crate::id::List;
use crate::memo::FlagUse;
use crate::stream::{Entry, EntryId, Item, Origin, Stream};
use smallvec::SmallVec;
use tablesmith_isa::instruction::OperandKind;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Label, Operand, Symbol};
use tablesmith_isa::template::{self, Opcode, Statement};
use tablesmith_isa::term::Term;

/// Expansions that nest so deep are taken to have no end. The generator allows a quarter of this.
pub(super) const MAX_DEPTH: u32 = 64;

/// The index among all operands of the label that an instruction branches to, with that label and its distance.
#[inline]
pub(super) fn branch_target(stream: &Stream, operands: List) -> Option<(usize, Label, i64)> {
    operands.range().zip(stream.operands(operands)).find_map(|(index, operand)| match *operand {
        Operand::Label(label, distance) => Some((index, label, distance)),
        _ => None,
    })
}

/// The first of the maker's entries after one that decides whether the flags are dead, and whether they are.
fn next_use_of_flags(machine: &Machine<'_>, stream: &Stream, id: EntryId) -> (u32, bool) {
    let decide = |later: u32| {
        let first_use = match stream.entries[EntryId(later)].item {
            Item::Instruction { opcode, is_call, .. } => FlagUse::of(machine.instruction(opcode)).or_call(is_call),
            Item::Encoded(_, first_use) => first_use,
            // Flags never live into a block.
            Item::Label(_) => FlagUse::Destroys,
            Item::Replaced(_) | Item::Packet(_) => FlagUse::Reads,
            _ => FlagUse::Nothing,
        };
        (first_use != FlagUse::Nothing).then_some(first_use == FlagUse::Destroys)
    };
    let end = stream.body().end;
    (id.0 + 1..end).find_map(|later| Some((later, decide(later)?))).unwrap_or((end, true))
}

fn instruction(stream: &mut Stream, opcode: Opcode, operands: &[Operand], origin: Origin) -> Entry {
    let operands = List::append(&mut stream.operands, operands.iter().copied());
    Entry { item: Item::Instruction { opcode, operands, is_call: false }, origin }
}

/// The operands of one instruction of an expansion, whose labels have the numbers from `first_label`.
pub(super) fn operands_of_part(
    machine: &Machine<'static>,
    opcode: Opcode,
    terms: &[Term<'_>],
    inputs: &[Operand],
    first_label: u32,
) -> impl Iterator<Item = Operand> {
    terms.iter().zip(machine.instruction(opcode).operands).map(move |(term, info)| {
        match (template::fill(term, inputs, first_label, machine.registers), info.kind) {
            // A jump that does not reach may load the label's address.
            (Operand::Label(label, _), OperandKind::Imm(_) | OperandKind::Symbol) => {
                Operand::Symbol(Symbol::Label(label.0), 0)
            }
            (operand, _) => operand,
        }
    })
}

pub(super) fn show(machine: &Machine<'_>, opcode: Opcode, operands: &[Operand]) -> String {
    let show_operand = |operand: &Operand| match *operand {
        Operand::None => "_".to_owned(),
        Operand::Reg(reg) => machine.register(reg).name.to_owned(),
        Operand::Imm(number) => number.to_string(),
        other => format!("{other:?}"),
    };
    let operands: Vec<_> = operands.iter().map(show_operand).collect();
    format!("{} {}", machine.instruction(opcode).name, operands.join(", ")).trim_end().to_owned()
}

impl Layout {
    /// Whether nothing reads the flags as the entry that is being expanded leaves them.
    fn flags_are_dead(&mut self, machine: &Machine<'_>, stream: &Stream) -> bool {
        let id = EntryId(self.outermost);
        // What follows a part of an earlier expansion is not at hand.
        if id.0 >= stream.body().end {
            return false;
        }
        if let Item::Replaced(parts) = stream.entries[id].item {
            let reads = |entry: &Entry| match entry.item {
                Item::Instruction { opcode, .. } => machine.instruction(opcode).reads_flags,
                _ => false,
            };
            if (*stream.entries)[parts.start as usize..].iter().any(reads) {
                return false;
            }
        }
        if !self.flags_ahead.0.range().contains(&(id.0 as usize)) {
            let (end, are_dead) = next_use_of_flags(machine, stream, id);
            self.flags_ahead = (List { start: id.0, end }, are_dead);
        }
        self.flags_ahead.1
    }

    /// Replaces an instruction outside any bundle by the first case of its expansion that applies. A branch without
    /// one becomes its inverse round a jump.
    pub(super) fn expand(&mut self, machine: &Machine<'static>, stream: &mut Stream, id: EntryId) -> Result<(), Error> {
        let Entry { item: Item::Instruction { opcode, operands, .. }, origin } = stream.entries[id] else {
            return Ok(());
        };
        let inputs = SmallVec::<[Operand; 8]>::from_slice(stream.operands(operands));
        let cases = if self.depth < MAX_DEPTH && !stream.forbids_expansion {
            machine.instruction(opcode).expansions
        } else {
            &[]
        };
        if self.depth == 0 {
            self.outermost = id.0;
        }
        let flags_are_dead = cases.iter().any(|case| case.needs_dead_flags) && self.flags_are_dead(machine, stream);
        let Some(case) = template::choose(cases, &inputs, machine.registers, || flags_are_dead) else {
            if branch_target(stream, operands).is_none() {
                return Err(Error::NoEncoding(origin, show(machine, opcode, &inputs)));
            }
            let [inverse, jump, skip] = round_jump(machine, stream, id)?;
            // What the maker has put in the branch's slots serves the jump, and is where the inverse leads too.
            let slots = if stream.has_own_slots { machine.instruction(opcode).delay_slots } else { 0 };
            if stream.has_own_slots && slots != machine.instruction(machine.jump).delay_slots {
                return Err(Error::OutOfReach(origin));
            }
            stream.replace(id, [inverse].into_iter().chain(fillers(machine, slots, origin)).chain([jump, skip]));
            return Ok(());
        };
        self.note(Event::Case(case));
        self.has_far_jump |= opcode == machine.jump;
        let first_label = stream.labels;
        stream.labels += template::label_count(case.body);
        let first_part = stream.entries.len();
        for statement in case.body {
            let item = match *statement {
                Statement::Inst(opcode, terms) => {
                    let filled = operands_of_part(machine, opcode, terms, &inputs, first_label);
                    Item::Instruction { opcode, operands: List::append(&mut stream.operands, filled), is_call: false }
                }
                Statement::Mark(label) => Item::Label(Label(first_label + u32::from(label))),
                // Only frame lowering follows effects, and it has run.
                Statement::Declare(..) => continue,
            };
            stream.entries.push(Entry { item, origin });
        }
        stream.entries[id].item = Item::Replaced(List::new(first_part, stream.entries.len()));
        Ok(())
    }
}

/// Makes a branch of a bundle reach. Its inverse takes its place, and the jump follows the bundle, so that the other
/// members still run whichever way it goes.
pub(super) fn expand_in_bundle(
    machine: &Machine<'_>,
    stream: &mut Stream,
    branch: EntryId,
    bundle_end: EntryId,
) -> Result<(), Error> {
    let [inverse, jump, skip] = round_jump(machine, stream, branch)?;
    stream.entries[branch] = inverse;
    stream.replace(bundle_end, [stream.entries[bundle_end], jump, skip]);
    Ok(())
}

/// The inverse of a branch, a jump to where the branch led, and the label that the inverse leads to.
fn round_jump(machine: &Machine<'_>, stream: &mut Stream, id: EntryId) -> Result<[Entry; 3], Error> {
    let Entry { item, origin } = stream.entries[id];
    let Item::Instruction { opcode, operands, .. } = item else { return Err(Error::OutOfReach(origin)) };
    let inverse = machine.instruction(opcode).inverse.ok_or(Error::OutOfReach(origin))?;
    let (index, ..) = branch_target(stream, operands).ok_or(Error::OutOfReach(origin))?;
    let skip = stream.new_label();
    let mut inverted: SmallVec<[Operand; 8]> = stream.operands(operands).into();
    let far = std::mem::replace(&mut inverted[index - operands.start as usize], Operand::Label(skip, 0));
    Ok([
        instruction(stream, inverse, &inverted, origin),
        instruction(stream, machine.jump, &[far], origin),
        Entry { item: Item::Label(skip), origin },
    ])
}
