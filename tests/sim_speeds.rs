//! The simulator on single instructions and on random runs of them: it finds a meaning for the bytes of
//! every instruction that has one, and compiled code does just what the evaluator does.

#[path = "sim/instructions.rs"]
mod instructions;

use std::collections::BTreeMap;

use fastrand::Rng;
use instructions::{encodings, meant};
use tablesmith::sim::{Cause, Fault, Options, Simulator, Streams};
use tablesmith::tables::Tables;
use tablesmith::{TARGETS, Target};
use tablesmith_isa::reverse::Effort;

/// Data lies from 0, so that small numbers are addresses. It has several pages, which an access may straddle.
const DATA_SIZE: u64 = 0x4000;
/// Code is put just below this, so a program that runs through it stops there.
const CODE_END: u64 = 0x9000;
const CODE_SIZE: u64 = 0x1000;
/// Enough that compiled code is used. Only a jump back runs so many.
const FUEL: u64 = 1500;

/// An executable with a segment for data and one for code, both of zeros.
fn empty_program(target: &Tables) -> Vec<u8> {
    let machine = &target.machine;
    let word = usize::from(machine.address_size).max(4);
    let is_wide = word == 8;
    let header = 28 + 3 * word as u64;
    let mut fields =
        vec![(2, 2), (2, machine.object.machine.into()), (4, 1), (word, 0), (word, header + 12), (word, 0)];
    fields.extend([(4, 0), (2, header + 12), (2, 8 + 6 * word as u64), (2, 2), (2, 0), (2, 0), (2, 0)]);
    for (address, size, rights) in [(0, DATA_SIZE, 6), (CODE_END - CODE_SIZE, CODE_SIZE, 5)] {
        fields.push((4, 1));
        fields.extend(is_wide.then_some((4, rights)));
        fields.extend([0, address, address, 0, size].map(|value| (word, value)));
        fields.extend((!is_wide).then_some((4, rights)));
        fields.push((word, 1));
    }
    let order = if machine.data_order == tablesmith::tables::ByteOrder::Little { 1 } else { 2 };
    let mut bytes = [&b"\x7fELF"[..], &[1 + u8::from(is_wide), order, 1], &[0; 9]].concat();
    fields.into_iter().for_each(|(size, value)| machine.data_order.append(&mut bytes, value, size));
    bytes
}

