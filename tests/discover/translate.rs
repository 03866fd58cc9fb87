use pmuevt::internal::codec::{self, Style};
use pmuevt::internal::discover::{Match, Translation, Translator};
use pmuevt::internal::target::Target;
use proptest::prelude::*;
use snapbox::assert_data_eq;

use crate::common::{Run, pmuevt, rows, run};

fn translate(from: &str, to: &str, input: &str) -> Translation {
    Translator::to(&Target::for_cpu(to).unwrap()).translate(&Target::for_cpu(from).unwrap(), input)
}

fn summary(translation: &Translation) -> String {
    let events = translation.counterparts.iter().flat_map(|counterpart| &counterpart.events);
    let events: Vec<_> =
        events.map(|(closeness, event)| format!("{closeness} {} {:x}", event.name, event.config()[0])).collect();
    if events.is_empty() { "none".into() } else { events.join(", ") }
}

#[test]
fn events_find_their_counterparts() {
    let results = rows(include_str!("translations.tsv")).map(|row| {
        let translation = translate(row[0], row[1], row[2]);
        let says = |code| translation.diagnostics.iter().any(|said| said.code() == code);
        let found = summary(&translation);
        assert_eq!(found.contains("similar"), says("similar-event"), "{row:?}");
        assert_eq!(found == "none", says("no-equivalent") || says("unnamed-code"), "{row:?}");
        (row, found)
    });
    assert_eq!(results.filter(|(row, found)| row[3] != found).collect::<Vec<_>>(), []);
}

#[test]
fn every_event_is_its_own_counterpart() {
    for cpu in ["snb", "adl", "zen4", "v2"] {
        let target = Target::for_cpu(cpu).unwrap();
        let translator = Translator::to(&target);
        for entry in target.entries().step_by(7) {
            let own = codec::resolve(&target, entry.name()).events;
            let translation = translator.translate(&target, entry.name());
            let found: Vec<_> = translation.counterparts.iter().flat_map(|counterpart| &counterpart.events).collect();
            let is_found =
                |event| found.iter().any(|(closeness, same)| *closeness == Match::Same && same.has_same_code(event));
            assert!(own.iter().all(is_found), "{entry:?}: {}", summary(&translation));
        }
    }
}

#[test]
fn modifiers_labels_boxes_and_groups_are_kept() {
    let perf = |from, to, input| translate(from, to, input).perf().unwrap();
    assert_eq!(perf("skx", "spr", "UOPS_ISSUED.ANY:upp"), "r5101ae:upp");
    assert_eq!(
        perf("skx", "spr", "cpu/r10e,name=Issued,period=7/k"),
        "cpu/event=0xae,umask=0x1,period=7,name=Issued/k"
    );
    assert_eq!(perf("skx", "spr", "uncore_imc_2/cas_count_read/"), "uncore_imc_2/cas_count_read/");
    assert_eq!(perf("adl", "zen4", "{cycles,instructions}:uS,cs"), "{r510076:u,r5100c0:u}:S,cs");
    let grouped = codec::encode(&Target::for_cpu("adl").unwrap(), "{cycles,instructions}").events;
    assert_eq!(perf("skx", "adl", "{cycles,instructions}"), codec::perf_argument(&grouped, Style::Register));
}

#[test]
fn the_terminal_shows_each_kind_of_match() {
    let events =
        ["r53010e", "MEM_LOAD_UOPS_RETIRED.L3_HIT:u", "UNC_M_CAS_COUNT.RD", "L2_TRANS.L1D_WB", "{cycles,branches}"];
    let translated = Run::of(pmuevt(&["translate", "--cpu=hsx", "--to=gnr"]).args(events));
    assert_eq!(translated.status, 1);
    assert_data_eq!(translated.stdout, snapbox::file!["snapshots/translate.txt"].raw());
    assert_data_eq!(translated.stderr, snapbox::file!["snapshots/translate-notes.txt"].raw());
}

#[test]
fn json_is_that_of_encode_with_the_cpu_and_the_match() {
    let objects = run(&["translate", "--cpu=snb", "--to=Xeon Gold 6148", "--json", "r5304d1:u", "NO_SUCH"]).objects();
    let fields = ["name", "cpu", "match", "perf"].map(|key| objects[0]["events"][0][key].as_str().unwrap());
    assert_eq!(fields, ["MEM_LOAD_RETIRED.L3_HIT", "skylakex", "renamed", "r5104d1:u"]);
    assert_eq!(objects[1]["events"], serde_json::json!([]));
    assert_eq!(objects[1]["diagnostics"][0]["code"], "unknown-event");
}

#[test]
fn a_core_type_without_the_event_is_named() {
    assert!(run(&["translate", "--cpu=skx", "--to=adl", "IDQ.DSB_UOPS"]).said().contains("no counterpart on cpu_atom"));
}

#[test]
fn without_a_cpu_a_name_may_be_of_any() {
    let translated = run(&["translate", "--to=hip08", "rd_cpipe"]);
    assert_eq!(translated.status, 0);
    assert!(translated.stdout.contains("same     rd_cpipe"));
    assert_eq!(run(&["translate", "--cpu=skx", "--to=hip08", "rd_cpipe"]).status, 1);
}

#[test]
fn a_bad_destination_is_bad_usage() {
    let refused = run(&["translate", "--to=Xeon SP", "cycles"]);
    assert_eq!(refused.status, 2);
    assert!(refused.said().contains("--to: `Xeon SP` can be skylakex"));
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn any_code_gives_events_or_an_error(event in 0..=0xffu8, umask in 0..4u8, cmask in 0..3u8) {
        let translation = translate("snb", "zen3", &format!("r{cmask:x}00{umask:02x}{event:02x}"));
        prop_assert_eq!(translation.perf().is_none(), translation.diagnostics.iter().any(|said| said.is_error()));
    }
}
