//! Reads the tables of a module, each after those that it names.

use super::attribute_table::AttributeTable;
use super::codes::{block, module};
use super::constant_table::{Constant, ConstantTable, Form, Numbering};
use super::container::Container;
use super::function_table::StoredBody;
use super::global_table::GlobalTable;
use super::metadata_table::MetadataTable;
use super::module::Bitcode;
use super::spelling::Spelling;
use super::stream::{Entry, Fields, Record, Span, bytes_of, damaged, entry};
use super::type_table::TypeTable;
use crate::error::Result;
use rustc_hash::FxHashMap;

impl<'s> Bitcode<'s> {
    /// Reads all but instructions, without a target.
    pub fn scan(file: &'s [u8]) -> Result<Self> {
        let Container { stream, module, strings } = Container::open(file)?;
        let mut out = Spelling::new(file.len());
        let mut bitcode = Self {
            stream,
            text: Vec::new(),
            first_entity: 0,
            triple_at: 0,
            types: TypeTable::default(),
            attributes: AttributeTable::default(),
            globals: GlobalTable::new(strings),
            constants: ConstantTable::default(),
            bodies: Vec::new(),
            labels: Vec::new(),
            metadata: MetadataTable::default(),
            metadata_kinds: FxHashMap::default(),
            attachments: Vec::new(),
            bundle_tags: Vec::new(),
        };
        let blocks = bitcode.read_own_records(module)?;
        // The other blocks hold summaries, names of locals and orders of uses, which no code depends on.
        let all = |id: u32| blocks.iter().copied().filter(move |span| span.id == id);
        for span in all(block::INFO) {
            bitcode.stream.share_abbreviations(span)?;
        }
        for id in
            [block::TYPES, block::ATTRIBUTE_GROUPS, block::ATTRIBUTE_LISTS, block::METADATA_KINDS, block::BUNDLE_TAGS]
        {
            all(id).try_for_each(|span| bitcode.read_table(span, &mut out))?;
        }
        bitcode.number_globals()?;
        for span in all(block::CONSTANTS) {
            bitcode.constants.add_block(&bitcode.stream, span, &Numbering::OF_MODULE, &bitcode.types, &mut out)?;
        }
        for span in all(block::METADATA) {
            bitcode.metadata.add_block(&bitcode.stream, span)?;
        }
        bitcode.scan_bodies(all(block::FUNCTION), &mut out)?;
        bitcode.gather_attachments()?;
        bitcode.gather_labels()?;
        bitcode.spell_entities(&mut out)?;
        bitcode.text = out.text;
        Ok(bitcode)
    }

    /// Reads the records of the module's block, and gives the blocks in it.
    fn read_own_records(&mut self, module: Span) -> Result<Vec<Span>> {
        let mut blocks = Vec::new();
        let mut cursor = self.stream.enter(module);
        let mut record = Record::default();
        loop {
            match cursor.next(&mut record)? {
                Entry::Record => self.globals.add(&record)?,
                Entry::Block(span) => blocks.push(span),
                Entry::End => return Ok(blocks),
            }
        }
    }

    fn read_table(&mut self, span: Span, out: &mut Spelling) -> Result<()> {
        self.stream.for_each_record(span, |record| {
            match span.id {
                block::TYPES => self.types.add(record, out)?,
                block::ATTRIBUTE_GROUPS => self.attributes.add_group(record, &self.types, out)?,
                block::ATTRIBUTE_LISTS => self.attributes.add_list(record)?,
                block::BUNDLE_TAGS => self.bundle_tags.push(bytes_of(&record.fields)),
                _ => {
                    let mut fields = Fields(&record.fields);
                    self.metadata_kinds.insert(fields.take()?, bytes_of(fields.0));
                }
            }
            Ok(())
        })
    }

    /// Makes the globals the first values. Each is a pointer into its address space, which may be one that is refused.
    fn number_globals(&mut self) -> Result<()> {
        self.globals.sort();
        let pointers: FxHashMap<_, _> = self.types.pointers().collect();
        for &id in &self.globals.ids {
            let space = self.globals.properties(self.global(id)).address_space;
            let &ty = pointers.get(&space).ok_or_else(|| damaged("the address of a global has no type"))?;
            self.constants.constants.push(Constant { ty, form: Form::Global(id) });
        }
        Ok(())
    }

    /// Bodies are in the order of the functions that have one.
    fn scan_bodies(&mut self, mut spans: impl Iterator<Item = Span>, out: &mut Spelling) -> Result<()> {
        let module_values = self.constants.constants.len();
        for &id in &self.globals.ids {
            let global = self.global(id);
            let name = global.name;
            let properties = self.globals.properties(global);
            if global.code != module::FUNCTION || !properties.has_body {
                continue;
            }
            let mut scan = || {
                let span = spans.next().ok_or_else(|| damaged("a function has lost its body"))?;
                let mut body = StoredBody::new(id, span, self.types.signature(properties.ty)?, module_values);
                body.scan(&self.stream, &self.types, &mut self.constants, out).map(|()| body)
            };
            let body = scan().map_err(|fault| Self::blame(fault, name))?;
            self.globals.globals[id.0 as usize].body = Some(self.bodies.len() as u32);
            self.bodies.push(body);
        }
        spans.next().map_or(Ok(()), |_| Err(damaged("a body has lost its function")))
    }

    /// Those of a definition are the first record of its block of attachments, if that has no instruction's number.
    fn gather_attachments(&mut self) -> Result<()> {
        for &[value, kind, node] in &self.metadata.attachments {
            let &id = entry(&self.globals.ids, value).ok_or_else(|| damaged("metadata is attached to no global"))?;
            self.attachments.push((id, kind, self.metadata_id(None, node)));
        }
        let mut record = Record::default();
        for (index, body) in (0..).zip(&self.bodies) {
            let Some(span) = body.attachments else { continue };
            let first = self.stream.enter(span).next(&mut record);
            first.map_err(|fault| Self::blame(fault, self.global(body.id).name))?;
            if let (pairs, []) = record.fields.as_chunks() {
                for &[kind, node] in pairs {
                    self.attachments.push((body.id, kind, self.metadata_id(Some(index), node)));
                }
            }
        }
        self.attachments.sort_by_key(|&(id, ..)| id);
        Ok(())
    }

    fn gather_labels(&mut self) -> Result<()> {
        for &(function, block) in &self.constants.labels {
            let id = entry(&self.globals.ids, function.into());
            self.labels.push((*id.ok_or_else(|| damaged("a `blockaddress` names no function"))?, block));
        }
        self.labels.sort_unstable();
        self.labels.dedup();
        Ok(())
    }
}
