//! Frames of every style, at the sizes where a frame step changes its case.
//!
//! The test keeps values in registers across a call of the function that has the frame. That one keeps values in
//! registers and in its locals across a call of a third, which overwrites the stack below.

use crate::interpret::Expr;
use crate::test::Test;
use crate::writer::{Value, Writer, list};
use fastrand::Rng;
use std::collections::BTreeSet;
use tablesmith_backend::tables::{Steps, Tables, Type};
use tablesmith_isa::operand::Operand;

/// What the function that has the frame is like.
#[derive(Clone, Copy, Default)]
struct Style {
    /// The bytes of its local array.
    size: u32,
    align: u32,
    attributes: &'static str,
    /// How many integers, and how many of each other type, it keeps across its call.
    integers: usize,
    others: usize,
    arguments: usize,
    is_dynamic: bool,
    ends_in_tail_call: bool,
    /// Its convention.
    keyword: &'static str,
}

const FRAME_POINTER: &str = r#""frame-pointer"="all""#;
const PROBES: &str = r#""probe-stack"="inline-asm""#;

/// The most changes of case that are tried, should a step's conditions alternate without end.
const MAX_EDGES: usize = 8;
/// How many sizes are tried at each edge, going down from it. Saved registers add to a frame by an unknown amount.
const SIZES_AT_EDGE: u32 = 6;
/// The integers that the caller keeps across its call, to fill the callee-saved registers.
const CALLER_INTEGERS: usize = 14;
/// The same for each other class.
const CALLER_OTHERS: usize = 9;
/// So many arguments leave some on the stack.
const MANY_ARGUMENTS: usize = 14;
/// A function that keeps so many integers saves about all that a routine or a run of pairs can.
const MAX_SAVED: usize = 16;
/// The bytes of a dynamic `alloca`. They are no multiple of a stack's alignment, so they must be rounded.
const DYNAMIC_SIZE: u32 = 100;
/// The words that the innermost function overwrites, to spoil whatever was left below the stack pointer.
const SCRIBBLED_WORDS: u32 = 16;
/// A wrong frame shows on nearly any input.
const ROWS: usize = 2;

/// Sizes on both sides of each change of case, and of the reach of common offsets.
fn sizes(target: &Tables, limit: u32) -> BTreeSet<u32> {
    let frame = &target.frame;
    let step = target.frame.alignment;
    let case = |steps: Steps, size: u32| {
        steps.iter().position(|case| case.when.holds(&[Operand::Imm(size.into())], target.machine.registers))
    };
    let changes = |size: &u32| {
        [frame.enter, frame.allocate, frame.free]
            .into_iter()
            .any(|steps| case(steps, *size) != case(steps, size - step))
    };
    let edges =
        (step..limit).step_by(step as usize).filter(changes).take(MAX_EDGES).chain(frame.single_step_limit.try_into());
    let near =
        edges.flat_map(|edge: u32| (0..SIZES_AT_EDGE).map(move |below| (edge + step).saturating_sub(below * step)));
    // An eighth of the stack is left for the driver and the other two frames.
    let largest = limit / 8 * 7;
    let powers = (4..32).step_by(2).map(|bit| (1 << bit) + 8).chain([0, 4, largest]);
    near.chain(powers).filter(|&size| size <= largest).map(|size| size & !3).collect()
}

