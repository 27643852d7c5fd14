//! From bytes to instructions that have a meaning.

use crate::error::Cause;
use crate::twins::{Twins, filling, is_symbol};
use std::cell::OnceCell;
use std::fmt::Write;
use std::rc::Rc;
use tablesmith_backend::tables::meanings::Text;
use tablesmith_backend::tables::{Bundling, Opcode, Prefixes, Statement, Tables};
use tablesmith_isa::meaning::{Action, Location, Meaning, NodeId, Source};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Wish, acted};
use tablesmith_isa::reverse::{Decoded, Decoder, Found, Line, Unpacked, Unpacker};
use tablesmith_isa::template;

/// No instruction or bundle is longer.
pub(crate) const MAX_SIZE: u64 = 64;
/// So many bytes are shown of what is no instruction.
const SHOWN_BYTES: usize = 8;

/// An instruction whose operands are registers and numbers. A label has become its address.
pub(crate) struct Member {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    pub meaning: Rc<Meaning>,
    /// Its own, or that of its bundle.
    pub address: u64,
    /// Its guard, and the operands that other members give it.
    pub wish: Wish,
    /// Its result goes to the next member alone.
    pub is_passing: bool,
}

/// What happens at once: one instruction, a bundle, or a branch with its delay slots.
pub(crate) struct Unit {
    pub address: u64,
    pub size: u64,
    /// Of one that calls the host, none.
    pub members: Vec<Member>,
    pub calls_host: bool,
    /// Each member sees what those before it have done.
    pub is_sequence: bool,
}

/// It is parsed when it is first wanted.
type LazyMeaning = (Text, OnceCell<Rc<Meaning>>);

pub(crate) struct Reader {
    target: &'static Tables,
    decoder: Decoder<'static>,
    twins: &'static Twins,
    twin_decoder: Decoder<'static>,
    /// By opcode.
    meanings: Vec<Option<LazyMeaning>>,
}

impl Reader {
    pub fn new(target: &'static Tables) -> Self {
        let twins = Twins::of(target);
        let mut meanings: Vec<_> = target.machine.opcodes().map(|_| None).collect();
        for &(opcodes, text) in target.meanings.instructions {
            opcodes.iter().for_each(|&opcode| meanings[usize::from(opcode)] = Some((text, OnceCell::new())));
        }
        let decoder = Decoder::new(&target.machine);
        Self { target, decoder, twins, twin_decoder: Decoder::new(&twins.machine), meanings }
    }

    /// Reads the start of some bytes, of which there is at least one.
    pub fn read(&mut self, address: u64, bytes: &[u8]) -> Result<Unit, Cause> {
        let mut unit = Unit { address, size: 0, members: Vec::new(), calls_host: false, is_sequence: false };
        match self.target.machine.language.bundling {
            Some(bundling) => self.read_bundle(bundling, bytes, &mut unit)?,
            None => {
                self.read_single(bytes, &mut unit)?;
                self.read_delay_slots(bytes, &mut unit)?;
            }
        }
        Ok(unit)
    }

    fn delay_slots(&self, unit: &Unit) -> u8 {
        unit.members.first().map_or(0, |first| self.target.instruction(first.opcode).delay_slots)
    }

    fn read_delay_slots(&mut self, bytes: &[u8], unit: &mut Unit) -> Result<(), Cause> {
        for _ in 0..self.delay_slots(unit) {
            let rest = bytes.get(unit.size as usize..).filter(|rest| !rest.is_empty()).ok_or(Cause::NoCode)?;
            let mut slot = Unit { address: unit.address + unit.size, size: 0, members: Vec::new(), ..*unit };
            self.read_single(rest, &mut slot)?;
            let mut effects = slot.members.iter().flat_map(|member| &member.meaning.effects);
            if slot.calls_host || effects.any(|effect| matches!(effect.action, Action::Set(Location::Counter, _))) {
                return Err(Cause::Meaningless("a delay slot has a branch or a call of the host".to_owned()));
            }
            unit.size += slot.size;
            unit.members.extend(slot.members);
            unit.is_sequence = true;
        }
        Ok(())
    }

    fn read_single(&mut self, bytes: &[u8], unit: &mut Unit) -> Result<(), Cause> {
        let refusal = match self.decoder.decode(bytes) {
            Found::Instruction(decoded) => {
                let operands = self.decoder.operands().to_vec();
                unit.size = decoded.size as u64;
                match self.add(&decoded, &operands, unit) {
                    Ok(()) => return Ok(()),
                    Err(refusal) => refusal,
                }
            }
            Found::Prefix(_) => Cause::Meaningless("no instruction with this prefix has a `Does`".to_owned()),
            Found::Unknown(_) => Cause::Unknown,
        };
        let (twin, operands) = self.twin(bytes).ok_or(refusal)?;
        unit.size = twin.size as u64;
        self.add(&twin, &operands, unit)
    }

