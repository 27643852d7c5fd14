//! The steps of describing a function, in order.

use super::changes::Collector;
use super::described::{CallSite, Described, Position, ScopeId, Variable, Whereabouts};
use super::ranges::{Finder, Frame};
use super::rows::rows;
use super::scopes::{Scopes, spot};
use super::survey::Survey;
use super::term::Terms;
use super::{calls, unwinding};
use crate::environment::Environment;
use crate::frame::layout::Layout;
use crate::ir::debug::{Record, RecordKind};
use crate::ir::metadata::{Key, Kind, Metadata, NodeId};
use crate::ir::{SlotId, SlotKind};
use crate::mir::trace::Trace;
use crate::select::Selection;
use crate::{ir, mir};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use tablesmith_mc::id::IdVec;

/// What the passes have left of a function.
#[derive(Clone, Copy)]
pub(crate) struct Code<'a> {
    pub function: &'a ir::Function,
    pub selection: &'a Selection,
    pub machine: &'a mir::Function,
    pub layout: &'a Layout,
}

/// `offsets` are those of [`Described`], and `version` is that of DWARF.
pub(crate) fn describe(
    survey: &Survey,
    records: &[Record],
    code: Code<'_>,
    offsets: Vec<u32>,
    version: u16,
    metadata: &dyn Metadata,
    environment: &Environment<'_>,
) -> Option<Described> {
    let Environment { target, module, .. } = *environment;
    let trace = &code.machine.trace;
    let subprogram = metadata.node(survey.subprogram)?;
    let file = subprogram.node(Key::File);
    let opening =
        spot(&subprogram, if subprogram.number(Key::ScopeLine) == 0 { Key::Line } else { Key::ScopeLine }, file);
    let mut scopes = Scopes::new(metadata, survey.subprogram, file);
    let (rows, of_steps) = rows(trace, (code.function.at, opening), metadata, &mut scopes);
    scopes.cover(&of_steps);
    let mut described = Described {
        unit: survey.unit,
        frame_base: None,
        rows,
        scopes: IdVec::default(),
        calls: Vec::new(),
        tail_calls: calls::tail_calls(code.machine),
        entry_values: Vec::new(),
        unwinding: trace.has_own_rules().then(|| unwinding::rules(code.machine)),
        offsets,
    };
    if survey.has_variables {
        let frame = Frame::of(code.machine, code.layout, target);
        // After a tail call, the function may be entered again with the same return address.
        let arrivals =
            if described.tail_calls.is_empty() { calls::arrivals(code.machine, target) } else { FxHashMap::default() };
        let terms =
            Terms { function: code.function, selection: code.selection, module, pointer: target.pointer, arrivals };
        let calls = if survey.has_call_sites { calls::calls(code.machine, &terms, target) } else { Vec::new() };
        let shared_slots = shared_slots(code);
        let collector = Collector { survey, metadata, terms, shared_slots, has_steady_frame: frame.is_steady };
        let changes = collector.collect(records, &scopes);
        let finder = Finder {
            function: code.machine,
            target,
            frame: &frame,
            survey,
            changes: &changes,
            scopes: &scopes.all,
            of_steps: &of_steps,
            calls: &calls,
            version,
        };
        let (places, sites) = finder.run();
        described.entry_values = entry_values(&places, &sites);
        described.calls = sites;
        for (variable, whereabouts) in changes.variables.iter().zip(places) {
            let placed = Variable { node: variable.node, parameter: variable.parameter, whereabouts };
            scopes.all[variable.scope].variables.push(placed);
        }
        add_retained(&mut scopes, metadata);
        add_labels(&mut scopes, records, survey, trace, metadata);
        described.frame_base = frame.base;
    }
    Some(Described { scopes: scopes.all, ..described })
}

