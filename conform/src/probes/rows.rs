//! The inputs of a probe, with its accesses aimed at the window and its jumps at a landing.
//!
//! Nothing here knows how an address is made. A register is moved by as much as the address is off, and is kept so if
//! the meaning then gives the right one.

use super::context::{Context, Field};
use super::map::{Landing, Map, SPOT, WINDOW};
use super::predict::{Addresses, Prediction};
use super::probe::Probe;
use super::values::Hints;
use crate::bits::mask;
use fastrand::Rng;
use tablesmith_backend::tables::Reg;
use tablesmith_isa::meaning::partial::Partial;
use tablesmith_isa::operand::Operand;

/// The context is at a multiple of this, so that the part of its address which a relocation may take is known.
pub const PAGE: u32 = 4096;

/// A state of so many bits holds a number, and a narrower one flags or a mode.
const WIDE_STATE: u32 = 32;

/// What a word counts from.
#[derive(Clone, Copy)]
pub enum Anchor {
    Zero,
    Context,
    Probe,
}

/// A word in which a row differs from the baseline.
#[derive(Clone, Copy)]
pub struct Change {
    pub offset: u32,
    pub anchor: Anchor,
    pub value: u64,
}

pub struct Row(pub Vec<Change>);

impl Addresses {
    /// What rows are drawn for. Their upper bits are not zero, so that only a whole register can lead there.
    fn supposed(map: &Map) -> Self {
        let cut = |address: u64| address >> (u64::BITS - 8 * map.word) & !u64::from(PAGE - 1);
        Self { probe: cut(0x2345_6789_abcd_ef01), context: cut(0x5a69_7887_96a5_b4c3) }
    }

    fn of(self, anchor: Anchor) -> u64 {
        match anchor {
            Anchor::Zero => 0,
            Anchor::Context => self.context,
            Anchor::Probe => self.probe,
        }
    }
}

impl Row {
    pub fn context(&self, map: &Map, addresses: Addresses) -> Context {
        let mut context = map.baseline.clone();
        for change in &self.0 {
            context.put(map.word_at(change.offset), change.value.wrapping_add(addresses.of(change.anchor)).into());
        }
        context
    }
}

/// Draws the rows of one probe.
pub struct Drawer<'a> {
    map: &'a Map,
    probe: &'a Probe<'a>,
    hints: Hints,
    inputs: Vec<Reg>,
    addresses: Addresses,
}

/// A row in the making.
struct Draft {
    context: Context,
    anchors: Vec<(Field, Anchor)>,
}

impl<'a> Drawer<'a> {
    /// `inputs` are the registers that get new values in each row.
    pub fn new(map: &'a Map, probe: &'a Probe<'a>, inputs: Vec<Reg>) -> Self {
        Self { map, probe, hints: Hints::of(map, probe), inputs, addresses: Addresses::supposed(map) }
    }

