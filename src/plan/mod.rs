//! From counter constraints to groups.
