//! The sections of the output.

use crate::elf::*;
use crate::program::SectionId;
use crate::script::syntax::{OutputRule, Statement};
use std::ops::Range;

pub enum Part<'d> {
    Inputs(Vec<SectionId>),
    Statement(&'d Statement),
}

/// Bytes that come from no input.
#[derive(Clone, Copy)]
pub enum Filling {
    /// A number, in the order of data.
    Data(u64),
    /// So many low bytes of a number, the highest first, over and over.
    Pattern(usize, u64),
    NoOps,
}

/// Where layout has put an output section.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extent {
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    pub alignment: u64,
}

pub struct Output<'d> {
    pub name: &'d [u8],
    /// An orphan has none.
    pub rule: Option<&'d OutputRule>,
    /// The rule that says its regions: its own, or for an orphan that of the section which it follows.
    pub regions: Option<&'d OutputRule>,
    pub parts: Vec<Part<'d>>,
    pub kind: u32,
    pub flags: u64,
    /// The greatest of its inputs.
    pub input_alignment: u64,
    pub extent: Extent,
    /// By their offsets in it.
    pub fillings: Vec<(Range<u64>, Filling)>,
    /// In the ELF file.
    pub offset: u64,
}

impl<'d> Output<'d> {
    pub fn new(name: &'d [u8], rule: Option<&'d OutputRule>) -> Self {
        Self {
            name,
            rule,
            regions: rule,
            parts: Vec::new(),
            kind: SHT_NULL,
            flags: 0,
            input_alignment: 1,
            extent: Extent::default(),
            fillings: Vec::new(),
            offset: 0,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = SectionId> {
        self.parts.iter().flat_map(|part| if let Part::Inputs(inputs) = part { &inputs[..] } else { &[] }).copied()
    }

    pub fn has(&self, flag: u64) -> bool {
        self.flags & flag != 0
    }

    pub fn is_zeros(&self) -> bool {
        self.kind == SHT_NOBITS
    }

    /// Whether it takes addresses. Thread-local zeros only stand for those of each thread.
    pub fn takes_memory(&self) -> bool {
        self.has(SHF_ALLOC) && self.extent.size > 0 && !(self.has(SHF_TLS) && self.is_zeros())
    }

    /// Whether a loader copies bytes for it.
    pub fn has_image(&self) -> bool {
        self.takes_memory() && !self.is_zeros()
    }

    pub fn end(&self) -> u64 {
        self.extent.address.saturating_add(self.extent.size)
    }

    pub fn file_size(&self) -> u64 {
        if self.is_zeros() { 0 } else { self.extent.size }
    }
}
