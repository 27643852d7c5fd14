//! Where each register and state lies in the context.

use super::context::{Context, Field};
use fastrand::Rng;
use tablesmith_backend::tables::meanings::{StateAt, StateId, StateWord};
use tablesmith_backend::tables::{ByteOrder, Reg, Tables};
use tablesmith_isa::meaning::partial::Partial;

/// An instruction's accesses are aimed at multiples of this, which is as much as one of them may move.
pub const SPOT: u32 = 64;
/// The bytes of memory that a context starts with: room for a push, and three spots.
pub const WINDOW: u32 = 4 * SPOT;
/// No register needs a greater alignment.
const ALIGNMENT: u32 = 16;

/// Where a program may go on after a probe.
#[derive(Clone, Copy, PartialEq)]
pub enum Landing {
    Behind,
    Next,
    Ahead,
}

impl Landing {
    pub const ALL: [Self; 3] = [Self::Behind, Self::Next, Self::Ahead];
}

/// A register that is loaded and stored whole.
#[derive(Clone, Copy)]
pub struct Cell {
    pub reg: Reg,
    pub field: Field,
}

pub struct Map {
    pub target: &'static Tables,
    /// The bytes of an address.
    pub word: u32,
    /// Points at the context all through a probe, and so is in none.
    pub base: Reg,
    /// The stack pointer's is among them.
    pub cells: Vec<Cell>,
    /// Each with its offset.
    pub words: Vec<(&'static StateWord, u32)>,
    /// The bytes that a program has, and reports on. The states that are in no word follow them.
    pub size: u32,
    /// What a row's inputs are changes to.
    pub baseline: Context,
    /// By register. One that reads as zero has no fields.
    registers: Vec<Option<Vec<Field>>>,
    states: Vec<Field>,
}

impl Map {
    pub fn new(target: &'static Tables, base: Reg, rng: &mut Rng) -> Self {
        let word = u32::from(target.machine.address_size);
        let mut map = Self {
            target,
            word,
            base,
            cells: Vec::new(),
            words: Vec::new(),
            size: 0,
            baseline: Context::new(0, target.machine.data_order),
            registers: Vec::new(),
            states: Vec::new(),
        };
        map.size = map.entry().offset() + word;
        for each in target.meanings.words {
            let offset = map.allot(each.bytes.unwrap_or(word));
            map.words.push((each, offset));
        }
        for reg in map.all_registers() {
            if let Some(bytes) = map.cell_size(reg) {
                let field = Field::of_bytes(map.allot(bytes), bytes).part(0, map.bits(reg), map.order());
                map.cells.push(Cell { reg, field });
            }
        }
        map.size = map.size.next_multiple_of(ALIGNMENT);
        map.registers = map.all_registers().map(|reg| map.find_fields(reg)).collect();
        map.states = map.all_states().map(|state| map.find_state(state)).collect();
        map.baseline = map.draw_baseline(rng);
        map
    }

    pub fn order(&self) -> ByteOrder {
        self.target.machine.data_order
    }

    fn allot(&mut self, bytes: u32) -> u32 {
        let offset = self.size.next_multiple_of(bytes.next_power_of_two().clamp(self.word, ALIGNMENT));
        self.size = offset + bytes;
        offset
    }

    fn all_registers(&self) -> impl Iterator<Item = Reg> + use<> {
        (0..self.target.machine.registers.len()).map(|number| Reg(number as u8))
    }

    pub fn all_states(&self) -> impl Iterator<Item = StateId> + use<> {
        (0..self.target.meanings.states.len()).map(|number| StateId(number as u16))
    }

    pub fn bits(&self, reg: Reg) -> u32 {
        self.target.meanings.register_bits[usize::from(reg.0)].into()
    }

    fn is_zero(&self, reg: Reg) -> bool {
        self.target.classes.iter().any(|class| class.zero == Some(reg))
    }

    fn bits_of_parts(&self, reg: Reg) -> u32 {
        self.target.register(reg).parts.iter().map(|&part| self.bits(part)).sum()
    }

    /// The bytes of its spill, if a register has one, and has bits that are in none of its parts.
    fn spill_size(&self, reg: Reg) -> Option<u32> {
        let class = self.target.class(self.target.register(reg).class?);
        let has_own_bits = (self.bits_of_parts(reg) + 1..=u128::BITS).contains(&self.bits(reg));
        (has_own_bits && !class.lives_in_memory()).then_some(class.size)
    }

    /// The register whose spill carries this one too.
    fn whole_of(&self, reg: Reg) -> Option<Reg> {
        let has_it = |&whole: &Reg| self.target.register(whole).parts.contains(&reg);
        self.all_registers().filter(has_it).find(|&whole| self.spill_size(whole).is_some())
    }

