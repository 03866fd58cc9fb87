//! Holds the source to the layers of docs/architecture.md.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The top-level modules, in the order of lib.rs.
fn layers() -> Vec<&'static str> {
    include_str!("lib.rs")
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect()
}

/// Each module below a folder with its source, without tests and comments.
fn sources(folder: &Path, module: &Module) -> Vec<(Module, String)> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = if name == "mod" { module.clone() } else { [module.clone(), vec![name.to_owned()]].concat() };
        if ["lib", "main", "tests", "testing"].contains(&name) {
            continue;
        }
        if path.is_dir() {
            found.extend(sources(&path, &inner));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("\nmod tests {").next().unwrap().lines();
            found
                .push((inner, code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")));
        }
    }
    found
}

/// Each import, as the two sibling modules between which it runs. An import from a module's own parent or
/// grandparent runs to that ancestor, which leads back to it.
fn imports() -> BTreeSet<(Module, Module)> {
    let sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new());
    let is_module = |path: &[String]| sources.iter().any(|(module, _)| module == path);
    let pattern = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let mut imports = BTreeSet::new();
    for (module, source) in &sources {
        for found in pattern.captures_iter(source).filter(|found| found[0].contains("::")) {
            for item in found.get(2).map_or("", |list| list.as_str()).trim_end_matches([',', '\n']).split(',') {
                let mut path = module.clone();
                for word in found[1].split("::").chain(item.trim().split("::")) {
                    match word {
                        "crate" => path.clear(),
                        "super" => _ = path.pop(),
                        _ => path.push(word.to_owned()),
                    }
                }
                let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
                if shared == module.len() || shared == path.len() {
                    continue;
                }
                if is_module(&path[..=shared]) {
                    imports.insert((module[..=shared].to_vec(), path[..=shared].to_vec()));
                } else {
                    imports.insert((module[..=shared].to_vec(), module[..shared].to_vec()));
                    imports.insert((module[..shared].to_vec(), module[..=shared].to_vec()));
                }
            }
        }
    }
    imports
}

#[test]
fn a_layer_imports_only_from_those_below_it() {
    let (layers, imports) = (layers(), imports());
    let rank = |module: &Module| layers.iter().position(|layer| *layer == module[0]);
    let between_layers: Vec<_> = imports.iter().filter(|(from, to)| from.len() == 1 && to.len() == 1).collect();
    assert!(between_layers.len() > 50, "the imports were not found");
    let upward: Vec<_> = between_layers.into_iter().filter(|(from, to)| rank(from) < rank(to)).collect();
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut imports = imports();
    // An import that no other leads to, or that leads to no other, is not part of a circle.
    loop {
        let before = imports.clone();
        imports.retain(|(from, to)| {
            before.iter().any(|(_, end)| end == from) && before.iter().any(|(start, _)| start == to)
        });
        if imports.len() == before.len() {
            break;
        }
    }
    let circles: Vec<_> =
        imports.iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn every_sort_goes_through_order() {
    let sort = Regex::new(r"\.sort(ed)?(_\w+)?\(").unwrap();
    let sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new());
    let sorting: Vec<_> =
        sources.iter().filter(|(_, code)| sort.is_match(code)).map(|(name, _)| name.join("::")).collect();
    assert_eq!(sorting, ["order"]);
}
