//! A module on its way into a code space. The lock is held before it is compiled and after it is loaded, not between.

use super::registry::{Datum, Entry, Meaning, Registry, Signature, Uses};
use super::shared::CodeSpace;
use crate::emit::file;
use crate::error::{Result, fail};
use crate::ir;
use crate::ir::module::{Binding, Definition, GlobalId, Module};
use crate::jit::bind::Bound;
use crate::jit::code::Code;
use crate::jit::image::{Image, Published};
use crate::jit::load::{Placed, memory_fault};
use crate::jit::plan::Subject;
use crate::jit::thread_local::locate;
use crate::options::Options;
use crate::program::Program;
use crate::tables::Target;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) struct Admission<'s> {
    space: &'s CodeSpace,
    /// What its code may name, which must not go meanwhile.
    uses: Mutex<Uses>,
    /// The functions that it defines.
    functions: SmallVec<[(GlobalId, Entry, Signature); 1]>,
    /// How many globals the source has. Later ones are the compiler's.
    globals: usize,
}

/// Notes that a module uses what a name means, and says how its code gets at that.
fn bind(registry: &mut Registry, name: &str, uses: &mut Uses) -> Binding {
    match registry.find(name) {
        None => Binding::Usual,
        Some(&Meaning::Function(entry)) => {
            registry.retain(entry);
            uses.entries.push(entry);
            Binding::Entry(entry)
        }
        Some(Meaning::Datum(datum)) => {
            uses.images.push(Arc::clone(&datum.image));
            datum.thread_local.as_ref().map_or(Binding::Fixed(datum.address), |variable| Binding::ThreadLocal {
                locate: locate as *const () as usize,
                key: Arc::as_ptr(variable) as usize,
                offset: 0,
            })
        }
    }
}

fn signature_of(body: &ir::Function) -> Signature {
    let ir::Signature { convention, params, results, .. } = body.signature;
    let types = results.range().chain(params.range()).map(|index| body.params[index].ty).collect();
    Signature { convention, results: results.len(), types }
}

impl CodeSpace {
    /// Binds the symbols of a module that has these bodies.
    pub(crate) fn admit<'b>(
        &self,
        target: &'static Target,
        module: &mut Module<'_>,
        bodies: impl Iterator<Item = (GlobalId, &'b ir::Function)>,
    ) -> Result<(Admission<'_>, Bound)> {
        if !std::ptr::eq(target, self.processor.target) {
            fail!(0, "it is for `{}`, and the code space for `{}`", target.name, self.processor.target.name);
        }
        let globals = module.globals.len();
        let mut admission = Admission { space: self, uses: Mutex::default(), functions: SmallVec::new(), globals };
        let uses = admission.uses.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut registry = self.lock();
        for (id, body) in bodies.filter(|&(id, _)| !module.globals[id].is_internal()) {
            let entry = registry.reserve(&String::from_utf8_lossy(&module.globals[id].name))?;
            uses.entries.push(entry);
            admission.functions.push((id, entry, signature_of(body)));
        }
        for global in module.globals.iter_mut().filter(|global| !global.is_defined()) {
            global.binding = bind(&mut registry, &String::from_utf8_lossy(&global.name), uses);
        }
        drop(registry);
        for &(id, entry, _) in &admission.functions {
            module.globals[id].binding = Binding::Entry(entry);
        }
        admission.functions.sort_unstable_by_key(|function| function.0);
        let bound = Bound { is_open: true, ..Bound::new(module, target, self.resolver())? };
        Ok((admission, bound))
    }
}

impl Admission<'_> {
    fn uses(&self) -> MutexGuard<'_, Uses> {
        self.uses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The resolver for its module. The space's own functions come first for the calls that the compiler makes up, too.
    pub(crate) fn resolve(&self, name: &str) -> Option<usize> {
        let binding = bind(&mut self.space.lock(), name, &mut self.uses());
        match binding {
            Binding::Fixed(address) | Binding::Entry(address) => Some(address),
            _ => (self.space.resolver)(name),
        }
    }

    /// Loads the compiled module, and makes its definitions the present ones.
    pub(crate) fn complete(&self, program: &Program<'_>, bound: Bound) -> Result<()> {
        let CodeSpace { processor, options, zone, .. } = self.space;
        let Program { module, functions, .. } = program;
        let symbols = module.symbols(&processor.target.tables);
        let object = file::object(&symbols, functions, &Options::default());
        let subject = Subject { object: &object, module, processor };
        let placed = Placed::load(subject, &|name| self.resolve(name), *zone)?;
        let exported = module.globals.ids().take(self.globals).filter(|&id| !module.globals[id].is_internal());
        let data = exported.filter_map(|id| match &module.globals[id].definition {
            Definition::Data(data) => Some((id, placed.address(&object, id.into())?, data.constant)),
            _ => None,
        });
        let data: Vec<_> = data.collect();
        let compiled = functions.iter().map(|function| (function, Some(function.0.into())));
        let image = Published::new(Image::new(subject, placed, bound, compiled, options)?);
        let name = |id: GlobalId| String::from_utf8_lossy(&module.globals[id].name);

        self.space.change(|registry| {
            self.functions.iter().try_for_each(|(_, entry, signature)| registry.check_function(*entry, signature))?;
            data.iter().try_for_each(|&(id, ..)| registry.check_datum(&name(id)))?;
            let own = Arc::clone(&image);
            registry.add_unit(image, std::mem::take(&mut self.uses()));
            self.install(&own, registry)?;
            for (id, address, is_constant) in data {
                let thread_local = own.variable(id).cloned();
                registry.define_datum(&name(id), Datum { image: Arc::clone(&own), address, thread_local, is_constant });
            }
            registry.drop_name(&own);
            Ok(())
        })
    }

    /// Aims the links of its image, and then all others at its functions.
    fn install(&self, image: &Arc<Image>, registry: &mut Registry) -> Result<()> {
        let mut codes: SmallVec<[_; 1]> =
            (0..image.functions.len()).map(|index| Code { image: Arc::clone(image), index }).collect();
        codes.retain(|code| self.functions.binary_search_by_key(&code.function().id, |function| function.0).is_ok());
        codes.sort_unstable_by_key(|code| code.function().id);
        if !image.links.is_empty() {
            let starts = self.functions.iter().zip(&codes).map(|(function, code)| (function.1, code.range().start));
            let coming: FxHashMap<_, _> = starts.collect();
            for (index, &(_, callee)) in image.links.iter().enumerate() {
                registry.aim(image, index, callee, coming.get(&callee).copied())?;
            }
        }
        image.processor.settle_new_code().map_err(memory_fault)?;
        let mut definitions = self.functions.iter().zip(codes);
        definitions
            .try_for_each(|((_, entry, signature), code)| registry.define(*entry, Some((code, signature.clone()))))
    }
}

impl Drop for Admission<'_> {
    fn drop(&mut self) {
        // They are still here if the module has been refused.
        let uses = std::mem::take(&mut *self.uses());
        if !uses.entries.is_empty() {
            self.space.change(|registry| uses.entries.into_iter().for_each(|entry| registry.release(entry)));
        }
    }
}
