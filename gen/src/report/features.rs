//! The named features, and what needs each.

use super::html::{Html, leaf, table};
use crate::generate::Finished;
use crate::model::table::FeatureId;
use tablesmith_isa::features::FeatureSet;

pub(super) fn section(Finished { model, .. }: &Finished<'_, '_>) -> Html {
    let features = &model.features;
    if features.named.as_slice().is_empty() {
        return leaf("p", "Every function has the same instructions.");
    }
    let row = |id: FeatureId| {
        let own = FeatureSet::of(id.0);
        let users = model.instructions.iter().filter(|(_, each)| features.chief(each.needs).any(|chief| chief == id));
        let processors = features.processors.iter().filter(|(_, has)| has.has_all(own));
        let cells = [
            features.named.name(id).to_owned(),
            features.named.record(id).at("Name").text().unwrap_or_default().to_owned(),
            if features.baseline.has_all(own) { "yes" } else { "no" }.to_owned(),
            features.show(features.named[id].without(own)),
            processors.flat_map(|(names, _)| names).copied().collect::<Vec<_>>().join(", "),
            users.map(|(opcode, _)| model.instructions.name(opcode)).collect::<Vec<_>>().join(", "),
        ];
        cells.into_iter().map(|cell| leaf("td", cell)).collect::<Html>()
    };
    table(
        ["Feature", "Name", "In the baseline", "Implies", "Processors", "Instructions"],
        features.named.ids().map(row),
    )
}
