//! A module that is being built: its symbols, its data, and its way to a file or into memory.

use super::spare;
use super::words::{Symbol, new_owner};
use crate::environment::{Environment, Resolver, chosen_features};
use crate::error::{self, Error, Fault};
use crate::ir;
use crate::ir::module::{Definition, Global, GlobalId};
use crate::jit::{Bound, CodeSpace, Jit, host_features};
use crate::options::{Options, Output};
use crate::pipeline::Pipeline;
use crate::program::{self, Program};
use crate::tables::Target;
use rustc_hash::FxHashMap;
use std::cell::Cell;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Functions and data that are compiled together.
pub struct Module {
    pub(super) target: &'static Target,
    pub(super) owner: u32,
    module: ir::module::Module<'static>,
    names: FxHashMap<String, GlobalId>,
    pub(super) bodies: Vec<(GlobalId, Box<ir::Function>)>,
    /// An instruction's `at` is an index here. The first is `None`, since 0 is the place of the whole module.
    pub(super) places: Vec<Option<Place>>,
}

/// A call to the builder, which messages name since there is no text to show.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub function: GlobalId,
    /// How many calls for this function came before it.
    pub number: u32,
    pub method: &'static str,
}

thread_local! {
    /// The arrays of the latest compilation. Growing them anew would take a JIT a fifth of its time.
    static SPARE: Cell<Option<Box<Pipeline>>> = const { Cell::new(None) };
}

/// Arrays for functions of so many instructions are too large to keep for the life of a thread.
const MAX_KEPT: usize = 1 << 12;

/// Room for so many places is made at once, which is enough for a small function.
const FIRST_PLACES: usize = 32;

pub(super) fn refuse_definition(cause: &str) -> Error {
    Fault::new(0, cause).within_call("a definition".to_owned())
}

impl Module {
    /// An empty module.
    pub fn new(target: &'static Target) -> Self {
        let mut places = Vec::with_capacity(FIRST_PLACES);
        places.push(None);
        Self {
            target,
            owner: new_owner(),
            module: ir::module::Module::default(),
            names: FxHashMap::default(),
            bodies: Vec::new(),
            places,
        }
    }

    /// The symbol of this name. Unless the module defines it, the linker or the resolver finds it.
    pub fn declare(&mut self, name: &str) -> Symbol {
        let new = || self.module.globals.add(Global { name: name.as_bytes().to_vec().into(), ..Global::default() });
        Symbol(*self.names.entry(name.to_owned()).or_insert_with(new), self.owner)
    }

    pub(super) fn has_symbol(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(super) fn global(&self, id: GlobalId) -> &Global<'static> {
        &self.module.globals[id]
    }

