//! Chooses the tests. Each is compiled alone first, which tells what it uses and whether it compiles.

use crate::branches::{self, Course, Layout};
use crate::calls::{self, Foreign};
use crate::catalog::{Catalog, ItemId, Kind};
use crate::operations::{self, Variant};
use crate::room::Room;
use crate::settings::Settings;
use crate::test::Test;
use crate::{control, features, frames, library, mixtures, program};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use tablesmith_backend::tables::tree::Shape;
use tablesmith_backend::tables::{Statement, Upper};

/// How often to try for a pattern that others hide for most constants.
const MAX_ATTEMPTS: usize = 48;
/// Beyond this a test is costly, and one branch stands for all that have the same range.
const LONG_BRANCH: u32 = 8 << 10;
/// Beyond this a test is very costly, and a branch that has a meaning is left to its probes.
const PROBED_BRANCH: u32 = 64 << 10;
/// No test crosses more code than this.
const LONGEST_BRANCH: u32 = 1 << 20;

/// How many additions short of a limit a branch is tried. Its own code is in the distance too, and of no known size.
const MARGINS: &[usize] = &[1, 2, 4, 8];
/// A long branch gets one, which is wide enough for any such code.
const LONG_MARGINS: &[usize] = &[16];
/// The fewest additions that a branch crosses.
const SHORTEST: usize = 2;
/// The size of an addition is the mean of so many.
const SAMPLE_ADDITIONS: usize = 256;
/// Its size in bytes, if it cannot be measured.
const USUAL_ADDITION: usize = 4;
/// The verifiers are slow on more bytes of IR than this, and a long branch's additions tell them nothing new.
const MAX_VERIFIED: usize = 1 << 16;

/// A pattern for a bare constant is tried on all its edges up to this many, since each may take other instructions.
const MAX_LONE_CONSTANTS: usize = 128;
/// A constant within a tree is tried at both ends, and at a few places between.
const MIN_CONSTANTS: usize = 2;
const MAX_CONSTANTS: usize = 6;
/// The variants for what is drawn at random: a pooled constant, an address, or each form under a plain access.
const DRAWS: usize = 3;
/// A plain access has the operation, the address and at most a value.
const PLAIN_ACCESS_NODES: usize = 3;
/// A pattern is tried once with inputs that die in it, and once with inputs that live on.
const PATTERN_VARIANTS: usize = 2;
/// The first variant that takes neither end of its constants, nor keeps its inputs alive.
const ORDINARY_VARIANT: usize = 2;

/// LLVM's number for C's convention.
const C_CONVENTION: u32 = 0;
/// The random signatures for C's convention, which all programs depend on.
const C_SIGNATURES: usize = 120;
/// Those for any other convention, and for each way round with another compiler.
const OTHER_SIGNATURES: usize = 30;

/// What one job, or all of them, came to.
#[derive(Default)]
pub struct Plan {
    pub tests: Vec<Test>,
    /// Tests that made the compiler fail, each with its message.
    pub broken: Vec<(Test, String)>,
    /// Why an item may have no test.
    pub excuses: BTreeMap<ItemId, String>,
}

/// A share of the planning, which needs no other.
#[derive(Clone, Copy)]
pub enum Job {
    Trees(ItemId),
    /// For a library call whose function the linker lacks.
    StandIn(ItemId),
    Convention(usize),
    Frames,
    Control,
    Branches,
    Mixtures,
}

struct Planner<'a> {
    catalog: &'a Catalog,
    settings: &'a Settings,
    rng: Rng,
    plan: Plan,
}

/// A conditional branch that compiles, and so can be stretched to try the instructions that it uses.
struct ShortBranch {
    pattern: ItemId,
    course: Course,
    uses: BTreeSet<ItemId>,
}

