//! `pmuevt stat`. The tests that need counts use software events, and accept a kernel that refuses even those.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use pmuevt::internal::count::{Attr, Count as Raw, Descriptor, Errno, Kernel, Machine, Place, Session, Watch};
use pmuevt::internal::metric::{Constants, Request};
use pmuevt::internal::report::{Analyst, Count, Reach, Reading, Repeats, Report, Roster, Sample};
use pmuevt::internal::target::{Choice, Target};
use serde_json::Value;
use snapbox::assert_data_eq;

use crate::common::{BINARY, HostFolder, Run, pmuevt, run};

fn of_kind(text: &str, kind: &str) -> Vec<Value> {
    let objects = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    objects.filter(|object| object["kind"] == kind).collect()
}

fn counts(arguments: &[&str]) -> Vec<Value> {
    of_kind(&run(&[&["stat", "--json"], arguments].concat()).stderr, "count")
}

/// Where the kernel refuses, the refusal must be explained.
fn can_count() -> bool {
    let run = run(&["stat", "--json", "-e", "page-faults", "true"]);
    let is_counted = of_kind(&run.stderr, "count")[0]["status"] == "counted";
    assert!(is_counted || !of_kind(&run.stderr, "diagnostic").is_empty());
    is_counted
}

#[test]
fn the_commands_input_output_and_status_pass_through() {
    let run =
        Run::of(pmuevt(&["stat", "-e", "task-clock", "sh", "-c", "cat; echo \"$0\"; exit 7", "--json"]).stdin("in "));
    assert_eq!((run.status, run.stdout.as_str()), (7, "in --json\n"));
    assert!(run.stderr.contains("task-clock"));
    assert_eq!(crate::common::run(&["stat", "-e", "cs", "--", "sh", "-c", "kill -KILL $$"]).status, 137);
}

#[test]
fn children_are_counted() {
    let faults = |script| counts(&["-e", "page-faults", "sh", "-c", script])[0]["count"].as_f64();
    if can_count() {
        assert!(faults("for n in 1 2 3 4 5 6 7 8; do sh -c true; done").unwrap() > 4.0 * faults("true").unwrap());
    }
}

#[test]
fn a_run_that_never_starts_leaves_the_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new, mark] = ["old", "new", "mark"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let precious = "precious\n".repeat(1000);
    std::fs::write(&old, &precious).unwrap();
    let cases: [(&[&str], i32); 6] = [
        (&["-e", "cs,no_such_event", "touch", &mark], 1),
        (&["-M", "no_such_metric", "touch", &mark], 1),
        (&["-C", "8000", "touch", &mark], 2),
        (&["-p", "4294967295", "touch", &mark], 2),
        (&["-e", "cs", "no-such-command"], 127),
        (&["-e", "cs", &old], 126),
    ];
    for (arguments, status) in cases {
        for path in [&old, &new] {
            let run = run(&[&["stat", "-o", path], arguments].concat());
            assert!(run.status == status && run.stderr.contains("error: "), "{arguments:?}: {}", run.stderr);
        }
        assert_eq!(std::fs::read_to_string(&old).unwrap(), precious);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1, "{arguments:?}");
    }
    assert_eq!(run(&["stat", "-e", "cs", "-o", "/no/such/folder/file", "touch", &mark]).status, 2);
    assert!(!std::fs::exists(&mark).unwrap());

    let written = run(&["stat", "--json", "-e", "cs", "-o", &old, "true"]);
    assert_eq!((written.status, written.stderr.as_str()), (0, ""));
    assert_eq!(of_kind(&std::fs::read_to_string(&old).unwrap(), "count").len(), 1);
}

#[test]
fn a_full_disk_is_an_error() {
    let run = run(&["stat", "-e", "cs", "-o", "/dev/full", "true"]);
    assert!(run.status == 2 && run.said().contains("cannot write"), "{}", run.stderr);
}

#[test]
fn an_event_that_does_not_open_leaves_the_rest_counting() {
    let run = run(&["stat", "--json", "-e", "software/config=0x7fff/,page-faults", "true"]);
    let counts = of_kind(&run.stderr, "count");
    assert_eq!((run.status, &counts[0]["status"], &counts[0]["count"]), (0, &"not-supported".into(), &Value::Null));
    assert_eq!(counts[1]["status"] == "counted", can_count());
    assert!(!of_kind(&run.stderr, "diagnostic").is_empty());
}

