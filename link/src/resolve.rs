//! Takes in the objects and the members of archives that a program needs, and gives each name one definition.
//!
//! An archive serves every object, wherever it stands. Of those that define a symbol, the first is taken.

use crate::elf::*;
use crate::error::{Error, Faults, Result, show};
use crate::files::File;
use crate::options::{Options, Strip};
use crate::program::{Definition, Object, ObjectId, Program, Section, SectionId, Symbol, SymbolId};
use crate::read::archive::{Archive, is_archive};
use crate::read::relocatable::{self, Cause, Relocatable};
use crate::script::syntax::{Assignment, Expression, Script, Statement};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use tablesmith_isa::machine::Machine;

/// The bits of `st_other` that say who may see a symbol.
const VISIBILITY: u8 = 3;

/// What the rest of a link must know of the symbols that scripts and options name.
pub struct Named {
    /// They are kept, though no section may refer to them.
    pub roots: Vec<SymbolId>,
    /// The statements of `PROVIDE` that hold, by their addresses.
    provided: FxHashSet<*const Assignment>,
}

impl Named {
    pub fn holds(&self, assignment: &Assignment) -> bool {
        !assignment.is_provided || self.provided.contains(&std::ptr::from_ref(assignment))
    }
}

fn unreadable(name: impl std::fmt::Display, cause: Cause) -> Error {
    Error::new(format!("cannot link `{name}`: {cause}"))
}

/// The machine that the first object is for.
pub fn choose_machine(machines: &[&'static Machine<'static>], files: &[File<'_>]) -> Result<&'static Machine<'static>> {
    let (archives, objects): (Vec<_>, Vec<_>) = files.iter().partition(|file| is_archive(&file.bytes));
    for file in objects.into_iter().chain(archives) {
        let fault = |cause| unreadable(&file.path, cause);
        let first = match is_archive(&file.bytes) {
            true => Archive::read(&file.bytes).map_err(fault)?.members.first().map(|member| member.bytes),
            false => Some(&*file.bytes),
        };
        let Some(first) = first else { continue };
        let class = relocatable::class(first).map_err(fault)?;
        let found = machines.iter().copied().find(|machine| Class::of(machine) == class);
        return found.ok_or_else(|| fault(format!("it is for {class}, and no target here is").into()));
    }
    Err(Error::new("there is no object to link"))
}

/// `entry` is the name of the symbol at which the program starts.
pub fn resolve<'d>(
    program: &mut Program<'d>,
    files: &'d [File<'_>],
    script: &'d Script,
    options: &'d Options,
    entry: &'d str,
) -> Result<Named> {
    let mut resolver = Resolver {
        program,
        keeps_debug_data: options.strip == Strip::Nothing,
        members: Vec::new(),
        offers: FxHashMap::default(),
        groups: FxHashSet::default(),
        wanted: VecDeque::new(),
        roots: Vec::new(),
        faults: Faults::default(),
    };
    for (position, file) in files.iter().enumerate() {
        resolver.add_file(file, position)?;
    }
    let stated = options.undefined.iter().chain(script.wanted.iter().map(|name| &name.text));
    for name in stated.map(String::as_str).chain([entry]) {
        resolver.want(name);
    }
    let provided = resolver.settle(script)?;
    let Resolver { roots, faults, .. } = resolver;
    faults.finish()?;
    place_commons(program);
    Ok(Named { roots, provided })
}

struct Resolver<'p, 'd> {
    program: &'p mut Program<'d>,
    keeps_debug_data: bool,
    /// The members of all archives that have not been taken.
    members: Vec<Option<(Object<'d>, &'d [u8])>>,
    /// The first of those that defines each name.
    offers: FxHashMap<&'d [u8], usize>,
    groups: FxHashSet<&'d [u8]>,
    /// Symbols that were undefined when something needed them.
    wanted: VecDeque<SymbolId>,
    roots: Vec<SymbolId>,
    faults: Faults,
}

