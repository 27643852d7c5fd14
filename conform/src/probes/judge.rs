//! Compares what a row has done with what the meanings predict, and words the difference.

use super::context::{Context, Field};
use super::map::{Landing, Map, WINDOW};
use super::predict::{Addresses, Prediction};
use super::probe::{Probe, Step};
use super::program::Changed;
use super::rows::Row;
use tablesmith_backend::tables::Reg;
use tablesmith_isa::operand::{Operand, Symbol};

pub enum Judgement {
    Agrees,
    /// With the lines of a message.
    Differs(String),
    /// At the addresses that the program really had, the meaning promises nothing.
    Void,
}

/// Some bits of the context, as a message calls them.
struct Place {
    name: String,
    fields: Vec<Field>,
}

/// The lines that show the instructions of a probe.
pub fn text(map: &Map, probe: &Probe<'_>) -> String {
    let name = |text: &mut String, operand: Operand| match operand {
        Operand::Label(_, distance) => text.push_str(&format!(".{distance:+}")),
        Operand::Symbol(Symbol::Label(_), _) => text.push_str("landing"),
        _ => text.push_str("window"),
    };
    let line = |step: &Step<'_>| {
        let mut text = String::new();
        map.target.machine.print(step.subject.opcode, &step.operands, &name, &mut text);
        let bytes = probe.code[step.span.start as usize..step.span.end as usize].iter();
        let bytes: Vec<_> = bytes.map(|byte| format!("{byte:02x}")).collect();
        format!("    text: {} ({})\n", text.replace(['\t', '\n'], " "), bytes.join(" "))
    };
    probe.steps.iter().map(line).collect()
}

pub fn judge(map: &Map, probe: &Probe<'_>, row: &Row, addresses: Addresses, changed: &Changed) -> Judgement {
    let before = row.context(map, addresses);
    let prediction = Prediction::of(map, probe, &before, addresses);
    if prediction.obstacle.is_some() {
        return Judgement::Void;
    }
    let mut actual = before.clone();
    actual.written.clear();
    changed.iter().for_each(|&(offset, value)| actual.put(map.word_at(offset), value.into()));
    let landing = Landing::ALL.into_iter().find(|&landing| actual.get(map.mark(landing)) != 0);
    let next = landing.map(|landing| addresses.probe.wrapping_add_signed(probe.destination(landing)));
    let expected = &prediction.after;
    let mut touched = expected.written.iter().chain(&actual.written).filter(|field| field.offset() < map.size);
    if next == Some(prediction.next) && !touched.any(|&field| expected.differs(&actual, field)) {
        return Judgement::Agrees;
    }
    let comparison = Comparison { map, probe, addresses, before: &before, prediction: &prediction, actual: &actual };
    Judgement::Differs(comparison.describe(next))
}

struct Comparison<'a> {
    map: &'a Map,
    probe: &'a Probe<'a>,
    addresses: Addresses,
    before: &'a Context,
    prediction: &'a Prediction,
    actual: &'a Context,
}

impl Place {
    fn show(&self, context: &Context) -> String {
        let content = context.read(&self.fields, self.fields.iter().map(|field| field.bits).sum::<u32>().max(1));
        let value = content.value.unsigned();
        match content.open {
            0 => format!("{} = {value:#x}", self.name),
            open => format!("{} = {:#x} (but for the bits {open:#x})", self.name, value & !open),
        }
    }
}

impl Comparison<'_> {
    fn memory(&self, field: Field) -> Place {
        let address = self.addresses.context + u64::from(field.offset());
        Place { name: format!("{} bytes at {address:#x}", field.bits / 8), fields: vec![field] }
    }

    fn states(&self) -> impl Iterator<Item = Place> {
        let shown = self.map.all_states().filter(|&state| self.map.shows(state));
        shown.map(|state| Place { name: self.map.state_name(state).to_owned(), fields: vec![self.map.state(state)] })
    }

    fn register(&self, reg: Reg) -> Place {
        let fields = self.map.register(reg).unwrap_or_default().to_vec();
        Place { name: self.map.target.register(reg).name.to_owned(), fields }
    }

    /// Those that the meanings read, and the old values of those that differ.
    fn inputs(&self, differing: &[Place]) -> Vec<String> {
        let steps = self.probe.steps.iter();
        let read: Vec<_> = steps.flat_map(|step| step.subject.read_states()).map(|id| self.map.state(id)).collect();
        let states = self.states().filter(|state| read.contains(&state.fields[0]));
        let loads = self.prediction.accesses.iter().filter(|access| access.is_load);
        let loads = loads.filter_map(|access| access.field).map(|field| self.memory(field));
        let registers = self.probe.inputs().into_iter().map(|reg| self.register(reg));
        let places: Vec<_> = registers.chain(loads).chain(states).collect();
        let others = differing.iter().filter(|other| places.iter().all(|place| place.name != other.name));
        places.iter().chain(others).map(|place| place.show(self.before)).collect()
    }

    fn describe(&self, next: Option<u64>) -> String {
        let map = self.map;
        let expected = &self.prediction.after;
        let registers = map.cells.iter().map(|cell| self.register(cell.reg));
        let window = (0..WINDOW).step_by(map.word as usize).map(|offset| self.memory(map.word_at(offset)));
        let mut differing: Vec<_> = registers.chain(self.states()).chain(window).collect();
        differing.retain(|place| place.fields.iter().any(|&field| expected.differs(self.actual, field)));
        let start = self.probe.steps.last().map_or(self.probe.entry(), |step| step.span.start);
        let goes_to = |address: u64| {
            format!("it goes on at .{:+}", address.wrapping_sub(self.addresses.probe + u64::from(start)) as i64)
        };
        let line = |context: &Context, own_next: Option<u64>| {
            let jump = own_next.filter(|_| next != Some(self.prediction.next)).map(goes_to);
            differing.iter().map(|place| place.show(context)).chain(jump).collect::<Vec<_>>().join(", ")
        };
        format!(
            "{}  inputs: {}\nexpected: {}\n  actual: {}",
            text(map, self.probe),
            self.inputs(&differing).join(", "),
            line(expected, Some(self.prediction.next)),
            line(self.actual, next)
        )
    }
}
