//! A module in memory, and all that is known of its functions. Nothing of that changes once it is published.

use super::bind::Bound;
use super::chunk::Area;
use super::gdb::{self, Announcement};
use super::heap::{self, Room, Writer};
use super::link::Link;
use super::load::{Placed, memory_fault};
use super::perf;
use super::plan::{Subject, UNWIND_DATA};
use super::processor::Processor;
use super::thread_local::Variable;
use crate::emit::compiled::Compiled;
use crate::error::{Fault, Result, fail};
use crate::ir::module::GlobalId;
use crate::mir::record::Purpose;
use crate::notes::Notes;
use crate::options::Options;
use crate::stackmap::{self, Record, StackMaps};
use smallvec::SmallVec;
use std::mem::ManuallyDrop;
use std::ops::{Deref, Range};
use std::sync::Arc;
use tablesmith_mc::object::SymbolId;
use tablesmith_mc::section::STACK_MAPS;

pub(super) struct Image {
    pub processor: &'static Processor,
    /// In the order of their addresses.
    pub functions: Vec<Function>,
    pub stack_maps: StackMaps,
    /// Each with its first callee.
    pub links: Vec<(Arc<Link>, usize)>,
    /// In the order of their globals.
    pub variables: Vec<(GlobalId, Arc<Variable>)>,
    _announcement: Option<Announcement>,
    pub room: Room,
}

pub(super) struct Function {
    pub id: GlobalId,
    pub name: Box<str>,
    pub code: Range<usize>,
    /// Its index in the stack maps, if it has any.
    maps: Option<usize>,
    /// One for each record.
    purposes: Vec<Purpose>,
    pub shadows: Vec<HiddenJump>,
    pub notes: Notes,
}

/// The jump of an invalidation point, which has a no-op in its place.
pub(super) struct HiddenJump {
    pub id: u64,
    pub address: usize,
    pub bytes: SmallVec<[u8; 8]>,
}

impl Image {
    /// Each compiled function comes with its symbol in the object.
    pub fn new<'c>(
        subject: Subject<'_>,
        placed: Placed,
        bound: Bound,
        compiled: impl Iterator<Item = (&'c (GlobalId, Compiled), Option<SymbolId>)>,
        options: &Options,
    ) -> Result<Self> {
        let Subject { object, module, processor } = subject;
        let mut functions = Vec::new();
        let mut stack_maps = StackMaps::default();
        if module.needs_assembler {
            // Only the assembler knows where the records are.
            let section = placed.named_bytes(object, STACK_MAPS.as_bytes());
            stack_maps = StackMaps::parse(section).map_err(|error| Fault::internal(0, "emit", error))?;
        }
        let mut mapped = 0;
        for ((id, compiled), symbol) in compiled {
            let start = symbol.and_then(|symbol| placed.address(object, symbol)).unwrap_or(0);
            let code = start..start + symbol.map_or(0, |symbol| object.symbols[symbol].size as usize);
            let maps = (!compiled.records.is_empty()).then_some(mapped);
            if maps.is_some() && !module.needs_assembler {
                stack_maps.functions.push(maps_of(compiled, start, mapped));
            }
            mapped += usize::from(maps.is_some());
            let purposes = compiled.records.iter().map(|record| record.purpose).collect();
            let name = String::from_utf8_lossy(&module.globals[*id].name).into();
            let shadows = hide_jumps(compiled, start, processor)?;
            functions.push(Function { id: *id, name, code, maps, purposes, shadows, notes: compiled.notes.clone() });
        }
        functions.sort_unstable_by_key(|function| function.code.start);
        for (id, variable) in &bound.variables {
            variable.set_first_value(placed.address(object, (*id).into()).unwrap_or(0));
        }

        let named = || functions.iter().map(|function| (&*function.name, function.code.clone()));
        let tool_fault = |error: std::io::Error| Fault::new(0, error.to_string());
        if options.perf_map {
            perf::announce(named()).map_err(tool_fault)?;
        }
        let announcement = options.announce_to_debugger.then(|| {
            let unwind_data = placed.named_bytes(object, UNWIND_DATA);
            let code = placed.room.range(Area::Code);
            Announcement::new(gdb::file(&processor.target.tables.machine, code, unwind_data, named()))
        });
        let _announcement = announcement.transpose().map_err(tool_fault)?;
        let links = placed.links.into_iter().map(|(link, callee)| (Arc::new(link), callee)).collect();
        let variables = bound.variables;
        Ok(Self { processor, functions, stack_maps, links, variables, _announcement, room: placed.room })
    }

