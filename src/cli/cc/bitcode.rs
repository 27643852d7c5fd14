//! Finds bitcode among a linker's inputs, of which the linker would make code with LLVM's backend.

use super::job::Job;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

/// The bytes before each member of an archive, and where they have its name and its size.
const MEMBER_HEADER: usize = 60;
const NAME_FIELD: std::ops::Range<usize> = 0..16;
const SIZE_FIELD: std::ops::Range<usize> = 48..58;

/// The first object or library of a link that holds bitcode.
pub(super) fn find(link: &Job) -> Option<PathBuf> {
    let output = link.path("-o");
    let joined = |start: &'static str| link.words.iter().filter_map(move |word| word.to_str()?.strip_prefix(start));
    let is_static = link.has("-static");
    let library = |name: &str| {
        let names = match name.strip_prefix(':') {
            Some(file) => vec![file.to_owned()],
            None if is_static => vec![format!("lib{name}.a")],
            None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        };
        let paths = joined("-L").flat_map(|folder| names.iter().map(move |name| Path::new(folder).join(name)));
        paths.into_iter().find(|path| path.exists())
    };
    let files = link.words.iter().map(PathBuf::from).filter(|path| Some(&**path) != output);
    // The linker reports what cannot be read.
    files.chain(joined("-l").filter_map(library)).find(|path| path.is_file() && holds_bitcode(path).unwrap_or(false))
}

fn is_bitcode(start: &[u8]) -> bool {
    matches!(start, [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..])
}

fn start_of(file: &mut impl Read) -> io::Result<[u8; 8]> {
    let mut start = [0; 8];
    file.read_exact(&mut start).map(|()| start)
}

fn holds_bitcode(path: &Path) -> io::Result<bool> {
    let mut file = BufReader::new(File::open(path)?);
    let start = start_of(&mut file)?;
    let is_thin = &start == b"!<thin>\n";
    if !is_thin && &start != b"!<arch>\n" {
        return Ok(is_bitcode(&start));
    }
    let mut header = [0; MEMBER_HEADER];
    while file.read_exact(&mut header).is_ok() {
        let size = String::from_utf8_lossy(&header[SIZE_FIELD]).trim().parse::<u64>().map_err(io::Error::other)?;
        let mut member = file.by_ref().take(size);
        let mut bytes = Vec::new();
        // A thin archive has only an index, and this list of the files that are its members.
        if is_thin && header[NAME_FIELD].starts_with(b"// ") {
            member.read_to_end(&mut bytes)?;
            let names = String::from_utf8_lossy(&bytes);
            let folder = path.parent().unwrap_or(path);
            let starts = names.split("/\n").map(|name| start_of(&mut File::open(folder.join(name))?));
            return Ok(starts.flatten().any(|start| is_bitcode(&start)));
        }
        member.take(start.len() as u64).read_to_end(&mut bytes)?;
        if is_bitcode(&bytes) {
            return Ok(true);
        }
        file.seek_relative(size.next_multiple_of(2) as i64 - bytes.len() as i64)?;
    }
    Ok(false)
}
