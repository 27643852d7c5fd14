//! The flags of `clang -cc1` that reach LLVM's backend without passing through the IR, and what becomes of each.
//!
//! They are the settings from which clang makes LLVM's `TargetOptions`, and `-mllvm`. All other flags have done
//! their work once the IR is written. In a pattern, `*` stands for any text. `docs/limits.md` has the same lists.

use super::job::Job;
use tablesmith_backend::{FileType, Options, RelocationModel};

type Setter = fn(&mut Options);

const HONOURED: &[(&str, Setter)] = &[
    ("-ffunction-sections", |options| options.function_sections = true),
    ("-fdata-sections", |options| options.data_sections = true),
    ("-fno-unique-section-names", |options| options.plain_section_names = true),
    ("-fno-zero-initialized-in-bss", |options| options.zeros_in_data = true),
    ("-mrelocation-model static", |options| options.relocation_model = RelocationModel::Static),
    ("-mrelocation-model pic", |options| options.relocation_model = RelocationModel::Pic),
    ("-stack-usage-file *", |options| options.measure_frames = true),
];

/// These bear on neither what the code does nor where it may be put, or they ask for what we do anyway.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    // Speed and size.
    "-O*", "-falign-loops=*", "-fsplit-machine-functions", "-fpartition-static-data-sections", "-mrelax-all",
    "-msmall-data-limit *", "-fveclib=*", "-faddrsig", "--crel", "-mllvm -*small-data-threshold*", "-mllvm -*machine-*",
    "-mllvm -*global-merge*", "-mllvm -*-isel*", "-mllvm -*misched*", "-mllvm -regalloc*", "-mllvm -*packetizer*",
    "-mllvm -*-align-branch*", "-mllvm -*-branches-within-*", "-mllvm -*-pad-max-prefix-size*", "-mllvm -*tail-merge*",
    "-mllvm -*tail-dup*",
    // Licences that need not be used.
    "-ffp-contract=*", "-mlimit-float-precision *", "-mthread-model *", "-fbinutils-version=*", "-mmapsyms=implicit",
    // What holds anyway.
    "-mnoexecstack", "-massembler-*", "-exception-model=dwarf", "-exception-model dwarf", "-fbasic-block-sections=none",
    "-mtls-size=12", "-mtls-size=24", "-mcmodel=small", "-mllvm -*-add-build-attributes",
    // Ways that work together.
    "-enable-tlsdesc",
    // The form of debug data, and of assembly.
    "-split-dwarf-*", "-*compress-debug-sections*", "-gdwarf64", "-gstrict-dwarf", "-debugger-tuning=*",
    "-gcall-site-info", "-fno-dwarf-directory-asm", "-mllvm -generate-arange-section", "-mllvm -generate-type-units",
    "-mllvm -*dwarf*", "-msave-temp-labels", "-fverbose-asm", "-fno-verbose-asm", "-no-integrated-as",
    "-mllvm -*-asm-syntax=att",
    // The optimiser's, which has run.
    "-mllvm -*inlin*", "-mllvm -*unroll*", "-mllvm -*vector*", "-mllvm -*interleave*", "-mllvm -*loop-*",
    "-mllvm -*slp*", "-mllvm -*gvn*", "-mllvm -*licm*", "-mllvm -*unswitch*", "-mllvm -*instcombine*",
    "-mllvm -*simplifycfg*", "-mllvm -*jump-thread*", "-mllvm -*attributor*", "-mllvm -*polly*", "-mllvm -*san-*",
    "-mllvm -sanitizer-*", "-mllvm -*pgo*", "-mllvm -*prof*", "-mllvm -*coverage*",
    "-mllvm -runtime-counter-relocation*", "-mllvm -*matrix*", "-mllvm -enable-name-compression*",
    "-mllvm -opt-bisect-limit*",
    // Reports.
    "-mllvm -print-*", "-mllvm -pass-remarks*", "-mllvm -stats*", "-mllvm -time-passes*", "-mllvm -verify-*",
    "-mllvm -crash-diagnostics-dir*",
];

