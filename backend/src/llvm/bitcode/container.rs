//! What surrounds a module in a file: a wrapper, the name of its producer, and the names of its symbols.

use super::codes::block;
use super::stream::{Entry, NOWHERE, Record, Span, Stream, WORD, bytes_of, damaged};
use crate::error::{Fault, Result, fail};

const MAGIC: &[u8; WORD] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8; WORD] = b"\xde\xc0\x17\x0b";

/// How the name of a producer that can be read starts. Others lay some records out otherwise, and do not always say so.
const PRODUCER: &str = "LLVM22.";

/// A message quotes no more of a producer's name.
const MAX_QUOTED: usize = 80;

/// Places have 32 bits, and there are four for each byte besides those of the spelt text.
const SIZE_LIMIT: usize = 3 << 28;

pub(crate) fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

pub(super) struct Container<'s> {
    pub stream: Stream<'s>,
    pub module: Span,
    /// The names of all symbols.
    pub strings: &'s [u8],
}

impl<'s> Container<'s> {
    pub fn open(file: &'s [u8]) -> Result<Self> {
        let bytes = unwrap(file).ok_or_else(|| damaged("its wrapper holds none"))?;
        if bytes.len() >= SIZE_LIMIT {
            fail!(NOWHERE, "bitcode of 768 MiB or more is not supported");
        }
        let stream = Stream::new(bytes);
        let mut is_identified = false;
        let mut module = None;
        let mut strings = None;
        let mut start = MAGIC.len();
        // Archives and wrappers pad a file, by less than any block's size or with zeros.
        while start + 2 * WORD < bytes.len() && bytes[start] != 0 {
            let outside = Span { id: u32::MAX, width: 2, start, end: bytes.len() };
            let Entry::Block(span) = stream.enter(outside).next(&mut Record::default())? else {
                return Err(damaged("it holds something that is no block"));
            };
            match span.id {
                block::IDENTIFICATION => is_identified = check_producer(&stream, span)?,
                block::MODULE if !is_identified => return Err(foreign("a producer that does not name itself")),
                block::MODULE if module.is_some() => {
                    return Err(Fault::new(NOWHERE, "bitcode with several modules is not supported")
                        .help("make it without `-fsplit-lto-unit`, or join them with `llvm-link`"));
                }
                block::MODULE => module = Some(span),
                block::STRINGS => stream.for_each_record(span, |record| {
                    strings = bytes.get(record.blob.range());
                    Ok(())
                })?,
                _ => {}
            }
            start = span.end;
        }
        match module.zip(strings) {
            Some((module, strings)) => Ok(Self { stream, module, strings }),
            None => Err(damaged("it ends before its module and its names do")),
        }
    }
}

/// The bitcode in a file. A wrapper has its offset and its size after a version.
fn unwrap(file: &[u8]) -> Option<&[u8]> {
    if file.starts_with(MAGIC) {
        return Some(file);
    }
    let word = |index: usize| Some(u32::from_le_bytes(*file.get(WORD * index..)?.first_chunk()?) as usize);
    file.get(word(2)?..)?.get(..word(3)?).filter(|inside| inside.starts_with(MAGIC))
}

/// Refuses another LLVM's bitcode, and says whether the block has a name at all.
fn check_producer(stream: &Stream<'_>, span: Span) -> Result<bool> {
    const NAME: u32 = 1;
    let mut is_named = false;
    stream.for_each_record(span, |record| {
        let name = bytes_of(&record.fields[..record.fields.len().min(MAX_QUOTED)]);
        if record.code == NAME && !name.starts_with(PRODUCER.as_bytes()) {
            return Err(foreign(&format!("`{}`", name.escape_ascii())));
        }
        is_named |= record.code == NAME;
        Ok(())
    })?;
    Ok(is_named)
}

fn foreign(producer: &str) -> Fault {
    Fault::new(NOWHERE, format!("this bitcode is from {producer}, and only that of LLVM 22 is supported"))
        .help("LLVM 22's `opt` rewrites older bitcode, and a newer LLVM's `llvm-dis` makes text of its own")
}
