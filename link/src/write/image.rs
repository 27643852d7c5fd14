//! The bytes of all output sections, at their offsets in an ELF file.

use crate::code::no_ops;
use crate::elf::{PT_LOAD, PT_PHDR, SHF_ALLOC, align_up, store};
use crate::error::{Error, Faults, Result, show};
use crate::layout::Layout;
use crate::limits::MAX_PADDING;
use crate::outputs::{Filling, Output};
use crate::program::Program;
use crate::relocate::Relocator;
use tablesmith_isa::machine::Machine;

/// No code runs through a longer gap than this, which is left as zeros.
const MAX_NO_OPS: usize = 256;
/// No reader of a section that is not loaded needs more than this of its alignment.
const MAX_FILE_ALIGNMENT: u64 = 64;

/// Checks the size of a file against that of the inputs. `last` is the section that it ends with.
pub fn check_size(program: &Program<'_>, size: u64, last: &Output<'_>) -> Result {
    // Most outputs are too small to need the sum.
    if size <= MAX_PADDING || size - MAX_PADDING <= program.sections.iter().map(|each| each.bytes.len() as u64).sum() {
        return Ok(());
    }
    let cause =
        format!("the output would have more than {MAX_PADDING} bytes of gaps, up to the end of `{}`", show(last.name));
    Err(Error::new(cause).help("load data beside the code with `AT>`, and reserve memory in a `(NOLOAD)` section"))
}

/// Gives sections and segments their offsets, and gives the end of the last.
pub fn place_in_file(program: &Program<'_>, layout: &mut Layout<'_>) -> Result<u64> {
    let Layout { outputs, segments, headers_size, .. } = layout;
    let mut end = if segments[0].kind == PT_PHDR { 0 } else { *headers_size };
    for segment in segments.iter_mut().filter(|segment| segment.kind == PT_LOAD) {
        // A loader maps whole pages, so an offset in the file and its address agree within one.
        segment.offset = end + segment.address.wrapping_sub(end) % segment.alignment;
        end = segment.offset.saturating_add(segment.file_size);
        check_size(program, end, &outputs[segment.outputs[segment.outputs.len() - 1]])?;
        for &index in &segment.outputs {
            outputs[index].offset = segment.offset.wrapping_add(outputs[index].extent.address - segment.address);
        }
    }
    for output in outputs.iter_mut().filter(|output| !output.has(SHF_ALLOC) && output.extent.size > 0) {
        output.offset = align_up(end, output.extent.alignment.min(MAX_FILE_ALIGNMENT));
        end = output.offset.saturating_add(output.file_size());
        check_size(program, end, output)?;
    }
    // Thread-local zeros are in no segment that is loaded, and still have an offset that agrees with their address.
    let page = program.machine.language.linking.page_size;
    for output in outputs.iter_mut().filter(|output| output.has(SHF_ALLOC) && !output.takes_memory()) {
        output.offset = output.extent.address % page;
    }
    for segment in segments.iter_mut().filter(|segment| segment.kind != PT_LOAD && !segment.outputs.is_empty()) {
        let holding = segment.outputs.iter().map(|&index| &outputs[index]).find(|output| output.has_image());
        let own = holding.unwrap_or(&outputs[segment.outputs[0]]);
        segment.offset = own.offset.saturating_sub(own.extent.address - segment.address);
    }
    Ok(end)
}

fn fill(machine: &Machine<'_>, place: &mut [u8], filling: Filling) {
    match filling {
        Filling::Data(number) => store(machine.data_order, place, number),
        Filling::Pattern(size, number) => {
            let pattern = &number.to_be_bytes()[size_of::<u64>() - size..];
            place.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, own)| *byte = *own);
        }
        Filling::NoOps if place.len() <= MAX_NO_OPS => place.copy_from_slice(&no_ops(machine, place.len())),
        Filling::NoOps => {}
    }
}

pub fn image(program: &Program<'_>, layout: &Layout<'_>, relocator: &Relocator<'_, '_>, size: u64) -> Result<Vec<u8>> {
    let mut image = vec![0; size as usize];
    let mut faults = Faults::default();
    for output in layout.outputs.iter().filter(|output| output.file_size() > 0) {
        let bytes = &mut image[output.offset as usize..][..output.extent.size as usize];
        for (range, filling) in &output.fillings {
            fill(program.machine, &mut bytes[range.start as usize..range.end as usize], *filling);
        }
        for id in output.inputs() {
            let section = &program.sections[id];
            let place = &mut bytes[(section.address - output.extent.address) as usize..][..section.bytes.len()];
            place.copy_from_slice(&section.bytes);
            relocator.section(id, place, &mut faults);
        }
    }
    faults.finish().map(|()| image)
}
