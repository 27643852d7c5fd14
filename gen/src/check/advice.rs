//! What the author of an incomplete description does next.

use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

/// The parts of a description, in the order in which each lets more programs run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Constants,
    Arithmetic,
    Memory,
    Symbols,
    Control,
    Rest,
}

pub(super) struct Advice {
    pub stage: Stage,
    pub text: String,
}

pub(super) fn for_constants(ty: Type) -> Advice {
    match ty.is_int() {
        true => Advice {
            stage: Stage::Constants,
            text: "make constants of two instructions, with `defm LI : ConstantsFromParts<...>;`".to_owned(),
        },
        false => Advice { stage: Stage::Rest, text: format!("describe a load of {}", ty.name()) },
    }
}

pub(super) fn for_symbols() -> Advice {
    let text = "make addresses of two instructions, with `defm LA : SymbolsFromParts<...>;`";
    Advice { stage: Stage::Symbols, text: text.to_owned() }
}

/// The `Does` from which the pattern for an operation would follow, if one would.
fn does(op: Op, ty: Type) -> Option<String> {
    let name = op.name();
    let ty = ty.name();
    Some(match op {
        Op::Call => "Doing<[(set LINK, NEXT), (set PC, $a)]>".to_owned(),
        Op::Brind | Op::Tailcall => "Doing<[(set PC, $a)]>".to_owned(),
        Op::Trap => "Doing<[(trap)]>".to_owned(),
        Op::Brcond => "Doing<[(when (icmp_ne $a, $b), (set PC, $target))]>".to_owned(),
        Op::Load => format!("Gives<(zext ({ty} (load $address)))>"),
        Op::Store => format!("Doing<[(store ({ty} $a), $address)]>"),
        _ if op.is_icmp() => format!("Gives<({name} $a, $b)>"),
        _ if op.operands() == 2 => format!("Gives<({name} $a, $b)>"),
        _ => return None,
    })
}

/// `ty` is that of the value which the operation works on.
pub(super) fn for_operation(op: Op, ty: Type, what: &str) -> Advice {
    let stage = match op {
        Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr => Stage::Arithmetic,
        Op::Load | Op::Store => Stage::Memory,
        Op::Call | Op::Tailcall | Op::Brind | Op::Brcond | Op::Trap => Stage::Control,
        _ => Stage::Rest,
    };
    let text = match does(op, ty) {
        Some(does) if op.is_icmp() => format!(
            "describe an instruction for {what}, with `{does}`, or a branch on it. A branch counts only if another \
             is its opposite, for all values of the flags"
        ),
        Some(does) => format!("describe an instruction for {what}, with `{does}`"),
        None => format!("write a pattern for {what}"),
    };
    Advice { stage, text }
}
