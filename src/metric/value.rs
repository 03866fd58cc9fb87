//! The values of figures.

use std::cmp::Reverse;

use itertools::Itertools;

use super::figure::Kind;
use super::section::Section;
use crate::diagnostic::{Code, Diagnostic, listed, merge_by_cause};

/// The value of a metric, or of one figure of a recipe.
///
/// ```
/// use pmuevt::{Conditions, Scope, Target};
///
/// let host = Target::this_host();
/// let metrics = host.metrics(&["CPUs_utilized"])?;
/// let (_, counts) = metrics.plan(&Conditions::new())?.open(Scope::ThisThread)?.measure(|| vec![1_u8; 8 << 20])?;
/// let values = metrics.evaluate(&counts);
/// let busy = values.get("cpus_utilized").expect("the thread ran");
/// assert_eq!((busy.name(), busy.unit(), busy.scope()), ("CPUs_utilized", "CPUs", None));
/// println!("{}: {:.2}", busy.description(), busy.value());
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Value {
    pub(crate) name: &'static str,
    pub(crate) meaning: &'static str,
    /// What the formula that gave it leaves out; may be empty.
    pub(crate) note: &'static str,
    /// None for a metric of the tables.
    pub(crate) section: Option<&'static Section>,
    /// The place, core type and privilege level, as far as the sample has several.
    pub(crate) scope: Option<String>,
    pub(crate) kind: Kind,
    pub(crate) number: f64,
    pub(crate) unit: &'static str,
    /// Whether the vendor's threshold marks it as worth a look, if that can be told.
    pub(crate) is_past_threshold: Option<bool>,
}

impl Value {
    /// The name of the metric, or of the figure, such as `dram_bandwidth`.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The number, in its [`unit`](Self::unit).
    pub fn value(&self) -> f64 {
        self.number
    }

    /// Such as `bytes/s`, or `share` for a number from 0 to 1. It may be empty.
    pub fn unit(&self) -> &str {
        self.unit
    }

    /// What it means, in a few words.
    pub fn description(&self) -> &str {
        self.meaning
    }

    /// The part of the counts that it is for, such as a hybrid's `cpu_atom`; `None` if it is for all of them.
    pub fn scope(&self) -> Option<&str> {
        self.scope.as_deref()
    }
}

/// What [`Metrics::evaluate`](crate::Metrics::evaluate) made of some counts.
///
/// ```
/// use pmuevt::{Conditions, Scope, Target};
///
/// let host = Target::this_host();
/// let metrics = host.metrics(&["CPUs_utilized", "page_faults_per_second"])?;
/// let (_, counts) = metrics.plan(&Conditions::new())?.open(Scope::ThisThread)?.measure(|| vec![1_u8; 8 << 20])?;
/// let values = metrics.evaluate(&counts);
/// for value in values.iter() {
///     println!("{} = {} {}", value.name(), value.value(), value.unit());
/// }
/// for diagnostic in values.diagnostics() {
///     eprintln!("{}: {diagnostic}", diagnostic.severity());
/// }
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Values {
    values: Vec<Value>,
    diagnostics: Vec<Diagnostic>,
}

impl Values {
    /// The value of this name, in any case. If there is none, a diagnostic says why.
    ///
    /// On a hybrid, bytes and events are summed over the core types. Any other figure is given here only if just one
    /// type has a value for it; [`iter`](Self::iter) gives each type's.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let named = self.iter().filter(|value| value.name.eq_ignore_ascii_case(name));
        named.clone().find(|value| value.scope.is_none()).or_else(|| named.exactly_one().ok())
    }

    /// Every value: the recipes' figures, and then the metrics in the order asked for.
    pub fn iter(&self) -> std::slice::Iter<'_, Value> {
        self.values.iter()
    }

    /// Why figures have no value, and how far the others can be trusted. The most severe come first.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(super) fn new(values: Vec<Value>, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.extend(notes_on_parts(&values));
        let diagnostics = diagnostics.into_iter().unique().sorted_by_key(|diagnostic| Reverse(diagnostic.severity()));
        Self { values, diagnostics: diagnostics.collect() }
    }
}

impl<'a> IntoIterator for &'a Values {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Names the figures that have no value for the counts as a whole, which a caller of `get` would not notice.
fn notes_on_parts(values: &[Value]) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    for name in values.iter().map(Value::name).unique() {
        let scopes: Option<Vec<_>> = values.iter().filter(|value| value.name == name).map(Value::scope).collect();
        let note = match scopes.as_deref() {
            None => continue,
            Some([scope]) => Diagnostic::note(Code::SomeCores, format!("the value is for {scope} only")),
            Some(scopes) => {
                let message = format!("there is a value for each of {}, and none for the whole", listed(scopes, 4));
                Diagnostic::note(Code::SomeCores, message).with_help("Values::iter gives each, with its scope")
            }
        };
        notes.push(note.about(name));
    }
    merge_by_cause(notes)
}
