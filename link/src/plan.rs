//! Makes the output sections, and finds a place for the orphans that no script names.

use crate::elf::*;
use crate::error::{Error, Result};
use crate::limits::MAX_OUTPUTS;
use crate::outputs::{Output, Part};
use crate::program::{Program, SectionId};
use crate::script::syntax::{OutputKind, OutputRule, Script, Statement};
use crate::select::Selected;
use rustc_hash::FxHashMap;

pub enum Step<'d> {
    Statement(&'d Statement),
    /// By its index.
    Output(usize),
}

pub struct Plan<'d> {
    /// In the order of their steps.
    pub outputs: Vec<Output<'d>>,
    pub steps: Vec<Step<'d>>,
}

/// The kinds of section that belong together, in the order in which orphans follow one section.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Rank {
    Code,
    Constants,
    Data,
    ThreadData,
    ThreadZeros,
    Zeros,
    Unloaded,
}

impl Rank {
    fn of(output: &Output<'_>) -> Option<Self> {
        Some(match output.name {
            _ if output.inputs().next().is_some() => match (output.has(SHF_TLS), output.is_zeros()) {
                _ if !output.has(SHF_ALLOC) => Self::Unloaded,
                (true, true) => Self::ThreadZeros,
                (true, false) => Self::ThreadData,
                (false, true) => Self::Zeros,
                _ if output.has(SHF_EXECINSTR) => Self::Code,
                _ if output.has(SHF_WRITE) => Self::Data,
                _ => Self::Constants,
            },
            b".text" => Self::Code,
            b".rodata" => Self::Constants,
            b".data" => Self::Data,
            b".bss" => Self::Zeros,
            _ => return None,
        })
    }

    /// The ranks that an orphan may follow, the best first.
    fn likes(self) -> &'static [Self] {
        match self {
            Self::Code => &[Self::Code, Self::Constants],
            Self::Constants => &[Self::Constants, Self::Code],
            Self::Data => &[Self::Data, Self::Zeros],
            Self::ThreadData => &[Self::ThreadData, Self::Data, Self::Zeros],
            Self::ThreadZeros => &[Self::ThreadZeros, Self::ThreadData, Self::Data, Self::Zeros],
            Self::Zeros => &[Self::Zeros, Self::Data],
            Self::Unloaded => &[],
        }
    }
}

/// Gives an output the type and the flags of what it holds.
fn classify(program: &Program<'_>, output: &mut Output<'_>) {
    let inputs: Vec<_> = output.inputs().map(|id| &program.sections[id]).collect();
    let statements =
        || output.parts.iter().filter_map(|part| if let Part::Statement(own) = part { Some(own) } else { None });
    let has_data = statements().any(|statement| matches!(statement, Statement::Data(..)));
    let mut kinds = inputs.iter().map(|input| input.kind).chain(has_data.then_some(SHT_PROGBITS));
    let first = kinds.next().unwrap_or(SHT_NOBITS);
    let kind = if kinds.all(|kind| kind == first) { first } else { SHT_PROGBITS };
    let of_inputs = inputs.iter().fold(0, |all, input| all | input.flags);
    let flags = match (&inputs[..], statements().next()) {
        ([], None) => 0,
        ([], Some(_)) => SHF_ALLOC | if has_data { 0 } else { SHF_WRITE },
        _ => of_inputs & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS),
    };
    (output.kind, output.flags) = match output.rule.map_or(OutputKind::Usual, |rule| rule.kind) {
        OutputKind::Usual => (kind, flags),
        OutputKind::NoLoad => (SHT_NOBITS, flags),
        OutputKind::ReadOnly => (kind, flags & !SHF_WRITE),
        OutputKind::Info => (kind, flags & !SHF_ALLOC),
    };
    output.input_alignment = inputs.iter().map(|input| input.alignment).max().unwrap_or(1);
}

pub fn plan<'d>(program: &mut Program<'d>, script: &'d Script, selected: Selected) -> Result<Plan<'d>> {
    let live = |mut ids: Vec<SectionId>| {
        ids.retain(|&id| program.sections[id].is_live);
        ids
    };
    let mut taken = selected.taken.into_iter().map(live);
    let mut of_rule = |rule: &'d OutputRule| {
        let part = |statement| match statement {
            &Statement::Select(_) => Part::Inputs(taken.next().unwrap_or_default()),
            _ => Part::Statement(statement),
        };
        Output { parts: rule.body.iter().map(part).collect(), ..Output::new(rule.name.text.as_bytes(), Some(rule)) }
    };
    let mut outputs: Vec<_> = script.output_rules().map(&mut of_rule).collect();
    let stated = outputs.len();
    let mut by_name: FxHashMap<_, _> = outputs.iter().enumerate().map(|(index, output)| (output.name, index)).collect();
    by_name.remove(&b"/DISCARD/"[..]);
    for id in live(selected.orphans) {
        let name = program.sections[id].name;
        let index = *by_name.entry(name).or_insert_with(|| {
            outputs.push(Output::new(name, None));
            outputs.len() - 1
        });
        outputs[index].parts.push(Part::Inputs(vec![id]));
    }
    if outputs.len() > MAX_OUTPUTS {
        return Err(Error::new(format!(
            "an output has at most {MAX_OUTPUTS} sections, and this has {}",
            outputs.len()
        )));
    }
    outputs.iter_mut().for_each(|output| classify(program, output));
    let orphans = outputs.split_off(stated);
    let plan = arrange(script, outputs, orphans);
    for (index, output) in plan.outputs.iter().enumerate() {
        output.inputs().for_each(|id| program.sections[id].output = index);
    }
    Ok(plan)
}

/// An orphan follows the last stated section that is like it, and else all of them.
fn arrange<'d>(script: &'d Script, stated: Vec<Output<'d>>, mut orphans: Vec<Output<'d>>) -> Plan<'d> {
    let ranked = stated.iter().enumerate().filter_map(|(index, output)| Some((Rank::of(output)?, index)));
    let last_of: FxHashMap<_, _> = ranked.collect();
    let mut followers = FxHashMap::<Option<usize>, Vec<Output<'d>>>::default();
    orphans.sort_by_cached_key(Rank::of);
    for mut orphan in orphans {
        let likes = Rank::of(&orphan).map_or(&[][..], Rank::likes);
        let leader = likes.iter().find_map(|rank| last_of.get(rank)).copied();
        orphan.regions = leader.and_then(|leader| stated[leader].rule);
        followers.entry(leader).or_default().push(orphan);
    }
    let mut plan = Plan { outputs: Vec::new(), steps: Vec::new() };
    let mut stated = stated.into_iter().enumerate();
    for statement in &script.statements {
        match statement {
            Statement::Output(rule) => {
                let (index, output) = stated.next().expect("each rule has an output");
                plan.add((!rule.discards()).then_some(output));
                plan.add(followers.remove(&Some(index)).unwrap_or_default());
            }
            _ => plan.steps.push(Step::Statement(statement)),
        }
    }
    plan.add(followers.remove(&None).unwrap_or_default());
    plan
}

impl<'d> Plan<'d> {
    fn add(&mut self, outputs: impl IntoIterator<Item = Output<'d>>) {
        for output in outputs {
            self.steps.push(Step::Output(self.outputs.len()));
            self.outputs.push(output);
        }
    }
}
