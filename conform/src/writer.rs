//! Writes the body of a function as LLVM IR, and keeps track of what each value must be.

use crate::bits::{held_lanes, join, lanes, signed, splat};
use crate::interpret::{Expr, converted_from, converts_low, long_product, picks};
use crate::test::{CELL, ORIGIN, Test};
use std::fmt::{self, Display, Write};
use tablesmith_backend::tables::Type;

/// Fills the bits above a byte with something that is neither of its extensions.
const RUBBISH: u128 = 0x5a5a_5a5a_5a5a_5a00;

/// A value of the IR. It displays with its type.
#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub expr: Expr,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty(), self.text)
    }
}

/// The lanes of a constant, which in a wide vector come twice.
fn all_lanes(ty: Type, bits: u128) -> impl Iterator<Item = u128> {
    let held: Vec<_> = lanes((ty, bits)).collect();
    held.into_iter().cycle().take(ty.lanes().unwrap_or(1) as usize)
}

fn literal(ty: Type, bits: u128) -> String {
    match ty {
        _ if ty.is_vector() => {
            format!("<{}>", list(all_lanes(ty, bits).map(|lane| Value::constant(ty.element(), lane))))
        }
        Type::I1 => (bits != 0).to_string(),
        Type::F16 => format!("0xH{bits:04X}"),
        // A `float` is spelled as the `double` of the same value. The host might change a NaN.
        Type::F32 if f32::from_bits(bits as u32).is_nan() => {
            literal(Type::F64, bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
        }
        Type::F32 => literal(Type::F64, f64::from(f32::from_bits(bits as u32)).to_bits().into()),
        Type::F64 => format!("0x{bits:016X}"),
        Type::F80 => format!("0xK{bits:020X}"),
        Type::F128 => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => signed(ty.bits(), bits).to_string(),
    }
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A type as the names of intrinsics have it.
pub fn suffix(ty: Type) -> String {
    let lanes = ty.lanes().map(|lanes| format!("v{lanes}")).unwrap_or_default();
    format!(".{lanes}{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.element_bits())
}

/// The constant address of a place in the work area.
pub fn in_work(offset: i32) -> String {
    format!("getelementptr (i8, ptr @work, i32 {})", ORIGIN + offset)
}

impl Value {
    pub fn constant(ty: Type, bits: u128) -> Self {
        let bits = join(ty, lanes((ty, bits)));
        Self { text: literal(ty, bits), expr: Expr::Const(ty, bits) }
    }

    pub fn ty(&self) -> Type {
        self.expr.ty()
    }

    fn bits(&self) -> Option<u128> {
        if let Expr::Const(_, bits) = self.expr { Some(bits) } else { None }
    }
}

/// The code of a function in which `%p` points into the work area.
pub struct Writer<'t> {
    pub test: &'t mut Test,
    pub text: String,
    /// The widest integer that the target holds in a register.
    pub word: Type,
    /// The label of the block being written.
    pub block: String,
    names: usize,
}

impl<'t> Writer<'t> {
    pub fn new(test: &'t mut Test, word: Type) -> Self {
        Self { test, text: String::new(), word, block: "entry".to_owned(), names: 0 }
    }

    pub fn line(&mut self, line: impl Display) {
        _ = writeln!(self.text, "  {line}");
    }

    /// A new name for a value or a block, without its `%`.
    pub fn fresh(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// Appends an instruction, and gives the name of its result.
    pub fn assign(&mut self, instruction: impl Display) -> String {
        let name = format!("%{}", self.fresh());
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub fn start(&mut self, block: &str) {
        _ = writeln!(self.text, "{block}:");
        self.block = block.to_owned();
    }

    pub fn declare(&mut self, declaration: String) {
        self.test.declarations.insert(declaration);
    }

    /// Ends the function, and starts another. Gives the text of the first.
    pub fn take_function(&mut self, head: &str) -> String {
        self.block = "entry".to_owned();
        format!("define {head} {{\nentry:\n{}}}\n", std::mem::take(&mut self.text))
    }

    pub fn end_function(&mut self, head: &str) {
        let function = self.take_function(head);
        self.test.code += &function;
    }

    /// Ends the function that the driver calls.
    pub fn end_test(&mut self) {
        self.line("ret void");
        self.end_function("void @test(ptr %p)");
    }

    /// Defines `%p` in a function that does not get it.
    pub fn find_work(&mut self) {
        self.line(format_args!("%p = getelementptr i8, ptr @work, i32 {ORIGIN}"));
    }

    /// The address at an offset from `%p`.
    pub fn place(&mut self, offset: i32) -> String {
        self.assign(format_args!("getelementptr i8, ptr %p, i32 {offset}"))
    }

    /// Loads an input. It is volatile, so that it stays where it is written.
    pub fn load(&mut self, (offset, expr): (i32, Expr)) -> Value {
        let place = self.place(offset);
        let align = expr.ty().bytes().next_power_of_two().min(CELL as u32);
        Value { text: self.assign(format_args!("load volatile {}, ptr {place}, align {align}", expr.ty())), expr }
    }

    /// A new input. A narrow integer has rubbish in the upper bits of its register.
    pub fn read(&mut self, ty: Type) -> Value {
        let slot = self.test.input(if ty == Type::I1 { Type::I8 } else { ty }, None);
        if !ty.is_int() || ty.bits() >= self.word.bits() {
            return self.load(slot);
        }
        let rubbish = Expr::Const(self.word, RUBBISH << (slot.1.ty().bits() - 8) & (u128::MAX >> 64));
        let whole = Expr::op(self.word, "or", [Expr::op(self.word, "zext", [slot.1]), rubbish]);
        let slot = self.test.input(self.word, Some(whole));
        let whole = self.load(slot);
        self.convert("trunc", ty, &whole)
    }

    /// Makes a value an output.
    pub fn store(&mut self, value: &Value) {
        let offset = self.test.output(value.expr.clone());
        let place = self.place(offset);
        let align = value.ty().bytes().next_power_of_two().min(CELL as u32);
        self.line(format_args!("store volatile {value}, ptr {place}, align {align}"));
    }

    /// As `store`. A narrow integer is extended both ways, which shows what is wrongly assumed of its upper bits.
    pub fn report(&mut self, value: &Value) {
        if !value.ty().is_int() || value.ty().bits() >= self.word.bits() {
            return self.store(value);
        }
        for op in ["zext", "sext"] {
            let wide = self.convert(op, self.word, value);
            self.store(&wide);
        }
    }

    /// Passes values through phis into a new block, so that no pattern can see what made them.
    pub fn hide(&mut self, values: &mut [Value]) {
        let from = self.block.clone();
        let next = self.fresh();
        self.line(format_args!("br label %{next}"));
        self.start(&next);
        for value in values {
            value.text = self.assign(format_args!("phi {} [{}, %{from}]", value.ty(), value.text));
        }
    }

    pub fn convert(&mut self, op: &'static str, ty: Type, value: &Value) -> Value {
        let text = self.assign(format_args!("{op} {value} to {ty}"));
        Value { text, expr: Expr::op(ty, op, [value.expr.clone()]) }
    }

    pub fn binary(&mut self, op: &'static str, a: &Value, b: &Value) -> Value {
        let text = self.assign(format_args!("{op} {a}, {}", b.text));
        Value { text, expr: Expr::op(a.ty(), op, [a.expr.clone(), b.expr.clone()]) }
    }

    /// Calls and declares a function. Each operand is a type and a value.
    pub fn call(&mut self, name: &str, result: impl Display, operands: &[String]) -> String {
        let types = operands.iter().map(|operand| match operand.split_once('>') {
            Some((vector, _)) => format!("{vector}>"),
            None => operand.split(' ').next().unwrap_or_default().to_owned(),
        });
        self.declare(format!("declare {result} @{name}({})", list(types)));
        let call = format!("call {result} @{name}({})", list(operands));
        if result.to_string() != "void" {
            return self.assign(call);
        }
        self.line(call);
        String::new()
    }

    /// An operation of the core IR that touches no memory, if LLVM IR can say it with these operands.
    pub fn operation(&mut self, op: &'static str, ty: Type, operands: &[Value]) -> Option<Value> {
        let expr = Expr::op(ty, op, operands.iter().map(|operand| operand.expr.clone()));
        Some(Value { text: self.spell(op, ty, operands)?, expr })
    }

    fn spell(&mut self, op: &'static str, ty: Type, operands: &[Value]) -> Option<String> {
        let a = operands.first()?;
        let b = operands.get(1);
        Some(match op {
            "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem" | "and" | "or" | "xor" | "shl" | "lshr"
            | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => self.binary(op, a, b?).text,
            "zext" | "sext" | "trunc" | "bitcast" | "fpext" | "fptrunc" | "fptosi" | "fptoui" | "sitofp" | "uitofp" => {
                self.convert(op, ty, a).text
            }
            "fneg" | "select" | "extractelement" | "insertelement" => self.assign(format!("{op} {}", list(operands))),
            "smulh" | "umulh" => {
                let wide = Type::int(2 * ty.bits());
                let extend = if op == "smulh" { "sext" } else { "zext" };
                let [a, b] = [a, b?].map(|operand| self.convert(extend, wide, operand));
                let product = self.binary("mul", &a, &b);
                let high = self.binary("lshr", &product, &Value::constant(wide, ty.bits().into()));
                self.convert("trunc", ty, &high).text
            }
            "splat" => {
                let one = self.assign(format_args!("insertelement {ty} poison, {a}, i32 0"));
                self.assign(format!("shufflevector {ty} {one}, {ty} poison, <{} x i32> zeroinitializer", ty.lanes()?))
            }
            _ if picks(op, ty, 0).is_some() => {
                let picks = picks(op, ty, operands.get(2).map_or(Some(0), Value::bits)?)?;
                self.shuffle(a, &b?.text, picks)?
            }
            "low_half" => self.shuffle(a, "poison", 0..ty.lanes()?)?,
            "high_half" => self.shuffle(a, "poison", ty.lanes()?..a.ty().lanes()?)?,
            "join_halves" => self.shuffle(a, &b?.text, 0..ty.lanes()?)?,
            "blend_bytes" => {
                let count = ty.lanes()?;
                let picks = (0..).zip(all_lanes(ty, a.bits()?)).map(|(lane, mask)| lane + count * u32::from(mask == 0));
                self.shuffle(b?, &operands[2].text, picks)?
            }
            "pick_bytes" => {
                let count = ty.lanes()?;
                let held = held_lanes(ty);
                let pick = |(lane, index): (u32, u128)| {
                    if index < held.into() { lane - lane % held + index as u32 } else { count }
                };
                self.shuffle(a, "zeroinitializer", (0..).zip(all_lanes(ty, b?.bits()?)).map(pick))?
            }
            "pick_lanes" => self.shuffle(a, "poison", all_lanes(ty, b?.bits()?).map(|index| index as u32))?,
            "sign_bits" => {
                let count = a.ty().lanes()?;
                let signs = self.assign(format_args!("icmp slt {a}, zeroinitializer"));
                let bits = self.assign(format_args!("bitcast <{count} x i1> {signs} to i{count}"));
                if count == ty.bits() { bits } else { self.assign(format_args!("zext i{count} {bits} to {ty}")) }
            }
            _ if let Some((extend, half)) = long_product(op) => {
                let count = ty.lanes()?;
                let [a, b] = [a, b?].map(|factor| {
                    let text = self.shuffle(factor, "poison", half * count..(half + 1) * count)?;
                    let lanes = Value { text, expr: Expr::Const(factor.ty().with_lanes(Some(count)), 0) };
                    Some(self.assign(format_args!("{extend} {lanes} to {ty}")))
                });
                self.assign(format_args!("mul {ty} {}, {}", a?, b?))
            }
            _ if let Some(each) = converts_low(op) => {
                let count = a.ty().lanes().min(ty.lanes());
                let named = |text: String, ty: Type| Value { text, expr: Expr::Const(ty.with_lanes(count), 0) };
                let low = named(self.shuffle(a, "poison", 0..count?)?, a.ty());
                let from = converted_from(each, a.ty()).with_lanes(count);
                let low = named(self.assign(format_args!("bitcast {low} to {from}")), from);
                let converted = named(self.assign(format_args!("{each} {low} to {}", ty.with_lanes(count))), ty);
                self.shuffle(&converted, "zeroinitializer", 0..ty.lanes()?)?
            }
            "lanes_shl" | "lanes_lshr" | "lanes_ashr" => {
                let count = splat(ty, b?.bits()?);
                self.binary(&op["lanes_".len()..], a, &Value::constant(ty, count)).text
            }
            _ if let Some(test) = op.strip_prefix("lanes_") => {
                let kind = if ty.is_float() { 'f' } else { 'i' };
                let ints = Type::int(ty.element_bits());
                let flags = Type::I1.with_lanes(ty.lanes());
                let ints = ints.with_lanes(ty.lanes());
                let holds = self.assign(format_args!("{kind}cmp {test} {a}, {}", b?.text));
                let mask = self.assign(format_args!("sext {flags} {holds} to {ints}"));
                if ty == ints { mask } else { self.assign(format_args!("bitcast {ints} {mask} to {ty}")) }
            }
            _ if op.contains("cmp_") => self.assign(format_args!("{} {a}, {}", op.replace('_', " "), b?.text)),
            _ if op.starts_with("llvm.") => return None,
            _ => self.intrinsic(op, ty, operands),
        })
    }

    /// Lanes of two vectors of one type, if those have so many.
    fn shuffle(&mut self, first: &Value, second: &str, picks: impl IntoIterator<Item = u32>) -> Option<String> {
        let ty = first.ty();
        let both = 2 * ty.lanes()?;
        let picks = picks.into_iter().map(|pick| (pick < both).then(|| format!("i32 {pick}")));
        let picks = picks.collect::<Option<Vec<_>>>()?;
        Some(self.assign(format_args!(
            "shufflevector {first}, {ty} {second}, <{} x i32> <{}>",
            picks.len(),
            list(&picks)
        )))
    }

    fn intrinsic(&mut self, op: &str, ty: Type, operands: &[Value]) -> String {
        let mut texts = operands.iter().map(Value::to_string).collect::<Vec<_>>();
        let from = operands[0].ty();
        let name = match op {
            "rotl" | "rotr" => {
                texts.insert(0, texts[0].clone());
                op.replace("rot", "fsh")
            }
            "ctlz" | "cttz" | "abs" => {
                texts.push("i1 false".to_owned());
                op.to_owned()
            }
            "saddo" | "uaddo" | "ssubo" | "usubo" | "smulo" | "umulo" => {
                let pair = format!("{{{from}, i1}}");
                let both = self.call(&format!("llvm.{}.with.overflow{}", &op[..4], suffix(from)), &pair, &texts);
                return self.assign(format_args!("extractvalue {pair} {both}, 1"));
            }
            "scmp" | "ucmp" => format!("{op}{}", suffix(ty)),
            "ftrunc" => "trunc".to_owned(),
            _ => op.replace('_', "."),
        };
        let exponent = if matches!(op, "powi" | "ldexp") { ".i32" } else { "" };
        self.call(&format!("llvm.{name}{}{exponent}", suffix(from)), ty, &texts)
    }
}
