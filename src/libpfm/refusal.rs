//! Why libpfm does not take a string.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};

/// libpfm's error codes. They print as its messages, which scripts match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    NotSupported,
    Invalid,
    NotFound,
    Combination,
    Umask,
    Attribute,
    Value,
    AlreadySet,
    TooMany,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotSupported => "not supported",
            Self::Invalid => "invalid parameters",
            Self::NotFound => "event not found",
            Self::Combination => "invalid combination of model specific features",
            Self::Umask => "invalid or missing unit mask",
            Self::Attribute => "invalid event attribute",
            Self::Value => "invalid event attribute value",
            Self::AlreadySet => "attribute value already set",
            Self::TooMany => "too many parameters",
        })
    }
}

/// libpfm's error, and what it does not tell: which word broke which rule.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub error: Error,
    /// The bytes of the input that are at fault.
    pub span: Range<usize>,
    pub rule: Cow<'static, str>,
    pub help: Option<String>,
    /// Whether a word names nothing that libpfm has, so that another table may still know the string.
    pub is_unknown_word: bool,
}

impl Refusal {
    pub(super) fn new(error: Error, span: &Range<usize>, rule: impl Into<Cow<'static, str>>) -> Self {
        Self { error, span: span.clone(), rule: rule.into(), help: None, is_unknown_word: error == Error::NotFound }
    }

    pub(super) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// As an error that points into `input`, the string that was refused.
    pub(crate) fn diagnostic(&self, input: &str) -> Diagnostic {
        self.unplaced().at(input, self.span.clone())
    }

    /// As an error that points nowhere yet.
    pub(crate) fn unplaced(&self) -> Diagnostic {
        let code = if self.error == Error::NotFound { Code::UnknownEvent } else { Code::LibpfmRule };
        Diagnostic::error(code, self.rule.clone()).with_help(self.help.clone().unwrap_or_default())
    }
}
