//! The most that a machine can do, as `peaks` measures it and `--peaks` reads it.

use std::io::Read;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::catalog::Model;
use crate::diagnostic::{Code, Diagnostic};
use crate::lines::Lines;
use crate::machine::Target;

/// `peaks` writes some dozens of lines.
const MAX_LINES: usize = 10_000;

/// One latency, bandwidth or rate, for some number of threads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "peak")]
#[non_exhaustive]
pub struct Peak {
    /// Such as `l2_latency`, `dram_read_bandwidth` or `gflops_double`.
    pub name: String,
    /// How many threads worked at once. A bandwidth or a rate is their sum.
    pub threads: usize,
    /// The number, in its unit.
    pub value: f64,
    /// `seconds`, `bytes/s`, `GFLOP/s` or `hertz`.
    #[serde(default)]
    pub unit: String,
}

/// The peaks of one machine.
///
/// ```
/// let file = r#"{"kind":"peak","name":"dram_read_bandwidth","threads":8,"value":9e10,"unit":"bytes/s"}"#;
/// let peaks = pmuevt::Peaks::read(file.as_bytes())?;
/// let server = pmuevt::Target::for_cpu("skx")?.with_peaks(&peaks)?;
/// assert_eq!(server.constant("peak_bandwidth"), Some(9e10));
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Peaks {
    pub(crate) peaks: Vec<Peak>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// That of the machine, if their file names one that has a table.
    model: Option<Model>,
}

impl Peaks {
    /// Reads what `pmuevt peaks --json` wrote. Diagnostics in it are passed over.
    ///
    /// # Errors
    /// If the file cannot be read, is not JSON Lines, or has a peak that is not a number above 0.
    pub fn read(file: impl Read) -> Result<Self, Diagnostic> {
        let mut text = String::new();
        for line in Lines::new(file) {
            let line = line.map_err(|error| unreadable(format!("cannot read it: {error}")))?;
            if line.number > MAX_LINES {
                return Err(unreadable(format!("it is longer than the limit of {MAX_LINES} lines")));
            }
            text += &line.text?;
            text.push('\n');
        }
        let (mut peaks, mut model) = (Vec::new(), None);
        for object in serde_json::Deserializer::from_str(&text).into_iter::<serde_json::Value>() {
            let object = object.map_err(|error| unreadable(format!("it is not JSON: {error}")))?;
            if object["kind"] == "machine" {
                model = object["model"].as_str().and_then(Model::named).map(|(model, _)| model);
            }
            if object["kind"] != "peak" {
                continue;
            }
            let peak = Peak::deserialize(object).map_err(|error| unreadable(format!("a peak is damaged: {error}")))?;
            if peak.value <= 0.0 || peak.threads == 0 {
                return Err(unreadable(format!("the value and the threads of {} must be above 0", peak.name)));
            }
            peaks.push(peak);
        }
        Ok(Self { peaks, diagnostics: Vec::new(), model: model.filter(|model| !model.is_fallback()) })
    }

    /// Every peak, those of one thread first.
    pub fn iter(&self) -> std::slice::Iter<'_, Peak> {
        self.peaks.iter()
    }

    /// The value of a peak for a number of threads, if it was measured.
    pub fn get(&self, name: &str, threads: usize) -> Option<f64> {
        self.iter().find(|peak| peak.name == name && peak.threads == threads).map(|peak| peak.value)
    }

    /// Why peaks were left out.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The best of some peaks for one core, and for any number. Without a peak of one thread, the two are the same.
    fn roofs(&self, names: &[&str]) -> Option<[f64; 2]> {
        let named = self.iter().filter(|peak| names.contains(&peak.name.as_str())).collect_vec();
        let of_all = named.iter().map(|peak| peak.value).reduce(f64::max)?;
        let of_one = named.iter().filter(|peak| peak.threads == 1).map(|peak| peak.value).reduce(f64::max);
        Some([of_one.unwrap_or(of_all), of_all])
    }
}

impl Target {
    /// A copy whose recipes `roofline` and `dram` also say how near a program is to these peaks.
    /// Peaks that were read with the name of another model are not used, and those recipes say so.
    ///
    /// # Errors
    /// If they have neither a bandwidth of DRAM nor `gflops_double`.
    pub fn with_peaks(&self, peaks: &Peaks) -> Result<Self, Diagnostic> {
        let gflops = peaks.roofs(&["gflops_double"]);
        let bandwidth = peaks.roofs(&["dram_read_bandwidth", "dram_write_bandwidth", "dram_update_bandwidth"]);
        if gflops.is_none() && bandwidth.is_none() {
            return Err(unreadable("it has no peak of DRAM's bandwidth or of gflops_double".to_owned()));
        }
        let mut target = self.clone();
        target.model_of_peaks = peaks.model;
        if let Some([of_one, of_all]) = gflops {
            target = target.with_constant("core_peak_gflops", of_one)?.with_constant("peak_gflops", of_all)?;
        }
        if let Some([of_one, of_all]) = bandwidth {
            target = target.with_constant("core_peak_bandwidth", of_one)?.with_constant("peak_bandwidth", of_all)?;
        }
        Ok(target)
    }
}

fn unreadable(message: String) -> Diagnostic {
    Diagnostic::error(Code::UnreadableFile, message)
        .with_help("write the file with:\n  pmuevt peaks --json > peaks.json")
}
