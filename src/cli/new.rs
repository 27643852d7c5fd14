//! `new`: a crate with a starter description.

use super::failure::{Failure, Result};
use super::files;
use std::path::{Path, PathBuf};

/// Each package that the root crate needs, and where it was built from.
const PACKAGES: [(&str, &str); 8] = [
    ("tablesmith-asm", tablesmith_backend::assembly::SOURCE),
    ("tablesmith-backend", tablesmith_backend::SOURCE),
    ("tablesmith-conform", tablesmith_conform::SOURCE),
    ("tablesmith-gen", tablesmith_gen::SOURCE),
    ("tablesmith-isa", tablesmith_isa::SOURCE),
    ("tablesmith-link", tablesmith_link::SOURCE),
    ("tablesmith-mc", tablesmith_mc::SOURCE),
    ("tablesmith-sim", tablesmith_sim::SOURCE),
];

#[derive(clap::Args)]
pub(super) struct New {
    /// The folder to make, whose name the crate, its binary and its target get
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where Tablesmith's crates are: a checkout, or the URL of a git repository [default: what this command was built from]
    #[arg(long, value_name = "PATH|URL")]
    source: Option<String>,
}

/// What a new manifest says about where Tablesmith is.
struct Sources {
    /// The keys of the dependencies on the root crate and on the generator.
    root: String,
    generator: String,
    /// What else it needs to find the other packages.
    patches: String,
}

/// A string of TOML.
fn quoted(text: impl AsRef<Path>) -> String {
    format!("\"{}\"", text.as_ref().display().to_string().replace('\\', "\\\\").replace('"', "\\\""))
}

impl New {
    fn sources(&self) -> Result<Sources> {
        let root = match &self.source {
            Some(url) if url.contains("://") => {
                let git = format!("git = {}", quoted(url));
                return Ok(Sources { root: git.clone(), generator: git, patches: String::new() });
            }
            Some(path) => Path::new(path)
                .canonicalize()
                .ok()
                .filter(|root| root.join("gen/Cargo.toml").exists())
                .ok_or_else(|| Failure::Usage(format!("`{path}` is no checkout of Tablesmith")))?,
            None => env!("CARGO_MANIFEST_DIR").into(),
        };
        let path = |folder: &Path| format!("path = {}", quoted(folder));
        if root.join("gen/Cargo.toml").exists() {
            return Ok(Sources { root: path(&root), generator: path(&root.join("gen")), patches: String::new() });
        }
        // Built from packages, which name each other by version alone.
        let mut patches = "\n[patch.crates-io]\n".to_owned();
        for (package, folder) in PACKAGES {
            patches += &format!("{package} = {{ {} }}\n", path(Path::new(folder)));
        }
        Ok(Sources { root: path(&root), generator: path(Path::new(tablesmith_gen::SOURCE)), patches })
    }

    pub fn run(self) -> Result {
        let is_valid = |name: &&str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
                && !name.starts_with("tablesmith")
        };
        let invalid = || {
            Failure::Usage("the folder's name must be a letter and then letters, digits, `_` or `-`, and not start with `tablesmith`".to_owned())
        };
        let name = self.folder.file_name().and_then(|name| name.to_str()).filter(is_valid).ok_or_else(invalid)?;
        if self.folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Failure::input(format!("`{}` is there already, and is not empty", self.folder.display())));
        }
        let Sources { root, generator, patches } = self.sources()?;
        let manifest = include_str!("starter/manifest.toml")
            .replace("NAME", name)
            .replace("ROOT", &root)
            .replace("GENERATOR", &generator)
            + &patches;
        let description = format!("target-defs/{name}/target.td");
        let contents = [
            ("Cargo.toml", &*manifest),
            ("build.rs", "fn main() {\n    tablesmith_gen::build(\"target-defs\");\n}\n"),
            ("src/main.rs", "tablesmith::main!();\n"),
            (".gitignore", "/target\n"),
            ("hello.c", include_str!("starter/hello.c")),
            (&description, include_str!("starter/target.td")),
        ];
        for (file, text) in contents.map(|(file, text)| (self.folder.join(file), text)) {
            let folder = file.parent().unwrap_or(&self.folder);
            std::fs::create_dir_all(folder)
                .map_err(|error| Failure::input(format!("cannot make `{}`: {error}", folder.display())))?;
            files::write(&file, text)?;
        }
        files::print(format!(
            "Describe your processor in {}.\nIt starts as a tiny one that runs C. In that crate, try:\n    \
             cargo run -- cc -O2 hello.c -o hello\n    cargo run -- sim hello\n",
            self.folder.join(&description).display()
        ))
    }
}
