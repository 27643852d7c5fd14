//! Holds the bytes of every instruction against what an assembler makes of its text.

use crate::blame::{self, Difference};
use crate::ingredients::without_prelude;
use crate::samples::{Sample, assembly_samples, pseudo_samples, samples};
use crate::tools::{self, Result, Tool};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use tablesmith_backend::tables::{Opcode, Tables};
use tablesmith_backend::{Target, assembly};

const RIGHT: &str = "what the assembler makes";

/// Bytes, and the offset, type and addend of each relocation.
pub type Encoding = (Vec<u8>, Vec<(u32, u32, i64)>);

#[derive(Default)]
pub(crate) struct Comparison {
    pub agreed: usize,
    /// Samples that the assembler refuses for a good reason: a symbol may need another instruction beside it, and an
    /// instruction that only assembly has may need that too, or an extension.
    pub unchecked: usize,
    pub differing: BTreeSet<Opcode>,
    pub faults: Vec<String>,
}

/// The assembly text, and the line on which each sample starts.
fn listing(target: &Tables, samples: &[&str]) -> (String, Vec<usize>) {
    let mut text: String = crate::features::preamble(target).iter().map(|line| format!("{line}\n")).collect();
    let mut starts = Vec::new();
    let mut line = text.lines().count() + 1;
    for (index, &sample) in samples.iter().enumerate() {
        let mut lines = sample.to_owned();
        // Some short forms are chosen for a plain label only, so a distance gets a name.
        if let Some(distance) =
            sample.split([' ', '\t', '\n', ',']).find(|word| word.starts_with(".+") || word.starts_with(".-"))
        {
            lines = format!(".set .Lto{index}, {distance}\n{}", lines.replace(distance, &format!(".Lto{index}")));
        }
        _ = writeln!(text, "sample_{index}:\n{lines}");
        starts.push(line);
        line += 2 + lines.matches('\n').count();
    }
    (text + &format!("sample_{}:\n", samples.len()), starts)
}

/// The assembler's encoding of each text, or its complaint. Its files go in `folder`.
pub fn assemble(target: &Tables, samples: &[&str], assembler: &Tool, folder: &Path) -> Result<Vec<Result<Encoding>>> {
    let (text, starts) = listing(target, samples);
    let object = folder.join("samples.o");
    let Err(said) = assembler.make(&[&tools::write(folder.join("samples.s"), text)?], &object)? else {
        let encodings =
            std::fs::read(object).ok().and_then(|elf| cut_up(&elf)).filter(|all| all.len() == samples.len());
        return Ok(encodings
            .ok_or("the assembler made no ELF object with the samples' labels")?
            .into_iter()
            .map(Ok)
            .collect());
    };
    let complaint = |line: &str| {
        let (number, rest) = line.split_once("samples.s:")?.1.split_once(':')?;
        let number: usize = number.parse().ok()?;
        // Assemblers differ on the case of the first letter.
        let (_, message) = rest.split_once("rror: ")?;
        Some((starts.partition_point(|&start| start <= number).checked_sub(1)?, message.to_owned()))
    };
    let refused: BTreeMap<_, _> = said.lines().filter_map(complaint).collect();
    if refused.is_empty() {
        return Err(said);
    }
    // An assembler that complains writes no object, so the rest goes in again.
    let accepted: Vec<_> =
        (0..samples.len()).filter(|index| !refused.contains_key(index)).map(|index| samples[index]).collect();
    let mut rest = assemble(target, &accepted, assembler, folder)?.into_iter();
    Ok((0..samples.len()).filter_map(|index| refused.get(&index).cloned().map(Err).or_else(|| rest.next())).collect())
}

/// What lies between each two labels of an object.
fn cut_up(elf: &[u8]) -> Option<Vec<Encoding>> {
    let file = object::File::parse(elf).ok()?;
    let text = file.section_by_name(".text")?;
    let labels = file.symbols().filter(|symbol| symbol.name().is_ok_and(|name| name.starts_with("sample_")));
    let mut starts: Vec<_> = labels.map(|symbol| symbol.address() as usize).collect();
    starts.sort_unstable();
    let bytes = text.data().ok()?;
    let encodings = starts.windows(2).map(|span| Some((bytes.get(span[0]..span[1])?.to_vec(), Vec::new())));
    let mut encodings: Vec<Encoding> = encodings.collect::<Option<_>>()?;
    for (offset, relocation) in text.relocations() {
        let index = starts.partition_point(|&start| start <= offset as usize).checked_sub(1)?;
        if let (Some((_, list)), RelocationFlags::Elf { r_type }) = (encodings.get_mut(index), relocation.flags()) {
            list.push((
                offset as u32 - starts[index] as u32,
                r_type.0,
                if relocation.has_implicit_addend() { 0 } else { relocation.addend() },
            ));
        }
    }
    Some(encodings)
}

