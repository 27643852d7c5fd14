//! The lines that `conform` lays its failures to.

use super::code::{Code, Struct, atom, rows, slice, text, tuple};
use super::emitter::Emitter;
use crate::fields::show_line;
use crate::ingredients::Recipes;
use crate::records::Record;
use std::collections::BTreeMap;

/// The classes of the records, besides patterns and instructions, that a failure can point at.
const KNOWN_BY_LINE: [&str; 7] = ["Case", "Form", "Moves", "CCAction", "Expand", "LibraryCall", "ObjectSection"];

/// The start and the end of each run of numbers, which are in order.
fn runs(numbers: &[usize]) -> Code {
    let bounds = numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| [run[0], run[run.len() - 1] + 1]);
    slice(bounds.map(atom).collect())
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn origins(&self) -> Code {
        let records = self.model.records;
        let named = |name: &str, record: Record<'_>| tuple(vec![text(name), text(&record.source())]);
        let section = |record: Record<'_>| named(record.at("Name").text().unwrap_or_default(), record);
        let prefix = |record: Record<'_>| Some(named(record.at("Words").texts().ok()?.first()?, record));
        let flagged = [self.model.target].into_iter().chain(records.derived_from("NamedFeature"));
        let flags = flagged.filter_map(|record| record.span_of("ElfFlags"));
        let (ingredients, lines) = self.ingredients();
        Struct::tall("Origins")
            .field("sections", rows(records.derived_from("ObjectSection").map(section).collect()))
            .field("prefixes", slice(records.derived_from("Prefix").filter_map(prefix).collect()))
            .field("elf_flags", slice(flags.map(|place| text(&show_line(records.sources.line(place)))).collect()))
            .field("ingredients", ingredients)
            .field("lines", lines)
            .end()
    }

    /// The line and the records of each user, in the order of their numbers, and how many are known by their lines.
    fn users(&self) -> (Vec<(String, Vec<Record<'a>>)>, usize) {
        let model = self.model;
        let mut by_line = BTreeMap::<_, Vec<_>>::new();
        for record in KNOWN_BY_LINE.iter().flat_map(|class| model.records.derived_from(class)) {
            if !record.own_places().is_empty() {
                by_line.entry(record.source()).or_default().push(record);
            }
        }
        let count = by_line.len();
        let patterns = model.patterns.ids().map(|id| model.patterns.record(id));
        let instructions = model.instructions.ids().map(|id| model.instructions.record(id));
        let others = patterns.chain(instructions).map(|record| (record.source(), vec![record]));
        (by_line.into_iter().chain(others).collect(), count)
    }

    fn ingredients(&self) -> (Code, Code) {
        let (users, known_by_line) = self.users();
        let mut recipes = Recipes::new(self.model.records);
        let mut users_of = BTreeMap::<usize, Vec<usize>>::new();
        for (user, (_, records)) in users.iter().enumerate() {
            for &record in records {
                for &part in recipes.of(record).iter().chain(&*recipes.around(record)) {
                    let list = users_of.entry(part).or_default();
                    list.extend((list.last() != Some(&user)).then_some(user));
                }
            }
        }
        let mut listed: Vec<_> = users_of.iter().map(|(&part, list)| (&recipes.ingredients[part], list)).collect();
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for &(ingredient, list) in &listed {
            alike.entry(list).or_default().push(ingredient);
        }
        listed.retain(|(ingredient, list)| !alike[list].iter().any(|other| ingredient.is_part_of(other)));
        // A report names the line of a user anyway.
        let is_own = |line: &str, user: usize| users[user].0.split(' ').any(|own| own == line);
        listed.retain(|(ingredient, list)| !list.iter().all(|&user| is_own(&ingredient.line, user)));
        // Of equally likely ones the first are named, and later ones are nearer to their users.
        listed.sort_by_key(|each| std::cmp::Reverse(each.0.place));
        listed.dedup_by(|a, b| a.0.line == b.0.line && a.1 == b.1);
        let rows = listed.into_iter().map(|(each, list)| tuple(vec![text(&each.line), text(&each.title), runs(list)]));
        (slice(rows.collect()), slice(users[..known_by_line].iter().map(|user| text(&user.0)).collect()))
    }
}