    fn twin(&mut self, bytes: &[u8]) -> Option<(Decoded, Vec<Operand>)> {
        let Found::Instruction(decoded) = self.twin_decoder.decode(bytes) else { return None };
        let opcode = self.twins.opcodes[usize::from(decoded.opcode.0)];
        Some((Decoded { opcode, ..decoded }, self.twin_decoder.operands().to_vec()))
    }

    fn unpack(&mut self, bundling: &'static Bundling<'static>, bytes: &[u8]) -> Unpacked<'static> {
        Unpacker { machine: &self.target.machine, bundling }.unpack(&mut self.decoder, bytes)
    }

    fn read_bundle(&mut self, bundling: &'static Bundling<'_>, bytes: &[u8], unit: &mut Unit) -> Result<(), Cause> {
        let Unpacked::Bundle { lines, suffix } = self.unpack(bundling, bytes) else { return Err(Cause::Unknown) };
        if let Some(suffix) = suffix {
            return Err(Cause::Meaningless(format!("the description does not say what `{}` does", suffix.text)));
        }
        let order = self.target.machine.instruction_order;
        let size = self.target.machine.object.instruction_alignment as usize;
        unit.size = lines.last().map_or(0, |last| (last.word + 1) * size) as u64;
        // The bytes that a line would have in a bundle of its own.
        let mut alone = Vec::new();
        for line in &lines {
            let word = order.read(&bytes[line.word * size..][..size]);
            let own = bundling.placed(word, bundling.last);
            if bundling.pairing_of(word).is_some() {
                alone.clear();
            } else if bundling.issue_of(own).is_some_and(|issue| issue.slots == 0) {
                order.append(&mut alone, bundling.placed(word, bundling.inner), size);
                continue;
            } else {
                order.append(&mut alone, own, size);
            }
            self.add_line(line, &std::mem::take(&mut alone), unit)?;
        }
        if unit.calls_host && !unit.members.is_empty() {
            return Err(Cause::Meaningless("a call of the host must be alone in its bundle".to_owned()));
        }
        Ok(())
    }

    /// Adds a line of a bundle as it is, or else as its twin, or else as the members that it stands for.
    fn add_line(&mut self, line: &Line, alone: &[u8], unit: &mut Unit) -> Result<(), Cause> {
        let Err(refusal) = self.add(&line.decoded, &line.operands, unit) else { return Ok(()) };
        if !alone.is_empty()
            && let Some((twin, operands)) = self.twin(alone).filter(|twin| twin.0.size == alone.len())
        {
            return self.add(&twin, &operands, unit);
        }
        let registers = self.target.machine.registers;
        let cases = self.target.instruction(line.decoded.opcode).reading.membership.stands_for;
        for statement in template::choose(cases, &line.operands, registers, || true).ok_or(refusal)?.body {
            if let Statement::Inst(opcode, terms) = *statement {
                let operands: Vec<_> = terms.iter().map(|term| term.evaluate(&line.operands, registers)).collect();
                self.add(&Decoded { opcode, ..line.decoded }, &operands, unit)?;
            }
        }
        Ok(())
    }

    fn add(&self, decoded: &Decoded, operands: &[Operand], unit: &mut Unit) -> Result<(), Cause> {
        let opcode = decoded.opcode;
        if self.target.meanings.host.is_some_and(|host| host.opcode == opcode && host.operands == operands) {
            unit.calls_host = true;
            return Ok(());
        }
        if let Some(lines) = acted(&self.target.machine, opcode, operands).next() {
            let first = unit.members.len();
            for line in &lines {
                self.add(&Decoded { opcode: line.opcode, ..*decoded }, &line.operands, unit)?;
            }
            for (index, (member, line)) in unit.members[first..].iter_mut().zip(&lines).enumerate() {
                member.wish = line.wish;
                member.is_passing = index + 1 < lines.len();
            }
            return Ok(());
        }
        let instruction = self.target.instruction(opcode);
        let refuse =
            |lack: &str| Cause::Meaningless(format!("`{}` of {} {lack}", instruction.name, instruction.source));
        let (text, parsed) = self.meanings[usize::from(opcode.0)].as_ref().ok_or_else(|| refuse("has no `Does`"))?;
        let meaning = Rc::clone(parsed.get_or_init(|| Rc::new(text.parse())));
        let membership = instruction.reading.membership;
        let is_new = |index: u8| operands[usize::from(index)].imm() != Some(0);
        if membership.forwarded.is_some() || membership.guard.and_then(|guard| guard.is_new).is_some_and(is_new) {
            return Err(refuse("reads what another member of its bundle writes, and has no `ActsAs`"));
        } else if !self.ignores_prefixes(decoded, &meaning) {
            return Err(refuse("has a prefix, of which its `Does` says nothing"));
        }
        let resolve = |(index, &operand): (usize, &Operand)| {
            let Operand::Label(_, distance) = operand else { return Ok(operand) };
            let paged = decoded.reference.filter(|reference| reference.page_bits != 0);
            let address = paged.map_or(unit.address.wrapping_add_signed(distance), |paged| paged.from(unit.address));
            if !is_symbol(instruction.operands[index].kind) {
                return Ok(Operand::Imm(address as i64));
            }
            let fills =
                filling(self.target, instruction, index).ok_or_else(|| refuse("needs a relocation's `Fills`"))?;
            Ok(Operand::Imm(filled(&fills.parse(), address, unit)))
        };
        let operands = operands.iter().enumerate().map(resolve).collect::<Result<_, _>>()?;
        unit.members.push(Member {
            opcode,
            operands,
            meaning,
            address: unit.address,
            wish: Wish::default(),
            is_passing: false,
        });
        Ok(())
    }

    /// Padding has any prefixes, and a linker fills a byte with one that narrows an address where there is none.
    fn ignores_prefixes(&self, decoded: &Decoded, meaning: &Meaning) -> bool {
        let present = decoded.details.prefixes;
        let are_idle = || {
            self.target.instruction(decoded.opcode).address().is_none()
                && self.target.machine.language.prefixes_in(present).all(|prefix| prefix.address_width != 0)
        };
        present == Prefixes::NONE || meaning.effects.is_empty() || are_idle()
    }

    /// What a listing shows for the start of some bytes and for any delay slots, on one line.
    pub fn text(&mut self, address: u64, bytes: &[u8]) -> String {
        let mut texts = vec![self.own_text(address, bytes)];
        if let Some(unit) = (!bytes.is_empty()).then(|| self.read(address, bytes).ok()).flatten() {
            for slot in unit.members.iter().filter(|member| member.address != address) {
                texts.push(self.own_text(slot.address, &bytes[(slot.address - address) as usize..]));
            }
        }
        texts.join("; ")
    }

    fn own_text(&mut self, address: u64, bytes: &[u8]) -> String {
        let machine = &self.target.machine;
        let print = |decoded: &Decoded, operands: &[Operand]| {
            let name = |text: &mut String, operand: Operand| {
                let own = address.wrapping_add_signed(operand.imm().unwrap_or(0));
                let paged = decoded.reference.filter(|reference| reference.page_bits != 0);
                _ = write!(text, "{:#x}", paged.map_or(own, |paged| paged.from(address)));
            };
            let mut text = String::new();
            machine.print_with(decoded.opcode, operands, decoded.details, &name, &mut text);
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let Some(bundling) = machine.language.bundling else {
            return match (!bytes.is_empty()).then(|| self.decoder.decode(bytes)) {
                Some(Found::Instruction(decoded)) => print(&decoded, self.decoder.operands()),
                Some(Found::Prefix(prefix)) if let Some(word) = prefix.words.first() => {
                    format!("{word} {}", self.own_text(address + 1, &bytes[1..]))
                }
                _ => in_hex(bytes),
            };
        };
        let Unpacked::Bundle { lines, suffix } = self.unpack(bundling, bytes) else { return in_hex(bytes) };
        let members: Vec<_> = lines.iter().map(|line| print(&line.decoded, &line.operands)).collect();
        let suffix = suffix.map_or("", |suffix| suffix.text);
        format!("{} {} {}{suffix}", bundling.open, members.join("; "), bundling.close)
    }
}

fn in_hex(bytes: &[u8]) -> String {
    bytes.iter().take(SHOWN_BYTES).map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// The number that a relocation has made of an address.
fn filled(fills: &Meaning, address: u64, unit: &Unit) -> i64 {
    let input = |source: &Source| match source {
        Source::Read(Location::Counter) => u128::from(unit.address),
        Source::Next => (unit.address + unit.size).into(),
        _ => address.into(),
    };
    let Action::Set(_, value @ NodeId(index)) = fills.effects[0].action else {
        unreachable!("a relocation only sets its operand")
    };
    let inputs: Vec<_> = fills.sources.iter().map(input).collect();
    let mut values = Vec::new();
    fills.formula.evaluate(&fills.formula.needed_by(&[value]), &inputs, &mut values);
    values[index as usize].signed() as i64
}
