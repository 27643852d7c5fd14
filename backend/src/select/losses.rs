//! Why a pattern did not win, for `explain select`.

use super::matcher::Matcher;
use crate::ir::{Op, Type, Value};
use crate::tables::tree::{Shape, Tree};
use crate::tables::{Pattern, Tables};

/// A pattern that the user asks about, with one tree for each way to type it.
pub(crate) struct Rival {
    pattern: &'static Pattern,
    trees: Vec<Tree>,
}

/// How many nodes matched, and why the next did not.
type Mismatch = (usize, String);

struct Attempt<'m> {
    matcher: &'m Matcher<'m>,
    names: Vec<(&'static str, Value)>,
    matched: usize,
}

impl Rival {
    /// The patterns that a line such as `patterns.td:12` defines.
    pub fn on_line(target: &Tables, line: &str) -> Vec<Self> {
        let patterns = target.examples.patterns.iter();
        let wanted = patterns.filter(|(pattern, _)| pattern.source.split(' ').any(|place| place == line));
        wanted.map(|&(pattern, trees)| Self { pattern, trees: Tree::parse_all(trees) }).collect()
    }
}

/// Why the rival that came nearest lost a value, if any is for its operation.
pub(super) fn explain(rivals: &[Rival], matcher: &Matcher<'_>, value: Value, winner: &Pattern) -> Option<String> {
    if rivals.iter().any(|rival| std::ptr::eq(rival.pattern, winner)) {
        return None;
    }
    let attempt = || Attempt { matcher, names: Vec::new(), matched: 0 };
    let is_for_it = |tree: &Tree| match tree.shape {
        Shape::Op(name) => attempt().operation(value) == name,
        Shape::Symbol(_) => matcher.op(value) == Op::Symbol,
        Shape::Pooled => matcher.op(value) == Op::Pooled,
        _ => matcher.op(value) == Op::Const,
    };
    let trees = rivals.iter().flat_map(|rival| rival.trees.iter().map(|tree| (rival.pattern, tree)));
    let outcomes = trees.filter(|(_, tree)| is_for_it(tree)).map(|(pattern, tree)| {
        let outranked =
            || (usize::MAX, "it matches, but the winner has a higher priority, is larger or costs less".into());
        (attempt().node(tree, value, true).err().unwrap_or_else(outranked), pattern.source, tree)
    });
    let ((_, cause), source, tree) = outcomes.min_by_key(|((matched, _), ..)| std::cmp::Reverse(*matched))?;
    Some(format!("not {source}, `{tree}`: {cause}"))
}

impl Attempt<'_> {
    fn operation(&self, value: Value) -> String {
        match self.matcher.op(value) {
            Op::Intrinsic => {
                self.matcher.environment.target.intrinsics[self.matcher.intrinsic(value) as usize].name.into()
            }
            op => op.name().into(),
        }
    }

    fn node(&mut self, tree: &Tree, value: Value, is_root: bool) -> Result<(), Mismatch> {
        let (matcher, ty) = (self.matcher, self.matcher.ty(value));
        let who =
            tree.name.map_or(if is_root { "the value" } else { "an operand" }.into(), |name| format!("`${name}`"));
        let namesake = self.names.iter().find(|known| Some(known.0) == tree.name);
        let cause = match (tree.shape, matcher.constant(value)) {
            _ if ty != tree.ty => Some(format!("{who} is a `{ty}`, not a `{}`", tree.ty)),
            _ if namesake.is_some_and(|known| !matcher.same(known.1, value)) => {
                Some(format!("{who} stands for two different values"))
            }
            (Shape::Op(name), _) if self.operation(value) != name => Some(format!("{who} is no `{name}`")),
            (Shape::Op(name), _) if !is_root && matcher.fold(value) != matcher.op(value) => Some(format!(
                "the `{name}` has another user, stands in another block, or cannot move past what follows it"
            )),
            (Shape::Int(_) | Shape::Imm(_), None) => Some(format!("{who} is no constant")),
            (Shape::Int(wanted), Some(found)) if ty.normalize(wanted) != found => {
                Some(format!("{who} is {found}, not {wanted}"))
            }
            (Shape::Imm(index), Some(found)) => {
                let (name, accepts) = matcher.environment.target.examples.immediates[index];
                (!accepts(found)).then(|| format!("{who} is {found}, which is no `{name}`"))
            }
            (Shape::Symbol(ways), _) if matcher.symbol(value, ways).is_none() => {
                Some(format!("{who} is no symbol of this kind"))
            }
            (Shape::Pooled, _) if matcher.pooled(value).is_none() => Some(format!("{who} is no pooled constant")),
            _ => None,
        };
        if let Some(cause) = cause {
            return Err((self.matched, cause));
        }
        self.matched += 1;
        self.names.extend(tree.name.map(|name| (name, value)));
        self.operands(tree, value)
    }

    fn operands(&mut self, tree: &Tree, value: Value) -> Result<(), Mismatch> {
        let (op, before) = (self.matcher.op(value), (self.names.len(), self.matched));
        let mut in_order = |order: [usize; 3]| {
            self.names.truncate(before.0);
            self.matched = before.1;
            // The block of a branch is no value.
            let mut operands = tree.operands.iter().zip(order).filter(|(operand, _)| operand.ty != Type::VOID);
            operands.try_for_each(|(operand, index)| self.node(operand, self.matcher.arg(value, index), false))
        };
        let commutes = op.is_commutative();
        match in_order([0, 1, 2]) {
            Err(first) if commutes => {
                in_order([1, 0, 2]).map_err(|second| if second.0 > first.0 { second } else { first })
            }
            outcome => outcome,
        }
    }
}
