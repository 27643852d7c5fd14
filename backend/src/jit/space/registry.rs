//! The names of a code space, its modules, and which calls lead to which function.

use super::retired::Retired;
use crate::error::{Result, fail};
use crate::ir::Type;
use crate::jit::chunk::{Area, Class, Zone};
use crate::jit::code::Code;
use crate::jit::heap::{Room, Writer};
use crate::jit::host;
use crate::jit::image::{Image, Published};
use crate::jit::link::{Link, STUB_SIZE};
use crate::jit::load::memory_fault;
use crate::jit::processor::Processor;
use crate::jit::thread_local::Variable;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// The address of a function's entry, by which the registry knows it.
pub(super) type Entry = usize;

/// What must stay the same when a function is redefined.
#[derive(Clone, PartialEq)]
pub(super) struct Signature {
    pub convention: usize,
    pub results: usize,
    /// The results, and then the parameters.
    pub types: SmallVec<[Type; 8]>,
}

pub(super) struct Function {
    name: Arc<str>,
    room: Room,
    pub definition: Option<(Code, Signature)>,
    /// The links that are aimed at it, by their cells.
    callers: FxHashMap<usize, Arc<Link>>,
    /// How many modules and links have its entry.
    users: usize,
    /// It has been declared or defined, and not freed since.
    pub is_known: bool,
}

impl Function {
    fn destination(&self) -> usize {
        self.definition.as_ref().map_or(undefined as *const () as usize, |(code, _)| code.range().start)
    }
}

extern "C" fn undefined() -> ! {
    eprintln!("error: a function of a code space was called while it had no definition");
    std::process::abort()
}

pub(super) struct Datum {
    pub image: Arc<Image>,
    pub address: usize,
    pub thread_local: Option<Arc<Variable>>,
    pub is_constant: bool,
}

pub(super) enum Meaning {
    Function(Entry),
    Datum(Datum),
}

/// What a module keeps alive.
#[derive(Default)]
pub(super) struct Uses {
    pub entries: SmallVec<[Entry; 4]>,
    /// The modules of the data that it names.
    pub images: Vec<Arc<Image>>,
}

struct Unit {
    image: Published,
    /// How many names have their present definition in it.
    names: usize,
    uses: Uses,
    /// For each link, the function of the space that it is aimed at.
    aims: Vec<Option<Entry>>,
}

pub(super) enum Waste {
    /// By its key.
    Unit(usize),
    Entry(#[expect(dead_code, reason = "it is kept to be dropped")] Room),
}

fn key(image: &Arc<Image>) -> usize {
    Arc::as_ptr(image).addr()
}

pub(super) struct Registry {
    processor: &'static Processor,
    zone: Zone,
    names: FxHashMap<Arc<str>, Meaning>,
    pub functions: FxHashMap<Entry, Function>,
    units: FxHashMap<usize, Unit>,
    pub retired: Retired<Waste>,
}

impl Registry {
    pub fn new(processor: &'static Processor, zone: Zone) -> Self {
        Self {
            processor,
            zone,
            names: FxHashMap::default(),
            functions: FxHashMap::default(),
            units: FxHashMap::default(),
            retired: Retired::new(),
        }
    }

    /// What a name means, unless it has been freed.
    pub fn find(&self, name: &str) -> Option<&Meaning> {
        self.names.get(name).filter(|meaning| match meaning {
            Meaning::Function(entry) => self.functions[entry].is_known,
            Meaning::Datum(_) => true,
        })
    }

    /// The entry of the function of a name, which is made if need be. It stays until [`Self::release`].
    pub fn reserve(&mut self, name: &str) -> Result<Entry> {
        let entry = match self.names.get(name) {
            Some(&Meaning::Function(entry)) => entry,
            Some(Meaning::Datum(_)) => fail!(0, "`{name}` is data in this code space, so it cannot be a function"),
            None => self.add_function(name.into())?,
        };
        self.retain(entry);
        Ok(entry)
    }

    /// The stub is flushed, but not settled.
    fn add_function(&mut self, name: Arc<str>) -> Result<Entry> {
        let classes = [STUB_SIZE, size_of::<usize>(), 0].map(|size| Class::new(size, STUB_SIZE, 0, false));
        let room = Room::new(classes, self.zone).map_err(memory_fault)?;
        let link =
            Link { stub: room.start(Area::Code), cell: room.start(Area::Constants), calls: Vec::new(), id: None };
        let code = link.stub_code(self.processor)?;
        let function = Function {
            name: Arc::clone(&name),
            room,
            definition: None,
            callers: FxHashMap::default(),
            users: 0,
            is_known: false,
        };
        let written = {
            let mut writer = Writer::new();
            // SAFETY: both are in the new room.
            unsafe { writer.copy(link.stub, &code).and(writer.copy(link.cell, &function.destination().to_ne_bytes())) }
        };
        written.map_err(memory_fault)?;
        host::flush(function.room.range(Area::Code));
        self.names.insert(name, Meaning::Function(link.stub));
        self.functions.insert(link.stub, function);
        Ok(link.stub)
    }

    pub fn function(&mut self, entry: Entry) -> &mut Function {
        self.functions.get_mut(&entry).expect("a function stays while it is known or used")
    }

    pub fn retain(&mut self, entry: Entry) {
        self.function(entry).users += 1;
    }

    pub fn release(&mut self, entry: Entry) {
        let function = self.function(entry);
        function.users -= 1;
        if function.users == 0
            && !function.is_known
            && let Some(function) = self.functions.remove(&entry)
        {
            if self.is_named(&function.name, entry) {
                self.names.remove(&function.name);
            }
            self.retired.add(Waste::Entry(function.room));
        }
    }

