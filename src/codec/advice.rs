//! What the user should know about an event, however it was spelt.

use super::decode::entries_with_code;
use super::slips::{self, Explanation};
use super::{Encoding, Source, Style, libpfm};
use crate::catalog::{Caveat, Entry, MeaningKind, When};
use crate::diagnostic::{Diagnostic, listed};
use crate::table::{Bits, WORDS};
use crate::target::{PmuKind, Target};

pub fn advice(target: &Target, event: &Encoding) -> Vec<Diagnostic> {
    let mut advice = Vec::new();
    if event.pmu.is_software() {
        return advice;
    }
    let name = if event.name.is_empty() { event.as_raw().perf(Style::Raw).into() } else { event.name.clone() };
    let about = |diagnostic: Diagnostic| diagnostic.within(&name);
    if event.source == Source::Raw {
        advice.extend(of_raw_code(target, event));
    }
    if let Some(entry) = event.entry {
        advice.extend(of_entry(entry, event).into_iter().map(about));
        advice.extend(libpfm::conflict(target, event));
    }
    let traps = event.generic.into_iter().flat_map(|generic| generic.meanings(event.pmu.model(), MeaningKind::Trap));
    advice.extend(traps.map(|trap| about(Diagnostic::note("known-trap", trap))));
    if !event.is_unmapped {
        advice.extend(caveats(target, event).chain(of_bits(event)).map(about));
    }
    advice.extend(of_host(target, event));
    advice
}

fn of_raw_code(target: &Target, event: &Encoding) -> Option<Diagnostic> {
    let names = super::names_of(target, event);
    if names.is_empty() {
        let has_table = !event.pmu.codes().is_empty();
        return has_table.then(|| Explanation::of(event).diagnostic());
    }
    let code = event.as_raw().perf(Style::Raw);
    let message =
        format!("{code} is {}", listed(names.iter().take(2).map(|named| &named.name), 2).replace(" and ", ", or "));
    // The short form of a 12-bit event can be another event's code, which makes the slip all the quieter.
    Some(match slips::wide_event(event) {
        Some(slip) => Diagnostic::warning("wide-event", message).with_help(slip),
        None => Diagnostic::note("raw-code", message),
    })
}

/// A warning if the vendor's table lists errata for an event.
pub fn errata(entry: Entry) -> Option<Diagnostic> {
    (!entry.errata().is_empty()).then(|| {
        Diagnostic::warning("erratum", format!("the vendor lists errata for it: {}", entry.errata()))
            .with_help("That they apply is certain; the table gives no text, so see the CPU's specification update.")
    })
}

fn of_entry(entry: Entry, event: &Encoding) -> Vec<Diagnostic> {
    let mut advice = Vec::new();
    if entry.is_deprecated() && event.source != Source::Raw {
        let successor = entry
            .successor()
            .map_or("the table names no successor".to_owned(), |name| format!("its successor is {name}"));
        advice.push(Diagnostic::warning("deprecated", format!("the vendor has deprecated it; {successor}")));
    }
    advice.extend(errata(entry));
    if entry.is_corrected() && event.source != Source::Raw {
        advice.push(Diagnostic::note(
            "corrected",
            "perf's own table has lost bits of this code, so give perf the code and not the name",
        ));
    }
    if entry.must_be_precise() && event.modifiers.precise_ip() == 0 && !event.modifiers.has('P') {
        advice.push(Diagnostic::note(
            "needs-precise",
            "the vendor defines it only for precise sampling, as in `perf record` with :p",
        ));
    }
    if event.source == Source::Architectural
        && !event.pmu.model().is_fallback()
        && event.pmu.alias(entry.name()).is_none()
    {
        let message = format!(
            "it is one of Armv8's common events, but the table of {} does not list it",
            event.pmu.model().title()
        );
        advice.push(
            Diagnostic::note("not-in-vendor-table", message)
                .with_help("a core that lacks it counts 0; `pmuevt check` tries it"),
        );
    }
    advice
}

fn caveats(target: &Target, event: &Encoding) -> impl Iterator<Item = Diagnostic> {
    let caveats =
        Caveat::on(event.pmu.model(), event.field("event"), event.field("umask")).filter(|_| event.pmu.is_core());
    let applying = caveats.filter(|caveat| caveat.when != When::Smt || target.smt() != Some(false));
    applying
        .map(|caveat| Diagnostic::new(caveat.severity, caveat.code.as_str(), &*caveat.message).with_help(&*caveat.help))
}

