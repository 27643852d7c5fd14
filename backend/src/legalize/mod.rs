//! Rewrites a function until patterns cover all of it.
//!
//! **In:** IR as the reader or the builder makes it, with any operation on any type.
//! **Out:** the same function, in which a register class holds every value, no operand is an alias, and selection
//! knows every instruction. Switches are branches, and the entry, calls and returns are [`Transfer`]s.
//!
//! What must hold:
//! - Blocks are walked so that definitions come before uses, so an operand has been rewritten when its user is.
//! - Whatever a rewrite emits is legalized at once, by the same code, so rewrites may use any operation on any type.
//!   Each must bring its instruction nearer to a pattern, since nothing else ends the recursion.
//! - A legal instruction stays where it is in the arena, and only its place in the block is written again. Any other
//!   becomes an alias of what replaces it.
//! - Only the block being written grows, at the end of `Function::order`. A rewrite may end it and start another.
//!
//! Start at `control`, which walks a block, and `rewrite`, which decides what becomes of each instruction.
//!
//! [`Transfer`]: crate::ir::Transfer

mod atomic;
mod build;
mod call;
mod chains;
mod control;
mod conversions;
mod copies;
mod direct;
mod divide;
mod expand;
mod guard;
mod halves;
mod hooks;
mod idioms;
mod inline;
mod integer;
mod invalidation;
mod legalizer;
mod memory;
mod native;
mod operand;
mod parts;
mod permutation;
mod picks;
mod products;
mod returns;
mod rewrite;
mod shuffle;
mod signatures;
mod simplify;
mod site;
mod stack;
mod stores;
mod strides;
mod structures;
mod switch;
mod vector;
mod wide;

use crate::environment::Environment;
use crate::error::Result;
use crate::ir::{BlockId, Function};
use legalizer::Legalizer;
use returns::Returns;
use signatures::Placements;

/// What the legalizer keeps from one function to the next.
#[derive(Default)]
pub(crate) struct Legalization {
    placements: Placements,
    returns: Returns,
}

impl Legalization {
    /// Legalizes the blocks of `order`, which lists the reachable ones, each after those that dominate it.
    pub fn run(&mut self, function: &mut Function, order: &[BlockId], environment: &Environment<'_>) -> Result<()> {
        self.returns.find(function, order);
        let mut legalizer = Legalizer::new(function, order, environment, &mut self.placements, &mut self.returns);
        for &block in order {
            legalizer.rewrite_block(block);
            if let Some(fault) = legalizer.fault {
                return Err(fault);
            }
        }
        Ok(())
    }
}
