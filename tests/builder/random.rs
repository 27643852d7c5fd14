//! Random graphs of blocks over variables, with a collector that moves every object at every call.
//!
//! A reference is a number: its object in the low half, and in the high half the collections so far. So one that the
//! records have missed is stale when it is next shown to the host.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;

use fastrand::Rng;
use tablesmith::builder::Type::*;
use tablesmith::builder::{Binary, Compare, Function, Module, Signature, Value, Variable};
use tablesmith::jit::Jit;
use tablesmith::stackmap::Location;

use crate::control::update;
use crate::suite::{Result, call, define, host, verified, with};

const SEEDS: u64 = 60;
/// How many blocks a program runs.
const FUEL: i64 = 200;
/// What a collection adds to each reference.
const MOVE: i64 = 1 << 32;
/// The distance between objects, and that from an object to its derived pointers.
const OBJECT: i64 = 256;
const FIELD: i64 = 8;

/// Variables go by their index. The even ones hold numbers, and the odd ones references.
#[derive(Clone, Copy)]
enum Step {
    Copy {
        to: usize,
        from: usize,
    },
    /// Gives a variable a number, or a new object.
    Set(usize, i64),
    Show(usize),
    /// Shows a pointer into the object of a variable, which it has held across collections.
    ShowField(usize),
}

struct Block {
    steps: Vec<Step>,
    /// The digest so far chooses one.
    ways: Vec<usize>,
}

struct Program {
    variables: usize,
    blocks: Vec<Block>,
}

impl Program {
    fn new(rng: &mut Rng) -> Self {
        let pairs = *rng.choice(&[1, 3, 10, 80]).unwrap();
        let count = rng.usize(1..20);
        let step = |rng: &mut Rng| {
            let variable = rng.usize(..2 * pairs);
            match rng.u8(..10) {
                0..2 => Step::Copy { to: variable, from: 2 * rng.usize(..pairs) + variable % 2 },
                2..4 => Step::Set(variable, rng.i64(1..1000)),
                4 => Step::ShowField(variable | 1),
                _ => Step::Show(variable),
            }
        };
        let block = |index| {
            let steps = (0..rng.usize(..4 + pairs / 4)).map(|_| step(rng)).collect();
            let way = |rng: &mut Rng| if rng.bool() { (index + 1) % count } else { rng.usize(..count) };
            Block { steps, ways: (0..rng.usize(1..5)).map(|_| way(rng)).collect() }
        };
        Self { variables: 2 * pairs, blocks: (0..count).map(block).collect() }
    }

    /// The digest of all that it shows.
    fn interpret(&self) -> i64 {
        let mut values = vec![0; self.variables];
        let mut digest = 0;
        let mut block = &self.blocks[0];
        for _ in 0..FUEL {
            for &step in &block.steps {
                match step {
                    Step::Copy { to, from } => values[to] = values[from],
                    Step::Set(variable, number) => values[variable] = number * OBJECT,
                    Step::Show(variable) => digest = mix(digest, values[variable]),
                    Step::ShowField(variable) => digest = mix(digest, values[variable] + 2 * FIELD),
                }
            }
            digest = mix(digest, 0);
            block = &self.blocks[block.ways[digest as usize % block.ways.len()]];
        }
        digest
    }
}

fn mix(digest: i64, value: i64) -> i64 {
    ((digest ^ value) + 1).wrapping_mul(0x2545_f491_4f6c_dd1d) >> 20 & 0xfff_ffff
}

#[derive(Default)]
struct Host {
    jit: OnceCell<Jit>,
    digest: Cell<i64>,
    /// The high half of each reference that is up to date.
    moved: Cell<i64>,
    stale: Cell<u32>,
}

impl Host {
    fn check(&self, reference: i64) {
        let is_stale = reference >= OBJECT && reference & -MOVE != self.moved.get();
        self.stale.set(self.stale.get() + u32::from(is_stale));
    }
}

extern "C" fn show(host: &Host, value: i64, is_reference: i64) -> i64 {
    if is_reference != 0 {
        host.check(value);
    }
    host.digest.set(mix(host.digest.get(), value % MOVE));
    host.digest.get()
}

/// Moves all that the record of this id lists, and gives a new object.
extern "C" fn allocate(host: &Host, stack_pointer: *mut i64, id: u64, object: i64) -> i64 {
    let records = &host.jit.get().unwrap().stack_maps().functions[0].records;
    let record = records.iter().find(|record| record.id == id).unwrap();
    let slot = |location| match location {
        Location::Indirect { offset, .. } => Some(stack_pointer.wrapping_byte_offset(offset as isize)),
        _ => None,
    };
    let mut moving = BTreeSet::new();
    for pair in record.locations[3..].chunks(2) {
        // SAFETY: it is a slot of the caller's frame.
        if let Some(base) = slot(pair[0]).map(|base| unsafe { *base }).filter(|&base| base != 0) {
            host.check(base);
            assert_eq!(base % OBJECT, 0, "a base is an object");
            assert!(moving.insert(slot(pair[1]).unwrap()), "no pointer is listed twice");
        }
    }
    for pointer in moving {
        // SAFETY: as above.
        unsafe { *pointer += MOVE };
    }
    host.moved.set(host.moved.get() + MOVE);
    host.moved.get() + object
}

