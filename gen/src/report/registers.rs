//! Registers, what they overlap, and their classes.

use super::html::{Html, leaf, table};
use super::terms;
use crate::generate::Finished;
use crate::model::registers::Class;
use tablesmith_isa::register::Register;

pub(super) fn section(&Finished { model, .. }: &Finished<'_, '_>) -> Html {
    let class = |(id, class): (_, &Class)| {
        let types = if class.holds.is_empty() { String::new() } else { class.holds.to_string() };
        let order = terms::registers(model, &model.order(id));
        [leaf("th", model.classes.name(id)), leaf("td", types), leaf("td", class.size), leaf("td", order)]
    };
    let register = |(id, register): (_, &Register<'_>)| {
        let others = model.registers.iter().filter(|(other, each)| *other != id && each.units & register.units != 0);
        let overlaps: Vec<_> = others.map(|(_, other)| other.name).collect();
        let names: Vec<_> = register.names.iter().map(|name| name.1).collect();
        let classes = model.classes.iter().filter(|(_, class)| class.members.contains(&id));
        let classes: Vec<_> = classes.map(|(class, _)| model.classes.name(class)).collect();
        let is_saved = model.conventions.first().is_some_and(|c| register.units & !c.preserved == 0);
        let role = match () {
            _ if model.registers.record(id).is_a("Flags") => "flags",
            _ if register.units & model.reserved != 0 => "reserved",
            _ if is_saved => "callee-saved",
            _ => "",
        };
        let dwarf = register.dwarf.map_or(String::new(), |dwarf| dwarf.to_string());
        let cells = [
            names.join(", "),
            register.encoding.to_string(),
            dwarf,
            overlaps.join(", "),
            role.into(),
            classes.join(", "),
        ];
        [leaf("th", register.name)].into_iter().chain(cells.map(|cell| leaf("td", cell))).collect()
    };
    Html::from_iter([
        table(
            ["Class", "Types", "Bytes", "Allocated in this order"],
            model.classes.iter().map(class).map(Html::from_iter),
        ),
        table(
            ["Register", "Other names", "Encoding", "DWARF", "Overlaps", "In C", "Classes"],
            model.registers.iter().map(register),
        ),
    ])
}
