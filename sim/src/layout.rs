//! Which slots hold each register and each state.

use crate::arena::{Arena, Slot, Word};
use tablesmith_backend::tables::meanings::Location;
use tablesmith_backend::tables::{Reg, Tables};

/// The slots of a register or a state, the lowest first. One that reads as zero has none.
pub(crate) type Place = Vec<Slot>;

pub(crate) struct Layout {
    /// By slot.
    pub bits: Vec<u32>,
    /// For each slot, the name of the smallest register or the state that has it.
    pub names: Vec<String>,
    /// The slots of the states that have a usual value, each with that.
    pub usual: Vec<(Slot, u64)>,
    registers: Vec<Option<Place>>,
    states: Vec<Place>,
}

impl Layout {
    pub fn new(target: &Tables) -> Self {
        let registers = vec![None; target.machine.registers.len()];
        let mut layout = Self { bits: Vec::new(), names: Vec::new(), usual: Vec::new(), registers, states: Vec::new() };
        for number in 0..layout.registers.len() {
            layout.place_register(target, Reg(number as u8));
        }
        for state in target.meanings.states {
            let place = layout.allot(state.name, 0, state.bits);
            if let Some(usual) = state.usual {
                let pieces: Vec<_> = layout.split(&place, i128::from(usual) as u128).collect();
                layout.usual.extend(pieces);
            }
            layout.states.push(place);
        }
        layout
    }

    fn place_register(&mut self, target: &Tables, reg: Reg) -> Place {
        let index = usize::from(reg.0);
        if let Some(place) = &self.registers[index] {
            return place.clone();
        }
        let register = target.register(reg);
        let mut place: Place = register.parts.iter().flat_map(|&part| self.place_register(target, part)).collect();
        if !target.classes.iter().any(|class| class.zero == Some(reg)) {
            let bits = u32::from(target.meanings.register_bits[index]).min(u128::BITS);
            place.extend(self.allot(register.name, self.width(&place), bits));
        }
        self.registers[index].insert(place).clone()
    }

    /// New slots for the bits of something from `low` up to `end`.
    fn allot(&mut self, name: &str, low: u32, end: u32) -> Place {
        let add = |low: u32| {
            self.bits.push((end - low).min(u64::BITS));
            self.names.push(if low == 0 { name.to_owned() } else { format!("{name}.{low}") });
            Slot(self.bits.len() as u32 - 1)
        };
        (low..end).step_by(u64::BITS as usize).map(add).collect()
    }

    pub fn bits_of(&self, slot: Slot) -> u32 {
        self.bits[slot.0 as usize]
    }

    pub fn usual_value(&self, slot: Slot) -> Option<u64> {
        self.usual.iter().find(|usual| usual.0 == slot).map(|usual| usual.1)
    }

    pub fn width(&self, place: &[Slot]) -> u32 {
        place.iter().map(|&slot| self.bits_of(slot)).sum()
    }

    pub fn register(&self, reg: Reg) -> &[Slot] {
        self.registers[usize::from(reg.0)].as_deref().unwrap_or_default()
    }

    /// Those of a register or a state. Any other location has none of its own.
    pub fn place(&self, location: Location) -> &[Slot] {
        match location {
            Location::Register(reg) => self.register(reg),
            Location::State(state) => &self.states[usize::from(state.0)],
            _ => &[],
        }
    }

    /// What each slot of a place has of a value.
    fn split(&self, place: &[Slot], mut value: u128) -> impl Iterator<Item = (Slot, u64)> {
        place.iter().map(move |&slot| {
            let bits = self.bits_of(slot);
            let piece = value as u64 & u64::MAX >> (u64::BITS - bits);
            value >>= bits;
            (slot, piece)
        })
    }

    pub fn read(&self, place: &[Slot], arena: &Arena) -> u128 {
        let append = |high: u128, &slot: &Slot| high << self.bits_of(slot) | u128::from(arena.get(Word::of_slot(slot)));
        place.iter().rev().fold(0, append)
    }

    pub fn write(&self, place: &[Slot], value: u128, arena: &mut Arena) {
        self.split(place, value).for_each(|(slot, piece)| arena.set(Word::of_slot(slot), piece));
    }
}
