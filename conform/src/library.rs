//! Library calls that are no plain operation on values, and stand-ins for the functions that a linker lacks.

use crate::catalog::{Catalog, ItemId};
use crate::interpret::Expr;
use crate::test::Test;
use crate::writer::{Value, Writer, list, suffix};
use fastrand::Rng;
use tablesmith_backend::tables::tree::{Shape, Tree};
use tablesmith_backend::tables::{Op, Tables, Type};

/// Enough rows to meet several kinds of float.
const ROWS: usize = 16;
/// What a copy or a fill writes. Its cell is longer, which shows a wrong length.
const BLOCK: Type = Type::I64;

/// Whether an operation takes an address, so that only [`test`] can try it.
pub fn takes_address(tree: &Tree) -> bool {
    matches!(tree.shape, Shape::Op(Op::Memcpy | Op::Memmove | Op::Memset | Op::Frexp | Op::Modf))
}

fn write(
    target: &Tables,
    mut test: Test,
    rng: &mut Rng,
    body: impl FnOnce(&mut Writer<'_>) -> Option<()>,
) -> Option<Test> {
    body(&mut Writer::new(&mut test, target.word()))?;
    test.draw_rows(ROWS, target.machine.data_order, rng);
    (!test.rows.is_empty()).then_some(test)
}

/// A test of an operation that [takes an address](takes_address).
pub fn test(target: &Tables, subject: ItemId, tree: &Tree, rng: &mut Rng) -> Option<Test> {
    write(target, Test::new(tree.to_string(), Some(subject)), rng, |writer| {
        if tree.ty == Type::VOID {
            copy_or_fill(writer, target, tree.op());
        } else {
            let operand = writer.read(tree.ty);
            for result in both_results(writer, tree.op(), &operand) {
                writer.store(&result);
            }
        }
        writer.end_test();
        Some(())
    })
}

/// The compiler cannot see the length, so it must call.
fn copy_or_fill(writer: &mut Writer<'_>, target: &Tables, op: &str) {
    let (cell, _) = writer.test.cell(BLOCK);
    let length = writer.test.input(target.pointer, Some(Expr::Const(target.pointer, BLOCK.bytes().into())));
    let length = writer.load(length);
    let (name, source, content) = if op == "memset" {
        let byte = writer.read(Type::I8);
        let ones = Expr::Const(BLOCK, u64::from_le_bytes([1; 8]).into());
        let content = Expr::op(BLOCK, "mul", [Expr::op(BLOCK, "zext", [byte.expr.clone()]), ones]);
        (format!("llvm.{op}.p0"), byte.to_string(), content)
    } else {
        let (from, content) = writer.test.input(BLOCK, None);
        (format!("llvm.{op}.p0.p0"), format!("ptr {}", writer.place(from)), content)
    };
    let operands = [format!("ptr {}", writer.place(cell)), source, length.to_string(), "i1 false".to_owned()];
    writer.call(&(name + &suffix(target.pointer)), "void", &operands);
    writer.test.expect(cell, content);
}

/// The two parts of a float that `frexp` or `modf` gives.
fn both_results(writer: &mut Writer<'_>, op: &'static str, operand: &Value) -> [Value; 2] {
    let ty = operand.ty();
    let (second_op, second, tail) = if op == "frexp" { ("exponent", Type::I32, ".i32") } else { ("ftrunc", ty, "") };
    let pair = format!("{{{ty}, {second}}}");
    let both = writer.call(&format!("llvm.{op}{}{tail}", suffix(ty)), &pair, &[operand.to_string()]);
    [(0, op, ty), (1, second_op, second)].map(|(index, op, ty)| Value {
        text: writer.assign(format_args!("extractvalue {pair} {both}, {index}")),
        expr: Expr::op(ty, op, [operand.expr.clone()]),
    })
}

/// A test of a library call that defines the function too, with its signature in C.
///
/// That reports its arguments and returns an input. So all of the call is tried, but not that a library has the name.
pub fn with_stand_in(catalog: &Catalog, subject: ItemId, rng: &mut Rng) -> Option<Test> {
    let target = catalog.tables();
    let item = &catalog.items[subject];
    let function = item.function?;
    let tree = item.trees.last().filter(|tree| tree.ty != Type::VOID)?;
    let mut test = Test::new(format!("{tree}, with a stand-in for `{function}`"), Some(subject));
    test.uses.insert(subject);
    let test = write(target, test, rng, |writer| {
        let values = &tree.operands[..tree.operands.len() - usize::from(takes_address(tree))];
        let operands: Vec<_> = values.iter().map(|operand| writer.read(operand.ty)).collect();
        let result = writer.test.input(tree.ty, None);
        let second_type = if tree.op() == "frexp" { target.int() } else { tree.ty };
        let second = takes_address(tree).then(|| writer.test.input(second_type, None));
        if let Some((_, expr)) = &second {
            let [first, other] = both_results(writer, tree.op(), &operands[0]);
            let expr =
                if other.ty() == second_type { expr.clone() } else { Expr::op(other.ty(), "sext", [expr.clone()]) };
            writer.store(&Value { expr: result.1.clone(), ..first });
            writer.store(&Value { expr, ..other });
        } else {
            let value = writer.operation(tree.op(), tree.ty, &operands)?;
            writer.report(&Value { expr: result.1.clone(), ..value });
        }
        writer.end_test();

        writer.find_work();
        let mut parameters = Vec::new();
        for (index, operand) in operands.into_iter().enumerate() {
            let is_exponent = index == 1 && matches!(tree.op(), "powi" | "ldexp");
            let expr = if is_exponent { nearest(target.int(), operand.expr) } else { operand.expr };
            let parameter = Value { text: format!("%a{index}"), expr };
            writer.report(&parameter);
            parameters.push(parameter.to_string());
        }
        if let Some(second) = second {
            let value = writer.load(second);
            writer.line(format_args!("store {value}, ptr %second, align 1"));
            parameters.push("ptr %second".to_owned());
        }
        let result = writer.load(result);
        writer.line(format_args!("ret {result}"));
        writer.end_function(&format!("{} @{function}({})", tree.ty, list(parameters)));
        Some(())
    })?;
    Some(test.with_features(target, *item.features.last()?))
}

/// The value of a narrower type that is nearest to a signed number.
fn nearest(narrow: Type, number: Expr) -> Expr {
    let ty = number.ty();
    if ty == narrow {
        return number;
    }
    let most = (1 << (narrow.bits() - 1)) - 1;
    let below = Expr::op(ty, "smin", [number, Value::constant(ty, most).expr]);
    Expr::op(narrow, "trunc", [Expr::op(ty, "smax", [below, Value::constant(ty, !most).expr])])
}
