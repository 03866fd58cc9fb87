//! Names that mean the same event, or a similar one, on other CPUs and in other tools.
