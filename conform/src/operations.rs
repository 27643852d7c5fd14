//! Turns the tree of a pattern or of a lowering into a test.

use crate::bits::{held_lanes, join, splat};
use crate::branches::{self, Layout};
use crate::catalog::{Catalog, ItemId};
use crate::interpret::{Expr, PICK_BITS, PICK_MASK};
use crate::links::Chain;
use crate::test::{CELL, Test};
use crate::values;
use crate::writer::{Value, Writer, in_work};
use fastrand::Rng;
use std::collections::BTreeMap;
use tablesmith_backend::tables::tree::{Shape, Tree};
use tablesmith_backend::tables::{Immediate, Op, Reach, Type};

/// The rows of inputs for each test, enough to meet most of the edges that `values` draws from.
const ROWS: usize = 32;
/// A test of a branch's range need only go both ways, and its code is long.
const RANGE_ROWS: usize = 8;
/// The greatest shift of an index that is solved for. The cell is aligned to 16 bytes, so no bit of it is lost.
const MAX_INDEX_SHIFT: u8 = 4;
/// The name that an address gives to the leaf that makes it come out right.
const UNKNOWN: &str = "unknown leaf";

/// Which of the tests of one tree to make.
#[derive(Clone, Copy, Default)]
pub struct Variant {
    /// The first two take the least and the greatest of each constant. Odd ones keep their inputs alive.
    pub number: usize,
    /// Also checks what the instructions say of the upper bits of a wide result.
    pub checks_upper_bits: bool,
    /// For a test of a branch's range, the code that it crosses.
    pub layout: Option<Layout>,
}

/// Writes one test. Inputs are read in a block of their own, so that the tree alone decides which pattern wins.
struct Builder<'b, 't> {
    catalog: &'b Catalog,
    rng: &'b mut Rng,
    variant: Variant,
    /// The tree's own code.
    writer: Writer<'t>,
    /// The code that reads the inputs, and the phis that hand them on.
    entry: String,
    phis: String,
    inputs: Vec<Value>,
    /// The value of each name of the tree.
    names: BTreeMap<&'static str, Value>,
    /// The offset and the first value of the memory that the latest address leads to.
    cell: Option<(i32, Expr)>,
    /// That of each address which has a name.
    cells: BTreeMap<&'static str, (i32, Expr)>,
    is_in_address: bool,
    /// The base and the step of a `stepping` address.
    step: Option<[Value; 2]>,
    /// The constants and address forms that were chosen, for the title.
    shown: Vec<String>,
}

/// A test of a tree, if this variant of it has inputs for which it is defined.
pub fn test(catalog: &Catalog, subject: ItemId, tree: &Tree, variant: Variant, rng: &mut Rng) -> Option<Test> {
    let mut test = Test::new(String::new(), Some(subject));
    let mut writer = Writer::new(&mut test, catalog.tables().word());
    writer.block = "body".to_owned();
    let mut builder = Builder {
        catalog,
        rng,
        variant,
        writer,
        entry: String::new(),
        phis: String::new(),
        inputs: Vec::new(),
        names: BTreeMap::new(),
        cell: None,
        cells: BTreeMap::new(),
        is_in_address: false,
        step: None,
        shown: Vec::new(),
    };
    builder.root(tree)?;
    let Builder { mut writer, entry, phis, shown, .. } = builder;
    writer.text = format!("{entry}  br label %body\nbody:\n{phis}{}", writer.text);
    writer.end_test();
    test.title = if shown.is_empty() { tree.to_string() } else { format!("{tree} with {}", shown.join(", ")) };
    let rows = if variant.layout.is_some() { RANGE_ROWS } else { ROWS };
    test.draw_rows(rows, catalog.tables().machine.data_order, rng);
    (!test.rows.is_empty()).then_some(test)
}

