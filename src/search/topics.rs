//! The common questions of data/topics.tsv, with their usual answers.

use crate::catalog::{Text, sheet};
use crate::words::Query;

pub(super) struct Topic {
    /// The recipe that answers it. It may be empty.
    pub recipe: Text,
    events: Text,
}

/// One way to ask about a topic.
pub(super) struct Question {
    /// The keys of its terms, with commas between them.
    keys: Text,
    /// An index into [`TOPICS`].
    pub topic: usize,
}

pub(super) static TOPICS: &[Topic] = sheet!("topics");
pub(super) static QUESTIONS: &[Question] = sheet!("questions");

impl Question {
    pub(super) fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.as_str().split(',')
    }
}

impl Topic {
    /// The topic that a search asks about. A sentence has words to spare, so there half of its terms are enough, and
    /// the question with the most of them counts.
    pub(super) fn of(query: &Query) -> Option<&'static Self> {
        let count = query.terms.len();
        let mut fewest_terms = if query.is_sentence { count.div_ceil(2) } else { count };
        let mut best = None;
        for question in QUESTIONS {
            let is_asked = question.keys().all(|key| query.terms.iter().any(|term| term.key == key));
            if is_asked && question.keys().count() >= fewest_terms {
                (best, fewest_terms) = (Some(&TOPICS[question.topic]), question.keys().count() + 1);
            }
        }
        best
    }

    /// The names of its usual events on all CPUs, the best first.
    pub(super) fn events(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.events.as_str().split_ascii_whitespace()
    }
}

/// The name of each event that is a usual answer to any topic.
pub(super) fn usual_names() -> impl Iterator<Item = &'static str> {
    TOPICS.iter().flat_map(Topic::events)
}
