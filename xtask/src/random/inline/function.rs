//! One random function: values that are live throughout, some statements, and the comparisons at its end.

use std::fmt::Write;

use fastrand::Rng;

use super::processor::Processor;

/// More than any processor has registers of a kind.
const MOST_LIVE: usize = 36;
/// More than any convention preserves.
const CALLERS_VALUES: usize = 14;
/// A local of so many bytes puts slots beyond short offsets, and has the frame probed.
const LARGE_LOCAL: u64 = 70_000;

/// A value of the IR, and the bits that it must have.
#[derive(Clone)]
pub struct Known {
    pub name: String,
    pub bits: u64,
    pub is_float: bool,
}

pub struct Function<'a> {
    pub processor: &'a Processor,
    pub random: Rng,
    /// The type of a general register.
    pub word: String,
    pub mask: u64,
    pub has_frame_pointer: bool,
    pub body: String,
    /// The label of the block being written.
    pub block: String,
    /// What is compared at the end.
    pub live: Vec<Known>,
    name: String,
    globals: String,
    count: usize,
}

impl<'a> Function<'a> {
    /// The function of a seed, and its caller, which keeps values in the registers that a call preserves.
    pub fn write(processor: &'a Processor, bits: u32, seed: u64) -> String {
        let mut subject = Self::new(processor, bits, seed, format!("subject{seed}"));
        let attributes = subject.choose_frame();
        for is_float in [false, true] {
            let count = subject.random.usize(..MOST_LIVE);
            subject.add_live(count, is_float);
        }
        for _ in 0..subject.random.usize(1..=3) {
            match subject.random.u8(..4) {
                0 => subject.statement_in_loop(),
                _ => subject.statement(),
            }
        }
        let mut caller = Self::new(processor, bits, !seed, format!("caller{seed}"));
        caller.add_live(CALLERS_VALUES, false);
        caller.add_live(CALLERS_VALUES, true);
        let verdict = caller.emit(format_args!("call i32 @subject{seed}()"));
        subject.finish(attributes, "0") + &caller.finish("", &verdict)
    }

    fn new(processor: &'a Processor, bits: u32, seed: u64, name: String) -> Self {
        Self {
            processor,
            random: Rng::with_seed(seed),
            word: format!("i{bits}"),
            mask: u64::MAX >> (u64::BITS - bits),
            has_frame_pointer: false,
            body: "entry:\n".to_owned(),
            block: "entry".to_owned(),
            live: Vec::new(),
            name,
            globals: String::new(),
            count: 0,
        }
    }

    /// Gives the function's attributes.
    fn choose_frame(&mut self) -> &'static str {
        let attributes = ["\"frame-pointer\"=\"all\"", "\"probe-stack\"=\"inline-asm\"", "optsize", "", ""];
        let attributes = attributes[self.random.usize(..attributes.len())];
        self.has_frame_pointer = attributes.starts_with('"');
        if self.random.u8(..4) == 0 {
            // Two of them must leave room for the program.
            let size = LARGE_LOCAL.min(self.mask / 64);
            let local = self.emit(format_args!("alloca [{size} x i8]"));
            _ = writeln!(self.body, "  store volatile i8 0, ptr {local}");
        }
        attributes
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}{}", self.count)
    }

    pub fn emit(&mut self, instruction: std::fmt::Arguments) -> String {
        let name = self.fresh("%v");
        _ = writeln!(self.body, "  {name} = {instruction}");
        name
    }

    pub fn start_block(&mut self, label: &str) {
        _ = writeln!(self.body, "{label}:");
        label.clone_into(&mut self.block);
    }

    pub fn type_of(&self, is_float: bool) -> String {
        if is_float { "double".to_owned() } else { self.word.clone() }
    }

    /// The address of a new variable that holds these bits.
    pub fn cell(&mut self, bits: u64) -> String {
        let name = self.fresh(&format!("@{}.", self.name));
        _ = writeln!(self.globals, "{name} = internal global {} {bits}", self.word);
        name
    }

    /// A new value that the compiler cannot know.
    pub fn loaded(&mut self, is_float: bool) -> Known {
        let bits = self.random.u64(..) & self.mask;
        let cell = self.cell(bits);
        let name = self.emit(format_args!("load volatile {}, ptr {cell}", self.type_of(is_float)));
        Known { name, bits, is_float }
    }

    fn add_live(&mut self, count: usize, is_float: bool) {
        if !(is_float && self.processor.floats.free.is_empty()) {
            for _ in 0..count {
                let value = self.loaded(is_float);
                self.live.push(value);
            }
        }
    }

    /// A statement that runs twice, with the same inputs.
    fn statement_in_loop(&mut self) {
        let counter = self.cell(2);
        let header = self.fresh("loop");
        let after = self.fresh("after");
        _ = writeln!(self.body, "  br label %{header}");
        self.start_block(&header);
        self.statement();
        let word = self.word.clone();
        let old = self.emit(format_args!("load volatile {word}, ptr {counter}"));
        let new = self.emit(format_args!("sub {word} {old}, 1"));
        let again = self.emit(format_args!("icmp ne {word} {new}, 0"));
        _ = writeln!(self.body, "  store volatile {word} {new}, ptr {counter}");
        _ = writeln!(self.body, "  br i1 {again}, label %{header}, label %{after}");
        self.start_block(&after);
    }

    /// The whole text. It returns the number of a value that is wrong, or else `verdict`.
    fn finish(mut self, attributes: &str, verdict: &str) -> String {
        let word = self.word.clone();
        let mut verdict = verdict.to_owned();
        for (number, value) in (1..).zip(std::mem::take(&mut self.live)) {
            let name = match value.is_float {
                true => self.emit(format_args!("bitcast double {} to {word}", value.name)),
                false => value.name,
            };
            let is_right = self.emit(format_args!("icmp eq {word} {name}, {}", value.bits));
            verdict = self.emit(format_args!("select i1 {is_right}, i32 {verdict}, i32 {number}"));
        }
        format!("{}define i32 @{}() {attributes} {{\n{}  ret i32 {verdict}\n}}\n", self.globals, self.name, self.body)
    }
}
