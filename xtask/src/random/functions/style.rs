//! The leanings of one function. Without them, every function would need every kind of frame at once.

use fastrand::Rng;

use crate::platform::Platform;

/// What the functions are made to try.
#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// Sizes, alignments, dynamic allocas, early exits and tail calls, mostly in C's convention.
    Frames,
    /// Each convention in turn, for the function and for its calls, with more values than there are registers.
    Conventions,
    /// Stack maps, patch points and statepoints.
    StackMaps,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Statement {
    Hold,
    Derive,
    Local,
    DynamicLocal,
    FrameQuery,
    Call,
    Exit,
    Branch,
    Loop,
    Scope,
    Reload,
    StackMap,
    PatchPoint,
    Statepoint,
}

pub(super) struct Style {
    /// Each kind of statement, as often as it should be drawn.
    pub statements: Vec<Statement>,
    /// The most values that one statement loads.
    pub pressure: usize,
    /// The logarithm of the greatest limit that the size of a local lies near.
    pub size_log: u32,
    pub is_overaligned: bool,
    /// It branches before it does anything else, which invites shrink-wrapping.
    pub starts_bare: bool,
    pub attributes: String,
}

/// How many functions get each kind of safeguard. Most have none of it, as most code has.
const SAFEGUARD_PERCENT: u32 = 25;

/// The attributes that harden a function, as far as its processor has the steps. They come from a generator of their
/// own, so that a seed's function is otherwise the same on each.
pub(super) fn safeguards(seed: u64, platform: &Platform, convention: &str) -> String {
    let mut rng = Rng::with_seed(seed);
    let clearing = ["all", "used", "all-gpr", "used-gpr-arg"].map(|kind| format!("\"zero-call-used-regs\"=\"{kind}\""));
    let nops = ["\"patchable-function-entry\"=\"3\" \"patchable-function-prefix\"=\"1\"".to_owned()];
    let pads = ["\"branch-target-enforcement\"".to_owned()];
    let signing = ["non-leaf", "all"].map(|scope| format!("\"sign-return-address\"=\"{scope}\""));
    let kinds: &[&[String]] = match platform.name {
        // Such a function's tail calls may need more room for arguments, which is refused with a signature.
        "aarch64" if convention == "tailcc" => &[&clearing, &nops, &pads],
        "aarch64" => &[&clearing, &nops, &pads, &signing],
        "x86_64" => &[&clearing, &nops],
        "riscv64" => &[&nops],
        _ => &[],
    };
    let mut chosen = Vec::new();
    for kind in kinds {
        if rng.u32(..100) < SAFEGUARD_PERCENT {
            chosen.push(kind[rng.usize(..kind.len())].as_str());
        }
    }
    chosen.join(" ")
}

impl Style {
    pub fn draw(rng: &mut Rng, platform: &Platform, profile: Profile) -> Style {
        use Statement::*;
        let common = [(Hold, 4, 100), (Derive, 1, 100), (Exit, 2, 70), (Branch, 2, 70), (Loop, 1, 50), (Scope, 1, 50)];
        let own: &[_] = match profile {
            Profile::Frames => &[(Local, 4, 75), (DynamicLocal, 2, 30), (FrameQuery, 1, 20), (Call, 4, 75)],
            Profile::Conventions => &[(Local, 2, 40), (DynamicLocal, 1, 15), (Call, 6, 85)],
            Profile::StackMaps => &[
                (Local, 2, 50),
                (DynamicLocal, 1, 15),
                (Call, 1, 50),
                (Derive, 2, 100),
                (Reload, 1, 100),
                (StackMap, 3, 70),
                (PatchPoint, 3, 60),
                (Statepoint, 5, 60),
            ],
        };
        let mut chance = |percent: u32| rng.u32(..100) < percent;
        let allowed = common.iter().chain(own).filter(|&&(_, _, percent)| chance(percent));
        let statements = allowed.flat_map(|&(statement, weight, _)| vec![statement; weight]).collect();

        let is_probed = chance(15);
        let is_overaligned = chance(30);
        let starts_bare = chance(40);
        let attributes = [
            (chance(15), "\"frame-pointer\"=\"all\""),
            (chance(10), "\"stackrealign\""),
            (chance(30), "optsize"),
            (is_probed, "\"probe-stack\"=\"inline-asm\""),
            (is_probed && chance(50), "\"stack-probe-size\"=\"8192\""),
        ];
        let attributes: Vec<_> =
            attributes.iter().filter(|attribute| attribute.0).map(|attribute| attribute.1).collect();
        // A probed frame touches all its pages, and a stack map's offsets have 32 bits.
        let greatest = match profile {
            _ if platform.is_tiny() => 8,
            _ if is_probed => 17,
            Profile::Frames if platform.pointer_bits == 64 => 32,
            _ => 26,
        };
        let size_log = [7, 9, 12, 15, 17, 24, 32, 32][rng.usize(..8)].min(greatest);
        let pressure = if profile == Profile::Conventions { 60 } else { [1, 3, 8, 20, 45][rng.usize(..5)] };
        Style { statements, pressure, size_log, is_overaligned, starts_bare, attributes: attributes.join(" ") }
    }
}
