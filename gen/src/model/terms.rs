//! Immediates, and the terms and conditions over operands that encodings and templates share.

use super::Model;
use super::fields::Place;
use super::snippet::Expr;
use super::table::{ImmId, ListId, RegId, TransformId};
use crate::diagnostic::Result;
use crate::records::{Dag, Record, Value, ValueKind};
use tablesmith_isa::types::Type;

pub(crate) struct Imm {
    pub min: i64,
    pub max: i64,
    pub step: i64,
    pub predicate: Option<Expr>,
    pub or_symbol: bool,
    /// Members at its edges, in order.
    pub examples: Vec<i64>,
}

/// The values round each power of two.
pub(crate) fn edge_values() -> impl Iterator<Item = i64> + Clone {
    let near = |power: i64| {
        [-1, 0, 1].into_iter().flat_map(move |step| [power.wrapping_add(step), power.wrapping_neg().wrapping_add(step)])
    };
    (0..64).flat_map(move |bit| near(1 << bit)).chain([
        0x1234_5678,
        -0x1234_5678,
        0x1234_5678_9abc_def0,
        0x5555_5555_5555_5555,
    ])
}

impl Imm {
    pub(super) fn read(record: Record<'_>) -> Result<Self> {
        let predicate = record.at("Predicate").optional().map(|place| Expr::parse(place, true)).transpose()?;
        let (min, max, step) =
            (record.at("Min").int()?, record.at("Max").int()?, record.at("Step").within::<i64>(1..=i64::MAX)?);
        let mut imm = Self {
            min,
            max,
            step,
            predicate,
            or_symbol: record.at("OrSymbol").flag(),
            examples: record.at("Examples").ints()?,
        };
        if let Some(stray) = imm.examples.iter().find(|&&example| !imm.accepts(example)) {
            return Err(record
                .at("Examples")
                .fault(format!("{} does not accept its own example {stray}", record.title())));
        }
        let edges = edge_values().chain(-16..=64).chain([
            min.saturating_add(step - 1),
            min.saturating_add(step),
            max.saturating_sub(step),
            max,
        ]);
        let members: Vec<_> =
            edges.map(|edge| edge.saturating_sub(edge.rem_euclid(step))).filter(|&edge| imm.accepts(edge)).collect();
        imm.examples.extend(members);
        imm.examples.sort_unstable();
        imm.examples.dedup();
        match imm.examples.is_empty() {
            true => Err(record
                .fault(format!("{} accepts none of the usual edge values", record.title()))
                .help("list some members in `Examples`")),
            false => Ok(imm),
        }
    }

    pub fn accepts(&self, value: i64) -> bool {
        (self.min..=self.max).contains(&value)
            && value % self.step == 0
            && self.predicate.as_ref().is_none_or(|test| test.evaluate(value) != 0)
    }

