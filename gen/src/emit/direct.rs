//! The table of the intrinsics that are one instruction.

use super::code::{Struct, atom, slice, text, texts, tuple};
use super::emitter::Emitter;
use super::names::Names;
use super::writer::Writer;
use tablesmith_isa::term::Condition;

impl Emitter<'_, '_> {
    pub(super) fn directs(&self, out: &mut Writer) {
        let names = Names::<usize>::default();
        let mut lists: Vec<&[&str]> = Vec::new();
        let mut entries = Vec::new();
        for direct in &self.model.directs {
            let overloads = || {
                let number = lists.iter().position(|&list| list == direct.overloads).unwrap_or_else(|| {
                    lists.push(&direct.overloads);
                    lists.len() - 1
                });
                atom(names.get(number, || format!("like {}", direct.name))).after("overloads::")
            };
            let row = Struct::new("Direct")
                .field("name", text(direct.name))
                .field_if(!direct.overloads.is_empty(), "overloads", overloads)
                .field_if(!direct.bytes.is_empty(), "bytes", || slice(direct.bytes.iter().map(atom).collect()))
                .field("opcode", self.opcode(direct.opcode))
                .field("arguments", atom(direct.arguments))
                .field("inputs", slice(direct.inputs.iter().map(|term| self.term(term)).collect()))
                .field_if(direct.when != Condition::Always, "when", || self.condition(&direct.when))
                .field_if(direct.has_effect, "has_effect", || atom(true))
                .field_if(!direct.needs.is_empty(), "needs", || self.features(direct.needs))
                .field_if(!direct.accumulators.is_empty(), "accumulators", || {
                    let entry = |&(op, opcode): &_| tuple(vec![atom(format!("Op::{op:?}")), self.opcode(opcode)]);
                    slice(direct.accumulators.iter().map(entry).collect())
                });
            entries.push((direct.record.source(), row.based_on("PLAIN")));
        }
        out.gap();
        out.doc("The intrinsics that are one instruction, by name and then best first. `Input(n)` is argument n.");
        out.table("static DIRECTS: &[Direct]", &entries);
        out.open_module("overloads", "The ways in which the name of an intrinsic may go on.");
        for (number, name) in names.used() {
            out.item(&format!("pub static {name}: &[&str]"), &texts(lists[number]));
        }
        out.close();
    }
}