pub fn tests(target: &Tables, stack: u32, rng: &mut Rng) -> Vec<Test> {
    let plain = Style { align: 4, keyword: "ccc", ..Style::default() };
    let probes = if target.frame.scratch.is_empty() { "" } else { PROBES };
    let mut styles = Vec::new();
    for size in sizes(target, stack) {
        let attributes = rng.choice(["", "optsize", probes]).unwrap_or_default();
        let integers = rng.usize(0..20);
        let others = rng.usize(0..3);
        let arguments = rng.usize(0..MANY_ARGUMENTS);
        let align = 4 << rng.u8(0..6);
        let is_dynamic = rng.bool();
        let ends_in_tail_call = rng.bool();
        styles.extend([
            Style { size, ..plain },
            Style { size, attributes: FRAME_POINTER, ..plain },
            Style { size, align, attributes, integers, others, arguments, is_dynamic, ends_in_tail_call, ..plain },
        ]);
    }
    for align in [32, 256, 4096, 8192].into_iter().filter(|align| align * 4 <= stack) {
        styles.extend(["", probes].map(|attributes| Style { size: 2 * align, align, attributes, ..plain }));
        styles.push(Style { size: 8, align, is_dynamic: true, integers: 4, attributes: probes, ..plain });
    }
    for integers in 0..MAX_SAVED {
        let small = Style { integers, attributes: "optsize", ..plain };
        styles.extend([
            small,
            Style { ends_in_tail_call: true, ..small },
            Style { size: 24, others: integers, ..plain },
        ]);
    }
    for convention in target.conventions.iter().filter(|each| each.callee_pops && !each.keyword.is_empty()) {
        let popping = Style { keyword: convention.keyword, arguments: MANY_ARGUMENTS, ..plain };
        styles.extend([popping, Style { size: 64, ends_in_tail_call: true, ..popping }]);
    }
    let mut tests: Vec<_> = styles.into_iter().map(|style| test(target, style, rng)).collect();
    tests.push(record(target, rng));
    tests
}

/// New inputs, to be kept in registers of every class.
fn live(writer: &mut Writer<'_>, target: &Tables, integers: usize, others: usize) -> Vec<Value> {
    let mut classes = BTreeSet::from([target.pointer_class().0]);
    let kinds = [Type::F64, Type::I64, Type::I1, Type::F32, Type::F80].into_iter();
    let kinds = kinds.filter(|&ty| target.home(ty).is_some_and(|class| classes.insert(class.0)));
    let vector = target.home(Type::V4I32).map(|_| Type::V4I32).filter(|_| others > 0);
    let types = kinds.flat_map(|ty| vec![ty; others]).chain(vector).chain(vec![target.pointer; integers]);
    types.map(|ty| writer.read(ty)).collect()
}

/// Reports that an address is a multiple of `align`.
fn report_alignment(writer: &mut Writer<'_>, target: &Tables, address: &str, align: u32) {
    let text = writer.assign(format_args!("ptrtoint ptr {address} to {}", target.pointer));
    let mut number = [Value { text, expr: Expr::Const(target.pointer, 0) }];
    writer.hide(&mut number);
    let low = writer.binary("and", &number[0], &Value::constant(target.pointer, (align - 1).into()));
    writer.store(&low);
}

fn test(target: &Tables, style: Style, rng: &mut Rng) -> Test {
    let Style { size, align, attributes, keyword, .. } = style;
    let traits = [
        (!attributes.is_empty(), attributes),
        (style.is_dynamic, "a dynamic `alloca`"),
        (style.ends_in_tail_call, "a tail call"),
    ];
    let traits: String = traits.iter().filter(|(holds, _)| *holds).map(|(_, text)| format!(", {text}")).collect();
    let arguments = style.arguments;
    let kept = style.integers + style.others;
    let title =
        format!("a {keyword} frame of {size} bytes aligned to {align}, {arguments} arguments, {kept} kept{traits}");
    let mut test = Test::new(title, None);
    let mut writer = Writer::new(&mut test, target.word());

    let kept = live(&mut writer, target, CALLER_INTEGERS, CALLER_OTHERS);
    let mut arguments: Vec<_> = (0..arguments).map(|_| writer.read(target.pointer)).collect();
    writer.line(format_args!("call {keyword} void @test.framed({})", list(&arguments)));
    for value in &kept {
        writer.report(value);
    }
    writer.end_test();

    for (index, argument) in (0..).zip(&mut arguments) {
        argument.text = format!("%a{index}");
    }
    framed(&mut writer, target, style, &arguments);

    let room = writer.assign(format_args!("alloca [{SCRIBBLED_WORDS} x i32], align {}", target.frame.alignment));
    for index in 0..SCRIBBLED_WORDS {
        let place = writer.assign(format_args!("getelementptr i32, ptr {room}, i32 {index}"));
        writer.line(format_args!("store volatile i32 -1, ptr {place}"));
    }
    writer.find_work();
    report_alignment(&mut writer, target, &room, target.frame.alignment);
    writer.line("ret void");
    writer.end_function(&format!("{keyword} void @test.leaf()"));
    test.draw_rows(ROWS, target.machine.data_order, rng);
    test
}