/// The registers whose values at the function's entry any location names.
fn entry_values(places: &[Whereabouts], sites: &[CallSite]) -> Vec<u16> {
    let mut registers = BTreeSet::<u16>::new();
    for whereabouts in places {
        match whereabouts {
            Whereabouts::Always(location) => registers.extend(&location.entry_values),
            Whereabouts::Ranges(ranges) => registers.extend(ranges.iter().flat_map(|range| &range.1.entry_values)),
        }
    }
    registers.extend(sites.iter().flat_map(|site| &site.arguments).flat_map(|argument| &argument.1.entry_values));
    registers.into_iter().collect()
}

/// The locals whose memory another has too.
fn shared_slots(code: Code<'_>) -> FxHashSet<SlotId> {
    let mut at_offsets = FxHashMap::<_, Vec<_>>::default();
    for slot in code.machine.slots.ids().filter(|&slot| code.machine.slots[slot].kind == SlotKind::Local) {
        at_offsets.entry(code.layout.offsets[slot]).or_default().push(slot);
    }
    at_offsets.into_values().filter(|slots| slots.len() > 1).flatten().collect()
}

/// A variable that its function lists.
struct Retained {
    node: NodeId,
    scope: NodeId,
    parameter: Option<u64>,
}

fn retained(subprogram: NodeId, metadata: &dyn Metadata) -> Vec<Retained> {
    let listed = metadata.node(subprogram).map_or(Vec::new(), |node| metadata.list(&node, Key::RetainedNodes));
    let read = |id| {
        let node = metadata.node(id).filter(|node| node.kind == Kind::LocalVariable)?;
        Some(Retained {
            node: id,
            scope: node.node(Key::Scope)?,
            parameter: Some(node.number(Key::Arg)).filter(|&arg| arg != 0),
        })
    };
    listed.into_iter().filter_map(read).collect()
}

/// Adds the variables that no record speaks of, and puts those of each scope in the order of the source.
fn add_retained(scopes: &mut Scopes<'_>, metadata: &dyn Metadata) {
    let mut lists = FxHashMap::default();
    let mut numbers = FxHashMap::default();
    let mut present: FxHashSet<(ScopeId, NodeId)> =
        scopes.all.ids().flat_map(|id| scopes.all[id].variables.iter().map(move |each| (id, each.node))).collect();
    for id in scopes.all.ids() {
        let subprogram = scopes.all[id].node;
        if scopes.all[id].function != id {
            continue;
        }
        let list: &Vec<Retained> = lists.entry(subprogram).or_insert_with(|| retained(subprogram, metadata));
        for (number, &Retained { node, scope, parameter }) in list.iter().enumerate() {
            numbers.insert(node, number);
            if let Some(scope) =
                scopes.find((scope, scopes.inlined_at[id])).filter(|&scope| present.insert((scope, node)))
            {
                scopes.all[scope].variables.push(Variable {
                    node,
                    parameter,
                    whereabouts: Whereabouts::Ranges(Vec::new()),
                });
            }
        }
    }
    for scope in scopes.all.iter_mut() {
        scope.variables.sort_by_key(|each| (each.parameter.unwrap_or(u64::MAX), numbers.get(&each.node).copied()));
    }
}

/// A label is at the first instruction after its record, if its block has any left.
fn add_labels(scopes: &mut Scopes<'_>, records: &[Record], survey: &Survey, trace: &Trace, metadata: &dyn Metadata) {
    let mut labels = records.iter().filter(|record| matches!(record.kind, RecordKind::Label)).peekable();
    if labels.peek().is_none() {
        return;
    }
    let mut steps: Vec<_> = trace.steps.iter().map(|step| step.point.at).zip(0..).collect();
    steps.sort_unstable();
    let mut seen = FxHashSet::default();
    for record in labels {
        let inlined_at = metadata.node(record.location).and_then(|location| location.node(Key::InlinedAt));
        if let Some(&(at, step)) = steps.get(steps.partition_point(|step| step.0 < record.at))
            && survey.block_at(at) == Some(record.block)
            && let Some(scope) = metadata.node(record.variable).and_then(|label| label.node(Key::Scope))
            && let Some(scope) = scopes.find((scope, inlined_at))
            && seen.insert((scope, record.variable))
        {
            scopes.all[scope].labels.push((record.variable, Position::before(step)));
        }
    }
}
