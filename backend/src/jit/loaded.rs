//! A module in memory: its symbols, its stack maps and its patch points.

use super::exec;
use super::image::Image;
use crate::compile::{Input, compile_unit};
use crate::emit::file;
use crate::environment::Resolver;
use crate::error::{Error, Fault, Result, fail};
use crate::ir::module::{Definition, Module};
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::program::Program;
use crate::stackmap::{Function, Record, StackMaps};
use crate::tables::Target;
use tablesmith_isa::encoding::Code;
use tablesmith_mc::layout::pad;

/// Code and data in memory. Dropping it frees them, so nothing may run or point into them then.
pub struct Jit {
    image: Image,
    target: &'static Target,
    stack_maps: StackMaps,
    /// In the order of their addresses.
    records: Vec<RecordPlace>,
    patch_points: Vec<PatchPoint>,
    warnings: Vec<String>,
}

/// Where a record's code is, and where the record is in the stack maps.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RecordPlace {
    address: usize,
    function: usize,
    record: usize,
}

/// Bytes of code that may be overwritten with a call.
struct PatchPoint {
    id: u64,
    address: usize,
    size: usize,
}

/// The place of each record, in the order of the section.
fn record_places(stack_maps: &StackMaps) -> Vec<RecordPlace> {
    let mut places = Vec::new();
    for (function_index, function) in stack_maps.functions.iter().enumerate() {
        for (record_index, record) in function.records.iter().enumerate() {
            let address = function.address as usize + record.offset as usize;
            places.push(RecordPlace { address, function: function_index, record: record_index });
        }
    }
    places
}

/// The section does not say which records are patch points, nor their sizes. The program does, in the same order.
fn patch_points(program: &Program<'_>, places: &[RecordPlace]) -> Vec<PatchPoint> {
    let entries = program.functions.iter().flat_map(|(_, compiled)| &compiled.records);
    let mut points = Vec::new();
    for (entry, place) in entries.zip(places) {
        if let Some(size) = entry.patch_bytes {
            points.push(PatchPoint { id: entry.id, address: place.address, size: size as usize });
        }
    }
    points
}

fn check_host(target: &Target) -> Result<()> {
    if !target.is_host() {
        fail!(0, "code for `{}` cannot run on this machine", target.name);
    }
    Ok(())
}

/// A resolver would have to run before the code that calls its function is complete.
fn refuse_ifuncs(module: &Module<'_>) -> Result<()> {
    match module.globals.iter().find(|global| matches!(global.definition, Definition::ChosenBy(_))) {
        Some(global) => fail!(global.at, "code in memory cannot have an `ifunc`"),
        None => Ok(()),
    }
}

impl Input<'_> {
    /// Compiles the module into memory, for the target that serves this machine.
    pub fn load(
        self,
        target: &'static Target,
        options: &Options,
        resolver: &Resolver<'_>,
    ) -> std::result::Result<Jit, Error> {
        let show = self.warning_writer();
        self.read(target, |mut unit| {
            refuse_ifuncs(&unit.module)?;
            unit.usual_features = target.host_features();
            #[cfg(feature = "assembly")]
            if unit.module.needs_assembler {
                let options = super::linked::options(options);
                let mut program = compile_unit(unit, &target.tables, &options, Some(resolver))?;
                check_host(target)?;
                let (object, warnings) = super::linked::object(&program, &target.tables, &options)?;
                program.warnings.extend(warnings);
                let image =
                    Image::load(&object, super::linked::names(&object, &program.module), &program.module, resolver)?;
                return Ok(Jit { warnings: show(&program), ..Jit::of_image(image, &program, target)? });
            }
            let program = compile_unit(unit, &target.tables, options, Some(resolver))?;
            let mut jit = Jit::new(&program, target, resolver)?;
            jit.warnings = show(&program);
            Ok(jit)
        })
    }
}

impl Jit {
    pub(crate) fn new(program: &Program<'_>, target: &'static Target, resolver: &Resolver<'_>) -> Result<Self> {
        check_host(target)?;
        let module = &program.module;
        let symbols = module.symbols(&target.tables);
        // No linker follows, so the options that split sections have no use.
        let object = file::object(&symbols, &program.functions, &Options::default());
        // The source's globals come first, and a made-up private name may be the same as one of theirs.
        let names = module.globals.ids().map(|id| (&*module.globals[id].name, id.into()));
        Self::of_image(Image::load(&object, names, module, resolver)?, program, target)
    }

    fn of_image(image: Image, program: &Program<'_>, target: &'static Target) -> Result<Self> {
        let stack_maps =
            StackMaps::parse(image.section(".llvm_stackmaps")).map_err(|error| Fault::internal(0, "emit", error))?;
        let mut records = record_places(&stack_maps);
        let patch_points = patch_points(program, &records);
        records.sort_unstable();
        Ok(Self { image, target, stack_maps, records, patch_points, warnings: Vec::new() })
    }

    /// As [`Output::warnings`](crate::Output::warnings).
    pub fn warnings(&self) -> &[String] {
        &self.warnings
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
        let first = self.records.partition_point(|place| place.address < address);
        let place = self.records.get(first).filter(|place| place.address == address)?;
        let function = &self.stack_maps.functions[place.function];
        Some((function, &function.records[place.record]))
    }

    /// Makes each patch point of this id call `callee`, or for null do nothing.
    ///
    /// # Safety
    ///
    /// The callee must suit the patch point's convention and signature. No other thread may run
    /// this code meanwhile. This thread may be within a call from it, if that is from no patch point
    /// that loses its call.
    pub unsafe fn repatch(&self, id: u64, callee: *const u8) -> std::result::Result<(), Error> {
        let target = &self.target.tables;
        let points = || self.patch_points.iter().filter(|point| point.id == id);
        let refuse = |cause: String| Fault::new(0, cause).within_call(format!("patch point {id}"));
        let call = if callee.is_null() {
            Vec::new()
        } else {
            Pipeline::absolute_call(target, callee as i64).map_err(|fault| fault.within_call("a call".to_owned()))?
        };
        // All are measured first, so that a refusal leaves the code as it was.
        let size = points().map(|point| point.size).min().ok_or_else(|| refuse("there is none".to_owned()))?;
        if call.len() > size {
            return Err(refuse(format!("it has {size} bytes, and the call needs {}", call.len())));
        }
        for point in points() {
            let mut code = Code { bytes: call.clone(), ..Code::default() };
            pad(&target.machine, point.size - call.len(), &mut code);
            // SAFETY: these are the patch point's own bytes, and the caller keeps other threads out.
            unsafe { self.image.overwrite_code(point.address, &code.bytes) }
                .map_err(|error| refuse(error.to_string()))?;
        }
        Ok(())
    }

    /// Hands the process over to the module's constructors and its `main`, as `exec` hands it to a
    /// program. It returns only if there is no `main`.
    pub fn exec(self, arguments: &[std::ffi::CString]) -> Error {
        let Some(main) = self.address("main") else {
            return Fault::new(0, "it has no function `main`").within_call("the module".to_owned());
        };
        exec::run_main(&self.image, main, arguments)
    }
}
