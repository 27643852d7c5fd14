//! Runs the generator on text, in a folder of its own.

use std::path::Path;
use std::process::Command;
use tablesmith_gen::records::{Options, Records};
use tablesmith_gen::{Error, Generated};
use tempfile::TempDir;

pub const TOY: &str = include_str!("../inputs/toy.td");

/// Files with their names. The first is the one that is run.
pub struct Project {
    pub folder: TempDir,
    first: String,
}

impl Project {
    pub fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self { folder, first: files[0].0.to_owned() }
    }

    pub fn evaluate(&self) -> Result<Records, Error> {
        Records::evaluate(&self.folder.path().join(&self.first), &Options::default())
    }

    pub fn generate(&self) -> Result<Generated, Error> {
        tablesmith_gen::generate(&self.folder.path().join(&self.first), &Options::default(), "::tablesmith_backend")
    }

    /// A message without the folder's random name.
    pub fn relative(&self, message: impl ToString) -> String {
        message.to_string().replace(&format!("{}/", self.folder.path().display()), "")
    }
}

/// The paragraphs of a file of cases, each with the first paragraph before it.
pub fn cases(file: &str) -> impl Iterator<Item = String> {
    let (common, rest) = file.split_once("\n\n").unwrap();
    rest.split("\n\n").map(move |case| format!("{common}\n{case}\n"))
}

/// Has rustc check generated modules against the engines, and fails on any warning.
pub fn assert_compiles(name: &str, modules: &[String]) {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = scratch.join(name);
    let manifest = format!(
        "[package]\nname = {name:?}\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
         [dependencies]\ntablesmith-backend.path = {:?}\n",
        workspace.join("backend")
    );
    let wrapped = modules.iter().enumerate().map(|(index, rust)| format!("pub mod case_{index} {{\n{rust}}}\n"));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    std::fs::write(folder.join("lib.rs"), format!("#![deny(warnings)]\n{}", wrapped.collect::<String>())).unwrap();
    std::fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--quiet", "--target-dir"]).arg(scratch.join("generated")).current_dir(&folder);
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "in {}:\n{}", folder.display(), String::from_utf8_lossy(&output.stderr));
}
