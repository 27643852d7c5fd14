//! The bytes that are loaded, as a programmer of flash memory takes them.

use super::image::check_size;
use crate::error::{Error, Result, show};
use crate::layout::Layout;
use crate::outputs::Output;
use crate::program::Program;
use ihex::Record;

/// The bytes of a line of Intel HEX, as other tools write it.
const LINE: usize = 16;
/// A line's own address reaches so many bytes, and an earlier line gives the rest.
const BANK: usize = 1 << 16;

/// The sections that are loaded, with their bytes, in the order of their load addresses.
fn loaded<'a, 'd>(layout: &'a Layout<'d>, image: &'a [u8]) -> Vec<(&'a Output<'d>, &'a [u8])> {
    let with_bytes = |output: &'a Output<'d>| (output, &image[output.offset as usize..][..output.extent.size as usize]);
    let mut all: Vec<_> = layout.outputs.iter().filter(|output| output.has_image()).map(with_bytes).collect();
    all.sort_by_key(|each| each.0.extent.load_address);
    all
}

pub fn binary(program: &Program<'_>, layout: &Layout<'_>, image: &[u8]) -> Result<Vec<u8>> {
    let sections = loaded(layout, image);
    let Some((first, _)) = sections.first() else { return Ok(Vec::new()) };
    let (last, _) = &sections[sections.len() - 1];
    let start = first.extent.load_address;
    let size = last.extent.load_address + last.extent.size - start;
    check_size(program, size, last)?;
    let mut file = vec![0; size as usize];
    for (output, bytes) in &sections {
        file[(output.extent.load_address - start) as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(file)
}

pub fn intel_hex(layout: &Layout<'_>, image: &[u8], entry: u64) -> Result<Vec<u8>> {
    let beyond = |what: &str| Error::new(format!("{what} is beyond the 32 bits of Intel HEX's addresses"));
    let mut text = Vec::new();
    let mut add = |record: Record| {
        text.extend(record.to_record_string().expect("a line is short enough").bytes());
        text.extend(b"\r\n");
    };
    let mut bank = 0;
    for (output, mut bytes) in loaded(layout, image) {
        let mut address = output.extent.load_address;
        u32::try_from(address + output.extent.size - 1).map_err(|_| beyond(&format!("`{}`", show(output.name))))?;
        while !bytes.is_empty() {
            let offset = address as usize % BANK;
            let own_bank = (address / BANK as u64) as u16;
            if std::mem::replace(&mut bank, own_bank) != own_bank {
                add(Record::ExtendedLinearAddress(bank));
            }
            let (line, rest) = bytes.split_at(bytes.len().min(LINE).min(BANK - offset));
            add(Record::Data { offset: offset as u16, value: line.to_vec() });
            address += line.len() as u64;
            bytes = rest;
        }
    }
    if entry != 0 {
        add(Record::StartLinearAddress(entry.try_into().map_err(|_| beyond("the entry"))?));
    }
    add(Record::EndOfFile);
    Ok(text)
}
