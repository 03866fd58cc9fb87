//! The names of the recipes. `metric::recipe` binds their figures.

use super::statics::{Text, sheet};

/// A question, and the figures that answer it.
pub(crate) struct Recipe {
    pub name: Text,
    pub question: Text,
    /// The sections of figures that it measures, with spaces between their names.
    pub sections: Text,
    /// The sections to measure where those cannot be.
    pub fallback: Text,
}

static RECIPES: &[Recipe] = sheet!("recipes/recipes");

impl Recipe {
    pub(crate) fn all() -> &'static [Self] {
        RECIPES
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        RECIPES.iter().find(|recipe| recipe.name.eq_ignore_ascii_case(name))
    }
}