    pub fn covers(&self, ty: Type) -> bool {
        self.predicate.is_none() && self.step == 1 && self.min <= ty.range().0 && self.max >= ty.range().1
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    /// An operand, an input of a step, or a binding of a pattern.
    Input(usize),
    Int(i64),
    Reg(RegId),
    None,
    Apply(TransformId, Box<Term>),
    /// A part of the register that an input is.
    Part(usize, u8),
    Function(String),
    /// A label of the template, as a branch target or as a symbol.
    Label(u8),
    /// A virtual register of a pattern.
    Temp(usize),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Test {
    Equals(Term),
    In(ListId),
    Fits(ImmId),
    Symbol,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Is(Term, Test),
}

impl Condition {
    pub fn is_trivial(&self) -> bool {
        matches!(self, Self::All(parts) if parts.iter().all(Self::is_trivial))
    }
}

/// Says what a `$name` stands for.
pub(super) type Scope<'s, 'a> = dyn FnMut(&'a str) -> Result<Term> + 's;
/// An argument of a dag, with its name.
pub(super) type Argument<'a> = (Value<'a>, Option<&'a str>);

impl<'a> Model<'a> {
    pub(super) fn term(
        &self,
        (value, name): Argument<'a>,
        place: Place<'a>,
        scope: &mut Scope<'_, 'a>,
    ) -> Result<Term> {
        Ok(match (value.kind(), name) {
            (ValueKind::Unset, None) => Term::None,
            (ValueKind::Unset, Some(name)) => scope(name)?,
            (ValueKind::String(function), _) => Term::Function(function.to_owned()),
            (ValueKind::Record(record), None) if record.keyword() == "none" => Term::None,
            (ValueKind::Record(record), None) => Term::Reg(self.registers.find(record, "a register", place)?),
            (ValueKind::Record(_), Some(name)) => scope(name)?,
            (ValueKind::Dag(dag), _) => match (place.operator(&dag)?, &dag.arguments[..]) {
                (operator, &[only]) if operator.keyword() == "seq" => self.term(only, place, scope)?,
                (operator, &[whole, (index, _)]) if operator.keyword() == "part" => {
                    match (self.term(whole, place, scope)?, index.as_int()) {
                        (Term::Input(input), Some(index @ 0..256)) => Term::Part(input, index as u8),
                        _ => return Err(place.fault_at("part", "`part` takes a `$name` and a number")),
                    }
                }
                (operator, &[only]) => {
                    let transform = self.transforms.find(operator, "a transform", place)?;
                    self.apply(transform, self.term(only, place, scope)?)
                }
                _ => {
                    return Err(place
                        .fault(format!("`{value}` is not an operand"))
                        .help("a transform takes one argument"));
                }
            },
            _ => Term::Int(value.as_int().ok_or_else(|| place.fault(format!("`{value}` is not an operand")))?),
        })
    }

    fn apply(&self, transform: TransformId, to: Term) -> Term {
        if let Term::Int(value) = to {
            Term::Int(self.transforms[transform].evaluate(value))
        } else {
            Term::Apply(transform, Box::new(to))
        }
    }

    /// A term with `inputs` in the places of its inputs.
    pub fn substitute(&self, term: &Term, inputs: &[Term]) -> Term {
        match term {
            Term::Input(index) => inputs[*index].clone(),
            Term::Apply(transform, inner) => self.apply(*transform, self.substitute(inner, inputs)),
            Term::Part(index, part) => match inputs[*index] {
                Term::Input(index) => Term::Part(index, *part),
                Term::Reg(whole) => {
                    self.registers[whole].parts.get(usize::from(*part)).map_or(Term::None, |&part| Term::Reg(part))
                }
                _ => Term::None,
            },
            _ => term.clone(),
        }
    }

    pub(super) fn condition(&self, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Condition> {
        self.compound(&place.dag()?, place, scope)
    }

    fn compound(&self, dag: &Dag<'a>, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Condition> {
        let mut parts =
            || dag.arguments.iter().map(|&argument| self.atom(argument, place, scope)).collect::<Result<Vec<_>>>();
        Ok(match (place.operator(dag)?.keyword(), &dag.arguments[..]) {
            ("when", _) => Condition::All(parts()?),
            ("either", _) => Condition::Any(parts()?),
            ("unless", _) => Condition::Not(Box::new(Condition::All(parts()?))),
            ("same", &[a, b]) => {
                Condition::Is(self.plain_term(a, place, scope)?, Test::Equals(self.plain_term(b, place, scope)?))
            }
            (_, &[only]) => Condition::Is(self.plain_term(only, place, scope)?, self.test(dag.operator, place)?),
            _ => return Err(place.fault("a condition is made of `when`, `either`, `unless` and `same`")),
        })
    }

    /// A term that needs no template round it.
    pub(super) fn plain_term(
        &self,
        argument: Argument<'a>,
        place: Place<'a>,
        scope: &mut Scope<'_, 'a>,
    ) -> Result<Term> {
        fn is_plain(term: &Term) -> bool {
            if let Term::Apply(_, inner) = term {
                is_plain(inner)
            } else {
                matches!(term, Term::Input(_) | Term::Int(_) | Term::Reg(_) | Term::None)
            }
        }
        let term = self.term(argument, place, scope)?;
        if is_plain(&term) {
            Ok(term)
        } else {
            Err(place.fault(format!("`{}` can stand only in a template", argument.0)))
        }
    }

    fn atom(&self, (value, name): Argument<'a>, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Condition> {
        match (value.as_dag(), name) {
            (Some(dag), _) => self.compound(&dag, place, scope),
            (None, Some(name)) => Ok(Condition::Is(scope(name)?, self.test(value, place)?)),
            (None, None) => {
                Err(place.fault(format!("`{value}` tests no operand")).help(format!("write `{value}:$name`")))
            }
        }
    }

    fn test(&self, kind: Value<'a>, place: Place<'a>) -> Result<Test> {
        let Some(record) = kind.as_record() else {
            return kind
                .as_int()
                .map(|value| Test::Equals(Term::Int(value)))
                .ok_or_else(|| place.fault(format!("`{kind}` is no test for an operand")));
        };
        Ok(match record.keyword() {
            "none" => Test::Equals(Term::None),
            _ if record.is_a("Symbol") => Test::Symbol,
            _ if record.is_a("Imm") => Test::Fits(self.imms.find(record, "an immediate", place)?),
            _ if record.is_a("Label") => self.test(record.at("Range").value()?, place)?,
            _ if record.is_a("RegisterView") && record.at("Of").record()? != record => {
                self.test(record.at("Of").value()?, place)?
            }
            _ if record.is_a("RegisterList") => Test::In(self.lists.find(record, "a list", place)?),
            _ => Test::Equals(Term::Reg(self.registers.find(record, "a test for an operand", place)?)),
        })
    }
}
