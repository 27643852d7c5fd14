//! The regions of `MEMORY`, and how full they are.

use crate::elf::{SHF_EXECINSTR, SHF_WRITE};
use crate::error::{Error, Result, show};
use crate::outputs::Output;
use crate::program::{Program, SectionId};
use crate::script::syntax::{Name, Script};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct Region {
    pub origin: u64,
    pub length: u64,
    /// The end of all that it holds.
    pub next: u64,
    /// The first output section that did not fit, and the address at which that was put.
    overflow: Option<(usize, u64)>,
    /// From the address of its latest section to the load address, and the region of that.
    pub loading: (u64, Option<usize>),
}

impl Region {
    pub fn new(origin: u64, length: u64) -> Self {
        Self { origin, length, next: origin, ..Self::default() }
    }

    fn end(&self) -> u64 {
        self.origin.saturating_add(self.length)
    }

    pub fn contains(&self, address: u64) -> bool {
        (self.origin..self.end()).contains(&address)
    }

    pub fn take(&mut self, output: usize, start: u64, size: u64) {
        let end = start.saturating_add(size);
        self.next = self.next.max(end);
        if size > 0 && (start < self.origin || end > self.end()) {
            self.overflow.get_or_insert((output, start));
        }
    }

    /// Why not all is within it, if that is so. `name` is its own.
    pub fn fault(&self, name: &Name, script: &Script, program: &Program<'_>, outputs: &[Output<'_>]) -> Option<Error> {
        let (index, start) = self.overflow?;
        let output = &outputs[index];
        let section = show(output.name);
        let at = output.regions.map_or(name.at, |rule| rule.name.at);
        if start < self.origin {
            return Some(script.fault(at, format!("`{section}` starts at {start:#x}, before region `{}`", name.text)));
        }
        let excess = self.next - self.end();
        let cause = format!("region `{}` is full: it has {} bytes, and needs {excess} more", name.text, self.length);
        let room = self.end().saturating_sub(start);
        let is_beyond = |id: &SectionId| {
            let input = &program.sections[*id];
            input.size > 0 && (input.address - output.extent.address).saturating_add(input.size) > room
        };
        let note = match output.inputs().find(is_beyond) {
            Some(id) => format!("the first that does not fit is {}, in `{section}`", program.section_name(id)),
            None => format!("the first that does not fit is `{section}`"),
        };
        Some(script.fault(at, cause).note(note))
    }
}

/// The index of the region of each name and alias.
pub fn by_name(script: &Script) -> Result<FxHashMap<&str, usize>> {
    let mut indices = FxHashMap::default();
    for (index, region) in script.regions.iter().enumerate() {
        if indices.insert(&region.name.text[..], index).is_some() {
            return Err(script.fault(region.name.at, format!("there are two regions `{}`", region.name.text)));
        }
    }
    for (alias, region) in &script.aliases {
        let index = *indices.get(&region.text[..]).ok_or_else(|| missing(script, region))?;
        indices.insert(&alias.text, index);
    }
    Ok(indices)
}

pub fn missing(script: &Script, name: &Name) -> Error {
    script.fault(name.at, format!("there is no region `{}`", name.text))
}

/// Whether a region's attributes invite a section that names none: it has one of them, and none after `!`.
pub fn invites(attributes: &str, output: &Output<'_>) -> bool {
    let has = |letter| match letter {
        'r' => !output.has(SHF_WRITE),
        'w' => output.has(SHF_WRITE),
        'x' => output.has(SHF_EXECINSTR),
        'i' | 'l' => !output.is_zeros(),
        _ => letter == 'a',
    };
    let (wanted, unwanted) = attributes.split_once('!').unwrap_or((attributes, ""));
    wanted.chars().any(has) && !unwanted.chars().any(has)
}
