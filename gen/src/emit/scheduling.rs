//! What only the scheduler reads.

use super::code::{Code, Struct, atom, hex, option};
use super::emitter::{Emitter, heading};
use super::writer::Writer;
use tablesmith_isa::conduct::{Conduct, Extent, Jumps, Places};

fn places(places: Places) -> Code {
    Struct::new("Places").field("units", hex(places.units)).field("states", hex(places.states)).end()
}

fn extent(extent: Extent) -> Code {
    Struct::new("Extent")
        .field("base", atom(extent.base))
        .field("offset", atom(extent.offset))
        .field("bytes", atom(extent.bytes))
        .field("others", hex(extent.others))
        .end()
}

fn conduct(conduct: &Conduct) -> Code {
    if *conduct == Conduct::PLAIN {
        return atom("Conduct::PLAIN");
    }
    Struct::new("Conduct")
        .field_if(conduct.reads != Places::NONE, "reads", || places(conduct.reads))
        .field_if(conduct.writes != Places::NONE, "writes", || places(conduct.writes))
        .field_if(conduct.jumps != Jumps::Never, "jumps", || atom(format!("Jumps::{:?}", conduct.jumps)))
        .field_if(conduct.loads, "loads", || atom(true))
        .field_if(conduct.stores, "stores", || atom(true))
        .field_if(conduct.extent.is_some(), "extent", || option(conduct.extent.map(extent)))
        .field_if(conduct.latency != 1, "latency", || atom(conduct.latency))
        .field_if(conduct.is_pinned, "is_pinned", || atom(true))
        .field_if(conduct.is_bundle, "is_bundle", || atom(true))
        .field_if(conduct.reads_counter, "reads_counter", || atom(true))
        .field_if(conduct.is_copy, "is_copy", || atom(true))
        .field_if(!conduct.forwards, "forwards", || atom(false))
        .based_on("PLAIN")
}

impl Emitter<'_, '_> {
    /// Whether the compiler needs what is otherwise the assembler's alone.
    pub(super) fn forms_bundles(&self) -> bool {
        self.described.scheduling.is_some_and(|scheduling| scheduling.forms_bundles)
    }

    pub(super) fn scheduling(&self, out: &mut Writer) {
        let Some(scheduling) = self.described.scheduling else { return };
        let table = Struct::tall("Scheduling")
            .field("conducts", atom("CONDUCTS"))
            .field("forms_bundles", atom(scheduling.forms_bundles))
            .field("has_stalls", atom(scheduling.has_stalls))
            .field("transient", places(scheduling.transient));
        let instructions = &self.model.instructions;
        let entry = |(opcode, own)| (heading(instructions.record(opcode)), conduct(own));
        out.gap();
        out.item("static SCHEDULING: Scheduling", &table.end());
        out.doc("What each of `INSTRUCTIONS` does besides reading and writing its operands.");
        let entries: Vec<_> = instructions.ids().zip(scheduling.conducts).map(entry).collect();
        out.table("static CONDUCTS: &[Conduct]", &entries);
    }
}
