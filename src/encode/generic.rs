//! The kernel's generic events, and Intel's architectural ones on any CPU.

use std::sync::Arc;

use super::resolver::{Resolved, Resolver, those_that_fit};
use crate::catalog::{Architectural, Generic};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, from_architectural, from_generic};
use crate::machine::Pmu;
use crate::syntax::Word;

/// The generic event that a name surely means. A cache's name alone, such as `L1D`, is libpfm's first.
pub(crate) fn generic_named(name: &str) -> Option<Generic> {
    let generic = Generic::named(name)?;
    (name.contains('-') || matches!(generic, Generic::Hardware(_))).then_some(generic)
}

impl Resolver<'_> {
    pub(super) fn generic(&mut self, generic: Generic, name: Word) -> Resolved {
        let events = self.on_each_core(|core| from_generic(core, generic))?;
        if events.iter().any(|event| event.is_left_to_kernel()) {
            let message = "a generic name is passed through on this CPU, because what Linux programs is not known";
            self.add_diagnostic(Diagnostic::note(Code::MappingUnknown, message).about(generic.name()));
        }
        if name.text.to_ascii_uppercase().starts_with("L2") {
            let message = format!("to perf, {name} is another name for {}: the last level, not L2", generic.name());
            self.add_diagnostic(name.warning(Code::KnownTrap, message));
        }
        Ok(events)
    }

    pub(super) fn architectural(&mut self, name: Word) -> Option<Resolved> {
        let intels = Architectural::named(name.text)?;
        let found = self.on_each_core(|core| from_architectural(core, intels));
        for stand_in in found.iter().flatten().filter(|event| !event.pmu.model().is_intel()) {
            let model = stand_in.pmu.model();
            let message = format!(
                "{} is an event of Intel's; the nearest on {} is {}",
                intels.name,
                model.title(),
                stand_in.hardware_name()
            );
            let difference = intels.on(model).map_or("", |row| row.note.as_str());
            self.add_diagnostic(Diagnostic::note(Code::NearestEvent, message).with_help(difference));
        }
        Some(found)
    }

    /// It is an error only if no core type has the event.
    fn on_each_core(&mut self, make: impl Fn(&Arc<Pmu>) -> Result<Event, Diagnostic>) -> Resolved {
        those_that_fit(self.target.cores().iter().map(|core| Ok(vec![make(core)?])).collect())
    }
}
