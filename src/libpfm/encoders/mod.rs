//! Packs a selection into the registers of its PMU.

mod amd;
mod arm;
mod common;
mod intel;
mod netburst;
mod server_uncore;

use super::pmu::Encoder;
use super::refusal::Refusal;
use super::registers::Codes;
use super::selection::Selection;

/// The codes. These follow from any selection; `check_modifiers` says whether libpfm would give them.
pub(super) fn pack(selection: &Selection) -> Codes {
    let request = &selection.request;
    match request.pmu.encoder() {
        Encoder::Intel => intel::pack(selection),
        Encoder::ServerUncore => server_uncore::pack(selection),
        Encoder::Netburst => netburst::pack(selection),
        Encoder::Amd => amd::pack(selection),
        Encoder::NehalemUncore => intel::pack_nehalem_uncore(selection),
        Encoder::Arm => arm::pack(request),
        Encoder::Perf => Codes::single(request.code | selection.bits()),
        Encoder::Plain | Encoder::PerfRaw => Codes::single(request.code),
    }
}

/// The rules on which modifiers an event needs, and which need each other.
pub(super) fn check_modifiers(selection: &Selection, codes: &Codes) -> Result<(), Refusal> {
    server_uncore::check_filters(selection)?;
    if selection.request.pmu.encoder() == Encoder::Intel { intel::check(selection, codes) } else { Ok(()) }
}
