//! What the commands that work out metrics share.

use crate::cli::outcome::Failure;
use crate::machine::Target;
use crate::metric::Constants;

#[derive(clap::Args, Default)]
pub(crate) struct ConstantOptions {
    /// Set a constant of the table's formulas, such as smt_on=0 or num_packages=2
    #[arg(long = "constant", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
}

impl ConstantOptions {
    pub(crate) fn resolve<'a>(&self, target: &'a Target) -> Result<Constants<'a>, Failure> {
        let mut constants = Constants::new(target);
        for definition in &self.definitions {
            constants.define(definition).map_err(Failure::Usage)?;
        }
        Ok(constants)
    }
}
