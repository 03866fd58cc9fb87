//! The library's interface. All that is public here is promised for good, so it wraps the internal types.

use std::borrow::Cow;
use std::path::Path;

use crate::codec::{self, Encoding, Style};
use crate::diagnostic::Diagnostic;
use crate::target::{self, Choice};

/// The machine that events are for: this host, another host, or just a CPU model.
///
/// Making one is cheap, and a host's files are read only as they are needed. It can be shared between threads.
#[derive(Debug)]
pub struct Target(target::Target);

impl Target {
    /// The machine that this program runs on. Encoding works even where it has no hardware PMU.
    pub fn this_host() -> Self {
        Self(target::Target::this_machine())
    }

    /// A CPU model, by any name that the command's `--cpu` takes: `skx`, `Xeon Gold 6148`, `GenuineIntel-6-55-4`.
    ///
    /// # Errors
    /// If the name is unknown, or can mean several models.
    pub fn for_cpu(name: &str) -> Result<Self, Diagnostic> {
        codec::choose_target(Choice { cpu: Some(name), ..Choice::default() }).map(Self)
    }

    /// Another host: a file that `pmuevt snapshot` printed, or a folder that holds `proc/` and `sys/`.
    ///
    /// # Errors
    /// If it cannot be read, or is neither of those.
    pub fn for_host(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        codec::choose_target(Choice { host: Some(path.as_ref()), ..Choice::default() }).map(Self)
    }

    /// The name of its CPU model, such as `skylakex`.
    pub fn model(&self) -> &str {
        self.0.model().name()
    }

    /// Encodes an event, a list, a group or a pattern, in any spelling that the command's `encode` takes.
    ///
    /// # Errors
    /// For the first part of the text that does not resolve.
    pub fn encode(&self, text: &str) -> Result<Encoded<'_>, Diagnostic> {
        let answer = codec::resolve(&self.0, text);
        if let Some(error) = answer.error() {
            return Err(error.clone());
        }
        Ok(Encoded {
            target: self,
            events: answer.events.into_iter().map(Event).collect(),
            reading: answer.diagnostics,
        })
    }

    /// Every event that has a code such as `r412e` or `cpu/event=0x2e,umask=0x41/`, the vendor's names first.
    ///
    /// # Errors
    /// If the text is not a code, or no event has it. The help then gives the nearest events and the likely slip.
    pub fn decode(&self, code: &str) -> Result<Vec<Event>, Diagnostic> {
        let decoded = codec::decode(&self.0, code);
        match decoded.diagnostics.into_iter().find(Diagnostic::is_error) {
            Some(error) => Err(error),
            None => Ok(decoded.codes.into_iter().flat_map(|(_, names)| names).map(Event).collect()),
        }
    }

    /// Every event that Linux can count on it, in the order of the command's `list`.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let listed = codec::sections(&self.0, &|_| true, &|_| true).into_iter().flat_map(|section| section.events);
        listed.filter_map(|listed| listed.encoding.ok()).map(Event)
    }
}

/// What a text came to.
#[derive(Debug)]
pub struct Encoded<'t> {
    target: &'t Target,
    events: Vec<Event>,
    /// How the text was read.
    reading: Vec<Diagnostic>,
}

impl Encoded<'_> {
    /// At least one. On a hybrid CPU a single name gives one for each core type.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The argument for `perf -e`, with its groups.
    pub fn perf(&self, style: Style) -> String {
        codec::perf_argument(&self.encodings().cloned().collect::<Vec<_>>(), style)
    }

    /// Notes and warnings to show to whoever chose the events: loose matches, errata, traps.
    ///
    /// They are worked out when asked for, which costs far more than encoding does.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let target = &self.target.0;
        let mut all = codec::Answer { events: Vec::new(), diagnostics: [target.notes(), &self.reading].concat() };
        self.encodings().flat_map(|event| codec::advice(target, event)).for_each(|advice| all.say(advice));
        all.diagnostics
    }

    fn encodings(&self) -> impl Iterator<Item = &Encoding> {
        self.events.iter().map(|event| &event.0)
    }
}

/// One event on one PMU, or on a family of like boxes such as `uncore_imc`.
#[derive(Clone, Debug)]
pub struct Event(Encoding);

impl Event {
    /// Its name without modifiers. A code that no event has, has none.
    pub fn name(&self) -> Option<&str> {
        Some(&*self.0.name).filter(|name| !name.is_empty())
    }

    /// What it counts, mostly in the vendor's words. It may be empty.
    pub fn description(&self) -> Cow<'_, str> {
        self.0.description()
    }

    /// The PMU's name in sysfs: `cpu`, `cpu_atom`, the family `uncore_imc` or the one box `uncore_imc_3`.
    pub fn pmu(&self) -> &str {
        self.0.pmu.name()
    }

    /// `perf_event_attr.config`, without the x86 control bits that the kernel sets itself.
    pub fn config(&self) -> u64 {
        self.0.config()[0]
    }

    /// `perf_event_attr.config1`: an offcore mask, a latency threshold or a filter.
    pub fn config1(&self) -> u64 {
        self.0.config()[1]
    }

    /// `perf_event_attr.config2`.
    pub fn config2(&self) -> u64 {
        self.0.config()[2]
    }

    /// The event alone, for `perf -e`.
    pub fn perf(&self, style: Style) -> String {
        self.0.perf(style)
    }

    /// What to give `perf_event_open`: one for most events, and one for each box of an uncore family.
    ///
    /// # Errors
    /// If only a host could know the PMU's type number and the target has no host, or the host lacks the PMU.
    /// Also for `duration_time` and its like, which are not the kernel's.
    #[cfg(target_os = "linux")]
    pub fn counters(&self) -> Result<Vec<Counter>, Diagnostic> {
        let Self(event) = self;
        let counter = |type_id, cpus| Counter { attr: (&crate::count::Attr::of(event, type_id)).into(), cpus };
        let counters: Option<Vec<_>> = match event.pmu.boxes() {
            [] => event.type_id().map(|type_id| vec![counter(type_id, None)]),
            boxes => {
                boxes.iter().map(|own| Some(counter(event.type_id().or(own.type_id)?, own.cpus.clone()))).collect()
            }
        };
        counters.ok_or_else(|| {
            Diagnostic::error("pmu-missing", format!("the target has no type number for the PMU {}", self.pmu()))
                .with_help("the kernel assigns it at boot, so the target must be a host that has this PMU")
        })
    }
}

/// The arguments of one call of `perf_event_open` that an [`Event`] settles.
#[cfg(target_os = "linux")]
#[derive(Clone, Debug)]
pub struct Counter {
    attr: perf_event_open_sys::bindings::perf_event_attr,
    cpus: Option<Vec<u32>>,
}

#[cfg(target_os = "linux")]
impl Counter {
    /// With the size, the type, the config words and the modifiers set. All else is 0, for the caller to choose.
    pub fn attr(&self) -> perf_event_open_sys::bindings::perf_event_attr {
        self.attr
    }

    /// The CPUs that it can count on; `None` if any will do.
    ///
    /// An uncore box is opened once on each of them, with a `pid` of -1. A core type counts only what runs on them.
    pub fn cpus(&self) -> Option<&[u32]> {
        self.cpus.as_deref()
    }
}
