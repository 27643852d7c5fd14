//! Which section each thing goes in, for objects and assembly alike.

use crate::ir::module::{Data, Global, Linkage};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Contents {
    Code,
    ReadOnly,
    Writable,
    Zeros,
    ThreadLocal {
        is_zeros: bool,
    },
    /// Constants of this size, of which the linker keeps one of each.
    Constants(u32),
    Strings,
    /// Nothing that is loaded, with this ELF type.
    Note(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey<'a> {
    pub name: Cow<'a, [u8]>,
    pub contents: Contents,
    pub comdat: Option<&'a [u8]>,
    /// The linker keeps it though nothing refers to it.
    pub is_retained: bool,
}

impl<'a> SectionKey<'a> {
    pub fn plain(name: &'a str, contents: Contents) -> Self {
        Self { name: name.as_bytes().into(), contents, comdat: None, is_retained: false }
    }

    /// What is in a COMDAT group has a section of its own, which the linker can drop. So has what it must keep.
    fn beside(global: &'a Global<'_>, name: &'a str, contents: Contents) -> Self {
        if global.comdat.is_none() && !global.is_retained {
            return Self::plain(name, contents);
        }
        Self::holding(global, [name.as_bytes(), b".", &global.name].concat().into(), contents)
    }

    fn holding(global: &'a Global<'_>, name: Cow<'a, [u8]>, contents: Contents) -> Self {
        Self { name, contents, comdat: global.comdat.as_deref(), is_retained: global.is_retained }
    }

    fn of(global: &'a Global<'_>, name: &'a str, contents: Contents) -> Self {
        match &global.section {
            Some(name) => Self::holding(global, (**name).into(), contents),
            None => Self::beside(global, name, contents),
        }
    }

    pub fn of_function(global: &'a Global<'_>) -> Self {
        Self::of(global, ".text", Contents::Code)
    }

    pub fn of_tables(function: &'a Global<'_>) -> Self {
        Self::beside(function, ".rodata", Contents::ReadOnly)
    }

    pub fn of_constant(size: usize) -> Self {
        Self {
            name: format!(".rodata.cst{size}").into_bytes().into(),
            contents: Contents::Constants(size as u32),
            comdat: None,
            is_retained: false,
        }
    }

    pub fn of_data(global: &'a Global<'_>, data: &Data) -> Self {
        let is_zero = data.bytes.is_empty() && data.addresses.is_empty() && data.differences.is_empty();
        let is_named = |prefix: &str| global.section.as_ref().is_some_and(|name| name.starts_with(prefix.as_bytes()));
        match data.constant {
            _ if global.thread_local.is_some() => {
                let is_zeros = is_zero && (global.section.is_none() || is_named(".tbss"));
                Self::of(global, if is_zeros { ".tbss" } else { ".tdata" }, Contents::ThreadLocal { is_zeros })
            }
            true if is_named(".debug_") && global.linkage == Linkage::Private => {
                Self::of(global, "", Contents::Note(1))
            }
            true if data.mergeable_string && global.align == 1 && global.section.is_none() => {
                Self::of(global, ".rodata.str1.1", Contents::Strings)
            }
            true if data.addresses.iter().all(|address| address.relative) => {
                Self::of(global, ".rodata", Contents::ReadOnly)
            }
            true => Self::of(global, ".data.rel.ro", Contents::Writable),
            false if is_zero && (global.section.is_none() || is_named(".bss")) => {
                Self::of(global, ".bss", Contents::Zeros)
            }
            false => Self::of(global, ".data", Contents::Writable),
        }
    }

    pub fn is_zeros(&self) -> bool {
        matches!(self.contents, Contents::Zeros | Contents::ThreadLocal { is_zeros: true })
    }

    pub fn elf_type(&self) -> u32 {
        const PROGBITS: u32 = 1;
        let by_name = [(".init_array", 14), (".fini_array", 15), (".preinit_array", 16), (".note.", 7)];
        match self.contents {
            _ if self.is_zeros() => 8,
            Contents::Note(elf_type) => elf_type,
            _ => by_name
                .iter()
                .find(|(name, _)| self.name.starts_with(name.as_bytes()))
                .map_or(PROGBITS, |&(_, elf_type)| elf_type),
        }
    }

    /// Its flags as assembly spells them, and the size of its entries.
    pub fn flags(&self) -> (String, u32) {
        let (letters, entry_size) = match self.contents {
            Contents::Code => ("ax", 0),
            Contents::ReadOnly => ("a", 0),
            Contents::Writable | Contents::Zeros => ("aw", 0),
            Contents::ThreadLocal { .. } => ("awT", 0),
            Contents::Constants(size) => ("aM", size),
            Contents::Strings => ("aMS", 1),
            Contents::Note(_) => ("", 0),
        };
        (letters.to_owned() + if self.is_retained { "R" } else { "" }, entry_size)
    }
}