    pub(super) fn global_mut(&mut self, id: GlobalId) -> &mut Global<'static> {
        &mut self.module.globals[id]
    }

    /// Adds one that the user cannot name.
    pub(super) fn add_global(&mut self, global: Global<'static>) -> GlobalId {
        self.module.globals.add(global)
    }

    /// A copy to compile. It is no `clone`, since the symbols of the one would pass for those of the other.
    pub(super) fn copy(&self) -> Self {
        Self {
            module: self.module.clone(),
            names: self.names.clone(),
            bodies: self.bodies.clone(),
            places: self.places.clone(),
            ..*self
        }
    }

    /// The global of a symbol that may still be defined.
    pub(super) fn undefined(&self, symbol: Symbol) -> Result<GlobalId> {
        let Symbol(id, owner) = symbol;
        if owner != self.owner {
            return Err(refuse_definition("its symbol belongs to another module"));
        }
        let global = &self.module.globals[id];
        if global.is_defined() {
            return Err(refuse_definition(&format!("`{}` is defined already", String::from_utf8_lossy(&global.name))));
        }
        Ok(id)
    }

    /// Takes a body that has passed its checks.
    pub(super) fn add_function(&mut self, id: GlobalId, body: Box<ir::Function>) {
        let global = &mut self.module.globals[id];
        global.definition = Definition::Function;
        global.is_function = true;
        self.bodies.push((id, body));
    }

    /// Makes an object, or assembly.
    pub fn compile(mut self, options: &Options) -> Result<Output> {
        let mut program = self.compile_bodies(options, None).map_err(|fault| self.locate(fault))?;
        program.write(&self.target.tables, options).map_err(|fault| fault.within_call("the module".to_owned()))
    }

    /// Compiles into memory.
    pub fn load(mut self, options: &Options, resolver: &Resolver<'_>) -> Result<Jit> {
        let mut load = || {
            let bound = Bound::new(&mut self.module, self.target, resolver)?;
            self.compile_for_memory(bound, options, resolver, |program, bound| {
                Jit::new(program, bound, options, resolver)
            })
        };
        load().map_err(|fault| self.locate(fault))
    }

    /// Compiles into a code space, on this thread. Each function and datum becomes the space's one of its name.
    ///
    /// The names that it leaves undefined are the space's, or else its resolver's. A function may be redefined with the
    /// same signature, and all calls then reach the new one. A constant may be too, but only later modules see that.
    /// The module's memory is freed as a whole, so a function that is to be freed singly needs a module of its own.
    pub fn load_into(mut self, space: &CodeSpace) -> Result<()> {
        let mut load = || {
            let bodies = self.bodies.iter().map(|(id, body)| (*id, &**body));
            let (admission, bound) = space.admit(self.target, &mut self.module, bodies)?;
            let resolver = |name: &str| admission.resolve(name);
            self.compile_for_memory(bound, space.options(), &resolver, |program, bound| {
                admission.complete(program, bound)
            })
        };
        load().map_err(|fault| self.locate(fault))
    }

    /// The listing of what [`Self::load`] would make.
    pub(super) fn list_for_memory(&mut self, options: &Options, resolver: &Resolver<'_>) -> error::Result<String> {
        let bound = Bound::new(&mut self.module, self.target, resolver)?;
        self.compile_for_memory(bound, options, resolver, |program, _| Ok(program.listing.clone()))
    }

    fn compile_for_memory<T>(
        &mut self,
        bound: Bound,
        options: &Options,
        resolver: &Resolver<'_>,
        load: impl FnOnce(&Program<'_>, Bound) -> error::Result<T>,
    ) -> error::Result<T> {
        bound.prepare(&mut self.bodies, &mut self.module)?;
        let program = self.compile_bodies(options, Some(resolver))?;
        let loaded = load(&program, bound);
        // A fault may name one of its functions.
        self.module = program.module;
        loaded
    }

    /// Uses up the bodies, and if they compile the globals too.
    pub(super) fn compile_bodies(
        &mut self,
        options: &Options,
        resolver: Option<&Resolver<'_>>,
    ) -> error::Result<Program<'static>> {
        if self.names.keys().any(|name| name.is_empty() || name.contains('\0')) {
            return Err(Fault::new(0, "the name of a symbol cannot be empty, or hold a zero byte"));
        }
        let target = &self.target.tables;
        let usual = if resolver.is_some() { host_features(self.target) } else { target.features };
        self.module.features = chosen_features(target, options, usual)?;
        self.module.choose_suffix();
        program::arrange(&mut self.module, target, options, resolver.is_some())?;
        let environment = Environment { resolver, ..Environment::new(target, &self.module, options)? };
        let is_small = self.bodies.iter().all(|(_, body)| body.insts.len() < MAX_KEPT);
        let mut pipeline = SPARE.take().unwrap_or_default();
        let mut listing = String::new();
        let mut functions = Vec::with_capacity(self.bodies.len());
        for (id, mut body) in std::mem::take(&mut self.bodies) {
            body.traits.features = self.module.features;
            functions.push((id, pipeline.compile(id, &mut body, &environment)?));
            listing += &std::mem::take(&mut pipeline.listing);
            spare::keep_body(body);
        }
        if is_small {
            SPARE.set(Some(pipeline));
        }
        let module = std::mem::take(&mut self.module);
        Program { module, functions, listing, ..Program::default() }.complete(target, options)
    }

    /// Names the call to the builder that a fault comes from.
    pub(super) fn locate(&self, fault: Fault) -> Error {
        let place = match self.places.get(fault.at() as usize).copied().flatten() {
            Some(Place { function, number, method }) => {
                let function = String::from_utf8_lossy(&self.module.globals[function].name);
                format!("instruction {number} (`{method}`) of `{function}`")
            }
            None => "the module".to_owned(),
        };
        fault.within_call(place)
    }
}
