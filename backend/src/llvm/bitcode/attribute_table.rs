//! A module's attributes. A *group* has those of a function, a result or one parameter, and a *list* has the groups of
//! a function or a call.

use super::codes::ATTRIBUTES;
use super::spelling::Spelling;
use super::stream::{Fields, Record, bytes_of, entry, too_short, unknown, word_for};
use super::type_table::TypeTable;
use crate::error::Result;
use rustc_hash::FxHashMap;
use tablesmith_mc::id::List;

/// What a group is for: 0 is the result, parameters follow, and this is the function itself.
pub(super) const OF_FUNCTION: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Group {
    /// From 0. That of a function's group is also its `#N` in the text.
    pub number: u32,
    pub subject: u32,
    pub spelling: List,
}

#[derive(Default)]
pub(super) struct AttributeTable {
    pub groups: Vec<Group>,
    by_id: FxHashMap<u64, Group>,
    lists: Vec<List>,
    members: Vec<Group>,
}

/// The groups of a list that are not taken yet, in the order of their subjects.
#[derive(Clone, Copy)]
pub(super) struct Groups<'b>(&'b [Group]);

impl Groups<'_> {
    /// Subjects are asked for in their order.
    #[inline]
    pub fn take(&mut self, subject: usize) -> Option<Group> {
        while self.0.first()?.subject as usize <= subject {
            let first = *self.0.split_off_first()?;
            if first.subject as usize == subject {
                return Some(first);
            }
        }
        None
    }

    #[inline]
    pub fn of_function(self) -> Option<Group> {
        self.0.last().copied().filter(|group| group.subject == OF_FUNCTION)
    }
}

impl AttributeTable {
    /// Lists are numbered from 1.
    #[inline]
    pub fn list(&self, number: u64) -> Result<Groups<'_>> {
        let Some(index) = number.checked_sub(1) else { return Ok(Groups(&[])) };
        let list = entry(&self.lists, index).ok_or_else(|| unknown("list of attributes", number))?;
        Ok(Groups(&self.members[list.range()]))
    }

    pub fn add_list(&mut self, record: &Record) -> Result<()> {
        let start = self.members.len();
        for &id in &record.fields {
            self.members.push(*self.by_id.get(&id).ok_or_else(|| unknown("group of attributes", id))?);
        }
        self.members[start..].sort_by_key(|group| group.subject);
        self.lists.push(List::new(start, self.members.len()));
        Ok(())
    }

    pub fn add_group(&mut self, record: &Record, types: &TypeTable, out: &mut Spelling) -> Result<()> {
        let mut fields = Fields(&record.fields);
        let id = fields.take()?;
        let subject = fields.take()? as u32;
        let start = out.at();
        while !fields.0.is_empty() {
            spell_attribute(&mut fields, types, out.put(" "))?;
        }
        let group = Group { number: self.groups.len() as u32, subject, spelling: out.since(start) };
        self.groups.push(group);
        self.by_id.insert(id, group);
        out.put(")\n").check_size()
    }
}

/// Ranges, and the numbers that only make promises to the optimiser, are left out.
fn spell_attribute(fields: &mut Fields<'_>, types: &TypeTable, out: &mut Spelling) -> Result<()> {
    const WORD: u64 = 0;
    const NUMBER: u64 = 1;
    const STRING: u64 = 3;
    const TWO_STRINGS: u64 = 4;
    const TYPE: u64 = 6;
    const RANGE: u64 = 7;
    const RANGES: u64 = 8;
    let form = fields.take()?;
    if let STRING | TWO_STRINGS = form {
        out.string(&take_string(fields)?);
        if form == TWO_STRINGS {
            out.put("=").string(&take_string(fields)?);
        }
        return Ok(());
    }
    let name = word_for(&ATTRIBUTES, fields.take()?, "attribute")?;
    out.put(name);
    match form {
        WORD => {}
        NUMBER => match (name, fields.take()?) {
            ("align" | "alignstack", bytes) => _ = out.put("(").number(bytes).put(")"),
            ("uwtable", 1) => _ = out.put("(sync)"),
            _ => {}
        },
        TYPE => {
            types.spell(types.id(fields.take()?)?, out.put("("))?;
            out.put(")");
        }
        RANGE | RANGES => {
            let count = if form == RANGE { 1 } else { fields.take()? };
            let bits = fields.take()?;
            for _ in 0..count {
                fields.skip_range(bits)?;
            }
        }
        _ => return Err(unknown("form of attribute", form)),
    }
    Ok(())
}

/// A string, and the zero that ends it.
fn take_string(fields: &mut Fields<'_>) -> Result<Vec<u8>> {
    let length = fields.0.iter().position(|&byte| byte == 0).ok_or_else(too_short)?;
    Ok(bytes_of(&fields.take_many(length as u64 + 1)?[..length]))
}
