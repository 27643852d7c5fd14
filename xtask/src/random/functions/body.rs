//! A function while it is being written: its text, its values and its tables.

use std::fmt::{self, Display};

use fastrand::Rng;

use super::style::{Profile, Statement, Style, safeguards};
use crate::platform::Platform;
use crate::random::conventions::Convention;

// The cells that the driver knows by number. Parameters have those from `PATH_CELL` on.
pub(super) const RETURN_ADDRESS_CELL: usize = 0;
pub(super) const RECORD_LINK_CELL: usize = 1;
pub(super) const ZERO_CELL: usize = 2;
const PATH_CELL: usize = 3;
pub(super) const ANSWER_CELL: usize = 4;
/// The name of the table that says where the parameters of a function with `...` are.
pub(super) const VARIADIC: &str = "variadic";
const ALL_PATHS: u64 = 0b11_1111;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Integer(u32),
    Float,
    Double,
    Vector,
    Pointer,
    /// A pointer to the collected heap.
    Reference,
    TwoReferences,
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Integer(bits) => write!(out, "i{bits}"),
            Type::Float => out.write_str("float"),
            Type::Double => out.write_str("double"),
            Type::Vector => out.write_str("<4 x i32>"),
            Type::Pointer => out.write_str("ptr"),
            Type::Reference => out.write_str("ptr addrspace(1)"),
            Type::TwoReferences => out.write_str("<2 x ptr addrspace(1)>"),
        }
    }
}

impl Type {
    pub fn is_collected(self) -> bool {
        matches!(self, Type::Reference | Type::TwoReferences)
    }
}

/// A value, and the cell that has the same bits.
#[derive(Clone, PartialEq)]
pub(super) struct Value {
    pub name: String,
    pub ty: Type,
    pub cell: usize,
    /// For an interior pointer, the index of its base among the live values.
    pub base: Option<usize>,
}

impl Value {
    pub fn new(name: impl Into<String>, ty: Type, cell: usize) -> Value {
        Value { name: name.into(), ty, cell, base: None }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.ty, self.name)
    }
}

pub(super) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A constant structure of these typed values.
pub(super) fn table(name: &str, fields: impl IntoIterator<Item = String>) -> String {
    let fields: Vec<_> = fields.into_iter().collect();
    let types: Vec<_> = fields.iter().filter_map(|field| field.split(' ').next()).collect();
    format!("@{name} = constant {{{}}} {{{}}}, align 8\n", types.join(", "), fields.join(", "))
}

pub(super) struct Local {
    pub address: Value,
    pub row: usize,
    pub has_lifetime: bool,
    /// Each canary's offset, and what it should be.
    pub canaries: Vec<(u64, Value)>,
}

/// The rows of the driver's tables.
#[derive(Default)]
pub(super) struct Tables {
    /// The bytes of each, the first lowest.
    pub cells: Vec<u128>,
    pub observations: Vec<[u64; 4]>,
    pub locals: Vec<[u64; 6]>,
    pub roots: Vec<[u64; 2]>,
    /// The definition of each site.
    pub sites: Vec<String>,
}

pub(super) struct Body<'a> {
    pub platform: &'a Platform,
    pub conventions: &'a [Convention],
    pub profile: Profile,
    pub seed: u64,
    pub rng: Rng,
    pub style: Style,
    pub convention: Convention,
    pub parameters: Vec<Value>,
    pub has_result: bool,
    pub tables: Tables,
    /// The frame neither grows nor is realigned.
    pub is_rigid: bool,
    pub is_variadic: bool,
    /// A tail call may need another amount of stack than the function was given.
    pub moves_return_address: bool,
    /// The static allocas, which go first.
    pub allocas: String,
    pub text: String,
    pub block: String,
    /// The paths that reach the end of the text.
    pub paths: u64,
    /// What must be observed before the open scopes end.
    pub live: Vec<Value>,
    pub locals: Vec<Local>,
    /// Counts names. It also serves as the time at which locals begin and end.
    pub clock: u64,
}

impl<'a> Body<'a> {
    pub fn new(platform: &'a Platform, conventions: &'a [Convention], profile: Profile, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let style = Style::draw(&mut rng, platform, profile);
        let is_plain = profile != Profile::Conventions && rng.u32(..10) > 0;
        let convention = conventions[if is_plain { 0 } else { seed as usize % conventions.len() }];
        Body {
            platform,
            conventions,
            profile,
            seed,
            has_result: rng.u32(..4) > 0,
            is_variadic: convention.keyword == "ccc" && rng.u32(..8) == 0,
            moves_return_address: false,
            rng,
            is_rigid: !style.attributes.contains("stackrealign"),
            style,
            convention,
            parameters: Vec::new(),
            tables: Tables { cells: vec![0; PATH_CELL + 1], ..Tables::default() },
            allocas: String::new(),
            text: String::new(),
            block: "%entry".into(),
            paths: ALL_PATHS,
            live: Vec::new(),
            locals: Vec::new(),
            clock: 0,
        }
    }

