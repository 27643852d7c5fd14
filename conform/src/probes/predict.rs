//! What the meanings say that a probe does to a context.

use super::context::{Context, Field};
use super::map::{Landing, Map, WINDOW};
use super::probe::{Probe, Step};
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::partial::Partial;
use tablesmith_isa::meaning::{Action, Location, Meaning, NodeId, Source};
use tablesmith_isa::operand::{Operand, Symbol};

/// No access needs a greater alignment.
const MAX_ALIGNMENT: u32 = 16;

/// Where a probe and the context are.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub probe: u64,
    pub context: u64,
}

/// It is listed whether or not it happens, so each row of a probe has the same.
#[derive(Clone, Copy)]
pub struct Access {
    pub step: usize,
    pub address: u64,
    pub is_load: bool,
    /// `None` if it is outside the window.
    pub field: Option<Field>,
}

pub struct Prediction {
    pub after: Context,
    pub accesses: Vec<Access>,
    /// Where it would jump, whether or not it does.
    pub target: Option<u64>,
    /// Where it goes on.
    pub next: u64,
    /// Why these inputs cannot be run.
    pub obstacle: Option<&'static str>,
}

/// One step of a probe at its address.
struct Site<'a> {
    map: &'a Map,
    step: &'a Step<'a>,
    addresses: Addresses,
}

impl Site<'_> {
    fn at(&self, offset: u32) -> u64 {
        self.addresses.probe.wrapping_add(offset.into())
    }

    /// An immediate, or the address of a label or a symbol.
    fn number(&self, operand: Operand) -> i128 {
        match operand {
            Operand::Imm(value) => value.into(),
            Operand::Label(_, distance) => self.at(self.step.span.start).wrapping_add_signed(distance).into(),
            Operand::Symbol(Symbol::Label(offset), _) => self.at(offset).into(),
            Operand::Symbol(_, addend) => self.addresses.context.wrapping_add_signed(addend.into()).into(),
            _ => 0,
        }
    }

    /// The same, with what the linker makes of a symbol.
    fn linked(&self, index: usize, context: &Context) -> i128 {
        let number = self.number(self.step.operands[index]);
        let Some((_, fills)) = self.step.fills.iter().find(|each| each.0 == index) else { return number };
        let values = fills.evaluate(&mut |source, bits, _| match source {
            Source::Read(Location::Operand(_)) => Partial::known(bits, number as u128),
            _ => self.read(source, bits, context),
        });
        match fills.effects[0].action {
            Action::Set(_, value) => values[value.0 as usize].value.signed(),
            _ => unreachable!("a relocation only sets its operand"),
        }
    }

    /// Anything but memory.
    fn read(&self, source: Source, bits: u32, context: &Context) -> Partial {
        let number = match source {
            Source::Read(location) if let Some(reg) = self.step.register(location) => {
                return self.map.register(reg).map_or(Partial::unknown(bits), |fields| context.read(fields, bits));
            }
            Source::Read(Location::State(state)) => return context.read(&[self.map.state(state)], bits),
            Source::Read(Location::Operand(index)) => self.linked(index.into(), context),
            Source::Read(Location::Counter) => self.at(self.step.span.start).into(),
            Source::Next => self.at(self.step.span.end).into(),
            _ => return Partial::unknown(bits),
        };
        Partial { value: Int::from_signed(bits, number), open: 0 }
    }

    fn field(&self, address: Partial, bits: u32) -> Option<Field> {
        let offset = address.value.unsigned().wrapping_sub(self.addresses.context.into());
        let is_inside = address.open == 0 && offset <= (WINDOW - bits / 8).into();
        is_inside.then(|| Field::of_bytes(offset as u32, bits / 8))
    }

    fn evaluate(&self, meaning: &Meaning, context: &Context) -> Vec<Partial> {
        meaning.evaluate(&mut |source, bits, earlier| match source {
            Source::Memory { address, .. } => match self.field(earlier[address.0 as usize], bits) {
                Some(field) => context.read(&[field], bits),
                None => Partial::known(bits, 0),
            },
            _ => self.read(source, bits, context),
        })
    }

    fn set(&self, location: Location, content: Partial, context: &mut Context) {
        match location {
            Location::State(state) => context.write(&[self.map.state(state)], content),
            Location::Beyond(index) => {
                let reg = self.step.operands[usize::from(index)].reg();
                context.write(reg.and_then(|reg| self.map.beyond(reg)).as_slice(), content);
            }
            _ => {
                let fields = self.step.register(location).and_then(|reg| self.map.register(reg));
                context.write(fields.unwrap_or_default(), content);
            }
        }
    }
}

