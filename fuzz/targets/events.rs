//! Any text gives events or an error, and what is printed reads back as the same codes.
#![no_main]

use std::sync::LazyLock;

use pmuevt::internal::codec::{Encoding, Style, decode, encode, perf_argument, resolve};
use pmuevt::internal::target::Target;

static TARGETS: LazyLock<[Target; 4]> =
    LazyLock::new(|| ["snb", "adl", "zen4", "n1"].map(|cpu| Target::for_cpu(cpu).unwrap()));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let target = &TARGETS[text.len() % TARGETS.len()];
    let answer = encode(target, text);
    assert_eq!(answer.events.is_empty(), answer.error().is_some());
    if (1..10).contains(&answer.events.len()) {
        decode(target, text);
        let codes =
            |events: &[Encoding]| -> Vec<_> { events.iter().map(|own| (*own.config(), own.modifiers)).collect() };
        for style in [Style::Register, Style::Terms] {
            let printed = perf_argument(&answer.events, style);
            let again = resolve(target, &printed);
            let is_too_long = again.error().is_some_and(|error| error.code() == "too-long");
            assert!(is_too_long || codes(&again.events) == codes(&answer.events), "{printed}: {again:?}");
        }
    }
});
