//! `completions`: prints a shell's script, and answers that script at each press of Tab.

use std::io;
use std::io::Write;

use crate::cli::completion::{Candidate, Line, Offer, candidates};
use crate::cli::outcome::{Outcome, Status};
use crate::diagnostic::printable;

use std::fmt::Write as _;

const EXAMPLES: &str = "\
Examples:
  source <(pmuevt completions bash)     in ~/.bashrc
  source <(pmuevt completions zsh)      in ~/.zshrc, after compinit
  pmuevt completions fish > ~/.config/fish/completions/pmuevt.fish";

const LONGEST_HINT: usize = 100;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell that the script is for
    #[arg(value_name = "SHELL")]
    shell: Shell,
    /// The script's own question: the line up to the cursor, and for bash the end of it that will be replaced
    #[arg(last = true, hide = true)]
    question: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

/// `cli` builds the definition of the command line.
pub(crate) fn run(args: Args, cli: fn() -> clap::Command) -> Outcome {
    let text = match (args.question.first(), args.shell) {
        (Some(line), shell) => answer(shell, cli(), &Line::new(line), args.question.get(1).map(String::as_str)),
        (None, Shell::Bash) => include_str!("../completion/completion.bash").into(),
        (None, Shell::Zsh) => include_str!("../completion/completion.zsh").into(),
        (None, Shell::Fish) => include_str!("../completion/completion.fish").into(),
    };
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()?;
    Ok(Status::Done)
}

fn answer(shell: Shell, cli: clap::Command, line: &Line, replaced: Option<&str>) -> String {
    let candidates = match candidates::offer(line, cli) {
        Offer::Files => return ":files\n".into(),
        Offer::Commands => return ":commands\n".into(),
        Offer::Words(candidates) => candidates,
    };
    // bash ends a word at `:` and `=` too, and keeps what stands before them.
    let kept = replaced.and_then(|end| line.current.strip_suffix(end)).unwrap_or_default();
    let mut text = String::new();
    for Candidate { word, hint } in candidates {
        let hint: String = printable(&hint).chars().take(LONGEST_HINT).collect();
        let _ = match shell {
            Shell::Bash => writeln!(text, "{}", word.strip_prefix(kept).unwrap_or(&word)),
            Shell::Zsh if hint.is_empty() => writeln!(text, "{}", word.replace(':', r"\:")),
            Shell::Zsh => writeln!(text, "{}:{hint}", word.replace(':', r"\:")),
            Shell::Fish => writeln!(text, "{word}\t{hint}"),
        };
    }
    text
}
