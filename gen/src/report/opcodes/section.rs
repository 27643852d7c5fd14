//! The tables of the map, as markup.

use super::map::{self, Cell, Space, Table};
use super::ways::{Units, User};
use crate::report::book::Book;
use crate::report::diagram::{self, Run, ones, runs, span};
use crate::report::html::{Entry, Html, element, group, joined, leaf, link, paragraph, prose, table, text, with};
use std::collections::BTreeSet;
use tablesmith_isa::bytes::ByteOrder;

/// A cell that leads to a table shows so many of its names, and the table's own line twice as many.
const PREVIEW: usize = 3;
/// Fewer do, once they have so many letters.
const PREVIEW_WIDTH: usize = 32;
/// A longer name would stretch a grid, so its table is a list.
const MAX_NAME_IN_GRID: usize = 18;
/// So is a table in which at most one cell in so many is used.
const SPARSE: usize = 6;

struct Atlas<'b, 'a> {
    book: &'b Book<'b, 'a>,
    units: Units,
    tables: Vec<Table>,
    ids: Vec<String>,
}

fn group_name(group: usize) -> String {
    format!("group {}", group + 1)
}

fn is_byte(table: &Table) -> bool {
    matches!(runs(table.asked)[..], [(lowest, u8::BITS)] if lowest.is_multiple_of(u8::BITS))
}

/// The value of a cell: a byte in hexadecimal, and else in binary, with a space between fields.
fn value(table: &Table, number: usize) -> String {
    if is_byte(table) {
        return format!("0x{number:02X}");
    }
    let bits = map::answer(table.asked, number).value;
    let field = |(lowest, length)| format!("{:0width$b}", bits >> lowest & ones(0, length), width = length as usize);
    runs(table.asked).into_iter().map(field).collect::<Vec<_>>().join(" ")
}

impl Atlas<'_, '_> {
    /// Whether manuals would draw all of an instruction as one number.
    fn is_one_number(&self) -> bool {
        self.units.order == ByteOrder::Little && self.units.size > 1
    }

    /// The asked bits, in words.
    fn asked(&self, table: &Table) -> String {
        let unit = if self.is_one_number() { u128::BITS } else { 8 * self.units.size };
        let fields = runs(table.asked);
        let index = fields.first().map_or(0, |field| field.0 / unit);
        let spans: Vec<_> = fields.into_iter().map(|(lowest, length)| span(lowest % unit, length)).collect();
        let bits = format!("{} {}", if table.asked.count_ones() == 1 { "bit" } else { "bits" }, spans.join(", "));
        match self.units.size {
            1 if is_byte(table) => format!("byte {index}"),
            1 => format!("byte {index}, {bits}"),
            _ if index == 0 => bits,
            _ => format!("word {index}, {bits}"),
        }
    }

    /// The bits that lead to a table, and those that it goes by.
    fn diagram(&self, table: &Table) -> Html {
        let known = table.given.mask | table.asked;
        let unit = 8 * self.units.size;
        let reach = (u128::BITS - known.leading_zeros()).next_multiple_of(unit);
        let (all, each) = match table.space {
            Space::Halves { bits, .. } => (bits, bits),
            _ if self.is_one_number() => [reach.max(8 * table.size).min(u128::BITS); 2].into(),
            _ => (reach, unit),
        };
        let word = |start: u32| {
            let marked = |bits: u128, tag, mark: &str| {
                let run = |(lowest, length)| Run { lowest, length, tag, label: mark.repeat(length as usize) };
                runs(bits >> start & ones(0, each)).into_iter().map(run).collect::<Vec<_>>()
            };
            let mut open = marked(table.asked, "span.field", "?");
            open.extend(marked(!known, "span.any", "·"));
            diagram::word(each, table.given.value >> start, open)
        };
        element("div.wide", [element("div.row", (0..all).step_by(each.max(1) as usize).map(word))])
    }

