//! Runs every `console` example of the manual. CONTRIBUTING.md says how to write one.

use std::fs;
use std::path::{Path, PathBuf};

use snapbox::Assert;

use crate::common::{HostFolder, Run, run};

/// The snapshots that an example may give to `--host`, and the modelled host that each is taken of.
const SNAPSHOTS: [(&str, &str); 2] = [("server.json", "skx"), ("vm.json", "vm-nopmu")];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path and the text of each page.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect();
    paths.sort();
    paths.extend(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)));
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The language and the body of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Each command of a page's `console` blocks, with the output that the page shows for it.
fn examples(page: &str) -> Vec<(&str, String)> {
    let mut examples: Vec<(&str, String)> = Vec::new();
    for (_, body) in blocks(page).filter(|(language, _)| *language == "console") {
        assert!(body.starts_with("$ "), "a console block must start with a command:\n{body}");
        for line in body.lines() {
            match line.strip_prefix("$ ") {
                Some(command) => examples.push((command, String::new())),
                None => examples.last_mut().unwrap().1.extend([line, "\n"]),
            }
        }
    }
    examples
}

#[test]
fn every_example_shows_what_its_command_prints() {
    let snapshots = SNAPSHOTS.map(|(file, host)| (file, run(&["snapshot", "--host", HostFolder::new(host).path()])));
    let mut commands = 0;
    for (path, page) in pages() {
        let folder = tempfile::tempdir().unwrap();
        for (file, snapshot) in &snapshots {
            fs::write(folder.path().join(file), &snapshot.stdout).unwrap();
        }
        for (command, shown) in examples(&page) {
            if let Some(file) = command.strip_prefix("cat ") {
                fs::write(folder.path().join(file), shown).unwrap();
                continue;
            }
            let heading = format!("{}\n$ {command}\n", path.display());
            let run = Run::on_terminal(&command.replace("cargo run -- ", "pmuevt "), folder.path());
            let shows_error = shown.lines().any(|line| line.starts_with("error: "));
            Assert::new().normalize_paths(false).eq(heading.clone() + &run.stdout, heading.clone() + &shown);
            assert_eq!(run.status != 0, shows_error, "{heading}ended with status {}", run.status);
            commands += 1;
        }
    }
    assert!(commands > 20, "only {commands} examples were found");
}

#[test]
fn no_example_hides_in_another_kind_of_block() {
    for (path, page) in pages() {
        for (_, body) in blocks(&page).filter(|(language, _)| *language != "console") {
            assert!(!body.lines().any(|line| line.starts_with("$ ")), "{}:\n{body}", path.display());
        }
    }
}

#[test]
fn the_tree_in_the_readme_is_one_that_an_example_prints() {
    let read = |name: &str| fs::read_to_string(root().join(name)).unwrap();
    let readme = read("README.md");
    let (_, tree) = blocks(&readme).find(|(_, body)| body.starts_with("Top-down\n")).unwrap();
    assert!(examples(&read("docs/bottlenecks.md")).iter().any(|(_, shown)| shown.contains(tree)));
}

/// The name by which a link points at a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            let is_found = target.exists() && (wanted.is_empty() || fs::read_to_string(&target).is_ok_and(has_heading));
            assert!(is_found, "{}: {link}", path.display());
        }
    }
}
