//! Joins tests into programs, compiles those, and reads what they write.

use crate::catalog::{Catalog, ItemId};
use crate::test::{CELL, FILLER, ORIGIN, Test};
use crate::writer::{in_work, list};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};
use std::collections::BTreeSet;
use std::fmt::Write;
use tablesmith_backend::tables::{ByteOrder, trace};
use tablesmith_backend::{Input, Options};

/// The line that the least program writes.
pub const GREETING: &str = "conform";
/// The length is a `ptr`, which has the width of `size_t` on every target. A session makes the `i32` C's `int`.
pub const WRITE: &str = "declare void @write(i32, ptr, ptr)\n";

pub struct Compiled {
    pub object: Vec<u8>,
    pub uses: BTreeSet<ItemId>,
}

/// Compiles a module, and notes the items that the engines use for it. The trace sees only this thread.
pub fn compile(catalog: &Catalog, module: &str, verify: bool) -> Result<Compiled, String> {
    let mut options = Options::default();
    options.threads = 1;
    options.verify = verify;
    let compile = || Input::new("test.ll", module)?.compile(catalog.target, &options);
    let (output, trace) = trace::record(|| std::panic::catch_unwind(std::panic::AssertUnwindSafe(compile)));
    let output = output.map_err(|_| "internal error: the compiler panicked".to_owned())?;
    let object = output.map_err(|error| error.message().to_owned())?.bytes;
    let mut uses = BTreeSet::new();
    for used in trace {
        catalog.resolve(used, &mut uses);
    }
    Ok(Compiled { object, uses })
}

impl Compiled {
    pub fn file(&self) -> object::File<'_> {
        object::File::parse(&*self.object).expect("the compiler writes ELF")
    }

    /// The symbols that it needs from a library.
    pub fn needs(&self) -> BTreeSet<String> {
        let file = self.file();
        let names = file.symbols().filter(ObjectSymbol::is_undefined).filter_map(|symbol| symbol.name().ok());
        names.filter(|name| !name.is_empty() && !name.starts_with("test")).map(str::to_owned).collect()
    }

    pub fn code_size(&self) -> u64 {
        self.file().sections().filter(|section| section.kind() == SectionKind::Text).map(|text| text.size()).sum()
    }
}

/// Joins texts, and gives each one's `@test` names a number.
fn numbered<'t>(texts: impl Iterator<Item = &'t String>) -> String {
    texts.enumerate().map(|(number, text)| text.replace("@test", &format!("@test{number}"))).collect()
}

/// The functions of tests, with the work area.
pub fn module(tests: &[&Test]) -> String {
    let declarations: BTreeSet<_> = tests.iter().flat_map(|test| &test.declarations).collect();
    let mut text = format!("@work = dso_local global [{} x i8] zeroinitializer, align 64\n", 2 * ORIGIN);
    for declaration in declarations {
        _ = writeln!(text, "{declaration}");
    }
    text + &numbered(tests.iter().map(|test| &test.code))
}

/// The halves of tests that another compiler makes, if there are any.
pub fn foreign_module(tests: &[&Test]) -> Option<String> {
    let text = numbered(tests.iter().map(|test| &test.foreign));
    (!text.is_empty()).then(|| format!("@work = external dso_local global [{} x i8], align 64\n{text}", 2 * ORIGIN))
}

fn data(bytes: &[u8]) -> String {
    let mut text = format!("[{} x i8] c\"", bytes.len());
    let digit = |half: u8| char::from(b"0123456789ABCDEF"[usize::from(half)]);
    for byte in bytes {
        text.extend(['\\', digit(byte >> 4), digit(byte & 15)]);
    }
    text + "\", align 16"
}

fn write_call(address: &str, length: usize) -> String {
    format!("  call void @write(i32 1, ptr {address}, ptr inttoptr (i32 {length} to ptr))\n")
}

/// The least program that shows that linking, running and writing work.
pub fn greeting() -> String {
    let text = data(format!("{GREETING}\n").as_bytes());
    let call = write_call("@text", GREETING.len() + 1);
    format!("{WRITE}@text = internal constant {text}\ndefine i32 @main() {{\n{call}  ret i32 0\n}}\n")
}

