//! Register allocation: a global plan, and one walk that carries it out.
//!
//! In goes machine IR in SSA form, whose operands are virtual registers with constraints. Out comes the same code on
//! real registers and slots, with `Copy`, `Spill` and `Reload` pseudo-instructions, and new blocks for the moves on
//! edges. Slots have no addresses yet: each says when it is live, and frame lowering packs them.
//!
//! # The steps
//!
//! 1. [`survey`] looks at each instruction once, and notes the [`lives`] of the values and the [`demands`] for
//!    particular registers. No later step but the walk reads the instructions outside loops.
//! 2. [`liveness`] finds where the values that leave their blocks are live.
//! 3. [`webs`] joins values that are copied into each other and never live together. A web has one slot.
//! 4. [`plan`] gives the hottest webs a *home* register each, and [`loops`] amends that for each loop. Outside loops,
//!    brief values that no call or fixed operand constrains are left to the walk.
//! 5. [`walk`] goes through the blocks in order, tracks what each register holds, and meets every constraint on the
//!    spot. A live range is thus split exactly where a call, a fixed operand or pressure demands it, with no queue of
//!    intervals. [`straight`] handles the instructions that need no move and [`assign`] all others, [`eviction`] finds
//!    them registers, [`recorded`] places what a stack map describes, [`inline`] the operands of assembly, and [`runs`]
//!    those that must be neighbours. [`entry`] chooses what the registers hold where blocks join.
//! 6. [`edges`] gives each edge the [`moves`] that make its two ends agree.
//! 7. [`stores`] replaces a value's stores by one at its definition, where that is cheaper.
//!
//! Each step works only on what the survey has listed for it. So a function of one block has no liveness, one without
//! loops a single pass of it, and straight code next to no plan.
//!
//! Under `--verify`, [`check`] then proves the result.
//!
//! # What must hold
//!
//! Of the input:
//!
//! - Each loop is a run of blocks, and a value's definition comes before its uses in the order of the blocks.
//! - Constants and undefined values have no definition. They have no live range either, and a constant is made
//!   again wherever a register must hold it.
//!
//! During the walk:
//!
//! - A value is in at most one register. A live value that is in none is in its web's slot, or can be made again.
//! - Two registers overlap if they share a unit, so all tests are on masks of units. That covers pairs.
//! - The plan is only advice. A bad home costs moves, and never makes the code wrong. So the thresholds of this
//!   folder decide speed and size alone.
//! - Nothing that the allocator inserts changes the flags, so it may insert anywhere.
//! - A value gets a reserved register only where an operand is fixed to it.
//! - A value whose class [lives in memory](crate::tables::RegisterClass::lives_in_memory) is in a register only on
//!   its way into or out of a fixed operand, or from one slot to another.

mod allocation;
mod assign;
pub(crate) mod check;
mod demands;
mod edges;
mod entry;
mod eviction;
mod facts;
mod file;
mod inline;
mod liveness;
mod lives;
mod loops;
mod moves;
mod occupancy;
mod parked;
mod plan;
mod position;
mod recorded;
mod registers;
mod runs;
mod spills;
mod stores;
mod straight;
mod survey;
mod traced;
mod walk;
mod webs;

pub(crate) use allocation::Allocation;
pub(crate) use demands::fixed_units;
