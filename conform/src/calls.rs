//! Calls with random signatures, in each convention.

use crate::interpret::Expr;
use crate::test::Test;
use crate::writer::{Value, Writer, list};
use fastrand::Rng;
use tablesmith_backend::tables::{self, Convention, ListBase, RuleKind, Tables, Type};

/// The most parameters of a signature. So many of one type outnumber the registers that conventions give it.
const MAX_PARAMS: usize = 23;
/// The most results, and the most members of an array of floats: what the largest homogeneous aggregates have.
const MAX_PARTS: u8 = 4;
/// The most parameters before a `...`, so that unnamed ones often go in registers.
const MAX_NAMED: usize = 4;
/// A misplaced value shows on nearly any input, so few rows will do.
const ROWS: usize = 3;
const VARIADIC_ROWS: usize = 2;

fn refuses_nest(convention: &Convention) -> bool {
    convention.arguments.iter().any(|rule| match rule.kind {
        RuleKind::If(tables::Test::Nest, rules) => rules.iter().any(|rule| matches!(rule.kind, RuleKind::Refuse)),
        _ => false,
    })
}

/// Which half of a call another compiler makes.
#[derive(Clone, Copy, PartialEq)]
pub enum Foreign {
    Neither,
    Caller,
    Callee,
}

#[derive(Clone, Copy, PartialEq)]
enum Param {
    /// With its attribute, if any.
    Plain(Type, &'static str),
    Array(Type, u32),
    /// So many `i32`, at an alignment.
    ByValue(u32, u32),
    /// A pointer with `sret` or `nest`.
    Pointer(&'static str),
}

struct Signature {
    named: Vec<Param>,
    /// For a variadic function.
    unnamed: Option<Vec<Param>>,
    results: Vec<Type>,
}

impl Param {
    /// The inputs that it carries. A pointer carries an `i32` in the memory that it points to.
    fn parts(self) -> Vec<Type> {
        match self {
            Self::Plain(ty, _) => vec![ty],
            Self::Array(ty, count) => vec![ty; count as usize],
            Self::ByValue(count, _) => vec![Type::I32; count as usize],
            Self::Pointer(_) => vec![Type::I32],
        }
    }

    fn ty(self) -> String {
        match self {
            Self::Plain(ty, _) => ty.to_string(),
            Self::Array(ty, count) => format!("[{count} x {ty}]"),
            _ => "ptr".to_owned(),
        }
    }
}

impl std::fmt::Display for Param {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Plain(_, "") | Self::Array(..) => f.write_str(&self.ty()),
            Self::Plain(_, attribute) | Self::Pointer(attribute) => write!(f, "{} {attribute}", self.ty()),
            Self::ByValue(count, align) => write!(f, "ptr byval([{count} x i32]) align {align}"),
        }
    }
}

/// Two draws in three are of the four common types.
fn draw_type(target: &Tables, is_portable: bool, rng: &mut Rng) -> Type {
    let common = [Type::I32, Type::I64, Type::F32, Type::F64];
    let short = [Type::F32.with_lanes(Some(2)), Type::I8.with_lanes(Some(4)), Type::I16.with_lanes(Some(4))];
    let optional = [Type::F80, Type::V4I32, Type::V2F64].into_iter().filter(|&ty| target.home(ty).is_some());
    let mut rare: Vec<_> = optional.chain([Type::I8, Type::I16]).collect();
    if !is_portable || target.pointer == Type::I64 {
        rare.extend([Type::I128, Type::F128]);
    }
    if !is_portable {
        rare.extend(short.into_iter().chain([Type::F16, Type::V4I32]));
    }
    if rng.u8(0..3) == 0 { rng.choice(rare) } else { rng.choice(common) }.unwrap_or(Type::I32)
}

