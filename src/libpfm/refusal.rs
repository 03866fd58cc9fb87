//! Why libpfm does not take a string.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};

/// libpfm's error codes. They print as its messages, which scripts match.
///
/// ```
/// use pmuevt::libpfm::{Error, Library, Mode, Settings};
///
/// let server = pmuevt::Target::for_cpu("skx")?;
/// let error = Library::new(&server, Settings::new(Mode::Exact)).find("NONESUCH").unwrap_err();
/// assert_eq!((error, error.code()), (Error::NotFound, -4));
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// `PFM_ERR_NOTSUPP`: the machine lacks the PMU or the layer.
    NotSupported = -1,
    /// `PFM_ERR_INVAL`: a bad index, or a string with a comma or white space.
    Invalid = -2,
    /// `PFM_ERR_NOTFOUND`: no PMU that is searched has the event.
    NotFound = -4,
    /// `PFM_ERR_FEATCOMB`: the umasks do not go together.
    Combination = -5,
    /// `PFM_ERR_UMASK`: a umask is missing.
    Umask = -6,
    /// `PFM_ERR_ATTR`: a word is unknown, or out of place.
    Attribute = -8,
    /// `PFM_ERR_ATTR_VAL`: a modifier has a bad value.
    Value = -9,
    /// `PFM_ERR_ATTR_SET`: a modifier has two values.
    AlreadySet = -10,
    /// `PFM_ERR_TOOMANY`: there are more than 64 words.
    TooMany = -11,
}

impl Error {
    /// Its number in C.
    pub fn code(self) -> i32 {
        self as i32
    }
}

impl std::error::Error for Error {}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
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
