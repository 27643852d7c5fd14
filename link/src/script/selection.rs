//! The statements that choose input sections, such as `KEEP(*(SORT(.ctors.*)))`.

use super::cursor::{Cursor, Fault, Parsed};
use super::syntax::{Order, Pattern, Selection};

const ORDERS: [(&str, Option<Order>); 5] = [
    ("SORT", Some(Order::Name)),
    ("SORT_BY_NAME", Some(Order::Name)),
    ("SORT_BY_ALIGNMENT", Some(Order::Alignment)),
    ("SORT_BY_INIT_PRIORITY", Some(Order::Priority)),
    ("SORT_NONE", None),
];

pub fn selection(cursor: &mut Cursor) -> Parsed<Selection> {
    match cursor.eat_before("KEEP", "(") {
        true => Ok(Selection { keeps: true, ..cursor.enclosed(unkept)? }),
        false => unkept(cursor),
    }
}

fn unkept(cursor: &mut Cursor) -> Parsed<Selection> {
    let Pattern { names: files, excluded_files, orders } = pattern(cursor)?;
    let mut patterns = Vec::new();
    if cursor.eat("(") {
        while !cursor.eat(")") {
            patterns.push(pattern(cursor)?);
            cursor.eat(",");
        }
    } else {
        patterns.push(Pattern { names: "*".to_owned(), excluded_files: Vec::new(), orders: Vec::new() });
    }
    Ok(Selection { files, sorts_files: !orders.is_empty(), excluded_files, patterns, keeps: false })
}

/// A pattern for files or for sections, with what stands round it.
fn pattern(cursor: &mut Cursor) -> Parsed<Pattern> {
    let mut excluded_files = Vec::new();
    let mut orders = Vec::new();
    let mut open = 0;
    loop {
        if let word @ ("INPUT_SECTION_FLAGS" | "REVERSE") = cursor.word() {
            return Err(Fault(cursor.at, format!("`{word}` is not supported")));
        } else if cursor.eat_before("EXCLUDE_FILE", "(") {
            excluded_files.extend(cursor.patterns()?.into_iter().map(|name| name.text));
        } else if let Some((_, order)) = ORDERS.into_iter().find(|each| cursor.eat_before(each.0, "(")) {
            cursor.expect("(")?;
            orders.extend(order.filter(|order| !orders.contains(order)));
            open += 1;
        } else {
            break;
        }
    }
    let names = cursor.pattern()?.text;
    (0..open).try_for_each(|_| cursor.expect(")"))?;
    Ok(Pattern { names, excluded_files, orders })
}
