//! A module whose functions are compiled, on its way to a file or into memory.

use crate::dwarf;
use crate::emit::compiled::Compiled;
use crate::emit::{
    distances, exceptions, file, local, namesakes, pads, patchable, shared_sections, spellings, stackmaps,
};
use crate::environment::Environment;
use crate::error::{Fault, Result};
use crate::ir::Symbol;
use crate::ir::module::{Definition, Global, GlobalId, Linkage, Module, Visibility};
use crate::notes::Notes;
use crate::options::{FileType, FrameSize, Options, Output, Pass, RelocationModel};
use crate::pipeline::Pipeline;
use crate::tables::Tables;
use std::time::{Duration, Instant};

#[derive(Default)]
pub(crate) struct Program<'s> {
    pub module: Module<'s>,
    pub functions: Vec<(GlobalId, Compiled)>,
    pub debug: Option<dwarf::Sections>,
    pub listing: String,
    /// Whoever has the text makes messages of them.
    pub warnings: Vec<Fault>,
    pub times: [Duration; Pass::ALL.len()],
}

impl Program<'_> {
    /// Adds all that the functions need besides the source's own data.
    pub fn complete(mut self, target: &Tables, options: &Options) -> Result<Self> {
        let target = target.with_features(self.module.features);
        if !self.module.is_in_memory {
            namesakes::rename_called(&mut self.module, &self.functions, target);
        }
        add_stubs(&self.module, &mut self.functions, target, options)?;
        add_routines(&mut self.module, &mut self.functions, target, options)?;
        exceptions::add_tables(&mut self.module, &mut self.functions, target, options);
        patchable::add_entries(&mut self.module, &self.functions, target);
        // The JIT takes the records as they are, unless only the assembler knows their places.
        if !self.module.is_in_memory || self.module.needs_assembler {
            stackmaps::add_section(&mut self.module, &self.functions, target);
        }
        Ok(self)
    }

    fn frames(&self) -> Vec<FrameSize> {
        let frame = |(id, compiled): &(GlobalId, Compiled)| FrameSize {
            function: self.module.globals[*id].name.to_vec(),
            bytes: compiled.least_stack_size,
            grows: compiled.stack_size.is_none(),
        };
        self.functions.iter().map(frame).collect()
    }

    fn notes(&self) -> Vec<(String, Notes)> {
        let noted = self.functions.iter().filter(|(_, compiled)| !compiled.notes.is_empty());
        let name = |id: GlobalId| String::from_utf8_lossy(&self.module.globals[id].name).into_owned();
        noted.map(|(id, compiled)| (name(*id), compiled.notes.clone())).collect()
    }

    /// The output has no warnings yet. The assembler's join the program's.
    pub fn write(&mut self, target: &Tables, options: &Options) -> Result<Output> {
        let start = Instant::now();
        let target = target.with_features(self.module.features);
        let symbols = self.module.symbols(target);
        let bytes = match options.file_type {
            #[cfg(feature = "assembly")]
            FileType::Object if self.module.needs_assembler => {
                let text = file::assembly(&symbols, &self.functions, self.debug.as_ref(), options);
                let (assembled, warnings) = text.assemble(target, options)?;
                self.warnings.extend(warnings);
                assembled.write()
            }
            FileType::Object => {
                let mut object = file::object(&symbols, &self.functions, options);
                if let Some(debug) = &self.debug {
                    debug.add_to(&mut object, &target.machine, file::at_entry(target));
                }
                object.write(self.module.source_name.as_deref())
            }
            FileType::Assembly => {
                file::assembly(&symbols, &self.functions, self.debug.as_ref(), options).text.into_bytes()
            }
        };
        self.times[Pass::Emit as usize] += start.elapsed();
        Ok(Output {
            bytes,
            warnings: Vec::new(),
            frames: if options.measure_frames { self.frames() } else { Vec::new() },
            listing: std::mem::take(&mut self.listing),
            notes: self.notes(),
            times: Pass::ALL.iter().copied().zip(self.times).filter(|_| options.time_passes).collect(),
        })
    }
}

/// Settles what depends on a module as a whole, before any function of it is compiled.
pub(crate) fn arrange(module: &mut Module<'_>, target: &Tables, options: &Options, is_in_memory: bool) -> Result<()> {
    let is_library = !is_in_memory && !module.is_executable && options.relocation_model != RelocationModel::Static;
    module.is_in_memory = is_in_memory;
    shared_sections::reconcile(module)?;
    if module.needs_assembler && is_in_memory {
        // What it does not define may lie anywhere in the process.
        for global in module.globals.iter_mut().filter(|global| !global.is_defined()) {
            global.dso_local = false;
        }
    }
    if module.needs_assembler || !is_in_memory && options.file_type == FileType::Assembly {
        spellings::fit_assembly(module)?;
        namesakes::rename_all(module, target);
    }
    if is_library {
        local::add_aliases(module);
    }
    // An image in memory does not split its sections.
    let placing = if is_in_memory { &Options::default() } else { options };
    distances::settle(module, target, placing, is_library)?;
    // The user of an image may ask for the address of any function.
    if !is_in_memory {
        pads::presume(module, target);
    }
    Ok(())
}

fn add_stubs(
    module: &Module<'_>,
    functions: &mut Vec<(GlobalId, Compiled)>,
    target: &Tables,
    options: &Options,
) -> Result<()> {
    let Some(jump) = target.jump_to_symbol else { return Ok(()) };
    for id in module.globals.ids() {
        if let Definition::Stub(function) = module.globals[id].definition {
            let environment = Environment::new(target, module, options)?;
            functions.push((id, Pipeline::compile_stub(id, jump, function, &environment)?));
        }
    }
    Ok(())
}

/// Adds the routines of the description that the functions call, and those that these call.
fn add_routines<'s>(
    module: &mut Module<'s>,
    functions: &mut Vec<(GlobalId, Compiled)>,
    target: &Tables,
    options: &Options,
) -> Result<()> {
    let mut missing: Vec<_> = target.frame.routines.iter().collect();
    let mut searched = 0;
    while let Some((_, caller)) = functions.get(searched).filter(|_| !missing.is_empty()) {
        let symbols = caller.fragment.patches.iter().map(|patch| patch.symbol);
        let called: Vec<_> = symbols.filter(|symbol| matches!(symbol, Symbol::Library(_))).collect();
        for routine in missing.extract_if(.., |routine| called.contains(&Symbol::Library(routine.library.into()))) {
            let name = target.library[usize::from(routine.library)].as_bytes();
            // A module may bring its own.
            if module.globals.iter().all(|global| global.name != name) {
                let id = module.globals.add(routine_global(name));
                let environment = Environment::new(target, module, options)?;
                functions.push((id, Pipeline::compile_routine(id, routine, &environment)?));
            }
        }
        searched += 1;
    }
    Ok(())
}

/// Every object that calls a routine has a copy, of which the linker keeps one.
fn routine_global(name: &[u8]) -> Global<'_> {
    Global {
        name: name.into(),
        linkage: Linkage::Weak,
        visibility: Visibility::Hidden,
        is_function: true,
        comdat: Some(name.into()),
        definition: Definition::Function,
        ..Global::default()
    }
}
