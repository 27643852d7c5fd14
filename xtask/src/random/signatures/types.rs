//! Random C types.

use fastrand::Rng;

use super::vectors::Vector;
use crate::platform::Platform;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Bool,
    /// An integer of less than eight bytes.
    Narrow {
        is_signed: bool,
    },
    Float,
    LongDouble,
    /// A vector of so many bits.
    Lanes {
        bits: usize,
        /// Its last lane may come back on the x87 stack, which makes a signalling NaN quiet.
        is_quiet: bool,
    },
    /// Anything else whose bytes all count.
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub name: &'static str,
    pub class: Class,
    /// A variadic call would widen it.
    pub is_promoted: bool,
}

const fn scalar(name: &'static str, class: Class, is_promoted: bool) -> Scalar {
    Scalar { name, class, is_promoted }
}

const INTEGERS: &[Scalar] = &[
    scalar("_Bool", Class::Bool, true),
    scalar("signed char", Class::Narrow { is_signed: true }, true),
    scalar("unsigned char", Class::Narrow { is_signed: false }, true),
    scalar("short", Class::Narrow { is_signed: true }, true),
    scalar("unsigned short", Class::Narrow { is_signed: false }, true),
    scalar("int", Class::Narrow { is_signed: true }, false),
    scalar("unsigned", Class::Narrow { is_signed: false }, false),
    scalar("long", Class::Other, false),
    scalar("long long", Class::Other, false),
    scalar("pointer", Class::Other, false),
];
const FLOAT: Scalar = scalar("float", Class::Float, true);
const DOUBLE: Scalar = scalar("double", Class::Float, false);
const LONG_DOUBLE: Scalar = scalar("long double", Class::LongDouble, false);

/// The names that [`Types`] uses without defining them.
pub(super) const PRELUDE: &str = "typedef void *pointer;\n";

#[derive(Clone)]
pub(super) struct Type {
    pub name: String,
    /// What it is, unless it has parts.
    pub scalar: Option<Scalar>,
    /// What it is, if it is a vector.
    pub vector: Option<Vector>,
    /// The scalars that carry its value, each with a C expression for its offset. A union has one member's.
    pub leaves: Vec<(String, Scalar)>,
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        Type { name: scalar.name.into(), scalar: Some(scalar), vector: None, leaves: vec![("0".into(), scalar)] }
    }
}

impl From<Vector> for Type {
    fn from(vector: Vector) -> Type {
        let leaves = if vector.lane == LONG_DOUBLE.name {
            // LLVM packs the lanes of the x87 format closer than C would.
            (0..vector.count).map(|index| (format!("{index} * LONG_DOUBLE_BYTES"), LONG_DOUBLE)).collect()
        } else {
            let class = Class::Lanes { bits: vector.bits(), is_quiet: vector.lane == DOUBLE.name && vector.count == 3 };
            vec![("0".into(), scalar(vector.lane, class, false))]
        };
        Type { name: vector.name(), scalar: None, vector: Some(vector), leaves }
    }
}

/// Draws the types of one signature.
pub(super) struct Types<'a> {
    pub rng: Rng,
    pub definitions: String,
    platform: &'a Platform,
    vectors: &'a [Vec<Vector>],
    seed: u64,
    defined: usize,
    /// Each signature leans its own way, so that some run out of integer registers and some of float ones.
    float_percent: u32,
    aggregate_percent: u32,
    vector_percent: u32,
}

