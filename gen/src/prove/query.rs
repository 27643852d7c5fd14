//! A claim's negation in SMT-LIB. Every name in it is made up, so no text of a description reaches the solver.

use crate::claims::claim::Claim;
use rustc_hash::FxHashMap;
use std::fmt::Write;
use tablesmith_isa::meaning::float::{FloatOp, Format, Rounding};
use tablesmith_isa::meaning::{Formula, Kind, Node, NodeId};
use tablesmith_isa::op::Op::{self, *};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    /// What is costly for a solver is any value.
    Rough,
    Exact,
}

pub(super) struct Query {
    pub text: String,
    /// The name of each variable of the claim, if the text has it.
    pub variables: Vec<Option<String>>,
}

fn number(bits: u32, value: u128) -> String {
    format!("(_ bv{} {bits})", value & u128::MAX >> (u128::BITS - bits))
}

fn bit(test: String) -> String {
    format!("(ite {test} #b1 #b0)")
}

fn slice(value: &str, low: u32, bits: u32) -> String {
    format!("((_ extract {} {low}) {value})", low + bits - 1)
}

fn extend(is_signed: bool, value: &str, by: u32) -> String {
    format!("((_ {}_extend {by}) {value})", if is_signed { "sign" } else { "zero" })
}

fn is_costly(formula: &Formula, node: &Node) -> bool {
    match node.kind {
        Kind::Int(Mul | Smulh | Umulh | Smulo | Umulo | Sdiv | Udiv | Srem | Urem) => {
            node.operands().iter().all(|&operand| formula.as_constant(operand).is_none())
        }
        Kind::Float(_) => true,
        _ => false,
    }
}

/// An integer operation whose first operand has `from` bits.
fn integer(op: Op, bits: u32, from: u32, operands: &[&str]) -> Option<String> {
    let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or_default());
    let plain = |name: &str| format!("({name} {a} {b})");
    let pick = |test: &str| format!("(ite ({test} {a} {b}) {a} {b})");
    let wide =
        |name: &str, is_signed| format!("({name} {} {})", extend(is_signed, a, from), extend(is_signed, b, from));
    let overflows = |name: &str, is_signed| {
        format!("(distinct {} {})", wide(name, is_signed), extend(is_signed, &plain(name), from))
    };
    let saturating =
        |name: &str, is_signed, limit: String| format!("(ite {} {limit} {})", overflows(name, is_signed), plain(name));
    let zero = number(bits, 0);
    let signed_limit = || {
        format!("(ite (bvslt {a} {zero}) {} {})", number(bits, 1 << (bits - 1)), number(bits, (1 << (bits - 1)) - 1))
    };
    let funnel = |name: &str, low: &str, count: &str| {
        format!(
            "({name} (concat {a} {low}) {})",
            extend(false, &format!("(bvurem {count} {})", number(bits, bits.into())), bits)
        )
    };
    let pieces = |size: u32| (0..bits / size).map(move |index| slice(a, index * size, size));
    let first_set = |places: &mut dyn Iterator<Item = (u32, u32)>| {
        places.fold(number(bits, bits.into()), |other, (place, count)| {
            format!("(ite (= {} #b1) {} {other})", slice(a, place, 1), number(bits, count.into()))
        })
    };
    let ordering = |less: &str| {
        format!("(ite (= {a} {b}) {zero} (ite ({less} {a} {b}) {} {}))", number(bits, u128::MAX), number(bits, 1))
    };
    Some(match op {
        Add | Sub | Mul | Sdiv | Udiv | Srem | Urem | And | Or | Xor | Shl | Lshr | Ashr => {
            plain(&format!("bv{}", op.name()))
        }
        Smulh | Umulh => slice(&wide("bvmul", op == Smulh), bits, bits),
        Smin => pick("bvslt"),
        Smax => pick("bvsgt"),
        Umin => pick("bvult"),
        Umax => pick("bvugt"),
        SaddSat => saturating("bvadd", true, signed_limit()),
        SsubSat => saturating("bvsub", true, signed_limit()),
        UaddSat => saturating("bvadd", false, number(bits, u128::MAX)),
        UsubSat => saturating("bvsub", false, zero.clone()),
        Saddo | Uaddo => bit(overflows("bvadd", op == Saddo)),
        Ssubo => bit(overflows("bvsub", true)),
        Smulo | Umulo => bit(overflows("bvmul", op == Smulo)),
        IcmpEq => bit(plain("=")),
        IcmpSlt => bit(plain("bvslt")),
        IcmpUlt => bit(plain("bvult")),
        Scmp => ordering("bvslt"),
        Ucmp => ordering("bvult"),
        Rotl => slice(&funnel("bvshl", a, b), bits, bits),
        Rotr => slice(&funnel("bvlshr", a, b), 0, bits),
        Fshl => slice(&funnel("bvshl", b, c), bits, bits),
        Fshr => slice(&funnel("bvlshr", b, c), 0, bits),
        Select => format!("(ite (= {a} #b1) {b} {c})"),
        Zext | Sext => extend(op == Sext, a, bits - from),
        Abs => format!("(ite (bvslt {a} {zero}) (bvneg {a}) {a})"),
        Bswap | Bitreverse => {
            pieces(if op == Bswap { 8 } else { 1 }).reduce(|high, low| format!("(concat {high} {low})"))?
        }
        Ctlz => first_set(&mut (0..bits).zip((0..bits).rev())),
        Cttz => first_set(&mut (0..bits).zip(0..bits).rev()),
        Ctpop => {
            // Sums of neighbours, as code counts them, are far easier to compare with that than one long sum is.
            let mut sums: Vec<_> = pieces(1).map(|each| extend(false, &each, bits - 1)).collect();
            while sums.len() > 1 {
                sums = sums
                    .chunks(2)
                    .map(|pair| format!("(bvadd {} {})", pair[0], pair.get(1).unwrap_or(&zero)))
                    .collect();
            }
            sums.pop()?
        }
        _ => return None,
    })
}