/// The leaf of an address that can make it anything, and by how many bits it is shifted.
fn unknown_leaf(tree: &mut Tree, may_shift: bool) -> Option<(&mut Tree, Option<Tree>)> {
    match tree.shape {
        Shape::Value => Some((tree, None)),
        Shape::Op(Op::Add) => tree.operands.iter_mut().find_map(|operand| unknown_leaf(operand, may_shift)),
        Shape::Op(Op::Shl) if may_shift && tree.operands[0].shape == Shape::Value => {
            let count = tree.operands[1].clone();
            Some((&mut tree.operands[0], Some(count)))
        }
        _ => None,
    }
}

impl Builder<'_, '_> {
    fn root(&mut self, tree: &Tree) -> Option<()> {
        self.bind_names(tree)?;
        match (tree.op(), &tree.operands[..]) {
            ("brcond", [condition, _]) => {
                let layout = self.variant.layout.unwrap_or(Layout::short(self.variant.number));
                // Nothing may come between a load and the branch that folds it.
                let step = self.prepared(branches::step);
                let condition = self.value(condition)?;
                branches::branch(&mut self.writer, &condition, &step, layout);
            }
            ("store" | "store_release" | "store_seq_cst", [value, address]) => {
                let stored = value.ty;
                let value = self.value(value)?;
                let address = self.pointer(address, stored)?;
                let (atomic, order) = ordering(tree.op());
                let align = value.ty().bytes().next_power_of_two().min(CELL as u32);
                self.writer.line(format_args!("store {atomic}{value}, ptr {address}{order}, align {align}"));
                self.writer.test.expect(self.cell.as_ref()?.0, value.expr);
            }
            (op, []) if let Some(order) = op.strip_prefix("fence_") => self.writer.line(format_args!("fence {order}")),
            (op, []) if op.starts_with("llvm.") && tree.ty == Type::VOID => drop(self.writer.call(op, "void", &[])),
            _ if tree.ty == Type::VOID && tree.shape != Shape::Op(Op::CmpFirst) => return None,
            _ => {
                let mut result = [self.value(tree)?];
                if !tree.operands.is_empty() {
                    self.writer.hide(&mut result);
                }
                self.report(&result[0]);
            }
        }
        if let Some([base, step]) = self.step.take() {
            let sum = self.writer.binary("add", &base, &step);
            let distance = self.writer.binary("sub", &sum, &base);
            self.writer.report(&distance);
        }
        if self.variant.number % 2 == 1 {
            // A pattern that destroys an input shows only if the input is used again.
            for input in &self.inputs {
                self.writer.report(input);
            }
        }
        Some(())
    }

    fn report(&mut self, result: &Value) {
        self.writer.report(result);
        for narrow in [Type::I8, Type::I16, Type::I32] {
            if self.variant.checks_upper_bits && result.ty().is_int() && narrow.bits() < result.ty().bits() {
                let low = self.writer.convert("trunc", narrow, result);
                self.writer.report(&low);
            }
        }
    }

    /// A name that stands twice means what its more telling place says.
    fn bind_names(&mut self, tree: &Tree) -> Option<()> {
        let nodes = tree.walk();
        let is_repeated =
            |node: &Tree| nodes.iter().any(|other| other.shape == Shape::Value && other.name == node.name);
        let telling = nodes
            .iter()
            .filter(|node| matches!(node.shape, Shape::Op(_) | Shape::Intrinsic(_) | Shape::Imm(_) | Shape::Int(_)));
        for node in telling.filter(|node| node.name.is_some() && is_repeated(node)) {
            self.value(node)?;
        }
        Some(())
    }

    fn bind(&mut self, node: &Tree, value: &Value) {
        if let Some(name) = node.name {
            self.names.insert(name, value.clone());
        }
    }

