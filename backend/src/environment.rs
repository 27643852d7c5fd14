//! What the passes know besides the function at hand.

use crate::error::{Result, fail};
use crate::ir::Symbol;
use crate::ir::module::{Linkage, Module, ThreadModel, Visibility};
use crate::options::{Options, RelocationModel};
use crate::tables::{Tables, Target, Units};
use tablesmith_isa::reach::Reach;

/// Finds the address of a symbol that a module leaves undefined. See [`process_symbol`](crate::jit::process_symbol).
pub type Resolver<'a> = dyn Fn(&str) -> Option<usize> + Sync + 'a;

/// What the passes know besides the function at hand.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub target: &'a Tables,
    pub module: &'a Module<'a>,
    pub options: &'a Options,
    /// The registers that the user has reserved.
    pub withheld: Units,
    /// For code that will run in this process, where its undefined symbols are.
    pub resolver: Option<&'a Resolver<'a>>,
}

impl<'a> Environment<'a> {
    pub fn new(target: &'a Tables, module: &'a Module<'a>, options: &'a Options) -> Result<Self> {
        Ok(Self { target, module, options, withheld: withheld(target, &options.reserved_registers)?, resolver: None })
    }

    /// The name of a symbol that the module does not define, and whether it may be absent.
    pub fn undefined(&self, symbol: Symbol) -> Option<(std::borrow::Cow<'a, str>, bool)> {
        match symbol {
            Symbol::Global(global) => {
                let global = Some(&self.module.globals[global]).filter(|global| !global.is_defined())?;
                Some((String::from_utf8_lossy(&global.name), global.linkage == Linkage::Weak))
            }
            Symbol::Library(number) => Some((self.target.library_name(number).into(), false)),
            _ => None,
        }
    }

    #[inline]
    pub fn reach(&self, symbol: Symbol) -> Reach {
        let global = match symbol {
            Symbol::Global(global) => &self.module.globals[global],
            Symbol::Library(_) => return Reach::PREEMPTIBLE,
            _ => return Reach::LOCAL,
        };
        let is_static = self.options.relocation_model == RelocationModel::Static;
        if let Some(model) = global.thread_local {
            let is_own = global.dso_local || global.is_defined();
            let best = if is_own { ThreadModel::LocalExec } else { ThreadModel::InitialExec };
            let model = if is_static || self.module.is_executable { model.max(best) } else { model };
            [Reach::DYNAMIC_TLS, Reach::INITIAL_EXEC, Reach::LOCAL_EXEC][model as usize]
        } else if global.linkage == Linkage::Weak && !global.is_defined() {
            Reach::WEAK
        } else if self.resolver.is_some() {
            Reach::LOCAL
        } else if global.is_function && !global.is_defined() && global.visibility == Visibility::Default {
            // It may lie in a shared library. GNU ld takes any PC-relative use for a call, and would give the
            // function a second address.
            Reach::PREEMPTIBLE
        } else if global.dso_local || is_static {
            Reach::LOCAL
        } else {
            Reach::PREEMPTIBLE
        }
    }
}

impl Target {
    /// Whether [`Options::reserved_registers`] may name this register.
    pub fn can_reserve(&self, name: &str) -> bool {
        withheld(&self.tables, &[name.to_owned()]).is_ok()
    }
}

fn withheld(target: &Tables, names: &[String]) -> Result<Units> {
    let frame = &target.frame;
    let needed = target.units_of(frame.scratch)
        | target.units_of(&[frame.stack_pointer, frame.frame_pointer, frame.base_pointer]);
    names.iter().try_fold(0, |all, name| {
        match target
            .registers
            .iter()
            .find(|register| register.name == name || register.names.iter().any(|other| other.1 == name))
        {
            Some(register) if register.units & needed == 0 => Ok(all | register.units),
            _ => fail!(0, "`{name}` is not a register that can be reserved"),
        }
    })
}
