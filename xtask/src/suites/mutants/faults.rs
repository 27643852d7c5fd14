//! The places in a description where one small fault can be planted.

use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::Result;
use fastrand::Rng;
use regex_lite::Regex;

use crate::platform::Platform;
use crate::sources::files;
use crate::suites::proofs::description;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    SwappedOperands,
    OpcodeBit,
    Extension,
    Slot,
    Number,
    Operation,
}

#[derive(Clone)]
pub struct Fault {
    pub platform: &'static Platform,
    pub kind: Kind,
    pub file: PathBuf,
    span: Range<usize>,
    replacement: String,
}

const OPPOSITES: [[&str; 2]; 3] = [["sext", "zext"], ["SignAbove", "ZeroAbove"], ["SignExtends", "ZeroExtends"]];

/// Operations of trees and of transforms that are easily taken for each other.
#[rustfmt::skip]
const LOOK_ALIKES: &[[&str; 2]] = &[
    ["add", "sub"], ["and", "or"], ["lshr", "ashr"], ["rotl", "rotr"], ["fshl", "fshr"], ["ctlz", "cttz"],
    ["smin", "umin"], ["smax", "umax"], ["smulh", "umulh"], ["sdiv", "udiv"], ["fptosi", "fptoui"], ["sitofp", "uitofp"],
    ["icmp_eq", "icmp_ne"], ["icmp_slt", "icmp_sle"], ["icmp_sgt", "icmp_ugt"], ["icmp_ult", "icmp_ule"], ["fneg", "fabs"],
    ["+", "-"], ["<<", ">>"], ["&", "|"], ["leading_zeros", "trailing_zeros"],
];

/// Every fault of a target's description. Each literal has one, in a bit that is drawn.
pub fn all(platform: &'static Platform, rng: &mut Rng) -> Result<Vec<Fault>> {
    let sites = [
        (Kind::SwappedOperands, r"\([A-Z]\w* (?:[\w$]+, )*?(\$\w+, \$\w+)[,)]"),
        (Kind::OpcodeBit, r"\b(0b[01]+|0x[0-9a-fA-F]+)\b"),
        (Kind::Extension, r"\b([sz]ext|(?:Sign|Zero)(?:Above|Extends))\b"),
        (Kind::Slot, r"(?:\(saved \w+, |\(frame_set |CCAssignToStack<|ListField<|FixedSpillSlot<\w+, )(-?\d+)"),
    ];
    at_sites(platform, &sites, rng, |text| std::iter::once(0..text.len()).collect())
}

/// Every fault of its patterns, and of the transforms that those and its macros apply.
pub fn of_patterns(platform: &'static Platform, rng: &mut Rng) -> Result<Vec<Fault>> {
    let sites = [
        (Kind::SwappedOperands, r"[ (](\$\w+, \$\w+)[,)]"),
        (Kind::Number, r"[ (<-](0x[0-9a-f]+|\d+)\b"),
        (Kind::Extension, r"\(([sz]ext) "),
        (Kind::Operation, r"\((\w+) "),
        (Kind::Operation, r" (\+|-|<<|>>|&|\|) "),
        (Kind::Operation, r"\.(\w+)\("),
    ];
    // Frame steps and probes apply transforms too, and are no patterns.
    let has_patterns = |file: &PathBuf| !file.ends_with("frame.td") && !file.ends_with("probes.td");
    let texts = files(&description(platform), ".td")?.into_iter().filter(has_patterns).map(fs::read_to_string);
    let whole = texts.collect::<Result<String, _>>()?;
    let pattern = Regex::new(r"\bPat<[^;]*")?;
    let transform = Regex::new(r"def (\w+)\s*: Transform<(\[\{(?s:.*?)\}\])")?;
    // Encodings apply transforms too, under new names for their operands. No proof covers those.
    let is_applied = |name: &str| {
        let ends = Regex::new(&format!(r"\({name} \$\w+\)(.)")).expect("a name is no operator");
        ends.captures_iter(&whole).any(|found| matches!(&found[1], ")" | ","))
    };
    at_sites(platform, &sites, rng, |text| {
        let applied = transform.captures_iter(text).filter(|found| is_applied(&found[1]));
        pattern.find_iter(text).chain(applied.filter_map(|found| found.get(2))).map(|found| found.range()).collect()
    })
}

