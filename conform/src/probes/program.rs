//! Joins probes and their rows into an object, and reads what the driver writes of them.

use super::far::{self, Floor};
use super::harness::Harness;
use super::map::Map;
use super::predict::Addresses;
use super::probe::{CONTEXT, Probe};
use super::rows::{PAGE, Row};
use crate::program::WRITE;
use tablesmith_isa::operand::{GlobalId, Operand, Symbol};
use tablesmith_mc::data::Data;
use tablesmith_mc::fragment::{Fragment, Patch};
use tablesmith_mc::object::Object;
use tablesmith_mc::section::{Contents, Placement, SectionKey};
use tablesmith_mc::symbol::{Declaration, Symbols, Visibility};

/// By their ids. The driver names the first four.
const NAMES: [&str; 5] = ["context", "code", "baseline", "script", "area"];
const CODE: GlobalId = GlobalId(1);
const BASELINE: GlobalId = GlobalId(2);
const SCRIPT: GlobalId = GlobalId(3);
/// A page of stack, and the context.
const AREA: GlobalId = GlobalId(4);
/// Of the tables.
const ALIGNMENT: u32 = 16;
/// The bytes of a number of the script.
const NUMBER: usize = size_of::<u32>();
/// The driver gives an offset 16 bits.
const OFFSET_LETTERS: usize = 4;

/// A probe with its inputs.
pub struct Trial<'a> {
    pub probe: Probe<'a>,
    pub rows: Vec<Row>,
}

/// The offset and the new value of each word that one row has changed.
pub type Changed = Vec<(u32, u64)>;

/// What the driver says of a probe that has run to its end.
pub struct Report {
    pub addresses: Addresses,
    /// By row.
    pub changes: Vec<Changed>,
}

pub struct Program {
    pub driver: String,
    pub object: Vec<u8>,
    /// Of each probe in the code.
    offsets: Vec<u32>,
}

struct Names;

impl Symbols for Names {
    fn count(&self) -> u32 {
        NAMES.len() as u32
    }

    fn global(&self, id: GlobalId) -> Declaration<'_> {
        let name = NAMES[id.0 as usize].as_bytes();
        Declaration { name, visibility: Visibility::Hidden, is_defined: true, ..Declaration::default() }
    }

    fn library(&self, _: u32) -> &str {
        ""
    }
}

impl Trial<'_> {
    /// About how many bytes of a program it takes.
    pub fn size(&self, map: &Map, harness: &Harness) -> usize {
        let ways_out = if self.probe.far.is_some() { 2 * harness.leave.len() } else { 0 };
        let changes = self.rows.iter().map(|row| row.0.len()).sum::<usize>();
        self.probe.size() as usize + ways_out + changes * (size_of::<u32>() + map.word as usize)
    }
}

