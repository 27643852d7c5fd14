//! Where each part of a signature goes.

use super::text::table;
use crate::compile::Input;
use crate::convention::{self, Assignment, Location, Passing};
use crate::error::{Error, Fault};
use crate::ir::{self, Extension, Param};
use crate::llvm::BodyReader;
use crate::options::Options;
use crate::tables::{Tables, Target};

type Row = [String; 5];

/// The position of the parameter that the source does not have: the address for results that fit no registers.
const HIDDEN: u32 = u32::MAX;

/// A function with a signature such as `fastcc i64 (i32 signext, ptr, ..., double)`, and how many of
/// its parameters are named.
fn definition(signature: &str) -> (String, Option<usize>) {
    let signature = signature.trim().trim_start_matches("declare ").trim_start_matches("define ");
    // The parameters are in the last outermost parentheses.
    let mut depth = 0;
    let mut open = 0;
    let mut commas = Vec::new();
    for (at, letter) in signature.char_indices() {
        match letter {
            '(' if depth == 0 => {
                open = at;
                commas.clear();
                depth = 1;
            }
            '(' | '{' | '[' | '<' => depth += 1,
            ')' | '}' | ']' | '>' => depth -= 1,
            ',' if depth == 1 => commas.push(at),
            _ => {}
        }
    }
    let named = signature.find("...").map(|dots| commas.iter().filter(|&&comma| comma < dots).count());
    let (head, params) = signature.split_at(open);
    // A definition can have no types after its dots, so the dots go.
    let mut params = params.to_owned();
    for dots in ["..., ", "...,", ", ...", ",...", "..."] {
        params = params.replace(dots, "");
    }
    let name = if head.contains('@') { "" } else { " @function" };
    (format!("define {head}{name}{params} {{ unreachable }}"), named)
}

/// Adds a row for each piece of each parameter.
fn describe(
    target: &Tables,
    title: fn(&Param) -> String,
    params: &[Param],
    assignment: &Assignment,
    rows: &mut Vec<Row>,
) {
    for (index, param) in params.iter().enumerate() {
        let (passing, pieces) = assignment.of(index);
        for (part, piece) in pieces.iter().enumerate() {
            let mirror = piece.mirror.map_or(String::new(), |mirror| format!(" and {}", target.register(mirror).name));
            let place = match piece.location {
                Location::Reg(reg) => format!("{}{mirror}", target.register(reg).name),
                Location::Stack(offset) => format!("stack+{offset}"),
            };
            let is_widened = param.ty.bits() < piece.ty.bits();
            let extension = match param.extension {
                Extension::Sign if is_widened => ", sign-extended",
                Extension::Zero if is_widened => ", zero-extended",
                _ => "",
            };
            let form = match passing {
                Passing::Indirect => "the address of a copy".to_owned(),
                Passing::Copied => format!("{} bytes", param.by_value.unwrap_or(0)),
                Passing::Direct if piece.share.copy.is_some() => format!("the address of a {}", piece.share.form),
                Passing::Direct if pieces.len() > 1 => format!("{}, part {} of {}", piece.ty, part + 1, pieces.len()),
                Passing::Direct => format!("{}{extension}", piece.ty),
            };
            rows.push([title(param), param.ty.to_string(), place, form, piece.source.to_owned()]);
        }
    }
}

/// Shows where the arguments and results of a signature in LLVM's syntax go. Types may follow its `...`.
pub fn call(target: &Target, signature: &str) -> Result<String, Error> {
    call_with(target, &Options::default(), signature)
}

/// The same, for a function with the features that the options give.
#[doc(hidden)]
pub fn call_with(target: &Target, options: &Options, signature: &str) -> Result<String, Error> {
    let (text, named) = definition(signature);
    Input::new("<signature>", &text)?.read(target, |mut unit| {
        unit.choose_features(options)?;
        let mut reader = BodyReader::new(&unit);
        for body in &unit.bodies {
            reader.read(body)?;
        }
        show(target.tables.with_features(unit.module.features), &reader.function, named)
    })
}

fn argument_title(param: &Param) -> String {
    match param.position {
        HIDDEN => "result's address".to_owned(),
        position => format!("argument {}", position + 1),
    }
}

/// Runs the function's convention as a call would. Only the first `named` arguments come before the dots.
fn show(target: &Tables, function: &ir::Function, named: Option<usize>) -> Result<String, Fault> {
    let convention = &target.conventions[function.signature.convention];
    let results = &function.params[function.signature.results.range()];
    let placed_results = convention::results(target, convention, results);

    let mut params = Vec::new();
    if placed_results.is_none() {
        if let Some(result) = results.iter().find(|&&result| convention::refuses_result(target, convention, result)) {
            return Err(Fault::new(0, format!("this calling convention has no place for a `{}` result", result.ty)));
        }
        params.push(Param { struct_return: true, position: HIDDEN, ..Param::new(target.pointer) });
    }
    for &param in &function.params[function.signature.params.range()] {
        params.push(Param { unnamed: named.is_some_and(|named| param.position as usize >= named), ..param });
    }
    let arguments = convention::arguments(target, convention, &params, named.is_some())
        .map_err(|ty| Fault::new(0, format!("this calling convention has no place for a `{ty}` argument")))?;

    let mut rows = vec![["value", "type", "place", "as", "rule"].map(str::to_owned)];
    describe(target, argument_title, &params, &arguments, &mut rows);
    if let Some(placed) = &placed_results {
        describe(target, |_| "result".to_owned(), results, placed, &mut rows);
    }
    let freed_by = if convention.callee_pops { "callee" } else { "caller" };
    Ok(format!("{}{} bytes of stack, which the {freed_by} frees\n", table(&rows), arguments.stack_size))
}