    /// The whole function, and its tables.
    pub fn function(&mut self) -> String {
        self.parameters.push(Value::new("%path", self.word(), PATH_CELL));
        for _ in 0..self.argument_count().max(2) - 1 {
            let parameter = Value::new(self.fresh(), self.word(), self.random_cell());
            self.parameters.push(parameter);
        }
        self.live = self.parameters[2..].to_vec();
        if self.is_variadic {
            self.allocas += &format!("  %list = alloca [32 x i8], align {}\n", self.size_of(Type::Pointer));
            self.emit("call void @llvm.va_start.p0(ptr %list)");
        }
        self.outermost_scope();

        let seed = self.seed;
        let keyword = self.convention.keyword;
        let result = self.result_type(self.has_result);
        let mut attributes = format!("uwtable {} {}", self.style.attributes, safeguards(seed, self.platform, keyword));
        if self.has_statepoints() {
            attributes += " gc \"statepoint-example\"";
        }
        if self.text.contains("landingpad") {
            attributes += " personality ptr @__gcc_personality_v0";
        }
        let parameters = listed(&self.parameters) + if self.is_variadic { ", ..." } else { "" };
        let head = format!("define {keyword} {result} @function{seed}({parameters}) {attributes}");
        format!("\n{head} {{\nentry:\n{}{}}}\n{}", self.allocas, self.text, self.table_definitions())
    }

    fn table_definitions(&self) -> String {
        let seed = self.seed;
        let Tables { cells, observations, locals, roots, sites } = &self.tables;
        let half = |bytes: u128| format!("i64 {}", self.in_memory(bytes, Type::Integer(64)) as i64);
        let halves = listed(cells.iter().flat_map(|&cell| [cell, cell >> 64]).map(half));
        let mut text = format!("@cells{seed} = internal global [{} x i64] [{halves}], align 16\n", cells.len() * 2);
        text += &sites.concat();
        let convention = if self.is_variadic { VARIADIC } else { self.convention.keyword };
        let mut fields = vec![format!("ptr @function{seed}"), format!("ptr @{convention}")];
        fields.extend(self.words(&[self.parameters.len() as u64]));
        fields.extend(self.words(&[self.has_result, self.is_rigid, self.moves_return_address].map(u64::from)));
        fields.extend([self.words(&[cells.len() as u64]).concat(), format!("ptr @cells{seed}")]);
        let lists = [
            ("observations", observations.len(), self.words(observations.as_flattened())),
            ("locals", locals.len(), self.words(locals.as_flattened())),
            ("sites", sites.len(), (0..sites.len()).map(|site| format!("ptr @site{seed}.{site}")).collect()),
            ("roots", roots.len(), self.words(roots.as_flattened())),
        ];
        for (name, count, items) in lists {
            text += &table(&format!("{name}{seed}"), items);
            fields.extend([self.words(&[count as u64]).concat(), format!("ptr @{name}{seed}")]);
        }
        text + &table(&format!("subject{seed}"), fields)
    }

    pub fn words(&self, numbers: &[u64]) -> Vec<String> {
        numbers.iter().map(|number| format!("{} {number}", self.word())).collect()
    }

    pub fn word(&self) -> Type {
        Type::Integer(self.platform.pointer_bits)
    }

    pub fn result_type(&self, has_result: bool) -> String {
        if has_result { self.word().to_string() } else { "void".into() }
    }

    pub fn size_of(&self, ty: Type) -> u64 {
        let bits = match ty {
            Type::Integer(bits) => bits,
            Type::Float => 32,
            Type::Double => 64,
            Type::Vector => 128,
            Type::Pointer | Type::Reference => self.platform.pointer_bits,
            Type::TwoReferences => 2 * self.platform.pointer_bits,
        };
        u64::from(bits.div_ceil(8))
    }

    /// The bytes that hold a number, the first lowest. It also gives the number that such bytes hold.
    fn in_memory(&self, number: u128, ty: Type) -> u128 {
        if self.platform.is_big_endian { (number << (128 - 8 * self.size_of(ty))).swap_bytes() } else { number }
    }

