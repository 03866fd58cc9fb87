//! Carries what the user wrote after a name over to the event on the other CPU.

use std::fmt::Write;

use super::origin::Origin;
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Braces, Event, EventCode};
use crate::machine::{Misfit, Target};

/// An error if the event's PMU has no room for the fields.
pub(crate) fn over(
    origin: &Origin,
    fields: &[(String, u64)],
    mut event: Event,
    to: &Target,
) -> Result<Event, Diagnostic> {
    let own = &origin.event;
    for (name, value) in fields {
        let refusal =
            |cause: String| Diagnostic::error(Code::UnknownTerm, format!("{} is there, but {cause}", event.name));
        if event.pmu.is_x86_core() && !event.is_left_to_kernel() && event.field("event") == 0 {
            return Err(refusal(format!("only on a fixed counter, which takes no {name}")));
        }
        // Arm's threshold has the name of x86's counter mask, but works on a few events and cores only.
        let is_portable = !event.is_left_to_kernel() && own.pmu.architecture() == event.pmu.architecture();
        let mut packed = event.packed();
        let result = if is_portable {
            event.pmu.format().replace(&mut packed, &[(name, *value)])
        } else {
            Err(Misfit::Unknown(name))
        };
        match result {
            Ok(()) => {
                event.code = EventCode::Config(packed);
                let _ = write!(event.variant, ":{name}={value:#x}");
            }
            Err(Misfit::Unknown(_)) if *value == 0 => {}
            Err(Misfit::Unknown(_)) => return Err(refusal(format!("{} has no field `{name}`", event.pmu.name()))),
            Err(Misfit::TooWide { max, .. }) => return Err(refusal(format!("{name} goes only to {max}"))),
        }
    }
    if let Some(number) = box_number(own).filter(|&number| number < event.pmu.box_count() && !event.pmu.is_one_box()) {
        event.pmu = to.pmu(&format!("{}_{number}", event.pmu.family())).unwrap_or(event.pmu);
    }
    // A group lives on one core type, so on a hybrid it becomes one group for each.
    let core = to.cores().iter().position(|core| core.name() == event.pmu.name()).unwrap_or(0);
    let group = own.group.map(|group| Braces { id: group.id * to.cores().len() + core, ..group });
    Ok(Event { modifiers: own.modifiers, group, label: own.label.clone(), options: own.options.clone(), ..event })
}

/// The box that the user picked from a family.
fn box_number(event: &Event) -> Option<usize> {
    let is_tables = event.entry.is_some_and(|entry| entry.pmu() == event.pmu.name());
    event.pmu.name().strip_prefix(event.pmu.family())?.strip_prefix('_')?.parse().ok().filter(|_| !is_tables)
}

/// What was carried over but may not work there, and what could not be.
pub(crate) fn doubts(origin: &Origin, event: &Event) -> Option<Diagnostic> {
    let (own, there) = (&origin.event, event.pmu.model());
    if box_number(own).is_some() && event.pmu.box_count() > 1 {
        let message =
            format!("{} has no such box as {}, so all of {} is given", there.title(), own.pmu.name(), event.pmu.name());
        return Some(Diagnostic::warning(Code::OneBox, message));
    }
    (own.modifiers.precise_ip() > 0 && own.pmu.model().is_intel() && !there.is_intel()).then(|| {
        let message = format!(":p is kept, but {} cannot sample most events precisely", there.title());
        Diagnostic::warning(Code::NeedsPrecise, message)
            .with_help("leave it out, or sample with AMD's IBS or Arm's SPE")
    })
}
