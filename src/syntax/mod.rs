//! From text to a `Spec`. Sees no table and no host.