/// The code of some probes one after another, and the offset of each.
fn in_a_row(map: &Map, harness: &Harness, trials: &[&Trial<'_>]) -> Option<(Vec<u8>, Vec<u32>)> {
    let mut code = harness.enter.clone();
    let mut offsets = Vec::new();
    let mut leave = None;
    for Trial { probe, .. } in trials {
        code.extend(harness.padding(map, code.len()));
        let landed = |leave: usize, start: usize| probe.landed(map, harness, leave as i64 - start as i64);
        let bytes = leave.and_then(|leave| landed(leave, code.len())).or_else(|| {
            let nearer = *leave.insert(code.len());
            code.extend(&harness.leave);
            code.extend(harness.padding(map, code.len()));
            landed(nearer, code.len())
        })?;
        offsets.push(code.len() as u32);
        code.extend(bytes);
    }
    Some((code, offsets))
}

/// The same for probes with far landings.
fn far_apart(map: &Map, harness: &Harness, trials: &[&Trial<'_>]) -> Option<(Vec<u8>, Vec<u32>)> {
    let mut floor = Floor::new(harness.enter.clone());
    let offsets = trials.iter().map(|trial| Some(floor.place(far::blocks(map, harness, &trial.probe)?) as u32));
    let offsets = offsets.collect::<Option<_>>()?;
    Some((floor.bytes(), offsets))
}

fn script(map: &Map, trials: &[&Trial<'_>], offsets: &[u32]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut append = |number: u64, size| map.order().append(&mut bytes, number, size);
    for (trial, &offset) in trials.iter().zip(offsets) {
        append(offset.into(), NUMBER);
        append(trial.rows.len() as u64, NUMBER);
        for Row(changes) in &trial.rows {
            append(changes.len() as u64, NUMBER);
            for change in changes {
                append((change.offset | (change.anchor as u32) << u16::BITS).into(), NUMBER);
                append(change.value, map.word as usize);
            }
        }
    }
    append(0, NUMBER);
    bytes
}

fn driver(map: &Map) -> String {
    let text = include_str!("driver.ll").replace("WORD", "iBITS").replace("BITS", &(8 * map.word).to_string());
    let text = text.replace("MARK", &map.target.machine.object.function_mark.to_string());
    let text = text.replace("ALIGNED", &map.word.min(NUMBER as u32).to_string());
    text.replace("BYTES", &map.word.to_string()).replace("SIZE", &map.size.to_string()) + WRITE
}

impl Program {
    pub fn new(map: &Map, harness: &Harness, trials: &[&Trial<'_>]) -> Result<Self, String> {
        let is_far = trials.iter().any(|trial| trial.probe.far.is_some());
        let laid_out = if is_far { far_apart(map, harness, trials) } else { in_a_row(map, harness, trials) };
        let (bytes, offsets) = laid_out.ok_or("the target's `Jump` reaches too short a way for probes")?;
        let mut code = Fragment { bytes, ..Fragment::default() };
        for (Trial { probe, .. }, &start) in trials.iter().zip(&offsets) {
            for fixup in &probe.fixups {
                let Operand::Symbol(symbol, addend) = fixup.operand else { unreachable!("labels are filled in") };
                let symbol = if let Symbol::Label(offset) = symbol { Symbol::Label(start + offset) } else { symbol };
                let addend = fixup.bias + i64::from(addend);
                code.patches.push(Patch { offset: start + fixup.offset, relocation: fixup.relocation, symbol, addend });
            }
        }
        let mut object = Object::new(&map.target.machine, &Names);
        let read_only = SectionKey::plain(".rodata", Contents::ReadOnly);
        // Within `.text`, a long way would part the driver from the library.
        let text = SectionKey::plain(if is_far { ".far_probes" } else { ".text" }, Contents::Code);
        object.add_function(CODE, Placement { code: text, jump_tables: read_only.clone(), align: ALIGNMENT }, &code);
        let baseline = map.baseline.bytes()[..map.size as usize].to_vec();
        for (id, bytes) in [(BASELINE, baseline), (SCRIPT, script(map, trials, &offsets))] {
            let data = Data { size: bytes.len() as u64, bytes, constant: true, ..Data::default() };
            object.add_variable(id, read_only.clone(), ALIGNMENT, &data);
        }
        let area = Data { size: (PAGE + Harness::context_size(map)).into(), ..Data::default() };
        object.add_variable(AREA, SectionKey::plain(".bss", Contents::Zeros), PAGE, &area);
        object.add_alias(CONTEXT, AREA, PAGE.into());
        Ok(Self { driver: driver(map), object: object.write(None), offsets })
    }

    /// The reports up to the first that is missing or garbled. `None` if the program did not start.
    pub fn read(&self, map: &Map, trials: &[&Trial<'_>], output: &[u8]) -> Option<Vec<Report>> {
        let text = String::from_utf8_lossy(output);
        let mut lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(str::trim_end);
        let letters = 2 * map.word as usize;
        let start = lines.find_map(|line| line.strip_prefix("#a"))?;
        let (code, context) = start.as_bytes().split_at_checked(letters)?;
        let change = |entry: &[u8]| {
            let (offset, value) = entry.split_at_checked(OFFSET_LETTERS)?;
            (number(offset) < map.size.into() && value.len() == letters).then(|| (number(offset) as u32, number(value)))
        };
        let probe = |((line, &offset), trial): ((&str, &u32), &&Trial<'_>)| {
            let addresses = Addresses { probe: number(code).wrapping_add(offset.into()), context: number(context) };
            let rows = line.strip_prefix("#p")?.split_terminator('.');
            let rows = rows.map(|row| row.as_bytes().chunks(OFFSET_LETTERS + letters).map(change).collect());
            let changes: Vec<_> = rows.collect::<Option<_>>()?;
            (changes.len() == trial.rows.len()).then_some(Report { addresses, changes })
        };
        Some(lines.zip(&self.offsets).zip(trials).map_while(probe).collect())
    }
}

fn number(letters: &[u8]) -> u64 {
    letters.iter().rev().fold(0, |high, letter| high << 4 | u64::from(letter.wrapping_sub(b'a') & 15))
}
