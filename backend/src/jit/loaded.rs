//! One module in memory: its symbols, its stack maps and its patch points.

use super::bind::Bound;
use super::chunk::Zone;
use super::exec::{self, Hooks};
use super::heap::Writer;
use super::host;
use super::image::{Image, Published};
use super::load::{Placed, memory_fault};
use super::plan::Subject;
use super::thread_local::locate;
use crate::compile::{Input, compile_unit};
use crate::emit::file;
use crate::environment::Resolver;
use crate::error::{Error, Fault, Result, fail};
use crate::ir::module::{Binding, Definition, GlobalId, Module};
use crate::mir::record::Purpose;
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::program::Program;
use crate::stackmap::{Function, Record, StackMaps};
use crate::tables::Target;
use rustc_hash::FxHashMap;
use tablesmith_isa::encoding::Code;
use tablesmith_mc::layout::pad;
use tablesmith_mc::object::{Object, SymbolId};

/// Code and data in memory. Dropping it frees them, so nothing may run or point into them then.
pub struct Jit {
    image: Published,
    symbols: FxHashMap<Box<[u8]>, Meaning>,
    hooks: Hooks,
    warnings: Vec<String>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Address(usize),
    /// So many bytes into a thread-local variable.
    ThreadLocal(GlobalId, i64),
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
        self.load_in_zone(target, options, resolver, 0)
    }

    /// The same from an address on. With one, it may be for any host, so that a test can run a copy elsewhere.
    #[doc(hidden)]
    pub fn load_in_zone(
        self,
        target: &'static Target,
        options: &Options,
        resolver: &Resolver<'_>,
        zone: usize,
    ) -> std::result::Result<Jit, Error> {
        let show = self.warning_writer();
        self.read(target, |mut unit| {
            refuse_ifuncs(&unit.module)?;
            unit.usual_features = target.host_features();
            let bound = Bound::new(&mut unit.module, target, resolver)?;
            #[cfg(feature = "assembly")]
            if unit.module.needs_assembler {
                let options = super::assembled::options(options);
                let mut program = compile_unit(unit, &target.tables, &options, Some(resolver))?;
                let (object, functions) = super::assembled::object(&mut program, &target.tables, &options)?;
                let names = super::assembled::names(&object, &program.module);
                let loading = Loading { program: &program, bound, options: &options, resolver, zone };
                return Ok(Jit {
                    warnings: show(&program),
                    ..loading.of_object(&object, functions.into_iter(), names)?
                });
            }
            let program = compile_unit(unit, &target.tables, options, Some(resolver))?;
            let jit = Loading { program: &program, bound, options, resolver, zone }.of_compiled()?;
            Ok(Jit { warnings: show(&program), ..jit })
        })
    }
}

/// A program on its way to being a [`Jit`].
struct Loading<'a> {
    program: &'a Program<'a>,
    bound: Bound,
    options: &'a Options,
    resolver: &'a Resolver<'a>,
    zone: usize,
}

impl Loading<'_> {
    fn of_compiled(self) -> Result<Jit> {
        let Program { module, functions, .. } = self.program;
        let symbols = module.symbols(&self.bound.processor.target.tables);
        // No linker follows, so the options that split sections have no use.
        let object = file::object(&symbols, functions, &Options::default());
        // The source's globals come first, and a made-up private name may be the same as one of theirs.
        let names = module.globals.ids().map(|id| (&*module.globals[id].name, id.into()));
        self.of_object(&object, functions.iter().map(|&(id, _)| Some(id.into())), names)
    }

    /// `functions` are the symbols of the program's. Of two `names` that are the same, the first counts.
    fn of_object<'n>(
        self,
        object: &Object<'_>,
        functions: impl Iterator<Item = Option<SymbolId>>,
        names: impl Iterator<Item = (&'n [u8], SymbolId)>,
    ) -> Result<Jit> {
        let module = &self.program.module;
        let processor = self.bound.processor;
        if self.zone == 0 {
            processor.check_host()?;
        }
        let subject = Subject { object, module, processor };
        let placed = Placed::load(subject, self.resolver, Zone::new(self.zone, self.options))?;
        let mut symbols = FxHashMap::default();
        for (name, id) in names {
            let Some(address) = placed.address(object, id) else { continue };
            symbols.entry(name.into()).or_insert(match subject.binding(id) {
                Binding::ThreadLocal { offset, .. } => Meaning::ThreadLocal(module.base(GlobalId(id.0)), offset),
                _ => Meaning::Address(address),
            });
        }
        let hooks = Hooks::of(object, &placed);
        let image =
            Image::new(subject, placed, self.bound, self.program.functions.iter().zip(functions), self.options)?;
        for (link, callee) in &image.links {
            // SAFETY: the image has its room.
            unsafe { link.aim(*callee, processor, &mut Writer::new()) }.map_err(memory_fault)?;
        }
        processor.settle_new_code().map_err(memory_fault)?;
        Ok(Jit { image: Published::new(image), symbols, hooks, warnings: Vec::new() })
    }
}