/// A fault for each site that lies in a range which `ranges` gives for its file.
fn at_sites(
    platform: &'static Platform,
    sites: &[(Kind, &str)],
    rng: &mut Rng,
    ranges: impl Fn(&str) -> Vec<Range<usize>>,
) -> Result<Vec<Fault>> {
    let mut faults = Vec::new();
    for file in files(&description(platform), ".td")? {
        // These are the inputs of `conform`'s probes, on which no tool's behaviour depends.
        if file.ends_with("probes.td") {
            continue;
        }
        let text = fs::read_to_string(&file)?;
        let ranges = ranges(&text);
        for &(kind, site) in sites {
            for found in Regex::new(site)?.captures_iter(&text).filter_map(|captures| captures.get(1)) {
                let line = text[..found.start()].rsplit('\n').next().unwrap_or_default();
                let span = found.range();
                let replacement = replace(kind, found.as_str(), rng)?;
                let is_within = ranges.iter().any(|range| range.contains(&span.start));
                if is_within && !line.contains("//") && !replacement.is_empty() && replacement != found.as_str() {
                    faults.push(Fault { platform, kind, file: file.clone(), span, replacement });
                }
            }
        }
    }
    Ok(faults)
}

/// The other word of the pair that has this one, or nothing.
fn partner(pairs: &[[&str; 2]], text: &str) -> String {
    pairs.iter().filter(|pair| pair.contains(&text)).flatten().filter(|&&word| word != text).copied().collect()
}

fn replace(kind: Kind, text: &str, rng: &mut Rng) -> Result<String> {
    Ok(match kind {
        Kind::SwappedOperands => text.rsplit(", ").collect::<Vec<_>>().join(", "),
        Kind::OpcodeBit => {
            let digits = text.len() - 2;
            let bits_each = if text.starts_with("0b") { 1 } else { 4 };
            let value = u128::from_str_radix(&text[2..], 1 << bits_each)? ^ 1 << rng.usize(..digits * bits_each);
            if bits_each == 1 { format!("0b{value:0digits$b}") } else { format!("0x{value:0digits$x}") }
        }
        Kind::Extension => partner(&OPPOSITES, text),
        Kind::Operation => partner(LOOK_ALIKES, text),
        Kind::Number if text.starts_with("0x") => replace(Kind::OpcodeBit, text, rng)?,
        Kind::Number => {
            let value: u128 = text.parse()?;
            (value ^ 1 << rng.u32(..=value.max(1).ilog2())).to_string()
        }
        Kind::Slot => (text.parse::<i64>()? + 8).to_string(),
    })
}

impl Fault {
    pub fn file_name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Plants it in a copy of its description.
    pub fn plant(&self, copy: &Path) -> Result<()> {
        let mut text = fs::read_to_string(&self.file)?;
        text.replace_range(self.span.clone(), &self.replacement);
        Ok(fs::write(copy.join(self.file_name()), text)?)
    }

    /// The lines from the start of the record, the class, the `defvar` or the loop that it is in, down to its own.
    pub fn lines(&self) -> Result<RangeInclusive<usize>> {
        let text = fs::read_to_string(&self.file)?;
        let before: Vec<_> = text[..self.span.end].lines().collect();
        let keyword = Regex::new(r"^\s*(?:.* in |.* then )?(def|defm|defvar|class|multiclass|foreach)\b")?;
        let is_start = |&index: &usize| {
            let has_ended = before[index..].iter().any(|line| line.ends_with(';'));
            keyword.captures(before[index]).is_some_and(|found| &found[1] != "defvar" || !has_ended)
        };
        Ok((0..before.len()).rfind(is_start).map_or(1, |index| index + 1)..=before.len())
    }

    /// What stands before it, since the last `;`.
    pub fn text_before(&self) -> Result<String> {
        let text = fs::read_to_string(&self.file)?;
        Ok(text[..self.span.start].rsplit(';').next().unwrap_or_default().to_owned())
    }

    fn line(&self, number: usize) -> Result<String> {
        Ok(fs::read_to_string(&self.file)?.lines().nth(number - 1).unwrap_or_default().to_owned())
    }

    pub fn is_in_pattern(&self) -> Result<bool> {
        Ok(self.line(*self.lines()?.start())?.contains("def : Pat<"))
    }

    /// Whether it is in what is read but never written: bits that are not looked at, other encodings, and the lengths of
    /// instructions that are not described. The suite `listings` holds those against another disassembler.
    pub fn is_for_listings(&self) -> Result<bool> {
        let before = self.text_before()?;
        let statement = before.lines().next_back().unwrap_or_default();
        Ok(self.file_name() == "opaque.td" || ["Ignored =", "OtherEncodings ="].iter().any(|it| statement.contains(it)))
    }

    /// What the line of each item of `conform` has that a faulty pattern or transform may be in.
    pub fn user(&self) -> Result<String> {
        let first = *self.lines()?.start();
        Ok(if self.is_in_pattern()? { format!("{}:{first}", self.file_name()) } else { ": pattern ".to_owned() })
    }

    pub fn describe(&self) -> Result<String> {
        let text = fs::read_to_string(&self.file)?;
        let line = *self.lines()?.end();
        let target = self.platform.name;
        let file = self.file_name();
        let old = &text[self.span.clone()];
        Ok(format!("{target}/{file}:{line}: `{old}` to `{}`", self.replacement))
    }
}