struct Compiler<'c, 'm> {
    f: &'c mut Function<'m>,
    host: Value,
    variables: Vec<Variable>,
    sites: u64,
}

impl Compiler<'_, '_> {
    fn show(&mut self, value: Value, is_reference: bool) -> Result<Value> {
        let [callee, is_reference] =
            [show as *const () as i64, is_reference.into()].map(|bits| self.f.constant(I64, bits));
        Ok(self.f.call_leaf(callee, &Signature::new(&[I64; 3], &[I64]), &[self.host, value, is_reference])?[0])
    }

    fn allocate(&mut self, object: i64) -> Result<Value> {
        self.sites += 1;
        let constants = [allocate as *const () as i64, self.sites as i64, object];
        let [callee, id, object] = constants.map(|bits| self.f.constant(I64, bits));
        let args = [self.host, self.f.stack_pointer()?, id, object];
        Ok(self.f.statepoint(self.sites, callee, &Signature::new(&[I64; 4], &[I64]), &args, &[])?[0])
    }

    fn step(&mut self, step: Step) -> Result {
        match step {
            Step::Copy { to, from } => {
                let value = self.f.read(self.variables[from])?;
                self.f.write(self.variables[to], value)
            }
            Step::Set(variable, number) => {
                let object = number * OBJECT;
                let value =
                    if variable.is_multiple_of(2) { self.f.constant(I64, object) } else { self.allocate(object)? };
                self.f.write(self.variables[variable], value)
            }
            Step::Show(variable) => {
                let value = self.f.read(self.variables[variable])?;
                self.show(value, variable % 2 == 1).map(drop)
            }
            Step::ShowField(variable) => self.show_field(variable),
        }
    }

    /// A cursor takes two turns of a loop, each with a collection.
    fn show_field(&mut self, variable: usize) -> Result {
        let object = self.f.read(self.variables[variable])?;
        let cursor = self.f.derived_variable(object)?;
        let [turn, done] = [self.f.block(&[I1]), self.f.block(&[])];
        let [no, yes] = [0, 1].map(|bit| self.f.constant(I1, bit));
        self.f.write(cursor, object)?;
        self.f.jump(turn, &[no])?;
        self.f.switch_to(turn)?;
        update(self.f, cursor, Binary::Add, FIELD)?;
        self.allocate(0)?;
        self.f.branch(self.f.param(turn, 0)?, (done, &[]), (turn, &[yes]))?;
        self.f.switch_to(done)?;
        let field = self.f.read(cursor)?;
        self.show(field, true).map(drop)
    }

    fn program(&mut self, program: &Program, fuel: Value) -> Result<Value> {
        let left = self.f.variable(I64);
        let blocks: Vec<_> = program.blocks.iter().map(|_| self.f.block(&[])).collect();
        let exit = self.f.block(&[I64]);
        self.f.write(left, fuel)?;
        self.f.jump(blocks[0], &[])?;
        // Last first, so that most reads are built before their writes.
        for (&block, Block { steps, ways }) in blocks.iter().zip(&program.blocks).rev() {
            self.f.switch_to(block)?;
            steps.iter().try_for_each(|&step| self.step(step))?;
            let zero = self.f.constant(I64, 0);
            let digest = self.show(zero, false)?;
            let after = update(self.f, left, Binary::Sub, 1)?;
            let is_spent = self.f.compare(Compare::Eq, after, zero)?;
            let onward = self.f.block(&[]);
            self.f.branch(is_spent, (exit, &[digest]), (onward, &[]))?;
            self.f.switch_to(onward)?;
            let way = with(self.f, Binary::Urem, digest, ways.len() as i64)?;
            let cases: Vec<_> = (1..).zip(&ways[1..]).map(|(case, &way)| (case, blocks[way])).collect();
            self.f.switch(way, &cases, blocks[ways[0]])?;
        }
        self.f.switch_to(exit)?;
        self.f.param(exit, 0)
    }
}

#[test]
fn random_programs_agree_with_an_interpreter() -> Result {
    let seeds = std::env::var("SEEDS").map_or(SEEDS, |seeds| seeds.parse().expect("it is a number"));
    for seed in 0..seeds {
        let program = Program::new(&mut Rng::with_seed(seed));
        let mut module = Module::new(host());
        define(&mut module, "f", |f, host, fuel| {
            let declare = |index: usize| if index.is_multiple_of(2) { f.variable(I64) } else { f.reference_variable() };
            let variables = (0..program.variables).map(declare).collect();
            Compiler { f, host, variables, sites: 0 }.program(&program, fuel)
        })?;
        let host = Host::default();
        let jit = module.load(&verified(), &|_| None)?;
        let digest = call(host.jit.get_or_init(|| jit), "f", &raw const host as i64, FUEL);
        assert_eq!((digest, host.stale.get()), (program.interpret(), 0), "seed {seed}");
    }
    Ok(())
}
