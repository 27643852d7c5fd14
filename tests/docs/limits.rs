//! The lists of docs/limits.md are those of the code, and leave out nothing that LLVM defines.

use std::fs;
use std::process::Command;

use tablesmith::tables::Answer;
use tablesmith::{Input, Options, TARGETS};
use xtask::{CommandExt, Result, ensure, root};

const PAGE: &str = include_str!("../../docs/limits.md");

/// One name in a table.
struct Entry {
    /// The first column, in the table that has three.
    target: &'static str,
    name: &'static str,
    fate: &'static str,
}

impl Entry {
    fn bare_name(&self) -> &'static str {
        self.name.trim_matches('"')
    }
}

fn entries(heading: &str) -> Vec<Entry> {
    let (_, section) = PAGE.split_once(&format!("\n### {heading}")).expect("the page has this section");
    let rows = section.lines().skip_while(|line| !line.starts_with("|-")).skip(1);
    let mut entries = Vec::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.trim_matches('|').split('|').map(str::trim).collect();
        let [.., names, fate] = cells[..] else { panic!("{row} has too few columns") };
        let target = cells[0].trim_matches('`');
        entries.extend(names.split('`').skip(1).step_by(2).map(|name| Entry { target, name, fate }));
    }
    entries
}

/// A kind of thing that the IR may have.
struct Kind {
    heading: &'static str,
    /// The files of the reader that name those which are not simply skipped.
    sources: &'static [&'static str],
    /// A module that has one.
    module: fn(&Entry) -> String,
}

const KINDS: [Kind; 8] = [
    Kind {
        heading: "Attributes of functions",
        sources: &["function_attributes", "safeguards"],
        module: with_function_attribute,
    },
    Kind { heading: "Attributes of arguments", sources: &["param_attributes"], module: with_argument_attribute },
    Kind { heading: "Qualifiers", sources: &["qualifiers"], module: with_qualifier },
    Kind {
        heading: "Flags of instructions",
        sources: &[],
        module: |entry| format!("define i8 @f(i8 %a) {{\n%b = or {} i8 %a, 1\nret i8 %b\n}}", entry.name),
    },
    Kind {
        heading: "Operand bundles",
        sources: &["arguments"],
        module: |entry| format!("define void @f(ptr %g) {{\ncall void %g() [{}()]\nret void\n}}", entry.name),
    },
    Kind {
        heading: "Metadata",
        sources: &["metadata"],
        module: |entry| {
            let members = if entry.name == "func_sanitize" { "i32 1, i32 2" } else { "" };
            format!("@v = global i8 0, !{} !0\n!0 = !{{{members}}}", entry.name)
        },
    },
    Kind {
        heading: "Named metadata",
        sources: &[],
        module: |entry| format!("!{} = !{{!0}}\n!0 = !{{i32 1, !\"other\", i32 1}}", entry.name),
    },
    Kind { heading: "Module flags", sources: &["module_flags"], module: with_module_flag },
];

/// Strings of those files that are values rather than names.
const VALUES: [&str; 11] = [
    "all",
    "non-leaf",
    "non-leaf-no-reserve",
    "reserved",
    "true",
    "large",
    "erlang",
    "ocaml",
    "branch_weights",
    "tls",
    "global",
];

fn with_function_attribute(entry: &Entry) -> String {
    let value = match entry.name {
        "alignstack" => "=32",
        "\"zero-call-used-regs\"" => "=\"all\"",
        name if name.ends_with("-inlined\"") => "=\"mcount\"",
        name if name.starts_with('"') => "=\"1\"",
        _ => "",
    };
    let body = "call void @llvm.trap() #0\nret void";
    format!("define void @f() #0 {{\n{body}\n}}\nattributes #0 = {{ {}{value} }}", entry.name)
}

fn with_argument_attribute(entry: &Entry) -> String {
    let value = match entry.name {
        "align" | "alignstack" => "(8)",
        "byval" | "sret" | "elementtype" => "(i64)",
        _ => "",
    };
    format!("define void @f(ptr {}{value} %p) {{\nret void\n}}", entry.name)
}

fn with_qualifier(entry: &Entry) -> String {
    let property = |value: &str| format!("@v = global i8 0, {} {value}", entry.name);
    match entry.name {
        "appending" => "@llvm.used = appending global [0 x ptr] []".to_owned(),
        "external" | "extern_weak" => format!("@v = {} global i8", entry.name),
        "align" => property("8"),
        "personality" => property("ptr null"),
        "section" | "code_model" | "gc" | "partition" => property("\"small\""),
        "comdat" | "prefix" | "prologue" => property(""),
        name if name.contains("sanitize") || name.contains('"') => property(""),
        name => format!("@v = {name} global i8 0"),
    }
}

fn with_module_flag(entry: &Entry) -> String {
    let (name, value) = entry.bare_name().split_once('=').unwrap_or((entry.bare_name(), "1"));
    format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", i32 {value}}}")
}

