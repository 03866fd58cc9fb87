//! libpfm's strings, with the vendor's table having the last word on their codes.

mod adopt;
mod compare;
mod interpretation;
mod options;
mod words;

pub(crate) use compare::{conflict_with_libpfm, libpfm_names_of, models_with_libpfm_name};
