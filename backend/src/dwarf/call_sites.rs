//! The entries for calls, which say what a callee's registers held as it was entered.

use super::addresses::{Code, expression};
use super::builder::{Builder, Entry};
use crate::debug::described::{CallSite, Position};
use crate::debug::location::Location;
use crate::ir::module::{GlobalId, Module};
use gimli::write::AttributeValue;
use gimli::{DwAt, DwTag};
use rustc_hash::FxHashMap;

/// What DWARF 5 has made standard, and GNU's extension had before.
struct Vocabulary {
    site: DwTag,
    parameter: DwTag,
    return_address: DwAt,
    callee: DwAt,
    value: DwAt,
    is_tail_call: DwAt,
    has_all_tail_calls: DwAt,
}

const STANDARD: Vocabulary = Vocabulary {
    site: gimli::DW_TAG_call_site,
    parameter: gimli::DW_TAG_call_site_parameter,
    return_address: gimli::DW_AT_call_return_pc,
    callee: gimli::DW_AT_call_origin,
    value: gimli::DW_AT_call_value,
    is_tail_call: gimli::DW_AT_call_tail_call,
    has_all_tail_calls: gimli::DW_AT_call_all_tail_calls,
};

const OF_GNU: Vocabulary = Vocabulary {
    site: gimli::DW_TAG_GNU_call_site,
    parameter: gimli::DW_TAG_GNU_call_site_parameter,
    return_address: gimli::DW_AT_low_pc,
    callee: gimli::DW_AT_abstract_origin,
    value: gimli::DW_AT_GNU_call_site_value,
    is_tail_call: gimli::DW_AT_GNU_tail_call,
    has_all_tail_calls: gimli::DW_AT_GNU_all_tail_call_sites,
};

/// What is known of the functions that a module may call.
pub(super) struct Callees<'a> {
    pub module: &'a Module<'a>,
    /// For each that it describes, the registers whose values at its entry some location names.
    pub asked_for: FxHashMap<GlobalId, &'a [u16]>,
}

impl Callees<'_> {
    /// The arguments of a call that a debugger may ask for.
    fn wanted<'c>(&self, call: &'c CallSite) -> Vec<&'c (u16, Location)> {
        let global = &self.module.globals[call.callee];
        let may_be_foreign = !global.is_defined() || global.is_replaceable();
        let asked = self.asked_for.get(&call.callee).copied().unwrap_or_default();
        call.arguments.iter().filter(|argument| may_be_foreign || asked.contains(&argument.0)).collect()
    }
}

impl Builder<'_> {
    pub fn add_call_sites(&mut self, code: Code<'_>, function: Entry, callees: &Callees<'_>) {
        let words = if self.is_version_5() { &STANDARD } else { &OF_GNU };
        let add_site = |builder: &mut Self, step: u32| {
            let site = builder.add(function, words.site);
            builder.set(site, words.return_address, AttributeValue::Address(code.address(Position::before(step + 1))));
            site
        };
        let mut has_any = false;
        for call in &code.described.calls {
            let arguments = callees.wanted(call);
            if arguments.is_empty() {
                continue;
            }
            has_any = true;
            let site = add_site(self, call.step);
            let callee = self.callee(call.callee, callees.module);
            self.set(site, words.callee, AttributeValue::UnitRef(callee.id));
            for (register, value) in arguments {
                let parameter = self.add(site, words.parameter);
                let place = expression(&Location::of_register(*register));
                self.set(parameter, gimli::DW_AT_location, AttributeValue::Exprloc(place));
                self.set(parameter, words.value, AttributeValue::Exprloc(expression(value)));
            }
        }
        // These name no callee. Else a debugger would make up a frame for the function, whose variables are gone.
        for &step in code.described.tail_calls.iter().filter(|_| has_any) {
            let site = add_site(self, step);
            self.set_flag(site, words.is_tail_call, true);
        }
        self.set_flag(function, words.has_all_tail_calls, has_any);
    }

    /// An entry that has only the name of a function's symbol.
    fn callee(&mut self, id: GlobalId, module: &Module<'_>) -> Entry {
        if let Some(&known) = self.callees.get(&id) {
            return known;
        }
        let entry = self.add(self.root(), gimli::DW_TAG_subprogram);
        let name = module.globals[id].name.split(|&byte| byte == 0).next().unwrap_or_default();
        self.set_text(entry, gimli::DW_AT_linkage_name, name);
        self.set_flag(entry, gimli::DW_AT_declaration, true);
        self.callees.insert(id, entry);
        entry
    }
}
