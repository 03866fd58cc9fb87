//! Listing, encoding, decoding and explaining events.

#[path = "../common/mod.rs"]
mod common;

mod catalog;
mod decode;
mod encode;
mod files;
mod hosts;
mod library;
mod listing;
mod properties;
mod show;
mod tables;
mod terminal;
mod typed;