/// The jobs that can reach an item whose line holds `only`.
pub fn jobs(catalog: &Catalog, only: Option<&str>) -> Vec<Job> {
    let any = |kinds: &[Kind]| kinds.iter().any(|&kind| catalog.wanted(kind, only).next().is_some());
    let kinds = [Kind::Pattern, Kind::Expansion, Kind::LibraryCall];
    let trees = kinds.into_iter().flat_map(|kind| catalog.wanted(kind, only)).map(Job::Trees);
    let conventions = (0..catalog.tables().conventions.len()).map(Job::Convention).filter(|_| any(&[Kind::Rule]));
    let others = [
        (Job::Branches, any(&[Kind::BranchRange])),
        (Job::Frames, any(&[Kind::FrameCase, Kind::Move])),
        (Job::Control, any(&[Kind::Pattern])),
        (Job::Mixtures, only.is_none()),
    ];
    others.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(job, _)| job).chain(conventions).chain(trees).collect()
}

impl Job {
    pub fn plan(self, catalog: &Catalog, settings: &Settings) -> Plan {
        let target = catalog.tables();
        // A job's tests do not depend on which other jobs there are.
        let own = if let Self::Trees(own) | Self::StandIn(own) | Self::Convention(own) = self { own } else { 0 };
        let rng = Rng::with_seed(settings.seed.rotate_left(32) ^ own as u64);
        let mut planner = Planner { catalog, settings, rng, plan: Plan::default() };
        let tests = match self {
            Self::Trees(item) => planner.trees(item),
            Self::StandIn(item) => library::with_stand_in(catalog, item, &mut planner.rng).into_iter().collect(),
            Self::Convention(index) => planner.convention(index),
            Self::Branches => planner.branches(),
            Self::Frames => frames::tests(target, Room::of(target).limit(settings.stack), &mut planner.rng),
            Self::Mixtures => {
                // Every other one has all features, under which moves and spills may be other instructions.
                let sets = [target.features, features::all(target)].into_iter().cycle();
                let tests = mixtures::tests(target, &mut planner.rng).into_iter().zip(sets);
                tests.map(|(test, features)| test.with_features(target, features)).collect()
            }
            Self::Control => control::tests(target, settings.thread_locals, &mut planner.rng),
        };
        let is_compiled = matches!(self, Self::Trees(_) | Self::Branches);
        let tests = tests.into_iter().filter_map(|test| if is_compiled { Some(test) } else { planner.compile(test) });
        Plan { tests: tests.collect(), ..planner.plan }
    }
}

