//! Response files, which hold arguments as GCC and clang read them.

use super::words;
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Longer command lines go in a response file. Linux allows at least twice this, with the environment.
const LONGEST_COMMAND: usize = 64 << 10;

/// Replaces each `@FILE` by the words in that file. It stays as it is if there is no such file.
pub(super) fn expand(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    expand_into(&mut expanded, arguments, &mut Vec::new())?;
    Ok(expanded)
}

fn expand_into(expanded: &mut Vec<OsString>, arguments: Vec<OsString>, open: &mut Vec<PathBuf>) -> Result {
    for argument in arguments {
        let name = argument.as_encoded_bytes().strip_prefix(b"@").map(|name| words::from_bytes(name.to_vec()));
        let Some(path) = name.map(PathBuf::from).filter(|path| path.exists()) else {
            expanded.push(argument);
            continue;
        };
        if open.contains(&path) {
            return Err(Failure::input(format!("the response file `{}` includes itself", path.display())));
        }
        let inner = split(&without_mark(&files::read(&path)?));
        open.push(path);
        expand_into(expanded, inner, open)?;
        open.pop();
    }
    Ok(())
}

/// The text after a byte order mark, as UTF-8.
fn without_mark(bytes: &[u8]) -> Vec<u8> {
    let decode = |text: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = text.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16_lossy(&units).into_bytes()
    };
    match bytes {
        [0xff, 0xfe, text @ ..] => decode(text, u16::from_le_bytes),
        [0xfe, 0xff, text @ ..] => decode(text, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, text @ ..] | text => text.to_vec(),
    }
}

/// White space ends a word, outside quotes of either kind. A backslash takes the next byte as it is, anywhere.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut all = Vec::new();
    let mut word = None::<Vec<u8>>;
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                word.get_or_insert_default();
                quote = Some(byte);
            }
            b' ' | b'\t' | b'\r' | b'\n' if quote.is_none() => all.extend(word.take().map(words::from_bytes)),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    all.extend(word.map(words::from_bytes));
    all
}

/// A command, whose arguments are in a response file in `folder` if they are too long for the system.
pub(super) fn command(program: &OsString, arguments: &[OsString], folder: &Path) -> Result<Command> {
    let mut command = Command::new(program);
    if arguments.iter().map(|argument| argument.len() + 1).sum::<usize>() <= LONGEST_COMMAND {
        command.args(arguments);
        return Ok(command);
    }
    let path = folder.join("arguments");
    files::write(&path, arguments.iter().map(words::quoted).collect::<Vec<_>>().join(&b'\n'))?;
    let mut mention = OsString::from("@");
    mention.push(path);
    command.arg(mention);
    Ok(command)
}
