//! Compiles the vendors' event tables into one image.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use crate::table::{Dialect, Fixes, ImageBuilder, MapfileRow, Reader, Table, read_mapfile};
use crate::tsv::WITHOUT_GPL;
use crate::{Output, Result};

const ROOT: &str = "data/linux";

/// The models whose events are in a file that no mapfile names. Every RISC-V core has the firmware's events.
const TABLES_WITHOUT_MAPFILE: [(&str, &str); 3] = [
    ("apple-m1", "data/apple-events.json"),
    ("apple-m2", "data/apple-events.json"),
    ("other-riscv", "data/linux/riscv/riscv-sbi-firmware.json"),
];

/// The image holds a table for each model, in order; then the software events and common metrics;
/// then Armv8's common events; then the tables of Arm's system PMUs.
pub(crate) fn compile(out: &mut Output) -> Result<ImageBuilder> {
    let image = if WITHOUT_GPL { software_events_alone(out.models.count())? } else { all_tables(out)? };
    write(out, &image)?;
    Ok(image)
}

fn all_tables(out: &Output) -> Result<ImageBuilder> {
    let root = Path::new(ROOT);
    let mut fixes = Fixes::parse(&read_to_string("data/table-fixes.tsv")?, &read_to_string("data/fix-reasons.tsv")?)?;
    let mut tables: Vec<Option<Table>> = (0..out.models.count()).map(|_| None).collect();
    for architecture in MapfileRow::ARCHITECTURES.map(|name| root.join(name)) {
        let reader = Reader::for_architecture(&architecture)?;
        for row in read_mapfile(&architecture.join("mapfile.csv"))? {
            let slot = &mut tables[out.models.position(row.folder())?];
            if slot.is_none() {
                fixes.apply(row.folder(), slot.insert(reader.folder(&architecture.join(&row.path))?));
            }
        }
    }
    fixes.all_applied()?;
    for (model, file) in TABLES_WITHOUT_MAPFILE {
        let table = tables[out.models.position(model)?].insert(Table::default());
        Reader::default().file(Path::new(file), Dialect::Linux, table)?;
    }

    let mut image = ImageBuilder::default();
    for table in tables {
        image.add(table.unwrap_or_default());
    }
    let arm = Reader::for_architecture(&root.join("arm64"))?;
    image.add(arm.folder(&root.join("common/common"))?);
    let mut common = Table::default();
    arm.file(&root.join("arm64/common-and-microarch.json"), Dialect::Linux, &mut common)?;
    image.add(common);
    for folder in system_folders(&root.join("arm64"))? {
        image.add(arm.folder(&folder)?);
    }
    Ok(image)
}

/// An image of the same shape that reads nothing of Linux's. Only the software events are there, from a file of ours.
fn software_events_alone(models: usize) -> Result<ImageBuilder> {
    let mut image = ImageBuilder::default();
    for _ in 0..models {
        image.add(Table::default());
    }
    let mut software = Table::default();
    Reader::default().file(Path::new("data/software-events.json"), Dialect::Linux, &mut software)?;
    image.add(software);
    image.add(Table::default());
    Ok(image)
}

/// The folders named `sys`, which hold the events of PMUs outside the cores.
fn system_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        match entry?.path() {
            path if path.ends_with("sys") => found.push(path),
            path if path.is_dir() => found.extend(system_folders(&path)?),
            _ => {}
        }
    }
    found.sort();
    Ok(found)
}

fn write(out: &Output, image: &ImageBuilder) -> Result<()> {
    out.file("event-text.txt", image.pool.as_str())?;
    out.image("event-index", &image.index())?;
    out.image("event-numbers", &image.numbers)?;
    out.image("events-by-number", &image.by_number)?;
    out.image("core-events", &image.core_events)?;
    out.image("event-tables", &image.tables)?;
    out.image("events", &image.events)?;
    out.image("event-terms", &image.terms)?;
    out.image("event-fixes", &image.fixes)?;
    out.image("metrics", &image.metrics)?;
    out.image("metric-groups", &image.groups)
}
