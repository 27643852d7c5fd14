//! Holds what every object says of itself against an object of the other compiler.

use crate::catalog::Catalog;
use crate::ingredients::{Ingredients, User, without_prelude};
use crate::program;
use crate::tools::{self, Result, Tool};
use object::{File, FileFlags, Object, ObjectSection, SectionFlags};
use std::path::Path;

const MODULE: &str = "define void @nothing() {\n  ret void\n}\n";
/// The first byte of a section of build attributes. A length follows, and then the name of their vendor.
const ATTRIBUTES: u8 = b'A';
const VENDOR_OFFSET: usize = 5;

fn flags(file: &File<'_>) -> String {
    match file.flags() {
        FileFlags::Elf { e_flags, .. } => format!("{:#x}", e_flags.0),
        _ => "none".to_owned(),
    }
}

/// What all compilers must agree on of a section. The attributes themselves depend on their options.
fn heading(file: &File<'_>, name: &str) -> Option<String> {
    let section = file.section_by_name(name)?;
    let SectionFlags::Elf { sh_type, .. } = section.flags() else { return None };
    let bytes = section.data().ok()?;
    let vendor = bytes.get(VENDOR_OFFSET..).filter(|_| bytes[0] == ATTRIBUTES);
    let vendor = vendor.and_then(|rest| rest.split(|&byte| byte == 0).next());
    let attributes = vendor.map(|name| format!(", with attributes of `{}`", name.escape_ascii()));
    Some(format!("of type {:#x}{}", sh_type.0, attributes.unwrap_or_default()))
}

/// A message for each difference. Its files go in `folder`.
pub fn compare(catalog: &Catalog, compiler: &Tool, folder: &Path) -> Result<Vec<String>> {
    // The first program will say why not.
    let Ok(ours) = program::compile(catalog, MODULE, false) else { return Ok(Vec::new()) };
    let path = folder.join("nothing.o");
    compiler.make(&[&tools::write(folder.join("nothing.ll"), MODULE)?], &path)??;
    let theirs = std::fs::read(path).unwrap_or_default();
    let theirs = File::parse(&*theirs).map_err(|_| "the other compiler made no ELF object")?;
    let ours = ours.file();
    let target = catalog.tables();
    let origins = &target.examples.origins;
    let fault = |subject: String, expected: String, actual: String| {
        format!("error: {subject} not what the other compiler makes\nexpected: {expected}\n  actual: {actual}")
    };
    let mut faults = Vec::new();
    if flags(&ours) != flags(&theirs) {
        let line = origins.elf_flags.first().map(|line| format!("{line}: ")).unwrap_or_default();
        let others: String = origins.elf_flags.iter().skip(1).map(|line| format!("\n or else: {line}")).collect();
        faults.push(fault(format!("{line}`ElfFlags` are"), flags(&theirs), flags(&ours)) + &others);
    }
    for &(name, line) in origins.sections {
        if let Some((expected, actual)) = heading(&theirs, name).zip(heading(&ours, name))
            && expected != actual
        {
            let ingredients = Ingredients::new(target);
            let parts = ingredients.of(User::at_line(target, line));
            let ranking: Vec<_> = parts.iter().map(|&part| (part, 1.0)).collect();
            let subject = format!("{}: section `{name}` is", without_prelude(line));
            faults.push(fault(subject, expected, actual) + &ingredients.lines(&ranking, &parts, 1.0, [line].into()));
        }
    }
    Ok(faults)
}
