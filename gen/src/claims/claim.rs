//! One thing that must hold.

use crate::diagnostic::{Diagnostic, Suspect};
use crate::records::Record;
use crate::source::Span;
use std::fmt;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::{Formula, Kind, NodeId};
use tablesmith_isa::types::Type;

/// Where the values that a variable is tried with come from.
pub(crate) enum Range {
    Edges(Type),
    Listed(Vec<i64>),
    /// It should not matter, so messages leave it out.
    Noise,
}

pub(crate) struct Variable {
    /// What messages call it.
    pub name: String,
    pub range: Range,
}

pub(crate) struct Demand {
    pub holds: NodeId,
    /// What is the case if it does not.
    pub otherwise: String,
    /// The expected value and the actual one.
    pub values: Option<[NodeId; 2]>,
}

/// For all variables for which `given` is true, each demand holds.
pub(crate) struct Claim {
    pub formula: Formula,
    /// By the numbers of the formula's inputs.
    pub variables: Vec<Variable>,
    pub given: NodeId,
    pub demands: Vec<Demand>,
    /// The places of the transforms that it rests on, each once.
    pub transforms: Vec<Span>,
    /// The same of macros.
    pub macros: Vec<Span>,
    /// And of relocations.
    pub relocations: Vec<Span>,
    /// The instructions and the macros that it runs.
    pub instructions: Vec<Suspect>,
}

/// What a claim is about.
pub(crate) struct Subject<'a> {
    pub record: Record<'a>,
    /// The field that it is about.
    pub field: &'static str,
    /// As in "the pattern for `add` at i32".
    pub title: String,
}

impl<'a> Subject<'a> {
    /// The description's classes of patterns that it is made from.
    pub fn own_classes(&self) -> impl Iterator<Item = Record<'a>> {
        self.record.superclasses().filter(|class| class.is_a("Pat") && !class.is_in_prelude())
    }

    /// Its place and its title.
    pub fn headline(&self) -> String {
        format!("{}: {}", self.record.source(), self.title)
    }
}

/// Why there is no formula for a claim.
#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    /// Names what has none.
    NoMeaning(String),
    Loop,
    TooLarge,
    WideVector,
}

pub(crate) type Drafted<T> = Result<T, Obstacle>;

/// Takes claims. Each is drawn up only if it asks.
pub(crate) type Sink<'s, 'a> = dyn FnMut(Subject<'a>, &dyn Fn() -> Drafted<Claim>) + 's;

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMeaning(what) => write!(f, "{what} has no meaning"),
            Self::Loop => f.write_str("it has a loop"),
            Self::TooLarge => f.write_str("it is too large"),
            Self::WideVector => f.write_str("meanings have no wide vectors"),
        }
    }
}

impl Claim {
    pub fn new() -> Self {
        let mut formula = Formula::default();
        let given = formula.truth(true);
        Self {
            formula,
            variables: Vec::new(),
            given,
            demands: Vec::new(),
            transforms: Vec::new(),
            macros: Vec::new(),
            instructions: Vec::new(),
            relocations: Vec::new(),
        }
    }

    pub fn variable(&mut self, name: impl Into<String>, bits: u32, range: Range) -> NodeId {
        self.variables.push(Variable { name: name.into(), range });
        self.formula.input(self.variables.len() - 1, bits)
    }

    /// A variable that is any integer of so many bits.
    pub fn integer(&mut self, name: impl Into<String>, bits: u32) -> NodeId {
        self.variable(name, bits, Range::Edges(Type::int(bits)))
    }

    pub fn noise(&mut self, bits: u32) -> NodeId {
        self.variable("", bits, Range::Noise)
    }

    pub fn assume(&mut self, fact: NodeId) {
        self.given = self.formula.and(self.given, fact);
    }

    pub fn demand(&mut self, holds: NodeId, values: Option<[NodeId; 2]>, otherwise: impl FnOnce() -> String) {
        if !self.formula.is(holds, 1) && self.demands.iter().all(|known| known.holds != holds) {
            self.demands.push(Demand { holds, otherwise: otherwise(), values });
        }
    }

    pub fn demand_equal(&mut self, expected: NodeId, actual: NodeId, otherwise: impl FnOnce() -> String) {
        let holds = self.formula.equal(expected, actual);
        self.demand(holds, Some([expected, actual]), otherwise);
    }

    /// Whether both sides of each demand came to the same nodes.
    pub fn is_evident(&self) -> bool {
        self.demands.is_empty() || self.formula.is(self.given, 0)
    }

    /// The nodes that its truth and its messages depend on.
    pub fn needed(&self) -> Vec<NodeId> {
        let of_demands =
            self.demands.iter().flat_map(|demand| demand.values.into_iter().flatten().chain([demand.holds]));
        self.formula.needed_by(&of_demands.chain([self.given]).collect::<Vec<_>>())
    }

    /// The first demand that fails where the nodes have these values.
    pub fn failing(&self, values: &[Int]) -> Option<&Demand> {
        let is_true = |node: NodeId| values[node.0 as usize].unsigned() != 0;
        self.demands.iter().find(|demand| is_true(self.given) && !is_true(demand.holds))
    }

    pub fn is_false_for(&self, inputs: &[u128]) -> bool {
        let mut values = Vec::new();
        self.formula.evaluate(&self.needed(), inputs, &mut values);
        self.failing(&values).is_some()
    }

    /// The record that makes it, and the instructions that it runs.
    pub fn suspects(&self, subject: &Subject<'_>) -> Vec<Suspect> {
        [subject.record.as_suspect()].into_iter().chain(self.instructions.iter().copied()).collect()
    }

    /// The fault that some inputs show, if they show one.
    pub fn refutation(&self, subject: &Subject<'_>, inputs: &[u128]) -> Option<Diagnostic> {
        let mut values = Vec::new();
        self.formula.evaluate(&self.needed(), inputs, &mut values);
        let demand = self.failing(&values)?;
        let show = |node: NodeId| format!("{:#x}", values[node.0 as usize].unsigned());
        let roots: Vec<_> = demand.values.into_iter().flatten().chain([demand.holds]).collect();
        let mut shown = Vec::new();
        let mut is_open = false;
        for node in self.formula.needed_by(&roots) {
            let Kind::Input(index) = self.formula[node].kind else { continue };
            match &self.variables[index as usize] {
                Variable { range: Range::Noise, .. } => is_open = true,
                variable => shown.push(format!("{} = {}", variable.name, show(node))),
            }
        }
        shown.extend(is_open.then(|| "some bits that are left open".to_owned()));
        let with = (!shown.is_empty()).then(|| format!("with {}", shown.join(", ")));
        let outcome =
            demand.values.map(|[expected, actual]| format!("expected {}, and got {}", show(expected), show(actual)));
        let fault = subject.record.at(subject.field).fault(format!("{} is wrong: {}", subject.title, demand.otherwise));
        let fault = subject.own_classes().fold(fault, |fault, class| fault.note(class.span(), "it is of this class"));
        let fault = self.transforms.iter().copied().fold(fault, Diagnostic::with_transform);
        let fault = self.macros.iter().copied().fold(fault, Diagnostic::with_macro);
        let fault = self.relocations.iter().fold(fault, |fault, &span| fault.note(span, "it uses this relocation"));
        let fault = fault.suspecting(self.suspects(subject));
        let example: Vec<_> = with.into_iter().chain(outcome).collect();
        Some(if example.is_empty() { fault } else { fault.help(example.join(": ")) })
    }
}
