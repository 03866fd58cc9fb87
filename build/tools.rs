//! Compiles LIKWID's event lists and PAPI's presets. They have a string pool of their own, which most runs never touch.

use crate::sheet::Cell;
use crate::table::{IndexRecord, Pool, Span, name_key, parse_terms};
use crate::tsv::TsvRow;
use crate::{Output, Result, tsv};

pub(crate) fn compile(out: &mut Output) -> Result<()> {
    let mut pool = Pool::default();
    likwid(out, &mut pool)?;
    presets(out, &mut pool)?;
    out.file("tools.txt", pool.as_str())
}

/// A record for each PMU that a definition is for, sorted by the PMU.
fn presets(out: &Output, pool: &mut Pool) -> Result<()> {
    let mut presets = Vec::new();
    for row in tsv::read("data/papi/presets.tsv")? {
        let [name, formula] = record(&row, ["name", "formula"], pool)?;
        for pmu in row.get("pmus")?.split(' ') {
            presets.push([name, pool.add(pmu), formula]);
        }
    }
    presets.sort_by_key(|[_, pmu, _]| &pool.as_str()[pmu.range()]);
    out.image("papi-presets", &presets)
}

fn likwid(out: &mut Output, pool: &mut Pool) -> Result<()> {
    let (mut lists, mut events, mut index) = (Vec::new(), Vec::new(), Vec::new());
    // LIKWID is under the GPL.
    let rows = if tsv::WITHOUT_GPL { Vec::new() } else { tsv::read("data/likwid/lists.tsv")? };
    for list in rows {
        let start = events.len();
        for row in tsv::read(&format!("data/likwid/{}.tsv", list.get("list")?))? {
            parse_terms(row.get("terms")?).ok_or_else(|| row.error("terms is not a list of terms"))?;
            index.push(IndexRecord { key: name_key(row.get("name")?), event: events.len() as u64 });
            events.push(record(&row, ["name", "pmu", "counters", "terms"], pool)?);
        }
        index[start..].sort_unstable();
        let fields = out.fields(&list, &[("models", Cell::Models), ("options", Cell::Text)])?;
        lists.push(format!("LikwidList {{ {fields}, events: {:?} }}", start..events.len()));
    }
    out.rows("likwid-lists", &lists)?;
    out.image("likwid-index", &index)?;
    out.image("likwid-events", &events)
}

fn record<const N: usize>(row: &TsvRow, columns: [&str; N], pool: &mut Pool) -> Result<[Span; N]> {
    let mut spans = [Span::default(); N];
    for (span, column) in spans.iter_mut().zip(columns) {
        *span = pool.add(row.get(column)?);
    }
    Ok(spans)
}
