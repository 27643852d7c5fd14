//! Says in words where a place is, for messages and for `explain`.
//!
//! An instruction is named as `llvm-dis` would start its line, with its block, so that a user can find it.

use super::codes::{self, BINARY_OPERATORS, CASTS, FIRST_INTEGER_PREDICATE, block, function};
use super::function_table::{PLACE_STEP, StoredBody};
use super::module::Bitcode;
use super::stream::{Entry, Record, bytes_of, entry};
use super::type_table::{Class, Signature};
use crate::error::Fault;
use crate::ir::module::GlobalId;
use crate::lines::{line_length, line_start};
use crate::llvm::lexer::{lossy, small_number};
use crate::llvm::name::Name;
use rustc_hash::FxHashMap;

/// A message shows no more of a line of the spelt text.
const MAX_SHOWN: usize = 100;

struct Line {
    at: u32,
    text: String,
    block: String,
    /// In the program's own source, or 0.
    source_line: u64,
}

/// The instructions of one function, as far as they can be read.
pub(crate) struct Listing {
    lines: Vec<Line>,
}

impl Listing {
    /// The number of the instruction at a place, from 1, and the start of its text.
    #[cfg(feature = "inspect")]
    pub fn instruction(&self, at: u32) -> Option<(usize, &str)> {
        let index = self.index_at(at);
        Some((index + 1, &self.lines.get(index).filter(|line| line.at == at)?.text))
    }

    fn index_at(&self, at: u32) -> usize {
        self.lines.partition_point(|line| line.at < at)
    }
}

/// The names of a function's values and blocks. Those that have none are numbered together, in their order.
#[derive(Default)]
struct Names {
    /// By a code of the block of names, and a number.
    given: FxHashMap<(u32, u64), Vec<u8>>,
    unnamed: u64,
}

impl Names {
    const VALUE: u32 = 1;
    const BLOCK: u32 = 2;

    fn next(&mut self, kind: u32, number: u64) -> String {
        if let Some(name) = self.given.get(&(kind, number)) {
            return format!("%{}", lossy(name));
        }
        self.unnamed += 1;
        format!("%{}", self.unnamed - 1)
    }
}

