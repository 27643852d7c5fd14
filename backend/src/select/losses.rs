//! Which patterns won and why another did not, for `explain select`.

use crate::ir::{Op, Type, Value};
use crate::tables::tree::{Shape, Tree};
use crate::tables::{Matcher, Pattern, Tables};

/// Notes each choice that selection makes.
pub(crate) struct Witness {
    rivals: Vec<Rival>,
    /// In the order in which they were made, which is backwards.
    pub choices: Vec<Choice>,
}

/// A pattern that has won a value.
pub(crate) struct Choice {
    /// Where the source has the value.
    pub at: u32,
    pub value: Value,
    pub pattern: &'static Pattern,
    /// Why the rivals did not.
    pub loss: Option<String>,
}

/// A pattern that the user asks about, with one tree for each way to type it.
pub(crate) struct Rival {
    pattern: &'static Pattern,
    trees: Vec<Tree>,
}

struct Mismatch {
    /// How many nodes matched before. The tree that gets furthest gives the most telling cause.
    matched: usize,
    cause: String,
}

/// Matches one tree step by step, as the generated matcher does for all at once.
struct Attempt<'m> {
    target: &'m Tables,
    matcher: &'m Matcher<'m>,
    names: Vec<(&'static str, Value)>,
    matched: usize,
}

impl Rival {
    /// The patterns that a line such as `patterns.td:12` defines.
    pub fn on_line(target: &Tables, line: &str) -> Vec<Self> {
        let patterns = target.examples.patterns.iter();
        let wanted = patterns.filter(|(pattern, _)| pattern.source.split(' ').any(|place| place == line));
        wanted.map(|(pattern, node)| Self { pattern, trees: node.trees(target.pointer) }).collect()
    }
}

impl Witness {
    pub fn new(rivals: Vec<Rival>) -> Self {
        Self { rivals, choices: Vec::new() }
    }

    pub fn note(&mut self, target: &Tables, matcher: &Matcher<'_>, at: u32, value: Value, pattern: &'static Pattern) {
        let has_won = self.rivals.iter().any(|rival| std::ptr::eq(rival.pattern, pattern));
        let loss = if has_won { None } else { self.nearest_loss(target, matcher, value) };
        self.choices.push(Choice { at, value, pattern, loss });
    }

    /// Why the rival that came nearest lost a value, if any is for its operation.
    fn nearest_loss(&self, target: &Tables, matcher: &Matcher<'_>, value: Value) -> Option<String> {
        let mut losses = Vec::new();
        for rival in &self.rivals {
            for tree in &rival.trees {
                let mut attempt = Attempt { target, matcher, names: Vec::new(), matched: 0 };
                if attempt.is_for(tree, value) {
                    let cause = match target.lacking(rival.pattern.needs) {
                        Some(feature) => format!("it matches, but the function lacks the feature `{feature}`"),
                        None => "it matches, but the winner has a higher priority, is larger or costs less".into(),
                    };
                    let mismatch = attempt.node(tree, value, true).err();
                    let mismatch = mismatch.unwrap_or(Mismatch { matched: usize::MAX, cause });
                    losses.push((mismatch, rival.pattern.source, tree));
                }
            }
        }
        let (mismatch, source, tree) = losses.into_iter().min_by_key(|loss| std::cmp::Reverse(loss.0.matched))?;
        Some(format!("not {source}, `{tree}`: {}", mismatch.cause))
    }
}

impl Attempt<'_> {
    fn operation(&self, value: Value) -> &'static str {
        match self.matcher.op(value) {
            Op::Intrinsic => self.target.intrinsics[self.matcher.intrinsic(value) as usize].name,
            op => op.name(),
        }
    }

    /// Whether the matcher would have tried a tree on a value at all.
    fn is_for(&self, tree: &Tree, value: Value) -> bool {
        match tree.shape {
            Shape::Op(_) | Shape::Intrinsic(_) => self.operation(value) == tree.op(),
            Shape::Symbol(_) => self.matcher.op(value) == Op::Symbol,
            Shape::Pooled => self.matcher.op(value) == Op::Pooled,
            _ => self.matcher.op(value) == Op::Const,
        }
    }

    fn node(&mut self, tree: &Tree, value: Value, is_root: bool) -> Result<(), Mismatch> {
        if let Some(cause) = self.objection(tree, value, is_root) {
            return Err(Mismatch { matched: self.matched, cause });
        }
        self.matched += 1;
        self.names.extend(tree.name.map(|name| (name, value)));
        self.operands(tree, value)
    }

    /// Why a value is not what the root of a tree asks for, its operands aside.
    fn objection(&self, tree: &Tree, value: Value, is_root: bool) -> Option<String> {
        let matcher = self.matcher;
        let ty = matcher.ty(value);
        let unnamed = if is_root { "the value" } else { "an operand" };
        let who = tree.name.map_or(unnamed.into(), |name| format!("`${name}`"));
        let namesake = self.names.iter().find(|known| Some(known.0) == tree.name);
        let name = tree.op();
        Some(match (tree.shape, matcher.constant(value)) {
            _ if ty != tree.ty => format!("{who} is a `{ty}`, not a `{}`", tree.ty),
            _ if namesake.is_some_and(|known| !matcher.same(known.1, value)) => {
                format!("{who} stands for two different values")
            }
            (Shape::Op(_) | Shape::Intrinsic(_), _) if self.operation(value) != name => format!("{who} is no `{name}`"),
            (Shape::Op(_) | Shape::Intrinsic(_), _) if !is_root && matcher.fold(value) != matcher.op(value) => {
                format!("the `{name}` has another user, stands in another block, or cannot move past what follows it")
            }
            (Shape::Int(_) | Shape::Imm(_), None) => format!("{who} is no constant"),
            (Shape::Int(wanted), Some(found)) if ty.normalize(wanted) != found => {
                format!("{who} is {found}, not {wanted}")
            }
            (Shape::Imm(range), Some(found)) if !range.accepts(found) => {
                format!("{who} is {found}, which is no `{}`", range.name)
            }
            (Shape::Symbol(ways), _) if matcher.symbol(value, ways).is_none() => {
                format!("{who} is no symbol of this kind")
            }
            (Shape::Pooled, _) if matcher.pooled(value).is_none() => format!("{who} is no pooled constant"),
            _ => return None,
        })
    }

    fn operands(&mut self, tree: &Tree, value: Value) -> Result<(), Mismatch> {
        let commutes = self.matcher.op(value).is_commutative();
        let names_before = self.names.len();
        let matched_before = self.matched;
        let mut in_order = |order: [usize; 3]| {
            self.names.truncate(names_before);
            self.matched = matched_before;
            // The block of a branch is no value.
            let mut operands = tree.operands.iter().zip(order).filter(|(operand, _)| operand.ty != Type::VOID);
            operands.try_for_each(|(operand, index)| self.node(operand, self.matcher.arg(value, index), false))
        };
        match in_order([0, 1, 2]) {
            Err(first) if commutes => {
                in_order([1, 0, 2]).map_err(|second| if second.matched > first.matched { second } else { first })
            }
            outcome => outcome,
        }
    }
}
