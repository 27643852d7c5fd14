//! What is done to the bytes of sections before any has an address.
//!
//! Afterwards each relocation has its addend, and either fills something in or is unknown.

use crate::cuts::{self, Cuts};
use crate::elf::SHF_EXECINSTR;
use crate::error::{Error, Result};
use crate::program::{Definition, Program, Reference, SectionId, SymbolId};
use crate::read::relocatable;
use crate::rules::Rules;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::linking::{Action, Rewrite};
use tablesmith_isa::machine::Machine;
use tablesmith_mc::fields;

/// Some lines of a description's assembly, which have been assembled.
pub struct Snippet {
    pub bytes: Vec<u8>,
    /// Each with the offset of its label, unless it is to `$x`.
    references: Vec<(Reference, Option<u64>)>,
}

impl Snippet {
    pub fn assemble(machine: &'static Machine<'static>, lines: &[&str]) -> Result<Self> {
        let fault = |cause| Error::new(format!("the description's `{}` {cause}", lines.join("; ")));
        let text = lines.join("\n").replace("$x", "the_symbol") + "\n";
        let assembled = tablesmith_asm::assemble(machine, text.as_bytes(), &tablesmith_asm::Options::default());
        let object = assembled.map_err(|error| fault(format!("does not assemble: {}", error.message)))?.write();
        let file = relocatable::read(&object).map_err(|cause| fault(format!("cannot be linked: {cause}")))?;
        let code = file.sections.iter().find(|section| section.flags & SHF_EXECINSTR != 0 && section.size > 0);
        let code = code.ok_or_else(|| fault("has no code".to_owned()))?;
        let with_label = |reference: &Reference| match file.symbols[reference.symbol].definition {
            Definition::In(_, offset) => (*reference, Some(offset)),
            _ => (*reference, None),
        };
        Ok(Self { bytes: code.bytes.to_vec(), references: code.references.iter().map(with_label).collect() })
    }

    /// The relocations of a copy that starts at `start` of a section, where `$x` is a symbol and an addend.
    pub fn references(
        &self,
        program: &mut Program<'_>,
        (section, start): (SectionId, u64),
        (symbol, addend): (SymbolId, i64),
    ) -> Vec<Reference> {
        let placed = |&(own, label): &(Reference, Option<u64>)| match label {
            Some(label) => {
                Reference { offset: start + own.offset, symbol: program.add_label(section, start + label), ..own }
            }
            None => Reference { offset: start + own.offset, symbol, addend: own.addend.wrapping_add(addend), ..own },
        };
        self.references.iter().map(placed).collect()
    }
}

pub fn no_ops(machine: &Machine<'_>, size: usize) -> Vec<u8> {
    let mut code = Code::default();
    tablesmith_mc::layout::pad(machine, size, &mut code);
    code.bytes
}

pub fn prepare(program: &mut Program<'_>, rules: &Rules) -> Result {
    let mut preparer = Preparer { program, rules, snippets: FxHashMap::default() };
    let mut all_cuts = FxHashMap::default();
    for id in preparer.program.section_ids() {
        if preparer.program.sections[id].is_live {
            let cuts = preparer.section(id)?;
            all_cuts.extend((cuts.total() > 0).then_some((id, cuts)));
        }
    }
    cuts::apply(program, all_cuts);
    Ok(())
}

struct Preparer<'p, 'd> {
    program: &'p mut Program<'d>,
    rules: &'p Rules,
    /// By the type of their relocation.
    snippets: FxHashMap<u32, Snippet>,
}

impl Preparer<'_, '_> {
    fn fault(&self, id: SectionId, reference: &Reference, cause: &str) -> Error {
        self.program.fault(id, reference.offset, format!("relocation {} {cause}", self.rules.name(reference.elf_type)))
    }

