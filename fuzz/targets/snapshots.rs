//! A snapshot, and then the sysfs files in it.
#![no_main]

use pmuevt::internal::codec::encode;
use pmuevt::internal::plan::{Conditions, plan};
use pmuevt::internal::target::{Target, snapshot};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(host) = snapshot::parse(bytes) else { return };
    let target = Target::for_host(host);
    for pmu in target.pmus() {
        let aliases = pmu.aliases().iter().take(2).map(|alias| &*alias.name);
        for event in aliases.chain(["event=1,umask=2"]) {
            let answer = encode(&target, &format!("{}/{event}/", pmu.name()));
            plan(&target, &answer.events, Conditions::default());
        }
    }
});
