//! The commands and the statements of a script.

use super::cursor::{Cursor, Fault, Parsed};
pub use super::expression::number;
use super::expression::{assignment_mark, expression};
use super::selection::selection;
use super::syntax::{Assignment, Expression, Filler, Name, OutputKind, OutputRule, Region, Script, Statement};
use crate::error::{Error, Result};
use crate::limits::{MAX_SCRIPT_SIZE, MAX_SCRIPTS};
use crate::options::Format;

/// Commands of GNU ld that are not honoured.
#[rustfmt::skip]
const REFUSED: [&str; 18] = [
    "PHDRS", "OVERLAY", "INSERT", "VERSION", "NOCROSSREFS", "NOCROSSREFS_TO", "STARTUP", "OUTPUT", "TARGET",
    "LD_FEATURE", "FORCE_GROUP_ALLOCATION", "INHIBIT_COMMON_ALLOCATION", "OVERWRITE_SECTIONS", "ONLY_IF_RO",
    "ONLY_IF_RW", "CREATE_OBJECT_SYMBOLS", "ASCIZ", "LINKER_VERSION",
];

const KINDS: [(&str, OutputKind); 5] = [
    ("NOLOAD", OutputKind::NoLoad),
    ("READONLY", OutputKind::ReadOnly),
    ("INFO", OutputKind::Info),
    ("COPY", OutputKind::Info),
    ("DSECT", OutputKind::Info),
];

const DATA: [(&str, usize); 5] = [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];

/// Gives the name and the bytes of a file that a script includes, or why it cannot.
pub type Include<'i> = dyn Fn(&Script, &str) -> std::result::Result<(String, Vec<u8>), String> + 'i;

/// What the statements of some text stand in.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    File,
    Memory,
    Sections,
    Output,
}

/// Adds a file to what is known.
pub fn parse(script: &mut Script, name: &str, bytes: &[u8], include: &Include<'_>) -> Result {
    let mut parser = Parser { script, include };
    let mut cursor = parser.open(name, bytes).map_err(Error::new)?;
    let mut statements = Vec::new();
    let parsed = parser.until_end(&mut cursor, Level::File, &mut statements);
    script.statements.append(&mut statements);
    parsed.map_err(|Fault(at, cause)| script.fault(at, cause))
}

struct Parser<'p> {
    script: &'p mut Script,
    include: &'p Include<'p>,
}

fn refuse_unsupported(cursor: &Cursor) -> Parsed {
    match cursor.word() {
        word if REFUSED.contains(&word) => Err(Fault(cursor.at, format!("`{word}` is not supported"))),
        _ => Ok(()),
    }
}