#[test]
fn repeats_run_the_command_each_time_and_name_its_failures() {
    let run = run(&["stat", "-r", "3", "-e", "page-faults", "sh", "-c", "echo run; exit 4"]);
    assert_eq!((run.status, run.stdout.as_str()), (4, "run\nrun\nrun\n"));
    assert!(
        run.said().contains("mean of 3 runs") && run.said().contains("failed in 3 of the 3 runs"),
        "{}",
        run.stderr
    );
}

#[test]
fn the_spread_is_the_standard_error_of_the_mean() {
    let mut repeats = Repeats::default();
    for count in [90.0, 100.0, 110.0] {
        let starved = Reading { percent_running: Some(0.0), ..Reading::new("b", Count::NotCounted) };
        let readings = vec![Reading::new("a", Count::Counted(count)), starved];
        repeats.add(Sample { elapsed: Some(2.0), readings, ..Sample::default() });
    }
    let mean = repeats.mean().unwrap();
    assert_eq!((mean.readings[0].count, mean.readings[1].count), (Count::Counted(100.0), Count::NotCounted));
    assert!((mean.readings[0].spread_percent.unwrap() - 10.0 / 3f64.sqrt()).abs() < 1e-9);
    assert_eq!((mean.elapsed, mean.elapsed_spread_percent, mean.repeats), (Some(2.0), Some(0.0), Some(3)));
}

