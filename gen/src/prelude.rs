//! The prelude, which `include` finds without any folder.

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../prelude/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed! {
    "tablesmith.td" "tablesmith/types.td" "tablesmith/registers.td" "tablesmith/operands.td"
    "tablesmith/instructions.td" "tablesmith/operations.td" "tablesmith/patterns.td" "tablesmith/calls.td"
    "tablesmith/frame.td" "tablesmith/target.td" "tablesmith/recipes.td" "tablesmith/expansions.td"
    "tablesmith/library.td"
};

pub(crate) fn file(name: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}
