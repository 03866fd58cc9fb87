//! Damaged copies of what `perf stat` printed, followed through to the figures.

use proptest::proptest;

use crate::machine::Target;
use crate::metric::{Constants, Metrics, Purpose};
use crate::perf_output::PerfReader;
use crate::report::ReportBuilder;
use crate::testing::{fixture, mutated, seeded};

fn outputs() -> Vec<String> {
    let files = std::fs::read_dir(fixture("perf-output")).unwrap();
    let mut texts: Vec<_> = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    // A folder is listed in any order, and the cases must be the same everywhere.
    texts.sort();
    texts
}

fn report(text: &str) -> crate::Result<()> {
    let mut reader = PerfReader::default();
    for (line, number) in text.lines().zip(1..) {
        reader.feed(number, line)?;
    }
    reader.finish()?;

    let target = Target::for_cpu("snb")?;
    let mut reports =
        ReportBuilder::new(Metrics::select(Constants::new(&target), &[] as &[String], Purpose::ReadingCounts));
    while let Some(sample) = reader.next_sample() {
        reports.add(sample);
    }
    reports.finish();
    Ok(())
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn any_text_gives_a_report_or_an_error(text in mutated(outputs())) {
        if let Err(diagnostic) = report(&text) {
            assert!(diagnostic.is_error(), "{diagnostic}");
        }
    }
}
