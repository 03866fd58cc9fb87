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
    let host = context.target()?.host().ok_or_else(|| {
        let error =
            Diagnostic::error(Code::Usage, "a snapshot is of a host, and --cpu or PMUEVT_CPU names only a model");
        Failure::Usage(error.with_help("for this machine:\n  pmuevt snapshot --host /"))
    })?;
    let snapshot = Snapshot::of(host);
    if snapshot.is_empty() {
        return Err(Failure::usage("the host has none of the files of Linux's /proc and /sys that a snapshot holds"));
    }
    context.output().finish_with(&snapshot).map(|()| Status::Done)
}

impl Render for Snapshot {
    /// One file a line, so that it can be read and compared.
    fn text(&self, page: &mut Page) {
        let text = serde_json::to_string_pretty(self).expect("a snapshot has only strings as keys");
        // JSON lets some characters stand that a terminal acts on, and the page's escapes for those are not JSON's.
        let escaped = |unit: u16| match char::from_u32(unit.into()).filter(|c| (' '..='~').contains(c)) {
            Some(c) => c.to_string(),
            None => format!("\\u{unit:04x}"),
        };
        for line in text.lines() {
            page.line(Tone::Plain, &line.encode_utf16().map(escaped).collect::<String>());
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        lines.push(self);
    }
}
