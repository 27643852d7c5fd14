//! Random C programs in which each variable has a witness: a volatile global that is assigned just before it is.
//!
//! So whatever the optimiser does, a debugger that shows a value for `x` must show that of `was_x`.

use std::fmt::Write;

use fastrand::Rng;

const PREAMBLE: &str = "#define SET(name, value) name = (was_##name = (value))
typedef struct { unsigned low, high; } Pair;
volatile unsigned noise = 2463534242u, sink;
__attribute__((noinline)) unsigned draw(void) { return noise = noise * 1664525u + 1013904223u; }
__attribute__((noinline)) void peek(const unsigned *place) { sink = *place; }
";

const TYPES: [&str; 9] = [
    "unsigned",
    "unsigned",
    "int",
    "unsigned long",
    "unsigned long long",
    "signed char",
    "unsigned short",
    "_Bool",
    "double",
];

/// From the innermost. Each may call those before it.
const FUNCTIONS: [(&str, &str); 4] = [
    ("static inline __attribute__((always_inline))", "small"),
    ("__attribute__((noinline))", "leaf"),
    ("static inline __attribute__((always_inline))", "inlined"),
    ("__attribute__((noinline))", "outer"),
];

/// Statements nest no deeper, which keeps a run to a few thousand instructions.
const MAX_DEPTH: u32 = 2;

struct Variable {
    name: String,
    ty: &'static str,
}

struct Generator {
    random: Rng,
    has_floats: bool,
    witnesses: String,
    text: String,
    count: u32,
    in_scope: Vec<Variable>,
    /// The functions so far, each with its parameters.
    callees: Vec<(&'static str, Vec<String>)>,
    /// How many more calls of those the current function may have.
    calls: u32,
}

/// Where floats are calls of a library, a program has none: a debugger would step through those.
pub fn program(seed: u64, has_floats: bool) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        has_floats,
        witnesses: String::new(),
        text: String::new(),
        count: 0,
        in_scope: Vec::new(),
        callees: Vec::new(),
        calls: 0,
    };
    for (qualifiers, name) in FUNCTIONS {
        generator.function(qualifiers, name);
    }
    generator.in_scope.clear();
    let call = generator.call(FUNCTIONS.len() - 1);
    format!("{PREAMBLE}{}{}int main(void) {{\n  sink = {call};\n  return 0;\n}}\n", generator.witnesses, generator.text)
}

impl Generator {
    fn variable(&mut self, ty: &'static str) -> String {
        self.count += 1;
        let name = format!("v{}", self.count);
        _ = writeln!(self.witnesses, "volatile {ty} was_{name};");
        self.in_scope.push(Variable { name: name.clone(), ty });
        name
    }

