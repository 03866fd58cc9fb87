//! The tools, and why one cannot express an event.

use crate::diagnostic::{Code, Diagnostic};
use crate::event::Event;

/// A tool that [`Event::spelling`] writes for. For perf, there is [`Event::perf`].
///
/// ```
/// use pmuevt::{Target, Tool};
///
/// let server = Target::for_cpu("skx")?;
/// let encoded = server.encode("L1D.REPLACEMENT")?;
/// assert_eq!(encoded.events()[0].spelling(Tool::AsyncProfiler).unwrap(), "r151");
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[non_exhaustive]
pub enum Tool {
    /// libpfm, and so PAPI, Google Benchmark and llvm-exegesis: `L1D:REPLACEMENT`.
    #[strum(to_string = "libpfm")]
    Libpfm,
    /// `likwid-perfctr -g`: `L1D_REPLACEMENT:PMC0:KERNEL`.
    #[strum(to_string = "LIKWID")]
    Likwid,
    /// Intel's `pcm-raw -e`: `core/config=0x430151,name=L1D.REPLACEMENT/`.
    #[strum(to_string = "pcm")]
    Pcm,
    /// async-profiler's `-e`: `r151`.
    #[strum(to_string = "async-profiler")]
    AsyncProfiler,
}

/// Why a tool cannot express an event, as the end of a sentence about both.
pub(super) type Reason = String;

impl Tool {
    pub(super) fn refusal(self, event: &Event, reason: Reason) -> Diagnostic {
        Diagnostic::error(Code::NoSpelling, format!("{self} cannot express {}: {reason}", event.full_name()))
    }
}

/// Refuses an event that has any modifier but these letters, or any option of perf's but these.
pub(super) fn refuse_all_but(event: &Event, letters: &str, options: &[&str]) -> Result<(), Reason> {
    let others = event.modifiers.without(letters);
    if !others.is_empty() {
        return Err(format!("it has no :{others}"));
    }
    let given = event.options.iter().map(|option| option.split('=').next().unwrap_or_default());
    let mut given = given.chain(event.label.as_ref().map(|_| "name"));
    given.find(|option| !options.contains(option)).map_or(Ok(()), |option| Err(format!("it has no {option}=")))
}
