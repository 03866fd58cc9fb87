use pmuevt::internal::catalog::{Model, renames};
use pmuevt::internal::codec::sections;
use pmuevt::internal::discover::search;
use pmuevt::internal::metric::Recipe;
use pmuevt::internal::target::Target;
use proptest::prelude::*;
use snapbox::assert_data_eq;

use crate::common::{Run, pmuevt, rows, run};

fn names(cpu: &str, words: &str) -> Vec<String> {
    search(&Target::for_cpu(cpu).unwrap(), words).hits.iter().map(|hit| hit.events[0].1.name.to_string()).collect()
}

#[test]
fn questions_find_their_events() {
    let wrong = rows(include_str!("searches.tsv")).filter_map(|row| {
        let found: Vec<_> = names(row[0], row[1]).into_iter().take(row[2].parse().unwrap()).collect();
        (!row[3].split(' ').any(|wanted| found.iter().any(|name| name == wanted))).then_some((row, found))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn synonyms_find_the_same_events() {
    for synonyms in [["llc hit", "L3 hits", "last-level hit"], ["lfb", "FB", "fill buffers"]] {
        let [first, second, third] = synonyms.map(|words| {
            let mut found = names("skx", words);
            found.sort();
            found
        });
        assert!(!first.is_empty());
        assert_eq!((&first, &first), (&second, &third));
    }
}

#[test]
fn offcore_variants_do_not_drown_the_rest() {
    for (cpu, words) in [("clx", "dram"), ("clx", "l3 hit"), ("skx", "rfo"), ("hsx", "prefetch")] {
        let found = names(cpu, words);
        let is_offcore = |name: &&String| name.starts_with("OCR.") || name.starts_with("OFFCORE_RESPONSE");
        assert!(found.iter().filter(is_offcore).count() > 10, "{words}");
        assert!(found.iter().take(10).filter(is_offcore).count() <= 3, "{words}: {:?}", &found[..10]);
    }
}

#[test]
fn every_event_of_a_topic_exists_somewhere() {
    let events = Model::all().flat_map(|model| sections(&Target::for_model(model), &|_| true, &|_| true));
    let known: std::collections::HashSet<_> =
        events.flat_map(|section| section.events).map(|event| event.name).collect();
    let named = rows(include_str!("../../data/topics.tsv")).skip(1).flat_map(|row| row[2].split(' '));
    let exists = |name: &&str| renames::spellings(name).iter().any(|(name, _)| known.contains(name.as_str()));
    assert_eq!(named.filter(|name| !exists(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_recipe_of_a_topic_exists() {
    for row in rows(include_str!("../../data/topics.tsv")).skip(1).filter(|row| row[1] != "-") {
        assert!(Recipe::named(row[1]).is_some(), "{}", row[1]);
    }
}

#[test]
fn the_terminal_shows_the_best_first() {
    let found = run(&["search", "--cpu=skx", "--limit=4", "dram", "bandwidth"]);
    assert_data_eq!(found.stdout, snapbox::file!["snapshots/search.txt"].raw());
}

#[test]
fn json_has_an_object_for_each_core_type() {
    let found = run(&["search", "--cpu=adl", "--json", "--limit=1", "l3", "miss"]).objects();
    let fields = |key| found.iter().map(|object| object[key].as_str().unwrap()).collect::<Vec<_>>();
    assert_eq!((fields("name"), fields("pmu")), (vec!["LONGEST_LAT_CACHE.MISS"; 2], vec!["cpu_core", "cpu_atom"]));
    assert_eq!(fields("source"), ["vendor"; 2]);
    assert!(fields("description")[0].contains("L3"));
}

#[test]
fn a_partial_match_and_a_corrected_word_say_so() {
    assert!(run(&["search", "--cpu=skx", "tlb", "zebra"]).said().contains("no event mentions `zebra`"));
    let found = run(&["search", "--cpu=skx", "--json", "prefecth"]).objects();
    assert_eq!(found[0]["diagnostics"][0]["message"], "`prefecth` is read as prefetch");
}

#[test]
fn no_match_is_status_1_and_no_words_status_2() {
    let none = run(&["search", "--cpu=skx", "r412e"]);
    assert_eq!((none.status, none.stdout.as_str()), (1, ""));
    assert!(none.said().contains("pmuevt decode"));
    assert_eq!(run(&["search", " "]).status, 2);
    assert!(run(&["search", "--cpu=skx", &"a".repeat(5000)]).said().contains("4 KiB"));
}

#[test]
fn each_line_of_a_file_is_a_search() {
    let found =
        Run::of(pmuevt(&["search", "--cpu=n1", "--csv", "--limit=1", "--file=-"]).stdin("l1 miss\r\nzebra\nl2 miss"));
    let names: Vec<_> = found.stdout.lines().map(|line| line.split(',').nth(1).unwrap()).collect();
    assert_eq!((found.status, names), (1, vec!["name", "L1D_CACHE_REFILL", "L2D_CACHE_REFILL"]));
    assert!(found.said().contains("line 2"));
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn any_text_gives_events_or_an_error(text in "(l3 |miss|not |the |[_.:*-]|\\PC){0,12}") {
        let found = search(&Target::for_cpu("n1").unwrap(), &text);
        prop_assert_eq!(found.hits.is_empty(), found.diagnostics.iter().any(|said| said.is_error()));
    }
}
