//! The line and the scope of each step.

use super::described::{Row, ScopeId, Spot};
use super::scopes::{Located, Scopes};
use crate::ir::metadata::{Attachment, Metadata};
use crate::mir::trace::{Item, Trace};
use rustc_hash::FxHashMap;

/// The rows of a function, and the innermost scope of each step.
///
/// `entry` is where the source has the function, and `opening` the line at which its body starts.
pub(super) fn rows(
    trace: &Trace,
    (entry, opening): (u32, Spot),
    metadata: &dyn Metadata,
    scopes: &mut Scopes<'_>,
) -> (Vec<Row>, Vec<ScopeId>) {
    let mut locations = FxHashMap::default();
    let mut rows: Vec<Row> = Vec::new();
    let mut of_steps = Vec::with_capacity(trace.steps.len());
    let start = Located { spot: opening, scope: ScopeId::ROOT };
    let mut latest = start;
    // The line that a debugger takes the code to be in.
    let mut statement = None;
    let mut follows_label = false;
    let mut is_in_prologue = true;
    for &item in &trace.items {
        let Item::Step(step) = item else {
            follows_label = !rows.is_empty();
            continue;
        };
        let point = trace.steps[step as usize].point;
        let own = *locations.entry(point.at).or_insert_with(|| {
            scopes.locate(metadata.attached(point.at, Attachment::Location).filter(|_| point.at != entry)?)
        });
        latest = match own {
            Some(own) => own,
            // The code before a label need not be what runs before it.
            None if follows_label => Located { spot: Spot { line: 0, column: 0, ..latest.spot }, ..start },
            None => latest,
        };
        of_steps.push(latest.scope);
        let spot = latest.spot;
        let line = Some((spot.file, spot.line)).filter(|_| spot.line != 0 && !point.is_shared);
        let ends_prologue = is_in_prologue && own.is_some() && line.is_some();
        let is_statement = line.is_some() && (line != statement || follows_label || ends_prologue);
        if is_statement || rows.last().is_none_or(|last| last.spot != spot) {
            rows.push(Row { step, spot, is_statement, ends_prologue });
        }
        statement = line.or(statement.filter(|_| !follows_label));
        is_in_prologue &= !ends_prologue;
        follows_label = false;
    }
    (rows, of_steps)
}