/// Writes the function that has the frame. It keeps a word at the start, the middle and the end of each array.
fn framed(writer: &mut Writer<'_>, target: &Tables, style: Style, arguments: &[Value]) {
    let Style { size, align, attributes, keyword, .. } = style;
    let mut arrays = Vec::new();
    if size > 0 {
        arrays.push((writer.assign(format_args!("alloca [{size} x i8], align {align}")), size));
    }
    writer.find_work();
    if style.is_dynamic {
        let slot = writer.test.input(Type::I32, Some(Expr::Const(Type::I32, DYNAMIC_SIZE.into())));
        let length = writer.load(slot);
        arrays.push((writer.assign(format_args!("alloca i8, {length}, align {align}")), DYNAMIC_SIZE));
    }
    let mut stored = Vec::new();
    for (array, size) in &arrays {
        for offset in BTreeSet::from([0, size / 8 * 4, size - 4]) {
            let place = writer.assign(format!("getelementptr i8, ptr {array}, i32 {offset}"));
            let value = writer.read(Type::I32);
            writer.line(format_args!("store volatile {value}, ptr {place}"));
            stored.push((place, value.expr));
        }
    }
    let kept = live(writer, target, style.integers, style.others);
    writer.line(format_args!("call {keyword} void @test.leaf()"));
    for value in kept.iter().chain(arguments) {
        writer.report(value);
    }
    for (place, expr) in stored {
        let text = writer.assign(format_args!("load volatile i32, ptr {place}"));
        writer.store(&Value { text, expr });
    }
    for (array, _) in &arrays {
        report_alignment(writer, target, array, align);
    }
    if style.ends_in_tail_call {
        writer.line(format_args!("tail call {keyword} void @test.leaf()"));
    }
    writer.line("ret void");
    writer.end_function(&format!("{keyword} void @test.framed({}) {attributes}", list(arguments)));
}

/// A callee finds its caller's frame and return address through the records that `Enter` makes.
fn record(target: &Tables, rng: &mut Rng) -> Test {
    let mut test = Test::new("the chain of frame records".to_owned(), None);
    let ty = target.pointer;
    let mut writer = Writer::new(&mut test, target.word());
    let addresses = |writer: &mut Writer<'_>, depth: u32| {
        ["llvm.frameaddress.p0", "llvm.returnaddress"].map(|name| {
            let address = writer.call(name, "ptr", &[format!("i32 {depth}")]);
            Value { text: writer.assign(format_args!("ptrtoint ptr {address} to {ty}")), expr: Expr::Const(ty, 0) }
        })
    };
    let own = addresses(&mut writer, 0);
    writer.line(format_args!("call void @test.callee(ptr %p, {})\n  ret void", list(own)));
    writer.end_function(&format!("void @test(ptr %p) {FRAME_POINTER}"));
    for (found, given) in addresses(&mut writer, 1).iter().zip(["%frame", "%return"]) {
        let difference = writer.binary("xor", found, &Value { text: given.to_owned(), ..found.clone() });
        writer.store(&difference);
    }
    writer.line("ret void");
    writer.end_function(&format!("void @test.callee(ptr %p, {ty} %frame, {ty} %return) {FRAME_POINTER}"));
    test.draw_rows(1, target.machine.data_order, rng);
    test
}
