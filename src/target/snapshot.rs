//! A host as one JSON file.