    fn cell_size(&self, reg: Reg) -> Option<u32> {
        if reg == self.target.frame.stack_pointer {
            return Some(self.word);
        }
        let has_base = self.target.units(reg) & self.target.units(self.base) != 0;
        self.spill_size(reg).filter(|_| !has_base && !self.is_zero(reg) && self.whole_of(reg).is_none())
    }

    fn find_fields(&self, reg: Reg) -> Option<Vec<Field>> {
        let parts = self.target.register(reg).parts;
        if self.is_zero(reg) {
            Some(Vec::new())
        } else if let Some(cell) = self.cells.iter().find(|cell| cell.reg == reg) {
            Some(vec![cell.field])
        } else if let Some(whole) = self.whole_of(reg) {
            let below = self.target.register(whole).parts.iter().take_while(|&&part| part != reg);
            let low = below.map(|&part| self.bits(part)).sum();
            Some(vec![self.find_fields(whole)?.first()?.part(low, self.bits(reg), self.order())])
        } else if self.bits_of_parts(reg) == self.bits(reg) {
            Some(parts.iter().map(|&part| self.find_fields(part)).collect::<Option<Vec<_>>>()?.concat())
        } else {
            None
        }
    }

    fn find_state(&self, state: StateId) -> Field {
        let bits = self.target.meanings.states[usize::from(state.0)].bits;
        let within = |&(word, offset): &(&StateWord, u32)| {
            let member = word.states.iter().find(|member| member.state == state)?;
            Some(Field::of_bytes(offset, word.bytes.unwrap_or(self.word)).part(member.low, bits, self.order()))
        };
        let hidden = Field { low: 8 * self.size + u128::BITS * u32::from(state.0), bits };
        self.words.iter().find_map(within).unwrap_or(hidden)
    }

    /// Registers and memory are random, so that whatever is written to them shows.
    fn draw_baseline(&self, rng: &mut Rng) -> Context {
        let mut context = Context::new(self.size + u128::BITS / 8 * self.states.len() as u32, self.order());
        let window = (0..WINDOW).map(|offset| Field::of_bytes(offset, 1));
        for field in window.chain(self.cells.iter().map(|cell| cell.field)) {
            context.write(&[field], Partial::known(field.bits, rng.u128(..)));
        }
        for &(word, offset) in &self.words {
            let whole = Field::of_bytes(offset, word.bytes.unwrap_or(self.word));
            context.put(whole.part(0, whole.bits.min(u64::BITS), self.order()), word.rest.into());
        }
        for state in self.all_states() {
            let usual = self.target.meanings.states[usize::from(state.0)].usual.map(|usual| usual as u128);
            let listed = self.members().find(|member| member.state == state).map(|member| member.values.first());
            let first = listed.map(|first| first.map_or_else(|| rng.u128(..), |&first| first as u128));
            if let Some(value) = usual.or(first) {
                context.write(&[self.state(state)], Partial::known(self.state(state).bits, value));
            }
        }
        context.written.clear();
        context
    }

    pub fn word_at(&self, offset: u32) -> Field {
        Field::of_bytes(offset, self.word)
    }

    /// The word that is not zero once a program has gone on there.
    pub fn mark(&self, landing: Landing) -> Field {
        self.word_at(WINDOW + landing as u32 * self.word)
    }

    /// The word that a probe's last delay slot writes. No access is aimed at it.
    pub fn slot_mark(&self) -> Field {
        self.word_at(SPOT - self.word)
    }

    /// The word that has the address of the probe.
    pub fn entry(&self) -> Field {
        self.word_at(WINDOW + Landing::ALL.len() as u32 * self.word)
    }

    /// `None` for one that no `Moves` can set.
    pub fn register(&self, reg: Reg) -> Option<&[Field]> {
        self.registers[usize::from(reg.0)].as_deref()
    }

    pub fn stack_pointer(&self) -> Field {
        self.register(self.target.frame.stack_pointer).expect("it has a cell")[0]
    }

    /// The further bits of the register whose only part is this one.
    pub fn beyond(&self, reg: Reg) -> Option<Field> {
        let whole = self.cells.iter().find(|cell| self.target.register(cell.reg).parts == [reg])?.field;
        Some(whole.part(self.bits(reg), whole.bits - self.bits(reg), self.order()))
    }

    pub fn state(&self, state: StateId) -> Field {
        self.states[usize::from(state.0)]
    }

    pub fn state_name(&self, state: StateId) -> &'static str {
        self.target.meanings.states[usize::from(state.0)].name
    }

    /// The states that a program can set and see.
    pub fn members(&self) -> impl Iterator<Item = &'static StateAt> + use<> {
        self.target.meanings.words.iter().flat_map(|word| word.states)
    }

    /// Whether a state is one of those.
    pub fn shows(&self, state: StateId) -> bool {
        self.state(state).offset() < self.size
    }
}
