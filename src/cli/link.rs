//! The command `link`.

use super::describe;
use super::failure::{Failure, Result};
use super::files;
use super::targets::{Targets, choose_target};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum, value_parser};
use std::path::{Path, PathBuf};
use tablesmith_link::{Format, Input, Linked, Options, Strip};

#[derive(Args)]
#[command(args_override_self = true)]
pub(super) struct Link {
    #[command(flatten)]
    inputs: Inputs,
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT", default_value = "a.out")]
    output: PathBuf,
    /// A folder for `-l`, `-T` and the files that scripts name
    #[arg(short = 'L', long = "library-path", value_name = "DIR")]
    library_dirs: Vec<PathBuf>,
    /// Where the program starts [default: the script's `ENTRY`, or `_start`]
    #[arg(short, long, value_name = "SYMBOL")]
    entry: Option<String>,
    /// Take a symbol from the archives, and keep it
    #[arg(short = 'u', long = "undefined", value_name = "SYMBOL")]
    wanted: Vec<String>,
    /// Define a symbol, as a script would
    #[arg(long = "defsym", value_name = "NAME=EXPRESSION", value_parser = definition)]
    definitions: Vec<String>,
    /// Leave out the sections that nothing leads to
    #[arg(long, overrides_with = "no_gc_sections")]
    gc_sections: bool,
    #[arg(long, hide = true)]
    no_gc_sections: bool,
    /// Write where each section and symbol went, or with `-` print it
    #[arg(long = "Map", value_name = "FILE")]
    map: Option<PathBuf>,
    /// The kind of output [default: elf]
    #[arg(long, value_name = "FORMAT")]
    oformat: Option<OutputFormat>,
    /// The address of an output section. `-Ttext`, `-Tdata` and `-Tbss` take that of theirs
    #[arg(long = "section-start", value_name = "NAME=HEX", value_parser = section_start)]
    section_starts: Vec<(String, u64)>,
    #[arg(long = "Ttext", hide = true, value_parser = address)]
    text: Option<u64>,
    #[arg(long = "Tdata", hide = true, value_parser = address)]
    data: Option<u64>,
    #[arg(long = "Tbss", hide = true, value_parser = address)]
    bss: Option<u64>,
    /// The address of a program that no script places
    #[arg(long, alias = "Ttext-segment", value_name = "HEX", value_parser = address)]
    image_base: Option<u64>,
    /// Index the unwind data under a script too
    #[arg(long)]
    eh_frame_hdr: bool,
    /// Leave out the symbols and the debug data
    #[arg(short = 's', long)]
    strip_all: bool,
    /// Leave out the debug data
    #[arg(short = 'S', long)]
    strip_debug: bool,
    /// The target, where several have the objects' ELF number
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// A description to use as it is, without a build
    #[arg(long, value_name = "FILE.td", conflicts_with = "target")]
    description: Option<PathBuf>,
    #[command(flatten)]
    harmless: Harmless,
}

#[derive(Clone, Copy, ValueEnum)]
enum OutputFormat {
    Elf,
    Binary,
    Ihex,
}

const HARMLESS_KEYWORDS: [&str; 7] = ["now", "lazy", "text", "defs", "norelro", "noexecstack", "nostart-stop-gc"];

/// What a compiler's driver passes, and what a static link does anyway or has no use for.
#[derive(Args)]
struct Harmless {
    #[rustfmt::skip]
    #[arg(long = "static", hide = true, action = ArgAction::Count, short = 'X', short_aliases = ['(', ')'], aliases = [
        "Bstatic", "nostdlib", "no-pie", "no-dynamic-linker", "start-group", "end-group", "as-needed", "no-as-needed",
        "relax", "no-relax", "no-undefined", "discard-locals", "EL", "EB",
    ])]
    switches: u8,
    #[arg(short = 'm', long = "hash-style", hide = true)]
    settings: Vec<String>,
    #[arg(short = 'z', hide = true, value_parser = HARMLESS_KEYWORDS)]
    keywords: Vec<String>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true)]
    build_id: Option<Option<String>>,
}

/// The arguments whose order matters.
struct Inputs(Vec<Input>);

