//! Symbols, indirect control and arithmetic that no single tree gives.

use crate::interpret::Expr;
use crate::test::Test;
use crate::writer::{Value, Writer, list};
use fastrand::Rng;
use tablesmith_backend::tables::{Tables, Type};

/// Enough rows to take most of the ways of a dispatch.
const ROWS: usize = 24;
/// Division by it needs a multiplication, and for unsigned words the longest correction.
const DIVISOR: u128 = 7;

struct Tests<'a> {
    target: &'a Tables,
    rng: &'a mut Rng,
    all: Vec<Test>,
}

pub fn tests(target: &Tables, has_thread_locals: bool, rng: &mut Rng) -> Vec<Test> {
    let mut tests = Tests { target, rng, all: Vec::new() };
    let thread_locals = ["thread_local(localexec)", "thread_local(initialexec)", "thread_local"];
    for kind in ["dso_local", ""].into_iter().chain(thread_locals.into_iter().filter(|_| has_thread_locals)) {
        tests.add(format!("a `{kind} global`"), |writer| variable(writer, kind));
    }
    tests.add("an undefined weak symbol".to_owned(), |writer| {
        writer.test.code += "@test.absent = extern_weak global i32\n";
        let text = writer.assign(format_args!("ptrtoint ptr @test.absent to {}", target.pointer));
        writer.store(&Value { text, expr: Expr::Const(target.pointer, 0) });
    });
    let tail_call = if target.frame.avoids_tail_calls { "musttail call" } else { "tail call" };
    for marker in ["call", tail_call] {
        for (callee, linkage) in [("@test.callee", "internal"), ("@test.callee", ""), ("%callee", "")] {
            tests.add(format!("a {marker} of {linkage} {callee}"), |writer| call(writer, marker, callee, linkage));
        }
    }
    tests.add("a `switch`".to_owned(), |writer| dispatch(writer, false));
    tests.add("an `indirectbr`".to_owned(), |writer| dispatch(writer, true));
    for ty in [Type::I8, Type::I16, Type::I32, Type::I64] {
        for op in ["sdiv", "udiv", "srem", "urem"] {
            tests.add(format!("({op} {ty}, {DIVISOR})"), |writer| {
                let dividend = writer.read(ty);
                let result = writer.binary(op, &dividend, &Value::constant(ty, DIVISOR));
                writer.report(&result);
            });
        }
    }
    tests.all
}

impl Tests<'_> {
    fn add(&mut self, title: String, write: impl FnOnce(&mut Writer<'_>)) {
        let mut test = Test::new(title, None);
        let mut writer = Writer::new(&mut test, self.target.word());
        write(&mut writer);
        writer.end_test();
        test.draw_rows(ROWS, self.target.machine.data_order, self.rng);
        self.all.push(test);
    }
}

/// Reads both halves of a global, so that an offset from the symbol is tried too.
fn variable(writer: &mut Writer<'_>, kind: &str) {
    writer.test.code += &format!("@test.pair = {kind} global [2 x i32] [i32 11, i32 22]\n");
    let pair = match kind.starts_with("thread_local") {
        true => writer.call("llvm.threadlocal.address.p0", "ptr", &["ptr @test.pair".to_owned()]),
        false => "@test.pair".to_owned(),
    };
    // A value that lives on shows what the sequence destroys.
    let kept = writer.read(writer.word);
    for (index, value) in [11, 22].into_iter().enumerate() {
        let place = writer.assign(format_args!("getelementptr i32, ptr {pair}, i32 {index}"));
        let text = writer.assign(format_args!("load volatile i32, ptr {place}"));
        writer.store(&Value { text, expr: Expr::Const(Type::I32, value) });
    }
    writer.store(&kept);
}

/// Calls a function that copies an input to an output.
fn call(writer: &mut Writer<'_>, marker: &str, callee: &str, linkage: &str) {
    let value = writer.read(Type::I32);
    writer.store(&value);
    writer.line("ret void");
    writer.end_function(&format!("{linkage} void @test.callee(ptr %p)"));
    writer.test.code += "@test.pointer = global ptr @test.callee\n";
    writer.line("%callee = load volatile ptr, ptr @test.pointer");
    writer.line(format_args!("{marker} void {callee}(ptr %p)"));
}

/// Goes to one of eight blocks, each of which adds another number to an input.
fn dispatch(writer: &mut Writer<'_>, is_computed: bool) {
    const CASES: u128 = 8;
    let ty = Type::I32;
    let cases = 0..CASES;
    let choice = writer.read(ty);
    let value = writer.read(ty);
    let choice = writer.binary("and", &choice, &Value::constant(ty, CASES - 1));
    if is_computed {
        let addresses = list(cases.clone().map(|case| format!("ptr blockaddress(@test, %case{case})")));
        writer.test.code += &format!("@test.blocks = internal constant [{CASES} x ptr] [{addresses}]\n");
        let place = writer.assign(format_args!("getelementptr ptr, ptr @test.blocks, {choice}"));
        let address = writer.assign(format_args!("load ptr, ptr {place}"));
        let labels = list(cases.clone().map(|case| format!("label %case{case}")));
        writer.line(format_args!("indirectbr ptr {address}, [{labels}]"));
    } else {
        let arms: String = (1..CASES).map(|case| format!(" {ty} {case}, label %case{case}")).collect();
        writer.line(format_args!("switch {choice}, label %case0 [{arms} ]"));
    }
    let arm = |case: u128| {
        writer.start(&format!("case{case}"));
        let sum = writer.binary("add", &value, &Value::constant(ty, case));
        writer.line("br label %done");
        format!("[{}, %case{case}]", sum.text)
    };
    let arms = list(cases.map(arm));
    writer.start("done");
    let text = writer.assign(format_args!("phi {ty} {arms}"));
    writer.store(&Value { text, expr: Expr::op(ty, "add", [value.expr, choice.expr]) });
}
