//! What threads share: a registry behind a lock.

use super::registry::{Meaning, Registry};
use crate::environment::{Resolver, chosen_features};
use crate::error::{self, Error, Fault};
use crate::jit::chunk::Zone;
use crate::jit::code::Code;
use crate::jit::load::memory_fault;
use crate::jit::processor::Processor;
use crate::jit::thread_local::locate;
use crate::jit::walk::unwind;
use crate::options::Options;
use crate::tables::Target;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

type SentResolver = dyn Fn(&str) -> Option<usize> + Send + Sync;

/// Functions and data that threads share, and that are added, redefined and freed by name while those run.
///
/// [`Module::load_into`](crate::builder::Module::load_into) adds to it. Dropping it frees all.
pub struct CodeSpace {
    pub(super) processor: &'static Processor,
    pub(super) options: Options,
    pub(super) resolver: Box<SentResolver>,
    pub(super) zone: Zone,
    registry: Mutex<Registry>,
    /// Something is retired, so a checkpoint is worth its walk.
    is_waiting: AtomicBool,
}

thread_local! {
    /// The spaces that this thread is in, each with the address of a local of its outermost `enter`.
    static VISITS: RefCell<Vec<(*const CodeSpace, usize)>> = const { RefCell::new(Vec::new()) };
}

/// Leaves the space, also when a panic passes.
struct Visit<'s>(&'s CodeSpace);

impl Visit<'_> {
    fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        _ = VISITS.try_with(|visits| visits.borrow_mut().retain(|visit| visit.1 != self.id()));
        self.0.change(|registry| registry.retired.leave(self.id()));
    }
}

impl CodeSpace {
    /// An empty one, which compiles with these options. The resolver finds the names that it does not have.
    pub fn new(
        target: &'static Target,
        options: &Options,
        resolver: impl Fn(&str) -> Option<usize> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        Processor::of(target).check_host().map_err(|fault| fault.within_call("the code space".to_owned()))?;
        Self::in_zone(target, options, resolver, 0)
    }

    /// The same from an address on, and for any host, so that a test can run a copy elsewhere.
    #[doc(hidden)]
    pub fn in_zone(
        target: &'static Target,
        options: &Options,
        resolver: impl Fn(&str) -> Option<usize> + Send + Sync + 'static,
        zone: usize,
    ) -> Result<Self, Error> {
        let processor = Processor::of(target);
        let checked = processor.known_rules().and(chosen_features(&target.tables, options, target.tables.features));
        checked.map_err(|fault| fault.within_call("the code space".to_owned()))?;
        let zone = Zone::new(zone, options);
        Ok(Self {
            processor,
            options: options.clone(),
            resolver: Box::new(resolver),
            zone,
            registry: Mutex::new(Registry::new(processor, zone)),
            is_waiting: AtomicBool::new(false),
        })
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(super) fn resolver(&self) -> &Resolver<'_> {
        &self.resolver
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Registry> {
        self.registry.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the registry, and frees what it then can.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Registry) -> T) -> T {
        let mut registry = self.lock();
        let result = change(&mut registry);
        registry.reclaim();
        self.is_waiting.store(!registry.retired.is_empty(), Ordering::Relaxed);
        result
    }

    /// Makes a function known, so that others can call it before it is defined, and gives its address.
    ///
    /// A call of a function that has no definition ends the process.
    pub fn declare(&self, name: &str) -> Result<*const u8, Error> {
        let declare = |registry: &mut Registry| -> error::Result<_> {
            let entry = registry.reserve(name)?;
            registry.function(entry).is_known = true;
            registry.release(entry);
            self.processor.settle_new_code().map_err(memory_fault)?;
            Ok(entry as *const u8)
        };
        self.change(declare).map_err(|fault| fault.within_call("a declaration".to_owned()))
    }