impl<'a> Types<'a> {
    pub fn new(platform: &'a Platform, vectors: &'a [Vec<Vector>], seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let float_percent = [10, 40, 85][rng.usize(..3)];
        let aggregate_percent = [10, 35, 70][rng.usize(..3)];
        let vector_percent = [0, 10, 50][rng.usize(..3)];
        let definitions = String::new();
        Types {
            rng,
            definitions,
            platform,
            vectors,
            seed,
            defined: 0,
            float_percent,
            aggregate_percent,
            vector_percent,
        }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn any(&mut self) -> Type {
        let depth = if self.platform.is_tiny() { 1 } else { 2 };
        if self.chance(self.aggregate_percent) { self.aggregate(depth) } else { self.basic() }
    }

    /// Draws vectors until one is wanted. Each type of lane is as likely as any other.
    fn vector(&mut self, is_wanted: fn(Vector) -> bool) -> Type {
        loop {
            let of_lane = &self.vectors[self.rng.usize(..self.vectors.len())];
            let vector = self.pick(of_lane);
            if is_wanted(vector) {
                return vector.into();
            }
        }
    }

    fn basic(&mut self) -> Type {
        if self.chance(self.vector_percent) && !self.vectors.is_empty() {
            return self.vector(|_| true);
        }
        if !self.chance(self.float_percent) {
            let is_wide = self.platform.pointer_bits == 64 && self.chance(12);
            return if is_wide { scalar("__int128", Class::Other, false) } else { self.pick(INTEGERS) }.into();
        }
        let float = self.pick(&[FLOAT, FLOAT, FLOAT, DOUBLE, DOUBLE, DOUBLE, LONG_DOUBLE]);
        // GCC is the reference where clang's front end is another processor's, which has its own way with both.
        if !self.platform.has_llvm() {
            return if float.class == Class::LongDouble { DOUBLE } else { float }.into();
        }
        match self.rng.u32(..10) {
            0 => {
                let leaves = vec![("0".into(), float), (format!("sizeof({})", float.name), float)];
                Type { name: format!("_Complex {}", float.name), scalar: None, vector: None, leaves }
            }
            1 | 2 if !self.vectors.is_empty() => self.vector(Vector::is_standard),
            _ => float.into(),
        }
    }

    fn aggregate(&mut self, depth: u32) -> Type {
        let is_union = self.chance(15);
        // Members of one type make homogeneous aggregates.
        let common = self.chance(30).then(|| self.basic());
        let count = self.pick(&[1, 1, 2, 2, 2, 2, 3, 3, 4, 5]);
        self.defined += 1;
        let name = format!("t{}_{}", self.seed, self.defined);
        let active = self.rng.usize(..count);
        let mut members = String::new();
        let mut leaves = Vec::new();
        for index in 0..count {
            let is_nested = depth > 0 && self.chance(15);
            let member =
                if is_nested { self.aggregate(depth - 1) } else { common.clone().unwrap_or_else(|| self.basic()) };
            let lengths: &[usize] =
                if is_nested || self.platform.is_tiny() { &[1, 2] } else { &[1, 2, 2, 3, 3, 4, 7, 19] };
            let length = self.chance(15).then(|| self.pick(lengths));
            let bound = length.map(|length| format!("[{length}]")).unwrap_or_default();
            members += &format!("{} m{index}{bound}{}; ", member.name, self.alignment(3));
            for element in (0..length.unwrap_or(1)).filter(|_| !is_union || index == active) {
                let start = format!("offsetof({name}, m{index}) + {element} * sizeof({})", member.name);
                leaves.extend(member.leaves.iter().map(|(offset, leaf)| (format!("{start} + {offset}"), *leaf)));
            }
        }
        let keyword = if is_union { "union" } else { "struct" };
        let attribute = if self.chance(4) { " __attribute__((packed))".into() } else { self.alignment(10) };
        self.definitions += &format!("typedef {keyword}{attribute} {{ {members}}} {name};\n");
        Type { name, scalar: None, vector: None, leaves }
    }

    fn alignment(&mut self, percent: u32) -> String {
        let choices: &[_] = if self.platform.is_tiny() { &[2, 4] } else { &[8, 16, 16, 16, 32, 64] };
        // The flag that gives a borrowed front end GCC's layouts also overrides this attribute.
        let bytes = (self.chance(percent) && self.platform.has_llvm()).then(|| self.pick(choices));
        bytes.map(|bytes| format!(" __attribute__((aligned({bytes})))")).unwrap_or_default()
    }
}
