//! Each index of the tables gives what a scan of all their events gives.

use crate::catalog::{Entry, Model, Tables};

fn scanned(tables: Tables, is_wanted: impl Fn(Entry) -> bool) -> Vec<Entry> {
    tables.entries().filter(|&entry| is_wanted(entry)).collect()
}

#[test]
fn the_core_events_are_those_of_a_scan() {
    for tables in Model::all().map(Tables::of) {
        assert_eq!(tables.core_entries().collect::<Vec<_>>(), scanned(tables, Entry::is_core));
    }
}

#[test]
fn each_event_is_under_its_number_alone() {
    for tables in Model::all().map(Tables::of) {
        let mut found = 0;
        for number in 0..=u8::MAX {
            for entry in tables.entries_numbered(number) {
                let event = entry.terms().find(|(term, _)| *term == "event");
                assert!(event.is_none_or(|(_, event)| event as u8 == number), "{entry:?}");
                found += 1;
            }
        }
        assert_eq!(found, tables.entries().count());
    }
}

#[test]
fn the_names_with_a_start_are_those_of_a_scan() {
    for tables in ["skx", "adl", "zen4", "n1"].map(|name| Tables::of(Model::named(name).unwrap().0)) {
        let of_names = tables.entries().step_by(97).map(|entry| &entry.name()[..entry.name().len().min(9)]);
        for start in of_names.chain(["", "l1D.", "L2_", "_", "~", "é"]) {
            let upper = start.to_ascii_uppercase();
            let expected = scanned(tables, |entry| entry.name().to_ascii_uppercase().starts_with(&upper));
            assert_eq!(tables.entries_starting(start).collect::<Vec<_>>(), expected, "{start}");
        }
    }
}