    /// Where a function or a datum is, until it is freed. For a thread-local variable, that is this thread's copy.
    ///
    /// A function keeps its address when it is redefined. Call it within [`enter`](Self::enter).
    pub fn address(&self, name: &str) -> Option<*const u8> {
        Some(match self.lock().find(name)? {
            Meaning::Function(entry) => *entry,
            Meaning::Datum(datum) => datum.thread_local.as_deref().map_or(datum.address, |variable| locate(variable)),
        } as *const u8)
    }

    /// The present definition of a function.
    pub fn code(&self, name: &str) -> Option<Code> {
        let registry = self.lock();
        let Meaning::Function(entry) = registry.find(name)? else { return None };
        registry.functions[entry].definition.as_ref().map(|(code, _)| code.clone())
    }

    /// Forgets a function or a datum. Its memory is used again once no thread, handle or other module needs it.
    ///
    /// Code that still calls the function will reach the next one of its name.
    pub fn free(&self, name: &str) -> Result<(), Error> {
        self.change(|registry| registry.free(name)).map_err(|fault| fault.within_call(format!("`{name}`")))
    }

    /// Makes a function's patchable calls of this id call `callee`. Other threads may be running them.
    ///
    /// The callee must suit their signature. If it is a function of this space, they follow it when it is redefined.
    pub fn patch(&self, code: &Code, id: u64, callee: *const u8) -> Result<(), Error> {
        let patch = |registry: &mut Registry| {
            let links = code.image.links.iter().enumerate().filter(|(_, (link, _))| {
                link.id == Some(id) && link.calls.iter().any(|call| code.range().contains(&call.place))
            });
            let mut indices = links.map(|(index, _)| index).peekable();
            if !registry.has(&code.image) {
                return Err(Fault::new(0, "the function is not in this code space"));
            } else if indices.peek().is_none() {
                return Err(Fault::new(0, "there is none"));
            } else if callee.is_null() {
                return Err(Fault::new(0, "it must call something"));
            }
            let mut has_changed = false;
            for index in indices {
                has_changed |= registry.aim(&code.image, index, callee as usize, None)?;
            }
            if has_changed { self.processor.settle_changed_code().map_err(memory_fault) } else { Ok(()) }
        };
        self.change(patch).map_err(|fault| fault.within_call(format!("patchable call {id} of `{}`", code.name())))
    }

    /// The id of this thread's visit, if it is in the space.
    fn visit(&self) -> Option<usize> {
        let find =
            |visits: &RefCell<Vec<_>>| visits.borrow().iter().find(|&&(space, _)| std::ptr::eq(space, self)).copied();
        VISITS.try_with(find).ok()?.map(|(_, id)| id)
    }

    /// Runs something that may call the space's functions. Until it ends, no code that it may be in is freed.
    ///
    /// Every call must be within this, unless nothing is redefined or freed meanwhile. It nests, at little cost. A
    /// thread that stays for long should pass a [`checkpoint`](Self::checkpoint) now and then.
    pub fn enter<T>(&self, run: impl FnOnce() -> T) -> T {
        if self.visit().is_some() {
            return run();
        }
        let visit = Visit(self);
        self.lock().retired.enter(visit.id());
        _ = VISITS.try_with(|visits| visits.borrow_mut().push((self, visit.id())));
        run()
    }

    /// Lets go of all replaced and freed code that is not on this thread's stack now.
    ///
    /// It costs one load if there is no such code, and else a walk of the stack. Outside `enter` it does nothing.
    pub fn checkpoint(&self) {
        if !self.is_waiting.load(Ordering::Relaxed) {
            return;
        }
        let Some(id) = self.visit() else { return };
        let time = self.lock().retired.time();
        let mut holds: Vec<Code> = Vec::new();
        let mut has_begun = false;
        let mut is_complete = false;
        // The id is an address in the frame of `enter`. A walk that does not pass that may have missed something.
        unwind(&mut |step| {
            if step.stack_pointer > id {
                is_complete = has_begun;
                return ControlFlow::Break(());
            }
            has_begun = true;
            holds.extend(step.code().filter(|code| holds.last() != Some(code)));
            ControlFlow::Continue(())
        });
        if is_complete {
            self.change(|registry| registry.retired.report(id, time, holds));
        }
    }
}
