//! One type for errors, warnings and notes.

use std::fmt;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::code::Code;
use super::prose::{listed, printable};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
    code: Code,
    message: String,
    help: Option<String>,
    /// The event that `message` starts with.
    #[serde(skip)]
    subject: Option<Box<str>>,
    #[serde(skip)]
    place: Option<Box<(String, Range<usize>)>>,
    #[serde(skip)]
    related: Box<[Diagnostic]>,
    /// How many of `related` came before it.
    #[serde(skip)]
    position: usize,
}

impl Diagnostic {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// A fixed name for this kind of diagnostic, such as `unknown-event`.
    pub fn code(&self) -> &str {
        self.code.into()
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

    /// For an error, all else that the call had to say: its other errors, its warnings and its notes.
    pub fn related(&self) -> &[Diagnostic] {
        &self.related
    }
}

impl Diagnostic {
    // Without this, the code that words each diagnostic would lie in the midst of the usual path.
    #[cold]
    pub(crate) fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self {
            severity,
            code,
            message: message.into(),
            help: None,
            subject: None,
            place: None,
            related: Box::default(),
            position: 0,
        }
    }

    pub(crate) fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub(crate) fn note(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Adds a line of help. A line that starts with two spaces is a command to copy, and is never wrapped.
    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        let help = help.into();
        self.help = match self.help {
            earlier if help.is_empty() => earlier,
            Some(earlier) => Some(format!("{earlier}\n{help}")),
            None => Some(help),
        };
        self
    }

    /// Gives back diagnostics of which none is an error. Otherwise the first error carries the others.
    pub(crate) fn unless_error(mut all: Vec<Self>) -> Result<Vec<Self>, Self> {
        let Some(position) = all.iter().position(Self::is_error) else { return Ok(all) };
        let mut error = all.remove(position);
        all.splice(position..position, std::mem::take(&mut error.related));
        error.related = all.into();
        error.position += position;
        Err(error)
    }

    /// Itself and those related to it, in the order in which they arose.
    pub(crate) fn with_related(mut self) -> Vec<Self> {
        let mut all = std::mem::take(&mut self.related).into_vec();
        all.insert(std::mem::take(&mut self.position), self);
        all
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Points at some bytes of the input, unless it already points somewhere.
    pub(crate) fn at(mut self, input: &str, span: Range<usize>) -> Self {
        let span = if input.get(span.clone()).is_some() { span } else { 0..input.len() };
        self.place.get_or_insert_with(|| Box::new((input.to_owned(), span)));
        self
    }

    /// Puts a context such as `line 7` before the message.
    pub(crate) fn within(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), subject: None, ..self }
    }

    /// Names the event that it is about, before the message.
    pub(crate) fn about(self, subject: impl Into<Box<str>>) -> Self {
        let subject = subject.into();
        let named = self.within(&subject);
        Self { subject: Some(subject), ..named }
    }

    pub(crate) fn subject(&self) -> Option<&str> {
        self.subject.as_deref()
    }

    /// As it was before `about`.
    pub(crate) fn without_subject(&self) -> Self {
        let start = self.subject.as_ref().map_or(0, |subject| subject.len() + ": ".len());
        Self { message: self.message[start..].to_owned(), subject: None, ..self.clone() }
    }

    /// Whether the two read alike. One that comes from a file has lost its subject and its place.
    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        (self.code, &self.message) == (other.code, &other.message)
    }

    /// The typed form of `code`.
    pub(crate) fn kind(&self) -> Code {
        self.code
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&self.message))?;
        for line in self.help().unwrap_or_default().lines() {
            write!(f, "; {}", printable(line.trim()))?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

/// Merges the diagnostics that differ only in their subject into one that lists the subjects.
pub(crate) fn merge_by_cause(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut by_cause: IndexMap<Diagnostic, IndexSet<Box<str>>> = IndexMap::new();
    for diagnostic in diagnostics {
        by_cause.entry(diagnostic.without_subject()).or_default().extend(diagnostic.subject);
    }
    let merged = |(cause, subjects): (Diagnostic, IndexSet<_>)| {
        if subjects.is_empty() { cause } else { cause.about(listed(subjects, 3)) }
    };
    by_cause.into_iter().map(merged).collect()
}