/// These choose a syntax, so they are refused only if assembly is the product.
const HARMLESS_IN_OBJECTS: &[&str] = &["-mllvm -*-asm-syntax=*", "--output-asm-variant=*"];

/// The front end records these, under the name given. An input that is IR already, and has no such record, loses them.
const RECORDED: &[(&str, &str)] =
    &[("-mcmodel=*", "\"Code Model\""), ("-target-abi *", "\"target-abi\""), ("-msoft-float", "\"use-soft-float\"")];

/// Unless a list above has them.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "-femulated-tls", "-mtls-size=*", "-fno-use-init-array", "-exception-model*", "-mrelocation-model *",
    "-mfloat-abi soft", "-fbasic-block-sections=*", "-fseparate-named-sections", "-fstack-size-section",
    "-fbasic-block-address-map", "-fexperimental-call-graph-section", "-fforce-dwarf-frame", "--gsframe",
    "-mrelax-relocations=no", "-fjmc", "-fms-hotpatch", "-msse2avx", "-mllvm *",
];

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).filter_map(|at| text.get(at..)).any(|end| matches(rest, end))
}

fn is_among(patterns: &[&str], flag: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, flag))
}

fn flags(job: &Job) -> impl Iterator<Item = String> {
    job.arguments().map(|argument| argument.text())
}

/// Whether an option of LLVM's has one dash or two makes no difference.
fn plain(flag: &str) -> String {
    flag.replace("-mllvm --", "-mllvm -")
}

/// Sets the options that a job's flags ask for.
pub(super) fn honour(job: &Job, options: &mut Options) {
    for flag in flags(job) {
        if let Some((_, set)) = HONOURED.iter().find(|(pattern, _)| matches(pattern, &flag)) {
            set(options);
        }
    }
    // The IR says which variables must be reached through the table, but the static model would not ask.
    if job.has("-fno-direct-access-external-data") {
        options.relocation_model = RelocationModel::Pic;
    }
}

/// The flags of a job that cannot be honoured.
pub(super) fn refused(job: &Job, product: FileType) -> impl Iterator<Item = String> {
    flags(job).filter(move |flag| {
        let flag = &plain(flag);
        if is_among(HARMLESS, flag) || HONOURED.iter().any(|(pattern, _)| matches(pattern, flag)) {
            false
        } else if is_among(HARMLESS_IN_OBJECTS, flag) {
            product != FileType::Object
        } else {
            is_among(REFUSED, flag)
        }
    })
}

/// The flags of a job on IR that have left no trace in it.
pub(super) fn unrecorded(job: &Job, ir: &str) -> impl Iterator<Item = String> {
    let is_lost = |flag: &str| RECORDED.iter().any(|(pattern, name)| matches(pattern, flag) && !ir.contains(name));
    flags(job).filter(move |flag| is_lost(flag) && !is_among(HARMLESS, flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What stands in backquotes in the first column of the manual's table with this heading.
    fn documented(heading: &str) -> Vec<&'static str> {
        let page = include_str!("../../../docs/limits.md");
        let section = page.split("\n## ").find(|section| section.starts_with("Flags of `cc`")).unwrap();
        let table = section.split("\n\n").find(|part| part.starts_with(&format!("| {heading} |"))).unwrap();
        let cells = table.lines().skip(1).filter_map(|row| row.split('|').nth(1));
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
    }

    #[test]
    fn the_manual_has_the_same_lists() {
        assert_eq!(documented("Honoured"), HONOURED.iter().map(|(pattern, _)| *pattern).collect::<Vec<_>>());
        assert_eq!(documented("Harmless"), HARMLESS);
        assert_eq!(documented("Harmless in an object"), HARMLESS_IN_OBJECTS);
        assert_eq!(documented("Refused for IR"), RECORDED.iter().map(|(pattern, _)| *pattern).collect::<Vec<_>>());
        assert_eq!(documented("Refused"), REFUSED);
    }
}
