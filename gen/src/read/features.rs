//! Reads named features, and works out which of them each instruction needs.

use super::template::Inputs;
use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::layers::Layer;
use crate::model::Model;
use crate::model::features::Cleanup;
use crate::model::operands::{Kind, Operand};
use crate::records::Record;
use std::cmp::Reverse;
use tablesmith_isa::features::FeatureSet;

/// The engines use these in every function, so none can depend on one's features.
const UNCONDITIONAL: [&str; 9] =
    ["CallingConv", "Moves", "Fold", "Frame", "AddressMode", "Register", "Routine", "RoutineSave", "ListSave"];

impl<'a> Model<'a> {
    /// `all` gives the target's records of a class.
    pub(super) fn read_features(&mut self, all: &dyn Fn(&str) -> Vec<Record<'a>>, errors: &mut Vec<Diagnostic>) {
        for record in super::order::named_first(all("NamedFeature")) {
            let feature = self.read_feature(record);
            if let Ok(set) = feature
                && record.at("InBaseline").flag()
            {
                self.features.baseline = self.features.baseline.or(set);
            }
            self.features.named.add(record, feature, errors);
        }
        match self.feature_list(self.target.at("Features")) {
            Ok(listed) => self.features.baseline = self.features.baseline.or(listed),
            Err(error) => errors.push(error),
        }
        let mut processors = all("Processor");
        // The first that has a name counts.
        processors.sort_by_key(|record| Reverse(record.layer()));
        for record in processors {
            match record.at("Names").texts().and_then(|names| Ok((names, self.feature_list(record.at("Has"))?))) {
                Ok(processor) => self.features.processors.push(processor),
                Err(error) => errors.push(error),
            }
        }
        for record in all("Requires") {
            if let Some(class) = UNCONDITIONAL.iter().find(|class| record.is_a(class))
                && self.needs_of(record).is_ok_and(|needs| !needs.is_empty())
            {
                errors.push(record.fault(format!("a `{class}` cannot need a `NamedFeature`")));
            }
        }
    }

    fn read_feature(&self, record: Record<'a>) -> Result<FeatureSet> {
        let named = &self.features.named;
        if named.len() == FeatureSet::CAPACITY {
            return Err(record.fault(format!("a target has at most {} named features", FeatureSet::CAPACITY)));
        }
        let place = record.at("Name");
        let name = place.text()?;
        if name.starts_with(['+', '-']) || name.contains([',', ' ', '"', '\\']) {
            return Err(place.fault("the name of a feature has no sign, and no comma, space, quote or backslash"));
        }
        // A description's own feature may have the name of a built-in one, and then both follow that name.
        let is_twin = |other: &Record<'a>| {
            (other.layer() == Layer::Own) == (record.layer() == Layer::Own)
                && other.at("Name").text().is_ok_and(|other| other == name && !name.is_empty())
        };
        if let Some(other) = named.ids().map(|id| named.record(id)).find(is_twin) {
            return Err(other.as_the_other(place.fault(format!("two features are called `{name}`"))));
        }
        Ok(FeatureSet::of(named.len()).or(self.feature_list(record.at("Implies"))?))
    }

    /// A named feature, with those that it implies.
    pub(crate) fn feature(&self, record: Record<'a>, place: Place<'a>) -> Result<FeatureSet> {
        Ok(self.features.named[self.features.named.find(record, "an earlier feature", place)?])
    }

    /// The named features of a list, with those that they imply.
    pub(super) fn feature_list(&self, place: Place<'a>) -> Result<FeatureSet> {
        let named = place.records()?.into_iter().filter(|record| record.is_a("NamedFeature"));
        named.map(|record| self.feature(record, place)).collect()
    }

    /// The named features that a record `Requires`.
    pub(crate) fn needs_of(&self, record: Record<'a>) -> Result<FeatureSet> {
        if record.is_a("Requires") { self.feature_list(record.at("Features")) } else { Ok(FeatureSet::NONE) }
    }

    /// What a function needs to have registers for some operands.
    pub(super) fn needs_of_operands(&self, operands: &[Operand]) -> FeatureSet {
        let class_of = |operand: &Operand| match operand.kind {
            Kind::Class(class) => Some(class),
            _ => self.home_of_operand(operand),
        };
        operands.iter().filter_map(class_of).map(|class| self.classes[class].needs).collect()
    }

    /// Gives each instruction the needs of those that it may become.
    pub(crate) fn spread_needs(&mut self) {
        let mut has_grown = !self.features.named.as_slice().is_empty();
        while std::mem::take(&mut has_grown) {
            for opcode in self.instructions.ids() {
                let instruction = &self.instructions[opcode];
                let inner: FeatureSet =
                    instruction.cases.iter().map(|case| self.needs_of_template(case.body)).collect();
                has_grown |= !instruction.needs.has_all(inner);
                self.instructions[opcode].needs = instruction.needs.or(inner);
            }
        }
    }

    pub(super) fn read_cleanup(&mut self, record: Record<'a>) -> Result<()> {
        let class = self.classes.find(record.at("Class").record()?, "a class", record.at("Class"))?;
        let body = self.template(record.at("Body"), &Inputs::named(&[]))?;
        self.features.cleanups.push(Cleanup { record, class, body });
        Ok(())
    }

    pub(super) fn read_unsaved(&mut self, record: Record<'a>) -> Result<()> {
        let features = self.feature_list(record.at("Features"))?;
        if self.features.baseline.has_all(features) {
            let fault = record.at("Features").fault("the baseline has all of these");
            return Err(fault.help("leave the registers out of `CalleeSaved`"));
        }
        let registers = self.list(record.at("Registers"))?;
        self.features.unsaved.push((features, registers));
        Ok(())
    }
}
