//! The commands that read `.td` files: `records`, `check`, `gen` and `report`.

use super::failure::{Failure, Result};
use super::files;
use clap::Args;
use std::path::{Path, PathBuf};
use tablesmith_gen::Generated;
use tablesmith_gen::records::{Format, Options, Records};

/// Where `prove` keeps its verdicts, and `report` finds them, unless they are told otherwise.
pub(super) const VERDICTS: &str = "target/verdicts";

#[derive(Args)]
pub(super) struct Source {
    /// The first file, which for a description is its `target.td`
    #[arg(value_name = "FILE.td", default_value = "-")]
    pub file: PathBuf,
    /// A folder in which `include` looks
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME")]
    defines: Vec<String>,
}

#[derive(Args)]
pub(super) struct Generate {
    #[command(flatten)]
    source: Source,
    /// The file to write
    #[arg(short, value_name = "OUT.rs", default_value = "-")]
    output: PathBuf,
}

#[derive(Args)]
pub(super) struct Report {
    #[command(flatten)]
    source: Source,
    /// The file to write
    #[arg(short, value_name = "OUT.html")]
    output: PathBuf,
    /// The folder in which `prove` has kept its verdicts [default: target/verdicts, if that is there]
    #[arg(long, value_name = "DIR")]
    verdicts: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Evaluate {
    #[command(flatten)]
    source: Source,
    /// The file to write
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Write a rule for make, which lists the included files
    #[arg(short = 'd', value_name = "FILE")]
    dependencies: Option<PathBuf>,
    /// Leave the output alone if it would not change
    #[arg(long)]
    write_if_changed: bool,
    /// Print all classes and records (the default)
    #[arg(long, group = "backend")]
    print_records: bool,
    /// Print the records as JSON
    #[arg(long, group = "backend")]
    dump_json: bool,
    /// Print nothing
    #[arg(long, group = "backend")]
    null_backend: bool,
}

/// The instructions of a description that was never built, for the tools that need no more of it.
pub(super) fn machine(file: &Path) -> Result<tablesmith_gen::Loaded> {
    let source = Source { file: file.to_owned(), include_dirs: Vec::new(), defines: Vec::new() };
    Ok(tablesmith_gen::machine(file, &source.description_options())?)
}

impl Source {
    fn options(&self) -> Options {
        let mut options = Options::default();
        options.include_dirs = self.include_dirs.clone();
        options.defines = self.defines.clone();
        options
    }

    /// As a build would search: the neighbours of the description, and then the built-in ones.
    pub fn description_options(&self) -> Options {
        let mut options = self.options();
        let neighbours =
            std::path::absolute(&self.file).ok().and_then(|file| Some(file.parent()?.parent()?.to_owned()));
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("target-defs");
        options.include_dirs.extend(neighbours.into_iter().chain([built_in.clone()]));
        options.built_in = Some(built_in);
        options
    }

    pub fn generate(&self) -> Result<Generated> {
        let generated = tablesmith_gen::generate(&self.file, &self.description_options(), "::tablesmith")?;
        for warning in &generated.warnings {
            files::tell(warning);
        }
        Ok(generated)
    }
}

impl Generate {
    pub fn run(self) -> Result {
        files::write(&self.output, self.source.generate()?.rust)
    }
}

impl Report {
    pub fn run(self) -> Result {
        if let Some(folder) = &self.verdicts {
            let unread = |error| Failure::input(format!("cannot read the verdicts in `{}`: {error}", folder.display()));
            std::fs::read_dir(folder).map_err(unread)?;
        }
        let verdicts = self.verdicts.as_deref().or(Some(Path::new(VERDICTS)).filter(|folder| folder.is_dir()));
        let options = self.source.description_options();
        files::write(&self.output, tablesmith_gen::report_with_verdicts(&self.source.file, &options, verdicts)?)
    }
}

/// A path as make reads it.
fn for_make(path: &Path) -> String {
    path.display().to_string().replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ").replace(':', "\\:")
}

impl Evaluate {
    pub fn run(self) -> Result {
        if self.dependencies.is_some() && self.output == Path::new("-") {
            return Err(Failure::Usage("`-d` needs `-o`".to_owned()));
        }
        let records = Records::evaluate(&self.source.file, &self.source.options())?;
        for dump in records.dumps() {
            files::tell(dump);
        }
        let text = match (self.null_backend, self.dump_json) {
            (true, _) => String::new(),
            (_, true) => records.print(Format::Json)?,
            _ => records.print(Format::Text)?,
        };
        if let Some(path) = &self.dependencies {
            let included: std::collections::BTreeSet<_> =
                records.files().skip(1).map(|file| format!(" {}", for_make(file))).collect();
            files::write(path, format!("{}:{}\n", for_make(&self.output), String::from_iter(included)))?;
        }
        // The process ends next, and freeing every record would take a tenth of its time.
        std::mem::forget(records);
        let is_current = self.write_if_changed && std::fs::read(&self.output).is_ok_and(|old| old == text.as_bytes());
        if is_current { Ok(()) } else { files::write(&self.output, text) }
    }
}
