//! Apple's cores under Linux. They are identified as Arm's are, but their PMU is another.

use super::arm;
use crate::catalog::Model;
use crate::machine::host::Host;

/// How the name of a core PMU starts, as in `apple_firestorm_pmu`.
pub(super) const CORE_PMU_PREFIX: &str = "apple_";

/// As on Arm. KVM gives its guests Arm's PMU, with Arm's codes, so that one comes with a model of Arm's.
pub(super) fn core_pmus<'a>(host: &Host, folders: &'a [String]) -> Vec<(&'a str, Option<Model>)> {
    let mut cores = arm::core_pmus(host, folders);
    for (name, model) in &mut cores {
        if name.starts_with(arm::CORE_PMU_PREFIX) {
            *model = Model::named("other-arm64").map(|(model, _)| model);
        }
    }
    cores
}
