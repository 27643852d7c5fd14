//! `cc`: clang's command line, with our code generator between its front end and its linker.

use super::failure::{Failure, Result};
use super::files;
use super::targets::{Targets, choose_target};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tablesmith_backend::{FileType, Input, Options, Target};

#[derive(clap::Args)]
pub(super) struct Cc {
    /// As for clang, and `--target NAME` and `--verify`. `TABLESMITH_CLANG` names the clang to run
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// The options whose value is the next argument.
#[rustfmt::skip]
const TAKE_A_VALUE: [&str; 29] = [
    "-I", "-D", "-U", "-L", "-l", "-B", "-T", "-u", "-z", "-e", "-MF", "-MT", "-MQ", "-MJ", "-include", "-imacros",
    "-isystem", "-iquote", "-idirafter", "-isysroot", "-iprefix", "--sysroot", "-Xlinker", "-Xclang", "-Xassembler",
    "-Xpreprocessor", "-mllvm", "--param", "-resource-dir",
];
/// With any of these no code is made.
const MAKE_NO_CODE: [&str; 7] = ["-E", "-M", "-MM", "-fsyntax-only", "-###", "-emit-llvm", "--analyze"];
/// The extensions of the files that clang turns into IR.
const SOURCES: [&str; 9] = ["c", "i", "cc", "cp", "cpp", "cxx", "C", "ii", "ll"];

/// An argument that goes on to clang.
enum Item {
    Flag(OsString),
    /// With its language, if `-x` gives one.
    Source(PathBuf, Option<OsString>),
    /// An object, a library or assembly, which is clang's to deal with.
    Other(OsString, Option<OsString>),
}

/// A command line, with what is ours taken out of it.
#[derive(Default)]
struct Call {
    items: Vec<Item>,
    output: Option<PathBuf>,
    target: Option<String>,
    options: Options,
}

impl Call {
    fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let mut call = Self::default();
        let mut arguments = arguments.into_iter();
        let mut language = None::<OsString>;
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy().into_owned();
            let mut value = |joined: &str| match joined {
                "" => arguments.next().ok_or_else(|| Failure::Usage(format!("`{text}` needs a value"))),
                _ => Ok(joined.into()),
            };
            match &*text {
                "--verify" => call.options.verify = true,
                "--target" | "-target" => call.target = Some(value("")?.to_string_lossy().into_owned()),
                _ if let Some(name) = text.strip_prefix("--target=") => call.target = Some(name.to_owned()),
                _ if let Some(path) = text.strip_prefix("-o") => call.output = Some(value(path)?.into()),
                _ if let Some(name) = text.strip_prefix("-x") => {
                    language = Some(value(name)?).filter(|name| name != "none")
                }
                _ if TAKE_A_VALUE.contains(&&*text) => call.items.extend([argument, value("")?].map(Item::Flag)),
                _ if text.starts_with(['-', '@']) && text != "-" => call.items.push(Item::Flag(argument)),
                _ => {
                    let by_name = Path::new(&argument)
                        .extension()
                        .and_then(OsStr::to_str)
                        .is_some_and(|extension| SOURCES.contains(&extension));
                    let is_source =
                        language.as_ref().map_or(by_name, |name| name == "c" || name == "c++" || name == "ir");
                    call.items.push(if is_source {
                        Item::Source(argument.into(), language.clone())
                    } else {
                        Item::Other(argument, language.clone())
                    });
                }
            }
        }
        Ok(call)
    }

    fn flags(&self) -> impl Iterator<Item = &OsString> {
        self.items.iter().filter_map(|item| if let Item::Flag(flag) = item { Some(flag) } else { None })
    }

    fn has(&self, wanted: &[&str]) -> bool {
        self.flags().any(|flag| wanted.iter().any(|each| flag == each))
    }

    /// clang, set up for the target. Each run gets all the flags, so it is told not to mind those that it cannot use.
    fn clang(&self, target: &Target) -> Command {
        let mut command = Command::new(std::env::var_os("TABLESMITH_CLANG").unwrap_or("clang-22".into()));
        let triple = self.target.as_deref().filter(|name| *name != target.name()).unwrap_or(target.triple());
        if self.target.is_some() || !target.is_host() {
            command.arg(format!("--target={triple}"));
        }
        command.arg("-Qunused-arguments").args(target.clang_flags());
        command
    }

    /// Compiles one source. `product` is what a dependency file says is made from it.
    fn compile(&self, target: &Target, source: &Path, language: Option<&OsString>, product: &Path) -> Result<Vec<u8>> {
        let mut command = self.clang(target);
        command.args(self.flags().filter(|flag| *flag != "-c"));
        if self.has(&["-MD", "-MMD"]) {
            let lacks = |prefixes: &[&str]| {
                !self.flags().any(|flag| prefixes.iter().any(|prefix| flag.to_string_lossy().starts_with(prefix)))
            };
            // clang would name both after its own output, which is a pipe.
            if lacks(&["-MF"]) {
                command.arg("-MF").arg(product.with_extension("d"));
            }
            if lacks(&["-MT", "-MQ"]) {
                command.arg("-MQ").arg(product);
            }
        }
        if let Some(language) = language {
            command.arg("-x").arg(language);
        }
        command.arg(source).args(["-S", "-emit-llvm", "-fno-lto", "-o", "-"]);
        let ir = run(command.stdout(Stdio::piped()))?;
        let name = format!("{} (as LLVM IR)", files::name(source));
        let output = Input::new(&name, &ir)?.compile(target, &self.options)?;
        files::warn(&output.warnings);
        Ok(output.bytes)
    }
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let missing = |error| {
        Failure::input(format!("cannot run clang: {error}\nhelp: install clang 22, or name it in `TABLESMITH_CLANG`"))
    };
    let output = command.spawn().and_then(std::process::Child::wait_with_output).map_err(missing)?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Failure::Status(output.status.code().unwrap_or(1) as u8))
    }
}

