//! Compiles the list of CPU models, and reads the `models` column of the other data files.

use std::path::Path;

use crate::sheet::Cell;
use crate::table::{CpuId, IdPattern, MapfileRow, read_mapfile};
use crate::tsv::{self, TsvRow};
use crate::{Output, Result};

const FILE: &str = "data/cpus.tsv";

/// The tags that say which driver of Linux serves a model, with their variants of `Driver`.
const DRIVERS: [(&str, &str); 9] = [
    ("intel", "Intel"),
    ("amd", "Amd"),
    ("arm64", "Arm64"),
    ("armv7", "Armv7"),
    ("armv6", "Armv7"),
    ("apple", "Apple"),
    ("power", "Power"),
    ("riscv", "RiscV"),
    ("s390", "S390"),
];

/// The rows of data/cpus.tsv. A model's number is its position.
pub(crate) struct Models(Vec<TsvRow>);

impl Models {
    pub(crate) fn read() -> Result<Self> {
        let rows = tsv::read(FILE)?;
        if rows.len() > u128::BITS as usize {
            return Err(format!("{FILE}: ModelSet has room for {} models", u128::BITS).into());
        }
        Ok(Self(rows))
    }

    /// The number of the model with this name.
    pub(crate) fn position(&self, name: &str) -> Result<usize> {
        let position = self.0.iter().position(|row| row.get("name").is_ok_and(|listed| listed == name));
        Ok(position.ok_or(format!("{FILE} lacks the model {name}"))?)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// The models that a `models` cell names, one bit each.
    pub(crate) fn set(&self, cell: &str) -> Result<u128, String> {
        let mut set = 0;
        for item in cell.split_whitespace() {
            match item.strip_prefix('-') {
                Some(excluded) => set &= !self.intersection(excluded)?,
                None => set |= self.intersection(item)?,
            }
        }
        Ok(set)
    }

    /// The models that every part of an item such as `skl..gnr&server` names.
    fn intersection(&self, item: &str) -> Result<u128, String> {
        let mut set = u128::MAX;
        for part in item.split('&') {
            set &= match part.split_once("..") {
                Some((first, last)) => self.range(first, last)?,
                None => self.named(part)?,
            };
        }
        Ok(set)
    }

    /// The models from one row of the file to another, with both ends.
    fn range(&self, first: &str, last: &str) -> Result<u128, String> {
        let (low, high) = (self.named(first)?.trailing_zeros(), self.named(last)?.ilog2());
        if low > high {
            return Err(format!("{first}..{last} runs backwards"));
        }
        Ok((u128::MAX << low) & (u128::MAX >> (u128::BITS - 1 - high)))
    }

    /// The models that have a word as their name, or failing that as a tag, or failing that as an alias.
    fn named(&self, word: &str) -> Result<u128, String> {
        // An alias may be followed by `=` and the id of the CPU that it stands for.
        let has_word = |cell: &str| cell.split(' ').any(|listed| listed.split('=').next() == Some(word));
        for column in ["name", "tags", "aliases"] {
            let mut set = 0;
            for (position, row) in self.0.iter().enumerate() {
                if row.get(column).is_ok_and(has_word) {
                    set |= 1 << position;
                }
            }
            if set != 0 {
                return Ok(set);
            }
        }
        Err(format!("{FILE} has no model or tag {word}"))
    }
}

pub(crate) fn compile(out: &mut Output) -> Result<()> {
    let columns = ["name", "aliases", "title", "tags", "id"].map(|column| (column, Cell::Text));
    let mut models = Vec::new();
    for row in tsv::read(FILE)? {
        let tags = row.get("tags")?;
        let driver = DRIVERS.iter().find(|(tag, _)| tags.split(' ').any(|listed| listed == *tag));
        let driver = driver.map_or("Unknown", |(_, variant)| variant);
        models.push(format!("ModelRow {{ {}, driver: Driver::{driver} }}", out.fields(&row, &columns)?));
    }
    out.rows("cpus", &models)?;

    let mut patterns = Vec::new();
    let architectures: &[&str] = if tsv::WITHOUT_GPL { &[] } else { &MapfileRow::ARCHITECTURES };
    for architecture in architectures {
        for row in read_mapfile(&Path::new("data/linux").join(architecture).join("mapfile.csv"))? {
            patterns.push(row.pattern.for_model(out.models.position(row.folder())?));
        }
    }
    for (model, row) in out.models.0.iter().enumerate() {
        let ids_of_aliases = row.get("aliases")?.split(' ').filter_map(|alias| Some(alias.split_once('=')?.1));
        for id in ids_of_aliases.chain(row.get("id")?.split_whitespace()) {
            CpuId::parse(id).ok_or_else(|| row.error(format!("{id} is not a CPU id")))?;
        }
        for pattern in row.get("id")?.split_whitespace().filter_map(IdPattern::parse) {
            patterns.push(pattern.for_model(model));
        }
    }
    out.image("cpu-ids", &patterns)
}