impl Parser<'_> {
    fn open(&mut self, name: &str, bytes: &[u8]) -> std::result::Result<Cursor, String> {
        if self.script.sources.len() >= MAX_SCRIPTS {
            return Err(format!("a link has at most {MAX_SCRIPTS} scripts, and `{name}` is one more"));
        } else if bytes.len() > MAX_SCRIPT_SIZE || bytes.contains(&0) {
            return Err(format!("`{name}` is no object, no archive, and no script of up to {MAX_SCRIPT_SIZE} bytes"));
        }
        let text: std::rc::Rc<str> = String::from_utf8_lossy(bytes).into();
        self.script.sources.push((name.to_owned(), text.clone()));
        Ok(Cursor::new(text, self.script.sources.len() - 1))
    }

    fn until_end(&mut self, cursor: &mut Cursor, level: Level, out: &mut Vec<Statement>) -> Parsed {
        while !cursor.is_at_end() {
            self.statement(cursor, level, out)?;
        }
        Ok(())
    }

    fn block(&mut self, cursor: &mut Cursor, level: Level, out: &mut Vec<Statement>) -> Parsed {
        cursor.expect("{")?;
        while !cursor.is_at_end() && !cursor.rest().starts_with('}') {
            self.statement(cursor, level, out)?;
        }
        cursor.expect("}")
    }

    fn statement(&mut self, cursor: &mut Cursor, level: Level, out: &mut Vec<Statement>) -> Parsed {
        refuse_unsupported(cursor)?;
        if cursor.eat(";") || cursor.eat(",") {
            // Most statements may end so, and few must.
        } else if cursor.eat_before("INCLUDE", "") {
            let file = cursor.pattern()?;
            let opened = (self.include)(self.script, &file.text).and_then(|(name, bytes)| self.open(&name, &bytes));
            self.until_end(&mut opened.map_err(|cause| Fault(file.at, cause))?, level, out)?;
        } else if level == Level::Memory {
            self.script.regions.push(region(cursor)?);
        } else if cursor.eat_before("ENTRY", "(") {
            self.script.entry = Some(cursor.enclosed(Cursor::symbol)?);
        } else if let Some(statement) = assertion(cursor)? {
            out.push(statement);
        } else if let Some(assignment) = assignment(cursor)? {
            self.script.counts_headers |= counts_headers(&assignment.value);
            out.push(Statement::Assign(assignment));
        } else if level == Level::File {
            self.command(cursor, out)?;
        } else if level == Level::Sections {
            out.push(Statement::Output(Box::new(self.output(cursor)?)));
        } else {
            out.extend(content(cursor)?);
        }
        Ok(())
    }

    fn command(&mut self, cursor: &mut Cursor, out: &mut Vec<Statement>) -> Parsed {
        let Name { text: keyword, at } = cursor.symbol()?;
        match &keyword[..] {
            "MEMORY" => self.block(cursor, Level::Memory, out)?,
            "SECTIONS" => {
                self.script.has_sections = true;
                self.block(cursor, Level::Sections, out)?;
            }
            "EXTERN" => self.script.wanted.extend(cursor.patterns()?),
            "SEARCH_DIR" => self.script.search_folders.push(cursor.enclosed(Cursor::pattern)?.text),
            "INPUT" | "GROUP" => {
                cursor.expect("(")?;
                while !cursor.eat(")") {
                    match cursor.eat_before("AS_NEEDED", "(") {
                        true => self.script.inputs.extend(cursor.patterns()?),
                        false => self.script.inputs.push(cursor.pattern()?),
                    }
                    cursor.eat(",");
                }
            }
            "REGION_ALIAS" => match &cursor.patterns()?[..] {
                [alias, region] => self.script.aliases.push((alias.clone(), region.clone())),
                _ => return Err(Fault(at, "`REGION_ALIAS` takes a new name, and that of a region".to_owned())),
            },
            "OUTPUT_FORMAT" => match cursor.patterns()?.first().map_or("", |name| &name.text) {
                "binary" => self.script.format = Some(Format::Binary),
                "ihex" => self.script.format = Some(Format::IntelHex),
                name if name.starts_with("elf") => {}
                name => return Err(Fault(at, format!("the format `{name}` is not supported"))),
            },
            // The objects say the processor, and common symbols always get their bytes.
            "OUTPUT_ARCH" => drop(cursor.patterns()?),
            "FORCE_COMMON_ALLOCATION" => {}
            _ => return Err(Fault(at, format!("`{keyword}` is no command of a linker script"))),
        }
        Ok(())
    }

    fn output(&mut self, cursor: &mut Cursor) -> Parsed<OutputRule> {
        let name = cursor.section()?;
        let mut kind = output_kind(cursor);
        let address = (kind.is_none() && !cursor.rest().starts_with(':')).then(|| expression(cursor)).transpose()?;
        self.script.counts_headers |= address.as_ref().is_some_and(counts_headers);
        kind = kind.or_else(|| output_kind(cursor));
        cursor.expect(":")?;
        let mut rule = OutputRule {
            name,
            kind: kind.unwrap_or(OutputKind::Usual),
            address,
            load_address: None,
            alignment: None,
            input_alignment: None,
            body: Vec::new(),
            region: None,
            load_region: None,
            filler: None,
        };
        loop {
            refuse_unsupported(cursor)?;
            if cursor.eat_before("AT", "(") {
                rule.load_address = Some(cursor.enclosed(expression)?);
            } else if cursor.eat_before("ALIGN", "(") {
                rule.alignment = Some(cursor.enclosed(expression)?);
            } else if cursor.eat_before("SUBALIGN", "(") {
                rule.input_alignment = Some(cursor.enclosed(expression)?);
            } else if !cursor.eat_before("ALIGN_WITH_INPUT", "") {
                // A load address is always aligned as the address is.
                break;
            }
        }
        self.block(cursor, Level::Output, &mut rule.body)?;
        rule.region = cursor.eat(">").then(|| cursor.symbol()).transpose()?;
        rule.load_region = (cursor.eat_before("AT", ">") && cursor.eat(">")).then(|| cursor.symbol()).transpose()?;
        if cursor.rest().starts_with(':') {
            return Err(Fault(cursor.at, "`PHDRS` is not supported, so no segment has a name".to_owned()));
        }
        rule.filler = cursor.eat("=").then(|| filler(cursor)).transpose()?;
        Ok(rule)
    }
}

fn counts_headers(expression: &Expression) -> bool {
    match expression {
        Expression::HeadersSize => true,
        Expression::Unary(_, operand) => counts_headers(operand),
        Expression::Binary(_, _, operands) => operands.iter().any(counts_headers),
        _ => false,
    }
}

