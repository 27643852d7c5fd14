//! Writes `.debug_line`.
//!
//! The text's own debug data names files by their numbers, which gimli's writer would give out anew.

use super::pass::{Row, SourceFile};
use gimli::constants as dw;
use std::collections::BTreeMap;
use tablesmith_isa::machine::Machine;
use tablesmith_mc::leb128;
use tablesmith_mc::object::{Reference, SymbolId};

/// A special opcode adds from this to `LINE_RANGE` more to the line. These are the usual values.
const LINE_BASE: i64 = -5;
const LINE_RANGE: u8 = 14;
/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u8 = OPERAND_COUNTS.len() as u8 + 1;

/// The rows of one section, each at its offset, in order.
pub(super) struct Sequence {
    pub section: SymbolId,
    pub size: u64,
    pub rows: Vec<(u64, Row)>,
}

struct Writer<'m> {
    machine: &'m Machine<'static>,
    bytes: Vec<u8>,
    references: Vec<Reference>,
}

/// The bytes and the relocations of one unit. It is of version 5 if there is a file 0, which only that has.
pub(super) fn write(
    machine: &Machine<'static>,
    files: &BTreeMap<u32, SourceFile>,
    sequences: &[Sequence],
) -> (Vec<u8>, Vec<Reference>) {
    let mut writer = Writer { machine, bytes: Vec::new(), references: Vec::new() };
    writer.under_length(|writer| {
        let is_version_5 = files.contains_key(&0);
        machine.data_order.append(&mut writer.bytes, if is_version_5 { 5 } else { 4 }, 2);
        if is_version_5 {
            writer.bytes.extend([machine.address_size, 0]);
        }
        writer.under_length(|writer| writer.header(files, is_version_5));
        sequences.iter().for_each(|sequence| writer.sequence(sequence));
    });
    (writer.bytes, writer.references)
}

