//! The kernel's generic events, and Intel's architectural ones on any CPU.

use std::sync::Arc;

use super::build::{from_alias, from_entry};
use super::decode::entries_with_code;
use super::resolve::{Resolved, Resolver, those_that_fit};
use super::{Encoding, Source, Style};
use crate::catalog::{Architectural, Generic, Mapping, MeaningKind};
use crate::diagnostic::Diagnostic;
use crate::syntax::Word;
use crate::target::{Packed, Pmu, Target};

/// The generic event that a name surely means. A cache's name alone, such as `L1D`, is libpfm's first.
pub fn generic_named(name: &str) -> Option<Generic> {
    Generic::named(name).filter(|generic| name.contains('-') || matches!(generic, Generic::Hardware(_)))
}

/// The hardware event that Linux maps a generic one to on a core PMU, or why it has none.
pub fn from_generic(core: &Arc<Pmu>, generic: Generic) -> Result<Encoding, Diagnostic> {
    let name = generic.name();
    // The driver publishes its choice for some of them.
    let published = core.is_present().then(|| from_alias(core, core.alias(&name)?).ok()).flatten();
    let (mut packed, is_unmapped) = match (published, generic.mapping(core.model(), core.family())) {
        (Some(event), _) => (event.packed, false),
        (_, Some(Mapping::To { config, config1 })) => (Packed::words(&[config, config1]), false),
        (_, None) => (Packed::words(&[generic.code().1]), true),
        (_, Some(mapping)) => return Err(unsupported(core, generic, mapping)),
    };
    core.format().prefer(&mut packed, "offcore_rsp");
    core.format().prefer(&mut packed, "offmodule_rsp");
    Ok(Encoding { generic: Some(generic), is_unmapped, ..Encoding::new(name, Source::Generic, core, packed) })
}

fn unsupported(core: &Pmu, generic: Generic, mapping: Mapping) -> Diagnostic {
    let (how, errno) =
        if mapping == Mapping::Unsupported { ("maps no event to", "ENOENT") } else { ("refuses", "EINVAL") };
    let place = if core.is_only_core() { core.model().title() } else { core.name() };
    let message = format!(
        "Linux {how} {} on {place}; opening it gives {errno}, which perf shows as `not supported`",
        generic.name()
    );
    let mut reasons = generic.meanings(core.model(), MeaningKind::Lacks);
    let help = reasons.next().unwrap_or("`pmuevt search` finds the CPU's own events on a topic");
    Diagnostic::error("unsupported-generic", message).with_help(help)
}

/// The nearest thing to an architectural event on a core PMU.
pub(super) fn from_architectural(core: &Arc<Pmu>, event: &Architectural) -> Result<Encoding, Diagnostic> {
    let row = event.on(core.model());
    let found = row.and_then(|row| match (row.config, Generic::named(&row.event)) {
        (0, Some(generic)) => from_generic(core, generic).ok().filter(|event| !event.is_unmapped),
        (0, None) => match core.tables().named(&row.event).pop() {
            Some(entry) => from_entry(core, entry).ok(),
            None => from_alias(core, core.alias(&row.event)?).ok(),
        },
        (config, _) => Some(Encoding::new("", Source::Architectural, core, Packed::words(&[config]))),
    });
    let found = found.ok_or_else(|| {
        let reason = match row {
            Some(row) if row.event.is_empty() => row.note.to_string(),
            Some(row) => format!("The nearest would be {}, which this core is not known to have.", row.event),
            None => String::new(),
        };
        let message =
            format!("{} is an event of Intel's, and {} has nothing near it", event.name, core.model().title());
        Diagnostic::error("no-equivalent", message).with_help(reason)
    })?;
    Ok(Encoding::new(event.name.as_str(), Source::Architectural, core, found.packed))
}

/// The architectural events of a core, with the codes that their names resolve to: libpfm's own, where it has any.
pub(super) fn architectural_events(target: &Target, core: &Arc<Pmu>) -> impl Iterator<Item = (Encoding, &'static str)> {
    Architectural::all().filter_map(move |row| {
        let mut event = from_architectural(core, row).ok()?;
        let resolved = super::resolve(target, &row.name).events.into_iter().find(|own| own.pmu.name() == core.name());
        event.packed = resolved.map_or(event.packed, |own| own.packed);
        Some((event, row.on(core.model())?.note.as_str()))
    })
}

impl Resolver<'_> {
    pub fn generic(&mut self, generic: Generic, name: Word) -> Resolved {
        let events = self.on_each_core(|core| from_generic(core, generic))?;
        if events.iter().any(|event| event.is_unmapped) {
            let message = format!(
                "what Linux programs for {} on this CPU is not known, so the name is passed through",
                generic.name()
            );
            self.say(Diagnostic::note("mapping-unknown", message));
        }
        if name.text.to_ascii_uppercase().starts_with("L2") {
            let message = format!("to perf, {name} is another name for {}: the last level, not L2", generic.name());
            self.say(name.warning("known-trap", message));
        }
        Ok(events)
    }

    pub fn architectural(&mut self, name: Word) -> Option<Resolved> {
        let event = Architectural::named(name.text)?;
        Some(self.on_each_core(|core| from_architectural(core, event)).inspect(|events| {
            for found in events.iter().filter(|found| !found.pmu.model().is("intel")) {
                let model = found.pmu.model();
                let code = found.as_raw().perf(Style::Raw);
                let own = entries_with_code(found).first().map_or(code, |entry| entry.name().to_owned());
                let message =
                    format!("{} is an event of Intel's; the nearest on {} is {own}", event.name, model.title());
                let difference = event.on(model).map_or("", |row| row.note.as_str());
                self.say(Diagnostic::note("nearest-event", message).with_help(difference));
            }
        }))
    }

    /// It is an error only if no core type has the event.
    fn on_each_core(&mut self, make: impl Fn(&Arc<Pmu>) -> Result<Encoding, Diagnostic>) -> Resolved {
        those_that_fit(self.target.cores().iter().map(|core| Ok(vec![make(core)?])).collect())
    }
}
