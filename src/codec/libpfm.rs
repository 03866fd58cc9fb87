//! libpfm's strings, with the vendor's table having the last word on their codes.

use std::sync::Arc;

use super::resolve::{Resolved, Resolver};
use super::{Encoding, Source, Style};
use crate::catalog::{Model, ModelSet};
use crate::diagnostic::Diagnostic;
use crate::libpfm::{self, Device, Extra, Named, Refusal};
use crate::syntax::Word;
use crate::target::{Packed, Pmu, Target};

impl Resolver<'_> {
    /// After `pmu::`, every word has libpfm's meaning.
    pub fn libpfm_with_prefix(&mut self, head: Word) -> Resolved {
        let found = libpfm::resolve(head.text, &self.target.cpu()).map_err(|refusal| refused(&refusal, head))?;
        if let Some(foreign) = found.iter().find(|named| !named.is_native) {
            let message =
                format!("{} is libpfm's PMU for another CPU than {}", foreign.pmu, self.target.model().title());
            return Err(head
                .error("other-cpu", message)
                .with_help("leave the prefix out, or name that CPU with --cpu"));
        }
        found.iter().map(|named| self.adopt(named)).collect()
    }

    /// None if libpfm has no event of this name on this CPU.
    pub fn libpfm(&mut self, head: Word, words: &[Word]) -> Option<Resolved> {
        let is_ours = |word: &&Word| self.is_attribute(**word) && !self.is_libpfm_umask(words[0], **word);
        let (own, ours) = words.split_at(words.len() - words[1..].iter().rev().take_while(is_ours).count());
        let name = words[0].through(own[own.len() - 1]);
        let found = match libpfm::resolve(name.text, &self.target.cpu()) {
            Ok(found) => found,
            Err(refusal) if refusal.error == libpfm::Error::NotFound => return None,
            Err(refusal) => return Some(Err(refused(&refusal, head))),
        };
        let events = found.iter().map(|named| self.adopt(named)).collect::<Resolved>();
        Some(events.and_then(|events| self.with_attributes(events, ours)))
    }

    /// Whether libpfm has this word as a sub-event of the event, as it has `I` of `L2_LINES_IN`.
    pub fn is_libpfm_umask(&self, event: Word, word: Word) -> bool {
        let found = libpfm::resolve(&format!("{event}:{word}"), &self.target.cpu()).unwrap_or_default();
        found.iter().any(|named| named.name().split(':').skip(1).any(|umask| word.is(umask)))
    }

    fn adopt(&mut self, named: &Named) -> Result<Encoding, Diagnostic> {
        let missing = || Diagnostic::error("not-in-linux", format!("Linux has no PMU for libpfm's {}", named.pmu));
        let pmu = pmu_of(self.target, named).ok_or_else(missing)?;
        let spelt = named.spellings().into_iter().find_map(|spelling| {
            let entry = pmu.tables().named(&spelling.name).into_iter().find(|&entry| pmu.has(entry))?;
            Some((super::from_entry(&pmu, entry).ok()?, spelling))
        });
        let mut event = match spelt {
            Some((mut event, spelling)) => {
                let config = named.modified(&spelling, [0, 1, 2].map(|word| event.config()[word]));
                event.packed.config[..3].copy_from_slice(&config);
                self.say(Diagnostic::note("loose-match", format!("{} is read as {}", named.name(), event.name)));
                event
            }
            None => Encoding::new(named.name(), Source::Libpfm, &pmu, Packed::words(&named.config)),
        };
        if let Some(extra) = named.extra {
            let term = match extra {
                Extra::OffcoreResponse => "offcore_rsp",
                Extra::LoadLatency => "ldlat",
                Extra::FrontEnd => "frontend",
            };
            pmu.format().prefer(&mut event.packed, term);
        }
        if let Some(levels) = named.options.levels.filter(|levels| levels.user != levels.kernel) {
            event.modifiers = event.modifiers.with(if levels.user { "u" } else { "k" });
        }
        Ok(event)
    }
}

fn refused(refusal: &Refusal, head: Word) -> Diagnostic {
    head.part(refusal.span.clone())
        .error("libpfm-rule", &*refusal.rule)
        .with_help(refusal.help.clone().unwrap_or_default())
}

fn pmu_of(target: &Target, named: &Named) -> Option<Arc<Pmu>> {
    match named.device {
        Device::Core => target.cores().first().cloned(),
        Device::Sysfs(name) => target.pmu(name),
        Device::Generic(_) => None,
    }
}

/// A warning if libpfm has another code for a name of the vendor's.
pub(super) fn conflict(target: &Target, event: &Encoding) -> Option<Diagnostic> {
    let vendors = super::from_entry(&event.pmu, event.entry.filter(|_| event.source == Source::Vendor)?).ok()?;
    let found = libpfm::resolve(&vendors.name, &target.cpu()).ok()?;
    let named =
        found.iter().find(|named| pmu_of(target, named).is_some_and(|pmu| pmu.family() == event.pmu.family()))?;
    let theirs = Encoding::new("", Source::Raw, &event.pmu, Packed::words(&named.config));
    (theirs.config() != vendors.config()).then(|| {
        let (theirs, ours) = (theirs.perf(Style::Register), vendors.as_raw().perf(Style::Register));
        Diagnostic::warning(
            "libpfm-differs",
            format!("{}: libpfm gives {theirs}; the vendor's table gives {ours}, and is used", event.name),
        )
    })
}

/// The events of libpfm's that have this code.
pub(super) fn names_of(target: &Target, event: &Encoding) -> Vec<Encoding> {
    let cpu = target.cpu();
    let all = libpfm::names(&cpu).flat_map(|name| libpfm::resolve(&name, &cpu).unwrap_or_default());
    let same = all.filter(|named| {
        named.config == event.config()[..3]
            && pmu_of(target, named).is_some_and(|pmu| pmu.family() == event.pmu.family())
    });
    same.map(|named| Encoding::new(named.name(), Source::Libpfm, &event.pmu, event.packed)).collect()
}

/// The models on which libpfm has this name.
pub(super) fn models_with(name: &str) -> ModelSet {
    let models = libpfm::pmus_with(name).into_iter().filter_map(|pmu| Some(Model::of(&pmu.first_cpu()?)));
    models.filter(|model| !model.is_fallback()).collect()
}
