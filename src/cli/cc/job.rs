//! One program that clang's driver would run.

use super::response;
use super::words::{self, Argument};
use crate::cli::failure::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use tablesmith_backend::FileType;

/// The options of `clang -cc1` whose value is the next word, and either matters here or may look like an option.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "-o", "-x", "-mllvm", "-target-cpu", "-target-feature", "-target-abi", "-mfloat-abi", "-mrelocation-model",
    "-mthread-model", "-mlimit-float-precision", "-msmall-data-limit", "-meabi", "-exception-model",
    "-stack-usage-file", "-split-dwarf-file", "-split-dwarf-output", "-main-file-name", "-dumpdir", "-dependency-file",
    "-MT", "-D", "-U", "-I", "-filetype", "--defsym",
];

/// How those of its actions start that make no code. `-Xclang` can put one after the driver's, and the last counts.
const OTHER_ACTIONS: [&str; 5] = ["-emit-llvm", "-emit-pch", "-ast-print", "-ast-dump", "-fsyntax-only"];

#[derive(Clone)]
pub(super) struct Job {
    pub program: OsString,
    pub words: Vec<OsString>,
}

impl Job {
    /// Reads a line of `clang -###` from the start of `text`, if it is a job. A word may hold line breaks.
    pub fn read(text: &mut &[u8]) -> Option<Self> {
        let mut all = Vec::new();
        let mut rest = *text;
        while let Some(after_quote) = rest.strip_prefix(b" \"") {
            let mut bytes = after_quote.iter();
            let mut word = Vec::new();
            loop {
                match *bytes.next()? {
                    b'"' => break,
                    b'\\' => word.push(*bytes.next()?),
                    byte => word.push(byte),
                }
            }
            all.push(words::from_bytes(word));
            rest = bytes.as_slice();
        }
        let (program, words) = all.split_first()?;
        *text = rest.strip_prefix(b"\n").unwrap_or(rest);
        Some(Self { program: program.clone(), words: words.to_vec() })
    }

    /// Whether it is clang's own compiler or assembler.
    pub fn is_clang(&self) -> bool {
        self.words.first().is_some_and(|word| word == "-cc1" || word == "-cc1as")
    }

    /// Whether it is clang's own assembler, making an object.
    pub fn assembles(&self) -> bool {
        self.words.first().is_some_and(|word| word == "-cc1as") && self.has("-filetype obj")
    }

    pub fn arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        Argument::all(&self.words, TAKE_A_VALUE)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments().any(|argument| argument.text() == flag)
    }

    pub fn values(&self, option: &str) -> impl Iterator<Item = &OsString> {
        self.arguments().filter(move |argument| argument.name() == option).filter_map(Argument::value)
    }

    pub fn path(&self, option: &str) -> Option<&Path> {
        self.values(option).last().map(Path::new)
    }

    /// The folders in which `.include` and `.incbin` look.
    pub fn include_dirs(&self) -> Vec<PathBuf> {
        let folder = |argument: Argument<'_>| match argument.name().to_str()?.strip_prefix("-I")? {
            "" => argument.value().map(PathBuf::from),
            joined => Some(joined.into()),
        };
        self.arguments().filter_map(folder).collect()
    }

    /// What a compiler or an assembler reads.
    pub fn input(&self) -> &Path {
        Path::new(self.words.last().unwrap_or(&self.program))
    }

    /// What LLVM's backend would write in this job, if it would run.
    pub fn code(&self) -> Option<FileType> {
        let mut code = None;
        for argument in self.arguments().filter(|_| self.words[0] == "-cc1") {
            let text = argument.text();
            match &*text {
                "-emit-obj" => code = Some(FileType::Object),
                "-S" => code = Some(FileType::Assembly),
                _ if OTHER_ACTIONS.iter().any(|start| text.starts_with(start)) && !text.ends_with("uselists") => {
                    code = None;
                }
                _ => {}
            }
        }
        code
    }

    /// The same compiler's job, which stops at the IR and writes that to `path`.
    pub fn front_half(&self, path: &Path) -> Self {
        let mut words = Vec::new();
        for argument in self.arguments() {
            match argument.name().to_str() {
                Some("-emit-obj" | "-S") => words.push("-emit-llvm".into()),
                Some("-o") => words.extend(["-o".into(), path.into()]),
                _ => words.extend_from_slice(argument.0),
            }
        }
        Self { program: self.program.clone(), words }
    }

    /// `folder` is for a response file.
    pub fn command(&self, folder: &Path) -> Result<Command> {
        response::command(&self.program, &self.words, folder)
    }

    /// The line that `clang -v` prints, from which build systems learn the folders and libraries.
    pub fn line(&self) -> String {
        let mut line = [b" ", &*words::quoted(&self.program)].concat();
        for word in &self.words {
            let bytes = word.as_encoded_bytes();
            let is_plain = !bytes.iter().any(|byte| b" \"\\$".contains(byte));
            line.push(b' ');
            line.extend(if is_plain { bytes.to_vec() } else { words::quoted(word) });
        }
        String::from_utf8_lossy(&line).into_owned()
    }
}
