//! Damaged names of CPUs, and damaged snapshots.

use proptest::proptest;

use crate::machine::{Target, snapshot};
use crate::testing::{mutated, rows, seeded};

const PRODUCTS: &str = include_str!("../../catalog/tests/products.tsv");
const SNAPSHOT: &str = include_str!("../../../tests/fixtures/snapshot-1.json");

/// Encodes and plans a few events on each PMU, which reads the host's files about it.
fn plan_on_every_pmu(target: &Target) {
    for pmu in target.pmus() {
        let aliases = pmu.aliases().iter().take(2).map(|alias| &*alias.name);
        for terms in aliases.chain(["event=1,umask=2"]) {
            if let Ok(encoded) = target.encode(&format!("{}/{terms}/", pmu.name())) {
                _ = encoded.plan();
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn any_cpu_that_is_found_has_the_software_events(name in mutated(rows(PRODUCTS).map(|row| row[0]))) {
        if let Ok(target) = Target::for_cpu(&name) {
            assert!(target.encode("task-clock").is_ok());
        }
    }

    #[test]
    fn any_snapshot_that_is_read_can_be_used(text in mutated([SNAPSHOT])) {
        if let Ok(host) = snapshot::parse(text.as_bytes()) {
            let target = Target::with_host(host);
            assert!(target.encode("task-clock").is_ok());
            plan_on_every_pmu(&target);
        }
    }
}
