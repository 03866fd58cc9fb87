//! `completions`: prints a shell's script, and answers that script at each press of Tab.

use std::io;
use std::io::Write;

use crate::cli::completion::{Candidate, Line, Offer, candidates};
use crate::cli::outcome::{Outcome, Status};
use crate::diagnostic::printable;

const EXAMPLES: &str = "\
Examples:
  echo 'source <(pmuevt completions bash)' >> ~/.bashrc
  echo 'source <(pmuevt completions zsh)' >> ~/.zshrc
  pmuevt completions fish > ~/.config/fish/completions/pmuevt.fish";

const MAX_HINT_CHARS: usize = 100;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell that the script is for
    #[arg(value_name = "SHELL")]
    shell: Shell,
    /// What the script asks about: the line up to the cursor, and for bash the end of it that will be replaced
    #[arg(last = true, hide = true)]
    question: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    fn script(self) -> &'static str {
        match self {
            Self::Bash => include_str!("../completion/completion.bash"),
            Self::Zsh => include_str!("../completion/completion.zsh"),
            Self::Fish => include_str!("../completion/completion.fish"),
        }
    }
}

/// `cli` builds the definition of the command line.
pub(crate) fn run(args: Args, cli: fn() -> clap::Command) -> Outcome {
    let text = match &args.question[..] {
        [] => args.shell.script().to_owned(),
        [line, replaced @ ..] => answer(args.shell, cli(), &Line::new(line), replaced.first().map(String::as_str)),
    };
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()?;
    Ok(Status::Done)
}

/// One candidate a line in the shell's form, or a word that tells the script to use the shell's completion.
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
        let hint: String = printable(&hint).chars().take(MAX_HINT_CHARS).collect();
        text += &match shell {
            Shell::Bash => format!("{}\n", word.strip_prefix(kept).unwrap_or(&word)),
            Shell::Zsh if hint.is_empty() => format!("{}\n", word.replace(':', r"\:")),
            Shell::Zsh => format!("{}:{hint}\n", word.replace(':', r"\:")),
            Shell::Fish => format!("{word}\t{hint}\n"),
        };
    }
    text
}
