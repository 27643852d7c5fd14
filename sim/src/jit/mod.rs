//! The fast speed: hot blocks, compiled through the backend's builder.
//!
//! In go blocks, as the evaluator meets them. Out come *regions*: functions of the host, each for many blocks and with
//! several entries. A region returns the address at which the program goes on.
//!
//! What must hold:
//! - Between regions, the slots hold all of the processor's state but for dead flags. Within one, values are only
//!   copies of slots, so any block can be an entry.
//! - Compiled code never faults. Before a step that might, it *bails*, and the evaluator runs that step.
//! - It runs only while each state has its usual value, and takes those for constants.
//! - Each access of the program's memory is checked against the tables of the arena.

// `engine` says what to compile and runs it, by what `heat` and `traffic` have counted. `translate` writes a region,
// as `shape`, `liveness` and `checks` plan it. `values` has the nodes, with `integers` and `floats` for their
// operations, and `helpers` are what compiled code calls.
mod cache;
mod checks;
mod engine;
mod floats;
mod heat;
mod helpers;
mod integers;
mod liveness;
mod shape;
mod traffic;
mod translate;
mod values;
mod words;

pub(crate) use engine::Engine;
