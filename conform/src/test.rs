//! One test: a function of IR, and rows of inputs with what it must make of them.
//!
//! The function gets a pointer into the work area. Its inputs lie from there up, and its outputs below.

use crate::bits::{Bits, as_number, half_of, lanes};
use crate::catalog::{Catalog, ItemId};
use crate::interpret::Expr;
use crate::{float, values};
use fastrand::Rng;
use std::collections::BTreeSet;
use tablesmith_backend::tables::{ByteOrder, FeatureSet, Opcode, Tables, Type};

/// The bytes of the work area on each side of the pointer.
pub const ORIGIN: i32 = 4096;
/// What lies where nothing may be written.
pub const FILLER: u8 = 0xa5;
/// The size and the alignment of a cell, which are those of the widest value but for wide vectors.
pub const CELL: i32 = 16;
/// How often a row is drawn for each that is wanted. Some operations are defined for few inputs.
const DRAWS_PER_ROW: usize = 12;
/// An input may be drawn near one of so many values before it, which are the likeliest to meet it in an operation.
const NEIGHBOURS: usize = 6;

#[derive(Clone, Default)]
pub struct Test {
    /// What it does, for people.
    pub title: String,
    /// The item that it is made for.
    pub subject: Option<ItemId>,
    /// The items that it uses. Compiling it adds those that the engines report.
    pub uses: BTreeSet<ItemId>,
    /// Its functions and data. Each name starts with `@test`, and gets a number when tests are joined.
    pub code: String,
    /// Those of its functions, unless they are the baseline's.
    pub features: Option<FeatureSet>,
    pub declarations: BTreeSet<String>,
    /// The half that another compiler makes, if any.
    pub foreign: String,
    /// The library functions that its code calls.
    pub needs: BTreeSet<String>,
    /// The bytes that it compiles to.
    pub code_size: usize,
    /// Constants that inputs should come near.
    pub landmarks: Vec<Bits>,
    pub rows: Vec<Row>,
    inputs: Vec<Input>,
    outputs: Vec<(i32, Expr)>,
    /// The extent of the outputs, of the inputs, and of those inputs that are checked afterwards.
    pub below: i32,
    pub above: i32,
    pub checked: i32,
}

#[derive(Clone)]
struct Input {
    /// Where the function finds it, unless it is only the interpreter's.
    offset: Option<i32>,
    ty: Type,
    /// Its value, if it follows from earlier inputs.
    derived: Option<Expr>,
}

#[derive(Clone)]
pub struct Row {
    /// The bytes from the pointer up to `above`.
    pub before: Vec<u8>,
    /// The bytes from `below` under the pointer up to `checked`.
    pub after: Vec<u8>,
    pub order: ByteOrder,
}

/// The driver copies and compares whole words.
fn room(ty: Type) -> u32 {
    ty.bytes().next_power_of_two().max(4)
}

fn put(order: ByteOrder, bytes: &mut [u8], offset: i32, value: Bits) {
    let place = &mut bytes[offset as usize..][..value.0.bytes() as usize];
    place.copy_from_slice(&as_number(value, order).to_le_bytes()[..place.len()]);
    order.reorder(place);
}

fn get(order: ByteOrder, bytes: &[u8], offset: i32, ty: Type) -> Bits {
    let mut bytes = bytes[offset as usize..][..ty.bytes() as usize].to_vec();
    order.reorder(&mut bytes);
    (ty, as_number((ty, bytes.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte))), order))
}

impl Test {
    pub fn new(title: String, subject: Option<ItemId>) -> Self {
        Self { title, subject, ..Self::default() }
    }

    /// The same test, whose functions have these features.
    pub fn with_features(mut self, target: &Tables, features: FeatureSet) -> Self {
        if features == target.features {
            return self;
        }
        let list = target.feature_list(features);
        let marked = format!(") \"target-features\"=\"{list}\" {{");
        let mark =
            |line: &str| if line.starts_with("define ") { line.replacen(") {", &marked, 1) } else { line.into() };
        self.code = self.code.split_inclusive('\n').map(mark).collect();
        self.title += &format!(", with {list}");
        self.features = Some(features);
        self
    }

    /// The engines report a replacement as the instruction whose place it has taken.
    pub fn note_replacements(&mut self, catalog: &Catalog) {
        let Some(features) = self.features else { return };
        let item = |opcode: Opcode| -> ItemId { catalog.instructions[usize::from(opcode.0)].item };
        for &(needs, old, new) in catalog.tables().optional.replacements.iter().rev() {
            if features.has_all(needs) && self.uses.remove(&item(old)) {
                self.uses.insert(item(new));
            }
        }
    }

    /// Makes room for an input, and gives its offset and its value.
    pub fn input(&mut self, ty: Type, derived: Option<Expr>) -> (i32, Expr) {
        if let Some(half) = half_of(ty) {
            let [(offset, low), (_, high)] = [0, 1]
                .map(|index| self.input(half, derived.as_ref().and_then(Expr::halves).map(|all| all[index].clone())));
            return (offset, Expr::op(ty, "join_halves", [low, high]));
        }
        let offset = (self.above as u32).next_multiple_of(room(ty)) as i32;
        self.above = offset + room(ty) as i32;
        self.inputs.push(Input { offset: Some(offset), ty, derived });
        (offset, Expr::Input(ty, self.inputs.len() - 1))
    }

