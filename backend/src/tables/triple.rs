//! Which triples a target serves, and what their systems ask of it.
//!
//! Triples leave out parts at will, so any part after the architecture may be the system, the ABI or the format.

use super::target::{FrontEnd, Tables, Target};
use tablesmith_isa::register::Register;

/// How the names start of the systems that have other objects than ELF, or other conventions with it. A version may
/// follow.
const OTHER_SYSTEMS: [&str; 19] = [
    "windows",
    "win32",
    "mingw",
    "cygwin",
    "cygnus",
    "msys",
    "msvc",
    "uefi",
    "darwin",
    "macos",
    "ios",
    "tvos",
    "watchos",
    "xros",
    "visionos",
    "bridgeos",
    "driverkit",
    "aix",
    "zos",
];

/// How a part ends that asks for another format of objects.
const OTHER_FORMATS: [&str; 6] = ["coff", "goff", "macho", "wasm", "spirv", "dxcontainer"];

fn later_parts(triple: &str) -> impl Iterator<Item = &str> {
    triple.split('-').skip(1)
}

/// Whether the system of a triple finds thread-local variables by calls of a library, for want of ELF's own way.
pub(crate) fn emulates_thread_locals(triple: &str) -> bool {
    /// The first level of Android's interface that has ELF's way.
    const NATIVE_ANDROID: u32 = 29;
    later_parts(triple).any(|part| match part.strip_prefix("android") {
        Some(rest) => rest.trim_start_matches("eabi").parse().unwrap_or(0) < NATIVE_ANDROID,
        None => ["openbsd", "ohos", "liteos"].iter().any(|system| part.starts_with(system)),
    })
}

impl Target {
    /// Whether it compiles for a triple: for its architecture, and for its system and its ABI.
    pub fn serves(&self, triple: &str) -> bool {
        self.has_architecture_of(triple) && self.objection(triple).is_none()
    }

    /// Whether it takes IR that is made for a triple: one that it serves, or its front end's.
    #[doc(hidden)]
    pub fn takes(&self, triple: &str) -> bool {
        self.serves(triple) || self.tables.front_end_for(triple).is_some()
    }

    fn has_architecture_of(&self, triple: &str) -> bool {
        triple.split('-').next().is_some_and(|architecture| self.tables.architectures.contains(&architecture))
    }

    /// Why it does not serve a triple that has its architecture.
    #[doc(hidden)]
    pub fn objection(&self, triple: &str) -> Option<String> {
        if !self.has_architecture_of(triple) || triple == self.tables.triple {
            return None;
        }
        // This vendor means its own format, unless the triple says otherwise.
        let is_apple = |part: &str| part == "apple" && !triple.ends_with("elf");
        let is_foreign = |part: &str| {
            OTHER_SYSTEMS.iter().any(|system| part.starts_with(system))
                || OTHER_FORMATS.iter().any(|format| part.ends_with(format))
                || is_apple(part)
        };
        if later_parts(triple).any(is_foreign) {
            return Some(format!("`{triple}` is not supported: only the systems whose objects are ELF are"));
        }
        let abi = later_parts(triple).find(|part| self.tables.other_abis.iter().any(|abi| part.ends_with(abi)))?;
        Some(format!("`{triple}` is not supported: the target `{}` does not follow the ABI `{abi}`", self.name))
    }

    /// The names of the registers that the system of a triple keeps for itself.
    #[doc(hidden)]
    pub fn platform_registers(&self, triple: &str) -> Vec<&'static str> {
        self.tables.kept_by_system(triple).map(|register| register.name).collect()
    }
}

impl Tables {
    /// The front end, if a triple has its architecture. clang fills in the parts that a description leaves out.
    pub(crate) fn front_end_for(&self, triple: &str) -> Option<FrontEnd> {
        self.front_end.filter(|front_end| front_end.triple.split('-').next() == triple.split('-').next())
    }

    /// The registers that the system of a triple keeps for itself.
    pub(crate) fn kept_by_system(&self, triple: &str) -> impl Iterator<Item = &'static Register<'static>> {
        let is_named = move |system: &&str| later_parts(triple).any(|part| part.starts_with(system));
        let kept = self.platform_registers.iter().filter(move |(_, systems)| systems.iter().any(is_named));
        kept.map(|&(reg, _)| self.register(reg))
    }
}