impl Args for Inputs {
    fn augment_args(command: Command) -> Command {
        let paths = |id| Arg::new(id).action(ArgAction::Append).value_parser(value_parser!(PathBuf));
        let switch = |id| Arg::new(id).long(id).action(ArgAction::Append).num_args(0).default_missing_value("");
        let libraries = Arg::new("library").short('l').long("library").value_name("NAME").action(ArgAction::Append);
        command
            .arg(paths("file").value_name("FILE").help("Objects, archives and scripts"))
            .arg(paths("script").short('T').long("script").value_name("FILE").help("A linker script"))
            .arg(libraries.help("The archive `libNAME.a`"))
            .arg(switch("whole-archive").help("Link all members of the archives that follow"))
            .arg(switch("no-whole-archive").help("Link only the members that are needed, as before"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Inputs {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        fn each<T: Clone + Send + Sync + 'static>(
            matches: &ArgMatches,
            id: &str,
            input: fn(T) -> Input,
        ) -> Vec<(usize, Input)> {
            let values = matches.get_many(id).into_iter().flatten().cloned().map(input);
            matches.indices_of(id).into_iter().flatten().zip(values).collect()
        }
        let mut all = each(matches, "file", Input::File);
        all.extend(each(matches, "script", Input::Script));
        all.extend(each(matches, "library", Input::Library));
        all.extend(each(matches, "whole-archive", |_: String| Input::WholeArchives(true)));
        all.extend(each(matches, "no-whole-archive", |_: String| Input::WholeArchives(false)));
        all.sort_by_key(|each| each.0);
        Ok(Self(all.into_iter().map(|each| each.1).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|inputs| *self = inputs)
    }
}

/// The long options that GNU ld spells with one dash.
///
/// The last row is refused. Read as runs of short options, they would ask for help, or name the output or the entry.
#[rustfmt::skip]
pub(super) const ONE_DASH: [&str; 17] = [
    "-Map", "-Ttext", "-Tdata", "-Tbss", "-Ttext-segment", "-static", "-Bstatic", "-nostdlib", "-no-pie", "-EL", "-EB",
    "-gc-sections",
    "-shared", "-pie", "-soname", "-sort-common", "-export-dynamic",
];

fn address(text: &str) -> std::result::Result<u64, String> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).map_err(|_| format!("`{text}` is no hexadecimal number"))
}

fn named(text: &str) -> std::result::Result<(&str, &str), String> {
    text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or_else(|| "it needs a name and `=`".to_owned())
}

fn section_start(text: &str) -> std::result::Result<(String, u64), String> {
    let (name, start) = named(text)?;
    Ok((name.to_owned(), address(start)?))
}

fn definition(text: &str) -> std::result::Result<String, String> {
    named(text).map(|_| text.to_owned())
}

impl Link {
    pub fn run(self, targets: Targets<'_>) -> Result {
        if self.inputs.0.is_empty() {
            return Err(Failure::Usage("name some objects to link".to_owned()));
        }
        let machines = match (&self.description, &self.target) {
            (Some(file), _) => vec![describe::machine(file)?.machine],
            (None, Some(name)) => vec![&choose_target(targets, Some(name))?.tables.machine],
            (None, None) => targets.iter().map(|target| &target.tables.machine).collect(),
        };
        let output = self.output.clone();
        let map = self.map.clone();
        if self.harmless.build_id.as_ref().is_some_and(|style| style.as_deref().is_some_and(|style| style != "none")) {
            return Err(Failure::Usage("`--build-id` with a style is not supported".to_owned()));
        }
        let linked = tablesmith_link::link(&machines, &self.options())?;
        if let Some(map) = map {
            files::write(&map, &linked.map)?;
        }
        write(&output, &linked)
    }

    fn options(self) -> Options {
        let mut options = Options::default();
        options.inputs = self.inputs.0;
        options.library_dirs = self.library_dirs;
        options.entry = self.entry;
        options.undefined = self.wanted;
        options.definitions = self.definitions;
        options.section_starts = self.section_starts;
        for (name, start) in [(".text", self.text), (".data", self.data), (".bss", self.bss)] {
            options.section_starts.extend(start.map(|start| (name.to_owned(), start)));
        }
        options.image_base = self.image_base;
        options.gc_sections = self.gc_sections;
        options.eh_frame_hdr = self.eh_frame_hdr;
        options.format = self.oformat.map(|format| match format {
            OutputFormat::Elf => Format::Elf,
            OutputFormat::Binary => Format::Binary,
            OutputFormat::Ihex => Format::IntelHex,
        });
        options.strip = match (self.strip_all, self.strip_debug) {
            (true, _) => Strip::All,
            (false, true) => Strip::Debug,
            (false, false) => Strip::Nothing,
        };
        options.map = self.map.is_some();
        options
    }
}

/// Shows the warnings of a link, and writes its output. An executable may be run by all who may read it.
pub(super) fn write(path: &Path, linked: &Linked) -> Result {
    files::warn(&linked.warnings);
    files::write(path, &linked.bytes)?;
    #[cfg(unix)]
    if let Some(file) =
        path.metadata().ok().filter(|file| file.is_file() && linked.format == Format::Elf && path != "-")
    {
        use std::os::unix::fs::PermissionsExt;
        const READING: u32 = 0o444;
        let mode = file.permissions().mode();
        // Some file systems have no such rights, and the file is whole all the same.
        _ = std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode | (mode & READING) >> 2));
    }
    Ok(())
}

impl From<tablesmith_link::Error> for Failure {
    fn from(error: tablesmith_link::Error) -> Self {
        Self::Input(error.to_string())
    }
}