impl Jit {
    pub(crate) fn new(program: &Program<'_>, bound: Bound, options: &Options, resolver: &Resolver<'_>) -> Result<Self> {
        Loading { program, bound, options, resolver, zone: 0 }.of_compiled()
    }

    /// As [`Output::warnings`](crate::Output::warnings).
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Where a function or a variable of the module is. For a thread-local variable, that is this thread's copy.
    pub fn address(&self, name: &str) -> Option<*const u8> {
        Some(match *self.symbols.get(name.as_bytes())? {
            Meaning::Address(address) => address,
            Meaning::ThreadLocal(id, offset) => locate(self.image.variable(id)?).wrapping_add_signed(offset as isize),
        } as *const u8)
    }

    /// The stack maps of all its functions.
    pub fn stack_maps(&self) -> &StackMaps {
        &self.image.stack_maps
    }

    /// The record at an address, such as the return address of a statepoint, and its function.
    pub fn stack_map(&self, address: usize) -> Option<(&Function, &Record)> {
        let image = &**self.image;
        // It may be at the very end of its function.
        [address.wrapping_sub(1), address].into_iter().find_map(|within| {
            let function = &image.functions[image.function_at(within)?];
            let (_, record, _) = image.records_from(function, address).next().filter(|each| each.0 == address)?;
            Some((image.maps_of(function)?, record))
        })
    }

    /// Makes each patch point and each patchable call of this id call `callee`. For null, a patch point does nothing.
    ///
    /// # Safety
    ///
    /// The callee must suit the patch point's convention and signature. No other thread may run
    /// this code meanwhile. This thread may be within a call from it, if that is from no patch point
    /// that loses its call.
    pub unsafe fn repatch(&self, id: u64, callee: *const u8) -> std::result::Result<(), Error> {
        let image = &**self.image;
        let target = &image.processor.target.tables;
        let refuse = |cause: String| Fault::new(0, cause).within_call(format!("patch point {id}"));
        let records = image.functions.iter().flat_map(|function| image.records_from(function, 0));
        let sized = records.filter_map(|(address, record, purpose)| match purpose {
            Purpose::PatchPoint(size) if record.id == id => Some((address, size as usize)),
            _ => None,
        });
        let points: Vec<_> = sized.collect();
        let links: Vec<_> = image.links.iter().filter(|(link, _)| link.id == Some(id)).collect();
        let call = if callee.is_null() || points.is_empty() {
            Vec::new()
        } else {
            Pipeline::absolute_call(target, callee as i64).map_err(|fault| fault.within_call("a call".to_owned()))?
        };
        // All are measured first, so that a refusal leaves the code as it was.
        if points.is_empty() && links.is_empty() {
            return Err(refuse("there is none".to_owned()));
        } else if callee.is_null() && !links.is_empty() {
            return Err(refuse("a patchable call must call something".to_owned()));
        } else if let Some(size) = points.iter().map(|point| point.1).min().filter(|&size| size < call.len()) {
            return Err(refuse(format!("it has {size} bytes, and the call needs {}", call.len())));
        }
        let write = || {
            for (address, size) in points {
                let mut code = Code { bytes: call.clone(), ..Code::default() };
                pad(&target.machine, size - call.len(), &mut code);
                // SAFETY: these are the patch point's own bytes, and the caller keeps other threads out.
                unsafe { Writer::new().copy(address, &code.bytes)? };
                host::flush(address..address + size);
            }
            for (link, _) in links {
                // SAFETY: the image has its room.
                unsafe { link.aim(callee as usize, image.processor, &mut Writer::new())? };
            }
            image.processor.settle_new_code()
        };
        write().map_err(|error| refuse(error.to_string()))
    }

    /// Hands the process over to the module's constructors and its `main`, as `exec` hands it to a
    /// program. It returns only if there is no `main`.
    pub fn exec(self, arguments: &[std::ffi::CString]) -> Error {
        let Some(main) = self.address("main") else {
            return Fault::new(0, "it has no function `main`").within_call("the module".to_owned());
        };
        exec::run_main(&self.hooks, main, arguments)
    }
}
