//! Whatever `stat` or `report` writes, `report` reads back with the same counts, figures and diagnostics.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Duration;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;

use crate::cli::render::{Format, Look, Output, Printer};
use crate::count::syscall::{Errno, Reading};
use crate::count::tests::fake::FakeKernel;
use crate::region::tests::MarkedCommand;
use crate::testing::{fixture, host, seeded};
use crate::{Measurement, Report, Scope, Split, Target};

const FORMATS: [Format; 3] = [Format::Text, Format::Json, Format::Csv];

#[derive(Clone, Default)]
struct Buffer(Rc<RefCell<Vec<u8>>>);

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn written(reports: &[Report], format: Format, each_interval: bool) -> String {
    let buffer = Buffer::default();
    let look = Look { width: 80, colour: false, is_terminal: false };
    let mut output = Output::new(format, Box::new(buffer.clone()), look);
    output.tell = |_| {};
    let mut printer = Printer::new(output, each_interval);
    for report in reports {
        printer.print(report).unwrap();
    }
    printer.finish_with(&[]).unwrap();
    String::from_utf8(buffer.0.take()).unwrap()
}

/// On a machine that has nothing in common with the one that counted.
fn read(text: &str) -> Vec<Report> {
    let elsewhere = host("architectures/power10", &[]);
    elsewhere.reports(text.as_bytes(), &[]).try_collect().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Each count, figure and diagnostic in words, with its number.
fn contents(report: &Report) -> Vec<(String, f64)> {
    let times = (report.time(), report.sample.time_of_day());
    let about = format!("{} {:?} {times:?} {}", report.cpu(), report.command(), report.has_failed());
    let mut contents = vec![(about, report.sample.elapsed.unwrap_or(-1.0))];
    for (row, column) in report.sample.iter() {
        let words =
            format!("{} {} {:?} {:?}", column.label, column.unit, row.place, std::mem::discriminant(&row.state));
        contents.push((words, row.amount().unwrap_or_default()));
    }
    for region in report.regions() {
        contents.push((format!("calls of {}", region.name), region.calls.unwrap()));
        contents.push((format!("time of {}", region.name), region.elapsed_seconds.unwrap()));
        let spread = region.elapsed_spread_percent.map_or(-1.0, |percent| 1000.0 + percent);
        contents.push((format!("spread of {}", region.name), spread));
    }
    for value in report.values() {
        let words = format!("{} {:?} {} {}", value.name(), value.scope(), value.is_bottleneck, value.counts_others_too);
        contents.push((words, value.value()));
    }
    if report.time().is_none() {
        contents.extend(report.diagnostics().iter().map(|said| (format!("{} {}", said.severity(), said.code()), 0.0)));
    }
    contents.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    contents
}

fn assert_same(before: &[Report], after: &[Report], text: &str) {
    assert_eq!(before.len(), after.len(), "{text}");
    for (before, after) in before.iter().map(contents).zip(after.iter().map(contents)) {
        let words = |contents: &[(String, f64)]| contents.iter().map(|(words, _)| words.clone()).collect_vec();
        assert_eq!(words(&before), words(&after), "{text}");
        for ((words, a), (_, b)) in before.iter().zip(&after) {
            assert!((a - b).abs() <= 1e-6 * a.abs() + 1e-9, "{words}: {a} became {b}\n{text}");
        }
    }
}

fn assert_round_trip(reports: &[Report]) {
    for format in FORMATS {
        let text = written(reports, format, true);
        assert_same(reports, &read(&text), &text);
    }
    let text = written(reports, Format::Text, false);
    assert_same(&reports.iter().filter(|report| report.time().is_none()).cloned().collect_vec(), &read(&text), &text);
}

#[derive(Clone, Copy, Debug)]
enum Timing {
    Once,
    Repeats,
    Passes,
    Intervals,
}

#[derive(Clone, Copy, Debug)]
enum Watch {
    Command,
    Cpus(Option<Split>),
    SomeCpus(Option<Split>),
    Threads,
    Cgroups(Option<Split>),
}

/// What `stat` gives on a modelled host whose counters take turns, starve, idle and refuse at random.
fn counted(machine: (&str, &str, &[&str]), watch: Watch, timing: Timing, seed: u64) -> Vec<Report> {
    let (name, events, metrics) = machine;
    let target = host(name, &[]);
    let kernel = FakeKernel::new(move |call| {
        let random = |salt: Option<u32>| {
            BuildHasherDefault::<DefaultHasher>::default().hash_one((seed, call.attr.type_id, call.attr.config, salt))
        };
        let (of_event, of_place) = (random(None), random(call.place.cpu.or(call.place.thread)));
        match of_place % 40 {
            _ if of_event % 25 == 0 && call.attr.type_id != 1 => Err(Errno::ENOENT),
            0 => Ok(Reading { value: 0, enabled: 1000, running: 0 }),
            1 => Ok(Reading::default()),
            turn => {
                Ok(Reading { value: of_place >> 34, enabled: 1000, running: if turn < 20 { 1000 } else { 20 * turn } })
            }
        }
    });
    kernel.state().descriptor_limit = 1 << 16;
    let script = format!("sleep 0.01; exit {} # `a` &amp;  \"<b>\"\n", seed % 3 / 2);
    let counting_kernel = kernel.clone();
    let (_program, command) = MarkedCommand::new(&script, move |run, link| {
        // Runs and passes differ in their regions.
        for (_, name) in (0..).zip(REGION_NAMES).filter(|(index, _)| (seed >> ((run + 5 * index) % 60)) & 3 == 0) {
            let _visit = link.enter(name.as_bytes());
            counting_kernel.count(Reading { value: seed % 100_000, enabled: 900, running: 300 * (seed % 4) });
        }
    });
    let mut measurement = target.measurement().events(target.encode(events).unwrap()).metrics(metrics).command(command);
    measurement = match watch {
        Watch::Command => measurement,
        Watch::Cpus(split) => split.into_iter().fold(measurement.scope(Scope::AllCpus), Measurement::split),
        Watch::SomeCpus(split) => {
            split.into_iter().fold(measurement.scope(Scope::Cpus(vec![0, 1])), Measurement::split)
        }
        Watch::Threads => measurement.scope(Scope::ThisProcess).split(Split::Thread),
        Watch::Cgroups(split) => {
            split.into_iter().fold(measurement.scope(Scope::AllCpus).for_each_cgroup(&["^/$"]), Measurement::split)
        }
    };
    measurement = match timing {
        Timing::Once => measurement,
        Timing::Repeats if matches!(watch, Watch::Threads) => measurement,
        Timing::Repeats => measurement.repeats(2),
        Timing::Passes => measurement.without_multiplexing(),
        Timing::Intervals => measurement.interval(Duration::from_millis(8)),
    };
    let more = || kernel.count(Reading { value: 1 + seed % 1_000_000, enabled: 700, running: 500 });
    measurement.start_on(kernel.host(&target)).unwrap().inspect(|_| more()).collect()
}

const REGION_NAMES: [&str; 7] = [
    "solve",
    " two  spaces ",
    "=1+1",
    "a,\"b\";\n\u{1b}[0m",
    "x cgroup=y region=z",
    "{\"kind\":\"run\"}",
    "é (1) | 2 calls",
];

const MACHINES: [(&str, &str, &[&str]); 7] = [
    ("skx", "task-clock,uncore_imc/cas_count_read/,cpu/event=0xc0,name=M/u", &["dram", "loads", "topdown:1"]),
    ("spr", "page-faults,power/energy-pkg/", &["topdown", r"mine=instructions / #num_packages"]),
    ("adl", "task-clock,cache-misses", &["llc", "ipc"]),
    ("zen4", "task-clock,cycles:G,cycles:H,instructions:G,instructions:H", &[]),
    ("vm-skx", "task-clock", &["dram"]),
    ("biglittle", "task-clock,cycles,instructions", &[]),
    ("n1", "task-clock,duration_time", &["branches", "tlb"]),
];

fn runs() -> impl Strategy<Value = Vec<Report>> {
    let mut splits = vec![Watch::Command, Watch::Command, Watch::Threads, Watch::Cpus(None), Watch::Cgroups(None)];
    splits.extend([Split::Cpu, Split::Core, Split::Socket, Split::Node].map(|split| Watch::Cpus(Some(split))));
    splits.push(Watch::Cgroups(Some(Split::Node)));
    let timings = vec![Timing::Once, Timing::Repeats, Timing::Passes, Timing::Intervals];
    let run = (select(MACHINES.to_vec()), select(splits), select(timings), any::<u64>());
    let runs = proptest::collection::vec(run, 1..3).no_shrink();
    runs.prop_map(|runs| {
        runs.into_iter().flat_map(|(machine, split, timing, seed)| counted(machine, split, timing, seed)).collect()
    })
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn what_stat_writes_is_read_back(reports in runs()) {
        assert_round_trip(&reports);
    }

    #[test]
    fn a_log_that_was_cut_off_gives_no_other_numbers(seed: u64, cut: prop::sample::Index, format in select(FORMATS.to_vec())) {
        let reports = counted(("skx", "task-clock,cycles,instructions", &[]), Watch::Cpus(Some(Split::Socket)), Timing::Intervals, seed);
        let text = written(&reports, format, true);
        let start = &text.as_bytes()[..cut.index(text.len())];
        let Ok(rest) = Target::this_host().reports(start, &[]).collect::<Result<Vec<_>, _>>() else { return Ok(()) };
        for (interval, whole) in rest.iter().filter(|report| report.time().is_some()).zip(&reports) {
            for (words, number) in contents(interval) {
                let is_known = |(known, other): &(String, f64)| *known == words && (number - other).abs() <= 1e-6 * number.abs();
                prop_assert!(contents(whole).iter().any(is_known) || words.starts_with(interval.cpu()), "{words} {number}");
            }
        }
        assert_round_trip(&rest);
    }
}

#[test]
fn a_figure_that_depends_on_the_topology_is_read_back() {
    let machine = ("spr", "page-faults", &["mine=instructions / #num_cpus_online / #num_dies / #num_cores"][..]);
    for split in [None, Some(Split::Cpu), Some(Split::Core), Some(Split::Socket), Some(Split::Node)] {
        assert_round_trip(&counted(machine, Watch::Cpus(split), Timing::Once, 1));
        assert_round_trip(&counted(machine, Watch::SomeCpus(split), Timing::Once, 1));
    }
}

#[test]
fn what_report_makes_of_perfs_output_is_read_back() {
    let hybrid = "Performance counter stats for './a':\n400,000 cpu_atom/LLC-load-misses/ (30.00%)\n\
                  5,000 cpu_core/LLC-load-misses/ (70.00%)\n2.0 seconds time elapsed\n";
    let threads = "a  b&amp;`-12;5;;cycles;9;100.00\n=x-13;7;;cycles;9;50.00\n=x-13;7;;instructions;9;50.00\n";
    let shares =
        "1.000000000,5,,cycles,9,100.00,31.0,%  tma_retiring\n2.000000000,6,,cycles,9,100.00,41.0,%  tma_retiring\n";
    let mut files =
        vec![("adl".to_owned(), hybrid.to_owned()), ("skx".into(), threads.into()), ("spr".into(), shares.into())];
    let text = |name: &str| std::fs::read_to_string(fixture(&format!("perf-output/{name}"))).unwrap();
    let expected = text("expected.tsv");
    files.extend(
        crate::testing::rows(&expected).map(|row| (row[1], row[0])).dedup().map(|(cpu, name)| (cpu.into(), text(name))),
    );
    for (cpu, file) in files {
        assert_round_trip(
            &Target::for_cpu(&cpu).unwrap().reports(file.as_bytes(), &[]).try_collect::<_, Vec<_>, _>().unwrap(),
        );
    }
}