    /// The distinct names of some users, each with the entry of the first that has it.
    fn names(&self, users: &BTreeSet<User>) -> Vec<(String, Option<&str>)> {
        let mut seen = BTreeSet::new();
        let name = |user: &User| match *user {
            User::Prefix => ("prefix".to_owned(), None),
            User::Pair(first, second) => (format!("groups {}, {}", first + 1, second + 1), None),
            User::Instruction(opcode) => {
                (self.book.mnemonics[usize::from(opcode.0)].clone(), Some(self.book.instruction_id(opcode)))
            }
        };
        users.iter().map(name).filter(|name| seen.insert(name.0.clone())).collect()
    }

    fn linked(&self, users: &BTreeSet<User>) -> Html {
        let name = |(name, id): (String, Option<&str>)| id.map_or(leaf("i", &name), |id| link(id, text(&name)));
        joined(self.names(users).into_iter().map(name), " ")
    }

    fn preview(&self, table: &Table, most: usize) -> Vec<String> {
        let names = self.names(&table.users);
        let lengths = names.iter().scan(0, |length, name| Some(std::mem::replace(length, *length + name.0.len())));
        let most = lengths.take(most).take_while(|&before| before < PREVIEW_WIDTH).count();
        let more = (names.len() > most).then(|| format!("+{}", names.len() - most));
        names.into_iter().take(most).map(|name| name.0).chain(more).collect()
    }

    fn cell(&self, cell: &Cell, values: &str) -> Html {
        let (tag, content) = match cell {
            Cell::Free => ("td.free", text("free")),
            Cell::Opaque => ("td.closed", text("not described")),
            Cell::Unreached(users) => ("td.closed", Html::from_iter([text("left out by "), self.linked(users)])),
            Cell::Used { users, .. } if users.contains(&User::Prefix) => ("td.prefix", self.linked(users)),
            Cell::Used { users, has_room: true } => ("td.partly", self.linked(users)),
            Cell::Used { users, has_room: false } => ("td.used", self.linked(users)),
            Cell::Table(inner) => {
                let names = self.preview(&self.tables[*inner], PREVIEW).into_iter().map(|name| leaf("span", name));
                ("td.onward", link(&self.ids[*inner], joined(names.chain([leaf("span", "table ›")]), " ")))
            }
        };
        with(tag, [("title", values)], [content])
    }

    fn grid(&self, own: &Table) -> Html {
        let bits = own.asked.count_ones() as usize;
        let low = if is_byte(own) { 4 } else { bits.min(3) };
        let high = bits - low;
        let column = |number: usize| match is_byte(own) {
            true => format!("·{number:X}"),
            false => format!("{}{number:0low$b}", "·".repeat(high)),
        };
        let row = |(upper, cells): (usize, &[Cell])| {
            let heading = match high {
                0 => String::new(),
                _ if is_byte(own) => format!("{upper:X}·"),
                _ => format!("{upper:0high$b}{}", "·".repeat(low)),
            };
            let cells =
                cells.iter().enumerate().map(|(lower, cell)| self.cell(cell, &value(own, upper << low | lower)));
            element("tr", [leaf("th", heading)].into_iter().chain(cells))
        };
        let headings = [String::new()].into_iter().chain((0..1 << low).map(column));
        element("div.map", [table(headings, own.cells.chunks(1 << low).enumerate().map(row))])
    }

    /// Neighbouring values with the same users share a row.
    fn list(&self, own: &Table) -> Html {
        let mut first = 0;
        let row = |cells: &[Cell]| {
            let values = match cells.len() {
                1 => value(own, first),
                count => format!("{} to {}", value(own, first), value(own, first + count - 1)),
            };
            first += cells.len();
            element("tr", [leaf("th", &values), self.cell(&cells[0], &values)])
        };
        element("div.map.list", [table([&*self.asked(own), "Used by"], own.cells.chunk_by(|a, b| a == b).map(row))])
    }

    /// The tables that lead to one, from the first on, each with the value that does.
    fn path(&self, own: &Table) -> Vec<(usize, String)> {
        let steps = std::iter::successors(own.parent, |&(outer, _)| self.tables[outer].parent);
        let mut path: Vec<_> = steps.map(|(outer, number)| (outer, value(&self.tables[outer], number))).collect();
        path.reverse();
        path
    }