impl<'d> Resolver<'_, 'd> {
    fn add_file(&mut self, file: &'d File<'_>, position: usize) -> Result {
        let object = |member| Object { path: &file.path, member, position };
        if !is_archive(&file.bytes) {
            return self.add_object(object(None), &file.bytes);
        }
        let archive = Archive::read(&file.bytes).map_err(|cause| unreadable(&file.path, cause))?;
        let mut members = archive.members.iter().map(|member| (object(Some(member.name)), member.bytes));
        if file.is_whole {
            return members.try_for_each(|(object, bytes)| self.add_object(object, bytes));
        }
        let first = self.members.len();
        self.members.extend(members.map(Some));
        let offer = |name, index| _ = self.offers.entry(unversioned(name)).or_insert(first + index);
        archive.for_each_symbol(offer).map_err(|cause| unreadable(&file.path, cause))
    }

    fn want(&mut self, name: &'d str) {
        let id = self.program.global(name.as_bytes(), STB_WEAK);
        self.wanted.push_back(id);
        self.roots.push(id);
    }

    fn want_symbols_of(&mut self, expression: &'d Expression) {
        expression.for_each_symbol(&mut |name| self.want(&name.text));
    }

    /// Takes members, and lets `PROVIDE` hold, until nothing more is wanted. It gives the statements that hold.
    fn settle(&mut self, script: &'d Script) -> Result<FxHashSet<*const Assignment>> {
        let mut offered = FxHashMap::default();
        for statement in script.all_statements() {
            match statement {
                Statement::Assign(own) if own.is_provided => {
                    _ = offered.entry(own.target.text.as_bytes()).or_insert(own)
                }
                Statement::Assign(own) if !own.moves_dot() => self.assign(own),
                _ => statement.expressions().into_iter().for_each(|each| self.want_symbols_of(each)),
            }
        }
        for region in &script.regions {
            self.want_symbols_of(&region.origin);
            self.want_symbols_of(&region.length);
        }
        let mut provided = FxHashSet::default();
        self.take_members()?;
        // A statement may want further symbols, and those are added at the end.
        let mut index = 0;
        while let Some(symbol) = self.program.symbols.get(index) {
            index += 1;
            if symbol.is_undefined()
                && symbol.binding != STB_LOCAL
                && let Some(&assignment) = offered.get(symbol.name)
            {
                provided.insert(std::ptr::from_ref(assignment));
                self.assign(assignment);
                self.take_members()?;
            }
        }
        Ok(provided)
    }

    fn assign(&mut self, assignment: &'d Assignment) {
        let id = self.program.global(assignment.target.text.as_bytes(), STB_GLOBAL);
        self.program.assign_later(id);
        if assignment.is_hidden {
            self.program.symbols[id].other = object::elf::STV_HIDDEN.0;
        }
        self.want_symbols_of(&assignment.value);
    }

    fn take_members(&mut self) -> Result {
        while let Some(id) = self.wanted.pop_front() {
            let symbol = &self.program.symbols[id];
            if symbol.is_undefined()
                && let Some((object, bytes)) =
                    self.offers.get(symbol.name).and_then(|&index| self.members[index].take())
            {
                self.add_object(object, bytes)?;
            }
        }
        Ok(())
    }

    fn add_object(&mut self, object: Object<'d>, bytes: &'d [u8]) -> Result {
        let mut file = relocatable::read(bytes).map_err(|cause| unreadable(&object, cause))?;
        self.check_fit(&file).map_err(|cause| unreadable(&object, cause))?;
        self.drop_unwanted(&object, &mut file);
        let id = ObjectId(self.program.objects.len() as u32);
        self.program.objects.push(object);
        let first = self.program.sections.len() as u32;
        let renumbered = |section: SectionId| SectionId(first + section.0);
        self.program.sections.extend(file.sections.into_iter().map(|section| Section {
            object: id,
            describes: section.describes.map(renumbered),
            ..section
        }));
        let mut ids = Vec::with_capacity(file.symbols.len());
        for mut symbol in file.symbols {
            symbol.object = id;
            if let Definition::In(section, _) = &mut symbol.definition {
                *section = renumbered(*section);
            }
            ids.push(if symbol.binding == STB_LOCAL { self.program.add_symbol(symbol) } else { self.merge(symbol) });
        }
        for reference in self.program.sections[first as usize..].iter_mut().flat_map(|each| &mut each.references) {
            reference.symbol = ids[reference.symbol.0 as usize];
        }
        Ok(())
    }

    fn check_fit(&mut self, file: &Relocatable<'_>) -> std::result::Result<(), Cause> {
        let machine = self.program.machine;
        let has = |flags: u64| file.sections.iter().any(|section| section.flags & flags == flags && section.size > 0);
        let abi = machine.language.linking.abi_flags;
        let flags = self.program.elf_flags.unwrap_or(machine.object.flags & !abi | file.flags & abi);
        if has(SHF_EXECINSTR) {
            self.program.elf_flags = Some(flags);
        }
        let cause = if file.class != Class::of(machine) {
            format!("it is for {}, and the link for {}", file.class, Class::of(machine))
        } else if (file.flags ^ flags) & abi != 0 && has(SHF_EXECINSTR) {
            format!("it follows another ABI: its ELF flags are {:#x}, not {flags:#x}", file.flags)
        } else if has(SHF_ALLOC | SHF_COMPRESSED) {
            "a section that is loaded is compressed".to_owned()
        } else {
            return Ok(());
        };
        Err(cause.into())
    }

    /// Leaves out what an earlier object has too, and what only speaks to a linker.
    fn drop_unwanted(&mut self, object: &Object<'d>, file: &mut Relocatable<'d>) {
        for (name, members) in &file.groups {
            if !self.groups.insert(name) {
                members.iter().for_each(|&member| file.sections[member].is_live = false);
            }
        }
        let is_compressed = |section: &Section<'_>| section.flags & SHF_COMPRESSED != 0;
        let has_compressed = file.sections.iter().any(is_compressed);
        if has_compressed && self.keeps_debug_data {
            self.program.warnings.push(format!("warning: the debug data of `{object}` is compressed, and left out"));
        }
        let attributes = self.program.machine.object.sections;
        for section in file.sections.iter_mut().filter(|section| section.is_live) {
            let name = section.name;
            let is_taken_once =
                name.starts_with(b".gnu.linkonce.") || attributes.iter().any(|each| each.0.as_bytes() == name);
            section.is_live = match name {
                b".note.GNU-stack" => {
                    self.program.wants_executable_stack |= section.flags & SHF_EXECINSTR != 0;
                    false
                }

                _ if is_compressed(section) || name.starts_with(b".gnu.warning") => false,
                _ if name.starts_with(b".debug") && !section.is_loaded() => self.keeps_debug_data && !has_compressed,
                _ => !is_taken_once || self.groups.insert(name),
            };
        }
    }

    /// Adds what an object says of a global symbol to what is known.
    fn merge(&mut self, mut new: Symbol<'d>) -> SymbolId {
        let program = &mut *self.program;
        new.name = unversioned(new.name);
        if matches!(new.definition, Definition::In(section, _) if !program.sections[section].is_live) {
            new.definition = Definition::Undefined;
        }
        let id = program.global(new.name, STB_WEAK);
        let old = program.symbols[id];
        let strength = |symbol: &Symbol<'_>| match symbol.definition {
            Definition::Undefined => Strength::Absent,
            Definition::Common(_) => Strength::Common,
            _ if symbol.binding == STB_WEAK => Strength::Weak,
            _ => Strength::Strong,
        };
        let merged = &mut program.symbols[id];
        match (old.definition, new.definition) {
            (Definition::Undefined, Definition::Undefined) if new.binding != STB_WEAK && old.binding == STB_WEAK => {
                merged.binding = STB_GLOBAL;
                self.wanted.push_back(id);
            }
            (Definition::Common(first), Definition::Common(second)) => {
                merged.definition = Definition::Common(first.max(second));
                merged.size = old.size.max(new.size);
            }
            (Definition::Absolute(first), Definition::Absolute(second)) if first == second => {}
            _ if strength(&new) > strength(&old) => *merged = Symbol { is_assigned: old.is_assigned, ..new },
            _ if strength(&new) == Strength::Strong => self.faults.add(|| duplicate(program, &old, &new)),
            _ => {}
        }
        let visibilities = [old.other, new.other].map(|other| other & VISIBILITY);
        let narrowest = visibilities.into_iter().filter(|&each| each != 0).min().unwrap_or(0);
        program.symbols[id].other = program.symbols[id].other & !VISIBILITY | narrowest;
        id
    }
}

