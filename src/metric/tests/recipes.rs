//! Every recipe on every model.

use crate::catalog::{Model, Recipe};
use crate::machine::Target;
use crate::metric::constants::Constants;
use crate::metric::select::Selector;

#[test]
fn on_every_model_each_formula_resolves_and_each_recipe_answers_or_says_why_not() {
    for model in Model::all().filter(|model| !model.is_fallback()) {
        let target = Target::for_model(model);
        let mut selector = Selector::new(Constants::new(&target));
        assert_eq!(selector.add_recipes(), [""; 0], "{}", model.name());
        for recipe in Recipe::all() {
            let selection = selector.select(&[recipe.name.as_str()], &|_| None);
            let offers = selection.diagnostics.iter().any(|diagnostic| diagnostic.help().is_some());
            assert!(!selection.figures.is_empty() || offers, "{} on {}", recipe.name, model.name());
        }
    }
}
