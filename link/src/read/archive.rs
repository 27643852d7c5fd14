//! An archive of objects.

use super::relocatable::{self, Cause};
use crate::elf::STB_LOCAL;
use object::read::archive::ArchiveFile;

#[derive(Clone, Copy)]
pub struct Member<'d> {
    pub name: &'d [u8],
    pub bytes: &'d [u8],
}

pub struct Archive<'d> {
    file: ArchiveFile<'d>,
    bytes: &'d [u8],
    /// In the order of the file.
    pub members: Vec<Member<'d>>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

impl<'d> Archive<'d> {
    pub fn read(bytes: &'d [u8]) -> Result<Self, Cause> {
        let file = ArchiveFile::parse(bytes)?;
        if file.is_thin() {
            return Err("it is a thin archive, which only names its members: link those instead".into());
        }
        let mut members: Vec<Member<'_>> = Vec::new();
        for member in file.members() {
            let member = member?;
            let bytes = member.data(bytes)?;
            if members.last().is_some_and(|last| last.bytes.as_ptr_range().end > bytes.as_ptr()) {
                return Err("its members overlap".into());
            }
            members.push(Member { name: member.name(), bytes });
        }
        Ok(Self { file, bytes, members })
    }

    /// Visits each symbol that a member defines, with the index of that member.
    pub fn for_each_symbol(&self, mut visit: impl FnMut(&'d [u8], usize)) -> Result<(), Cause> {
        let Some(symbols) = self.file.symbols()? else {
            for (index, member) in self.members.iter().enumerate().filter(|each| relocatable::is_elf(each.1.bytes)) {
                let symbols = relocatable::read(member.bytes)?.symbols;
                let defined = symbols.iter().filter(|symbol| symbol.binding != STB_LOCAL && !symbol.is_undefined());
                defined.for_each(|symbol| visit(symbol.name, index));
            }
            return Ok(());
        };
        // An index lists the symbols of one member together.
        let mut latest = None;
        for symbol in symbols {
            let symbol = symbol?;
            let index = match latest {
                Some((offset, index)) if offset == symbol.offset().0 => index,
                _ => {
                    let start = self.file.member(symbol.offset())?.data(self.bytes)?.as_ptr();
                    let found = self.members.binary_search_by_key(&start, |member| member.bytes.as_ptr());
                    found.map_err(|_| "its index names a member that it lacks")?
                }
            };
            latest = Some((symbol.offset().0, index));
            visit(symbol.name(), index);
        }
        Ok(())
    }
}