    /// An error is why these values cannot be run.
    pub fn draw(&self, rng: &mut Rng) -> Result<Row, &'static str> {
        let map = self.map;
        let mut values = self.hints.row(rng);
        let mut draft = Draft { context: map.baseline.clone(), anchors: Vec::new() };
        for &reg in &self.inputs {
            let value = Partial::known(map.bits(reg), values.draw(map.bits(reg), rng));
            draft.context.write(map.register(reg).unwrap_or_default(), value);
        }
        for member in map.members() {
            let field = map.state(member.state);
            let is_read =
                || self.probe.steps.iter().any(|step| step.subject.read_states().any(|it| it == member.state));
            let value = match rng.choice(member.values) {
                Some(&listed) => listed as u128,
                // The baseline's random bits show a change as well.
                None if field.bits >= WIDE_STATE && !is_read() => continue,
                None if field.bits >= WIDE_STATE => values.draw(field.bits, rng),
                // Flags that only ever gain bits show most when they have none.
                None if field.bits > 1 && rng.u8(0..3) == 0 => 0,
                None => rng.u128(..),
            };
            draft.context.put(field, value);
        }
        if self.needs_care() {
            let mut prediction = self.aim_accesses(&mut draft);
            let loaded = prediction.accesses.iter().filter(|access| access.is_load).filter_map(|access| access.field);
            let loaded: Vec<_> = loaded.collect();
            if !loaded.is_empty() {
                loaded.iter().for_each(|&field| draft.context.put(field, values.draw(field.bits, rng)));
                prediction = self.predict(&draft);
            }
            self.aim_jump(&mut draft, prediction, &loaded, rng)?.obstacle.map_or(Ok(()), Err)?;
        }
        let row = self.finish(draft);
        if self.probe.steps.iter().any(|step| step.subject.accesses_memory()) && !self.follows_context(&row) {
            return Err("no register gives it an address of our choice");
        }
        Ok(row)
    }

    /// Whether a row leads anywhere but to the next instruction.
    pub fn jumps(&self, row: &Row) -> bool {
        let prediction = Prediction::of(self.map, self.probe, &row.context(self.map, self.addresses), self.addresses);
        prediction.target == Some(prediction.next)
    }

    /// Whether its accesses move with the context. Among few addresses, one may lie in the window by chance.
    fn follows_context(&self, row: &Row) -> bool {
        let elsewhere = Addresses { context: self.addresses.context + u64::from(PAGE), ..self.addresses };
        let prediction = Prediction::of(self.map, self.probe, &row.context(self.map, elsewhere), elsewhere);
        prediction.accesses.iter().all(|access| access.field.is_some())
    }

    /// Whether some values would not do.
    fn needs_care(&self) -> bool {
        let mut subjects = self.probe.steps.iter().map(|step| step.subject);
        subjects.any(|each| each.accesses_memory() || each.jumps() || each.may_trap || !each.unprobed.is_empty())
    }

    fn predict(&self, draft: &Draft) -> Prediction {
        Prediction::of(self.map, self.probe, &draft.context, self.addresses)
    }

    /// The registers that may hold an address. Those of an instruction tend to come last.
    fn pointers(&self) -> Vec<Field> {
        let fields = self.inputs.iter().rev().filter_map(|&reg| self.map.register(reg)).flatten();
        fields.copied().filter(|field| field.bits == 8 * self.map.word).collect()
    }

    /// Finds the one of some words that takes an address from `now` to an offset from an anchor.
    fn aim(
        &self,
        draft: &mut Draft,
        words: &[Field],
        now: u64,
        (anchor, offset): (Anchor, u32),
        address: impl Fn(&Prediction) -> Option<u64>,
    ) -> Option<Prediction> {
        let wanted = self.addresses.of(anchor) + u64::from(offset);
        for &word in words {
            if draft.anchors.iter().any(|taken| taken.0 == word) {
                continue;
            }
            let old = draft.context.get(word);
            let new = old.wrapping_add(wanted.wrapping_sub(now).into());
            draft.context.put(word, new);
            let mut prediction = self.predict(draft);
            if address(&prediction) == Some(wanted) {
                if word == self.map.stack_pointer() && matches!(anchor, Anchor::Context) {
                    self.align_stack_pointer(draft);
                    prediction = self.predict(draft);
                }
                draft.anchors.push((word, anchor));
                return Some(prediction);
            }
            draft.context.put(word, old);
        }
        None
    }

    /// A processor may insist on that where it is the base of an address.
    fn align_stack_pointer(&self, draft: &mut Draft) {
        let field = self.map.stack_pointer();
        draft.context.put(field, draft.context.get(field) & !u128::from(self.map.target.frame.alignment - 1));
    }

    /// The first address of each step is the same, so that one finds what another has reserved.
    fn aim_accesses(&self, draft: &mut Draft) -> Prediction {
        let pointers = self.pointers();
        self.align_stack_pointer(draft);
        let mut prediction = self.predict(draft);
        let mut spots = vec![(SPOT..WINDOW).step_by(SPOT as usize); self.probe.steps.len()];
        for index in 0..prediction.accesses.len() {
            let access = prediction.accesses[index];
            if access.field.is_some() {
                continue;
            }
            let Some(spot) = spots[access.step].next() else { break };
            let address = |prediction: &Prediction| Some(prediction.accesses[index].address);
            match self.aim(draft, &pointers, access.address, (Anchor::Context, spot), address) {
                Some(aimed) => prediction = aimed,
                None => break,
            }
        }
        prediction
    }

    fn aim_jump(
        &self,
        draft: &mut Draft,
        prediction: Prediction,
        loaded: &[Field],
        rng: &mut Rng,
    ) -> Result<Prediction, &'static str> {
        let Some(target) = prediction.target.filter(|_| prediction.obstacle.is_none() || loaded.is_empty()) else {
            return Ok(prediction);
        };
        // The probe has pointed those at a landing. A meaning that goes elsewhere is wrong, which running will show.
        let mut operands = self.probe.steps.iter().flat_map(|step| &step.operands);
        if operands.any(|operand| matches!(operand, Operand::Label(..) | Operand::Symbol(..))) {
            return Ok(prediction);
        }
        let in_memory = loaded.iter().flat_map(|field| field.words(self.map.word)).map(|at| self.map.word_at(at));
        let words: Vec<_> = in_memory.chain(self.pointers()).collect();
        let landing = self.probe.landing(if rng.bool() { Landing::Ahead } else { Landing::Behind });
        let aimed = self.aim(draft, &words, target, (Anchor::Probe, landing), |prediction| prediction.target);
        let Some(aimed) = aimed else {
            let jumps = prediction.next == target;
            return if jumps { Err("no register gives it a target of our choice") } else { Ok(prediction) };
        };
        // If the target moves with the probe, the word is a distance, and not an address.
        let elsewhere = Addresses { probe: self.addresses.probe + u64::from(PAGE), ..self.addresses };
        if Prediction::of(self.map, self.probe, &draft.context, elsewhere).target != aimed.target {
            draft.anchors.pop();
        }
        Ok(aimed)
    }

    fn finish(&self, Draft { mut context, mut anchors }: Draft) -> Row {
        let map = self.map;
        // A return takes its address as that of a function.
        let entry = self.probe.entry() | u32::from(map.target.machine.object.function_mark);
        context.put(map.entry(), (self.addresses.probe + u64::from(entry)).into());
        anchors.push((map.entry(), Anchor::Probe));
        // Below the context there is room for what an interrupt may push.
        if !self.inputs.contains(&map.target.frame.stack_pointer) {
            context.put(map.stack_pointer(), self.addresses.context.into());
            anchors.push((map.stack_pointer(), Anchor::Context));
        }
        let mut offsets: Vec<_> = context.written.iter().flat_map(|field| field.words(map.word)).collect();
        offsets.sort_unstable();
        offsets.dedup();
        let change = |offset| {
            let word = map.word_at(offset);
            let anchor = anchors.iter().find(|each| each.0 == word).map_or(Anchor::Zero, |each| each.1);
            let value = context.get(word).wrapping_sub(self.addresses.of(anchor).into()) & mask(word.bits);
            Change { offset, anchor, value: value as u64 }
        };
        Row(offsets.into_iter().map(change).collect())
    }
}
