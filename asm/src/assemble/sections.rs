//! The sections of a pass: bytes of a fixed size, and between them the branches and the padding that layout sizes.

use super::fault::{Origin, Result, show};
use super::limits::{MAX_CONTENTS, MAX_ZEROS};
use object::elf;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::Opcode;
use tablesmith_mc::id::{IdVec, List};
use tablesmith_mc::ids;
use tablesmith_mc::layout::pad_as_assembler;
use tablesmith_mc::stream::Alignment;

ids! {
    pub(super) SectionId;
    pub(super) PartId;
}

/// A place in a subsection. Two with as many spans before them are a known distance apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub part: PartId,
    pub spans: u32,
    /// Among the fixed bytes.
    pub offset: u64,
}

/// What tells one section from another.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub name: Vec<u8>,
    pub group: Option<Vec<u8>>,
    /// That group is no COMDAT.
    pub keeps_copies: bool,
    pub unique: Option<u32>,
    /// The symbol whose section it follows the order of.
    pub link: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Kind {
    pub elf_type: u32,
    pub flags: u64,
    pub entry_size: u32,
}

impl Kind {
    pub fn has(self, flag: elf::SectionFlags) -> bool {
        self.flags & flag.0 != 0
    }

    pub fn is_zeros(self) -> bool {
        self.elf_type == elf::SHT_NOBITS.0
    }
}

pub(super) struct Section {
    pub identity: Identity,
    pub kind: Kind,
    pub align: u32,
    /// Its subsections by their numbers.
    pub parts: BTreeMap<u32, PartId>,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(super) enum Stretch {
    /// With its operands among `Sections::operands`.
    Branch {
        opcode: Opcode,
        operands: List,
        is_long: bool,
    },
    Padding(Alignment),
}

/// Bytes whose number depends on where things end up.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// Among the fixed bytes.
    pub offset: u64,
    pub stretch: Stretch,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    Code,
    Data,
}

pub(super) struct Part {
    pub section: SectionId,
    /// It is the start of its section, whose address is as aligned as anything in it.
    is_first: bool,
    /// The fixed bytes. A section of zeros keeps none.
    pub bytes: Vec<u8>,
    pub size: u64,
    pub spans: Vec<Span>,
    /// Where code starts, and where data does.
    pub changes: Vec<(Place, Contents)>,
}

pub(super) struct Sections {
    pub all: IdVec<SectionId, Section>,
    pub parts: IdVec<PartId, Part>,
    pub operands: Vec<Operand>,
    ids: FxHashMap<Identity, SectionId>,
    pub current: PartId,
    pub previous: Option<PartId>,
    /// The two, as `.pushsection` found them.
    pub stack: Vec<(PartId, Option<PartId>)>,
    /// The bytes of all, with the most that padding may take.
    total: u64,
}

impl Sections {
    /// There must be a section before any use of the current one.
    pub fn new() -> Self {
        Self {
            all: IdVec::default(),
            parts: IdVec::default(),
            operands: Vec::new(),
            ids: FxHashMap::default(),
            current: PartId(0),
            previous: None,
            stack: Vec::new(),
            total: 0,
        }
    }

    /// A section, which is of this kind if it is new.
    pub fn section(&mut self, identity: Identity, kind: Kind, origin: Origin) -> SectionId {
        *self.ids.entry(identity).or_insert_with_key(|identity| {
            self.all.add(Section { identity: identity.clone(), kind, align: 1, parts: BTreeMap::new(), origin })
        })
    }

    pub fn part(&mut self, section: SectionId, number: u32) -> PartId {
        let new = || Part {
            section,
            is_first: number == 0,
            bytes: Vec::new(),
            size: 0,
            spans: Vec::new(),
            changes: Vec::new(),
        };
        *self.all[section].parts.entry(number).or_insert_with(|| self.parts.add(new()))
    }

    pub fn switch_to(&mut self, part: PartId) {
        self.previous = Some(std::mem::replace(&mut self.current, part));
    }

    pub fn section_of(&self, part: PartId) -> &Section {
        &self.all[self.parts[part].section]
    }

