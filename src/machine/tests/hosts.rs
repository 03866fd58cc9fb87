//! Recognising a host.

use crate::machine::host::Host;
use crate::machine::target::Target;
use crate::testing::host_files;

#[test]
fn each_host_is_recognised() {
    let models = [("snb", "sandybridge"), ("jkt", "jaketown"), ("skx", "skylakex"), ("clx", "cascadelakex")];
    for (host, model) in models.into_iter().chain([("zen3", "amdzen3"), ("n1", "neoverse-n1"), ("arl-h", "arrowlake")])
    {
        assert_eq!(Target::with_host(Host::Files(host_files(host))).model(), model);
    }
}
