//! Builds IR without text, for a front end or a JIT.
//!
//! A [`Module`] declares symbols, and a [`Function`] fills one of them with blocks of instructions in
//! SSA form. Blocks have parameters instead of phis. Each misuse is an [`Error`] that names the instruction.
//!
//! ```
//! # fn example(target: &'static tablesmith_backend::Target) -> Result<(), tablesmith_backend::Error> {
//! use tablesmith_backend::Options;
//! use tablesmith_backend::builder::{Binary, Module, Signature, Type};
//!
//! let mut module = Module::new(target);
//! let square = module.declare("square");
//! let mut function = module.define(square, &Signature::new(&[Type::I64], &[Type::I64]))?;
//! let x = function.params(function.entry())?[0];
//! let product = function.binary(Binary::Mul, x, x)?;
//! function.ret(&[product])?;
//! function.finish()?;
//! let object = module.compile(&Options::default())?.bytes;
//! # Ok(()) }
//! ```

mod calls;
mod function;
mod references;
mod words;

use crate::environment::Environment;
use crate::error::{Error, Fault};
use crate::ir::module::{Data, Definition, Global, GlobalId};
use crate::jit::{Jit, Resolver};
use crate::pipeline::Pipeline;
use crate::program::Program;
use crate::{Options, Output, Target, ir};
pub use function::Function;
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
pub use words::{Binary, Block, Compare, Convert, Signature, Symbol, Type, Unary, Value};

type Result<T> = std::result::Result<T, Error>;

/// Functions and data that are compiled together.
pub struct Module {
    target: &'static Target,
    owner: u32,
    module: ir::module::Module<'static>,
    names: rustc_hash::FxHashMap<String, GlobalId>,
    bodies: Vec<(GlobalId, ir::Function)>,
    /// The function, the number and the name of each instruction. An instruction's `at` is an index here.
    places: Vec<(GlobalId, u32, &'static str)>,
}

thread_local! {
    /// The arrays of the latest compilation. Growing them anew would take a JIT a fifth of its time.
    static SPARE: Cell<Option<Box<Pipeline>>> = const { Cell::new(None) };
}

/// Arrays for functions of so many instructions are too large to keep.
const MAX_KEPT: usize = 1 << 12;

/// A number that tells a module's or a function's handles from those of any other.
fn new_owner() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Module {
    /// An empty module.
    pub fn new(target: &'static Target) -> Self {
        let (module, names, bodies) = Default::default();
        Self { target, owner: new_owner(), module, names, bodies, places: vec![(GlobalId(0), 0, "")] }
    }

    /// The symbol of this name. Unless the module defines it, the linker or the resolver finds it.
    pub fn declare(&mut self, name: &str) -> Symbol {
        let new = || self.module.globals.add(Global { name: name.as_bytes().to_vec().into(), ..Global::default() });
        Symbol(*self.names.entry(name.to_owned()).or_insert_with(new), self.owner)
    }

    fn undefined(&self, symbol: Symbol) -> Result<GlobalId> {
        let refuse = |cause: &str| Err(Fault::new(0, cause).within_call("a definition".to_owned()));
        match self.module.globals.get(symbol.0.0 as usize).filter(|_| symbol.1 == self.owner) {
            None => refuse("its symbol belongs to another module"),
            Some(global) if global.is_defined() => {
                refuse(&format!("`{}` is defined already", String::from_utf8_lossy(&global.name)))
            }
            Some(_) => Ok(symbol.0),
        }
    }

    /// Starts the body of a function, in its entry block. It counts once [`Function::finish`] succeeds.
    pub fn define(&mut self, symbol: Symbol, signature: &Signature) -> Result<Function<'_>> {
        Function::new(self.undefined(symbol)?, self, signature)
    }

    /// Defines a variable, or if it is not `writable` a constant.
    pub fn define_data(&mut self, symbol: Symbol, bytes: &[u8], align: u32, writable: bool) -> Result<()> {
        let id = self.undefined(symbol)?;
        if !align.is_power_of_two() {
            return Err(Fault::new(0, "an alignment is a power of two").within_call("a definition".to_owned()));
        }
        let data = Data { size: bytes.len() as u64, bytes: bytes.to_vec(), constant: !writable, ..Data::default() };
        (self.module.globals[id].definition, self.module.globals[id].align) = (Definition::Data(Box::new(data)), align);
        Ok(())
    }

    /// Makes an object, or assembly.
    pub fn compile(self, options: &Options) -> Result<Output> {
        let target = &self.target.tables;
        self.lower(options, None, |program| Ok(program.write(target, options)))
    }

    /// Compiles into memory.
    pub fn load(self, options: &Options, resolver: &Resolver<'_>) -> Result<Jit> {
        let target = self.target;
        self.lower(options, Some(resolver), |program| Jit::new(&program, target, resolver))
    }

    fn lower<T>(
        mut self,
        options: &Options,
        resolver: Option<&Resolver<'_>>,
        then: impl FnOnce(Program<'_>) -> crate::error::Result<T>,
    ) -> Result<T> {
        let (target, bodies) = (&self.target.tables, std::mem::take(&mut self.bodies));
        let lowered = || {
            if self.names.keys().any(|name| name.is_empty() || name.contains('\0')) {
                return Err(Fault::new(0, "the name of a symbol cannot be empty, or hold a zero byte"));
            }
            let environment = Environment { resolver, ..Environment::new(target, &self.module, options)? };
            let is_small = bodies.iter().all(|(_, body)| body.insts.len() < MAX_KEPT);
            let (mut pipeline, mut listing) = (SPARE.take().unwrap_or_default(), String::new());
            let compile = |(id, mut body)| {
                let compiled = pipeline.compile(id, &mut body, &environment)?;
                listing += &std::mem::take(&mut pipeline.listing);
                Ok((id, compiled))
            };
            let functions = bodies.into_iter().map(compile).collect::<crate::error::Result<_>>()?;
            SPARE.set(is_small.then_some(pipeline));
            let module = ir::module::Module { globals: self.module.globals.clone(), ..Default::default() };
            then(Program { module, functions, listing, ..Program::default() }.complete(target, options)?)
        };
        lowered().map_err(|fault| self.locate(fault))
    }

    fn locate(&self, fault: Fault) -> Error {
        let place = match self.places.get(fault.at() as usize).filter(|place| !place.2.is_empty()) {
            Some(&(function, number, name)) => format!(
                "instruction {number} (`{name}`) of `{}`",
                String::from_utf8_lossy(&self.module.globals[function].name)
            ),
            None => "the module".to_owned(),
        };
        fault.within_call(place)
    }
}