impl Writer<'_> {
    fn under_length(&mut self, contents: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.bytes.extend([0; 4]);
        contents(self);
        let length = self.bytes.len() - start - 4;
        self.machine.data_order.merge(&mut self.bytes[start..start + 4], length as u64);
    }

    fn number(&mut self, number: impl Into<u64>) {
        leb128::unsigned(&mut self.bytes, number.into());
    }

    fn string(&mut self, text: &[u8]) {
        self.bytes.extend(text.iter().chain(&[0]));
    }

    fn header(&mut self, known: &BTreeMap<u32, SourceFile>, is_version_5: bool) {
        // Addresses count in bytes, an instruction is one operation, and a row is a statement unless it says not.
        self.bytes.extend([1, 1, 1, LINE_BASE as u8, LINE_RANGE, FIRST_SPECIAL]);
        self.bytes.extend(OPERAND_COUNTS);
        let unnamed = SourceFile { name: "<unknown>".into(), ..SourceFile::default() };
        let numbers = u32::from(!is_version_5)..=known.keys().last().copied().unwrap_or(0);
        let files: Vec<_> =
            numbers.map(|number| known.get(&number).filter(|file| !file.name.is_empty()).unwrap_or(&unnamed)).collect();
        // The first is that of the compilation, which earlier versions do not write.
        let mut folders = vec![known.get(&0).map_or(&[][..], |first| &first.folder)];
        let mut indices = BTreeMap::from([(folders[0], 0), (&[][..], 0)]);
        for file in &files {
            indices.entry(&file.folder).or_insert_with(|| {
                folders.push(&file.folder);
                folders.len() as u32 - 1
            });
        }
        let has_sums = files.iter().all(|file| file.md5.is_some());
        if is_version_5 {
            self.formats(&[(dw::DW_LNCT_path, dw::DW_FORM_string)], folders.len());
        }
        folders[usize::from(!is_version_5)..].iter().for_each(|folder| self.string(folder));
        let formats = [
            (dw::DW_LNCT_path, dw::DW_FORM_string),
            (dw::DW_LNCT_directory_index, dw::DW_FORM_udata),
            (dw::DW_LNCT_MD5, dw::DW_FORM_data16),
        ];
        if is_version_5 {
            self.formats(&formats[..2 + usize::from(has_sums)], files.len())
        } else {
            self.bytes.push(0)
        }
        for file in files {
            self.string(&file.name);
            self.number(indices[&*file.folder]);
            match file.md5 {
                // Its time and its size are not known.
                _ if !is_version_5 => self.bytes.extend([0, 0]),
                Some(sum) if has_sums => self.bytes.extend(sum.to_be_bytes()),
                _ => {}
            }
        }
        self.bytes.extend((!is_version_5).then_some(0));
    }

    /// Says what each of `count` entries consists of.
    fn formats(&mut self, formats: &[(gimli::DwLnct, gimli::DwForm)], count: usize) {
        self.bytes.push(formats.len() as u8);
        for (content, form) in formats {
            self.number(content.0);
            self.number(form.0);
        }
        self.number(count as u64);
    }

    fn extended(&mut self, opcode: gimli::DwLne, operand: &[u8]) {
        self.bytes.extend([0, operand.len() as u8 + 1, opcode.0].iter().chain(operand));
    }

    fn sequence(&mut self, sequence: &Sequence) {
        let size = self.machine.address_size;
        let relocation = self.machine.object.absolute(size).expect("a machine has a relocation for its addresses");
        let mut address = sequence.rows.first().map_or(0, |row| row.0);
        self.extended(dw::DW_LNE_set_address, &[0; 8][..size.into()]);
        let offset = self.bytes.len() as u64 - u64::from(size);
        self.references.push(Reference { offset, relocation, symbol: sequence.section, addend: address as i64 });
        let mut before = Row { file: 1, line: 1, ..Row::default() };
        for &(offset, row) in &sequence.rows {
            self.changes(&before, &row);
            self.advance(i64::from(row.line) - i64::from(before.line), offset - address);
            before = row;
            address = offset;
        }
        self.bytes.push(dw::DW_LNS_advance_pc.0);
        self.number(sequence.size - address);
        self.extended(dw::DW_LNE_end_sequence, &[]);
    }

    /// Says all that a row has otherwise than the one before, but for its line and its address.
    fn changes(&mut self, before: &Row, row: &Row) {
        for (opcode, old, new) in [
            (dw::DW_LNS_set_file, before.file, row.file),
            (dw::DW_LNS_set_column, before.column, row.column),
            (dw::DW_LNS_set_isa, before.isa, row.isa),
        ] {
            if old != new {
                self.bytes.push(opcode.0);
                self.number(new);
            }
        }
        if row.discriminator != 0 {
            let mut operand = Vec::new();
            leb128::unsigned(&mut operand, row.discriminator.into());
            self.extended(dw::DW_LNE_set_discriminator, &operand);
        }
        let flags = [
            (dw::DW_LNS_negate_stmt, row.is_not_statement != before.is_not_statement),
            (dw::DW_LNS_set_basic_block, row.starts_block),
            (dw::DW_LNS_set_prologue_end, row.ends_prologue),
            (dw::DW_LNS_set_epilogue_begin, row.starts_epilogue),
        ];
        self.bytes.extend(flags.iter().filter(|flag| flag.1).map(|flag| flag.0.0));
    }

    /// Adds a row so many lines and bytes on.
    fn advance(&mut self, mut lines: i64, bytes: u64) {
        if !(LINE_BASE..LINE_BASE + i64::from(LINE_RANGE)).contains(&lines) {
            self.bytes.push(dw::DW_LNS_advance_line.0);
            leb128::signed(&mut self.bytes, std::mem::take(&mut lines));
        }
        let in_place = FIRST_SPECIAL + (lines - LINE_BASE) as u8;
        let special = u8::try_from(u64::from(in_place) + bytes * u64::from(LINE_RANGE)).unwrap_or_else(|_| {
            self.bytes.push(dw::DW_LNS_advance_pc.0);
            self.number(bytes);
            in_place
        });
        self.bytes.push(special);
    }
}
