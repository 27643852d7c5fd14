//! Hashes of encodings and their parts, by which the checks pass over what they have tried already.

use std::hash::{DefaultHasher, Hash};
use tablesmith_isa::encoding::{Choice, Field, Piece};
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::term::{Condition, Term};

/// Hashes a term, but not which input it is made from.
pub(super) fn hash_transforms(term: &Term<'_>, hasher: &mut DefaultHasher) {
    std::mem::discriminant(term).hash(hasher);
    match *term {
        Term::Apply(transform, argument) => {
            std::ptr::from_ref(transform).hash(hasher);
            hash_transforms(argument, hasher);
        }
        Term::Int(value) => value.hash(hasher),
        Term::Reg(reg) => reg.hash(hasher),
        _ => {}
    }
}

/// Hashes a test, but not which inputs it is about.
pub(super) fn hash_test(test: &Condition<'_>, hasher: &mut DefaultHasher) {
    std::mem::discriminant(test).hash(hasher);
    match *test {
        Condition::Same(a, b) => {
            hash_transforms(&a, hasher);
            hash_transforms(&b, hasher);
        }
        Condition::In(term, set) => {
            hash_transforms(&term, hasher);
            std::ptr::from_ref(set).hash(hasher);
        }
        Condition::Fits(term, range) => {
            hash_transforms(&term, hasher);
            std::ptr::from_ref(range).hash(hasher);
        }
        _ => {}
    }
}

fn hash_condition(condition: &Condition<'_>, hasher: &mut DefaultHasher) {
    hash_test(condition, hasher);
    match *condition {
        Condition::Always => {}
        Condition::All(parts) | Condition::Any(parts) => {
            parts.len().hash(hasher);
            for part in parts {
                hash_condition(part, hasher);
            }
        }
        Condition::Not(part) => hash_condition(part, hasher),
        Condition::Same(a, b) => (a.input(), b.input()).hash(hasher),
        Condition::In(term, _) | Condition::Fits(term, _) | Condition::IsSymbol(term) => term.input().hash(hasher),
    }
}

/// Hashes an encoding, but not its fixed bits.
pub(super) fn hash_pieces(pieces: &[Piece<'_>], hasher: &mut DefaultHasher) {
    pieces.len().hash(hasher);
    for piece in pieces {
        match *piece {
            Piece::Word(size, _, fields) => {
                size.hash(hasher);
                for Field(term, Bits(from, length, to)) in fields {
                    hash_transforms(term, hasher);
                    (term.input(), from, length, to).hash(hasher);
                }
            }
            Piece::Relocate(relocation, index) => (std::ptr::from_ref(relocation), index).hash(hasher),
            Piece::Ignore(_) => {}
            Piece::OneOf(choices) => {
                for Choice(_, when, pieces) in choices {
                    hash_condition(when, hasher);
                    hash_pieces(pieces, hasher);
                }
            }
        }
    }
}