#[derive(PartialEq, PartialOrd)]
enum Strength {
    Absent,
    Weak,
    Common,
    Strong,
}

/// A static program has one version of each symbol: the default, which is written `name@@version`.
fn unversioned(name: &[u8]) -> &[u8] {
    match name.contains(&b'@') {
        true => name.windows(2).position(|pair| pair == b"@@").map_or(name, |end| &name[..end]),
        false => name,
    }
}

fn duplicate(program: &Program<'_>, old: &Symbol<'_>, new: &Symbol<'_>) -> Error {
    let place = |symbol: &Symbol<'_>| match symbol.definition {
        Definition::In(section, _) => program.section_name(section),
        _ => program.objects[symbol.object].to_string(),
    };
    Error::new(format!("`{}` is defined twice", show(new.name))).at(place(old)).at(place(new))
}

/// Gives each common symbol a section in the object that first asked for it.
fn place_commons(program: &mut Program<'_>) {
    for id in program.symbol_ids() {
        let symbol = program.symbols[id];
        let Definition::Common(alignment) = symbol.definition else { continue };
        let (name, flags) = if symbol.kind == STT_TLS { (".tbss", SHF_TLS) } else { ("COMMON", 0) };
        let section = program.add_section(name, SHT_NOBITS, SHF_ALLOC | SHF_WRITE | flags, alignment);
        program.sections[section].object = symbol.object;
        program.sections[section].size = symbol.size;
        program.sections[section].is_kept = false;
        program.symbols[id].definition = Definition::In(section, 0);
    }
}
