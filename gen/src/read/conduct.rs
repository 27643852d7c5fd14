//! Sums up an instruction's meaning for the scheduler.

use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::meanings::Meanings;
use tablesmith_isa::conduct::{Conduct, Extent, Jumps, Places};
use tablesmith_isa::meaning::{Action, Effect, Kind, Location, Meaning, NodeId, Source, StateId};
use tablesmith_isa::register::Units;

/// The bit of the flags that no `State` stands for.
const UNNAMED_FLAGS: u64 = 1 << 63;
/// The bit that all states share for which no other is left.
const FURTHER_STATES: u64 = 1 << 62;

/// Bases and offsets on which an address must be their sum.
const ADDRESS_SAMPLES: [(u64, i64); 3] = [(0x1000, 0), (0x2340, 24), (0x7008, 8)];

fn state_bit(state: StateId) -> u64 {
    1_u64.checked_shl(state.0.into()).unwrap_or(FURTHER_STATES).min(FURTHER_STATES)
}

/// The states that are flags.
pub(super) fn flags(meanings: &Meanings<'_>) -> u64 {
    let own = meanings.states.iter().filter(|(_, state)| state.within.is_some());
    own.fold(0, |all, (id, _)| all | state_bit(id)) & !FURTHER_STATES | UNNAMED_FLAGS
}

/// What is known of an instruction without its meaning.
pub(super) fn declared(model: &Model<'_>, instruction: &Instruction<'_>, flags: u64) -> Conduct {
    let of_flags = model.registers.iter().filter(|&(reg, _)| model.registers.record(reg).is_a("Flags"));
    let flag_units: Units = of_flags.fold(0, |all, (_, register)| all | register.units);
    let places =
        |units: Units, has_flags| Places { units: units & !flag_units, states: if has_flags { flags } else { 0 } };
    Conduct {
        reads: places(instruction.uses, instruction.reads_flags),
        writes: places(instruction.clobbers, instruction.sets_flags),
        ..Conduct::PLAIN
    }
}

/// Whether a guard holds whenever the instruction does not trap.
fn is_certain(meaning: &Meaning, guard: NodeId) -> bool {
    let is_opposite = |trap: &Effect| trap.action == Action::Trap && meaning.formula.clone().not(trap.guard) == guard;
    meaning.formula.is(guard, 1) || meaning.effects.iter().any(is_opposite)
}

pub(super) fn derive(model: &Model<'_>, instruction: &Instruction<'_>, meaning: &Meaning, flags: u64) -> Conduct {
    let places = |location| match location {
        Location::Register(reg) => Places::of_units(model.registers[reg].units),
        Location::State(state) => Places::of_states(state_bit(state)),
        _ => Places::NONE,
    };
    let mut conduct = Conduct::PLAIN;
    let mut traps = false;
    for source in &meaning.sources {
        match *source {
            Source::Read(Location::Counter) | Source::Next => conduct.reads_counter = true,
            Source::Read(location) => conduct.reads |= places(location),
            Source::Memory { .. } => conduct.loads = true,
            Source::Entry(_) | Source::Undefined => {}
        }
    }
    for effect in &meaning.effects {
        match effect.action {
            Action::Set(Location::Counter, _) if is_certain(meaning, effect.guard) => conduct.jumps = Jumps::Always,
            Action::Set(Location::Counter, _) if conduct.jumps == Jumps::Never => conduct.jumps = Jumps::Sometimes,
            Action::Set(location, _) => {
                conduct.writes |= places(location);
                let partly =
                    if is_certain(meaning, effect.guard) { Places::of_states(FURTHER_STATES) } else { Places::ALL };
                conduct.reads |= places(location) & partly;
            }
            Action::Store { .. } => conduct.stores = true,
            Action::Trap => traps = true,
        }
    }
    // The meaning says which of the flags are meant, if it names any.
    let declared = declared(model, instruction, flags);
    let unless_named = |own: Places| Places::of_states(if own.states & flags != 0 { flags } else { 0 });
    conduct.reads |= declared.reads - unless_named(conduct.reads);
    conduct.writes |= declared.writes - unless_named(conduct.writes);

    let accesses = conduct.loads || conduct.stores;
    // Such an access is locked, or is watched in some other way.
    let is_special = accesses && conduct.writes.states & !flags != 0;
    let has_own_distance =
        conduct.reads_counter && conduct.jumps == Jumps::Never && !has_relocation(model, instruction);
    conduct.is_pinned = meaning.effects.is_empty() || traps && !accesses || is_special || has_own_distance;
    conduct.extent = extent(instruction, meaning);
    conduct.is_copy = is_copy(model, instruction, meaning) && conduct.writes == Places::NONE;
    conduct
}