    /// The index of the function that an address is in.
    pub fn function_at(&self, address: usize) -> Option<usize> {
        let index = self.functions.partition_point(|function| function.code.start <= address).checked_sub(1)?;
        self.functions[index].code.contains(&address).then_some(index)
    }

    pub fn maps_of(&self, function: &Function) -> Option<&stackmap::Function> {
        self.stack_maps.functions.get(function.maps?)
    }

    /// The records of a function from an address on, each with its own address.
    pub fn records_from<'a>(
        &'a self,
        function: &'a Function,
        address: usize,
    ) -> impl Iterator<Item = (usize, &'a Record, Purpose)> {
        let records = self.maps_of(function).map_or(&[][..], |maps| &maps.records);
        let place = |record: &Record| function.code.start + record.offset as usize;
        let first = records.partition_point(|record| place(record) < address);
        records
            .iter()
            .zip(&function.purposes)
            .skip(first)
            .map(move |(record, &purpose)| (place(record), record, purpose))
    }

    pub fn variable(&self, id: GlobalId) -> Option<&Arc<Variable>> {
        Some(&self.variables[self.variables.binary_search_by_key(&id, |each| each.0).ok()?].1)
    }
}

/// The stack maps of the function that would be at `index` in the section.
fn maps_of(compiled: &Compiled, address: usize, index: usize) -> stackmap::Function {
    const HEADER_SIZE: usize = 16;
    const FUNCTION_SIZE: usize = 24;
    let records = compiled.records.iter().map(|entry| Record {
        id: entry.id,
        offset: entry.place.offset,
        locations: entry.locations.clone(),
        live_outs: entry.live_outs.clone(),
    });
    stackmap::Function {
        address: address as u64,
        address_offset: (HEADER_SIZE + index * FUNCTION_SIZE) as u64,
        stack_size: compiled.stack_size,
        records: records.collect(),
    }
}

/// Puts a no-op in the place of each invalidation point's jump, in a function that no one runs yet.
fn hide_jumps(compiled: &Compiled, start: usize, processor: &Processor) -> Result<Vec<HiddenJump>> {
    let mut hidden = Vec::new();
    for entry in compiled.records.iter().filter(|entry| entry.purpose == Purpose::Invalidation) {
        let code = &compiled.fragment.bytes[entry.place.offset as usize..];
        let word = code.iter().take(size_of::<u32>()).rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let Some(jump) = processor.known_rules()?.jumps.iter().find(|jump| word & jump.mask == jump.bits) else {
            fail!(0, "a function is too large for one instruction to jump from its invalidation point");
        };
        let address = start + entry.place.offset as usize;
        // SAFETY: it is one aligned instruction of the function.
        unsafe { Writer::new().store_code(address, jump.nop) }.map_err(memory_fault)?;
        hidden.push(HiddenJump { id: entry.id, address, bytes: code[..jump.nop.len()].into() });
    }
    Ok(hidden)
}

/// The one owner of an image. For as long as it lives, [`image_at`] finds the image.
pub(super) struct Published(ManuallyDrop<Arc<Image>>);

impl Published {
    pub fn new(image: Image) -> Self {
        let image = Arc::new(image);
        image.room.set_owner(Arc::as_ptr(&image).cast());
        Self(ManuallyDrop::new(image))
    }
}

impl Deref for Published {
    type Target = Arc<Image>;

    fn deref(&self) -> &Arc<Image> {
        &self.0
    }
}

impl Drop for Published {
    fn drop(&mut self) {
        self.room.set_owner(std::ptr::null());
        // SAFETY: it is not used again.
        let image = unsafe { ManuallyDrop::take(&mut self.0) };
        heap::free_later(image);
    }
}

/// The image and the index of the function that an address is in. It takes no lock, and allocates nothing.
pub(super) fn image_at(address: usize) -> Option<(Arc<Image>, usize)> {
    heap::with_owner(address, |owner| {
        // SAFETY: all owners come from `Published::new`, and the heap keeps this one alive meanwhile.
        let image = ManuallyDrop::new(unsafe { Arc::from_raw(owner.cast::<Image>()) });
        image.function_at(address).map(|function| (Arc::clone(&image), function))
    })
}
