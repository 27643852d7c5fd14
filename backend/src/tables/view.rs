//! The tables as a function with some features sees them.
//!
//! A description is generated once, with its baseline's tables. For another set of features those are copied and
//! amended when a function first has it, so the passes ask their usual questions and pay nothing for features. Only the
//! matcher and the choice of a lowering test features themselves.

use super::calls::Convention;
use super::selection::Legality;
use super::target::Tables;
use std::sync::PoisonError;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::{Choice, Code, Need, Piece};
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::register::{Reg, Units};

/// Where a section of ELF's build attributes has the length of its one subsection, after the letter of its format.
const SUBSECTION_LENGTH: usize = 1;
/// The bytes of such a length.
const LENGTH_SIZE: usize = 4;

impl Tables {
    /// The tables of the same target for a function, or a module, with these features.
    #[inline]
    pub fn with_features(&self, features: FeatureSet) -> &Self {
        if features == self.features { self } else { self.view(features) }
    }

    fn view(&self, features: FeatureSet) -> &'static Self {
        let baseline = (self.optional.baseline)();
        let views = &self.optional.views.0;
        let find =
            |known: &[&'static Self]| known.iter().copied().chain([baseline]).find(|view| view.features == features);
        if let Some(view) = find(&views.read().unwrap_or_else(PoisonError::into_inner)) {
            return view;
        }
        let mut views = views.write().unwrap_or_else(PoisonError::into_inner);
        find(&views).unwrap_or_else(|| {
            let view = &*Box::leak(Box::new(baseline.amended(features)));
            views.push(view);
            view
        })
    }

    fn amended(&self, features: FeatureSet) -> Self {
        let optional = self.optional;
        let mut view = Self { features, legality: Legality::of(optional.legal, features), ..self.clone() };
        for &(needs, ty, class) in optional.homes {
            view.homes[ty.index()] = features.has_all(needs).then_some(class);
        }
        let unsaved = optional.unsaved.iter().filter(|(needs, _)| features.has_all(*needs));
        view.amend_conventions(unsaved.fold(0, |all, (_, units)| all | units));
        view.amend_instructions();
        view.amend_objects(self.features);
        let for_text = Machine { object: view.machine.object.clone(), ..self.machine.clone() };
        view.assembler_machine = Some(Box::leak(Box::new(for_text)));
        view
    }

    /// Whether a register is only in classes that need a feature which the function lacks.
    pub fn lacks(&self, reg: Reg) -> bool {
        let has_it = |&class| self.class(class).members.contains(reg);
        self.optional.homes.iter().any(|(.., class)| has_it(class)) && !self.homes.iter().flatten().any(has_it)
    }

    /// Nothing saves a register that the function does not have, or that is `unsaved`.
    fn amend_conventions(&mut self, unsaved: Units) {
        let is_saved = |&reg: &_| self.units(reg) & unsaved == 0 && !self.lacks(reg);
        let amended = |convention: &Convention| Convention {
            callee_saved: convention.callee_saved.iter().copied().filter(is_saved).collect::<Vec<_>>().leak(),
            preserved: convention.preserved & !unsaved,
            ..convention.clone()
        };
        self.conventions = self.conventions.iter().map(amended).collect::<Vec<_>>().leak();
    }

    /// A replacement takes the very entry of the instruction that it replaces, so whatever names that gets it.
    fn amend_instructions(&mut self) {
        let replacements = self.optional.replacements.iter().filter(|(needs, ..)| self.features.has_all(*needs));
        let has_short_forms = self.features.has_all(self.optional.short_forms);
        if has_short_forms && replacements.clone().next().is_none() {
            return;
        }
        let mut instructions = self.machine.instructions.to_vec();
        for &(_, old, new) in replacements {
            instructions[usize::from(old.0)] = *self.instruction(new);
        }
        for instruction in instructions.iter_mut().filter(|_| !has_short_forms) {
            instruction.encoding = required_only(instruction.encoding);
        }
        self.machine.instructions = instructions.leak();
        // Where every instruction is long, so is the step between two.
        let mut shortest = Code::default();
        if !has_short_forms && self.machine.nops.last().is_some_and(|&nop| self.machine.encode(nop, &[], &mut shortest))
        {
            let object = &mut self.machine.object;
            let step = 1 << shortest.bytes.len().trailing_zeros();
            object.instruction_alignment = object.instruction_alignment.max(step);
            object.function_alignment = object.function_alignment.max(step);
        }
    }

    fn amend_objects(&mut self, baseline: FeatureSet) {
        let all = self.optional.features;
        let object = &mut self.machine.object;
        let differing = self.features.without(baseline).or(baseline.without(self.features));
        object.flags ^= differing.indices().fold(0, |flags, index| flags | all[index].elf_flags);
        let mut preamble = object.preamble.to_vec();
        if let Some((usual, start)) = self.optional.architecture {
            let own: String =
                [start].into_iter().chain(self.features.indices().map(|index| all[index].mention)).collect();
            for line in preamble.iter_mut().filter(|line| line.contains(usual)) {
                *line = line.replace(usual, &own).leak();
            }
            let order = self.machine.data_order;
            let renamed = |&(name, elf_type, bytes): &(&'static str, u32, &'static [u8])| {
                (name, elf_type, with_attribute(bytes, usual, &own, order).map_or(bytes, |bytes| bytes.leak()))
            };
            object.sections = object.sections.iter().map(renamed).collect::<Vec<_>>().leak();
        }
        preamble.extend(self.features.without(baseline).indices().flat_map(|index| all[index].preamble));
        preamble.extend(baseline.without(self.features).indices().flat_map(|index| all[index].preamble_without));
        object.preamble = preamble.leak();
    }
}

/// An encoding without the choices that only save bytes.
fn required_only(pieces: &'static [Piece<'static>]) -> &'static [Piece<'static>] {
    let amended = |piece: &Piece<'static>| match *piece {
        Piece::OneOf(choices) => {
            let required = choices.iter().filter(|choice| choice.0 == Need::Required);
            let required = required.map(|&Choice(need, when, pieces)| Choice(need, when, required_only(pieces)));
            Piece::OneOf(required.collect::<Vec<_>>().leak())
        }
        other => other,
    };
    if pieces.iter().any(|piece| matches!(piece, Piece::OneOf(_))) {
        pieces.iter().map(amended).collect::<Vec<_>>().leak()
    } else {
        pieces
    }
}

/// A section of build attributes with another text in the place of one, if it has that.
///
/// It has one vendor's subsection, and in that the attributes of the whole file. Each of the two has its length.
fn with_attribute(section: &[u8], old: &str, new: &str, order: ByteOrder) -> Option<Vec<u8>> {
    let at = memchr::memmem::find(section, old.as_bytes()).filter(|_| section[0] == b'A')?;
    let vendor = SUBSECTION_LENGTH + LENGTH_SIZE;
    let file_tag = vendor + memchr::memchr(0, section.get(vendor..at)?)? + 1;
    let rest = [section.get(file_tag + 1 + LENGTH_SIZE..at)?, new.as_bytes(), &section[at + old.len()..]].concat();
    let file_length = 1 + LENGTH_SIZE + rest.len();
    let mut bytes = section[..SUBSECTION_LENGTH].to_vec();
    order.append(&mut bytes, (file_tag - SUBSECTION_LENGTH + file_length) as u64, LENGTH_SIZE);
    bytes.extend(&section[vendor..=file_tag]);
    order.append(&mut bytes, file_length as u64, LENGTH_SIZE);
    bytes.extend(rest);
    Some(bytes)
}