    fn entry(&self, index: usize) -> Html {
        let own = &self.tables[index];
        let path = self.path(own);
        let free = own.cells.iter().filter(|&cell| *cell == Cell::Free).count();
        let taken = own.cells.iter().filter(|cell| !matches!(cell, Cell::Free | Cell::Opaque)).count();
        let is_wordy = self.names(&own.users).iter().any(|name| name.0.len() > MAX_NAME_IN_GRID);
        let is_list = own.asked == 0 || is_wordy || SPARSE * taken <= own.cells.len();
        let step = |(outer, value): &(usize, String)| {
            link(&self.ids[*outer], text(format!("{} = {value}", self.asked(&self.tables[*outer]))))
        };
        let steps = path.iter().map(step).chain([leaf("b", self.asked(own))]);
        let cells = if is_list { self.list(own) } else { self.grid(own) };
        let values: Vec<_> = path.iter().map(|step| &*step.1).collect();
        Entry {
            id: &self.ids[index],
            title: text(if path.is_empty() { "First table".to_owned() } else { values.join(" › ") }),
            gist: text(self.preview(own, 2 * PREVIEW).join(" · ")),
            aside: text(format!("{free} of {} free", own.cells.len())),
            starts_open: path.is_empty(),
            body: Html::from_iter([element("p", [joined(steps, " › ")]), self.diagram(own), cells]),
            ..Entry::default()
        }
        .finish()
    }

    fn space(&self, first: usize, count: usize) -> Html {
        let (title, note) = match self.tables[first].space {
            Space::Instructions if self.book.machine.language.bundling.is_some() => (
                "Words".to_owned(),
                "Each is shown as the last of its bundle. Elsewhere, only the bits of its place differ.",
            ),
            Space::Instructions => ("Instructions".to_owned(), ""),
            Space::Pairs => ("Pairs".to_owned(), "Such a word holds two halves, each of one of the groups below."),
            Space::Halves { group, .. } => (format!("Halves of {}", group_name(group)), ""),
        };
        let entries = (first..first + count).map(|index| self.entry(index)).collect();
        group(&self.book.id("map", &title), &title, note, entries)
    }
}

fn legend(tables: &[Table]) -> Html {
    let has = |test: fn(&Cell) -> bool| tables.iter().flat_map(|table| &table.cells).any(test);
    let has_prefixes = has(|cell| matches!(cell, Cell::Used { users, .. } if users.contains(&User::Prefix)));
    let prefixes = "a prefix. The tables start after any prefixes, and a value is free only if it is so after each";
    let closed = "no instruction of the description, but an `Opaque` one, or a value that an operand leaves out";
    let keys = [
        ("dt.free", "free: no encoding of the description has these bits", true),
        ("dt.used", "used", true),
        ("dt.partly", "used, but its instructions fix further bits, and some values of those are free", true),
        ("dt.onward", "further bits decide, in a table of their own", true),
        ("dt.prefix", prefixes, has_prefixes),
        ("dt.closed", closed, has(|cell| matches!(cell, Cell::Opaque | Cell::Unreached(_)))),
    ];
    let key = |(tag, words, _)| Html::from_iter([element(tag, []), element("dd", [prose(words)])]);
    element("dl.legend", keys.into_iter().filter(|key| key.2).map(key))
}

pub(in crate::report) fn section(book: &Book<'_, '_>) -> Html {
    let tables = map::tables(book.machine, &book.mnemonics);
    let mut atlas = Atlas { book, units: Units::of(book.machine), tables, ids: Vec::new() };
    for table in &atlas.tables {
        let first = match table.space {
            Space::Instructions => "table".to_owned(),
            Space::Pairs => "pairs".to_owned(),
            Space::Halves { group, .. } => group_name(group),
        };
        let steps: Vec<_> = [first].into_iter().chain(atlas.path(table).into_iter().map(|step| step.1)).collect();
        atlas.ids.push(book.id("opcodes", &steps.join(" ")));
    }
    let mut page = paragraph(
        "Each table goes by the bits that decide between its instructions. The map knows only the description: \
         the processor may use a value that is free here for an instruction which that leaves out.",
    );
    page += legend(&atlas.tables);
    let mut first = 0;
    for tables in atlas.tables.chunk_by(|a, b| a.space == b.space) {
        page += atlas.space(first, tables.len());
        first += tables.len();
    }
    page
}