fn may_hold(guard: Partial) -> bool {
    guard.value.unsigned() | guard.open != 0
}

impl Prediction {
    pub fn of(map: &Map, probe: &Probe<'_>, before: &Context, addresses: Addresses) -> Self {
        let next = addresses.probe.wrapping_add(probe.landing(Landing::Next).into());
        let mut prediction = Self { after: before.clone(), accesses: Vec::new(), target: None, next, obstacle: None };
        prediction.after.written.clear();
        for (index, step) in probe.steps.iter().enumerate() {
            prediction.run(&Site { map, step, addresses }, index);
            if step.marks_slot {
                let mark = map.slot_mark();
                prediction.after.write(&[mark], Partial::known(mark.bits, addresses.context.into()));
            }
        }
        prediction
    }

    fn object(&mut self, reason: &'static str) {
        self.obstacle.get_or_insert(reason);
    }

    /// Meanings need not say which accesses must be aligned, so all are.
    fn access(&mut self, site: &Site<'_>, step: usize, address: Partial, bits: u32, is_load: bool) -> Option<Field> {
        let bytes = bits / 8;
        let field = site.field(address, bits);
        let address = address.value.unsigned() as u64;
        if field.is_none() || !address.is_multiple_of(bytes.next_power_of_two().min(MAX_ALIGNMENT).into()) {
            self.object("no register gives it an address of our choice");
        }
        self.accesses.push(Access { step, address, is_load, field });
        field
    }

    fn run(&mut self, site: &Site<'_>, step: usize) {
        let subject = site.step.subject;
        let meaning = &subject.meaning;
        let values = site.evaluate(meaning, &self.after);
        let of = |id: NodeId| values[id.0 as usize];
        let loads = meaning.sources.iter().filter_map(|source| match *source {
            Source::Memory { address, .. } => Some(address),
            _ => None,
        });
        for (address, &bits) in loads.zip(&subject.loads) {
            self.access(site, step, of(address), bits, true);
        }
        for (inputs, reason) in &subject.unprobed {
            let values = site.evaluate(inputs, &self.after);
            if inputs.effects.iter().any(|effect| may_hold(values[effect.guard.0 as usize])) {
                self.object(reason);
            }
        }
        for effect in &meaning.effects {
            let guard = of(effect.guard);
            let content = |id: NodeId| if guard.open == 0 { of(id) } else { Partial::unknown(of(id).value.bits()) };
            match effect.action {
                Action::Trap if may_hold(guard) => self.object("it traps on all the inputs that were drawn"),
                Action::Store { value, address } => {
                    let field = self.access(site, step, of(address), of(value).value.bits(), false);
                    self.after.write(field.filter(|_| may_hold(guard)).as_slice(), content(value));
                }
                Action::Set(Location::Counter, value) => {
                    let target = of(value).value.unsigned() as u64;
                    self.target = Some(target);
                    if may_hold(guard) {
                        self.next = target;
                        if content(value).open != 0 {
                            self.object("where it goes is undefined");
                        }
                    }
                }
                Action::Set(Location::Register(reg), _) if may_hold(guard) && reg == site.map.base => {
                    self.object("it writes the register that probes keep")
                }
                Action::Set(location, value) if may_hold(guard) => site.set(location, content(value), &mut self.after),
                _ => {}
            }
        }
    }
}