    /// Runs `write` before the tree, and hands its value on through a phi.
    fn prepared(&mut self, write: impl FnOnce(&mut Writer<'_>) -> Value) -> Value {
        std::mem::swap(&mut self.writer.text, &mut self.entry);
        let mut value = write(&mut self.writer);
        std::mem::swap(&mut self.writer.text, &mut self.entry);
        let name = format!("%{}", self.writer.fresh());
        self.phis += &format!("  {name} = phi {} [{}, %entry]\n", value.ty(), value.text);
        value.text = name;
        value
    }

    fn constant(&mut self, ty: Type, bits: u128) -> Value {
        self.writer.test.landmarks.push((ty, bits));
        Value::constant(ty, bits)
    }

    fn immediate(&mut self, ty: Type, range: &Immediate<'_>, allows: impl Fn(i64) -> bool) -> Option<Value> {
        let all = self.catalog.constants(range).iter().copied();
        let fitting: Vec<_> = all.filter(|&value| ty.normalize(value) == value && allows(value)).collect();
        let value = *match self.variant.number {
            0 => fitting.first(),
            1 => fitting.last(),
            _ => self.rng.choice(&fitting),
        }?;
        self.shown.push(value.to_string());
        Some(self.constant(ty, splat(ty, i128::from(value) as u128)))
    }

    fn value(&mut self, tree: &Tree) -> Option<Value> {
        let op = tree.op();
        if let Some(known) = tree.name.and_then(|name| self.names.get(name)) {
            return Some(known.clone());
        }
        let ty = tree.ty;
        let value = match tree.shape {
            Shape::Value => {
                let input = self.prepared(|writer| writer.read(ty));
                self.inputs.push(input.clone());
                input
            }
            Shape::Int(value) => self.constant(ty, splat(ty, i128::from(value) as u128)),
            Shape::Imm(range) => self.immediate(ty, range, |_| true)?,
            Shape::Pooled => {
                let bits = values::draw(ty, &[], self.rng);
                self.shown.push(values::show((ty, bits)));
                self.constant(ty, bits)
            }
            // Within an address it is the cell, from which all else counts.
            Shape::Symbol(ways) if self.is_in_address && ways & Reach::LOCAL.0 != 0 => {
                let text = format!("ptrtoint (ptr {} to {ty})", in_work(self.cell.as_ref()?.0));
                Value { text, expr: Expr::Const(ty, 0) }
            }
            Shape::Symbol(ways) if ways & Reach::LOCAL.0 != 0 && ways & Reach::WEAK.0 != 0 => self.known_symbol(ty),
            Shape::Symbol(_) | Shape::Address(_) => return None,
            Shape::Op(_) if op.starts_with("load") || op.starts_with("atomic_") || op == "cmpxchg" => {
                self.access(op, tree)?
            }
            Shape::Op(link) if link.is_link() => self.link(link, tree)?,
            Shape::Op(_) | Shape::Intrinsic(_) => {
                let operands = (0..tree.operands.len()).map(|index| self.operand(tree, index));
                let operands = operands.collect::<Option<Vec<_>>>()?;
                self.writer.operation(op, ty, &operands)?
            }
        };
        self.bind(tree, &value);
        Some(value)
    }

    /// Only the address of an undefined weak symbol is known before the program is linked.
    fn known_symbol(&mut self, ty: Type) -> Value {
        let name = format!("@test.{}", self.writer.fresh());
        self.writer.test.code += &format!("{name} = extern_weak global i8\n");
        let offset = 2 * self.variant.number as u128;
        let text = format!("ptrtoint (ptr getelementptr (i8, ptr {name}, i32 {offset}) to {ty})");
        Value { text, ..self.constant(ty, offset) }
    }

    fn link(&mut self, link: Op, tree: &Tree) -> Option<Value> {
        let word = tree.operands[0].ty;
        let chain = Chain::around(link, word);
        let operands = tree.operands.iter().map(|operand| self.value(operand)).collect::<Option<Vec<_>>>()?;
        let mut inputs = || (0..chain.other_words()).map(|_| self.prepared(|writer| writer.read(word))).collect();
        let mut others: Vec<Vec<_>> = operands.iter().map(|_| inputs()).collect();
        // The lower words decide only if the upper ones are equal.
        if link == Op::CmpFirst {
            others[1] = others[0].clone();
        }
        chain.write(&mut self.writer, &operands, &others)
    }

    /// Some constants have a meaning only within the lanes or the width of a type.
    fn operand(&mut self, tree: &Tree, index: usize) -> Option<Value> {
        let operand = &tree.operands[index];
        let first = tree.operands[0].ty;
        let lanes = i64::from(held_lanes(first));
        let allows = |value: i64| match (tree.op(), index) {
            ("extractelement", 1) | ("insertelement", 2) => (0..lanes).contains(&value),
            ("shl" | "lshr" | "ashr" | "lanes_shl" | "lanes_lshr" | "lanes_ashr", 1) => {
                (1..first.element_bits().into()).contains(&value)
            }
            ("shuffle", 2) => {
                let from = |lane: i64| value >> (i64::from(PICK_BITS) * lane);
                from(lanes) == 0 && (0..lanes).all(|lane| from(lane) & i64::from(PICK_MASK) < 2 * lanes)
            }
            _ => true,
        };
        // The IR has these only as shuffles, whose masks are constants.
        let members: &[u128] = match (tree.op(), index) {
            ("blend_bytes", 0) => &[0, 0xff],
            ("pick_bytes", 1) => &[0, 1, 5, 8, 12, 14, 15, 0x80],
            ("pick_lanes", 1) => &[0, 1, 2, 3, 4, 5, 6, 7],
            _ => &[],
        };
        match operand.shape {
            Shape::Value if !members.is_empty() => {
                let lanes = std::iter::repeat_with(|| members[self.rng.usize(..members.len())]);
                Some(Value::constant(operand.ty, join(operand.ty, lanes)))
            }
            Shape::Imm(imm) if operand.name.is_none_or(|name| !self.names.contains_key(name)) => {
                let value = self.immediate(operand.ty, imm, allows)?;
                self.bind(operand, &value);
                Some(value)
            }
            _ => self.value(operand),
        }
    }

    /// A load, or an atomic operation that gives the old value.
    fn access(&mut self, op: &'static str, tree: &Tree) -> Option<Value> {
        let ty = tree.ty;
        let (address, operands) = tree.operands.split_last()?;
        let address = self.pointer(address, ty)?;
        let operands = operands.iter().map(|operand| self.value(operand)).collect::<Option<Vec<_>>>()?;
        let (offset, old) = self.cell.clone()?;
        if old.ty() != ty {
            return None;
        }
        let align = ty.bytes().next_power_of_two().min(CELL as u32);
        let (text, new) = match (op.strip_prefix("atomic_"), &operands[..]) {
            (Some(op), [value]) => {
                let new =
                    if op == "xchg" { value.expr.clone() } else { Expr::op(ty, op, [old.clone(), value.expr.clone()]) };
                (self.writer.assign(format_args!("atomicrmw {op} ptr {address}, {value} seq_cst, align {align}")), new)
            }
            (None, [expected, new]) => {
                let both = format!("cmpxchg ptr {address}, {expected}, {new} seq_cst seq_cst, align {align}");
                let both = self.writer.assign(both);
                let is_same = Expr::op(Type::I1, "icmp_eq", [old.clone(), expected.expr.clone()]);
                let new = Expr::op(ty, "select", [is_same, new.expr.clone(), old.clone()]);
                (self.writer.assign(format_args!("extractvalue {{{ty}, i1}} {both}, 0")), new)
            }
            _ => {
                let (atomic, order) = ordering(op);
                let text = self.writer.assign(format_args!("load {atomic}{ty}, ptr {address}{order}, align {align}"));
                return Some(Value { text, expr: old });
            }
        };
        self.writer.test.expect(offset, new);
        Some(Value { text, expr: old })
    }

    /// A pointer to the cell, computed as this tree says.
    fn pointer(&mut self, tree: &Tree, accessed: Type) -> Option<String> {
        if let Some(known) = tree.name.and_then(|name| self.names.get(name)) {
            let known = known.to_string();
            self.cell = tree.name.and_then(|name| self.cells.get(name)).or(self.cell.as_ref()).cloned();
            return Some(self.writer.assign(format_args!("inttoptr {known} to ptr")));
        }
        if self.cell.is_none() || tree.name.is_some() && !self.cells.is_empty() {
            self.cell = Some(self.writer.test.cell(accessed));
        }
        self.cells.extend(tree.name.zip(self.cell.clone()));
        let was_in_address = std::mem::replace(&mut self.is_in_address, true);
        let address = match tree.shape {
            Shape::Address(mode) => {
                let forms = &self.catalog.forms[mode];
                let (item, trees) = &forms[self.variant.number % forms.len()];
                let form = self.rng.choice(trees)?;
                self.shown.push(format!("the address {form}"));
                self.writer.test.uses.insert(*item);
                // A form has names of its own.
                let outer = std::mem::take(&mut self.names);
                let address = self.solve(form.clone());
                self.names = outer;
                address?
            }
            Shape::Op(Op::Stepping) => {
                let base = self.solve(Tree { name: None, ..tree.operands[0].clone() })?;
                let step = self.value(&tree.operands[1])?;
                self.step = Some([Value { expr: Expr::Const(tree.ty, 0), ..base.clone() }, step]);
                base
            }
            _ => self.solve(Tree { name: None, ..tree.clone() })?,
        };
        self.is_in_address = was_in_address;
        self.bind(tree, &address);
        Some(self.writer.assign(format_args!("inttoptr {address} to ptr")))
    }

    /// Computes an address with one leaf as 0, and then gives that leaf what is missing to the cell.
    fn solve(&mut self, mut tree: Tree) -> Option<Value> {
        let ty = tree.ty;
        let cell = self.cell.as_ref()?.0;
        let has_symbol = tree.walk().iter().any(|node| matches!(node.shape, Shape::Symbol(_)));
        let may_shift = unknown_leaf(&mut tree, false).is_none();
        let Some((leaf, count)) = unknown_leaf(&mut tree, may_shift) else {
            // No leaf is free, so only the inputs are tried that add nothing to the symbol.
            let address = self.value(&tree).filter(|_| has_symbol)?;
            let is_zero = Expr::op(ty, "aligned", [address.expr.clone(), Value::constant(ty, u128::MAX).expr]);
            self.writer.test.input(ty, Some(is_zero));
            return Some(address);
        };
        leaf.name = Some(UNKNOWN);
        let name = format!("%{}", self.writer.fresh());
        self.names.insert(UNKNOWN, Value { text: name.clone(), expr: Expr::Const(ty, 0) });
        let address = self.value(&tree)?;
        let count = count.map_or(Some(Value::constant(ty, 0)), |count| self.value(&count))?;
        let lost =
            Value::constant(ty, (1 << count.text.parse::<u8>().ok().filter(|&count| count <= MAX_INDEX_SHIFT)?) - 1);
        let distance = Expr::op(ty, "aligned", [address.expr.clone(), lost.expr]);
        let leaf = self.prepared(|writer| {
            let slot = writer.test.input(ty, Some(distance));
            let distance = writer.load(slot);
            let place = writer.place(cell);
            let text =
                if has_symbol { "0".to_owned() } else { writer.assign(format_args!("ptrtoint ptr {place} to {ty}")) };
            let missing = writer.binary("sub", &Value { text, expr: Expr::Const(ty, 0) }, &distance);
            writer.binary("lshr", &missing, &count)
        });
        // The address was written with `name`, before the leaf had a value.
        self.phis = self.phis.replace(&format!("{} =", leaf.text), &format!("{name} ="));
        Some(address)
    }
}

/// What comes before the type of a load or a store, and what after its address.
fn ordering(op: &str) -> (&'static str, String) {
    op.split_once('_').map_or(("", String::new()), |(_, order)| ("atomic ", format!(" {order}")))
}
