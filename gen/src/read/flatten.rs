//! Flattens the encodings of an instruction into words and choices over its own operands.
//!
//! Parameters are replaced by the operands, what is then constant joins the fixed bits, and a condition within a
//! `Concat` moves out to the choice that it decides. A `OneOf` that has a name is flattened once for each list of
//! operands, and instructions share the result.

use crate::model::Model;
use crate::model::encoding::{Body, SharedChoices, Use, Word};
use crate::model::table::EncodingId;
use tablesmith_isa::encoding::{Choice, Field, Need, Piece};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::term::{Condition, Term};

const NO_INPUTS: &[Operand] = &[];

/// A choice that is being put together.
struct Flat<'a> {
    need: Need,
    conditions: Vec<Condition<'a>>,
    pieces: Vec<Piece<'a>>,
}

impl Flat<'_> {
    fn new() -> Self {
        Self { need: Need::Required, conditions: Vec::new(), pieces: Vec::new() }
    }

    /// Takes the need of a part, where that is less binding than its own.
    fn relax(&mut self, need: Need) {
        if self.need != Need::Borrowed && need != Need::Required {
            self.need = need;
        }
    }
}

/// What is being flattened can apply to no operands at all.
struct Never;

fn always_applies(Choice(_, when, pieces): &Choice<'_>) -> bool {
    let is_total = |piece: &Piece<'_>| match piece {
        Piece::OneOf(choices) => choices.last().is_some_and(always_applies),
        _ => true,
    };
    matches!(when, Condition::Always) && pieces.iter().all(is_total)
}

impl<'a> Model<'a> {
    /// The first of some encodings that applies, whose terms name the operands of an instruction.
    pub(crate) fn flatten(&self, encodings: &[Use<'a>], operands: usize) -> &'a [Piece<'a>] {
        let inputs: Vec<_> = (0..operands as u8).map(Term::Input).collect();
        match self.choices(encodings, &inputs) {
            [Choice(_, Condition::Always, pieces)] => pieces,
            choices => self.arena.alloc([Piece::OneOf(choices)]),
        }
    }

    /// The choices that can apply, up to the first required one that always does.
    fn choices(&self, uses: &[Use<'a>], inputs: &[Term<'a>]) -> &'a [Choice<'a>] {
        let mut choices = Vec::new();
        for used in uses {
            let mut flat = Flat::new();
            if self.add_use(used, inputs, &mut flat).is_err() {
                continue;
            }
            let choice = Choice(flat.need, self.all_of(flat.conditions), self.arena.alloc_slice_copy(&flat.pieces));
            choices.push(choice);
            if flat.need == Need::Required && always_applies(&choice) {
                break;
            }
        }
        self.arena.alloc_slice_copy(&choices)
    }

    fn shared_choices(&self, id: EncodingId, uses: &[Use<'a>], inputs: Vec<Term<'a>>) -> &'a [Choice<'a>] {
        if let Some(known) = self.shared.borrow().get(&id).into_iter().flatten().find(|known| known.inputs == inputs) {
            return known.choices;
        }
        let choices = self.choices(uses, &inputs);
        self.shared.borrow_mut().entry(id).or_default().push(SharedChoices { inputs, choices });
        choices
    }

    fn add_use(&self, Use(id, arguments): &Use<'a>, inputs: &[Term<'a>], flat: &mut Flat<'a>) -> Result<(), Never> {
        let encoding = &self.encodings[*id];
        let record = self.encodings.record(*id);
        let inputs: Vec<_> = arguments.iter().map(|argument| self.substitute(argument, inputs)).collect();
        flat.conditions.push(self.specialize(&encoding.when, &inputs)?);
        if record.is_a("Borrowed") {
            flat.relax(Need::Borrowed);
        } else if record.is_a("Shorter") {
            flat.relax(Need::Shorter);
        }
        match &encoding.body {
            Body::Word(word) => self.add_word(word, &inputs, &mut flat.pieces),
            Body::Concat(uses) => {
                for used in uses {
                    self.add_use(used, &inputs, flat)?;
                }
            }
            Body::OneOf(uses) => {
                let choices = match record.is_anonymous() {
                    true => self.choices(uses, &inputs),
                    false => self.shared_choices(*id, uses, inputs),
                };
                match choices {
                    [] => return Err(Never),
                    [Choice(need, when, pieces)] => {
                        flat.relax(*need);
                        flat.conditions.push(*when);
                        flat.pieces.extend_from_slice(pieces);
                    }
                    _ => flat.pieces.push(Piece::OneOf(choices)),
                }
            }
        }
        Ok(())
    }

