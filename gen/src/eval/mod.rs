//! The TableGen language: from syntax trees to records.
//!
//! [`evaluate`] takes a spliced text, and gives a store of finished records, or errors. Every path counts its steps,
//! memory and depth, so that no input passes the limits. The caller provides a large stack.
//!
//! Classes, multiclasses and loop bodies are evaluated once, to values that still mention their
//! variables. Instantiation copies the fields and substitutes. The order of the substitutions is
//! observable (it numbers the anonymous records), so it follows llvm-tblgen's.
//!
//! Global names are kept by [layer](crate::layers). `scope` finds what an identifier means, and `by_string` what a
//! string does.
//!
//! | Files | Their job |
//! |---|---|
//! | `store`, `symbols`, `data`, `types`, `typing`, `convert`, `print` | Values, types and records, and their rules |
//! | `statement`, `record`, `arguments`, `expr`, `operation` | From the syntax tree to those |
//! | `resolve`, `resolver`, `needs`, `quick` | Substitution |
//! | `operator`, `plain`, `fold`, `fold_*`, `turns`, `regex` | The bang operators |
//! | `pending`, `instantiate` | From prototypes to finished records |

mod arguments;
mod by_string;
mod convert;
pub(crate) mod data;
pub(crate) mod defvars;
mod evaluator;
mod expr;
mod fold;
mod fold_loop;
mod fold_regex;
mod fold_sequence;
pub(crate) mod ids;
mod instantiate;
mod namespace;
mod needs;
mod operation;
mod operator;
mod pending;
mod plain;
mod print;
mod quick;
mod record;
mod regex;
mod resolve;
mod resolver;
mod scope;
mod statement;
pub(crate) mod store;
mod symbols;
mod turns;
mod types;
mod typing;

use crate::layers::Layers;
use evaluator::Evaluator;

/// Evaluates a spliced text. A statement that fails is recorded, and the next one is tried.
pub(crate) fn evaluate(text: &str, layers: &Layers) -> Evaluator {
    let first = Evaluator::new(layers).run(text);
    // A string may name a record that comes later. If another layer's namesake was taken for it meanwhile, only
    // a fresh start can undo what followed from that.
    let late = first.names_defined_late();
    if late.is_empty() {
        return first;
    }
    drop(first);
    let mut second = Evaluator::new(layers);
    second.await_names(&late);
    second.run(text)
}
