//! Listing, encoding, decoding and explaining events.

mod decode;
mod encode;
mod files;
mod hosts;
mod library;
mod listing;
mod options;
mod show;
mod tables;
mod terminal;
