//! What `perf stat` printed, through to the figures.
#![no_main]

use std::sync::LazyLock;

use pmuevt::internal::metric::{Constants, Request};
use pmuevt::internal::report::{Analyst, PerfReader};
use pmuevt::internal::target::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| Target::for_cpu("snb").unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (samples, _) = PerfReader::read(text);
    if !samples.is_empty() {
        let mut analyst = Analyst::new(&TARGET, Request::new(&TARGET), Constants::new(&TARGET), Vec::new());
        samples.into_iter().for_each(|sample| drop(analyst.add(sample)));
        analyst.finish();
    }
});
