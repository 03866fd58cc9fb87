//! Compiles the list of CPU models, and reads the `models` column of the other data files.

use std::path::Path;

use crate::sheet::Cell;
use crate::table::{CpuId, IdPattern, read_mapfile};
use crate::tsv::{self, Row};
use crate::{Out, Result};

const FILE: &str = "data/cpus.tsv";

/// The tags that say which driver of Linux serves a model, with their variants of `Driver`.
const DRIVERS: [(&str, &str); 4] = [("intel", "Intel"), ("amd", "Amd"), ("arm64", "Arm64"), ("armv7", "Armv7")];

/// The rows of data/cpus.tsv. A model's number is its position.
pub(crate) struct Models(Vec<Row>);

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
        let position = self.0.iter().position(|row| row.get("name").is_ok_and(|own| own == name));
        Ok(position.ok_or(format!("{FILE} lacks the model {name}"))?)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// The models that a `models` cell names, one bit each.
    pub(crate) fn set(&self, cell: &str) -> Result<u128, String> {
        cell.split_whitespace().try_fold(0, |set, item| match item.strip_prefix('-') {
            Some(item) => Ok(set & !self.intersection(item)?),
            None => Ok(set | self.intersection(item)?),
        })
    }

    fn intersection(&self, item: &str) -> Result<u128, String> {
        item.split('&').try_fold(u128::MAX, |set, part| {
            let Some((first, last)) = part.split_once("..") else { return Ok(set & self.called(part)?) };
            let (first, last) = (self.called(first)?.trailing_zeros(), self.called(last)?.ilog2());
            if first > last {
                return Err(format!("{part} runs backwards"));
            }
            Ok(set & (u128::MAX << first) & (u128::MAX >> (127 - last)))
        })
    }

    /// A name, else a tag, else an alias.
    fn called(&self, word: &str) -> Result<u128, String> {
        let having = |column| {
            let has = |row: &Row| {
                row.get(column).is_ok_and(|cell| cell.split(' ').any(|own| own.split('=').next() == Some(word)))
            };
            self.0.iter().enumerate().filter(|(_, row)| has(row)).fold(0, |set, (bit, _)| set | 1u128 << bit)
        };
        let found = ["name", "tags", "aliases"].into_iter().map(having).find(|&set| set != 0);
        found.ok_or_else(|| format!("{FILE} has no model or tag {word}"))
    }
}

pub(crate) fn compile(out: &mut Out) -> Result<()> {
    let columns = ["name", "aliases", "title", "tags"].map(|column| (column, Cell::Text));
    let mut models = Vec::new();
    for row in tsv::read(FILE)? {
        let tags = row.get("tags")?;
        let driver = DRIVERS.iter().find(|(tag, _)| tags.split(' ').any(|listed| listed == *tag));
        let driver = driver.map_or("Unknown", |(_, variant)| variant);
        models.push(format!("ModelRow {{ {}, driver: Driver::{driver} }}", out.fields(&row, &columns)?));
    }
    out.rows("cpus", &models)?;

    let mut patterns = Vec::new();
    for architecture in ["x86", "arm64"] {
        for row in read_mapfile(&Path::new("data/linux").join(architecture).join("mapfile.csv"))? {
            patterns.push(row.pattern.for_model(out.models.position(row.folder())?));
        }
    }
    for (model, row) in out.models.0.iter().enumerate() {
        let pinned = row.get("aliases")?.split(' ').filter_map(|alias| Some(alias.split_once('=')?.1));
        for id in pinned.chain(Some(row.get("id")?).filter(|id| !id.is_empty())) {
            CpuId::parse(id).ok_or_else(|| row.error(format!("{id} is not a CPU id")))?;
        }
        if let Some(pattern) = IdPattern::parse(row.get("id")?) {
            patterns.push(pattern.for_model(model));
        }
    }
    out.image("cpu-ids", &patterns)
}
