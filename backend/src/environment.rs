//! What the passes know besides the function at hand.

use crate::error::{Fault, Result, fail};
use crate::ir::Symbol;
use crate::ir::module::{Binding, Definition, Global, Linkage, Module, ThreadModel, Visibility};
use crate::options::{Options, RelocationModel};
use crate::tables::{Change, FeatureSet, Register, Tables, Target, Units};
use std::borrow::Cow;
use tablesmith_isa::reach::Reach;

/// Finds the address of a symbol that a module leaves undefined. See [`process_symbol`](crate::jit::process_symbol).
pub type Resolver<'a> = dyn Fn(&str) -> Option<usize> + Sync + 'a;

/// What the passes know besides the function at hand.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub target: &'a Tables,
    pub module: &'a Module<'a>,
    pub options: &'a Options,
    /// The registers that the user or the system has reserved.
    pub withheld: Units,
    /// For code that will run in this process, where its undefined symbols are.
    pub resolver: Option<&'a Resolver<'a>>,
}

/// A symbol that the module uses and does not define.
pub(crate) struct Undefined<'a> {
    pub name: Cow<'a, str>,
    /// It may be absent, and its address is then null.
    pub is_weak: bool,
}

impl<'a> Environment<'a> {
    pub fn new(target: &'a Tables, module: &'a Module<'a>, options: &'a Options) -> Result<Self> {
        let withheld = withheld(target, &options.reserved_registers)? | module.platform_units;
        Ok(Self { target, module, options, withheld, resolver: None })
    }

    /// The symbol as another module would know it, unless this one defines it.
    pub fn undefined(&self, symbol: Symbol) -> Option<Undefined<'a>> {
        match symbol {
            Symbol::Global(global) => {
                let global = &self.module.globals[global];
                let is_weak = global.linkage == Linkage::Weak;
                (!global.is_defined()).then(|| Undefined { name: String::from_utf8_lossy(&global.name), is_weak })
            }
            Symbol::Library(number) => {
                let name = self.target.library_name(number);
                (!self.module.defines(name.as_bytes())).then(|| Undefined { name: name.into(), is_weak: false })
            }
            _ => None,
        }
    }

    #[inline]
    pub fn binding(&self, symbol: Symbol) -> Binding {
        if let Symbol::Global(global) = symbol { self.module.globals[global].binding } else { Binding::Usual }
    }

    /// The way in which code reaches a symbol plus an offset, with the alignments that this is known to have.
    pub fn reach_at(&self, symbol: Symbol, offset: i64) -> Reach {
        let reach = self.reach(symbol);
        if reach != Reach::LOCAL {
            return reach;
        }
        let Symbol::Global(global) = symbol else { return reach };
        let low_bits = offset | i64::from(self.module.globals[global].known_align());
        Reach::ALIGNED.iter().filter(|(align, _)| low_bits & (align - 1) == 0).fold(reach, |all, &(_, way)| all.or(way))
    }

    /// How code must get at a symbol, given where the linker may put it.
    #[inline]
    pub fn reach(&self, symbol: Symbol) -> Reach {
        let global = match symbol {
            Symbol::Global(global) => &self.module.globals[global],
            Symbol::Library(_) => return Reach::PREEMPTIBLE,
            _ => return Reach::LOCAL,
        };
        if let Some(model) = global.thread_local {
            self.thread_local_reach(global, model)
        } else if global.linkage == Linkage::Weak && !global.is_defined() {
            Reach::WEAK
        } else if matches!(global.definition, Definition::ChosenBy(_)) {
            // Only the loader knows its address.
            Reach::PREEMPTIBLE
        } else if self.resolver.is_some() {
            // The legalizer makes the undefined symbols constants, and all others lie in one image.
            Reach::LOCAL
        } else if global.is_function && !global.is_defined() && global.visibility == Visibility::Default {
            // It may lie in a shared library. GNU ld takes any PC-relative use for a call, and would give the
            // function a second address.
            Reach::PREEMPTIBLE
        } else if global.dso_local || self.is_static() {
            Reach::LOCAL
        } else {
            Reach::PREEMPTIBLE
        }
    }

    /// Whether a call must take a symbol's address from the global offset table, rather than name it.
    #[inline]
    pub fn binds_eagerly(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Global(global) => {
                let global = &self.module.globals[global];
                global.binds_eagerly && !global.dso_local && self.reach(symbol) != Reach::LOCAL
            }
            Symbol::Library(_) => self.module.library_binds_eagerly,
            _ => false,
        }
    }

    fn is_static(&self) -> bool {
        self.options.relocation_model == RelocationModel::Static
    }

    /// The model that the source gives a variable, or a cheaper one if the code is sure to be part of an executable.
    fn thread_local_reach(&self, global: &Global<'_>, mut model: ThreadModel) -> Reach {
        if self.is_static() || self.module.is_executable {
            let is_own = global.dso_local || global.is_defined();
            model = model.max(if is_own { ThreadModel::LocalExec } else { ThreadModel::InitialExec });
        }
        match model {
            ThreadModel::LocalExec => Reach::LOCAL_EXEC,
            ThreadModel::InitialExec => Reach::INITIAL_EXEC,
            ThreadModel::Dynamic => Reach::DYNAMIC_TLS,
        }
    }
}

/// The features of a function that states none: the `usual` ones, as the options change them.
pub(crate) fn chosen_features(target: &Tables, options: &Options, usual: FeatureSet) -> Result<FeatureSet> {
    let start = match target.processor(options.processor.as_bytes()) {
        Some(features) => features,
        None if options.processor.is_empty() => usual,
        None => fail!(0, "this target knows no processor `{}`", options.processor),
    };
    let mut change = Change::default();
    for entry in options.features.split(',').filter(|entry| !entry.is_empty()) {
        if !change.take(target, entry.as_bytes()) {
            let names = target.optional.features.iter().map(|feature| feature.name).filter(|name| !name.is_empty());
            let known = names.collect::<Vec<_>>().join(", ");
            let help = if known.is_empty() {
                "it has none".to_owned()
            } else {
                format!("put `+` or `-` before one of {known}")
            };
            return Err(Fault::new(0, format!("`{entry}` is no feature of this target")).help(help));
        }
    }
    Ok(change.apply(start))
}

impl Target {
    /// Whether [`Options::reserved_registers`] may name this register.
    pub fn can_reserve(&self, name: &str) -> bool {
        withheld(&self.tables, &[name.to_owned()]).is_ok()
    }
}

/// The units of the registers with these names. Those that frames are built with cannot be withheld.
fn withheld(target: &Tables, names: &[String]) -> Result<Units> {
    let frame = &target.frame;
    let needed = target.units_of(frame.scratch)
        | target.units_of(&[frame.stack_pointer, frame.frame_pointer, frame.base_pointer]);
    let mut units = 0;
    for name in names {
        let has_name =
            |register: &&Register| register.name == name || register.names.iter().any(|&(_, other)| other == name);
        match target.machine.registers.iter().find(has_name) {
            Some(register) if register.units & needed == 0 => units |= register.units,
            _ => fail!(0, "`{name}` is not a register that can be reserved"),
        }
    }
    Ok(units)
}
