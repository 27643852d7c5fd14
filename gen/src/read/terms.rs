//! Reads the terms and conditions over operands that encodings, syntaxes and templates share.

use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::records::{Dag, Value, ValueKind};
use tablesmith_isa::term::{Condition, Term};

/// Says what a `$name` stands for.
pub(super) type Scope<'s, 'a> = dyn FnMut(&'a str) -> Result<Term<'a>> + 's;
/// An argument of a dag, with its name.
pub(super) type Argument<'a> = (Value<'a>, Option<&'a str>);

/// Whether a term means something without a template round it.
fn is_plain(term: &Term<'_>) -> bool {
    match term {
        Term::Apply(_, argument) => is_plain(argument),
        _ => matches!(term, Term::Input(_) | Term::Sum(..) | Term::Int(_) | Term::Reg(_) | Term::Absent),
    }
}

/// Whether it is no transform, or one of an input. Those of numbers have been worked out.
pub(super) fn transforms_an_input(term: &Term<'_>) -> bool {
    match term {
        Term::Apply(_, argument) => {
            matches!(argument, Term::Input(_) | Term::Sum(..) | Term::Apply(..)) && transforms_an_input(argument)
        }
        _ => true,
    }
}

impl<'a> Model<'a> {
    pub(super) fn term(&self, argument: Argument<'a>, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Term<'a>> {
        let (value, name) = argument;
        let no_operand = || place.fault(format!("`{value}` is not an operand"));
        match (value.kind(), name) {
            (ValueKind::Unset, None) => Ok(Term::Absent),
            (ValueKind::Unset | ValueKind::Record(_), Some(name)) => scope(name),
            (ValueKind::String(function), _) => Ok(Term::Library(self.library.number(function, place)?)),
            (ValueKind::Record(record), None) if record.keyword() == "none" => Ok(Term::Absent),
            (ValueKind::Record(record), None) => Ok(Term::Reg(self.registers.find(record, "a register", place)?)),
            (ValueKind::Dag(dag), _) => match (place.operator(&dag)?, &dag.arguments[..]) {
                (operator, &[only]) if operator.keyword() == "seq" => self.term(only, place, scope),
                (operator, &[whole, (index, _)]) if operator.keyword() == "part" => {
                    match (self.term(whole, place, scope)?, index.as_int().map(u8::try_from)) {
                        (Term::Input(input), Some(Ok(index))) => Ok(Term::Part(input, index)),
                        _ => Err(place.fault_at("part", "`part` takes a `$name` and a number")),
                    }
                }
                (operator, &[a, b]) if operator.keyword() == "sum" => {
                    match (self.term(a, place, scope)?, self.term(b, place, scope)?) {
                        (Term::Input(a), Term::Input(b)) if a != b => Ok(Term::Sum(a, b)),
                        _ => Err(place.fault_at("sum", "`sum` takes the names of two operands")),
                    }
                }
                (operator, &[only]) => {
                    let transform = self.transforms[self.transforms.find(operator, "a transform", place)?];
                    Ok(self.apply(transform, self.term(only, place, scope)?))
                }
                _ => Err(no_operand().help("a transform takes one argument")),
            },
            _ => value.as_int().map(Term::Int).ok_or_else(no_operand),
        }
    }

    /// A term that needs no template round it.
    pub(super) fn plain_term(
        &self,
        argument: Argument<'a>,
        place: Place<'a>,
        scope: &mut Scope<'_, 'a>,
    ) -> Result<Term<'a>> {
        let term = self.term(argument, place, scope)?;
        if !is_plain(&term) {
            return Err(place.fault(format!("`{}` can stand only in a template", argument.0)));
        }
        Ok(term)
    }

    /// The condition that all of some hold.
    pub(crate) fn all_of(&self, mut parts: Vec<Condition<'a>>) -> Condition<'a> {
        parts.retain(|part| !matches!(part, Condition::Always));
        match parts[..] {
            [] => Condition::Always,
            [only] => only,
            _ => Condition::All(self.arena.alloc_slice_copy(&parts)),
        }
    }

    pub(super) fn condition(&self, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Condition<'a>> {
        self.compound(&place.dag()?, place, scope)
    }

    fn compound(&self, dag: &Dag<'a>, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Condition<'a>> {
        let mut parts =
            || dag.arguments.iter().map(|&argument| self.atom(argument, place, scope)).collect::<Result<Vec<_>>>();
        match (place.operator(dag)?.keyword(), &dag.arguments[..]) {
            ("when", _) => Ok(self.all_of(parts()?)),
            ("either", _) => Ok(Condition::Any(self.arena.alloc_slice_copy(&parts()?))),
            ("unless", _) => Ok(Condition::Not(self.arena.alloc(self.all_of(parts()?)))),
            ("same", &[a, b]) => {
                let mut side = |argument| match self.term(argument, place, scope)? {
                    part @ Term::Part(..) => Ok(part),
                    _ => self.plain_term(argument, place, scope),
                };
                Ok(Condition::Same(side(a)?, side(b)?))
            }
            (_, &[only]) => self.test(self.plain_term(only, place, scope)?, dag.operator, place),
            _ => Err(place.fault("a condition is made of `when`, `either`, `unless` and `same`")),
        }
    }

    fn atom(&self, (value, name): Argument<'a>, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Condition<'a>> {
        match (value.as_dag(), name) {
            (Some(dag), _) => self.compound(&dag, place, scope),
            (None, Some(name)) => self.test(scope(name)?, value, place),
            (None, None) => {
                Err(place.fault(format!("`{value}` tests no operand")).help(format!("write `{value}:$name`")))
            }
        }
    }

    /// The condition that a term is of a kind.
    fn test(&self, term: Term<'a>, kind: Value<'a>, place: Place<'a>) -> Result<Condition<'a>> {
        let Some(record) = kind.as_record() else {
            let number = kind.as_int().ok_or_else(|| place.fault(format!("`{kind}` is no test for an operand")))?;
            return Ok(Condition::Same(term, Term::Int(number)));
        };
        Ok(if record.keyword() == "none" {
            Condition::Same(term, Term::Absent)
        } else if record.is_a("Symbol") {
            Condition::IsSymbol(term)
        } else if record.is_a("Imm") {
            Condition::Fits(term, self.imms[self.imms.find(record, "an immediate", place)?].range)
        } else if record.is_a("Label") {
            self.test(term, record.at("Range").value()?, place)?
        } else if record.is_a("RegisterView") && record.at("Of").record()? != record {
            self.test(term, record.at("Of").value()?, place)?
        } else if record.is_a("RegisterList") {
            Condition::In(term, self.sets[self.lists.find(record, "a list", place)?.0])
        } else {
            Condition::Same(term, Term::Reg(self.registers.find(record, "a test for an operand", place)?))
        })
    }
}
