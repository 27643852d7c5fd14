//! Registers, what they overlap, their classes and lists, and the processor's other state.

use super::book::Book;
use super::html::{Html, group, joined, prose, row, table, text};
use super::origin::Origin;
use super::terms;
use crate::model::meanings::Fill;
use crate::model::registers::Class;
use tablesmith_isa::register::{Reg, Register};
use tablesmith_isa::type_set::Types;

fn register(book: &Book<'_, '_>, id: Reg, register: &Register<'_>) -> Html {
    let model = book.model;
    let others = model.registers.iter().filter(|(other, each)| *other != id && each.units & register.units != 0);
    let overlaps: Vec<_> = others.map(|(_, other)| other.name).collect();
    let names: Vec<_> = register.names.iter().map(|name| name.1).chain(register.spellings.iter().copied()).collect();
    let classes = model.classes.iter().filter(|(_, class)| class.members.contains(&id));
    let convention = model.conventions.first();
    let is_in = |units| register.units & units != 0;
    let frame = &model.frame;
    let roles = [
        ("flags", model.registers.record(id).is_a("Flags")),
        ("stack pointer", id == frame.stack_pointer),
        ("frame pointer", id == frame.frame_pointer),
        ("return address", Some(id) == frame.link),
        ("argument", convention.is_some_and(|c| is_in(model.passing(&c.arguments)))),
        ("result", convention.is_some_and(|c| is_in(model.passing(&c.results)))),
        ("callee-saved", convention.is_some_and(|c| register.units & !model.units(&model.lists[c.callee_saved]) == 0)),
        ("reserved", is_in(model.reserved)),
    ];
    let cells = [
        text(names.join(", ")),
        text(register.encoding),
        register.dwarf.map_or(Html::default(), text),
        text(overlaps.join(", ")),
        joined(roles.into_iter().filter(|role| role.1).map(|role| text(role.0)), ", "),
        joined(classes.map(|(class, _)| book.named(model.classes.record(class))), ", "),
    ];
    row(&book.id("register", register.name), text(register.name), cells)
}

/// What meanings take for granted about the upper bits of registers.
fn holdings(book: &Book<'_, '_>) -> String {
    let sentence = |ty| {
        let holding = book.meanings.holdings.get(&ty).filter(|_| book.model.legal.contains(ty))?;
        let fill = match holding.fill {
            Fill::Zeros => "zeros",
            Fill::Ones => "ones",
            Fill::Sign => "copies of its sign",
        };
        let limit = if holding.up_to == u32::MAX { String::new() } else { format!(", up to {} bits", holding.up_to) };
        Some(format!("An `{}` has {fill} above it in its register{limit}.", ty.name()))
    };
    Types::ALL.iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}

fn states(book: &Book<'_, '_>) -> Html {
    let states = &book.meanings.states;
    let state = |id| {
        let own = &states[id];
        let cells = [
            text(own.bits),
            own.within.map_or(Html::default(), |reg| text(book.model.registers[reg].name)),
            own.usual.map_or(Html::default(), text),
            prose(&Origin::of(states.record(id)).comment()),
        ];
        row(&book.id("state", states.name(id)), text(states.name(id)), cells)
    };
    table(["State", "Bits", "Part of", "In compiled code", ""], states.ids().map(state))
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let model = book.model;
    let class = |(id, class): (_, &Class)| {
        let types = if class.holds.is_empty() { String::new() } else { class.holds.to_string() };
        let members = terms::registers(model, &class.members);
        let cells = [members, types, class.size.to_string(), terms::registers(model, &model.order(id))];
        row(book.home(model.classes.record(id)).unwrap_or_default(), text(model.classes.name(id)), cells.map(text))
    };
    let is_listed = |&id: &_| !model.lists.record(id).is_anonymous() && !model.lists.record(id).is_a("RegisterClass");
    let list =
        |id| row(&book.id("list", model.lists.name(id)), text(model.lists.name(id)), [text(terms::list(model, id))]);
    let registers = table(
        ["Register", "Other names", "Encoding", "DWARF", "Overlaps", "In C", "Classes"],
        model.registers.iter().map(|(id, own)| register(book, id, own)),
    );
    let classes =
        table(["Class", "Members", "Types", "Bytes", "Allocated in this order"], model.classes.iter().map(class));
    let lists = table(["List", "Members"], model.lists.ids().filter(is_listed).map(list));
    Html::from_iter([
        group(&book.section_id("registers-classes"), "Classes", &holdings(book), classes),
        group(&book.section_id("registers-all"), "All registers", "", registers),
        group(&book.section_id("registers-state"), "Other state", "", states(book)),
        group(&book.section_id("registers-lists"), "Lists", "Conditions and conventions name these.", lists),
    ])
}
