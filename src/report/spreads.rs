//! Adds up how far figures move when their counts move, one at a time.

use std::collections::HashMap;

use crate::metric::{Value, ValueKey};

pub(super) struct Spreads {
    /// The figure's own number, and the sum of the squares of its moves.
    figures: HashMap<ValueKey, (f64, f64)>,
    has_moves: bool,
}

impl Spreads {
    pub(super) fn of<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        Self { figures: values.map(|value| (value.key(), (value.number, 0.0))).collect(), has_moves: false }
    }

    /// Takes the values that follow from one move. A figure that is not among them has not moved.
    pub(super) fn add(&mut self, moved_values: &[Value]) {
        self.has_moves = true;
        for moved in moved_values {
            if let Some((number, squares)) = self.figures.get_mut(&moved.key()) {
                *squares += (moved.number - *number).powi(2);
            }
        }
    }

    /// The standard error. None if nothing had a spread to move by.
    pub(super) fn of_value(&self, value: &Value) -> Option<f64> {
        let (_, squares) = self.figures.get(&value.key())?;
        self.has_moves.then(|| squares.sqrt())
    }
}
