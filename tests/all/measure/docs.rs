//! Runs the commands of the pages on answers. In their examples `cat` makes a file, and a line of `...` stands for any lines.

use snapbox::Assert;

use super::on_one_stream;
use crate::common::Run;

#[test]
fn the_memory_questions_show_what_the_commands_print() {
    check(include_str!("../../../docs/memory.md"));
}

#[test]
fn the_way_to_a_bottleneck_shows_what_the_commands_print() {
    let page = include_str!("../../../docs/bottlenecks.md");
    check(page);
    let readme = include_str!("../../../README.md");
    let (_, from_tree) = readme.split_once("\nTop-down\n").unwrap();
    assert!(page.contains(from_tree.split("```").next().unwrap()), "the README's tree is not the page's");
}

fn check(page: &str) {
    let folder = tempfile::tempdir().unwrap();
    let blocks = page.split("```").filter_map(|part| part.strip_prefix("console"));
    let mut commands = 0;
    for example in blocks.flat_map(|block| block.trim_end().split("\n$ ").skip(1)) {
        let (command, shown) = example.split_once('\n').unwrap();
        let words = shlex::split(command).unwrap();
        if words[0] == "cat" {
            std::fs::write(folder.path().join(&words[1]), shown).unwrap();
            continue;
        }
        let run = Run::of(on_one_stream().args(&words[1..]).current_dir(folder.path()));
        assert_eq!(run.status, 0, "{command}");
        Assert::new()
            .normalize_paths(false)
            .eq(format!("{command}\n{}{}", run.stdout, run.stderr), format!("{example}\n"));
        commands += 1;
    }
    assert!(commands >= 4);
}
