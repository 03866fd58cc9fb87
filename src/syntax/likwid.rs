//! The names of LIKWID's counters.

/// Each kind of counter, and the PMUs that it is on in one generation or another. An empty list means the core.
const KINDS: [(&str, &[&str]); 36] = [
    ("PMC", &[]),
    ("FIXC", &[]),
    ("TMA", &[]),
    ("TMP", &[]),
    ("VTG", &[]),
    ("MBOX", &["uncore_imc"]),
    ("MDEV", &["uncore_imc_free_running"]),
    ("HBM", &["uncore_hbm"]),
    ("EUBOX", &["uncore_edc_uclk"]),
    ("EDBOX", &["uncore_edc_eclk"]),
    ("CBOX", &["uncore_cha", "uncore_cbox"]),
    ("BBOX", &["uncore_ha", "uncore_m2m"]),
    ("WBOX", &["uncore_pcu"]),
    ("PCU", &["uncore_pcu"]),
    ("UBOX", &["uncore_ubox", "uncore_arb", "uncore_cbox", "uncore_clock"]),
    ("QBOX", &["uncore_qpi", "uncore_upi"]),
    ("SBOX", &["uncore_sbox", "uncore_qpi", "uncore_upi", "uncore_m3upi"]),
    ("UPI", &["uncore_upi"]),
    ("RBOX", &["uncore_r3qpi", "uncore_m3upi", "uncore_b2upi"]),
    ("PBOX", &["uncore_r2pcie", "uncore_m2pcie", "uncore_b2hot"]),
    ("IBOX", &["uncore_irp", "uncore_iio"]),
    ("IRP", &["uncore_irp"]),
    ("IIO", &["uncore_iio"]),
    ("TCBOX", &["uncore_iio"]),
    ("IBAND", &["uncore_iio_free_running"]),
    ("IUTIL", &["uncore_iio_free_running"]),
    ("M2M", &["uncore_m2m", "uncore_b2cmi"]),
    ("MDF", &["uncore_mdf"]),
    ("UPMC", &["uncore"]),
    ("PWR", &["power"]),
    ("CPMC", &["amd_l3"]),
    ("DFC", &["amd_df"]),
    ("UMC", &["amd_umc"]),
    ("APERF", &[]),
    ("MPERF", &[]),
    ("PPERF", &[]),
];
/// What may follow the number of a box.
const AFTER_BOX: [&str; 7] = ["C", "FIX", "CLK", "PI", "PO", "PORT", "TMP"];

/// A counter's name in LIKWID.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LikwidCounter {
    pub pmus: &'static [&'static str],
    /// The number that follows the kind.
    number: Option<u32>,
    /// Whether more follows that number, so that it must be a box's.
    is_in_box: bool,
}

impl LikwidCounter {
    /// Intel's `one_unit`, which also picks a box.
    pub(super) const FIRST_BOX: Self = Self { pmus: &["uncore"], number: Some(0), is_in_box: true };

    /// `PMC0`, `FIXC1`, `MBOX1`, `CBOX12C0`, `MBOX3FIX`, `UBOXFIX`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // Every word after a name is tried, and most are ruled out by their length, a separator or their first letter.
        if text.len() < "PMC0".len() || !text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return None;
        }
        let first_letter = text.bytes().next()?.to_ascii_uppercase();
        let mut kinds = KINDS.iter().filter(|(kind, _)| kind.as_bytes()[0] == first_letter);
        let (kind, pmus, rest) = kinds.find_map(|&(kind, pmus)| {
            let (start, rest) = text.split_at_checked(kind.len())?;
            start.eq_ignore_ascii_case(kind).then_some((kind, pmus, rest))
        })?;
        let is_digit = |c: char| c.is_ascii_digit();
        let (digits, after) = rest.split_at(rest.len() - rest.trim_start_matches(is_digit).len());
        let is_whole = if after.is_empty() {
            digits.is_empty() == kind.ends_with("PERF")
        } else {
            AFTER_BOX.iter().any(|known| known.eq_ignore_ascii_case(after.trim_end_matches(is_digit)))
        };
        let number = if digits.is_empty() { None } else { Some(digits.parse().ok()?) };
        is_whole.then_some(Self { pmus, number, is_in_box: !after.is_empty() })
    }

    /// Whether it can be a counter of a PMU of this family. LIKWID takes what Linux has under msr for core counters.
    pub(crate) fn fits(self, family: &str, is_core: bool) -> bool {
        if is_core || family == "msr" {
            self.pmus.is_empty()
        } else {
            self.pmus.iter().any(|pmu| family.starts_with(pmu))
        }
    }

    /// The box that it picks among so many. Where there is only one, the 1 of `UBOX1` is the counter's number.
    pub(crate) fn box_among(self, box_count: usize) -> Option<u32> {
        if self.is_in_box || box_count > 1 { self.number } else { None }
    }
}
