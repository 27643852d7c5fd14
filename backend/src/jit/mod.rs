//! Compiles into this process's memory.
//!
//! No page is ever writable and executable at once. Undefined symbols are looked up while the code
//! is compiled, and become constants in it. The host's description must give `Bits` to the
//! relocations by which code reaches its own functions and data.

#![allow(unsafe_code, reason = "it maps memory and calls into it; nothing outside this module does")]

mod host;
mod image;

use crate::compile::compile_unit;
pub use crate::environment::Resolver;
use crate::error::{Error, Fault, Result};
use crate::program::Program;
use crate::stackmap::{Function, Record, StackMaps};
use crate::{Input, Options, Target};
pub use host::process_symbol;
use image::Image;

/// Code and data in memory. Dropping it frees them, so nothing may run or point into them then.
pub struct Jit {
    image: Image,
    target: &'static Target,
    stack_maps: StackMaps,
    /// The address of each record, with the indices of its function and of itself, in order.
    records: Vec<(usize, usize, usize)>,
    /// The id, the address and the size of each patch point.
    patch_points: Vec<(u64, usize, usize)>,
}

impl Input<'_> {
    /// Compiles the module into memory, for the target that serves this machine.
    pub fn load(
        self,
        target: &'static Target,
        options: &Options,
        resolver: &Resolver<'_>,
    ) -> std::result::Result<Jit, Error> {
        self.read(target, |unit| {
            Jit::new(&compile_unit(unit, &target.tables, options, Some(resolver))?, target, resolver)
        })
    }
}

impl Jit {
    pub(crate) fn new(program: &Program<'_>, target: &'static Target, resolver: &Resolver<'_>) -> Result<Self> {
        if !target.is_host() {
            return Err(Fault::new(0, format!("code for `{}` cannot run on this machine", target.name)));
        }
        let image = Image::load(program, &target.tables, resolver)?;
        let stack_maps =
            StackMaps::parse(image.section(".llvm_stackmaps")).map_err(|error| Fault::internal(0, "emit", error))?;
        let mut records = Vec::new();
        for (outer, function) in stack_maps.functions.iter().enumerate() {
            let address = |record: &Record| function.address as usize + record.offset as usize;
            records.extend(function.records.iter().enumerate().map(|(inner, record)| (address(record), outer, inner)));
        }
        let entries = program.functions.iter().flat_map(|(_, compiled)| &compiled.records).zip(&records);
        let patch_points =
            entries.filter_map(|(entry, record)| Some((entry.id, record.0, entry.patch_bytes? as usize))).collect();
        records.sort_unstable();
        Ok(Self { image, target, stack_maps, records, patch_points })
    }

    /// Where a function or a variable of the module is.
    pub fn address(&self, name: &str) -> Option<*const u8> {
        self.image.symbols.get(name.as_bytes()).map(|&address| address as *const u8)
    }

    /// The stack maps of all its functions.
    pub fn stack_maps(&self) -> &StackMaps {
        &self.stack_maps
    }

    /// The record at an address, such as the return address of a statepoint, and its function.
    pub fn stack_map(&self, address: usize) -> Option<(&Function, &Record)> {
        let &(_, function, record) = self
            .records
            .get(self.records.partition_point(|record| record.0 < address))
            .filter(|record| record.0 == address)?;
        Some((&self.stack_maps.functions[function], &self.stack_maps.functions[function].records[record]))
    }

    /// Makes each patch point of this id call `callee`, or for null do nothing.
    ///
    /// # Safety
    ///
    /// The callee must suit the patch point's convention and signature. No other thread may run
    /// this code meanwhile. This thread may be within a call from it, if that is from no patch point
    /// that loses its call.
    pub unsafe fn repatch(&self, id: u64, callee: *const u8) -> std::result::Result<(), Error> {
        let (target, wanted) = (&self.target.tables, || self.patch_points.iter().filter(|point| point.0 == id));
        let refuse = |cause: String| Fault::new(0, cause).within_call(format!("patch point {id}"));
        let call = if callee.is_null() {
            Vec::new()
        } else {
            crate::pipeline::Pipeline::absolute_call(target, callee as i64)
                .map_err(|fault| fault.within_call("a call".to_owned()))?
        };
        let size = wanted().map(|point| point.2).min().ok_or_else(|| refuse("there is none".to_owned()))?;
        if call.len() > size {
            return Err(refuse(format!("it has {size} bytes, and the call needs {}", call.len())));
        }
        wanted().try_for_each(|&(_, address, size)| {
            let mut code = crate::tables::Code { bytes: call.clone(), fixups: Vec::new() };
            code.pad(target, size - call.len());
            // SAFETY: these are the patch point's own bytes, and the caller keeps other threads out.
            unsafe { self.image.overwrite_code(address, &code.bytes) }.map_err(|error| refuse(error.to_string()))
        })
    }

    /// Hands the process over to the module's constructors and its `main`, as `exec` hands it to a
    /// program. It returns only if there is no `main`.
    pub fn exec(self, arguments: &[std::ffi::CString]) -> Error {
        let Some(main) = self.address("main") else {
            return Fault::new(0, "it has no function `main`").within_call("the module".to_owned());
        };
        host::exec(&self.image, main, arguments)
    }
}
