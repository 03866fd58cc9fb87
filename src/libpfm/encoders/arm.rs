//! Arm's cores, whose bits exclude a privilege level instead of including it.

use super::common::default_levels;
use crate::libpfm::modifier::Modifier;
use crate::libpfm::pmu::Encoder;
use crate::libpfm::registers::Codes;
use crate::libpfm::request::Request;

pub(super) fn pack(request: &Request) -> Codes {
    let mut included = default_levels(request);
    for (level, value, _) in request.register_modifiers() {
        if value != 0 {
            included |= level.mask;
        }
    }
    let levels = Modifier::among(Encoder::Arm, request.rules().modifiers).fold(0, |bits, level| bits | level.mask);
    Codes::new([included, 0, 0], &[request.code | (levels & !included)])
}