fn simulator(target: &'static Target, compiles: bool) -> Simulator<'static> {
    let mut options = Options::default();
    options.host = TARGETS.iter().copied().find(|target| compiles && target.is_host());
    options.hot_after = 0;
    Simulator::new(&[target], &empty_program(&target.tables), &options, Streams::default()).unwrap()
}

/// Puts code in its place, and gives its address.
fn place(simulator: &mut Simulator<'_>, code: &[u8]) -> u64 {
    let start = CODE_END - code.len() as u64;
    simulator.memory_mut(start, code.len() as u64).unwrap().copy_from_slice(code);
    start
}

fn run_from(simulator: &mut Simulator<'_>, start: u64, slots: &[u64]) -> Fault {
    simulator.set_slots(slots);
    simulator.set_counter(start);
    simulator.allow(FUEL);
    simulator.run().expect_err("nothing calls the host")
}

/// A number that is an address of data, or at an edge of integers or of floats, or any.
fn draw(rng: &mut Rng, are_addresses: bool) -> u64 {
    #[rustfmt::skip]
    const FLOATS: [f64; 14] = [
        0.0, 1.0, 0.1, 1.5, 2.5, 3e9, 9.3e18, 1e-160, 1e-40, 3e38, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN,
    ];
    let float = FLOATS[rng.usize(..FLOATS.len())] * if rng.bool() { 1.0 } else { -1.0 };
    let nudge = [0, 0, 1, u64::MAX][rng.usize(..4)];
    match rng.u8(..7) {
        _ if are_addresses => rng.u64(..DATA_SIZE / 4) & [!15, !15, !15, !0][rng.usize(..4)],
        0 => rng.i64(-2..70) as u64,
        1 => (1_u64 << [7, 15, 31, 32, 63][rng.usize(..5)]).wrapping_add(nudge),
        2 => (DATA_SIZE / 4 * rng.u64(..=4)).wrapping_sub(rng.u64(..24)),
        3 => float.to_bits().wrapping_add(nudge),
        4 => u64::from((float as f32).to_bits()).wrapping_add(nudge) | u64::MAX << 32,
        _ => rng.u64(..),
    }
}

/// Both speeds for one target.
struct Pair {
    both: [Simulator<'static>; 2],
    rng: Rng,
    /// How many instructions each has evaluated.
    evaluated: [u64; 2],
}

impl Pair {
    fn new(target: &'static Target) -> Self {
        let seed = std::env::var("TABLESMITH_SEED").map_or(1, |seed| seed.parse().expect("a number"));
        let mut pair = Self {
            both: [false, true].map(|compiles| simulator(target, compiles)),
            rng: Rng::with_seed(seed),
            evaluated: [0; 2],
        };
        let data: Vec<_> = (0..DATA_SIZE / 8).flat_map(|_| draw(&mut pair.rng, false).to_le_bytes()).collect();
        pair.both.iter_mut().for_each(|each| each.memory_mut(0, DATA_SIZE).unwrap().copy_from_slice(&data));
        pair
    }

    /// Runs some code from several states.
    fn compare(&mut self, code: &[u8], states: usize) {
        let [start, _] = self.both.each_mut().map(|each| place(each, code));
        let count = self.both[0].slots().count();
        for state in 0..states {
            let slots: Vec<_> = (0..count).map(|_| draw(&mut self.rng, state % 3 == 0)).collect();
            let [stop, other_stop] = self.both.each_mut().map(|each| run_from(each, start, &slots));
            let [slow, fast] = &self.both;
            let context = || format!("{} on {code:02x?}, which stops since {stop}", slow.target().name());
            assert_eq!(stop, other_stop, "{}", context());
            // Where a fault cuts a run short, flags that nothing would have read may be stale.
            let is_whole = stop.address == CODE_END;
            for ((slow, fast), before) in slow.slots().zip(fast.slots()).zip(&slots) {
                assert!(
                    slow == fast || slow.1 == 1 && !is_whole,
                    "{slow:x?}, not {fast:x?}, from {before:#x}: {}",
                    context()
                );
            }
            assert!(slow.memory(0, DATA_SIZE) == fast.memory(0, DATA_SIZE), "memory differs: {}", context());
        }
        self.evaluated.iter_mut().zip(&self.both).for_each(|(count, each)| *count += each.evaluated());
    }

    /// Else the comparisons would say nothing.
    fn check_that_it_compiled(&self) {
        let [slow, fast] = self.evaluated;
        assert!(fast < slow, "the fast speed has evaluated {fast} of {slow} instructions");
    }
}

#[test]
fn the_bytes_of_each_meaning_decode_to_one() {
    let mut lacks = BTreeMap::new();
    let mut rng = Rng::with_seed(1);
    for &target in TARGETS {
        let tables = &target.tables;
        let mut simulator = simulator(target, false);
        let slots = vec![DATA_SIZE / 8; simulator.slots().count()];
        for opcode in meant(tables) {
            for code in rng.choose_multiple(encodings(tables, opcode, Effort::Thorough), 8) {
                let start = place(&mut simulator, &code);
                let stop = run_from(&mut simulator, start, &slots);
                // With so few addresses, a jump may well land on the instruction's own operand.
                let is_own = stop.address == start || stop.address > start && tables.machine.address_size > 2;
                if matches!(stop.cause, Cause::Meaningless(_) | Cause::Unknown) && is_own {
                    lacks.insert((target.name(), tables.instruction(opcode).name), format!("{code:02x?}: {stop}"));
                }
            }
        }
    }
    assert!(lacks.is_empty(), "{lacks:#?}");
}

#[test]
fn the_speeds_agree_on_each_instruction() {
    for &target in TARGETS {
        let mut pair = Pair::new(target);
        for opcode in meant(&target.tables) {
            let all = encodings(&target.tables, opcode, Effort::Quick);
            for code in pair.rng.choose_multiple(all, 2) {
                pair.compare(&code, 12);
            }
        }
        pair.check_that_it_compiled();
    }
}

#[test]
fn the_speeds_agree_on_runs_of_instructions() {
    for &target in TARGETS {
        let mut pair = Pair::new(target);
        let all = meant(&target.tables).into_iter().map(|opcode| encodings(&target.tables, opcode, Effort::Quick));
        let all: Vec<_> = all.filter(|encodings| !encodings.is_empty()).collect();
        for _ in 0..200 {
            let rng = &mut pair.rng;
            let code: Vec<_> =
                (0..16).flat_map(|_| rng.choice(rng.clone().choice(&all).unwrap()).unwrap().clone()).collect();
            pair.compare(&code, 6);
        }
        pair.check_that_it_compiled();
    }
}