/// A program that checks tests by itself.
pub fn checking(tests: &[&Test]) -> String {
    // Two letters for each byte and for each of a row's number, a head of two, and an end.
    let longest = tests.iter().map(|test| 2 * (test.below + test.checked + 4) + 3).max().unwrap_or(0);
    let driver = include_str!("driver.ll").replace("ORIGIN", &in_work(0)).replace("LINE", &longest.to_string());
    let mut text = driver + WRITE + &module(tests);
    let entry = |(number, test): (usize, &&Test)| {
        let rows: Vec<_> = test.rows.iter().flat_map(|row| [&row.before[..], &row.after]).collect();
        _ = writeln!(text, "@rows{number} = internal constant {}", data(&[&rows.concat()[..], &[0; 4]].concat()));
        let words = list([-test.below, test.above, test.checked].map(|bytes| format!("i32 {}", bytes / 4)));
        format!("%Test {{ptr @test{number}, ptr @rows{number}, i32 {}, {words}}}", test.rows.len())
    };
    let entries = list(tests.iter().enumerate().map(entry).chain(["%Test zeroinitializer".to_owned()]));
    text + &format!("@tests = internal constant [{} x %Test] [{entries}]\n", tests.len() + 1)
}

/// What a checking program has said.
#[derive(Default)]
pub struct Transcript {
    /// How many tests have started.
    pub started: usize,
    pub has_ended: bool,
    pub differences: Vec<Difference>,
}

/// A row whose bytes were not as expected.
#[derive(PartialEq)]
pub struct Difference {
    pub test: usize,
    pub row: usize,
    pub found: Vec<u8>,
}

impl Transcript {
    pub fn read(output: &[u8], tests: &[&Test], order: ByteOrder) -> Self {
        let mut transcript = Self::default();
        for line in String::from_utf8_lossy(output).lines() {
            let Some(Message { letter, number, bytes }) = Message::read(line, order) else { continue };
            let current = transcript.started.wrapping_sub(1);
            let row = tests.get(current).and_then(|test| test.rows.get(number));
            match letter {
                b't' if number == transcript.started && number < tests.len() => transcript.started += 1,
                b'x' if row.is_some_and(|row| row.after.len() == bytes.len()) => {
                    transcript.differences.push(Difference { test: current, row: number, found: bytes });
                }
                b'e' if number == tests.len() && number == transcript.started => transcript.has_ended = true,
                // The program has lost its way, so the test before did not end well.
                _ => break,
            }
        }
        transcript
    }
}

/// A line of the driver's. `driver.ll` gives the format.
struct Message {
    letter: u8,
    number: usize,
    bytes: Vec<u8>,
}

impl Message {
    fn read(line: &str, order: ByteOrder) -> Option<Self> {
        let (&letter, halves) = line.trim_end().strip_prefix('#')?.as_bytes().split_first()?;
        let half = |letter: u8| letter.wrapping_sub(b'a') & 15;
        let bytes: Vec<_> = halves.chunks_exact(2).map(|pair| half(pair[0]) | half(pair[1]) << 4).collect();
        let (number, rest) = bytes.split_first_chunk::<4>()?;
        Some(Self { letter, number: order.read(number) as usize, bytes: rest.to_vec() })
    }
}

/// A program that only calls a test on each row and writes the bytes as they are, for when the driver is broken.
pub fn bare(test: &Test) -> String {
    let mut text = module(&[test]) + WRITE;
    let mut main = String::new();
    let start = (test.below as usize).next_multiple_of(CELL as usize);
    for (number, row) in test.rows.iter().enumerate() {
        _ = writeln!(
            text,
            "@row{number} = internal global {}",
            data(&[&vec![FILLER; start], &row.before[..]].concat())
        );
        let at = |offset| format!("getelementptr (i8, ptr @row{number}, i32 {offset})");
        _ = writeln!(main, "  call void @test0(ptr {})", at(start));
        main += &write_call(&at(start - test.below as usize), row.after.len());
    }
    text + &format!("define i32 @main() {{\n{main}  ret i32 0\n}}\n")
}