#[test]
fn intervals_come_while_the_command_runs_and_an_interrupt_gives_the_rest() {
    let mut stat = Command::new(BINARY);
    stat.args(["stat", "-I", "10", "-e", "duration_time", "cat"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut stat = stat.spawn().unwrap();
    let (input, mut lines) =
        (stat.stdin.take(), BufReader::new(stat.stderr.take().unwrap()).lines().map(Result::unwrap));
    assert_eq!(lines.by_ref().filter(|line| line.contains("duration_time")).take(2).count(), 2);
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", stat.id())]).status().unwrap().success());
    assert!(lines.collect::<String>().contains("Counts for 'cat'"));
    assert_eq!(stat.wait().unwrap().code(), Some(143));
    drop(input);
}

#[test]
fn each_event_is_shown_as_it_was_written() {
    let counts = counts(&["-e", "Faults:u,{cs:u,task-clock:u}", "-e", "software/config=2,name=mine/u", "true"]);
    let events: Vec<_> = counts.iter().map(|count| count["event"].as_str().unwrap()).collect();
    assert_eq!(events, ["Faults:u", "cs:u", "task-clock:u", "mine"]);
}

#[test]
fn usage_is_checked_before_anything_runs() {
    let cases: [&[&str]; 5] =
        [&["-e", "cs"], &["-I", "0", "true"], &["-a", "-r", "2"], &["-C", "x", "true"], &["-a", "-p", "1"]];
    for arguments in cases {
        assert_eq!(run(&[&["stat"], arguments].concat()).status, 2, "{arguments:?}");
    }
}

#[test]
fn text_for_a_terminal() {
    let shown = run(&["stat", "-e", "duration_time", "-r", "2", "true"]).stderr;
    assert_data_eq!(
        shown.split_whitespace().collect::<Vec<_>>().join(" "),
        "Counts for 'true' on [..] ± [..]%, mean of 2 runs [..] ns duration_time ± [..]%"
    );
}

/// A kernel on which a function says what each counter reads.
struct Scripted(fn(&Attr) -> Raw);
struct Fixed(Raw);

impl Descriptor for Fixed {
    fn number(&self) -> i32 {
        3
    }

    fn switch(&self, _on: bool) -> Result<(), Errno> {
        Ok(())
    }

    fn read(&self) -> Result<Raw, Errno> {
        Ok(self.0)
    }
}

impl Kernel for Scripted {
    fn open(&self, attr: &Attr, _place: Place, _leader: Option<i32>) -> Result<Box<dyn Descriptor>, Errno> {
        Ok(Box::new(Fixed(self.0(attr))))
    }

    fn descriptor_limit(&self) -> u64 {
        1024
    }

    fn raise_descriptor_limit(&self) -> bool {
        false
    }

    fn affinity(&self) -> Vec<u32> {
        vec![0]
    }

    fn set_affinity(&self, _cpus: &[u32]) -> Result<(), Errno> {
        Ok(())
    }
}

/// What `stat -e EVENTS -M RECIPE` makes of a modelled host's counters.
fn modelled(host: &str, events: &str, recipe: &str, read: fn(&Attr) -> Raw) -> Report {
    let folder = HostFolder::new(host);
    let choose = || Target::choose(Choice { host: Some(folder.path().as_ref()), ..Choice::default() }).unwrap();
    let target = choose();
    let (mut roster, mut request, constants) = (Roster::new(&target), Request::new(&target), Constants::new(&target));
    roster.add_events(events);
    let asked = request.select(recipe, &constants, &|_| None).figures;
    roster.add_figures(request.set(), &asked, &constants);
    let machine = Machine::modelled(&target, choose(), Box::new(Scripted(read)));
    let mut session = Session::open(&machine, &roster.plan().groups, &Watch::Command).unwrap();
    let (entries, tallies) = (roster.entries(session.slots()), session.read().tallies);
    let mut analyst = Analyst::new(&target, request, constants, asked);
    entries.iter().for_each(|entry| analyst.introduce(&entry.text, &entry.event));
    let readings = entries.iter().map(|entry| entry.reading(&tallies)).collect();
    analyst.add(Sample { elapsed: Some(1.0), reach: Reach::Task, readings, ..Sample::default() }).remove(0)
}

fn figure(report: &Report, name: &str) -> Option<f64> {
    report.figures.iter().find(|figure| figure.name == name && figure.scope.is_none()).map(|figure| figure.value)
}

#[test]
fn boxes_and_sockets_are_summed_and_scaled_once() {
    let report =
        modelled("skx", "uncore_imc/cas_count_read/", "dram", |_| Raw { value: 1 << 14, enabled: 9, running: 9 });
    let [reads, writes] = &report.sample.readings[..] else { panic!("the reads are counted twice") };
    // Six controllers on each of two sockets, and a mebibyte each.
    assert_eq!((reads.count, reads.unit.as_deref()), (Count::Counted(12.0), Some("MiB")));
    assert_eq!(writes.count, Count::Counted(12.0 * 16_384.0));
    assert_eq!(figure(&report, "dram_bandwidth"), Some(24.0 * 1_048_576.0));
}

#[test]
fn multiplexed_counts_are_scaled_and_a_counter_that_never_ran_gives_no_figure() {
    let report = modelled("skl", "task-clock", "loads", |attr| match attr.config[0] {
        0x81d0 => Raw { value: 250, enabled: 100, running: 25 },
        0x2d1 => Raw { value: 0, enabled: 100, running: 0 },
        _ => Raw { value: 100, enabled: 100, running: 100 },
    });
    let row = |name: &str| report.sample.readings.iter().find(|reading| reading.event.ends_with(name)).unwrap();
    assert_eq!((row("ALL_LOADS").count, row("ALL_LOADS").percent_running), (Count::Counted(1000.0), Some(25.0)));
    assert_eq!(row("L2_HIT").count, Count::NotCounted);
    let figures = ["loads_l1", "loads_l2", "loads_unexplained"].map(|name| figure(&report, name));
    assert_eq!(figures, [Some(0.1), None, None]);
    assert!(["multiplexed", "not-counted"].iter().all(|&code| report.findings.iter().any(|said| said.code() == code)));
}

#[test]
fn the_core_types_of_a_hybrid_simply_add_up() {
    // The software counters time the stay on each CPU, and the events run for less than that.
    let report = modelled("adl", "cache-misses", "llc", |attr| match attr.kind {
        1 => Raw { value: 0, enabled: 1000, running: 10 },
        _ => Raw { value: 100, enabled: 1000, running: 50 },
    });
    let parts: Vec<_> = report.sample.readings[..2].iter().map(|reading| reading.count.value().unwrap()).collect();
    assert_eq!(figure(&report, "generic_cache_misses"), Some(parts[0] + parts[1]));
}
