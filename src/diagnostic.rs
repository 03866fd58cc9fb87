//! One type for errors, warnings and notes.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing; the answer is what was asked for.
    Note,
    /// The answer may not count what was meant.
    Warning,
    /// There is no answer.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// An error, warning or note: what is the matter, where in the input, and what to try.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Diagnostic {
    severity: Severity,
    code: &'static str,
    message: String,
    help: Option<String>,
    #[serde(skip)]
    place: Option<Box<(String, Range<usize>)>>,
}

impl Diagnostic {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// A fixed name for this kind of diagnostic, such as `unknown-event`.
    pub fn code(&self) -> &str {
        self.code
    }

    /// What is the matter. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to try.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The input, after any tidying of pasted text, and the bytes of it that are meant.
    pub fn place(&self) -> Option<(&str, Range<usize>)> {
        self.place.as_deref().map(|(input, span)| (input.as_str(), span.clone()))
    }
}

/// For the library and its command only.
#[doc(hidden)]
impl Diagnostic {
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), help: None, place: None }
    }

    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Adds a line of help. A line that starts with two spaces is a command to copy, and is never wrapped.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        let help = help.into();
        self.help = match self.help {
            earlier if help.is_empty() => earlier,
            Some(earlier) => Some(format!("{earlier}\n{help}")),
            None => Some(help),
        };
        self
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Points at some bytes of the input, unless it already points somewhere.
    pub fn at(mut self, input: &str, span: Range<usize>) -> Self {
        let span = if input.get(span.clone()).is_some() { span } else { 0..input.len() };
        self.place.get_or_insert_with(|| Box::new((input.to_owned(), span)));
        self
    }

    /// Puts a context such as `line 7` before the message.
    pub fn within(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&self.message))?;
        self.help.iter().flat_map(|help| help.lines()).try_for_each(|line| write!(f, "; {}", printable(line.trim())))
    }
}

impl std::error::Error for Diagnostic {}

/// Text that is safe for a terminal: control and direction characters are spelt out as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte)) || !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// `a`, `a and b`, `a, b and c`; past `most` items, `a, b and 3 more`.
pub fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    joined(items, most, "and")
}

/// As `listed`, with `or`.
pub fn either<T: fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    joined(items, most, "or")
}

fn joined<T: fmt::Display>(items: impl IntoIterator<Item = T>, most: usize, conjunction: &str) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > most.saturating_add(1) {
        let rest = items.split_off(most);
        items.push(format!("{} more", rest.len()));
    }
    match items.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} {conjunction} {last}", before.join(", ")),
        _ => items.concat(),
    }
}
