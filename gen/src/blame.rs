//! Follows faults from the records that show them into the classes, `defvar`s and encodings that those share.

use crate::diagnostic::Diagnostic;
use crate::fields::show_line;
use crate::ingredients::Recipes;
use crate::records::Records;
use std::collections::BTreeSet;

/// More lines than this would bury the fault itself.
const MAX_NAMED: usize = 6;

/// Adds to each fault that has suspects the lines that best explain all such faults together.
pub(crate) fn follow(records: &Records, faults: &mut [Diagnostic]) {
    let suspects: BTreeSet<u32> = faults.iter().flat_map(Diagnostic::suspects).map(|suspect| suspect.number).collect();
    if suspects.is_empty() {
        return;
    }
    let recipes = Recipes::of(records);
    let mut users = vec![0_u32; recipes.ingredients.len()];
    let mut suspected_users = users.clone();
    for (record, parts) in &recipes.by_record {
        for &part in parts {
            users[part] += 1;
            suspected_users[part] += u32::from(suspects.contains(record));
        }
    }
    // It should be in many suspects, and in little else.
    let likelihood = |part: usize| f64::from(suspected_users[part]) / f64::from(users[part]).sqrt();
    for fault in faults {
        let line = |place| show_line(records.sources.line(place));
        let mut named: BTreeSet<_> = fault.places().map(line).collect();
        let own = fault.suspects().iter().map(|suspect| suspect.name).filter(|&name| !records.sources.is_prelude(name));
        let own: Vec<_> = own.map(line).filter(|line| named.insert(line.clone())).collect();
        let parts = fault.suspects().iter().filter_map(|suspect| recipes.by_record.get(&suspect.number)).flatten();
        let mut parts = Vec::from_iter(parts.copied().collect::<BTreeSet<_>>());
        parts.sort_by(|&a, &b| likelihood(b).total_cmp(&likelihood(a)));
        if !own.is_empty() {
            fault.add_lead(format!("it runs the instructions at {}", own.join(", ")));
        }
        let parts = parts.into_iter().map(|part| &recipes.ingredients[part]);
        for (line, title) in parts.filter(|(line, _)| named.insert(line.clone())).take(MAX_NAMED) {
            fault.add_lead(format!("made of: {line}: {title}"));
        }
    }
}
