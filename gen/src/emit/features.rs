//! The named features, and all in the tables that depends on them.

use super::code::{Code, Struct, atom, call, hex, option, rows, text, texts, tuple};
use super::emitter::{Emitter, ty};
use super::writer::Writer;
use crate::diagnostic::Result;
use crate::model::instructions::FlagRole;
use crate::model::table::FeatureId;
use crate::records::Record;
use tablesmith_isa::features::FeatureSet;

impl Emitter<'_, '_> {
    /// The name of a set.
    pub(super) fn features(&self, set: FeatureSet) -> Code {
        let features = &self.model.features;
        let wish = || match set.is_empty() {
            true => "none".to_owned(),
            false => features.chief(set).map(|id| features.named.name(id)).collect::<Vec<_>>().join(" "),
        };
        atom(self.names.features.get(set, wish)).after("feature::")
    }

    pub(super) fn feature_names(&self, out: &mut Writer) {
        out.open_module("feature", "Sets of features, with a bit for each of `OPTIONAL.features`.");
        for (set, name) in self.names.features.used() {
            out.item(&format!("pub const {name}: FeatureSet"), &call("FeatureSet", vec![hex(set.0)]));
        }
        out.close();
    }

    fn named_feature(&self, id: FeatureId) -> Result<Code> {
        let named = &self.model.features.named;
        let record = named.record(id);
        Ok(Struct::new("Feature")
            .field("name", text(record.at("Name").text()?))
            .field("implies", self.features(named[id]))
            .field("preamble", texts(&record.at("Preamble").texts()?))
            .field("preamble_without", texts(&record.at("PreambleWithout").texts()?))
            .field("mention", text(record.at("Mention").text()?))
            .field("elf_flags", hex(record.at("ElfFlags").within::<u32>(0..=u32::MAX.into())?))
            .end())
    }

    /// The name of the baseline, and how that of any module starts.
    fn architecture(&self) -> Result<Option<Code>> {
        let features = &self.model.features;
        let place = self.model.target.at("Architecture");
        let name = place.text()?;
        let mention = |index| features.named.record(FeatureId(index)).at("Mention").text();
        let mentions = features.baseline.indices().map(mention).collect::<Result<String>>()?;
        match name.strip_suffix(&mentions) {
            _ if name.is_empty() => Ok(None),
            Some(start) => Ok(Some(tuple(vec![text(name), text(start)]))),
            None => Err(place.fault(format!("this must end in `{mentions}`, which the baseline's features mention"))),
        }
    }

    fn absent_extensions(&self) -> Result<Code> {
        let extension = |record: Record<'_>| {
            Ok(Struct::new("AbsentExtension")
                .field("name", text(record.at("Extension").text()?))
                .field("prefixes", texts(&record.at("Prefixes").texts()?))
                .field("has_scalable_vectors", atom(record.at("HasScalableVectors").flag()))
                .end())
        };
        Ok(rows(self.model.records.derived_from("RefusedIntrinsics").map(extension).collect::<Result<_>>()?))
    }

    pub(super) fn flag_roles(&self) -> Code {
        let name = |role| match role {
            FlagRole::Compares => "FlagRole::Compares".to_owned(),
            FlagRole::TestsZero(bits) => format!("FlagRole::TestsZero({bits})"),
            FlagRole::GivesSigns(bits) => format!("FlagRole::GivesSigns({bits})"),
            FlagRole::ReadsSigns => "FlagRole::ReadsSigns".to_owned(),
        };
        let compiled = self.model.instructions.iter().take(self.described.machine.instructions.len());
        let roles =
            compiled.filter_map(|(opcode, each)| Some(tuple(vec![self.opcode(opcode), atom(name(each.flag_role?))])));
        rows(roles.collect())
    }

    pub(super) fn optional(&self, out: &mut Writer) -> Result<()> {
        let model = self.model;
        let features = &model.features;
        let processors = features.processors.iter().map(|(names, set)| tuple(vec![texts(names), self.features(*set)]));
        let homes = model.legal.iter().filter(|&each| !model.needs_of_type(each).is_empty()).filter_map(|each| {
            Some(tuple(vec![self.features(model.needs_of_type(each)), ty(each), self.class(model.home(each)?)]))
        });
        let compiled = model.instructions.iter().take(self.described.machine.instructions.len());
        let mut replacements: Vec<_> =
            compiled.filter_map(|(new, own)| Some((own.needs, own.replaces?, new))).collect();
        replacements.sort_by_key(|(needs, ..)| needs.len());
        let replacement = |(needs, old, new)| tuple(vec![self.features(needs), self.opcode(old), self.opcode(new)]);
        let cleanups = features.cleanups.iter().map(|cleanup| {
            Struct::new("Cleanup")
                .field("needs", self.features(model.classes[cleanup.class].needs))
                .field("class", self.class(cleanup.class))
                .field("body", self.template(cleanup.body))
                .end()
        });
        let unsaved = features.unsaved.iter();
        let unsaved =
            unsaved.map(|&(needs, list)| tuple(vec![self.features(needs), hex(model.units(&model.lists[list]))]));
        let short_forms = match model.target.at("ShortForms").optional() {
            Some(place) => model.feature(place.record()?, place)?,
            None => FeatureSet::NONE,
        };
        if !features.baseline.has_all(short_forms) {
            return Err(model.target.at("ShortForms").fault("this feature must be in the baseline"));
        }
        let optional = Struct::tall("Optional")
            .field("features", rows(features.named.ids().map(|id| self.named_feature(id)).collect::<Result<_>>()?))
            .field("processors", rows(processors.collect()))
            .field("homes", rows(homes.collect()))
            .field("legal", atom("LEGAL"))
            .field("replacements", rows(replacements.into_iter().map(replacement).collect()))
            .field("cleanups", rows(cleanups.collect()))
            .field("unsaved", rows(unsaved.collect()))
            .field("short_forms", self.features(short_forms))
            .field("architecture", option(self.architecture()?))
            .field("absent", self.absent_extensions()?)
            .field("baseline", atom("|| &TARGET.tables"))
            .field("views", atom("Views::none()"));
        out.gap();
        out.doc("What depends on a function's features.");
        out.item("static OPTIONAL: Optional", &optional.end());
        Ok(())
    }
}
