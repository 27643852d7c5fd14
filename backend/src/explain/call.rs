//! Where each part of a signature goes.

use crate::convention::{self, Assignment, Location, Passing};
use crate::error::{Error, Fault};
use crate::ir::{Extension, Param};
use crate::llvm::BodyReader;
use crate::tables::Tables;
use crate::{Input, Target};

/// A function with a signature such as `fastcc i64 (i32 signext, ptr, ..., double)`, and how many of
/// its parameters are named.
fn definition(signature: &str) -> (String, Option<usize>) {
    let signature = signature.trim().trim_start_matches("declare ").trim_start_matches("define ");
    let (mut depth, mut open, mut commas) = (0, 0, Vec::new());
    for (at, letter) in signature.char_indices() {
        match letter {
            '(' if depth == 0 => (open, commas, depth) = (at, Vec::new(), 1),
            '(' | '{' | '[' | '<' => depth += 1,
            ')' | '}' | ']' | '>' => depth -= 1,
            ',' if depth == 1 => commas.push(at),
            _ => {}
        }
    }
    let named = signature.find("...").map(|dots| commas.iter().filter(|&&comma| comma < dots).count());
    let (head, params) = signature.split_at(open);
    let params = ["..., ", "...,", ", ...", ",...", "..."]
        .into_iter()
        .fold(params.to_owned(), |params, dots| params.replace(dots, ""));
    (format!("define {head}{}{params} {{ unreachable }}", if head.contains('@') { "" } else { " @function" }), named)
}

fn describe(
    target: &Tables,
    title: impl Fn(&Param) -> String,
    params: &[Param],
    assignment: &Assignment,
    rows: &mut Vec<[String; 5]>,
) {
    for (index, param) in params.iter().enumerate() {
        let (passing, pieces) = assignment.of(index);
        for (part, piece) in pieces.iter().enumerate() {
            let mirror = piece.mirror.map_or(String::new(), |mirror| format!(" and {}", target.register(mirror).name));
            let place = match piece.location {
                Location::Reg(reg) => format!("{}{mirror}", target.register(reg).name),
                Location::Stack(offset) => format!("stack+{offset}"),
            };
            let extension = [(Extension::Sign, ", sign-extended"), (Extension::Zero, ", zero-extended")]
                .into_iter()
                .find(|kind| kind.0 == param.extension && param.ty.bits() < piece.ty.bits());
            let form = match passing {
                Passing::Indirect => "the address of a copy".to_owned(),
                Passing::Copied => format!("{} bytes", param.by_value.unwrap_or(0)),
                Passing::Direct if pieces.len() > 1 => format!("{}, part {} of {}", piece.ty, part + 1, pieces.len()),
                Passing::Direct => format!("{}{}", piece.ty, extension.map_or("", |kind| kind.1)),
            };
            rows.push([title(param), param.ty.to_string(), place, form, piece.source.to_owned()]);
        }
    }
}

/// Shows where the arguments and results of a signature in LLVM's syntax go. Types may follow its `...`.
pub fn call(target: &Target, signature: &str) -> Result<String, Error> {
    let (text, named) = definition(signature);
    Input::new("<signature>", &text)?.read(target, |unit| {
        let (target, mut reader) = (&target.tables, BodyReader::new(&unit));
        unit.bodies.iter().try_for_each(|(id, range)| reader.read(*id, range.clone()))?;
        let (function, mut rows) =
            (&reader.function, vec![["value", "type", "place", "as", "rule"].map(str::to_owned)]);
        let (convention, results) =
            (&target.conventions[function.signature.convention], &function.params[function.signature.results.range()]);
        let placed = convention::results(target, convention, results);
        let hidden =
            placed.is_none().then(|| Param { struct_return: true, position: u32::MAX, ..Param::new(target.pointer) });
        let given = function.params[function.signature.params.range()]
            .iter()
            .map(|&param| Param { unnamed: named.is_some_and(|named| param.position as usize >= named), ..param });
        let params: Vec<_> = hidden.into_iter().chain(given).collect();
        let arguments = convention::arguments(target, convention, &params, named.is_some());
        let arguments = arguments
            .map_err(|ty| Fault::new(0, format!("this calling convention has no place for a `{ty}` argument")))?;
        let title = |param: &Param| {
            param
                .position
                .checked_add(1)
                .map_or("result's address".to_owned(), |position| format!("argument {position}"))
        };
        describe(target, title, &params, &arguments, &mut rows);
        placed.iter().for_each(|placed| describe(target, |_| "result".to_owned(), results, placed, &mut rows));
        let freed_by = if convention.callee_pops { "callee" } else { "caller" };
        Ok(format!("{}{} bytes of stack, which the {freed_by} frees\n", super::table(&rows), arguments.stack_size))
    })
}
