//! Markdown tables, printed a row at a time as the results come.

use anyhow::Result;

pub fn heading(title: &str, columns: &[String]) {
    println!("\n### {title}\n");
    row(columns);
    println!("|{}", "---|".repeat(columns.len()));
}

pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

pub fn texts(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

pub fn ratio(value: f64) -> String {
    format!("{value:.2}×")
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{:.0} ms", seconds * 1000.0)
}

pub fn mebibytes(size: f64) -> String {
    format!("{size:.0} MiB")
}

/// The result, if there is one. A failure goes to standard error, so that the rest can still be measured.
pub fn noted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| eprintln!("{error:#}")).ok()
}

/// The text for a cell that may have no value.
pub fn cell<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "failed".to_owned(), show)
}