/// What says that `result` has the bits of an operation on floats, whose first has `from` bits.
fn float(op: FloatOp, result: &str, bits: u32, from: u32, operands: &[&str]) -> Option<String> {
    let modes = Rounding::ALL.iter().zip(["RNE", "RTZ", "RTN", "RTP", "RNA"]);
    let mode = modes.fold("RNE".to_owned(), |other, (&mode, name)| {
        format!("(ite (= {} {}) {name} {other})", operands[0], number(Rounding::BITS, mode as u128))
    });
    let sort = |bits| Format::of(bits).map(|format| format!("{} {}", format.exponent, format.fraction + 1));
    let unpacked = |value: &str, bits| Some(format!("((_ to_fp {}) {value})", sort(bits)?));
    let floats = || Some(operands[1..].iter().map(|each| unpacked(each, from)).collect::<Option<Vec<_>>>()?.join(" "));
    let name = match op {
        FloatOp::Add => "fp.add".to_owned(),
        FloatOp::Mul => "fp.mul".to_owned(),
        FloatOp::Div => "fp.div".to_owned(),
        FloatOp::Sqrt => "fp.sqrt".to_owned(),
        FloatOp::Fma => "fp.fma".to_owned(),
        FloatOp::Round => "fp.roundToIntegral".to_owned(),
        FloatOp::Convert | FloatOp::FromSigned => format!("(_ to_fp {})", sort(bits)?),
        FloatOp::FromUnsigned => format!("(_ to_fp_unsigned {})", sort(bits)?),
        FloatOp::ToSigned | FloatOp::ToUnsigned => {
            let is_signed = op == FloatOp::ToSigned;
            let a = floats()?;
            let format = Format::of(from)?;
            let above = format.power_of_two(bits - u32::from(is_signed));
            let greatest = u128::MAX >> (u128::BITS - bits) >> u32::from(is_signed);
            let [least, lowest] = if is_signed { [format.sign() | above, greatest + 1] } else { [0, 0] };
            let [above, least] = [above, least].map(|limit| unpacked(&number(from, limit), from));
            let whole = format!("(fp.roundToIntegral {mode} {a})");
            // z3 gives up on `fp.to_sbv`, so the integer goes the other way, into a format that holds both exactly.
            let roomy = format!("(_ to_fp 15 {})", bits.max(from) + 2);
            let exact = format!("(fp.eq ({roomy} RTZ {}) ({roomy} RTZ {whole}))", extend(is_signed, result, 2));
            let is = |value| format!("(= {result} {})", number(bits, value));
            let from_below = format!("(ite (fp.leq {whole} {}) {} {exact})", least?, is(lowest));
            let limited = format!("(ite (fp.geq {whole} {}) {} {from_below})", above?, is(greatest));
            return Some(format!("(ite (fp.isNaN {a}) {} {limited})", is(0)));
        }
    };
    let inputs =
        if matches!(op, FloatOp::FromSigned | FloatOp::FromUnsigned) { operands[1].to_owned() } else { floats()? };
    let own = unpacked(result, bits)?;
    let nan = number(bits, Format::of(bits)?.nan());
    Some(format!("(and (= {own} ({name} {mode} {inputs})) (=> (fp.isNaN {own}) (= {result} {nan})))"))
}

/// A node that it cannot spell is any value. That proves nothing false, and the evaluator checks each refutation.
pub(super) fn write(claim: &Claim, precision: Precision) -> Query {
    let formula = &claim.formula;
    let roots: Vec<_> = claim.demands.iter().map(|demand| demand.holds).chain([claim.given]).collect();
    let mut names: FxHashMap<NodeId, String> = FxHashMap::default();
    let mut variables = vec![None; claim.variables.len()];
    let mut body = String::new();
    let mut logic = "QF_BV";
    for (index, id) in formula.needed_by(&roots).into_iter().enumerate() {
        let node = &formula[id];
        let name = format!("n{index}");
        let bits = node.bits();
        let operands: Vec<_> = node.operands().iter().map(|operand| &*names[operand]).collect();
        let from = |index: usize| formula.bits(node.operands()[index]);
        let mut constraint = None;
        let term = match node.kind {
            _ if precision == Precision::Rough && is_costly(formula, node) => None,
            Kind::Constant(value) => Some(number(bits, value)),
            Kind::Input(variable) => {
                variables[variable as usize] = Some(name.clone());
                None
            }
            Kind::Int(op) => integer(op, bits, from(0), &operands),
            Kind::Slice(low) => Some(slice(operands[0], low.into(), bits)),
            Kind::Join => Some(format!("(concat {})", operands.join(" "))),
            Kind::Float(op) => {
                logic = "QF_BVFP";
                constraint = float(op, &name, bits, from(1), &operands);
                None
            }
            Kind::Exceptions(..) => None,
        };
        // A name for each node, since z3 would write a definition out at each of its uses.
        _ = writeln!(body, "(declare-const {name} (_ BitVec {bits}))");
        if let Some(constraint) = term.map(|term| format!("(= {name} {term})")).or(constraint) {
            _ = writeln!(body, "(assert {constraint})");
        }
        names.insert(id, name);
    }
    let failures: String = claim.demands.iter().map(|demand| format!(" (= {} #b0)", names[&demand.holds])).collect();
    let given = &names[&claim.given];
    let text =
        format!("(set-logic {logic})\n{body}(assert (= {given} #b1))\n(assert (or false{failures}))\n(check-sat)\n");
    Query { text, variables }
}
