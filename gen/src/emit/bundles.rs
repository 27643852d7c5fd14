//! How instructions make up bundles.

use super::code::{Code, Struct, atom, hex, option, rows, slice, text};
use super::emitter::Emitter;
use tablesmith_isa::bundle::{BundleSuffix, Bundling, Guard, Issue, Membership, Pairing};

fn shown(value: impl std::fmt::Debug) -> Code {
    atom(format!("{value:?}"))
}

fn issue(issue: &Issue) -> Code {
    Struct::new("Issue")
        .field("mask", hex(issue.mask))
        .field("value", hex(issue.value))
        .field("slots", hex(issue.slots))
        .field("traits", shown(issue.traits))
        .field("keeps_order_with", shown(issue.keeps_order_with))
        .field("after", shown(issue.after))
        .field("excludes", shown(issue.excludes))
        .field("avoids", shown(issue.avoids))
        .field("is_alone", atom(issue.is_alone))
        .end()
}

fn suffix(suffix: &BundleSuffix<'_>) -> Code {
    Struct::new("BundleSuffix")
        .field("text", text(suffix.text))
        .field("marks", hex(suffix.marks))
        .field("orders", shown(suffix.orders))
        .field("excludes", shown(suffix.excludes))
        .end()
}

fn pairing(pairing: &Pairing) -> Code {
    Struct::new("Pairing")
        .field("mask", hex(pairing.mask))
        .field("value", hex(pairing.value))
        .field("halves", shown(pairing.halves))
        .end()
}

fn guard(guard: Guard) -> Code {
    Struct::new("Guard")
        .field("register", atom(guard.register))
        .field("sense", shown(guard.sense))
        .field("is_new", shown(guard.is_new))
        .end()
}

impl Emitter<'_, '_> {
    pub(super) fn bundling(&self, bundling: &Bundling<'_>) -> Code {
        Struct::tall("Bundling")
            .field("open", text(bundling.open))
            .field("close", text(bundling.close))
            .field("long_mark", text(bundling.long_mark))
            .field("most_words", atom(bundling.most_words))
            .field("place_bits", hex(bundling.place_bits))
            .field("last", hex(bundling.last))
            .field("inner", hex(bundling.inner))
            .field("marked", hex(bundling.marked))
            .field("issues", rows(bundling.issues.iter().map(issue).collect()))
            .field("limits", slice(bundling.limits.iter().map(shown).collect()))
            .field("suffixes", rows(bundling.suffixes.iter().map(suffix).collect()))
            .field("pairings", rows(bundling.pairings.iter().map(pairing).collect()))
            .field("from_start", slice(bundling.from_start.iter().map(atom).collect()))
            .field("merged", self.regs(bundling.merged))
            .end()
    }

    pub(super) fn membership(&self, membership: &Membership<'_>) -> Code {
        Struct::new("Membership")
            .field_if(membership.forwarded.is_some(), "forwarded", || shown(membership.forwarded))
            .field_if(membership.guard.is_some(), "guard", || option(membership.guard.map(guard)))
            .field_if(!membership.stands_for.is_empty(), "stands_for", || self.cases(membership.stands_for))
            .field_if(!membership.acts_as.is_empty(), "acts_as", || self.cases(membership.acts_as))
            .based_on("PLAIN")
    }
}
