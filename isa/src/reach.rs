//! The kinds of symbol.

/// How code may get at a symbol: one kind, or in a pattern a set of them, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach(pub u8);

impl Reach {
    pub const NONE: Self = Self(0);
    /// At a fixed distance from the code.
    pub const LOCAL: Self = Self(1);
    /// Perhaps in another library.
    pub const PREEMPTIBLE: Self = Self(2);
    /// Perhaps nowhere.
    pub const WEAK: Self = Self(4);
    /// Thread-local, at an offset that the linker knows.
    pub const LOCAL_EXEC: Self = Self(8);
    /// At an offset that the loader supplies.
    pub const INITIAL_EXEC: Self = Self(16);
    /// At an address that a call supplies.
    pub const DYNAMIC_TLS: Self = Self(32);
    const LOCAL_BY_4: Self = Self(64);
    const LOCAL_BY_8: Self = Self(128);
    /// What a local address is besides, if it is a multiple of so many bytes.
    pub const ALIGNED: [(i64, Self); 2] = [(4, Self::LOCAL_BY_4), (8, Self::LOCAL_BY_8)];

    const EXTERNAL: Self = Self::PREEMPTIBLE.or(Self::WEAK);
    const THREAD_LOCAL: Self = Self::LOCAL_EXEC.or(Self::INITIAL_EXEC).or(Self::DYNAMIC_TLS);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether the two have a kind in common.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_thread_local(self) -> bool {
        self.meets(Self::THREAD_LOCAL)
    }
}

/// A `Symbol` of the prelude.
pub struct Kind {
    pub name: &'static str,
    pub reach: Reach,
    pub comment: &'static str,
}

const fn kind(name: &'static str, reach: Reach, comment: &'static str) -> Kind {
    Kind { name, reach, comment }
}

/// What `cargo xtask reference` writes into the prelude's `operands.td`.
#[rustfmt::skip]
pub const DEFINED: &[Kind] = &[
    kind("local", Reach::LOCAL, "At a fixed distance from the code."),
    kind("local_by_4", Reach::LOCAL_BY_4,
         "A `local` address that is a multiple of 4, for a relocation that drops its low bits."),
    kind("local_by_8", Reach::LOCAL_BY_8, "A `local` address that is a multiple of 8."),
    kind("preemptible", Reach::PREEMPTIBLE, "Perhaps in another library."),
    kind("weak", Reach::WEAK, "Weak and undefined, so perhaps null."),
    kind("external", Reach::EXTERNAL, "`preemptible` or `weak`: its address is in the global offset table."),
    kind("symbol", Reach::LOCAL.or(Reach::EXTERNAL), "Any symbol that is not thread-local."),
    kind("local_exec", Reach::LOCAL_EXEC,
         "A thread-local variable of the executable. Its pattern gives its address in this thread."),
    kind("initial_exec", Reach::INITIAL_EXEC, "A thread-local variable whose offset is in the global offset table."),
    kind("dynamic_tls", Reach::DYNAMIC_TLS,
         "Any other thread-local variable. It stands only in `(call dynamic_tls:$name)`, which counts as a C call \
          without arguments that returns the variable's address."),
];