fn has_relocation(model: &Model<'_>, instruction: &Instruction<'_>) -> bool {
    use crate::model::operands::Kind::{Imm, Label, Symbol};
    instruction.operands.iter().any(|operand| match operand.kind {
        Imm(imm) => model.imms[imm].range.or_symbol,
        kind => matches!(kind, Symbol | Label(_)),
    })
}

fn is_copy(model: &Model<'_>, instruction: &Instruction<'_>, meaning: &Meaning) -> bool {
    let [Effect { guard, action: Action::Set(Location::Operand(0), value) }] = meaning.effects[..] else {
        return false;
    };
    let [to, from] = &instruction.operands[..] else { return false };
    meaning.formula.is(guard, 1)
        && meaning.sources == [Source::Read(Location::Operand(1))]
        && matches!(meaning.formula[value].kind, Kind::Input(_))
        && to.kind == from.kind
        && meaning.formula.bits(value) == model.operand_bits(to.kind)
}

/// Where it loads and stores, if that is one place at a base and an offset.
fn extent(instruction: &Instruction<'_>, meaning: &Meaning) -> Option<Extent> {
    let formula = &meaning.formula;
    let loads = formula.nodes().iter().filter_map(|node| match node.kind {
        Kind::Input(index) if let Source::Memory { address, .. } = meaning.sources[index as usize] => {
            Some((address, node.bits()))
        }
        _ => None,
    });
    let stores = meaning.effects.iter().filter_map(|effect| match effect.action {
        Action::Store { value, address } => Some((address, formula.bits(value))),
        _ => None,
    });
    let accesses: Vec<_> = loads.chain(stores).collect();
    let (address, _) = *accesses.first().filter(|first| accesses.iter().all(|other| other.0 == first.0))?;
    let (base, operand) = instruction.operands.iter().enumerate().find(|(_, each)| each.offset_after.is_some())?;
    let offset = base + operand.offset_after?;

    let needed = formula.needed_by(&[address]);
    let mut others = 0;
    for &id in &needed {
        if let Kind::Input(index) = formula[id].kind {
            let Source::Read(Location::Operand(operand)) = meaning.sources[index as usize] else { return None };
            others |= 1 << operand;
        }
    }
    let is_sum = |(base_value, offset_value): (u64, i64)| {
        let input = |source: &Source| match *source {
            Source::Read(Location::Operand(index)) if usize::from(index) == base => base_value.into(),
            Source::Read(Location::Operand(index)) if usize::from(index) == offset => offset_value as u128,
            _ => 0,
        };
        let mut values = Vec::new();
        formula.evaluate(&needed, &meaning.sources.iter().map(input).collect::<Vec<_>>(), &mut values);
        values[address.0 as usize].unsigned() == base_value.wrapping_add_signed(offset_value).into()
    };
    let bytes = accesses.iter().map(|access| access.1.div_ceil(8) as u8).max()?;
    let extent = Extent { base: base as u8, offset: offset as u8, bytes, others: others & !(1 << base | 1 << offset) };
    ADDRESS_SAMPLES.into_iter().all(is_sum).then_some(extent)
}
