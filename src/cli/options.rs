//! The options that every command accepts.

use std::path::PathBuf;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct Options {
    /// Answer for another CPU, such as skx, zen4, "Xeon Gold 6148" or GenuineIntel-6-55-4 [env: PMUEVT_CPU]
    #[arg(long, global = true, value_name = "MODEL")]
    pub cpu: Option<String>,
    /// Answer for another machine, given as a file from `pmuevt snapshot` or a folder that holds proc/ and sys/
    #[arg(long, global = true, value_name = "PATH")]
    pub host: Option<PathBuf>,
    /// Load newer event tables from this folder, in Linux's layout or Intel's [env: PMUEVT_TABLES]
    #[arg(long, global = true, value_name = "DIR")]
    pub tables: Option<PathBuf>,
    /// Read the inputs from this file, one on each line; - is standard input
    #[arg(long, global = true, value_name = "PATH")]
    pub file: Option<PathBuf>,
    /// Print JSON, with one object on each line
    #[arg(long, global = true)]
    pub json: bool,
    /// Print CSV, if the answer is a table
    #[arg(long, global = true, conflicts_with = "json")]
    pub csv: bool,
}