pub fn show((bytes, relocations): &Encoding) -> String {
    let relocation = |(offset, kind, addend): &(u32, u32, i64)| format!("(relocation {kind} at {offset}, {addend:+})");
    bytes
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .chain(relocations.iter().map(relocation))
        .collect::<Vec<_>>()
        .join(" ")
}

/// What our own assembler makes of a sample's text. Where several instructions have that text, it chooses among them.
fn reassemble(target: &'static Target, sample: &Sample) -> Option<Encoding> {
    let (text, _) = listing(&target.tables, &[&sample.text]);
    let object = assembly::assemble(target, "sample.s", &text, &assembly::Options::default()).ok()?;
    cut_up(&object.bytes)?.pop()
}

/// A pseudo-instruction has the bytes that our own assembler makes of its text.
fn pseudo_instructions(target: &'static Target) -> impl Iterator<Item = Sample> {
    pseudo_samples(&target.tables).into_iter().filter_map(move |sample| {
        let (bytes, relocations) = reassemble(target, &sample)?;
        Some(Sample { bytes, relocations, ..sample })
    })
}

/// A message for each prefix whose word, as a statement, is another byte to the assembler.
fn wrong_prefixes(target: &Tables, assembler: &Tool, folder: &Path) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for &(word, line) in target.examples.origins.prefixes {
        let mut prefixes = target.machine.language.prefixes.iter();
        let Some(prefix) = prefixes.find(|prefix| prefix.words.first() == Some(&word)) else { continue };
        if let [Ok((bytes, _))] = &assemble(target, &[word], assembler, folder)?[..]
            && let [byte] = bytes[..]
            && byte != prefix.byte
        {
            let head = format!("error: {}: prefix `{word}` is not {RIGHT}", without_prelude(line));
            faults.push(format!("{head}\nexpected: {byte:02x}\n  actual: {:02x}", prefix.byte));
        }
    }
    Ok(faults)
}

/// Compares samples of every instruction. Its files go in `folder`.
pub(crate) fn compare(whole: &'static Target, assembler: &Tool, folder: &Path) -> Result<Comparison> {
    let target = &whole.tables;
    let mut faults = wrong_prefixes(target, assembler, folder)?;
    let mut samples = samples(target)?;
    samples.extend(assembly_samples(target));
    samples.extend(pseudo_instructions(whole));
    let texts: Vec<_> = samples.iter().map(|sample| &*sample.text).collect();
    let mut comparison = Comparison::default();
    let mut agreeing = BTreeSet::new();
    let mut differences = Vec::new();
    for (sample, reference) in samples.iter().zip(assemble(target, &texts, assembler, folder)?) {
        let opcode = sample.opcode;
        if comparison.differing.contains(&opcode) {
            continue;
        }
        let ours = (sample.bytes.clone(), sample.relocations.clone());
        let is_compiled = usize::from(opcode.0) < target.examples.matched;
        let expected = match reference {
            Ok(theirs) if theirs == ours || !is_compiled && reassemble(whole, sample).as_ref() == Some(&theirs) => {
                comparison.agreed += 1;
                agreeing.insert(opcode);
                continue;
            }
            Err(_) if !sample.relocations.is_empty() || !is_compiled => {
                comparison.unchecked += 1;
                continue;
            }
            // A word that only modifies the next instruction is dropped where there is none.
            Ok((bytes, _)) if bytes.is_empty() && !is_compiled => {
                comparison.unchecked += 1;
                continue;
            }
            Ok(theirs) => show(&theirs),
            Err(complaint) => format!("no encoding: {complaint}"),
        };
        let text = sample.text.replace(['\t', '\n'], " ");
        let what = format!("    text: {text}\nexpected: {expected}\n  actual: {}", show(&ours));
        differences.push(Difference {
            opcode,
            title: format!("instruction `{}`", target.instruction(opcode).name),
            what,
        });
        comparison.differing.insert(opcode);
    }
    let agreeing: Vec<_> = agreeing.difference(&comparison.differing).copied().collect();
    faults.extend(blame::of_instructions(target, &differences, &agreeing, RIGHT));
    Ok(Comparison { faults, ..comparison })
}