    #[inline]
    pub fn here(&self) -> Place {
        let part = &self.parts[self.current];
        Place { part: self.current, spans: part.spans.len() as u32, offset: part.size }
    }

    /// The start of the current section.
    pub fn start(&mut self) -> Place {
        Place { part: self.part(self.parts[self.current].section, 0), spans: 0, offset: 0 }
    }

    #[inline]
    fn note(&mut self, contents: Contents) {
        let here = self.here();
        let changes = &mut self.parts[self.current].changes;
        if changes.last().is_none_or(|last| last.1 != contents) {
            changes.push((here, contents));
        }
    }

    #[inline]
    fn charge(&mut self, bytes: u64, origin: Origin) -> Result {
        self.total = self.total.saturating_add(bytes);
        if self.total > MAX_CONTENTS {
            return Err(origin.fault(format!("the sections of a file hold at most {MAX_CONTENTS} bytes")));
        }
        Ok(())
    }

    /// Refuses what a section of zeros cannot hold.
    #[inline]
    pub fn check_has_contents(&self, origin: Origin) -> Result {
        let section = self.section_of(self.current);
        match section.kind.is_zeros() {
            true => Err(origin.fault(format!("the section {} holds only zeros", show(&section.identity.name)))),
            false => Ok(()),
        }
    }

    #[inline]
    pub fn append(&mut self, bytes: &[u8], contents: Contents, origin: Origin) -> Result {
        self.repeat(bytes, 1, contents, origin)
    }

    #[inline]
    pub fn repeat(&mut self, bytes: &[u8], count: u64, contents: Contents, origin: Origin) -> Result {
        let size = count.saturating_mul(bytes.len() as u64);
        if size == 0 {
            return Ok(());
        }
        self.note(contents);
        if self.section_of(self.current).kind.is_zeros() && bytes.iter().all(|&byte| byte == 0) {
            let part = &mut self.parts[self.current];
            part.size = part.size.saturating_add(size);
            return if part.size <= MAX_ZEROS {
                Ok(())
            } else {
                Err(origin.fault(format!("a section has at most {MAX_ZEROS} bytes")))
            };
        }
        self.check_has_contents(origin)?;
        self.charge(size, origin)?;
        let part = &mut self.parts[self.current];
        if count == 1 {
            part.bytes.extend_from_slice(bytes)
        } else {
            part.bytes.append(&mut bytes.repeat(count as usize))
        }
        part.size += size;
        Ok(())
    }

    pub fn add_span(&mut self, stretch: Stretch, origin: Origin) -> Result {
        self.check_has_contents(origin)?;
        match stretch {
            Stretch::Branch { .. } => self.note(Contents::Code),
            Stretch::Padding(alignment) => self.charge(alignment.bytes.min(alignment.most).into(), origin)?,
        }
        let part = &mut self.parts[self.current];
        part.spans.push(Span { offset: part.size, stretch, origin });
        Ok(())
    }

    /// Pads at once where the offset is known, and else leaves that to layout.
    pub fn align(&mut self, machine: &Machine<'_>, alignment: Alignment, origin: Origin) -> Result {
        let part = &self.parts[self.current];
        let section = &mut self.all[part.section];
        section.align = section.align.max(alignment.bytes);
        // Each subsection of zeros starts as aligned as its section.
        if !section.kind.is_zeros() && (!part.is_first || !part.spans.is_empty()) {
            return self.add_span(Stretch::Padding(alignment), origin);
        }
        let size = alignment.size_at(part.size);
        let contents = part.changes.last().map_or(Contents::Data, |last| last.1);
        match alignment.fill {
            Some(byte) => self.repeat(&[byte], size.into(), contents, origin),
            None => self.append_nops(machine, size.into(), contents, origin),
        }
    }

    pub fn append_nops(&mut self, machine: &Machine<'_>, size: u64, contents: Contents, origin: Origin) -> Result {
        let mut code = Code::default();
        if size <= MAX_CONTENTS - self.total {
            pad_as_assembler(machine, size as usize, &mut code);
            return self.append(&code.bytes, contents, origin);
        }
        self.charge(size, origin)
    }
}