/// A portable signature has only what C compilers pass, since compilers need not agree on the rest.
fn draw_signature(target: &Tables, convention: &Convention, is_portable: bool, rng: &mut Rng) -> Signature {
    // Runs of one type use up its registers.
    let favourite = draw_type(target, is_portable, rng);
    let param = |rng: &mut Rng| match rng.u8(0..16) {
        0 | 1 => {
            let ty = rng.choice([Type::I8, Type::I16, Type::I32]).unwrap_or(Type::I32);
            Param::Plain(ty, if rng.bool() || ty == Type::I32 { "signext" } else { "zeroext" })
        }
        2 if !is_portable || convention.groups_arrays => match rng.choice([Type::F32, Type::F64, target.word()]) {
            Some(ty) if ty.is_float() => Param::Array(ty, rng.u32(1..=MAX_PARTS.into())),
            _ => Param::Array(target.word(), 2),
        },
        3 if !is_portable => Param::ByValue(rng.u32(1..8), 4 << rng.u8(0..3)),
        4..10 => Param::Plain(favourite, ""),
        _ => Param::Plain(draw_type(target, is_portable, rng), ""),
    };
    let count = rng.usize(1..=MAX_PARAMS);
    let mut named: Vec<_> = (0..count).map(|_| param(rng)).collect();
    let most_results = if is_portable { 1 } else { MAX_PARTS };
    let mut results: Vec<_> = (0..rng.u8(0..=most_results)).map(|_| draw_type(target, is_portable, rng)).collect();
    let mut unnamed = None;
    match rng.u8(0..8) {
        0 => {
            named.insert(0, Param::Pointer("sret(i32)"));
            results.clear();
        }
        1 if !is_portable && !refuses_nest(convention) => named.push(Param::Pointer("nest")),
        2 | 3 if convention.variadic.is_some() && !convention.callee_pops && !is_portable => {
            unnamed = Some(named.split_off(rng.usize(1..=count.min(MAX_NAMED))));
        }
        _ => {}
    }
    Signature { named, unnamed, results }
}

fn keyword(convention: &Convention) -> String {
    if convention.keyword.is_empty() { format!("cc {}", convention.number) } else { convention.keyword.to_owned() }
}

/// Puts parts together into an array or a structure, and gives its name.
fn aggregate(writer: &mut Writer<'_>, ty: &str, parts: &[Value]) -> String {
    let insert = |whole, (index, part)| writer.assign(format_args!("insertvalue {ty} {whole}, {part}, {index}"));
    parts.iter().enumerate().fold("poison".to_owned(), insert)
}

fn report_parts(writer: &mut Writer<'_>, whole: &str, parts: &[Value]) {
    for (index, part) in parts.iter().enumerate() {
        let text = writer.assign(format_args!("extractvalue {whole}, {index}"));
        writer.report(&Value { text, ..part.clone() });
    }
}

/// Reads new inputs for a parameter. Gives them, and the argument.
fn argument(writer: &mut Writer<'_>, param: Param) -> (Vec<Value>, String) {
    let parts: Vec<_> = param.parts().into_iter().map(|ty| writer.read(ty)).collect();
    let text = match param {
        Param::Plain(..) => parts[0].text.clone(),
        Param::Array(..) => aggregate(writer, &param.ty(), &parts),
        _ => {
            let memory = writer.assign(format_args!("alloca [{} x i32], align 16", parts.len()));
            for (index, part) in parts.iter().enumerate() {
                let place = writer.assign(format_args!("getelementptr i32, ptr {memory}, i32 {index}"));
                writer.line(format_args!("store {part}, ptr {place}"));
            }
            memory
        }
    };
    (parts, format!("{param} {text}"))
}

/// Has the callee report what it was given, which must be the inputs that the caller read.
fn report_parameter(writer: &mut Writer<'_>, param: Param, name: &str, parts: &[Value]) {
    match param {
        Param::Plain(..) => writer.report(&Value { text: name.to_owned(), ..parts[0].clone() }),
        Param::Array(..) => report_parts(writer, &format!("{} {name}", param.ty()), parts),
        _ => {
            for (index, part) in parts.iter().enumerate() {
                let place = writer.assign(format_args!("getelementptr i32, ptr {name}, i32 {index}"));
                let text = writer.assign(format_args!("load i32, ptr {place}"));
                writer.store(&Value { text, ..part.clone() });
            }
        }
    }
}

