//! What `encode` learns from libpfm's tables.

use crate::libpfm::lookup::{pmus_with, resolve, with_code};
use crate::libpfm::parsed::{Device, Named};
use crate::machine::Target;
use crate::table::CpuId;

fn cpu(name: &str) -> CpuId {
    Target::for_cpu(name).unwrap().cpu()
}

fn one(model: &str, text: &str) -> Named {
    let mut found = resolve(text, &cpu(model), &|_, _| false).unwrap();
    assert_eq!(found.len(), 1, "{text}");
    found.remove(0)
}

#[test]
fn config_is_what_the_kernel_wants() {
    for (model, text, device, config) in [
        ("snb", "L3_LAT_CACHE:MISS:u:c=2", Device::Core, [0x200_012e, 0, 0]),
        ("zen4", "RETIRED_OPS:g:h", Device::Core, [0xc1, 0, 0]),
        ("zen3", "UNC_L3_MISSES", Device::Sysfs("amd_l3"), [0xff9a, 0, 0]),
        ("n1", "CPU_CYCLES:u", Device::Core, [0x11, 0, 0]),
        ("skx", "UNC_M_CAS_COUNT:RD", Device::Sysfs("uncore_imc"), [0x304, 0, 0]),
        ("skx", "skx_unc_imc2::UNC_M_CAS_COUNT:RD", Device::Sysfs("uncore_imc_2"), [0x304, 0, 0]),
        ("skx", "RAPL_ENERGY_DRAM", Device::Sysfs("power"), [3, 0, 0]),
        ("skx", "UNC_C_TOR_INSERTS:IA_MISS", Device::Sysfs("uncore_cha"), [0x2135, 0x3b << 32, 0]),
        ("skx", "UNC_UPI_TXL_BASIC_HDR_MATCH:NCB:dnid=3", Device::Sysfs("uncore_upi"), [0x2300_0000_0e04, 0, 0]),
        ("hsx", "UNC_C_LLC_VICTIMS:NID:STATE_M:nf=2", Device::Sysfs("uncore_cbox"), [0x4137, 2 << 32, 0]),
        ("hsw", "LLC_MISSES", Device::Architectural, [0x412e, 0, 0]),
        ("hsw", "perf::LLC-LOAD-MISSES", Device::Generic(3), [0x1_0002, 0, 0]),
    ] {
        let named = one(model, text);
        assert_eq!((named.device, named.config, named.is_native), (device, config, true), "{text}");
    }
}

#[test]
fn a_prefix_may_name_another_cpus_pmu() {
    assert!(!one("skx", "snb::LLC_MISSES").is_native);
    assert!(!one("skx", "arm_n1::CPU_CYCLES").is_native);
    assert!(!one("zen4", "ix86arch::LLC_MISSES").is_native);
}

#[test]
fn each_core_type_of_a_hybrid_answers() {
    let devices =
        |text| resolve(text, &cpu("adl"), &|_, _| false).unwrap().iter().map(|named| named.device).collect::<Vec<_>>();
    assert_eq!(devices("BR_INST_RETIRED:ALL_BRANCHES"), [Device::Sysfs("cpu_core"), Device::Sysfs("cpu_atom")]);
    assert_eq!(devices("adl_grt::BR_INST_RETIRED:ALL_BRANCHES"), [Device::Sysfs("cpu_atom")]);
}

#[test]
fn modifiers_move_onto_the_vendors_code() {
    let named = one("bdw", "uops_retired:stall_cycles:t");
    let spellings = named.spellings();
    let names: Vec<_> = spellings.iter().map(|spelling| spelling.name.as_str()).collect();
    assert_eq!(names, ["UOPS_RETIRED:STALL_CYCLES", "UOPS_RETIRED:ALL"]);
    assert_eq!(spellings[0].config, [0x180_01c2, 0, 0]);
    assert_eq!(spellings[1].config, [0x1c2, 0, 0]);
    assert_eq!(named.modified(&spellings[0], [0x280_02c2, 0, 0]), [0x2a0_02c2, 0, 0]);
    assert_eq!(named.modified(&spellings[1], [0x2c2, 0, 0]), [0x1a0_02c2, 0, 0]);
}

#[test]
fn names_lead_to_pmus_and_back() {
    let names: Vec<_> =
        with_code([0x12e, 0, 0], &cpu("snb"), |device| device == Device::Core).iter().map(Named::name).collect();
    assert_eq!(names, ["L3_LAT_CACHE:MISS", "LAST_LEVEL_CACHE_MISSES"]);
    let pmus: Vec<_> = pmus_with("L3_LAT_CACHE:MISS").into_iter().map(|pmu| pmu.name()).collect();
    assert_eq!(pmus, ["wsm", "wsm_dp", "snb", "snb_ep", "ivb", "ivb_ep"]);
}
