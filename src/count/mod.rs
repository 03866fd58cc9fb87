//! Opens and counts events.