    fn scalar_type(&mut self) -> &'static str {
        TYPES[self.random.usize(..TYPES.len() - usize::from(!self.has_floats))]
    }

    fn function(&mut self, qualifiers: &str, name: &'static str) {
        self.in_scope.clear();
        self.calls = 2;
        let is_outermost = self.callees.len() + 1 == FUNCTIONS.len();
        let mut names = Vec::new();
        let mut declared = Vec::new();
        for _ in 0..self.random.usize(1..if is_outermost { 10 } else { 4 }) {
            let ty = self.scalar_type();
            names.push(self.variable(ty));
            declared.push(format!("{ty} {}", names[names.len() - 1]));
        }
        _ = writeln!(self.text, "{qualifiers} unsigned {name}({}) {{", declared.join(", "));
        if self.random.bool() && !is_outermost {
            // This may need no frame.
            _ = writeln!(self.text, "  if ((noise & 0x700) == 0x300)\n    return (unsigned){};", names[0]);
        }
        // The outermost has more values than any processor has registers.
        for _ in 0..self.random.u32(..if is_outermost { 24 } else { 3 }) {
            self.declaration();
        }
        self.statements(if is_outermost { 10 } else { 2 }, u32::from(!is_outermost));
        let kept: Vec<_> = (0..self.in_scope.len() * 2 / 3 + 1).map(|_| self.operand()).collect();
        _ = writeln!(self.text, "  return {};\n}}", kept.join(" ^ "));
        self.callees.push((name, names));
    }

    /// An unsigned integer.
    fn operand(&mut self) -> String {
        match self.random.choice(&self.in_scope) {
            None => "draw()".to_owned(),
            Some(Variable { name, ty: "Pair" }) => {
                format!("{name}.{}", if self.random.bool() { "low" } else { "high" })
            }
            Some(Variable { name, ty: "double" }) => format!("(unsigned)(long long){name}"),
            Some(Variable { name, ty: "unsigned long long" | "unsigned long" }) => name.clone(),
            Some(Variable { name, .. }) => format!("(unsigned){name}"),
        }
    }

    fn expression(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.operand());
        // A double must convert back.
        let within_range = |text: String| format!("({text}) & 0x7fffffffffffull");
        match self.random.u32(..9) {
            0 => "draw()".to_owned(),
            1 => self.random.u32(..).to_string() + "u",
            2 => within_range(a),
            3 => within_range(format!("{a} + {}u", self.random.u32(1..999))),
            4 => within_range(format!("{a} >> {}", self.random.u32(1..9))),
            5 => within_range(format!("{a} < {b} ? {a} : noise")),
            6 => within_range(format!("(unsigned long long){a} << 20 ^ {b}")),
            _ => within_range(format!("{a} - {b} + noise")),
        }
    }

    /// Each argument is a statement first, so that no witness changes while another call has its parameter.
    fn call(&mut self, callee: usize) -> String {
        let (name, parameters) = self.callees[callee].clone();
        let mut text = "({ ".to_owned();
        for parameter in &parameters {
            _ = write!(text, "__auto_type a{parameter} = was_{parameter} = {}; ", self.expression());
        }
        format!("{text}{name}(a{}); }})", parameters.join(", a"))
    }

    /// The right side of an assignment to a type.
    fn value(&mut self, ty: &str) -> String {
        match ty {
            "Pair" => format!("((Pair){{{}, {}}})", self.expression(), self.expression()),
            _ => self.expression(),
        }
    }

    fn declaration(&mut self) {
        let ty = if self.random.u32(..8) == 0 { "Pair" } else { self.scalar_type() };
        let value = self.value(ty);
        let name = self.variable(ty);
        _ = writeln!(self.text, "  {ty} {name}; SET({name}, {value});");
    }

    fn statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            self.statement(depth);
        }
    }

    fn block(&mut self, head: &str, depth: u32, tail: &str) {
        let outer = self.in_scope.len();
        _ = writeln!(self.text, "  {head} {{");
        let count = self.random.u32(1..4);
        self.statements(count, depth + 1);
        _ = writeln!(self.text, "  }}{tail}");
        self.in_scope.truncate(outer);
    }

    fn statement(&mut self, depth: u32) {
        let chosen = &self.in_scope[self.random.usize(..self.in_scope.len())];
        let name = chosen.name.clone();
        let ty = chosen.ty;
        match self.random.u32(..if depth < MAX_DEPTH { 11 } else { 7 }) {
            0 => self.declaration(),
            1 if ty == "unsigned" => _ = writeln!(self.text, "  peek(&{name});"),
            2 | 3 if self.calls > 0 && !self.callees.is_empty() => {
                self.calls -= 1;
                let callee = self.random.usize(..self.callees.len());
                let call = self.call(callee);
                _ = writeln!(self.text, "  sink = {call};");
            }
            7 => {
                let test = format!("if ((draw() >> 16 ^ {}) & 1)", self.operand());
                self.block(&test, depth, "");
                self.block("else", depth, "");
            }
            8 | 9 => self.block("for (unsigned turn = 2 + (draw() >> 16 & 1); turn; turn--)", depth, ""),
            10 => {
                self.text += "  switch (draw() >> 16 & 7) {\n";
                for case in 0..5 {
                    let tail = if self.random.bool() { " break;" } else { "" };
                    self.block(&format!("case {case}:"), MAX_DEPTH, tail);
                }
                self.text += "  }\n";
            }
            _ => {
                let value = self.value(ty);
                _ = writeln!(self.text, "  SET({name}, {value});");
            }
        }
    }
}
