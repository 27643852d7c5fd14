//! How a float lays out its bits.

use tablesmith_isa::types::Type;

/// The fields of one type of float: from the top a sign, an exponent and a fraction.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// The bits below the exponent.
    pub fraction_bits: u32,
    /// The bit among those for the leading one, in the one type that stores it. Else 0.
    pub explicit_one: u128,
    /// The exponent of infinities and NaNs, which is all ones.
    pub top_exponent: u32,
}

impl Format {
    pub fn of(float: Type) -> Self {
        let fraction_bits = match float {
            Type::F16 => 10,
            Type::F32 => 23,
            Type::F64 => 52,
            Type::F80 => 64,
            _ => 112,
        };
        let explicit_one = if float == Type::F80 { 1 << (fraction_bits - 1) } else { 0 };
        Self { fraction_bits, explicit_one, top_exponent: (1 << (float.bits() - 1 - fraction_bits)) - 1 }
    }

    /// The exponent of 1.
    pub fn bias(self) -> u32 {
        self.top_exponent / 2
    }

    /// How many bits follow the leading one.
    pub fn point(self) -> u32 {
        self.fraction_bits - u32::from(self.explicit_one != 0)
    }
}
