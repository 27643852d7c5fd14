//! The order in which to read records that are made of others of their kind.

use crate::eval::ids::RecordId;
use crate::records::{Record, Value, ValueKind};
use rustc_hash::FxHashSet;

/// The fields in which a register, a list, an encoding, a relocation or a feature names others.
const PARTS: [&str; 6] = ["Parts", "Members", "Pieces", "Choices", "Kin", "Implies"];

/// Records in their order, but each after those of them that it names.
pub(super) fn named_first(records: Vec<Record<'_>>) -> Vec<Record<'_>> {
    let mut sorter = Sorter { waiting: records.iter().map(|record| record.id).collect(), order: Vec::new() };
    for record in records {
        sorter.add(record);
    }
    sorter.order
}

struct Sorter<'a> {
    waiting: FxHashSet<RecordId>,
    order: Vec<Record<'a>>,
}

impl<'a> Sorter<'a> {
    fn add(&mut self, record: Record<'a>) {
        if self.waiting.remove(&record.id) {
            for value in PARTS.into_iter().filter_map(|field| record.get(field)) {
                self.visit(value);
            }
            self.order.push(record);
        }
    }

    fn visit(&mut self, value: Value<'a>) {
        match value.kind() {
            ValueKind::Record(record) => self.add(record),
            ValueKind::List(values) => {
                for value in values {
                    self.visit(value);
                }
            }
            ValueKind::Dag(dag) => {
                for (value, _) in dag.arguments {
                    self.visit(value);
                }
            }
            _ => {}
        }
    }
}
