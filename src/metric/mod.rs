//! Formulas and recipes.