    fn is_named(&self, name: &str, entry: Entry) -> bool {
        matches!(self.names.get(name), Some(&Meaning::Function(named)) if named == entry)
    }

    pub fn check_function(&self, entry: Entry, signature: &Signature) -> Result<()> {
        let Function { name, definition, .. } = &self.functions[&entry];
        if !self.is_named(name, entry) {
            fail!(0, "`{name}` is data in this code space, so it cannot be a function");
        } else if definition.as_ref().is_some_and(|(_, old)| old != signature) {
            fail!(0, "`{name}` has another signature in this code space: free it first");
        }
        Ok(())
    }

    pub fn check_datum(&self, name: &str) -> Result<()> {
        match self.find(name) {
            Some(Meaning::Function(_)) => fail!(0, "`{name}` is a function in this code space, so it cannot be data"),
            // Old code would go on using the old one.
            Some(Meaning::Datum(old)) if !old.is_constant => {
                fail!(0, "the variable `{name}` is defined already in this code space: free it first")
            }
            _ => Ok(()),
        }
    }

    /// Takes a module that no one runs yet. It has one name for the caller to [`Self::drop_name`].
    pub fn add_unit(&mut self, image: Published, uses: Uses) {
        let aims = vec![None; image.links.len()];
        self.units.insert(key(&image), Unit { image, names: 1, uses, aims });
    }

    fn unit(&mut self, image: &Arc<Image>) -> &mut Unit {
        self.units.get_mut(&key(image)).expect("a module stays while it has a name or a handle")
    }

    pub fn has(&self, image: &Arc<Image>) -> bool {
        self.units.contains_key(&key(image))
    }

    pub fn drop_name(&mut self, image: &Arc<Image>) {
        let unit = self.unit(image);
        unit.names -= 1;
        if unit.names == 0 {
            self.retired.add(Waste::Unit(key(image)));
        }
    }

    /// Aims a module's link at an address, or if that is an entry at its function, whichever definition that has.
    ///
    /// `coming` is where the function is about to be. It says whether an instruction has changed.
    pub fn aim(&mut self, image: &Arc<Image>, index: usize, callee: usize, coming: Option<usize>) -> Result<bool> {
        let (link, _) = &image.links[index];
        let destination = coming.or(self.functions.get(&callee).map(Function::destination));
        // SAFETY: the image has its room.
        let aimed = unsafe { link.aim(destination.unwrap_or(callee), self.processor, &mut Writer::new()) };
        let has_changed = aimed.map_err(memory_fault)?;
        let new = destination.map(|_| callee);
        let old = std::mem::replace(&mut self.unit(image).aims[index], new);
        if old != new {
            if let Some(entry) = new {
                self.retain(entry);
                self.function(entry).callers.insert(link.cell, Arc::clone(link));
            }
            self.forget_caller(old, link);
        }
        Ok(has_changed)
    }

    fn forget_caller(&mut self, entry: Option<Entry>, link: &Link) {
        if let Some(entry) = entry {
            self.function(entry).callers.remove(&link.cell);
            self.release(entry);
        }
    }

    /// Gives a function a definition, or takes it away, and retires the old one.
    pub fn define(&mut self, entry: Entry, definition: Option<(Code, Signature)>) -> Result<()> {
        if let Some((code, _)) = &definition {
            self.unit(&code.image).names += 1;
        }
        let processor = self.processor;
        let function = self.function(entry);
        function.is_known = definition.is_some();
        let old = std::mem::replace(&mut function.definition, definition);
        let destination = function.destination();
        let redirect = || {
            let mut writer = Writer::new();
            // SAFETY: only the entry reads its cell, and a link is forgotten before its room goes.
            unsafe { writer.store(function.room.start(Area::Constants), &destination.to_ne_bytes())? };
            let mut has_changed = false;
            for link in function.callers.values() {
                has_changed |= unsafe { link.aim(destination, processor, &mut writer)? };
            }
            drop(writer);
            if has_changed { processor.settle_changed_code() } else { Ok(()) }
        };
        // After a failure some call may still lead to the old definition, which therefore stays for good.
        redirect().map_err(memory_fault)?;
        if let Some((code, _)) = old {
            self.drop_name(&code.image);
        }
        Ok(())
    }

    pub fn define_datum(&mut self, name: &str, datum: Datum) {
        self.unit(&datum.image).names += 1;
        if let Some(Meaning::Datum(old)) = self.names.insert(name.into(), Meaning::Datum(datum)) {
            self.drop_name(&old.image);
        }
    }

    pub fn free(&mut self, name: &str) -> Result<()> {
        match self.find(name) {
            None => fail!(0, "this code space does not have it"),
            Some(&Meaning::Function(entry)) => {
                self.retain(entry);
                self.define(entry, None)?;
                self.release(entry);
            }
            Some(Meaning::Datum(datum)) => {
                let image = Arc::clone(&datum.image);
                self.names.remove(name);
                self.drop_name(&image);
            }
        }
        Ok(())
    }

    /// Frees what is retired and no longer in use.
    pub fn reclaim(&mut self) {
        loop {
            let units = &self.units;
            let is_held = |waste: &Waste| matches!(waste, Waste::Unit(key) if Arc::strong_count(&units[key].image) > 1);
            let Some(waste) = self.retired.take_unused(is_held) else { return };
            if let Waste::Unit(key) = waste
                && let Some(Unit { image, uses, aims, .. }) = self.units.remove(&key)
            {
                aims.into_iter().zip(&image.links).for_each(|(entry, (link, _))| self.forget_caller(entry, link));
                uses.entries.into_iter().for_each(|entry| self.release(entry));
            }
        }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        // An image is freed as its owner goes only if nothing else has it then.
        self.names.clear();
        self.functions.clear();
        self.units.values_mut().for_each(|unit| unit.uses.images.clear());
    }
}
