//! The metadata of a module, or that which only one function uses. Nodes stay records until someone asks for them.

use super::codes::metadata;
use super::stream::{Bits, Fields, Record, Span, Stream, bytes_of, damaged};
use crate::error::Result;
use tablesmith_mc::id::List;

#[derive(Clone, Copy)]
pub(super) enum Item {
    /// Where its bytes are in the file.
    String(List),
    /// A code, and where its fields are in the table.
    Record(u32, List),
}

#[derive(Default)]
pub(super) struct MetadataTable {
    pub items: Vec<Item>,
    pub fields: Vec<u64>,
    /// Each name, and the numbers of its nodes.
    pub named: Vec<(Vec<u8>, Vec<u64>)>,
    /// The number of a global's value, a kind, and the number of a node.
    pub attachments: Vec<[u64; 3]>,
}

impl MetadataTable {
    pub fn add_block(&mut self, stream: &Stream<'_>, span: Span) -> Result<()> {
        stream.for_each_record(span, |record| {
            match record.code {
                metadata::STRINGS => self.add_strings(stream.bytes, record)?,
                metadata::NAME => self.named.push((bytes_of(&record.fields), Vec::new())),
                metadata::NAMED_NODES => {
                    let (_, nodes) = self.named.last_mut().ok_or_else(|| damaged("named metadata has no name"))?;
                    nodes.clone_from(&record.fields);
                }
                metadata::GLOBAL_ATTACHMENTS => {
                    let mut fields = Fields(&record.fields);
                    let global = fields.take()?;
                    self.attachments.extend(fields.0.as_chunks().0.iter().map(|&[kind, node]| [global, kind, node]));
                }
                metadata::KIND | metadata::INDEX | metadata::INDEX_OFFSET => {}
                code => {
                    let fields = List::append(&mut self.fields, record.fields.iter().copied());
                    self.items.push(Item::Record(code, fields));
                }
            }
            Ok(())
        })
    }

    /// All the strings are one blob: their lengths, and from an offset on their bytes.
    fn add_strings(&mut self, file: &[u8], record: &Record) -> Result<()> {
        /// The bits of one piece of a length.
        const WIDTH: u32 = 6;
        let wrong = || damaged("the strings of its metadata do not fit their lengths");
        let &[count, offset] = &record.fields[..] else { return Err(wrong()) };
        if offset > record.blob.len() as u64 || count > 8 * offset / u64::from(WIDTH) {
            return Err(wrong());
        }
        let mut lengths = Bits::new(file, record.blob.start as usize);
        let mut start = record.blob.start + offset as u32;
        for _ in 0..count {
            let length = lengths.variable(WIDTH);
            if length > u64::from(record.blob.end - start) {
                return Err(wrong());
            }
            self.items.push(Item::String(List { start, end: start + length as u32 }));
            start += length as u32;
        }
        Ok(())
    }
}
