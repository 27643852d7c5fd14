//! The order of the crates and of their modules, and what breaks it.

use std::path::Path;

use anyhow::{Context, Result};

use super::circles::{Graph, circles};
use super::imports::{Import, Sources, module_of};

/// A crate, and what it may import.
pub struct Crate {
    /// Its folder in the workspace.
    pub folder: &'static str,
    /// The workspace's packages that it may depend on. Its tests may use any.
    pub uses: &'static [&'static str],
    /// Its top-level modules from the bottom up, or none if any order without a circle will do.
    pub order: &'static [&'static str],
}

const ISA: &str = "tablesmith-isa";
const GEN: &str = "tablesmith-gen";
const MC: &str = "tablesmith-mc";
const ASM: &str = "tablesmith-asm";
const LINK: &str = "tablesmith-link";
const BACKEND: &str = "tablesmith-backend";
const SIM: &str = "tablesmith-sim";
const CONFORM: &str = "tablesmith-conform";

/// The crates of this workspace, from the bottom up.
pub const WORKSPACE: &[Crate] = &[
    Crate { folder: "isa", uses: &[], order: &[] },
    Crate { folder: "gen", uses: &[ISA], order: &[] },
    Crate { folder: "mc", uses: &[ISA], order: &[] },
    Crate { folder: "asm", uses: &[ISA, MC], order: &[] },
    Crate { folder: "link", uses: &[ISA, MC, ASM], order: &[] },
    Crate { folder: "backend", uses: &[ISA, MC, ASM], order: BACKEND_ORDER },
    Crate { folder: "sim", uses: &[ISA, BACKEND], order: &[] },
    Crate { folder: "conform", uses: &[ISA, GEN, MC, BACKEND], order: &[] },
    Crate { folder: "", uses: &[ISA, GEN, MC, LINK, BACKEND, SIM, CONFORM], order: &[] },
    // It tests the command from outside, and writes the prelude's lists from `isa`.
    Crate { folder: "xtask", uses: &[ISA], order: &[] },
];

const BACKEND_ORDER: &[&str] = &[
    "lines",
    "error",
    "notes",
    "options",
    "stackmap",
    "node",
    "tables",
    "assembly",
    "ir",
    "mir",
    "environment",
    "convention",
    "improve",
    "tighten",
    "legalize",
    "prepare",
    "select",
    "regalloc",
    "frame",
    "schedule",
    "debug",
    "dwarf",
    "emit",
    "pipeline",
    "program",
    "llvm",
    "workers",
    "compile",
    "jit",
    "builder",
    "explain",
];

/// A message for each way in which the workspace at `root` breaks the rules.
pub fn breaches(root: &Path, crates: &[Crate]) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for member in crates {
        let sources = Sources::read(&root.join(member.folder).join("src"))?;
        found.extend(member.forbidden_dependencies(root)?);
        found.extend(member.imports_from_above(&sources));
        let mut circles = member.circles(&sources, |file| file);
        // A circle of files between two modules would only be named twice.
        if circles.is_empty() {
            circles = member.circles(&sources, top_level_module);
        }
        found.extend(circles);
    }
    for entry in root.read_dir()? {
        let folder = entry?.file_name();
        if root.join(&folder).join("Cargo.toml").exists() && !crates.iter().any(|member| folder == member.folder) {
            found.push(format!("the crate {} has no place in the order", folder.display()));
        }
    }
    Ok(found)
}

impl Crate {
    /// A path in the crate as a path in the workspace.
    fn show(&self, path: &str) -> String {
        Path::new(self.folder).join(path).display().to_string()
    }

    fn forbidden_dependencies(&self, root: &Path) -> Result<Vec<String>> {
        let manifest = self.show("Cargo.toml");
        let text = std::fs::read_to_string(root.join(&manifest)).with_context(|| format!("cannot read {manifest}"))?;
        let mut found = Vec::new();
        let mut table = "";
        for line in text.lines() {
            if line.starts_with('[') {
                table = line;
            }
            if !table.contains("dependencies") || table.contains("dev-") || table.starts_with("[workspace") {
                continue;
            }
            // The package is the line's key, or the last part of a header such as `[dependencies.name]`.
            let package = match line.strip_prefix('[') {
                Some(header) => header.trim_end_matches(']').rsplit('.').next(),
                None => line.split([' ', '.', '=']).next(),
            };
            if let Some(package) = package
                && package.starts_with("tablesmith")
                && !self.uses.contains(&package)
            {
                found.push(format!("{manifest} may not depend on {package}"));
            }
        }
        Ok(found)
    }

    fn imports_from_above(&self, sources: &Sources) -> Vec<String> {
        if self.order.is_empty() {
            return Vec::new();
        }
        // The crate's root is above all its modules.
        let height = |file: &str| match module_of(file).first() {
            Some(module) => self.order.iter().position(|listed| listed == module),
            None => Some(self.order.len()),
        };
        let folder = self.show("src");
        let mut found = Vec::new();
        for file in sources.files.iter().filter(|file| height(file).is_none()) {
            found.push(format!("{folder}/{file} has no place in the order"));
        }
        for import in &sources.imports {
            if let (Some(from), Some(to)) = (height(&import.from), height(&import.to))
                && from < to
            {
                found
                    .push(format!("{folder}/{}:{} imports {}, which is above it", import.from, import.line, import.to));
            }
        }
        found
    }

    /// The circles among the parts of the crate, where `part` gives the one that a file is in.
    fn circles(&self, sources: &Sources, part: fn(&str) -> &str) -> Vec<String> {
        let mut graph = Graph::new();
        for import in sources.imports.iter().filter(|import| part(&import.from) != part(&import.to)) {
            graph.entry(part(&import.from)).or_default().insert(part(&import.to));
        }
        let describe = |circle: Vec<&str>| {
            let mut text = format!("a circle in {}: ", self.show("src"));
            for step in circle.windows(2) {
                let joins = |import: &&Import| part(&import.from) == step[0] && part(&import.to) == step[1];
                let import = sources.imports.iter().find(joins).expect("each edge is an import");
                text += &format!("{}:{} -> ", import.from, import.line);
            }
            text + circle[0]
        };
        circles(&graph).into_iter().map(describe).collect()
    }
}

/// The folder that a file is in, or the file itself if it lies in `src/`.
fn top_level_module(file: &str) -> &str {
    file.split_once('/').map_or(file, |(folder, _)| folder)
}
