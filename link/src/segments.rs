//! What a loader sees of the output sections.

use crate::elf::*;
use crate::error::{Error, Result, show};
use crate::frames::INDEX_NAME;
use crate::outputs::Output;
use crate::program::Program;
use crate::properties::NOTE_NAME;

#[derive(Clone, Default)]
pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub address: u64,
    pub load_address: u64,
    pub file_size: u64,
    pub size: u64,
    pub alignment: u64,
    /// In the ELF file.
    pub offset: u64,
    /// The indices of its sections.
    pub outputs: Vec<usize>,
}

fn rights(output: &Output<'_>) -> u32 {
    PF_R | if output.has(SHF_WRITE) { PF_W } else { 0 } | if output.has(SHF_EXECINSTR) { PF_X } else { 0 }
}

impl Segment {
    fn of(kind: u32, index: usize, output: &Output<'_>) -> Self {
        let extent = output.extent;
        let mut segment = Self { kind, address: extent.address, load_address: extent.load_address, ..Self::default() };
        segment.add(index, output);
        segment
    }

    fn add(&mut self, index: usize, output: &Output<'_>) {
        self.outputs.push(index);
        self.flags |= if self.kind == PT_LOAD { rights(output) } else { PF_R };
        self.alignment = self.alignment.max(output.extent.alignment);
        self.size = self.size.max(output.end().saturating_sub(self.address));
        if !output.is_zeros() {
            self.file_size = self.size;
        }
    }

    /// Whether a section can go on where it ends. A page has one set of rights, so sections that share one share those.
    fn can_take(&self, output: &Output<'_>, page: u64) -> bool {
        let end = self.address.saturating_add(self.size);
        let Some(gap) = output.extent.address.checked_sub(end) else { return false };
        let shares_page = output.extent.address / page == (end - 1) / page;
        let is_loaded_alike = output.extent.load_address.wrapping_sub(output.extent.address)
            == self.load_address.wrapping_sub(self.address);
        let is_near = gap < page || gap < output.extent.alignment;
        let zeros_stay_last = self.file_size == self.size || output.is_zeros();
        is_loaded_alike && is_near && zeros_stay_last && (shares_page || rights(output) == self.flags)
    }
}

/// The segments, but for their offsets. `headers` is the size of the file's headers, if those are to be loaded.
pub fn segments(program: &Program<'_>, outputs: &[Output<'_>], headers: Option<u64>) -> Vec<Segment> {
    let page = program.machine.language.linking.page_size;
    let mut loads: Vec<Segment> = Vec::new();
    let mut thread: Option<Segment> = None;
    let mut others = Vec::new();
    let mut in_order: Vec<_> = outputs.iter().enumerate().filter(|each| each.1.has(SHF_ALLOC)).collect();
    in_order.sort_by_key(|each| each.1.extent.address);
    for (index, output) in in_order {
        match &mut thread {
            _ if !output.has(SHF_TLS) => {}
            Some(thread) => thread.add(index, output),
            None => thread = Some(Segment::of(PT_TLS, index, output)),
        }
        if !output.takes_memory() {
            continue;
        }
        match loads.last_mut().filter(|last| last.can_take(output, page)) {
            Some(last) => last.add(index, output),
            None => loads.push(Segment::of(PT_LOAD, index, output)),
        }
        if output.kind == SHT_NOTE {
            others.push(Segment::of(PT_NOTE, index, output));
            if output.name == NOTE_NAME.as_bytes() {
                others.push(Segment::of(PT_GNU_PROPERTY, index, output));
            }
        } else if output.name == INDEX_NAME.as_bytes() {
            others.push(Segment::of(PT_GNU_EH_FRAME, index, output));
        }
    }
    loads.iter_mut().for_each(|load| load.alignment = page);
    let own = headers.zip(loads.first_mut()).and_then(|(size, first)| take_headers(program, first, size));
    let flags = PF_R | PF_W | if program.wants_executable_stack { PF_X } else { 0 };
    let stack = Segment { kind: PT_GNU_STACK, flags, ..Segment::default() };
    own.into_iter().chain(loads).chain(thread).chain(others).chain([stack]).collect()
}

/// Lets the first segment start with the file, if there is room before it. It gives the segment for their list.
fn take_headers(program: &Program<'_>, first: &mut Segment, size: u64) -> Option<Segment> {
    let class = Class::of(program.machine);
    let start = first.address.checked_sub(size)? & !(first.alignment - 1);
    let before = first.address - start;
    first.load_address = first.load_address.checked_sub(before)?;
    first.address = start;
    first.size = first.size.saturating_add(before);
    first.file_size = first.file_size.saturating_add(before);
    let offset = class.file_header_size();
    Some(Segment {
        kind: PT_PHDR,
        flags: PF_R,
        address: start + offset,
        load_address: first.load_address + offset,
        file_size: size - offset,
        size: size - offset,
        alignment: class.word as u64,
        offset,
        outputs: Vec::new(),
    })
}

/// The address of the file's headers, if they are loaded.
pub fn headers_address(segments: &[Segment]) -> Option<u64> {
    segments.first().filter(|first| first.kind == PT_PHDR).map(|own| own.address - own.offset)
}

/// Checks that all sections have addresses of the processor, and that no two have the same.
pub fn check(program: &Program<'_>, outputs: &[Output<'_>]) -> Result {
    let bits = 8 * u32::from(program.machine.address_size);
    // At the last address the dot stays put, so an output there has no size whatever it holds.
    let holds_bytes =
        |output: &&Output<'_>| output.extent.size > 0 || output.inputs().any(|id| program.sections[id].size > 0);
    for output in outputs.iter().filter(holds_bytes) {
        let end = output.extent.address.max(output.extent.load_address).saturating_add(output.extent.size);
        if end == u64::MAX || (end - 1).unbounded_shr(bits) != 0 {
            return Err(Error::new(format!("`{}` does not fit in addresses of {bits} bits", show(output.name))));
        }
    }
    let in_memory = outputs.iter().filter(|output| output.takes_memory()).map(|output| (output.extent.address, output));
    check_apart("addresses", in_memory.collect())?;
    let in_image =
        outputs.iter().filter(|output| output.has_image()).map(|output| (output.extent.load_address, output));
    check_apart("load addresses", in_image.collect())?;
    let mut in_order = outputs.iter().filter(|output| output.has(SHF_ALLOC) && output.extent.size > 0);
    let thread: Vec<_> =
        in_order.by_ref().skip_while(|each| !each.has(SHF_TLS)).take_while(|each| each.has(SHF_TLS)).collect();
    let late_data = thread.windows(2).find(|pair| pair[0].is_zeros() && !pair[1].is_zeros()).map(|pair| pair[1]);
    match late_data.or(in_order.find(|output| output.has(SHF_TLS))) {
        Some(stray) => Err(Error::new(format!("`{}` is not with the other thread-local sections", show(stray.name)))
            .help("they must follow each other, with the zeros last")),
        None => Ok(()),
    }
}

fn check_apart(what: &str, mut all: Vec<(u64, &Output<'_>)>) -> Result {
    all.sort_by_key(|each| each.0);
    let Some(pair) = all.windows(2).find(|pair| pair[0].0 + pair[0].1.extent.size > pair[1].0) else { return Ok(()) };
    let span = |(start, output): (u64, &Output<'_>)| {
        format!("`{}` ({start:#x} to {:#x})", show(output.name), start + output.extent.size)
    };
    Err(Error::new(format!("the {what} of {} and {} overlap", span(pair[0]), span(pair[1]))))
}