impl Bitcode<'_> {
    /// Adds the name of a global to a fault that is found before there are places.
    pub(super) fn blame(fault: Fault, name: Name<'_>) -> Fault {
        fault.help(format!("that is in `@{name}`"))
    }

    /// A place, after what messages call the file.
    pub fn describe(&self, file: &str, at: u32) -> String {
        self.place(at).map_or(file.to_owned(), |place| format!("{file}, {place}"))
    }

    /// `None` if it is the whole file.
    fn place(&self, at: u32) -> Option<String> {
        if let Some(body) = self.body_at(at) {
            let function = self.global(body.id).name;
            let listing = self.listing(body.id);
            let index = listing.index_at(at);
            let mut place = format!("in `@{function}`, instruction {}", index + 1);
            if let Some(Line { text, block, source_line, .. }) = listing.lines.get(index) {
                place += &format!(", `{text}` in block `{block}`");
                if *source_line != 0 {
                    place += &format!(", from line {source_line}");
                }
            }
            return Some(place);
        }
        let start = line_start(&self.text, self.text.len().min(at as usize));
        let line = &self.text[start..][..line_length(&self.text[start..])];
        let globals = &self.globals.globals;
        match globals.iter().position(|global| global.at as usize == start).or_else(|| self.user_of_group(line)) {
            Some(index) => Some(format!("in `@{}`", globals[index].name)),
            None => (!line.is_empty()).then(|| format!("in `{}`", lossy(&line[..line.len().min(MAX_SHOWN)]))),
        }
    }

    /// If a line is a group of attributes, a global that has it. A definition is preferred.
    fn user_of_group(&self, line: &[u8]) -> Option<usize> {
        let number = small_number(line.strip_prefix(b"attributes #")?.split(|&byte| byte == b' ').next()?)?;
        let users = self.globals.globals.iter().enumerate().filter(|(_, global)| {
            let groups = self.attributes.list(self.globals.properties(global).attributes).ok();
            groups.and_then(|groups| groups.of_function()).is_some_and(|group| u64::from(group.number) == number)
        });
        users.min_by_key(|(_, global)| global.body.is_none()).map(|(index, _)| index)
    }

    pub fn listing(&self, id: GlobalId) -> Listing {
        let Some(body) = self.body_of(id) else { return Listing { lines: Vec::new() } };
        let mut names = self.local_names(body);
        for param in 0..body.numbering.params {
            names.next(Names::VALUE, body.numbering.module_values + param);
        }
        let mut lines: Vec<Line> = Vec::new();
        let mut next_value = body.numbering.first_result();
        let mut block_number = 0;
        let mut block = names.next(Names::BLOCK, block_number);
        let mut source_line = 0;
        // Damage only ends the listing.
        _ = self.stream.for_each_record(body.span, |record| {
            if record.code == function::LOCATION {
                source_line = record.fields.first().copied().unwrap_or(0);
            }
            if matches!(record.code, function::LOCATION | function::SAME_LOCATION)
                && let Some(line) = lines.last_mut()
            {
                line.source_line = source_line;
            }
            if matches!(record.code, function::DEBUG_VALUE..=function::DEBUG_DECLARE_VALUE)
                && let Some(line) = lines.last_mut()
            {
                line.at = line.at.saturating_add(PLACE_STEP);
            }
            let Some(mut text) = self.instruction_text(body, record, next_value) else { return Ok(()) };
            if self.gives_value(record) {
                text = format!("{} = {text}", names.next(Names::VALUE, next_value));
                next_value += 1;
            }
            lines.push(Line {
                at: lines.last().map_or(self.first_place(body), |last| last.at.saturating_add(PLACE_STEP)),
                text,
                block: block.clone(),
                source_line: 0,
            });
            if codes::ends_block(record.code) {
                block_number += 1;
                block = names.next(Names::BLOCK, block_number);
            }
            Ok(())
        });
        Listing { lines }
    }

    fn local_names(&self, body: &StoredBody) -> Names {
        let mut names = Names::default();
        let mut cursor = self.stream.enter(body.span);
        let mut record = Record::default();
        while let Ok(entry @ (Entry::Record | Entry::Block(_))) = cursor.next(&mut record) {
            if let Entry::Block(span) = entry
                && span.id == block::NAMES
            {
                _ = self.stream.for_each_record(span, |record| {
                    if let [number, name @ ..] = &record.fields[..] {
                        names.given.insert((record.code, *number), bytes_of(&name[..name.len().min(MAX_SHOWN)]));
                    }
                    Ok(())
                });
            }
        }
        names
    }

    /// An instruction's keyword, and what it calls. `next_value` is the number that its own value would have.
    fn instruction_text(&self, body: &StoredBody, record: &Record, next_value: u64) -> Option<String> {
        let keyword = codes::keyword(record.code)?;
        let number = |relative: u64| u64::from((next_value as u32).wrapping_sub(relative as u32));
        // A type follows a first operand that is not defined yet.
        let is_forward = record.fields.first().is_some_and(|&first| number(first) >= next_value);
        let operator = record.fields.get(2 + usize::from(is_forward)).copied().unwrap_or(u64::MAX);
        let keyword = match record.code {
            function::BINARY => entry(&BINARY_OPERATORS, operator).copied().unwrap_or(keyword),
            function::CAST => entry(&CASTS, operator).copied().unwrap_or(keyword),
            function::COMPARE if operator < FIRST_INTEGER_PREDICATE => "fcmp",
            _ => keyword,
        };
        let callee =
            self.call_of(record).and_then(|(_, callee)| self.as_global(body.numbering.referent(number(callee))));
        Some(
            callee.map_or(keyword.to_owned(), |id| {
                format!("{keyword} @{:.MAX_SHOWN$}", self.global(id).name.to_string())
            }),
        )
    }

    /// The type of a call, and the field that has its callee.
    fn call_of(&self, record: &Record) -> Option<(Signature, u64)> {
        let field = |index: u64| entry(&record.fields, index).copied();
        let index = match record.code {
            function::CALL => 2 + u64::from(field(1)? & function::CALL_HAS_FLAGS != 0),
            function::INVOKE => 4,
            function::CALL_BRANCH => field(3)?.checked_add(4)?,
            _ => return None,
        };
        Some((self.types.signature(field(index)?).ok()?, field(index + 1)?))
    }

    /// Whether an instruction takes the next number of a value.
    pub(super) fn gives_value(&self, record: &Record) -> bool {
        match (record.code, self.call_of(record)) {
            (_, Some((signature, _))) => !matches!(self.types.class(signature.result), Class::Void),
            (function::STORE | function::ATOMIC_STORE | function::FENCE, _) => false,
            (code, _) => !codes::ends_block(code),
        }
    }
}
