//! Chooses the tests. Each is compiled alone first, which tells what it uses and whether it compiles.

use super::branches::{Course, Layout};
use super::calls::{self, Foreign};
use super::catalog::{Catalog, ItemId, Kind};
use super::operations::{self, Variant};
use super::test::Test;
use super::{Settings, control, frames, mixtures, program};
use crate::tables::tree::Shape;
use crate::tables::{MachineOp, Upper};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

/// How often to try for a pattern that others hide for most constants.
const MAX_ATTEMPTS: usize = 48;
/// Beyond this a test is costly, and one branch stands for all that have the same range.
const LONG_BRANCH: u32 = 8 << 10;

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

pub fn jobs(catalog: &Catalog, only: Option<&str>) -> Vec<Job> {
    let is_wanted = |kind: Kind, id: ItemId| {
        let item = &catalog.items[id];
        item.kind == kind && only.is_none_or(|text| item.to_string().contains(text))
    };
    let any = |kinds: &[Kind]| (0..catalog.items.len()).any(|id| kinds.iter().any(|&kind| is_wanted(kind, id)));
    let trees = [Kind::Pattern, Kind::Expansion, Kind::LibraryCall]
        .into_iter()
        .flat_map(|kind| (0..catalog.items.len()).filter(move |&id| is_wanted(kind, id)).map(Job::Trees));
    let conventions = (0..catalog.tables().conventions.len()).map(Job::Convention).filter(|_| any(&[Kind::Rule]));
    let others = [
        (Job::Branches, any(&[Kind::BranchRange])),
        (Job::Frames, any(&[Kind::FrameCase, Kind::Move])),
        (Job::Control, any(&[Kind::Pattern])),
        (Job::Mixtures, only.is_none()),
    ];
    others.into_iter().filter(|other| other.1).map(|other| other.0).chain(conventions).chain(trees).collect()
}

impl Job {
    pub fn plan(self, catalog: &Catalog, settings: &Settings) -> Plan {
        let (target, own) =
            (catalog.tables(), if let Self::Trees(own) | Self::Convention(own) = self { own } else { 0 });
        let rng = Rng::with_seed(settings.seed.rotate_left(32) ^ own as u64);
        let mut planner = Planner { catalog, settings, rng, plan: Plan::default() };
        let tests = match self {
            Self::Trees(item) => planner.trees(item),
            Self::Convention(index) => planner.convention(index),
            Self::Branches => planner.branches(),
            Self::Frames => frames::tests(target, settings.stack, &mut planner.rng),
            Self::Mixtures => mixtures::tests(target, &mut planner.rng),
            Self::Control => control::tests(target, settings.thread_locals, &mut planner.rng),
        };
        let is_compiled = matches!(self, Self::Trees(_) | Self::Branches);
        let tests = tests.into_iter().filter_map(|test| if is_compiled { Some(test) } else { planner.compile(test) });
        Plan { tests: tests.collect(), ..planner.plan }
    }
}