    pub fn has_statepoints(&self) -> bool {
        self.style.statements.contains(&Statement::Statepoint)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// The index of a live value that is suitable, if any is.
    pub fn pick_live(&mut self, is_suitable: impl Fn(&Value) -> bool) -> Option<usize> {
        let suitable: Vec<_> = (0..self.live.len()).filter(|&index| is_suitable(&self.live[index])).collect();
        self.rng.choice(suitable)
    }

    pub fn fresh(&mut self) -> String {
        self.clock += 1;
        format!("%v{}", self.clock)
    }

    pub fn emit(&mut self, instruction: impl Display) {
        self.text += &format!("  {instruction}\n");
    }

    /// Emits an instruction, and gives the name of its result.
    pub fn define(&mut self, instruction: impl Display) -> String {
        let name = self.fresh();
        self.emit(format_args!("{name} = {instruction}"));
        name
    }

    pub fn start_block(&mut self, label: &str) {
        self.text += &format!("{}:\n", &label[1..]);
        self.block = label.into();
    }

    pub fn cell(&mut self, bits: u128) -> usize {
        self.tables.cells.push(bits);
        self.tables.cells.len() - 1
    }

    /// A cell that differs from an unwritten one at every size.
    pub fn random_cell(&mut self) -> usize {
        let bits = self.rng.u128(..) | 1;
        self.cell(bits)
    }

    /// Has the driver move the pointers in a cell along with all the others.
    fn note_root(&mut self, ty: Type, cell: usize) {
        if ty.is_collected() {
            self.tables.roots.push([cell as u64, self.size_of(ty)]);
        }
    }

    fn address(&self, cell: usize) -> String {
        format!("ptr getelementptr (i8, ptr @cells{}, i32 {})", self.seed, cell * 16)
    }

    pub fn load(&mut self, ty: Type, cell: usize) -> Value {
        let name = self.define(format!("load volatile {ty}, {}", self.address(cell)));
        Value::new(name, ty, cell)
    }

    pub fn store(&mut self, value: &Value, cell: usize) {
        self.emit(format!("store volatile {value}, {}", self.address(cell)));
    }

    pub fn random_value(&mut self, ty: Type) -> Value {
        let cell = self.random_cell();
        if ty == Type::Integer(1) {
            self.tables.cells[cell] = self.rng.bool().into();
        }
        self.note_root(ty, cell);
        self.load(ty, cell)
    }

    /// An integer constant: small, of 32 bits, or of any size.
    pub fn constant(&mut self, ty: Type) -> Value {
        let bits = self.pick(&[4, 12, 32, 33, 64]).min(8 * self.size_of(ty));
        let number = self.rng.i64(..) >> (64 - bits);
        Value::new(number.to_string(), ty, self.cell(self.in_memory(number as u128, ty)))
    }

    /// Expects a new cell to become as the value's own, and gives its number.
    pub fn expect(&mut self, value: &Value) -> usize {
        let seen = self.cell(0);
        self.note_root(value.ty, seen);
        self.tables.observations.push([self.paths, seen as u64, value.cell as u64, self.size_of(value.ty)]);
        seen
    }

    pub fn observe(&mut self, value: &Value) {
        let seen = self.expect(value);
        self.store(value, seen);
    }

    /// Loads values that stay alive to the end of the scope.
    pub fn hold(&mut self) {
        let mut types = vec![self.word(); 6];
        types.extend([1, 8, 16, 32, 64, 128].map(Type::Integer));
        let floats = self.pick(&[0, 1, 1, 5]);
        types.extend([Type::Float, Type::Double].repeat(floats));
        if matches!(self.platform.name, "x86_64" | "aarch64") {
            types.extend([Type::Vector].repeat(floats));
        }
        if self.has_statepoints() {
            types.extend([[Type::Reference; 7].as_slice(), &[Type::TwoReferences]].concat());
        }
        let most = if self.platform.is_tiny() { MAX_LIVE_IF_TINY } else { MAX_LIVE };
        for _ in 0..self.rng.usize(1..=self.style.pressure).min(most.saturating_sub(self.live.len())) {
            let ty = self.pick(&types);
            let value = self.random_value(ty);
            self.live.push(value);
        }
    }

    /// Computes a value from a live one: an interior pointer, or a sum, whose upper bits a register may not clear.
    pub fn derive(&mut self) {
        let Some(index) = self.pick_live(|value| matches!(value.ty, Type::Integer(8..) | Type::Reference)) else {
            return;
        };
        let from = self.live[index].clone();
        let offset = self.rng.u8(1..128);
        let (name, base) = match from.ty {
            Type::Reference => {
                (self.define(format!("getelementptr i8, {from}, i32 {offset}")), from.base.or(Some(index)))
            }
            _ => (self.define(format!("add {from}, {offset}")), None),
        };
        let sum = self.in_memory(self.tables.cells[from.cell], from.ty).wrapping_add(offset.into());
        let cell = self.cell(self.in_memory(sum, from.ty));
        self.note_root(from.ty, cell);
        self.live.push(Value { name, ty: from.ty, cell, base });
    }

    /// Loads a live value anew, so that a phi must join the two.
    pub fn reload(&mut self) {
        if let Some(index) = self.pick_live(|value| !value.ty.is_collected()) {
            self.live[index] = self.load(self.live[index].ty, self.live[index].cell);
        }
    }
}

/// More than any target has registers.
const MAX_LIVE: usize = 90;
/// The same for one with 64 KiB, where each value takes several.
const MAX_LIVE_IF_TINY: usize = 20;
