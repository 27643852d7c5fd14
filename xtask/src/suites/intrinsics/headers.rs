//! Finds the functions and the macros of clang's headers, and their types.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;

use super::groups::{Group, folder};
use crate::cache;
use crate::platform::Platform;
use crate::process::CommandExt;

/// A function of the suite's own header whose name starts so is called in the place of an intrinsic.
const TAMED: &str = "tamed";

#[derive(Clone, Hash)]
pub struct Intrinsic {
    pub name: String,
    /// Its own name, or that of the function which tames it.
    pub callee: String,
    pub result: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Hash, PartialEq)]
pub enum Parameter {
    /// Its type and its name.
    Value(String, String),
    Pointer,
    Immediate,
}

pub struct LeftOut {
    pub name: String,
    pub reason: String,
}

/// The lines that make a group's intrinsics known.
pub fn includes(group: &Group) -> Result<String> {
    let text = |name: &&str| {
        let own = folder().join(name);
        if own.exists() { fs::read_to_string(own) } else { Ok(format!("#include <{name}>\n")) }
    };
    Ok(group.includes.iter().map(text).collect::<Result<_, _>>()?)
}

/// Why an intrinsic is not called, if its name tells.
fn obstacle(header: &str, name: &str) -> Option<&'static str> {
    if ["splat", "__noswap_", "__a32_", "__lane_reverse"].iter().any(|start| name.starts_with(start)) {
        Some("they are the header's own helpers")
    } else if header == "arm_acle.h" && !name.starts_with("__crc32") {
        Some("of <arm_acle.h>, only CRC is promised")
    } else if ["_mm_monitor", "_mm_mwait"].contains(&name) {
        Some("only a kernel may run them")
    } else {
        None
    }
}

/// The intrinsics of a group that can be called, by name, and the others.
pub fn read(platform: &Platform, group: &Group) -> Result<(Vec<Intrinsic>, Vec<LeftOut>)> {
    let source = cache::write("includes.c", &includes(group)?)?;
    let text = cache::text("includes.i", (platform.triple, &source, group.flags), || {
        platform.clang()?.args(group.flags).args(["-E", "-dD"]).arg(&source).stdout_text()
    })?;
    let mut found = BTreeMap::new();
    let mut tamed = BTreeMap::new();
    let mut documented = BTreeMap::new();
    let mut declarations = Declarations::default();
    let mut path = "";
    for line in text.lines() {
        let header = path.rsplit('/').next().unwrap_or(path);
        let is_wanted = group.headers.contains(&header);
        let mut add = |name: &str, intrinsic: Result<Intrinsic, &'static str>| {
            found.insert(name.to_owned(), obstacle(header, name).map_or(intrinsic, Err));
        };
        if let Some(marker) = line.strip_prefix("# ") {
            path = marker.split('"').nth(1).unwrap_or(path);
        } else if let Some(name) = line.strip_prefix("#undef ") {
            found.remove(name);
        } else if let Some(definition) = line.strip_prefix("#define ").filter(|_| is_wanted) {
            let (name, rest) = definition.split_at(definition.find(['(', ' ']).unwrap_or(definition.len()));
            if let Some((parameters, body)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
                if !documented.contains_key(path) {
                    documented.insert(path, documented_macros(&fs::read_to_string(path)?));
                }
                let known = documented[path].get(name).cloned().or_else(|| typed_macro(name, parameters, body));
                // Some comments give the wrong result.
                let gives_int = body.trim_start().starts_with("((int)");
                let known =
                    known.map(|own| if gives_int { Intrinsic { result: "int".to_owned(), ..own } } else { own });
                add(name, known.ok_or("the header gives no types for them"));
            } else if name.contains(char::is_lowercase) && rest.starts_with(" _") && !rest.contains('(') {
                add(name, Err("they are other names of intrinsics"));
            }
        } else if !line.starts_with('#') && (is_wanted || header == "includes.c") {
            for function in declarations.add(line).iter().filter_map(|head| prototype(head)) {
                match function.name.strip_prefix(TAMED) {
                    Some(name) => _ = tamed.insert(name.to_owned(), Intrinsic { name: name.to_owned(), ..function }),
                    None => add(&function.name.clone(), Ok(function)),
                }
            }
        }
    }
    let mut all = Vec::new();
    let mut left_out = Vec::new();
    for (name, intrinsic) in found {
        match tamed.remove(&name).map_or(intrinsic, Ok) {
            Ok(intrinsic) => all.push(intrinsic),
            Err(reason) => left_out.push(LeftOut { name, reason: reason.to_owned() }),
        }
    }
    Ok((all, left_out))
}

