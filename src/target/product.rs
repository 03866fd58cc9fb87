//! From the name that a CPU is sold under to its model.
