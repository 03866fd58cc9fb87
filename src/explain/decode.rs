//! From a code to its names.

use super::advice::advice;
use super::aliases::names_of;
use super::unknown_code::Explanation;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::encode::resolve;
use crate::event::Event;
use crate::machine::Target;

/// What an input to `decode` came to.
#[derive(Default)]
pub(crate) struct Decoded {
    /// Each code of the input, with the events that have it.
    pub codes: Vec<(Explanation, Vec<Event>)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Target {
    /// Every event that has a code such as `r412e` or `cpu/event=0x2e,umask=0x41/`, the vendor's names first.
    ///
    /// Any warning on the code is in each event's [`diagnostics`](Event::diagnostics).
    ///
    /// # Errors
    /// If the text is not a code, or no event has it. The help then gives the nearest events and the likely mistake.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?;
    /// assert_eq!(server.decode("r20d1")?[0].name(), Some("MEM_LOAD_RETIRED.L3_MISS"));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn decode(&self, code: &str) -> Result<Vec<Event>, Diagnostic> {
        let Decoded { codes, diagnostics } = decode(self, code);
        if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            return Err(error.clone());
        }
        let decode_diagnostics = [self.diagnostics(), &diagnostics].concat();
        let events = codes.into_iter().flat_map(|(_, names)| names);
        Ok(events.map(|event| Event { decode_diagnostics: decode_diagnostics.clone(), ..event }).collect())
    }
}

/// As `Target::decode`, with an explanation of each code that no event has.
pub(crate) fn decode(target: &Target, input: &str) -> Decoded {
    let mut resolution = resolve(target, &with_raw_prefixes(input));
    let mut codes = Vec::new();
    for event in std::mem::take(&mut resolution.events) {
        let (explanation, names) = (Explanation::of(&event), names_of(target, &event));
        for diagnostic in advice(target, &event) {
            match diagnostic.kind() {
                // The names and the explanation say this already.
                Code::RawCode | Code::UnnamedCode => {}
                _ => resolution.add_diagnostic(diagnostic),
            }
        }
        if names.is_empty() {
            resolution.add_diagnostic(explanation.diagnostic().with_severity(Severity::Error));
        }
        codes.push((explanation, names));
    }
    Decoded { codes, diagnostics: resolution.diagnostics }
}

/// To `decode`, an item of bare digits can only be a code. They are hex, as they would be after perf's `r`.
fn with_raw_prefixes(list: &str) -> String {
    let mut items = Vec::new();
    let mut slashes = 0;
    for item in list.split(',') {
        let digits = item.trim();
        let is_inside_terms = slashes % 2 == 1;
        let is_bare = !is_inside_terms && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        items.push(if is_bare { format!("r{digits}") } else { item.to_owned() });
        slashes += item.matches('/').count();
    }
    items.join(",")
}
