//! The kinds of symbol.

/// How code may get at a symbol. Patterns name sets of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach(pub u8);

impl Reach {
    /// At a fixed distance from the code.
    pub const LOCAL: Self = Self(1);
    /// Perhaps in another library.
    pub const PREEMPTIBLE: Self = Self(2);
    /// Perhaps nowhere.
    pub const WEAK: Self = Self(4);
    /// Local, and at a multiple of so many bytes.
    pub const ALIGNED: [(i64, Self); 2] = [(4, Self(64)), (8, Self(128))];
    /// Thread-local, at an offset that the linker knows.
    pub const LOCAL_EXEC: Self = Self(8);
    /// At an offset that the loader supplies.
    pub const INITIAL_EXEC: Self = Self(16);
    /// At an address that a call supplies.
    pub const DYNAMIC_TLS: Self = Self(32);

    pub fn is_thread_local(self) -> bool {
        self.0 >= Self::LOCAL_EXEC.0
    }
}