impl Planner<'_> {
    fn compile(&mut self, mut test: Test) -> Option<Test> {
        let is_small = test.code.len() < 1 << 16;
        match program::compile(self.catalog, &program::module(&[&test]), is_small) {
            Ok(compiled) => {
                test.needs = compiled.needs();
                test.uses.extend(compiled.uses);
                return Some(test);
            }
            Err(message) if message.starts_with("internal error") && !self.catalog.tables().is_incomplete => {
                test.uses.extend(test.subject);
                self.plan.broken.push((test, message));
            }
            Err(message) => self.plan.excuses.extend(test.subject.map(|item| (item, format!("refused: {message}")))),
        }
        None
    }

    /// How many variants an item's trees need between them.
    fn variants(&self, id: ItemId) -> usize {
        let item = &self.catalog.items[id];
        let Some(tree) = item.trees.first() else { return 0 };
        let (nodes, is_plain_access) = (tree.walk(), matches!(tree.op(), "load" | "store"));
        let wanted = nodes.iter().map(|node| match node.shape {
            Shape::Imm(imm) if nodes.len() == 1 => self.catalog.constants[imm].len().min(128),
            Shape::Imm(imm) => self.catalog.constants[imm].len().clamp(2, 6),
            Shape::Address(mode) if is_plain_access && nodes.len() <= 3 => 3 * self.catalog.forms[mode].len(),
            Shape::Pooled | Shape::Address(_) => 3,
            _ if item.kind == Kind::Pattern => 2,
            _ => 1,
        });
        wanted.max().unwrap_or(1).max(item.trees.len())
    }

    fn trees(&mut self, id: ItemId) -> Vec<Test> {
        let (catalog, item, wanted) = (self.catalog, &self.catalog.items[id], self.variants(id));
        let body = catalog.tables().examples.patterns.get(id).map_or(&[][..], |pattern| pattern.0.body);
        let checks_upper_bits = body.iter().any(|template| {
            matches!(template.0, MachineOp::Inst(opcode) if catalog.tables().instruction(opcode).upper != Upper::Unknown)
        });
        let (mut tests, mut is_reached, mut seen) = (Vec::new(), false, BTreeSet::new());
        for (number, tree) in item.trees.iter().rev().cycle().enumerate().take(wanted + MAX_ATTEMPTS) {
            if number >= wanted && is_reached {
                break;
            }
            let variant = Variant { number, checks_upper_bits: checks_upper_bits && number != 1, layout: None };
            let Some(test) = operations::test(catalog, id, tree, variant, &mut self.rng) else { continue };
            let Some(mut test) = seen.insert(test.code.clone()).then(|| self.compile(test)).flatten() else { continue };
            test.uses.extend((item.kind == Kind::LibraryCall && !test.needs.is_empty()).then_some(id));
            let reaches = test.uses.contains(&id);
            is_reached |= reaches;
            tests.extend((reaches || number < wanted).then_some(test));
        }
        let excuse = if seen.is_empty() { "no test can be made of it" } else { "its tests compile to something else" };
        self.plan.excuses.entry(id).or_insert_with(|| excuse.to_owned());
        tests
    }

    fn convention(&mut self, index: usize) -> Vec<Test> {
        let (target, rng) = (self.catalog.tables(), &mut self.rng);
        let convention = &target.conventions[index];
        let count = if convention.number == 0 { 120 } else { 30 };
        let mut tests: Vec<_> = (0..count).map(|_| calls::test(target, convention, Foreign::Neither, rng)).collect();
        if convention.number == 0 {
            tests.extend(
                [false, true].into_iter().filter_map(|is_full| calls::variadic(target, convention, is_full, rng)),
            );
            let halves =
                [Foreign::Caller, Foreign::Callee].repeat(if self.settings.compiler.is_some() { 30 } else { 0 });
            tests.extend(halves.into_iter().map(|foreign| calls::test(target, convention, foreign, rng)));
        }
        tests
    }

    fn branch(&mut self, pattern: ItemId, course: Course, length: usize) -> Option<Test> {
        let variant = Variant { number: 2, layout: Some(Layout { course, length }), ..Variant::default() };
        // The same constants at every length keep the same instruction.
        let tree = self.catalog.items[pattern].trees.last()?;
        let mut test = operations::test(self.catalog, pattern, tree, variant, &mut self.rng.clone())?;
        test.title += &format!(", which {} {length} additions", format!("{course:?}").to_lowercase());
        Some(test)
    }

    /// Branches just within and just beyond each limit, forwards and backwards.
    fn branches(&mut self) -> Vec<Test> {
        const SAMPLE: usize = 256;
        let catalog = self.catalog;
        let is_branch = |&id: &ItemId| catalog.items[id].trees.first().is_some_and(|tree| tree.op() == "brcond");
        let mut short = Vec::new();
        for pattern in catalog.of_kind(Kind::Pattern).filter(is_branch) {
            for course in [Course::Chooses, Course::Skips, Course::Enters] {
                let test = self.branch(pattern, course, 2).and_then(|test| self.compile(test));
                short.extend(test.map(|test| (pattern, course, test.uses)));
            }
        }
        let Some(&(first, ..)) = short.first() else { return Vec::new() };
        let [small, large] = [2, 2 + SAMPLE].map(|length| {
            let test = self.branch(first, Course::Skips, length)?;
            program::compile(catalog, &program::module(&[&test]), false).ok().map(|compiled| compiled.code_size())
        });
        let addition =
            large.zip(small).map_or(4, |(large, small)| (large.saturating_sub(small) as usize / SAMPLE).max(1));

        let (mut tests, mut tried) = (Vec::new(), BTreeSet::new());
        for (opcode, (instruction, ranges)) in catalog.instructions.iter().enumerate() {
            let is_jump = opcode == usize::from(catalog.tables().jump.0);
            let user = short
                .iter()
                .find(|(_, course, uses)| uses.contains(instruction) && is_jump == (*course == Course::Chooses));
            for &(limit, range) in ranges {
                let excuse = match user {
                    _ if limit > self.settings.code_size => "it is beyond `--code-size`",
                    None => "no conditional branch uses it over a long way",
                    Some(_) if limit > LONG_BRANCH && !tried.insert((limit, is_jump)) => {
                        "another branch of this range is tried"
                    }
                    Some(&(pattern, course, _)) => {
                        let at_limit = limit as usize / addition;
                        let steps: &[usize] = if limit > LONG_BRANCH { &[16] } else { &[1, 2, 4, 8] };
                        let lengths =
                            steps.iter().map(|step| at_limit.saturating_sub(*step).max(2)).chain([at_limit + 1]);
                        let courses = lengths.flat_map(|length| [(course, length), (Course::Repeats, length)]);
                        let wanted = courses.filter(|&(course, length)| {
                            course != Course::Repeats || !is_jump && (limit <= LONG_BRANCH || length < at_limit)
                        });
                        for (course, length) in wanted {
                            tests.extend(self.branch(pattern, course, length).and_then(|test| self.compile(test)));
                        }
                        "its tests compile to something else"
                    }
                };
                self.plan.excuses.insert(range, excuse.to_owned());
            }
        }
        tests
    }
}
