//! From `.td` files to syntax trees.
//!
//! [`preprocess`] splices a file and all that it includes into one text, and [`each_statement`] parses that. No name
//! is looked up here. A span is a range of the spliced text, and a tree nests no deeper than the limits allow.

pub(crate) mod ast;
mod grammar;
mod parse;
pub(crate) mod preprocess;
mod scan;

use crate::diagnostic::Result;
use crate::stack;
use ast::Statement;
use std::sync::mpsc;

/// About so many bytes of text are handed over at a time.
const BATCH: usize = 8 << 10;
/// The parser keeps within so many batches of their user.
const LEAD: usize = 32;

/// Hands each top-level statement, or its syntax error, to `take`, for as long as that says to go on.
///
/// Parsing needs nothing from evaluation, so it runs ahead on a thread of its own.
pub(crate) fn each_statement<'s>(text: &'s str, mut take: impl FnMut(&Result<Statement<'s>>) -> bool) {
    let (parsed, batches) = mpsc::sync_channel(LEAD);
    // Trees go back to be freed by the thread that allocated them, which is much cheaper.
    let (used, garbage) = mpsc::channel();
    let parse = move || {
        let mut parser = parse::Parser::new(text);
        while let batch = parser.next_statements(BATCH)
            && !batch.is_empty()
            && parsed.send(batch).is_ok()
        {
            garbage.try_iter().for_each(drop);
        }
    };
    std::thread::scope(|scope| {
        stack::spawn(scope, parse);
        for batch in batches {
            if !batch.iter().all(&mut take) {
                break;
            }
            _ = used.send(batch);
        }
    });
}
