//! The processor's features, for an input that is IR already.
//!
//! The front end writes them on each function that it makes. LLVM's backend gives those of the command line to a
//! function that has none, and so do we.

use super::job::Job;
use std::collections::HashSet;

const FEATURES: &str = "\"target-features\"";

/// The IR, as LLVM prints it, with the job's features on each function that states none.
pub(super) fn add_defaults(ir: &str, job: &Job) -> String {
    let features: Vec<_> = job.values("-target-feature").map(|feature| feature.to_string_lossy()).collect();
    let attribute = format!(" {FEATURES}=\"{}\"", features.join(","));
    let stating = ir.lines().filter_map(|line| line.strip_prefix("attributes ").filter(|rest| rest.contains(FEATURES)));
    let groups: HashSet<_> = stating.filter_map(|rest| rest.split(' ').next()).collect();
    let mut text = String::with_capacity(ir.len());
    for line in ir.split_inclusive('\n') {
        let place = attributes_of_function(line).filter(|_| !features.is_empty());
        match place.map(|at| line.split_at(at)) {
            Some((start, rest)) if !rest.split(' ').any(|word| groups.contains(word)) => {
                text.extend([start, &attribute, rest]);
            }
            _ => text += line,
        }
    }
    text
}

/// Where the attributes of a function start, if this line starts its definition.
fn attributes_of_function(line: &str) -> Option<usize> {
    if !line.starts_with("define ") {
        return None;
    }
    let mut is_quoted = false;
    let unquoted = line.char_indices().filter(|&(_, letter)| {
        is_quoted ^= letter == '"';
        !is_quoted
    });
    let mut depth = 0;
    let (end, _) = unquoted.skip_while(|&(_, letter)| letter != '@').find(|&(_, letter)| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ')' && depth == 0
    })?;
    let comes_first = |word: &&str| word.ends_with("unnamed_addr") || word.starts_with("addrspace(");
    let words = line[end + 1..].split(' ').skip(1).take_while(comes_first);
    Some(end + 1 + words.map(|word| word.len() + 1).sum::<usize>())
}
