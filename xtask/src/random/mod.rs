//! Programs drawn at random, and held against clang.
