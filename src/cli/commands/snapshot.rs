//! `snapshot`: the target host as one file.

use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{JsonLines, Page, Render, Tone};
use crate::diagnostic::{Code, Diagnostic};
use crate::machine::Snapshot;

const EXAMPLES: &str = "\
The file holds no host name, user name or serial number.

Examples:
  ssh server pmuevt snapshot > server.json
  pmuevt plan --host server.json cycles instructions UNC_M_CAS_COUNT.RD";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {}

pub(crate) fn run(context: &Context) -> Outcome {
    let Some(host) = context.target()?.host() else {
        let error =
            Diagnostic::error(Code::Usage, "a snapshot needs a machine, but --cpu or PMUEVT_CPU names only a model");
        return Err(Failure::Usage(error.with_help("for this machine:\n  pmuevt snapshot --host /")));
    };
    let snapshot = Snapshot::of(host);
    if snapshot.is_empty() {
        return Err(Failure::usage("the host has none of the files of Linux's /proc and /sys that a snapshot holds"));
    }
    context.output().finish_with(&snapshot)?;
    Ok(Status::Done)
}

impl Render for Snapshot {
    /// Each file is on its own line, so that snapshots can be read and compared.
    fn text(&self, page: &mut Page) {
        let text = serde_json::to_string_pretty(self).expect("a snapshot has only strings as keys");
        for line in text.lines() {
            page.line(Tone::Plain, &in_printable_ascii(line));
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        lines.push(self);
    }
}

/// JSON allows some characters that a terminal acts on. The page would escape those, but not in JSON's way.
fn in_printable_ascii(json: &str) -> String {
    let mut escaped = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => escaped.push(byte.into()),
            _ => escaped += &format!("\\u{unit:04x}"),
        }
    }
    escaped
}
