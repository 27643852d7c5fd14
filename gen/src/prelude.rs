//! The prelude, which `include` finds without any folder.

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../prelude/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed! {
    "tablesmith.td" "tablesmith/types.td" "tablesmith/registers.td" "tablesmith/operands.td"
    "tablesmith/instructions.td" "tablesmith/operations.td" "tablesmith/patterns.td" "tablesmith/calls.td"
    "tablesmith/frame.td" "tablesmith/target.td" "tablesmith/recipes.td" "tablesmith/expansions.td"
    "tablesmith/library.td" "tablesmith/assembly.td" "tablesmith/requests.td"
    "tablesmith/inline.td" "tablesmith/bundles.td" "tablesmith/meanings.td" "tablesmith/probes.td"
    "tablesmith/scheduling.td" "tablesmith/intrinsics.td"
    "tablesmith/features.td"
    "tablesmith/host.td" "tablesmith/hardening.td"
    "tablesmith/linking.td" "tablesmith/helpers.td" "tablesmith/usual.td" "tablesmith/makeshifts.td"
};

/// The text of the prelude's file of this name.
pub(crate) fn file(name: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}

/// A line for each class of the format's first version: its name, then the fields that it declared.
///
/// Descriptions could rely on these, so the list never changes. Whatever it lacks, the prelude gained later.
const VERSION_1: &str = include_str!("../prelude/version-1.txt");

/// The fields that a class declared in the format's first version, if that had the class.
pub(crate) fn first_fields(class: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    let line = VERSION_1.lines().find(|line| line.split(' ').next() == Some(class))?;
    Some(line.split(' ').skip(1))
}
