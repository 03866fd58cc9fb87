//! From a `Spec` to an `Encoding`, and back.
