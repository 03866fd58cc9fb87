use snapbox::cmd::Command;

use crate::common::{BINARY, HostFolder, Run, run};

/// What bash is offered, where it has broken the last word as it does by default.
fn offered(line: &str) -> Vec<String> {
    let replaced = line.rsplit([' ', ':', '=', '\'']).next().unwrap();
    run(&["completions", "bash", "--", &format!("pmuevt {line}"), replaced]).stdout.lines().map(str::to_owned).collect()
}

#[test]
fn each_kind_of_argument_completes() {
    for (line, expected) in [
        ("tra", &["translate"][..]),
        ("--json help tra", &["translate"]),
        ("translate --t", &["--to", "--tables"]),
        ("encode --as r", &["register", "raw"]),
        ("completions z", &["zsh"]),
        ("--cpu sapp", &["sapphirerapids"]),
        ("translate --to=zen4", &["zen4"]),
        ("list --cpu skx --pmu uncore_up", &["uncore_upi"]),
        ("recipe dr", &["dram"]),
        ("metric --cpu skx tma_retir", &["tma_retiring", "tma_retiring_group"]),
        ("stat --cpu skx -M dram,traf", &["dram,traffic"]),
        ("stat -e task-c", &["task-clock"]),
        ("stat -e cs ", &[":commands"]),
        ("stat -e cs ls -", &[":files"]),
        ("encode --file ", &[":files"]),
        ("report before.txt ", &[":files"]),
        ("stat -G dr", &[]),
        ("check cycles -- ", &[":commands"]),
        ("check cycles -- ls --", &[":files"]),
        ("--cpu zen4 encode ex_ret_ins", &["ex_ret_instr"]),
        ("encode --cpu 'Xeon Gold 6148' longest_lat_cache.m", &["longest_lat_cache.miss"]),
        ("encode --cpu=snb L3_LAT_CACHE:", &["REFERENCE", "MISS"]),
        ("check_events --cpu snb L3_LAT_CACHE:M", &["MISS"]),
        ("encode --cpu skx '{cycles,task-c", &["{cycles,task-clock"]),
        ("encode --cpu skx uncore_imc/cas_count_r", &["uncore_imc/cas_count_read/"]),
        ("encode --cpu nonsense cyc", &[]),
    ] {
        let (mut offered, mut expected) = (offered(line), expected.to_vec());
        offered.sort();
        expected.sort();
        assert_eq!(offered, expected, "{line}");
    }
}

#[test]
fn the_events_are_those_of_the_chosen_host() {
    let host = HostFolder::new("zen4");
    assert_eq!(offered(&format!("encode --host {} ex_ret_ins", host.path())), ["ex_ret_instr"]);
}

#[test]
fn zsh_and_fish_get_descriptions() {
    let answer = |shell| run(&["completions", shell, "--", "pmuevt encode --cpu skx LONGEST_LAT_CACHE:M"]).stdout;
    assert!(answer("zsh").starts_with("LONGEST_LAT_CACHE\\:MISS:Core-originated"));
    assert!(answer("fish").starts_with("LONGEST_LAT_CACHE:MISS\tCore-originated"));
}

#[test]
fn the_script_works_in_bash() {
    let script = r#"eval "$("$0" completions bash)"
        COMP_LINE='pmuevt encode --cpu snb L3_LAT_CACHE:M' COMP_POINT=38
        _pmuevt "$0" M && echo "${COMPREPLY[@]}""#;
    // macOS has bash 3, and a minimal system has none.
    if Command::new("bash").args(["-c", "type mapfile"]).output().is_ok_and(|output| output.status.success()) {
        assert_eq!(Run::of(Command::new("bash").args(["-c", script, BINARY])).stdout, "MISS\n");
    }
    assert!(run(&["completions", "bash"]).stdout.ends_with("complete -F _pmuevt pmuevt\n"));
}

#[test]
fn every_command_is_in_the_manual_and_has_examples() {
    let manual = run(&["man"]).stdout;
    let commands = offered("");
    assert!(commands.len() > 10);
    for command in commands.iter().filter(|command| *command != "help") {
        assert!(manual.contains(&format!(".SS {command}\n")), "{command}");
        let help = run(&[command, "--help"]).stdout;
        assert!(help.rsplit("\n\n").next().unwrap().starts_with("Example"), "{command}");
    }
    assert!(manual.contains(".SH \"EXIT STATUS\"") && manual.contains("PMUEVT_TABLES"));
}
