//! Line tables for text whose sizes only the assembler knows: it makes them from `.file` and `.loc`.
//!
//! The rest is the same little of `.debug_info` that [`lines`](super::lines) writes, in terms of labels.

use super::compiled::Compiled;
use crate::ir::debug::{Position, SourceFile};
use crate::ir::module::{GlobalId, Module};
use crate::ir::names::Stem;
use gimli::constants as dwarf;
use std::collections::BTreeMap;
use std::fmt::Write;
use tablesmith_mc::symbol::PRIVATE_PREFIX;
use tablesmith_mc::text::{Printer, string};

const VERSION: u16 = 4;

/// The codes of the abbreviations.
const UNIT: u8 = 1;
const PLAIN_FUNCTION: u8 = 2;
const MANGLED_FUNCTION: u8 = 3;

pub(super) struct LineDirectives<'a> {
    files: &'a BTreeMap<u64, SourceFile>,
    /// The number that the text gives each file, by that of its metadata.
    numbers: BTreeMap<u64, usize>,
}

impl<'a> LineDirectives<'a> {
    /// Numbers the files, and declares them.
    pub fn start(printer: &mut Printer<'_>, files: &'a BTreeMap<u64, SourceFile>) -> Self {
        for (number, file) in (1..).zip(files.values()) {
            // GNU as takes a folder apart from the name only for DWARF 5.
            let is_whole = file.folder.is_empty() || file.name.starts_with(b"/");
            let path = if is_whole { file.name.clone() } else { [&file.folder[..], &file.name].join(&b'/') };
            _ = writeln!(printer.text, "\t.file\t{number} {}", string(&path));
        }
        Self { files, numbers: files.keys().copied().zip(1..).collect() }
    }

    pub fn place(&self, printer: &mut Printer<'_>, Position { file, line, column }: Position) {
        // Assemblers keep a column in 16 bits, and a line in 32.
        let column = u16::try_from(column).unwrap_or(0);
        _ = writeln!(printer.text, "\t.loc\t{} {} {column}", self.numbers[&file], u32::try_from(line).unwrap_or(0));
    }

    /// Writes the sections by which a debugger finds the table.
    pub fn end(
        &self,
        printer: &mut Printer<'_>,
        module: &Module<'_>,
        functions: &[(GlobalId, Compiled)],
        address_size: u8,
    ) {
        let Some(main) = self.files.values().next() else { return };
        let label = |name: &str| {
            format!("{PRIVATE_PREFIX}{}", String::from_utf8_lossy(&module.made_up(Stem::DEBUG, name.as_bytes())))
        };
        let mark = printer.machine.object.type_mark;
        let section = |name: &str| format!("\t.section\t.debug_{name},\"\",{mark}progbits\n{}:\n", label(name));
        let address = format!("\t.{address_size}byte\t");
        let mut ranges = section("ranges");
        let mut info = section("info");
        _ = writeln!(info, "\t.4byte\t{}-{}-4\n\t.2byte\t{VERSION}", label("end"), label("info"));
        _ = writeln!(info, "\t.4byte\t{}\n\t.byte\t{address_size}, {UNIT}", label("abbrev"));
        _ = writeln!(info, "\t.asciz\t{}\n\t.asciz\t{}", string(&main.name), string(&main.folder));
        _ = writeln!(info, "{address}0\n\t.4byte\t{}\n\t.4byte\t{}", label("ranges"), label("line"));
        for (id, _) in functions.iter().filter(|(_, compiled)| !compiled.lines.is_empty()) {
            let name = &module.globals[*id].name;
            let [start, end] = printer.bounds(*id);
            // A debugger demangles only a linkage name.
            let code = if name.starts_with(b"_Z") { MANGLED_FUNCTION } else { PLAIN_FUNCTION };
            _ = writeln!(
                info,
                "\t.byte\t{code}\n\t.asciz\t{}\n{address}{start}\n\t.4byte\t{end}-{start}",
                string(name)
            );
            _ = writeln!(ranges, "{address}{start}, {end}");
        }
        _ = writeln!(info, "\t.byte\t0\n{}:", label("end"));
        _ = writeln!(ranges, "{address}0, 0");
        printer.text.extend([section("abbrev"), abbreviations(), info, ranges, section("line")]);
    }
}

fn abbreviations() -> String {
    let function = |name| {
        vec![
            (name, dwarf::DW_FORM_string),
            (dwarf::DW_AT_low_pc, dwarf::DW_FORM_addr),
            (dwarf::DW_AT_high_pc, dwarf::DW_FORM_data4),
        ]
    };
    let unit = vec![
        (dwarf::DW_AT_name, dwarf::DW_FORM_string),
        (dwarf::DW_AT_comp_dir, dwarf::DW_FORM_string),
        (dwarf::DW_AT_low_pc, dwarf::DW_FORM_addr),
        (dwarf::DW_AT_ranges, dwarf::DW_FORM_sec_offset),
        (dwarf::DW_AT_stmt_list, dwarf::DW_FORM_sec_offset),
    ];
    let mut text = String::new();
    for (code, tag, attributes) in [
        (UNIT, dwarf::DW_TAG_compile_unit, unit),
        (PLAIN_FUNCTION, dwarf::DW_TAG_subprogram, function(dwarf::DW_AT_name)),
        (MANGLED_FUNCTION, dwarf::DW_TAG_subprogram, function(dwarf::DW_AT_linkage_name)),
    ] {
        // Each of these numbers is below 128, and so its own LEB128.
        _ = write!(text, "\t.byte\t{code}, {}, {}", tag.0, u8::from(code == UNIT));
        for (name, form) in attributes {
            _ = write!(text, ", {}, {}", name.0, form.0);
        }
        text.push_str(", 0, 0\n");
    }
    text + "\t.byte\t0\n"
}