    /// The same value, computed once for each row.
    pub fn remember(&mut self, value: Expr) -> Expr {
        let ty = value.ty();
        self.inputs.push(Input { offset: None, ty, derived: Some(value) });
        Expr::Input(ty, self.inputs.len() - 1)
    }

    /// An input with a cell of its own, which is checked afterwards.
    pub fn cell(&mut self, ty: Type) -> (i32, Expr) {
        self.above = (self.above as u32).next_multiple_of(CELL as u32) as i32;
        let (offset, value) = self.input(ty, None);
        self.above = offset + CELL.max(ty.bytes() as i32);
        self.checked = self.above;
        (offset, value)
    }

    /// Makes room for an output, and gives its offset.
    pub fn output(&mut self, value: Expr) -> i32 {
        let size = room(value.ty());
        self.below = (self.below as u32 + size).next_multiple_of(size) as i32;
        self.expect(-self.below, value);
        -self.below
    }

    pub fn expect(&mut self, offset: i32, value: Expr) {
        match value.halves() {
            Some([low, high]) => self.outputs.extend([(offset + low.ty().bytes() as i32, high), (offset, low)]),
            None => self.outputs.push((offset, value)),
        }
    }

    /// Draws up to so many rows for which every output is defined.
    pub fn draw_rows(&mut self, count: usize, order: ByteOrder, rng: &mut Rng) {
        let mut seen = BTreeSet::new();
        let draws = if self.inputs.is_empty() { 1 } else { count * DRAWS_PER_ROW };
        for _ in 0..draws {
            let row = self.draw_row(order, rng).filter(|row| seen.insert(row.before.clone()));
            self.rows.extend(row);
            if self.rows.len() == count {
                break;
            }
        }
    }

    fn draw_row(&self, order: ByteOrder, rng: &mut Rng) -> Option<Row> {
        let mut others = self.landmarks.clone();
        let mut inputs = Vec::new();
        let mut before = vec![FILLER; self.above as usize];
        for Input { offset, ty, derived } in &self.inputs {
            let value = match derived {
                Some(derived) => derived.evaluate(&inputs, order)?,
                None => values::draw(*ty, &others[others.len().saturating_sub(NEIGHBOURS)..], rng),
            };
            if let Some(offset) = *offset {
                put(order, &mut before, offset, (*ty, value));
            }
            others.push((*ty, value));
            inputs.push(value);
        }
        let mut after = [&vec![FILLER; self.below as usize], &before[..self.checked as usize]].concat();
        for (offset, value) in &self.outputs {
            put(order, &mut after, self.below + offset, (value.ty(), value.evaluate(&inputs, order)?));
        }
        Some(Row { before, after, order })
    }

    /// The inputs of a row, and what was expected and found. Nothing, if they differ only as NaNs may.
    pub fn explain(&self, row: usize, actual: &[u8]) -> Option<String> {
        let &Row { ref before, ref after, order } = self.rows.get(row)?;
        let mut actual = actual.to_vec();
        for (offset, value) in self.outputs.iter().filter(|output| output.1.is_arithmetic()) {
            let offset = self.below + offset;
            let element = value.ty().element();
            for (lane, expected) in (0..).zip(lanes(get(order, after, offset, value.ty()))) {
                let offset = offset + lane * element.bytes() as i32;
                if float::has_nan((element, expected)) && float::has_nan(get(order, &actual, offset, element)) {
                    put(order, &mut actual, offset, (element, expected));
                }
            }
        }
        let first = after.iter().zip(&actual).position(|(expected, found)| expected != found)? as i32 - self.below;
        let output = self.outputs.iter().map(|(offset, value)| (*offset, value.ty())).find(|&(offset, ty)| {
            get(order, after, self.below + offset, ty) != get(order, &actual, self.below + offset, ty)
        });
        let (offset, ty) = output.unwrap_or((first, Type::I8));
        let [expected, found] = [after, &actual].map(|bytes| values::show(get(order, bytes, self.below + offset, ty)));
        let remark = if output.is_none() { ", in a byte that nothing should write" } else { "" };
        Some(format!("  inputs: {}\nexpected: {expected}\n  actual: {found}{remark}", self.show_inputs(before, order)))
    }

    fn show_inputs(&self, before: &[u8], order: ByteOrder) -> String {
        /// So many fit a line or two.
        const MOST: usize = 8;
        let free = self.inputs.iter().filter(|input| input.derived.is_none());
        let mut shown: Vec<_> =
            free.filter_map(|input| Some(values::show(get(order, before, input.offset?, input.ty)))).collect();
        if shown.len() > MOST {
            shown[MOST] = format!("and {} more", shown.len() - MOST);
            shown.truncate(MOST + 1);
        }
        if shown.is_empty() { "none".to_owned() } else { shown.join(", ") }
    }
}
