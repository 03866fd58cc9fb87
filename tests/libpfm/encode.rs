//! The cases of encode.tsv, and the way back from a code to libpfm's names.

use pmuevt::internal::codec::{self, Style};
use pmuevt::internal::libpfm::{Kind, Library, Machine, Settings, on_pmu, with_code};
use pmuevt::internal::target::{Choice, Target};

use crate::common::{HostFolder, rows, run};

#[test]
fn each_case_prints_its_event_and_says_what_it_should() {
    let mut faults = Vec::new();
    for row in rows(include_str!("encode.tsv")) {
        let host = row[0].strip_prefix('@').map(HostFolder::new);
        let target = match &host {
            Some(host) => Target::choose(Choice { host: Some(host.path().as_ref()), ..Choice::default() }),
            None => Target::for_cpu(row[0]),
        };
        let answer = codec::encode(&target.unwrap(), row[1]);
        let codes: Vec<_> = answer.diagnostics.iter().map(|diagnostic| diagnostic.code()).collect();
        let found = [codec::perf_argument(&answer.events, Style::Register), codes.join(" ")];
        let found = found.map(|text| if text.is_empty() { "-".to_owned() } else { text });
        let said: String = answer.diagnostics.iter().map(ToString::to_string).collect();
        if found != row[2..4] || !said.contains(row.get(4).unwrap_or(&"")) {
            faults.push(format!("{} {}: {found:?} {said}", row[0], row[1]));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_name_is_found_by_its_code() {
    for cpu in ["core2", "jkt", "skx", "zen4", "n1"] {
        let target = Target::for_cpu(cpu).unwrap();
        let mut pmus = Library::new(Machine::of(&target, None), Settings::default()).supported();
        pmus.retain(|pmu| pmu.is_detected && pmu.kind() != Kind::Generic && pmu.first_cpu().is_some());
        pmus.retain(|pmu| pmu.kind() == Kind::Core || !pmu.name().ends_with(|c: char| ('1'..='9').contains(&c)));
        let events = pmus.into_iter().flat_map(|pmu| pmu.events().map(move |event| (pmu, event)));
        let names = events.flat_map(|(pmu, event)| event.umasks().iter().map(move |umask| (pmu, event, umask)));
        for (pmu, event, umask) in names.step_by(11) {
            let Some(named) = on_pmu(pmu, &format!("{}:{}", event.name(), umask.name())) else { continue };
            let found = with_code(named.config, &target.cpu(), |device| device == named.device);
            assert!(found.iter().any(|other| other.name() == named.name()), "{cpu} {}", named.name());
        }
    }
}

#[test]
fn a_name_that_only_libpfm_has_is_described() {
    let shown = run(&["show", "--cpu", "snb", "--json", "L3_LAT_CACHE:MISS"]).objects();
    assert!(shown[0]["description"].as_str().unwrap().starts_with("libpfm's name for LONGEST_LAT_CACHE.MISS"));
}
