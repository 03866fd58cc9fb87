//! `evt2raw`: one event in perf's form `rNNN`.

use std::io::Write;

use super::getopt::getopt;
use super::session::Session;
use crate::cli::outcome::{Outcome, Status};
use crate::libpfm::{Error, Layer, Levels, Library};

pub(crate) const HELP: &str = "\
libpfm's options:
  -v  Also print the fully qualified event
  -h  Print libpfm's usage

rNNN has no room for an event's second code, so such an event gets a warning. `pmuevt encode`
prints a form that loses nothing.

Examples:
  pmuevt evt2raw --cpu snb L3_LAT_CACHE:MISS:u
  pmuevt evt2raw --cpu zen4 -v RETIRED_INSTRUCTIONS";

const USAGE: &str = "\
usage: evt2raw [-v] <event>
<event> is the symbolic event, including modifiers, to translate to a raw code.
";

const REFUSED: &str = "Error: pfm_get_perf_encoding returned";

pub(crate) fn run(session: &mut Session, arguments: &[String]) -> Outcome {
    let has_file = session.context.has_file();
    if arguments.is_empty() && !has_file {
        session.out.write_all(USAGE.as_bytes())?;
        return Ok(Status::Failed);
    }
    let (flags, events) = getopt(arguments, "hv");
    let mut prints_full_name = false;
    for flag in flags {
        match flag {
            Ok(('v', _)) => prints_full_name = true,
            Ok(_) => {
                session.out.write_all(USAGE.as_bytes())?;
                return Ok(Status::Done);
            }
            Err(complaint) => {
                session.complain(&complaint)?;
                return Ok(Status::Failed);
            }
        }
    }
    let library = session.library(false)?;
    let status = match events.first() {
        Some(event) => print_code(session, &library, event, prints_full_name)?,
        None if has_file => Status::Done,
        None => return session.fail(format_args!("{REFUSED} {}", Error::Invalid)),
    };
    Ok(status.max(session.for_each_line(|session, event| print_code(session, &library, event, prints_full_name))?))
}

fn print_code(session: &mut Session, library: &Library, text: &str, prints_full_name: bool) -> Outcome {
    let event = match library.perf_event(text) {
        Ok(event) => event,
        Err(refusal) => {
            // libpfm traces the PMU's code before perf's layer refuses the event.
            session.trace(|| {
                library
                    .encoded_in(text, Layer::PerfExtended, Levels::ALL)
                    .map(|encoded| encoded.verbose())
                    .unwrap_or_default()
            })?;
            return session.refuse(format_args!("{REFUSED} {}", refusal.error), text, &refusal);
        }
    };
    session.trace(|| event.verbose(text))?;
    if !event.is_raw() {
        return session.fail(format_args!("Error: {text} is not a raw hardware event"));
    }
    write!(session.out, "r{:x}", event.config)?;
    let Levels { user, kernel, hypervisor } = event.levels;
    if !(user && kernel && hypervisor) {
        write!(session.out, ":")?;
        for (is_counted, letter) in [(user, 'u'), (kernel, 'k'), (hypervisor, 'h')] {
            if is_counted {
                write!(session.out, "{letter}")?;
            }
        }
    }
    if prints_full_name {
        // This is how the C library prints the string that libpfm did not make.
        write!(session.out, "\t{}", event.qualified().as_deref().unwrap_or("(null)"))?;
    }
    writeln!(session.out)?;
    if let Some(code) = event.second_code() {
        session.warn(format_args!(
            "warning: r{:x} loses the second code of {text}, {code:#x}, so perf would count something else; \
             `pmuevt encode` prints a form that keeps it",
            event.config,
        ))?;
    }
    Ok(Status::Done)
}
