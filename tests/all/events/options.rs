//! What holds for every command: an option is used or gets a warning, and a list is as good as separate words.

use crate::common::{Run, pmuevt, run};

fn run_line(line: &str) -> Run {
    run(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn an_option_that_a_command_does_not_use_gets_a_warning() {
    let cases = [
        ("recipe --file /nonexistent", "--file"),
        ("recipe --cpu skx dram --file /nonexistent", "--file"),
        ("recipe --cpu skx", "--cpu"),
        ("cpus --file /nonexistent", "--file"),
        ("cpus --host /nonexistent", "--host"),
        ("cpus --tables /nonexistent", "--tables"),
        ("doctor --cpu skx --file /nonexistent", "--file"),
        ("pmus --cpu skx --file /nonexistent", "--file"),
        ("metric --cpu skx --groups --file /nonexistent", "--file"),
        ("showevtinfo -L L1D --cpu skx --file /nonexistent", "--file"),
        ("man --json", "--json"),
        ("completions bash --csv", "--csv"),
    ];
    for (line, option) in cases {
        let stderr = run_line(line).stderr;
        let warnings: Vec<_> = stderr.lines().filter(|line| line.ends_with("has no effect here")).collect();
        assert_eq!(warnings, [format!("warning: {option} has no effect here")], "{line}");
    }
}

#[test]
fn a_default_from_the_environment_gets_no_warning() {
    assert_eq!(Run::of(pmuevt(&["cpus"]).env("PMUEVT_CPU", "skx")).stderr, "");
}

#[test]
fn a_file_without_inputs_gets_a_warning() {
    let commands =
        ["encode", "decode", "show", "search", "list L1D", "translate --to spr", "plan", "evt2raw", "metric"];
    for command in commands {
        for text in ["", "\n  # only a comment\n"] {
            let run = Run::of(pmuevt(&["--cpu", "snb", "--file", "-"]).args(command.split(' ')).stdin(text));
            assert_eq!(run.stderr.matches("warning: standard input is empty").count(), 1, "{command}: {}", run.stderr);
        }
    }
}

#[test]
fn a_list_gives_what_separate_words_give() {
    let cases = [
        ("show --cpu zen4", "cache-misses,LLC-misses"),
        ("show --cpu zen4", "LLC-misses:u,cycles,LLC-loads,instructions"),
        ("show --cpu adl", "L1-dcache-load-misses,cycles"),
        ("encode --cpu skx", "cycles,L1D.REPLACEMENT"),
        ("decode --cpu skx", "r412e,151,0x4300c0"),
        ("list --cpu skx", "L1D.REPL,dtlb_load*"),
        ("translate --cpu skx --to spr", "cycles,L1D.REPLACEMENT"),
        ("plan --cpu skx", "cycles,L1D.REPLACEMENT"),
    ];
    for (command, list) in cases {
        let together = run_line(&format!("{command} {list}"));
        let apart = run_line(&format!("{command} {}", list.replace(',', " ")));
        assert_eq!((together.status, apart.status), (0, 0), "{command} {list}: {}", together.stderr);
        assert_eq!(together.stdout, apart.stdout, "{command} {list}");
    }
}
