//! Rewrites a function until patterns cover all of it.
//!
//! Blocks are walked so that definitions come before uses. Whatever a rewrite emits is legalized
//! at once, by the same code, so rewrites may use any operation on any type. A legal instruction
//! stays where it is in the arena, and only its place in the block is written again.

mod atomic;
mod build;
mod call;
mod control;
mod divide;
mod expand;
mod guard;
mod integer;
mod legalizer;
mod memory;
mod native;
mod parts;
mod returns;
mod rewrite;
mod simplify;
mod site;
mod stores;
mod switch;
mod vector;

use crate::environment::Environment;
use crate::error::Result;
use crate::ir::{BlockId, Function};
pub(crate) use legalizer::Values;
use legalizer::{Incoming, Legalizer};
use returns::Returns;

/// `order` lists the reachable blocks, each after those that dominate it.
pub(crate) fn legalize(function: &mut Function, order: &[BlockId], environment: &Environment<'_>) -> Result<()> {
    let (at, target, returns) = (function.at, environment.target, Returns::find(function, order));
    let mut legalizer = Legalizer {
        function,
        target,
        environment,
        incoming: Incoming::default(),
        at,
        block: BlockId::ENTRY,
        anchors: Vec::new(),
        returns,
        guard: None,
        fault: None,
    };
    for &block in order {
        legalizer.rewrite_block(block);
        if let Some(fault) = legalizer.fault {
            return Err(fault);
        }
    }
    Ok(())
}
