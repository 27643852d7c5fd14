//! What the author of an incomplete description does next.

use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

pub(super) const FOR_CONSTANTS: &str = "make constants of two instructions, with `defm LI : ConstantsFromParts<...>;`";
pub(super) const FOR_SYMBOLS: &str = "make addresses of two instructions, with `defm LA : SymbolsFromParts<...>;`";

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
        _ if op.is_icmp() => format!("Gives<({name} $a, $b)>`, or a branch that has `({name} $a, $b)"),
        _ if op.operands() == 2 => format!("Gives<({name} $a, $b)>"),
        _ => return None,
    })
}

/// `ty` is that of the value which the operation works on.
pub(super) fn for_operation(op: Op, ty: Type, what: &str) -> String {
    match does(op, ty) {
        Some(does) => format!("describe an instruction for {what}, with `{does}`"),
        None => format!("write a pattern for {what}"),
    }
}
