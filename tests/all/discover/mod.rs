//! Finding things: CPUs by their product names, events by topic or by another name, and completions.

mod catalog;
mod search;
mod shell;
mod tools;
mod translate;