#[test]
fn each_name_meets_its_fate() -> Result<()> {
    for kind in &KINDS {
        for entry in entries(kind.heading) {
            let ir = (kind.module)(&entry);
            // These need steps, all of which x86-64 has.
            let needs_steps = entry.fate.contains("hardening.md");
            let Some(target) = TARGETS.iter().find(|target| !needs_steps || target.name() == "x86_64") else {
                continue;
            };
            let outcome = Input::new("in.ll", &ir).and_then(|input| input.compile(target, &Options::default()));
            let name = entry.bare_name().split('=').next().unwrap_or_default();
            let is_met = match &outcome {
                Ok(output) if entry.fate.starts_with("Warning") => {
                    let names_it = |warning: &str| warning.lines().next().is_some_and(|line| line.contains(name));
                    matches!(&output.warnings[..], [only] if names_it(only))
                }
                Ok(output) => !entry.fate.starts_with("Refused") && output.warnings.is_empty(),
                Err(error) => entry.fate.starts_with("Refused") && error.message().contains(name),
            };
            ensure!(is_met, "{}: {}, but\n{ir}\ngives {:?}", entry.name, entry.fate, outcome.map(|it| it.warnings));
        }
    }
    Ok(())
}

/// The strings between quotes that each follow `opener`.
fn quoted<'t>(text: &'t str, opener: &'t str) -> impl Iterator<Item = &'t str> {
    text.split(opener).skip(1).filter_map(|rest| rest.split('"').next())
}

fn is_listed(name: &str, headings: &[&str]) -> bool {
    headings.iter().flat_map(|heading| entries(heading)).any(|entry| entry.bare_name() == name)
}

#[test]
fn the_reader_names_nothing_else() -> Result<()> {
    for kind in &KINDS {
        for source in kind.sources {
            let text = fs::read_to_string(root().join(format!("backend/src/llvm/{source}.rs")))?;
            let names = quoted(&text, " b\"").filter(|name| name.starts_with(char::is_alphabetic));
            for name in names.filter(|name| !VALUES.contains(name)) {
                ensure!(is_listed(name, &[kind.heading, "Named metadata"]), "`{name}` of {source}.rs is not listed");
            }
        }
    }
    Ok(())
}

#[test]
fn all_that_llvm_defines_is_listed() -> Result<()> {
    let includes = Command::new("llvm-config-22").arg("--includedir").stdout_text()?;
    let header = |name: &str| fs::read_to_string(format!("{}/llvm/IR/{name}", includes.trim_end()));
    let attributes = header("Attributes.td")?;
    let kinds = header("FixedMetadataKinds.def")?;
    let bundles = header("LLVMContext.h")?;
    let in_lines = |text: &'_ str, start: &str| -> Vec<String> {
        let items = text.split(start).skip(1);
        items.filter_map(|item| Some(item.split('"').nth(1)?.to_owned())).collect()
    };
    let lists = [
        (
            in_lines(attributes.split("class CompatRule").next().unwrap_or_default(), "Attr<"),
            &["Attributes of functions", "Attributes of arguments"][..],
        ),
        (in_lines(&kinds, "(MD_"), &["Metadata"]),
        (in_lines(bundles.split("OB_LastBundleID").next().unwrap_or_default(), " OB_"), &["Operand bundles"]),
    ];
    for (names, headings) in lists {
        let missing: Vec<_> = names.iter().filter(|name| !is_listed(name, headings)).collect();
        ensure!(names.len() > 10 && missing.is_empty(), "{headings:?} lack {missing:?}");
    }
    Ok(())
}

#[test]
fn the_descriptions_say_what_is_listed() -> Result<()> {
    for target in TARGETS {
        let mut listed = entries("Features");
        listed.retain(|entry| entry.target == target.name());
        let mut is_used = vec![false; listed.len()];
        for request in target.tables.requests {
            let fate = match request.answer {
                Answer::Harmless => "Harmless",
                Answer::Warned(_) => "Warning",
                Answer::Refused(_) => "Refused",
                Answer::Reserves(_) | Answer::Removes(_) | Answer::Enables(_) => "Honoured",
                Answer::Aligns | Answer::ExchangesPairs => "Honoured",
            };
            for name in request.names {
                let covers = |entry: &Entry| entry.name.strip_suffix('*').is_some_and(|start| name.starts_with(start));
                let found = listed.iter().position(|entry| entry.name == *name).or(listed.iter().position(covers));
                let found = found.filter(|&index| listed[index].fate.starts_with(fate));
                ensure!(found.is_some(), "{}: `{name}` is not listed as {fate}", target.name());
                is_used[found.unwrap_or_default()] = true;
            }
        }
        for switch in target.tables.frame.hardening.switches.iter().filter(|name| !is_listed(name, &["Module flags"])) {
            let found = listed.iter().position(|entry| entry.name == *switch && entry.fate.starts_with("Honoured"));
            ensure!(found.is_some(), "{}: `{switch}` is not listed as Honoured", target.name());
            is_used[found.unwrap_or_default()] = true;
        }
        let stale: Vec<_> = listed.iter().zip(is_used).filter(|(_, used)| !used).map(|(it, _)| it.name).collect();
        ensure!(stale.is_empty(), "{} says nothing of {stale:?}", target.name());
    }
    Ok(())
}