    fn section(&mut self, id: SectionId) -> Result<Cuts> {
        let old = std::mem::take(&mut self.program.sections[id].references);
        let mut new = Vec::with_capacity(old.len());
        let mut cuts = Cuts::default();
        // The end of the latest code that was replaced, or of the latest padding.
        let mut done = 0;
        for mut reference in old {
            match self.rules.get(reference.elf_type).map(|rule| rule.action) {
                _ if reference.offset < done => {}
                // It keeps its symbol's section, which is all that some are written for.
                Some(Action::Nothing) if reference.elf_type == 0 => new.push(reference),
                Some(Action::Nothing) => {}
                Some(Action::Align) => done = self.align(id, &reference, &mut cuts)?,
                Some(Action::Rewrite(rewrite)) => done = self.rewrite(id, &reference, rewrite, done, &mut new)?,
                Some(Action::Fill(_)) if self.program.sections[id].has_implicit_addends => {
                    reference.addend = self.implicit_addend(id, &reference)?;
                    new.push(reference);
                }
                Some(Action::Fill(_)) | None => new.push(reference),
            }
        }
        self.program.sections[id].references = new;
        Ok(cuts)
    }

    fn implicit_addend(&self, id: SectionId, reference: &Reference) -> Result<i64> {
        let rule = self.rules.get(reference.elf_type).expect("it fills something in");
        // What these change is not theirs alone.
        if matches!(rule.action, Action::Fill(fill) if fill.update != tablesmith_isa::linking::Update::Set) {
            return Ok(0);
        }
        let place = &self.program.sections[id].bytes[reference.offset as usize..];
        let words =
            self.rules.words(rule, reference.elf_type, place).map_err(|cause| self.fault(id, reference, cause))?;
        fields::held(&words, place).ok_or_else(|| self.fault(id, reference, "cannot have its addend in its bits"))
    }

    /// Shortens some padding, and gives its old end. The section is aligned as much, so its address does not matter.
    fn align(&mut self, id: SectionId, reference: &Reference, cuts: &mut Cuts) -> Result<u64> {
        let start = reference.offset;
        let size = reference.addend as u64;
        if size > self.program.sections[id].size.saturating_sub(start) || self.program.sections[id].is_zeros() {
            return Err(self.fault(id, reference, "reaches past the end of its section"));
        }
        let alignment = (size + 1).next_power_of_two();
        let kept = (start - cuts.total()).wrapping_neg() % alignment;
        if kept > size {
            return Err(self.fault(id, reference, &format!("has too few bytes to align to {alignment}")));
        }
        let section = &mut self.program.sections[id];
        section.alignment = section.alignment.max(alignment);
        if kept < size {
            let no_ops = no_ops(self.program.machine, kept as usize);
            section.bytes.to_mut()[start as usize..][..no_ops.len()].copy_from_slice(&no_ops);
            cuts.add(start + kept..start + size);
        }
        Ok(start + size)
    }

    /// Replaces some code that starts at `done` or later, and gives its end.
    fn rewrite(
        &mut self,
        id: SectionId,
        reference: &Reference,
        rewrite: &Rewrite<'_>,
        done: u64,
        references: &mut Vec<Reference>,
    ) -> Result<u64> {
        if let Entry::Vacant(vacant) = self.snippets.entry(reference.elf_type) {
            vacant.insert(Snippet::assemble(self.program.machine, rewrite.lines)?);
        }
        let snippet = &self.snippets[&reference.elf_type];
        let size = snippet.bytes.len();
        if !rewrite.replaced.is_empty() && rewrite.replaced.len() != size {
            return Err(self.fault(id, reference, "is described with new code of another size than the old"));
        }
        let is_expected = |start: &u64| {
            let old = self.program.sections[id].bytes[*start as usize..].get(..size);
            old.is_some_and(|old| {
                old.iter().zip(rewrite.replaced).all(|(&byte, own)| own.is_none_or(|own| own == byte))
            })
        };
        let start =
            reference.offset.checked_sub(rewrite.before.into()).filter(|&start| start >= done).filter(is_expected);
        let start = start.ok_or_else(|| self.fault(id, reference, "is not in the code that must go with it"))?;
        self.program.sections[id].bytes.to_mut()[start as usize..][..size].copy_from_slice(&snippet.bytes);
        references.truncate(references.partition_point(|earlier| earlier.offset < start));
        let subject = (reference.symbol, reference.addend.wrapping_add(rewrite.bias));
        references.extend(snippet.references(self.program, (id, start), subject));
        Ok(start + size as u64)
    }
}
