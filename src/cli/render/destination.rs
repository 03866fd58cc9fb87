//! Where `stat` answers: standard error, or a file that is left as it was until the run has started.

use std::fs::File;
use std::io;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::output::{Format, Output};
use super::page::Look;
use crate::cli::outcome::Failure;
use crate::diagnostic::{Code, Diagnostic};

pub(crate) struct Destination {
    file: Option<File>,
    /// The path of a file that did not exist before. It is removed again if no answer comes.
    created: Option<PathBuf>,
}

impl Destination {
    /// Fails now if the file cannot be written, so that no run is wasted. As in perf, `-` is standard error.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else {
            return Ok(Self { file: None, created: None });
        };
        let opened = match File::create_new(path) {
            Ok(file) => Ok(Self { file: Some(file), created: Some(path.to_owned()) }),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let file = File::options().write(true).create(true).truncate(false).open(path);
                file.map(|file| Self { file: Some(file), created: None })
            }
            Err(error) => Err(error),
        };
        opened.map_err(|error| {
            Failure::Usage(Diagnostic::error(Code::Write, format!("cannot write {}: {error}", path.display())))
        })
    }

    /// Empties the file for the answer.
    pub(crate) fn claim(mut self, format: Format) -> io::Result<Output> {
        self.created = None;
        let Some(file) = self.file.take() else { return Ok(Output::stderr(format)) };
        if file.metadata()?.is_file() {
            file.set_len(0)?;
        }
        let look = Look::of(&file);
        Ok(Output::new(format, Box::new(file), look))
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if let Some(path) = &self.created {
            // At worst an empty file stays.
            let _ = std::fs::remove_file(path);
        }
    }
}