/// A call with a random signature. The callee reports its arguments, and the caller the results.
pub fn test(target: &Tables, convention: &Convention, foreign: Foreign, rng: &mut Rng) -> Test {
    let Signature { named, unnamed, results } = draw_signature(target, convention, foreign != Foreign::Neither, rng);
    let keyword = keyword(convention);
    let dots = if unnamed.is_some() { ", ..." } else { "" };
    let result = match &results[..] {
        [] => "void".to_owned(),
        [only] => only.to_string(),
        _ => format!("{{{}}}", list(&results)),
    };
    let all: Vec<_> = named.iter().chain(unnamed.iter().flatten()).copied().collect();
    let by = match foreign {
        Foreign::Neither => "",
        Foreign::Caller => ", by the other compiler's code",
        Foreign::Callee => ", to the other compiler's code",
    };
    let mut test = Test::new(format!("a call of {keyword} {result} ({}{dots}){by}", list(&all)), None);
    let mut writer = Writer::new(&mut test, target.word());

    let (parts, arguments): (Vec<_>, Vec<_>) = all.iter().map(|&param| argument(&mut writer, param)).unzip();
    // The callee is written first, since the caller must know the results that it reads.
    let preparation = std::mem::take(&mut writer.text);

    writer.find_work();
    for (index, (&param, parts)) in named.iter().zip(&parts).enumerate() {
        report_parameter(&mut writer, param, &format!("%a{index}"), parts);
    }
    let returned: Vec<_> = results.iter().map(|&ty| writer.read(ty)).collect();
    let value = if let [only] = &returned[..] { only.text.clone() } else { aggregate(&mut writer, &result, &returned) };
    writer.line(if results.is_empty() { "ret void".to_owned() } else { format!("ret {result} {value}") });
    let formals = list(named.iter().enumerate().map(|(index, param)| format!("{param} %a{index}")));
    let head = format!("{keyword} {result} @test.callee({formals}{dots})");
    let callee = writer.take_function(&head);

    writer.text = preparation;
    let types = list(named.iter().map(|param| param.ty()));
    let call = format!("call {keyword} {result} ({types}{dots}) @test.callee({})", list(arguments));
    match &returned[..] {
        [] => writer.line(call),
        [only] => {
            let text = writer.assign(call);
            writer.report(&Value { text, ..only.clone() });
        }
        _ => {
            let whole = writer.assign(call);
            report_parts(&mut writer, &format!("{result} {whole}"), &returned);
        }
    }
    writer.line("ret void");
    let caller = writer.take_function("void @test(ptr %p)");
    match foreign {
        Foreign::Neither => test.code = caller + &callee,
        Foreign::Caller => {
            test.code = callee + "declare void @test(ptr)\n";
            test.foreign = format!("{caller}declare {head}\n");
        }
        Foreign::Callee => {
            test.code = format!("{caller}declare {head}\n");
            test.foreign = callee;
        }
    }
    test.draw_rows(ROWS, target.machine.data_order, rng);
    test
}

/// A variadic function that finds unnamed words through the field of `va_list` that points at the stack.
///
/// The rest of the list is read by code that front ends make, which a description does not know.
pub fn variadic(target: &Tables, convention: &Convention, is_full: bool, rng: &mut Rng) -> Option<Test> {
    let variadic = convention.variadic?;
    let word = target.pointer;
    let keyword = keyword(convention);
    let field = variadic.fields.iter().find(|field| matches!(field.base, ListBase::StackArguments))?;
    let registers = variadic.banks.iter().map(|bank| bank.0.len()).max().unwrap_or(0);
    // A list of one pointer must lead through the saved registers too.
    if !is_full && variadic.fields.len() != 1 {
        return None;
    }
    let named = if is_full { registers + 1 } else { 1 };
    let mut test = Test::new(format!("`va_start` in {keyword} after {named} named arguments"), None);
    let mut writer = Writer::new(&mut test, target.word());
    let values: Vec<_> = (0..named + registers + 2).map(|_| writer.read(word)).collect();
    let types = list(vec![word; named]);
    writer.line(format_args!("call {keyword} void ({types}, ...) @test.callee({})", list(&values)));
    writer.end_test();

    writer.find_work();
    let va_list = writer.assign(format_args!("alloca [{} x i8], align 16", variadic.list_size));
    writer.call("llvm.va_start.p0", "void", &[format!("ptr {va_list}")]);
    let place = writer.assign(format_args!("getelementptr i8, ptr {va_list}, i32 {}", field.offset));
    let first = writer.assign(format_args!("load ptr, ptr {place}"));
    for (index, expr) in values[named..].iter().map(|value| Expr::clone(&value.expr)).enumerate() {
        let place = writer.assign(format_args!("getelementptr {word}, ptr {first}, i32 {index}"));
        let text = writer.assign(format_args!("load {word}, ptr {place}"));
        writer.store(&Value { text, expr });
    }
    writer.line("ret void");
    writer.end_function(&format!("{keyword} void @test.callee({types}, ...)"));
    test.draw_rows(VARIADIC_ROWS, target.machine.data_order, rng);
    Some(test)
}