fn output_kind(cursor: &mut Cursor) -> Option<OutputKind> {
    let mut after = cursor.clone();
    let found = after.eat("(").then(|| KINDS.into_iter().find(|each| after.eat_before(each.0, ")")))??;
    after.eat(")");
    *cursor = after;
    Some(found.1)
}

fn region(cursor: &mut Cursor) -> Parsed<Region> {
    let name = cursor.symbol()?;
    let attributes = if cursor.rest().starts_with('(') { cursor.patterns()? } else { Vec::new() };
    if let Some(wrong) = attributes.iter().find(|each| each.text.contains(|letter| !"rwxailRWXAIL!".contains(letter))) {
        return Err(Fault(wrong.at, "the attributes of a region are `r`, `w`, `x`, `a`, `i`, `l` and `!`".to_owned()));
    }
    cursor.expect(":")?;
    let mut field = |spellings: [&str; 3]| {
        cursor.eat(",");
        if !spellings.into_iter().any(|word| cursor.eat_before(word, "=")) {
            return cursor.expected(&format!("`{} =`", spellings[0]));
        }
        cursor.expect("=")?;
        expression(cursor)
    };
    Ok(Region {
        name,
        attributes: attributes.iter().map(|each| each.text.to_ascii_lowercase()).collect(),
        origin: field(["ORIGIN", "org", "o"])?,
        length: field(["LENGTH", "len", "l"])?,
    })
}

fn assertion(cursor: &mut Cursor) -> Parsed<Option<Statement>> {
    let at = cursor.at;
    let arguments = |cursor: &mut Cursor| {
        let test = expression(cursor)?;
        cursor.expect(",")?;
        Ok(Statement::Assert(at, test, cursor.symbol()?.text))
    };
    cursor.eat_before("ASSERT", "(").then(|| cursor.enclosed(arguments)).transpose()
}

fn assignment(cursor: &mut Cursor) -> Parsed<Option<Assignment>> {
    for (keyword, is_provided, is_hidden) in
        [("PROVIDE", true, false), ("PROVIDE_HIDDEN", true, true), ("HIDDEN", false, true)]
    {
        if cursor.eat_before(keyword, "(") {
            let inner = cursor.enclosed(|cursor| match plain_assignment(cursor)? {
                Some(inner) if !inner.moves_dot() => Ok(inner),
                _ => cursor.expected("an assignment to a symbol"),
            })?;
            return Ok(Some(Assignment { is_provided, is_hidden, ..inner }));
        }
    }
    let Some(plain) = plain_assignment(cursor)? else { return Ok(None) };
    if cursor.eat(";") || cursor.eat(",") || cursor.is_at_end() { Ok(Some(plain)) } else { cursor.expected("`;`") }
}

fn plain_assignment(cursor: &mut Cursor) -> Parsed<Option<Assignment>> {
    let mut after = cursor.clone();
    let Ok(target) = after.symbol() else { return Ok(None) };
    let Some(operator) = assignment_mark(&mut after) else { return Ok(None) };
    *cursor = after;
    let mut value = expression(cursor)?;
    if let Some(operator) = operator {
        let old = if target.text == "." { Expression::Dot } else { Expression::Symbol(target.clone()) };
        value = Expression::Binary(target.at, operator, Box::new([old, value]));
    }
    Ok(Some(Assignment { target, value, is_provided: false, is_hidden: false }))
}

/// A hexadecimal number alone has as many bytes as it is written with, and anything else has four.
fn filler(cursor: &mut Cursor) -> Parsed<Filler> {
    let digits = cursor.word().strip_prefix("0x").map(str::len);
    let value = expression(cursor)?;
    let written = digits.filter(|_| matches!(value, Expression::Number(_)));
    Ok(Filler { size: written.map_or(4, |digits| digits.div_ceil(2).min(size_of::<u64>())), value })
}

/// A statement that only an output section has.
fn content(cursor: &mut Cursor) -> Parsed<Option<Statement>> {
    // Constructors are in sections of their own in ELF.
    if cursor.eat_before("CONSTRUCTORS", "") || cursor.eat("SORT(CONSTRUCTORS)") {
        return Ok(None);
    }
    Ok(Some(if cursor.eat_before("FILL", "(") {
        Statement::Fill(cursor.enclosed(filler)?)
    } else if let Some((_, size)) = DATA.into_iter().find(|each| cursor.eat_before(each.0, "(")) {
        Statement::Data(size, cursor.enclosed(expression)?)
    } else {
        Statement::Select(selection(cursor)?)
    }))
}
