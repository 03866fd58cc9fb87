//! The facts that define a target. All else about it is worked out from these when it is needed.

use std::sync::Arc;

use super::host::Host;
use crate::catalog::Tables;
use crate::table::CpuId;

#[derive(Clone)]
pub(crate) struct Platform {
    pub cpu: CpuId,
    /// None if only a CPU model was named.
    pub host: Option<Arc<Host>>,
    /// The tables of the first core. On big.LITTLE the other cores have different ones.
    pub tables: Tables,
    /// Core PMUs that only the loaded tables know of.
    pub loaded_cores: Vec<&'static str>,
}
