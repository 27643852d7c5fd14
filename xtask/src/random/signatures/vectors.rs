//! The vectors of C: every type of lane, and every number of lanes up to 32 bytes.

use crate::platform::Platform;

/// The size of the longest vectors, which is twice that of the widest registers.
const MAX_BYTES: usize = 32;
/// The most lanes of a vector of `_Bool`, each of which is a bit.
const MAX_BITS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Vector {
    /// The type of its lanes.
    pub lane: &'static str,
    lane_bits: usize,
    pub count: usize,
}

impl Vector {
    /// All that a platform has, by the type of their lanes.
    pub fn all(platform: &Platform) -> Vec<Vec<Vector>> {
        // Of the bare processors' ABIs only ARM's knows vectors, and only the standard ones.
        if platform.is_bare() && platform.name != "thumbv6m" {
            return Vec::new();
        }
        // This Hexagon has no arithmetic on halves, but can store them.
        let half = if platform.name == "hexagon" { "__fp16" } else { "_Float16" };
        let mut lanes = vec![
            ("_Bool", 1),
            ("char", 8),
            ("short", 16),
            ("int", 32),
            ("long long", 64),
            (half, 16),
            ("float", 32),
            ("double", 64),
        ];
        if platform.pointer_bits == 64 {
            lanes.extend([("__int128", 128), ("long double", 128)]);
        }
        let of_lane = |(lane, lane_bits)| {
            let most = if lane_bits == 1 { MAX_BITS } else { MAX_BYTES * 8 / lane_bits };
            let all = (1..=most).map(|count| Vector { lane, lane_bits, count });
            all.filter(|vector| vector.is_standard() || !platform.is_bare()).collect::<Vec<_>>()
        };
        lanes.into_iter().map(of_lane).filter(|all| !all.is_empty()).collect()
    }

    pub fn name(self) -> String {
        format!("{}_x{}", self.lane.replace(' ', "_"), self.count)
    }

    pub fn definition(self) -> String {
        format!("typedef {} {} __attribute__((ext_vector_type({})));\n", self.lane, self.name(), self.count)
    }

    /// The bits of its lanes, without the padding after them.
    pub fn bits(self) -> usize {
        self.lane_bits * self.count
    }

    /// Whether clang's `va_arg` mostly looks for it elsewhere than clang's callers put it.
    pub fn is_lost_if_unnamed(self, platform: &Platform) -> bool {
        let is_reshaped = self.lane_bits == 1 && self.count > 1 || self.lane_bits == 8 && self.count == 2;
        platform.name == "hexagon" && (is_reshaped || self.bits() > 64)
    }

    /// Whether it is one of those that the platforms' own documents know.
    pub fn is_standard(self) -> bool {
        matches!(self.bits(), 64 | 128) && (8..128).contains(&self.lane_bits) && self.count > 1
    }
}