impl Cc {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let mut call = Call::parse(self.arguments)?;
        let target = choose_target(targets, call.target.as_deref())?;
        let makes_code = !call.has(&MAKE_NO_CODE);
        let stops = call.has(&["-c", "-S"]);
        let is_text = call.has(&["-S"]);
        call.options.file_type = if is_text { FileType::Assembly } else { FileType::Object };
        call.options.reserved_registers =
            call.flags().filter_map(|flag| Some(flag.to_str()?.strip_prefix("-ffixed-")?.to_owned())).collect();
        let inputs = call.items.iter().filter(|item| !matches!(item, Item::Flag(_))).count();
        if makes_code && stops && inputs > 1 && call.output.is_some() {
            return Err(Failure::Usage("`-o` cannot name the outputs of several sources".to_owned()));
        }
        let folder =
            tempfile::tempdir().map_err(|error| Failure::input(format!("cannot make a temporary folder: {error}")))?;
        // One last run of clang links, and deals with whatever is no source.
        let mut rest = call.clang(target);
        let mut has_work = !(makes_code && stops && inputs > 0);
        let input = |path: &OsStr, language: &Option<OsString>| {
            ["-x".into(), language.clone().unwrap_or("none".into()), path.to_owned()]
        };
        for (index, item) in call.items.iter().enumerate() {
            match item {
                Item::Flag(flag) => _ = rest.arg(flag),
                Item::Other(path, language) => {
                    rest.args(input(path, language));
                    has_work = true;
                }
                Item::Source(path, language) if !makes_code => _ = rest.args(input(path.as_os_str(), language)),
                Item::Source(path, language) => {
                    let own =
                        Path::new(path.file_name().unwrap_or_default()).with_extension(if is_text { "s" } else { "o" });
                    let product = call.output.clone().unwrap_or(own);
                    let file = if stops { product.clone() } else { folder.path().join(format!("{index}.o")) };
                    files::write(&file, call.compile(target, path, language.as_ref(), &product)?)?;
                    if !stops {
                        rest.args(input(file.as_os_str(), &None));
                    }
                }
            }
        }
        if let Some(path) = &call.output {
            rest.arg("-o").arg(path);
        }
        if has_work { run(&mut rest).map(drop) } else { Ok(()) }
    }
}
