//! Where `stat` answers: standard error, or a file that is left as it was until there is an answer to write.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::output::{Format, Output};
use super::page::Look;
use crate::cli::outcome::Failure;
use crate::saved::csv;

#[derive(Default)]
pub(crate) struct Destination {
    file: Option<File>,
    /// What to do before the first write.
    start: Option<Start>,
    /// The path of a file that did not exist before. It is removed again if no answer comes.
    created: Option<PathBuf>,
    /// What a file holds already, if the answer is added to it.
    earlier: Earlier,
}

enum Start {
    EmptyFile,
    EndLine,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Earlier {
    #[default]
    Nothing,
    /// A table with the columns that we write.
    Csv,
    Other,
}

impl Destination {
    /// Fails now if the file cannot be written, so that no run is wasted. As in perf, `-` is standard error.
    pub(crate) fn open(path: Option<&Path>, appends: bool) -> Result<Self, Failure> {
        let mut destination = Self::default();
        let Some(path) = path.filter(|&path| path != Path::new("-") && path != Path::new("/dev/stderr")) else {
            return Ok(destination);
        };
        // The command writes there too, and its output must stay.
        if path == Path::new("/dev/stdout") {
            destination.file = Some(io::stdout().as_fd().try_clone_to_owned()?.into());
            return Ok(destination);
        }
        let mut options = File::options();
        options.write(true).append(appends);
        let opened = match options.clone().create_new(true).open(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => options.create(true).truncate(false).open(path),
            // Other runs may be appending to it by the time that this one gives up.
            created => created.inspect(|_| destination.created = (!appends).then(|| path.to_owned())),
        };
        let file = destination.file.insert(opened.map_err(|error| Failure::unwritable(path, &error))?);
        let metadata = file.metadata()?;
        if metadata.is_file() && !appends {
            destination.start = Some(Start::EmptyFile);
        } else if metadata.is_file() && metadata.len() > 0 {
            destination.look_at_earlier(path, metadata.len());
        }
        Ok(destination)
    }

    fn look_at_earlier(&mut self, path: &Path, length: u64) {
        let has_at = |offset: u64, text: &str| {
            let mut found = vec![0; text.len()];
            File::open(path).and_then(|file| file.read_exact_at(&mut found, offset)).is_ok() && found == text.as_bytes()
        };
        self.earlier = if has_at(0, &(csv::COLUMNS.join(",") + "\n")) { Earlier::Csv } else { Earlier::Other };
        // A run that was killed may have left its last line open.
        self.start = (!has_at(length - 1, "\n")).then_some(Start::EndLine);
    }

    /// Whether it is a regular file, where no program waits for each line.
    pub(crate) fn is_file(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.metadata().is_ok_and(|metadata| metadata.is_file()))
    }

    /// Whether the answer is added to a file that is not empty.
    pub(crate) fn has_text(&self) -> bool {
        self.earlier != Earlier::Nothing
    }

    pub(crate) fn into_output(self, format: Format) -> Output {
        let Some(look) = self.file.as_ref().map(Look::of) else { return Output::stderr(format) };
        let has_header = self.earlier == Earlier::Csv;
        let mut output = Output::new(format, Box::new(self), look);
        output.has_written = has_header;
        output
    }
}

impl Write for Destination {
    /// Only the first write empties the file, so that an earlier answer outlives a run that is killed.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(file) = &mut self.file else { return Ok(bytes.len()) };
        match self.start.take() {
            Some(Start::EmptyFile) => file.set_len(0)?,
            Some(Start::EndLine) => file.write_all(b"\n")?,
            None => {}
        }
        self.created = None;
        file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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