/// Bits and modifiers that will not do what they seem to.
fn of_bits(event: &Encoding) -> Vec<Diagnostic> {
    let mut advice = Vec::new();
    let (pmu, config) = (&event.pmu, event.config());
    let mut warn = |code, message: String, help| advice.push(Diagnostic::warning(code, message).with_help(help));
    if (pmu.kind() == PmuKind::Uncore || pmu.family() == "msr") && !event.modifiers.only("ukhIGHpP").is_empty() {
        warn(
            "uncore-modifier",
            format!(
                "{} cannot tell modes or instructions apart, so the kernel may refuse :{}",
                pmu.name(),
                event.modifiers
            ),
            "",
        );
    }
    let is_users = event.source == Source::Raw
        || !event.variant.is_empty()
        || event.entry.is_none() && event.source == Source::Vendor;
    let is_offcore = |entry: &Entry| entry.terms().any(|(term, _)| term.ends_with("_rsp"));
    let takes_mask = |own: &[u64], entry: &Entry| {
        [Some(own[0] & 0xffff), entry.twin_code()].contains(&Some(config[0] & 0xffff)) && own[1] != 0
    };
    let may_lack_mask = is_users || event.entry.is_none_or(|entry| entry.twin_code().is_some());
    if pmu.is_x86_core()
        && config[1] == 0
        && may_lack_mask
        && event.generic.is_none()
        && event.source != Source::Architectural
        && pmu.codes().iter().any(|(own, entry)| takes_mask(own, entry) && is_offcore(entry))
    {
        warn(
            "empty-mask",
            "its offcore response mask is empty, so it counts nothing".into(),
            "the mask is config1, which rNNN cannot hold: give offcore_rsp=, or use an event's name",
        );
    }
    if !is_users {
        return advice;
    }
    let (_, stray) = pmu.format().unpack(&event.packed);
    let stray: Vec<_> =
        (0..WORDS.len()).filter(|&word| stray[word] != 0).map(|word| Bits { word, mask: stray[word] }).collect();
    if !stray.is_empty() && !pmu.format().fields().is_empty() && entries_with_code(event).is_empty() {
        warn(
            "stray-bits",
            format!(
                "no field of {} has the bits {}; the kernel may drop them without a word",
                pmu.name(),
                listed(stray, 5)
            ),
            "",
        );
    }
    if pmu.is_x86_core()
        && config[1] != 0
        && !pmu.codes().is_empty()
        && pmu.format().fields().iter().any(|field| field.bits.word == 1)
        && !pmu.codes().iter().any(|(own, entry)| takes_mask(own, entry))
    {
        warn("ignored-config1", "no event with this code uses config1, so the kernel may ignore it".into(), "");
    }
    if pmu.is_x86_core() && pmu.model().is("intel") && event.field("cmask") == 0 && entries_with_code(event).is_empty()
    {
        for field in ["inv", "edge"].into_iter().filter(|field| event.field(field) != 0) {
            warn(
                "needs-cmask",
                format!("{field} works on the comparison with the counter mask, which is 0"),
                "add :c=1, or cmask=1",
            );
        }
    }
    advice
}

/// What this host's kernel will make of it.
fn of_host(target: &Target, event: &Encoding) -> Vec<Diagnostic> {
    let (pmu, mut advice) = (&event.pmu, Vec::new());
    if target.host().is_some() && !pmu.is_present() && !pmu.is_core() {
        let note = Diagnostic::note(
            "pmu-missing",
            format!("this host has no {} PMU, so the event cannot be counted on it", pmu.name()),
        );
        advice.push(note.with_help("`pmuevt doctor` says why"));
    }
    if !pmu.format().garbled.is_empty() {
        let message = format!(
            "the host's {} cannot be read as a format; the built-in one stands in where there is one",
            listed(&pmu.format().garbled, 2)
        );
        advice.push(Diagnostic::warning("garbled-sysfs", message));
    }
    if pmu.format().fields().iter().any(|field| !field.is_published) {
        for (field, _) in pmu.format().unpack(&event.packed).0.into_iter().filter(|(field, _)| !field.is_published) {
            let message = format!(
                "this host's kernel does not offer {} on {}, and may ignore or refuse those bits",
                field.name,
                pmu.name()
            );
            advice.push(Diagnostic::warning("field-missing", message));
        }
    }
    advice
}
