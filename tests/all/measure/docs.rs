//! Runs the commands of docs/memory.md. In its examples `cat` makes a file, and a line of `...` stands for any lines.

use snapbox::Assert;

use crate::common::{Run, pmuevt};

#[test]
fn the_examples_show_what_the_commands_print() {
    let folder = tempfile::tempdir().unwrap();
    let blocks = include_str!("../../../docs/memory.md").split("```").filter_map(|part| part.strip_prefix("console"));
    let mut commands = 0;
    for example in blocks.flat_map(|block| block.trim_end().split("\n$ ").skip(1)) {
        let (command, shown) = example.split_once('\n').unwrap();
        let words = shlex::split(command).unwrap();
        if words[0] == "cat" {
            std::fs::write(folder.path().join(&words[1]), shown).unwrap();
            continue;
        }
        let run = Run::of(pmuevt(&[]).args(&words[1..]).current_dir(folder.path()));
        assert_eq!(run.status, 0, "{command}");
        Assert::new()
            .normalize_paths(false)
            .eq(format!("{command}\n{}{}", run.stdout, run.stderr), format!("{example}\n"));
        commands += 1;
    }
    assert!(commands >= 5);
}
