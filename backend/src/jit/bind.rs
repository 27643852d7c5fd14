//! What must be settled about a module for memory before it is compiled.

use super::host::process_symbol;
use super::processor::Processor;
use super::thread_local::{Source, Variable, locate};
use crate::environment::Resolver;
use crate::error::{Result, fail};
use crate::ir::module::{Binding, Definition, FirstCallee, Global, GlobalId, Module};
use crate::ir::{self, Op, Symbol, Tail};
use crate::tables::Target;
use std::alloc::Layout;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// What a module's code will rely on, from before it is compiled.
pub(crate) struct Bound {
    pub(super) processor: &'static Processor,
    /// In the order of their globals.
    pub(super) variables: Vec<(GlobalId, Arc<Variable>)>,
    /// Its callees may be redefined to anything.
    pub(super) is_open: bool,
}

impl Bound {
    /// Binds the globals that have no binding yet.
    pub(crate) fn new(module: &mut Module<'_>, target: &'static Target, resolver: &Resolver<'_>) -> Result<Self> {
        let processor = Processor::of(target);
        module.patch_alignment = processor.rules.map_or(0, |rules| rules.word);
        module.calls_may_change = processor.rules.is_some_and(|rules| rules.calls_may_change);
        let mut variables = Vec::new();
        // The loader refuses those of a module with assembly, whose text may name them in any way.
        let may_bind = !module.needs_assembler;
        for id in module.globals.ids().filter(|_| may_bind) {
            let global = &mut module.globals[id];
            if let Some(source) = source_of(global, resolver)? {
                let variable = Arc::new(Variable::new(source));
                let key = Arc::as_ptr(&variable) as usize;
                global.binding = Binding::ThreadLocal { locate: locate as *const () as usize, key, offset: 0 };
                variables.push((id, variable));
            }
        }
        for id in module.globals.ids().filter(|_| !variables.is_empty()) {
            if let Definition::Alias(base, offset) = module.globals[id].definition
                && let Binding::ThreadLocal { locate, key, .. } = module.globals[base].binding
            {
                module.globals[id].binding = Binding::ThreadLocal { locate, key, offset };
            }
        }
        Ok(Self { processor, variables, is_open: false })
    }

    /// Makes built functions ready.
    pub(crate) fn prepare(&self, bodies: &mut [(GlobalId, Box<ir::Function>)], module: &mut Module<'_>) -> Result<()> {
        let conventions = self.processor.target.tables.conventions;
        let has_popping_call = |body: &ir::Function, tail: Tail| {
            body.calls.iter().any(|call| call.tail == tail && conventions[call.signature.convention].callee_pops)
        };
        let may_shift = self.is_open || bodies.iter().any(|(_, body)| has_popping_call(body, Tail::Must));
        for (_, body) in bodies {
            // A tail call with another amount of stack arguments moves the place from which an unwinder finds this
            // frame's stack pointer. So the frame must be found without that.
            body.traits.moves_stack_pointer |= may_shift && has_popping_call(body, Tail::Never);
            self.separate_calls(body, module)?;
        }
        Ok(())
    }

    /// Gives each patchable call of a function a symbol of its own to call, and so a link of its own.
    fn separate_calls(&self, body: &mut ir::Function, module: &mut Module<'_>) -> Result<()> {
        if !body.sites.iter().any(|site| site.is_patchable) {
            return Ok(());
        }
        self.processor.known_rules()?;
        for value in body.insts.ids() {
            let call = body.insts[value];
            let site = if call.op == Op::Call { body.site_of(&call) } else { None };
            let Some(id) = site.filter(|site| site.is_patchable).map(|site| site.id) else { continue };
            let callee = body.insts[body.resolve(call.args[0])];
            let first = match callee.op {
                Op::Const => FirstCallee::Address(callee.imm as usize),
                Op::Symbol if let Symbol::Global(global) = callee.symbol() => FirstCallee::Global(global),
                _ => unreachable!("the builder takes only a constant or a symbol"),
            };
            let binding = Binding::Patchable { id, first };
            let own = module.globals.add(Global { name: b"patchable".into(), binding, ..Global::default() });
            let symbol = ir::Inst::new(Op::Symbol, callee.ty, &[], call.at).with_symbol(Symbol::Global(own));
            body.insts[value].args[0] = body.insts.add(symbol);
        }
        Ok(())
    }
}

/// Where the copies of a thread-local variable come from. `None` for any other global, and for one that no one has.
fn source_of(global: &Global<'_>, resolver: &Resolver<'_>) -> Result<Option<Source>> {
    if global.thread_local.is_none() || global.binding != Binding::Usual {
        return Ok(None);
    }
    let name = String::from_utf8_lossy(&global.name);
    match &global.definition {
        Definition::Data(data) => {
            match Layout::from_size_align(data.size.max(1) as usize, global.align.max(1) as usize) {
                Ok(layout) => Ok(Some(Source::Own { layout, first: AtomicUsize::new(0) })),
                Err(_) => fail!(global.at, "`{name}` is too large"),
            }
        }
        Definition::Elsewhere => match resolver(&name) {
            None => Ok(None),
            address if address == process_symbol(&name) => Ok(Some(Source::Process(name.into_owned()))),
            Some(_) => {
                fail!(global.at, "`{name}` is thread-local, and a resolver gives the address in only one thread")
            }
        },
        _ => Ok(None),
    }
}