    fn add_word(&self, word: &Word<'a>, inputs: &[Term<'a>], pieces: &mut Vec<Piece<'a>>) {
        // Those of a `NextHas` take the place of the word's own for their operands.
        let operand_of =
            |piece: &Piece<'a>| if let Piece::Relocate(_, operand) = *piece { Some(operand) } else { None };
        let given: Vec<_> = pieces.iter().rev().map_while(operand_of).filter(|_| word.size != 0).collect();
        for (relocation, term) in &word.fixups {
            // Nothing else can be a label or a symbol.
            if let Term::Input(operand) = self.substitute(term, inputs)
                && !given.contains(&operand)
            {
                pieces.push(Piece::Relocate(relocation, operand));
            }
        }
        if word.size == 0 {
            return;
        }
        if word.ignored != 0 {
            pieces.push(Piece::Ignore(word.ignored));
        }
        let mut fixed = word.fixed;
        let mut fields = Vec::new();
        for Field(term, bits) in &word.fields {
            match self.substitute(term, inputs) {
                term if term.is_constant() => fixed |= bits.place(self.constant_bits(&term)),
                term => fields.push(Field(term, *bits)),
            }
        }
        pieces.push(Piece::Word(word.size, fixed, self.arena.alloc_slice_copy(&fields)));
    }

    /// A condition with `inputs` in the places of its own, less all that is then known.
    fn specialize(&self, condition: &Condition<'a>, inputs: &[Term<'a>]) -> Result<Condition<'a>, Never> {
        let given = |term| self.substitute(term, inputs);
        let (test, is_known) = match condition {
            Condition::Always => return Ok(Condition::Always),
            Condition::All(parts) => {
                let parts = parts.iter().map(|part| self.specialize(part, inputs));
                return Ok(self.all_of(parts.collect::<Result<_, _>>()?));
            }
            Condition::Any(parts) => {
                let open: Vec<_> = parts.iter().filter_map(|part| self.specialize(part, inputs).ok()).collect();
                return match open[..] {
                    [] => Err(Never),
                    _ if open.contains(&Condition::Always) => Ok(Condition::Always),
                    [only] => Ok(only),
                    _ => Ok(Condition::Any(self.arena.alloc_slice_copy(&open))),
                };
            }
            Condition::Not(part) => {
                return match self.specialize(part, inputs) {
                    Err(Never) => Ok(Condition::Always),
                    Ok(Condition::Always) => Err(Never),
                    Ok(open) => Ok(Condition::Not(self.arena.alloc(open))),
                };
            }
            Condition::Same(a, b) if given(a) == given(b) => return Ok(Condition::Always),
            Condition::Same(a, b) => {
                (Condition::Same(given(a), given(b)), given(a).is_constant() && given(b).is_constant())
            }
            Condition::In(term, set) => (Condition::In(given(term), set), given(term).is_constant()),
            Condition::Fits(term, range) => (Condition::Fits(given(term), range), given(term).is_constant()),
            Condition::IsSymbol(term) => (Condition::IsSymbol(given(term)), given(term).is_constant()),
        };
        match is_known {
            false => Ok(test),
            true if test.holds(NO_INPUTS, self.registers.as_slice()) => Ok(Condition::Always),
            true => Err(Never),
        }
    }
}