impl Planner<'_> {
    /// The test with what it uses, if it compiles. Otherwise the plan notes why not.
    fn compile(&mut self, mut test: Test) -> Option<Test> {
        let is_small = test.code.len() < MAX_VERIFIED;
        match program::compile(self.catalog, &program::module(&[&test]), is_small) {
            Ok(compiled) => {
                test.needs = compiled.needs();
                test.code_size = compiled.code_size() as usize;
                test.uses.extend(compiled.uses);
                test.note_replacements(self.catalog);
                return Some(test);
            }
            Err(message) if message.starts_with("internal error") && !self.catalog.tables().is_incomplete => {
                test.uses.extend(test.subject);
                self.plan.broken.push((test, message));
            }
            Err(message) => {
                if let Some(item) = test.subject {
                    self.plan.excuses.insert(item, format!("refused: {message}"));
                }
            }
        }
        None
    }

    /// How many variants an item's trees need between them.
    fn variants(&self, id: ItemId) -> usize {
        let item = &self.catalog.items[id];
        let Some(tree) = item.trees.first() else { return 0 };
        let nodes = tree.walk();
        let is_plain_access = matches!(tree.op(), "load" | "store") && nodes.len() <= PLAIN_ACCESS_NODES;
        let wanted = nodes.iter().map(|node| match node.shape {
            Shape::Imm(imm) if nodes.len() == 1 => self.catalog.constants(imm).len().min(MAX_LONE_CONSTANTS),
            Shape::Imm(imm) => self.catalog.constants(imm).len().clamp(MIN_CONSTANTS, MAX_CONSTANTS),
            Shape::Address(mode) if is_plain_access => DRAWS * self.catalog.forms[mode].len(),
            Shape::Pooled | Shape::Address(_) => DRAWS,
            _ if item.kind == Kind::Pattern => PATTERN_VARIANTS,
            _ => 1,
        });
        wanted.max().unwrap_or(1).max(item.trees.len())
    }

    fn trees(&mut self, id: ItemId) -> Vec<Test> {
        let catalog = self.catalog;
        let item = &catalog.items[id];
        let wanted = self.variants(id);
        let body = catalog.tables().examples.patterns.get(id).map_or(&[][..], |pattern| pattern.0.body);
        let extends = |opcode| catalog.tables().instruction(opcode).upper != Upper::Unknown;
        let checks_upper_bits =
            body.iter().any(|statement| matches!(*statement, Statement::Inst(opcode, _) if extends(opcode)));
        let mut tests = Vec::new();
        let mut is_reached = false;
        let mut seen = BTreeSet::new();
        let target = catalog.tables();
        let for_replacements = features::for_replacements(target, body);
        let typings = item.trees.iter().zip(&item.features).rev();
        for (number, (tree, &features)) in typings.cycle().enumerate().take(wanted + MAX_ATTEMPTS) {
            if number >= wanted && is_reached {
                break;
            }
            let variant = Variant { number, checks_upper_bits: checks_upper_bits && number != 1, layout: None };
            let test = match library::takes_address(tree) {
                true => library::test(target, id, tree, &mut self.rng),
                false => operations::test(catalog, id, tree, variant, &mut self.rng),
            };
            let Some(test) = test else { continue };
            if !seen.insert(test.code.clone()) {
                continue;
            }
            if number == 0 && !features.has_all(for_replacements) {
                let replaced = test.clone().with_features(target, features.or(for_replacements));
                tests.extend(self.compile(replaced));
            }
            let Some(mut test) = self.compile(test.with_features(target, features)) else { continue };
            // The engines do not report library calls, but the object shows them.
            if item.function.is_some_and(|function| test.needs.contains(function)) {
                test.uses.insert(id);
            }
            let reaches = test.uses.contains(&id);
            is_reached |= reaches;
            if reaches || number < wanted {
                tests.push(test);
            }
        }
        let excuse = if seen.is_empty() { "no test can be made of it" } else { "its tests compile to something else" };
        self.plan.excuses.entry(id).or_insert_with(|| excuse.to_owned());
        tests
    }

    fn convention(&mut self, index: usize) -> Vec<Test> {
        let target = self.catalog.tables();
        let rng = &mut self.rng;
        let convention = &target.conventions[index];
        let is_c = convention.number == C_CONVENTION;
        let count = if is_c { C_SIGNATURES } else { OTHER_SIGNATURES };
        let mut tests: Vec<_> = (0..count).map(|_| calls::test(target, convention, Foreign::Neither, rng)).collect();
        if is_c {
            tests.extend(
                [false, true].into_iter().filter_map(|is_full| calls::variadic(target, convention, is_full, rng)),
            );
            let halves = [Foreign::Caller, Foreign::Callee].repeat(if self.settings.compiler.is_some() {
                OTHER_SIGNATURES
            } else {
                0
            });
            tests.extend(halves.into_iter().map(|foreign| calls::test(target, convention, foreign, rng)));
        }
        tests
    }

    fn branch(&mut self, pattern: ItemId, course: Course, length: usize) -> Option<Test> {
        let variant =
            Variant { number: ORDINARY_VARIANT, layout: Some(Layout { course, length }), ..Variant::default() };
        // The same constants at every length keep the same instruction.
        let item = &self.catalog.items[pattern];
        let tree = item.trees.last()?;
        let mut test = operations::test(self.catalog, pattern, tree, variant, &mut self.rng.clone())?;
        test.title += &format!(", which {} {length} additions", format!("{course:?}").to_lowercase());
        Some(test.with_features(self.catalog.tables(), *item.features.last()?))
    }

    fn short_branches(&mut self) -> Vec<ShortBranch> {
        let catalog = self.catalog;
        let is_branch = |&id: &ItemId| catalog.items[id].trees.first().is_some_and(|tree| tree.op() == "brcond");
        let mut short = Vec::new();
        for pattern in catalog.of_kind(Kind::Pattern).filter(is_branch) {
            for course in [Course::Chooses, Course::Skips, Course::Enters] {
                if let Some(test) = self.branch(pattern, course, SHORTEST).and_then(|test| self.compile(test)) {
                    short.push(ShortBranch { pattern, course, uses: test.uses });
                }
            }
        }
        short
    }

    /// The bytes of one of the additions that branches cross.
    fn addition_size(&mut self, pattern: ItemId) -> Option<usize> {
        let mut size = |length| {
            let test = self.branch(pattern, Course::Skips, length)?;
            let compiled = program::compile(self.catalog, &program::module(&[&test]), false).ok()?;
            Some(compiled.code_size() as usize)
        };
        let small = size(SHORTEST)?;
        let large = size(SHORTEST + SAMPLE_ADDITIONS)?;
        Some((large.saturating_sub(small) / SAMPLE_ADDITIONS).max(1))
    }

    /// Tests of each range of each branch instruction.
    fn branches(&mut self) -> Vec<Test> {
        let catalog = self.catalog;
        let short = self.short_branches();
        let Some(first) = short.first() else { return Vec::new() };
        let addition = self.addition_size(first.pattern).unwrap_or(USUAL_ADDITION);

        let mut tests = Vec::new();
        let mut tried = BTreeSet::new();
        for (opcode, instruction) in catalog.instructions.iter().enumerate() {
            // Only a choice between two stretches makes the unconditional jump cross one.
            let is_jump = opcode == usize::from(catalog.tables().machine.jump.0);
            let user = short.iter().find(|branch| {
                branch.uses.contains(&instruction.item) && is_jump == (branch.course == Course::Chooses)
            });
            let has_meaning = catalog.meanings.iter().any(|each| usize::from(each.opcode.0) == opcode);
            let longest = if has_meaning { PROBED_BRANCH } else { LONGEST_BRANCH };
            let loads_from_island = catalog.tables().machine.instructions[opcode].label_page_bits().is_some();
            for &(limit, range) in &instruction.ranges {
                let excuse = match user {
                    _ if limit > Room::of(self.catalog.tables()).limit(self.settings.code_size) => {
                        "it is beyond `--code-size`"
                    }
                    _ if limit > longest => "so long a branch is only probed, which takes a `Does`",
                    _ if loads_from_island => {
                        let test =
                            branches::far_from_island(catalog.tables(), 2 * limit as usize / addition, &mut self.rng);
                        tests.extend(self.compile(test));
                        "no constant is loaded by it over a long way"
                    }
                    None => "no conditional branch uses it over a long way",
                    Some(_) if limit > LONG_BRANCH && !tried.insert((limit, is_jump)) => {
                        "another branch of this range is tried"
                    }
                    Some(user) => {
                        tests.extend(self.round_limit(user, limit, addition));
                        "its tests compile to something else"
                    }
                };
                self.plan.excuses.insert(range, excuse.to_owned());
            }
        }
        tests
    }

    /// A branch just within and just beyond a limit, forwards and backwards.
    fn round_limit(&mut self, user: &ShortBranch, limit: u32, addition: usize) -> Vec<Test> {
        let at_limit = limit as usize / addition;
        let is_long = limit > LONG_BRANCH;
        let margins = if is_long { LONG_MARGINS } else { MARGINS };
        let within = margins.iter().map(|margin| at_limit.saturating_sub(*margin).max(SHORTEST));
        let mut tests = Vec::new();
        for length in within.chain([at_limit + 1]) {
            let goes_back = user.course != Course::Chooses && (!is_long || length < at_limit);
            let courses: &[Course] = if goes_back { &[user.course, Course::Repeats] } else { &[user.course] };
            for &course in courses {
                tests.extend(self.branch(user.pattern, course, length).and_then(|test| self.compile(test)));
            }
        }
        tests
    }
}
