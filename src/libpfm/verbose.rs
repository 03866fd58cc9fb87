//! What LIBPFM_VERBOSE prints: each register with its fields.

use std::fmt::Write;

use super::encoded::{Encoded, truncated};
use super::perf_event::PerfEvent;
use super::pmu::Encoder;
use super::record::PmuFlags;
use crate::table::Bits;

/// These are templates as data/libpfm/README.md describes them; the uncore's are in its pmus.tsv.
const X86_FIELDS: &str = "os={0:20000:d} usr={0:10000:d} en={0:400000:d} int={0:100000:d} inv={0:800000:d} \
    edge={0:40000:d} cnt_mask={0:ff000000:d}";
const NEHALEM_UNCORE: &str = "[UNC_PERFEVTSEL=0x{0:ffffffffffffffff:x} event=0x{0:ff:x} umask=0x{0:ff00:x} \
    en={0:400000:d} int={0:100000:d} inv={0:800000:d} edge={0:40000:d} occ={0:20000:d} cnt_msk={0:ff000000:d}] {event}";
const NETBURST: &str = "[0x{0:ffffffff:x} 0x{1:ffffffff:x} 0x0 usr={0:4:d} os={0:8:d} tag_ena={0:10:d} \
    tag_val={0:1e0:d} evmask=0x{0:1fffe00:x} evsel=0x{0:7e000000:x} escr_sel=0x{1:e000:x} comp={1:40000:d} \
    cmpl={1:80000:d} thr={1:f00000:d} e={1:1000000:d}] {name}";
/// The bit of Intel's modifier `t`.
const ANY_THREAD: u32 = 1 << 5;

impl Encoded {
    /// The lines that libpfm prints for this event, each with its end.
    pub(crate) fn verbose(&self) -> String {
        let (pmu, codes) = (self.pmu(), self.codes());
        let selector = |event, last: &str| {
            format!("[{:#x} event_sel=0x{{0:{event}:x}} umask=0x{{0:ff00:x}} {X86_FIELDS}{last}]", codes[0])
        };
        let template = match pmu.encoder() {
            Encoder::Intel => {
                let any = if self.request().rules().modifiers & ANY_THREAD == 0 { "" } else { " any={0:200000:d}" };
                let second = codes.get(1).map(|code| format!(" [{code:#x}]")).unwrap_or_default();
                selector("ff", any) + &second + " {name}"
            }
            Encoder::Amd => {
                let sides = " guest={0:10000000000:d} host={0:20000000000:d}";
                selector("f000000ff", if pmu.is(PmuFlags::VIRTUALIZATION) { sides } else { "" }) + " {name}"
            }
            Encoder::NehalemUncore => NEHALEM_UNCORE.to_owned(),
            Encoder::Netburst => NETBURST.to_owned(),
            Encoder::Arm => format!("[{:#x}] {{name}}", codes[0]),
            Encoder::Plain if pmu.record.device == "power" => format!("[{0:#x} event={0:#x}] {{name}}", codes[0]),
            _ => pmu.record.registers.to_string(),
        };
        let lines = template.split_terminator("\\n").map_while(|line| self.filled(line));
        lines.chain(self.dispute.iter().map(|dispute| format!("{dispute}\n"))).collect()
    }

    /// One line of a template, unless it is about a code that this event lacks.
    fn filled(&self, template: &str) -> Option<String> {
        let mut parts = template.split('{');
        let mut line = parts.next()?.to_owned();
        for (field, rest) in parts.filter_map(|part| part.split_once('}')) {
            match field.split(':').collect::<Vec<_>>()[..] {
                [code, mask, radix] => {
                    let code = self.codes().get(code.parse::<usize>().ok()?)?;
                    let value = gathered(*code, u64::from_str_radix(mask, 16).ok()?);
                    let _ = if radix == "x" { write!(line, "{value:x}") } else { write!(line, "{value}") };
                }
                ["event"] => line += self.request().name(),
                _ => line += truncated(&self.spelt_out()),
            }
            line += rest;
        }
        Some(line + "\n")
    }
}

/// The bits of `code` that `mask` selects, side by side.
fn gathered(code: u64, mask: u64) -> u64 {
    Bits { word: 0, mask }.gather(&[code])
}

impl PerfEvent {
    /// The lines that libpfm prints for this event, which was typed as `text`.
    pub(crate) fn verbose(&self, text: &str) -> String {
        let (options, (guest, host)) = (self.options, self.sides());
        let [user, kernel, hypervisor, host, guest] =
            [self.levels.user, self.levels.kernel, self.levels.hypervisor, host, guest].map(|counts| u8::from(!counts));
        format!(
            "{}PERF[type={:x} config={:#x} config1={:#x} excl={} excl_user={user} excl_kernel={kernel} \
             excl_hv={hypervisor} excl_host={host} excl_guest={guest} period={} freq={} precise={} pinned={}] {text}\n",
            self.encoded.verbose(),
            self.kind.unwrap_or(0),
            self.config,
            self.config1.unwrap_or(0),
            u8::from(options.exclusive),
            options.period,
            u8::from(options.is_frequency),
            options.precise,
            u8::from(options.pinned),
        )
    }
}
