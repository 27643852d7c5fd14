//! Small faults in the stored RV32, each of which the checks must find, with its place.

use crate::common::Project;
use std::collections::BTreeMap;
use std::path::Path;

/// A table of a file of faults. Its strings and lists are those of JSON too.
struct Planted {
    name: String,
    wants_error: bool,
    says: Option<String>,
    /// Each is a file, a text in it or none for its end, and what takes that place.
    edits: Vec<[String; 3]>,
}

impl Planted {
    fn parse(table: &str) -> Self {
        let value = |key: &str| {
            let text = table.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = "))?;
            Some(serde_json::from_str::<String>(text).unwrap())
        };
        let edits = table.lines().filter(|line| line.starts_with("  ["));
        Self {
            name: table.lines().next().unwrap().to_owned(),
            wants_error: value("wants").unwrap() == "error",
            says: value("says"),
            edits: edits.map(|line| serde_json::from_str(line.trim_end_matches(',')).unwrap()).collect(),
        }
    }

    fn project(&self) -> Project {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/released/target-defs/released_riscv32");
        let mut texts = BTreeMap::new();
        for entry in std::fs::read_dir(folder).unwrap() {
            let entry = entry.unwrap();
            texts.insert(entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap());
        }
        for [file, old, new] in &self.edits {
            let text = texts.get_mut(file).unwrap();
            assert!(text.contains(old), "{}: {old}", self.name);
            *text = if old.is_empty() { format!("{text}{new}") } else { text.replace(old, new) };
        }
        let mut files: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text)).collect();
        files.sort_by_key(|file| file.0 != "target.td");
        Project::new(&files)
    }

    /// What is amiss with the answer of the checks, if anything.
    fn complaint(&self) -> Option<String> {
        let outcome = self.project().generate();
        // What is merely refused later must still build.
        let is_right_kind = outcome.is_err() == self.wants_error;
        let said = outcome.map_or_else(|error| error.to_string(), |generated| generated.warnings.join("\n"));
        let is_found = said.contains(".td:") && self.says.as_ref().is_none_or(|part| said.contains(part));
        (!is_right_kind || !is_found).then(|| format!("{} gives:\n{said}", self.name))
    }
}

fn all_are_found(file: &str) {
    let faults: Vec<_> = file.split("\n\n").skip(1).map(Planted::parse).collect();
    let complaints: Vec<_> = faults.iter().filter_map(Planted::complaint).collect();
    assert!(!faults.is_empty() && complaints.is_empty(), "{}", complaints.join("\n\n"));
}

#[test]
fn the_cases() {
    all_are_found(include_str!("../../../tests/cases/descriptions.toml"));
}

#[test]
fn their_twins() {
    all_are_found(include_str!("../inputs/twins.toml"));
}

#[test]
fn the_description_itself_has_no_warning() {
    let sound = Planted { name: String::new(), wants_error: false, says: None, edits: Vec::new() };
    assert_eq!(sound.project().generate().unwrap().warnings, [""; 0]);
}
