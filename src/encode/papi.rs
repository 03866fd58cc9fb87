//! PAPI's presets.

use super::resolver::{Resolved, Resolver};
use super::tool_lists::Preset;
use crate::catalog::renames;
use crate::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::libpfm;
use crate::machine::Target;
use crate::syntax::Word;

/// The presets that PAPI defines for a target. Like PAPI, it goes by the core PMU that libpfm finds there.
pub(crate) fn presets(target: &Target) -> impl Iterator<Item = Preset> + use<> {
    libpfm::Pmu::core_of(&target.cpu()).into_iter().flat_map(|core| Preset::of(core.name()))
}

impl Resolver<'_> {
    /// The event of a preset, or all the events that PAPI derives it from.
    pub(super) fn papi_preset(&mut self, name: Word) -> Option<Resolved> {
        if !name.text.get(.."PAPI_".len())?.eq_ignore_ascii_case("PAPI_") {
            return None;
        }
        let Some(preset) = presets(self.target).find(|preset| name.is(preset.name())) else {
            return Some(Err(self.undefined_preset(name)));
        };
        let mut events = Vec::new();
        for native in preset.events() {
            // What is said of PAPI's spelling of an event would only puzzle the user, who did not write it.
            let mut inner = Resolver::new(self.target);
            match inner.head(Word::whole(native)) {
                Ok(found) => events.extend(found),
                Err(error) => {
                    let message = format!("PAPI defines {name} by {native}, which does not resolve here");
                    return Some(Err(name.error(error.kind(), message).with_help(error.message())));
                }
            }
            inner.resolution.diagnostics.retain(|diagnostic| diagnostic.kind() != Code::LooseMatch);
            self.resolution.add_diagnostics(inner.resolution.diagnostics);
        }
        let (name, formula) = (preset.name(), preset.formula());
        self.add_diagnostic(if preset.is_derived() {
            Diagnostic::warning(Code::DerivedPreset, format!("{name} is not one event; PAPI works it out as {formula}"))
                .with_help(format!("these are its events; `pmuevt stat -M {name}` also does the arithmetic"))
        } else {
            Diagnostic::note(Code::LooseMatch, format!("PAPI defines {name} as {formula}"))
        });
        Some(Ok(events))
    }

    fn undefined_preset(&self, name: Word) -> Diagnostic {
        let title = self.target.cpu_model().title();
        let mut equivalents = renames::equivalents(name.text).into_iter();
        let help = if let Some(events) = equivalents.find_map(|(other, _)| self.spelt_loosely(&other)?.ok()) {
            format!("the nearest event is {}", events[0].name)
        } else if Preset::all().any(|preset| name.is(preset.name())) {
            "`pmuevt search WORD...` finds the CPU's own events on a topic".to_owned()
        } else {
            did_you_mean(name.text, presets(self.target).map(Preset::name))
        };
        name.error(Code::UnknownEvent, format!("PAPI defines no preset {name} for {title}")).with_help(help)
    }
}
