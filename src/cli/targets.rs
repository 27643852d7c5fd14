//! Choosing among the targets of this binary.

use super::failure::{Failure, Result};
use tablesmith_backend::Target;

pub(super) type Targets<'a> = &'a [&'static Target];

/// The target that `--target` names, or else the default one.
pub(super) fn choose_target(targets: Targets<'_>, name: Option<&str>) -> Result<&'static Target> {
    name.map_or_else(|| default_target(targets), |name| find_target(targets, name))
}

/// The target of this name, or the one that serves this triple.
fn find_target(targets: Targets<'_>, name: &str) -> Result<&'static Target> {
    let found = targets
        .iter()
        .find(|target| target.name() == name)
        .or_else(|| targets.iter().find(|target| target.serves(name)));
    found.copied().ok_or_else(|| match objection(targets, name) {
        Some(objection) => Failure::input(format_args!("--target={name}: {objection}")),
        None => Failure::Usage(format!("there is no target `{name}`; there are {}", target_names(targets))),
    })
}

/// Why no target serves a triple, though one has its architecture.
pub(super) fn objection(targets: Targets<'_>, triple: &str) -> Option<String> {
    if targets.iter().any(|target| target.name() == triple || target.serves(triple)) {
        return None;
    }
    targets.iter().find_map(|target| target.objection(triple))
}

pub(super) fn target_names(targets: Targets<'_>) -> String {
    let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// The target to use if nothing names one: the host's, or the only one.
fn default_target(targets: Targets<'_>) -> Result<&'static Target> {
    let only = if let [only] = targets { Some(only) } else { None };
    let found = targets.iter().find(|target| target.is_host()).or(only);
    found
        .copied()
        .ok_or_else(|| Failure::Usage(format!("name a target with `--target`; there are {}", target_names(targets))))
}

/// What `targets` prints.
pub(super) fn listing(targets: Targets<'_>) -> String {
    let width = targets.iter().map(|target| target.name().len()).max().unwrap_or(0);
    targets.iter().map(|target| format!("{:width$}  {}\n", target.name(), target.description())).collect()
}
