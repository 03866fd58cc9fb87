//! The options that every command accepts.

use std::path::PathBuf;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct Options {
    /// Answer for this CPU instead of the host's: skx, zen4, "Xeon Gold 6148", GenuineIntel-6-55-4 [env: PMUEVT_CPU]
    #[arg(long, global = true, value_name = "MODEL")]
    pub cpu: Option<String>,
    /// Answer for another host: a snapshot file, or a folder that holds proc/ and sys/
    #[arg(long, global = true, value_name = "PATH")]
    pub host: Option<PathBuf>,
    /// Lay newer event tables over the built-in ones, in Linux's layout or Intel's [env: PMUEVT_TABLES]
    #[arg(long, global = true, value_name = "DIR")]
    pub tables: Option<PathBuf>,
    /// Read one input a line from this file; - is standard input
    #[arg(long, global = true, value_name = "PATH")]
    pub file: Option<PathBuf>,
    /// Print JSON Lines
    #[arg(long, global = true)]
    pub json: bool,
    /// Print a table as CSV
    #[arg(long, global = true, conflicts_with = "json")]
    pub csv: bool,
}