/// Cuts preprocessed C into declarations.
#[derive(Default)]
struct Declarations {
    head: String,
    depth: usize,
}

impl Declarations {
    /// The declarations that end in a line, up to their bodies.
    fn add(&mut self, line: &str) -> Vec<String> {
        let mut heads = Vec::new();
        for letter in line.chars().chain([' ']) {
            match letter {
                '{' | ';' if self.depth == 0 => heads.push(std::mem::take(&mut self.head)),
                _ if self.depth == 0 => self.head.push(letter),
                _ => {}
            }
            self.depth = self.depth + usize::from(letter == '{') - usize::from(letter == '}');
        }
        heads
    }
}

fn without_attributes(head: &str) -> String {
    let Some((before, after)) = head.split_once("__attribute__") else { return head.to_owned() };
    let mut depth = 0;
    let closes = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ')' && depth == 0
    };
    format!("{before} {}", without_attributes(after.split_once(closes).map_or("", |parts| parts.1)))
}

/// The type and the name in `const float *p`.
fn declarator(text: &str) -> Option<(String, String)> {
    let text = text.trim();
    let (ty, name) = text.split_at(text.rfind([' ', '*'])? + 1);
    let words = ty.split_whitespace().filter(|word| !["static", "inline", "__inline", "__inline__"].contains(word));
    Some((words.collect::<Vec<_>>().join(" "), name.to_owned()))
}

/// The function that a declaration is of, if any.
fn prototype(head: &str) -> Option<Intrinsic> {
    let head = without_attributes(head);
    let (start, parameters) = head.trim_end().strip_suffix(')')?.split_once('(')?;
    let (result, name) = declarator(start).filter(|(result, _)| !result.starts_with("typedef"))?;
    let parameter =
        |(ty, name): (String, String)| if ty.contains('*') { Parameter::Pointer } else { Parameter::Value(ty, name) };
    let parameters = parameters.split(',').filter_map(declarator).map(parameter).collect();
    Some(Intrinsic { callee: name.clone(), name, result, parameters })
}

/// The macros whose prototypes stand in a header's comments. A last parameter that is an integer is an immediate.
fn documented_macros(header: &str) -> BTreeMap<String, Intrinsic> {
    let examples = header.split("\\code").skip(1).filter_map(|rest| rest.split_once(';'));
    let mut all = BTreeMap::new();
    for mut intrinsic in examples.filter_map(|(head, _)| prototype(&head.replace("///", " ").replace('\n', " "))) {
        if let Some(last) = intrinsic.parameters.last_mut()
            && matches!(last, Parameter::Value(ty, _) if ty.ends_with("int") || ty.ends_with("char"))
        {
            *last = Parameter::Immediate;
        }
        all.insert(intrinsic.name.clone(), intrinsic);
    }
    all
}

/// A macro of `<arm_neon.h>`, which declares a variable for its result and for each value.
fn typed_macro(name: &str, parameters: &str, body: &str) -> Option<Intrinsic> {
    let statements = body.trim().strip_prefix("__extension__ ({")?.split(';');
    let type_of = |is_it: &dyn Fn(&[&str]) -> bool| {
        let mut all = statements.clone().map(|statement| statement.split_whitespace().collect::<Vec<_>>());
        all.find(|words| is_it(words)).map(|words| words[0].to_owned())
    };
    let result = type_of(&|words| matches!(words, [_, own] if own.starts_with("__ret"))).unwrap_or("void".to_owned());
    let accesses_memory = name.starts_with("vld") || name.starts_with("vst");
    let parameter =
        |(index, own): (usize, &str)| match type_of(&|words| matches!(*words, [_, _, "=", of] if of == own.trim())) {
            Some(ty) => Parameter::Value(ty, own.to_owned()),
            None if index == 0 && accesses_memory => Parameter::Pointer,
            None => Parameter::Immediate,
        };
    let parameters = parameters.split(',').enumerate().map(parameter).collect();
    Some(Intrinsic { name: name.to_owned(), callee: name.to_owned(), result, parameters })
}
