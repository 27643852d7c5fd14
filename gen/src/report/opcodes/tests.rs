//! The map of each built-in target against its decoder and its encoder.

use super::map::{self, Cell, Space, Table};
use super::ways::{Cube, Units, User, WINDOW, takes_opcodes};
use crate::records::Options;
use crate::report::syntax::mnemonics;
use std::path::Path;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::reverse::{Decoder, Effort, Found, Unpacked, Unpacker, samples};

/// Each cell is tried with so many fillings of its other bits.
const FILLINGS: usize = 24;

struct Trial {
    machine: &'static Machine<'static>,
    decoder: Decoder<'static>,
    names: Vec<String>,
    tables: Vec<Table>,
    dice: fastrand::Rng,
    /// What may come before an instruction, known without the map.
    prefixes: Vec<Vec<u8>>,
    faults: Vec<String>,
}

impl Trial {
    fn new(target: &str, prefixes: Vec<Vec<u8>>) -> Self {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../target-defs/{target}/target.td"));
        let machine = crate::generate::machine(&file, &Options::default()).unwrap().machine;
        let names = mnemonics(machine);
        let tables = map::tables(machine, &names);
        let dice = fastrand::Rng::with_seed(1);
        Self { machine, decoder: Decoder::new(machine), names, tables, dice, prefixes, faults: Vec::new() }
    }

    fn fill(&mut self, cube: Cube) -> Vec<u8> {
        let bits = Units::of(self.machine).bytes(self.dice.u128(..) & !cube.mask | cube.value);
        [bits, [0; WINDOW as usize]].concat()
    }

    /// Whatever the decoder reads in a cell, with any prefix, the cell names.
    fn try_cell(&mut self, cube: Cube, cell: &Cell) {
        let nobody = Default::default();
        let users = match cell {
            Cell::Table(_) => return,
            Cell::Used { users, .. } if users.iter().any(|user| !matches!(user, User::Instruction(_))) => return,
            Cell::Used { users, .. } => users,
            _ => &nobody,
        };
        for round in 0..FILLINGS.max(self.prefixes.len()) {
            let prefix = self.prefixes.get(round).cloned().unwrap_or_default();
            let bytes = [&prefix[..], &self.fill(cube)].concat();
            let Found::Instruction(decoded) = self.decoder.decode(&bytes) else { continue };
            let name = &self.names[usize::from(decoded.opcode.0)];
            let has_name =
                |user: &User| matches!(user, User::Instruction(own) if self.names[usize::from(own.0)] == *name);
            if decoded.size > prefix.len() && !users.iter().any(has_name) {
                self.faults.push(format!("{:02x?} is `{name}`, which its cell lacks", &bytes[..decoded.size]));
            }
        }
    }

    fn try_cells(&mut self) {
        let tables = std::mem::take(&mut self.tables);
        for table in tables.iter().filter(|table| table.space != Space::Pairs) {
            for (number, cell) in table.cells.iter().enumerate() {
                self.try_cell(table.given.with(map::answer(table.asked, number)), cell);
            }
        }
        self.tables = tables;
    }

    /// The cell of some bytes in the tables from `first` on.
    fn look_up(&self, first: usize, bytes: &[u8]) -> &Cell {
        let units = Units::of(self.machine);
        let places = (0..WINDOW).zip(bytes);
        let number = places.fold(0, |all, (at, &byte)| all | units.place(byte.into(), 1, at));
        let table = &self.tables[first];
        let is_own = |cell: &usize| map::answer(table.asked, *cell).value == number & table.asked;
        match &table.cells[(0..table.cells.len()).find(is_own).unwrap()] {
            Cell::Table(inner) => self.look_up(*inner, bytes),
            cell => cell,
        }
    }

    /// Whatever the encoder writes lies in a used cell.
    fn try_instructions(&mut self) {
        let unit = Units::of(self.machine).size as usize;
        let mut code = Code::default();
        for opcode in self.machine.opcodes() {
            let instruction = self.machine.instruction(opcode);
            let is_half = instruction.reading.membership.stands_for.iter().any(|case| case.body.len() == 1);
            if !takes_opcodes(self.machine, opcode) || instruction.reading.is_opaque || is_half {
                continue;
            }
            for operands in samples(self.machine, opcode, Effort::Quick).iter().step_by(3) {
                code.clear();
                self.machine.encode(opcode, operands, &mut code);
                let is_prefix =
                    |cell: &&Cell| matches!(cell, Cell::Used { users, .. } if users.contains(&User::Prefix));
                let mut cells = (0..code.bytes.len()).step_by(unit).map(|start| self.look_up(0, &code.bytes[start..]));
                if cells.find(|cell| !is_prefix(cell)).is_some_and(|cell| !matches!(cell, Cell::Used { .. })) {
                    self.faults.push(format!("{:02x?} of `{}` is in no used cell", code.bytes, instruction.name));
                }
            }
        }
    }

    /// No bundle that the unpacker reads has a word, or a pair, in a free cell.
    fn try_bundles(&mut self) {
        let Some(bundling) = self.machine.language.bundling else { return };
        let unpacker = Unpacker { machine: self.machine, bundling };
        let first_of = |space| self.tables.iter().position(|table| table.space == space).unwrap();
        let words = first_of(Space::Instructions);
        let pairs = first_of(Space::Pairs);
        for _ in 0..FILLINGS * 1000 {
            let bytes = self.fill(Cube::default());
            let Unpacked::Bundle { lines, .. } = unpacker.unpack(&mut self.decoder, &bytes) else { continue };
            let is_pair = lines.iter().filter(|line| line.word == 0).count() == 2;
            if !matches!(self.look_up(if is_pair { pairs } else { words }, &bytes), Cell::Used { .. }) {
                self.faults.push(format!("the bundle {bytes:02x?} starts in no used cell"));
            }
        }
    }
}

fn check(target: &str, prefixes: Vec<Vec<u8>>) -> Trial {
    let mut trial = Trial::new(target, prefixes);
    trial.try_cells();
    trial.try_instructions();
    trial.try_bundles();
    let count = trial.faults.len();
    assert!(count == 0, "{target} has {count} faults:\n{}", trial.faults[..count.min(20)].join("\n"));
    trial
}

#[test]
fn words_of_two_lengths() {
    let trial = check("riscv64", Vec::new());
    for custom in [0x0b, 0x2b, 0x5b, 0x7b] {
        assert!(*trial.look_up(0, &[custom, 0, 0, 0]) == Cell::Free);
    }
    check("thumbv6m", Vec::new());
    check("msp430", Vec::new());
}

#[test]
fn words_of_one_length_in_either_order() {
    check("or1k", Vec::new());
    check("aarch64", Vec::new());
}

#[test]
fn bytes_after_prefixes() {
    let legacy = [&[][..], &[0x66], &[0xf2], &[0xf3], &[0x2e], &[0xf3, 0x66]];
    let prefixes =
        legacy.iter().flat_map(|legacy| [&[][..], &[0x41], &[0x48], &[0x4f]].map(|rex| [*legacy, rex].concat()));
    let trial = check("x86_64", prefixes.collect());
    assert!(*trial.look_up(0, &[0x0f, 0x04]) == Cell::Free);
    assert!(*trial.look_up(0, &[0x62]) == Cell::Opaque);
}

#[test]
fn bundles_with_extenders_and_pairs() {
    check("hexagon", vec![vec![0x01, 0x40, 0x00, 0x00]]);
}
