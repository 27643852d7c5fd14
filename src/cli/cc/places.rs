//! From places in IR, as LLVM prints it, back to the source that it was made from.

use std::collections::HashMap;
use std::fmt;

pub(super) struct Places<'a> {
    lines: Vec<&'a str>,
    /// The text of each node of metadata, by its name with the `!`.
    nodes: HashMap<&'a str, &'a str>,
}

pub(super) struct Place<'a> {
    pub file: &'a str,
    pub line: &'a str,
    column: Option<&'a str>,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column.unwrap_or("1"))
    }
}

impl<'a> Places<'a> {
    pub fn new(ir: &'a str) -> Self {
        let lines: Vec<_> = ir.lines().collect();
        let nodes =
            lines.iter().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = ")).collect();
        Self { lines, nodes }
    }

    /// Where a line of the IR comes from, or else the function that it is in or is about. Lines count from 1.
    pub fn of_line(&self, number: usize) -> Option<Place<'a>> {
        let before = self.lines.get(..number)?;
        let line = before.last()?;
        if let Some(group) = line.strip_prefix("attributes ").and_then(|rest| rest.split(' ').next()) {
            let mut users = self.lines.iter().filter(|user| user.split([' ', ',']).any(|word| word == group));
            return users.find_map(|user| self.attached(user));
        }
        let function = || before.iter().rfind(|line| line.starts_with("define ")).filter(|_| line.starts_with(' '));
        self.attached(line).or_else(|| self.attached(function()?))
    }

    /// Where each function is defined, by its symbol.
    pub fn of_functions(&self) -> HashMap<&'a str, Place<'a>> {
        let definitions = self.lines.iter().filter(|line| line.starts_with("define "));
        let symbol = |line: &'a str| Some(line.split_once('@')?.1.split_once('(')?.0.trim_matches('"'));
        definitions.filter_map(|line| Some((symbol(line)?, self.attached(line)?))).collect()
    }

    fn attached(&self, line: &str) -> Option<Place<'a>> {
        let name = line.rsplit_once("!dbg ")?.1.split([' ', ',']).next()?;
        let mut node = *self.nodes.get(name)?;
        if let Some(variable) = self.linked(node, "var") {
            node = variable;
        }
        let file = self.linked(node, "file").or_else(|| self.linked(self.linked(node, "scope")?, "file"))?;
        Some(Place {
            file: file.split('"').nth(1)?,
            line: field(node, "line").filter(|line| *line != "0")?,
            column: field(node, "column"),
        })
    }

    fn linked(&self, node: &str, name: &str) -> Option<&'a str> {
        self.nodes.get(field(node, name)?).copied()
    }
}

/// The value of a field that is a number or another node.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    node.split([',', '(', ')']).find_map(|part| part.trim_start().strip_prefix(name)?.strip_prefix(": "))
}
