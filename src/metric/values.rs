//! All that was worked out from some counts.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::OnceLock;

use itertools::Itertools;

use super::tree::{Node, Tree};
use super::value::Value;
use crate::diagnostic::{Code, Diagnostic, listed, merge_by_cause};
use crate::order::Order;

/// The figures that some counts give, from [`Metrics::evaluate`](crate::Metrics::evaluate) or a
/// [`Report`](crate::Report).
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
    pub(crate) trees: Vec<Tree>,
    /// The roots of all the trees, gathered when first asked for.
    top_down: OnceLock<Vec<Node>>,
    diagnostics: Vec<Diagnostic>,
}

impl Values {
    /// The value of this name, in any case. If there is none, a diagnostic says why.
    ///
    /// On a hybrid, bytes and events are summed over the core types. Any other figure is given here only if just one
    /// type has a value for it; [`iter`](Self::iter) gives each type's, and each region's.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let named = self.iter().filter(|value| value.name.eq_ignore_ascii_case(name) && value.region().is_none());
        named.clone().find(|value| value.scope.is_none()).or_else(|| named.exactly_one().ok())
    }

    /// Every value: the recipes' figures, and then the metrics in the order asked for.
    pub fn iter(&self) -> std::slice::Iter<'_, Value> {
        self.values.iter()
    }

    /// Level 1 of the top-down tree, the largest share first. It is empty if no node of level 1 has a value.
    ///
    /// On a hybrid, each core type's nodes follow those of the one before, and their values' scope names it.
    ///
    /// ```
    /// use pmuevt::{Conditions, Scope, Target};
    ///
    /// let host = Target::this_host();
    /// // Most virtual machines have no hardware PMU.
    /// let Ok(metrics) = host.metrics(&["topdown"]) else { return Ok(()) };
    /// let Ok(mut session) = metrics.plan(&Conditions::new())?.open(Scope::ThisThread) else { return Ok(()) };
    /// let (_, counts) = session.measure(|| vec![1_u8; 8 << 20])?;
    /// for node in metrics.evaluate(&counts).top_down() {
    ///     println!("{}: {:.1}%", node.value().name(), 100.0 * node.value().value());
    /// }
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn top_down(&self) -> &[Node] {
        self.top_down.get_or_init(|| self.trees.iter().flat_map(|tree| &tree.roots).cloned().collect())
    }

    /// Why figures have no value, and how far the others can be trusted. The most severe come first.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn new(values: Vec<Value>, trees: Vec<Tree>, mut diagnostics: Vec<Diagnostic>) -> Self {
        let mut said = HashSet::new();
        diagnostics.retain(|diagnostic| said.insert((diagnostic.kind(), diagnostic.message().to_owned())));
        diagnostics.order_by_key(|diagnostic| Reverse(diagnostic.severity()));
        Self { values, trees, top_down: OnceLock::new(), diagnostics }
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
pub(super) fn notes_on_parts(values: &[Value]) -> Vec<Diagnostic> {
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
