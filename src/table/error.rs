//! Reading a table's file, and what can go wrong with it.

use std::fmt::{self, Display};
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_TABLE_BYTES: u64 = 64 << 20;

/// A table that cannot be used: its file, the line where known, and the cause.
#[derive(Debug)]
pub(crate) struct TableError {
    file: PathBuf,
    line: Option<usize>,
    cause: String,
}

impl TableError {
    pub(super) fn new(file: &Path, line: Option<usize>, cause: impl Display) -> Self {
        Self { file: file.to_owned(), line, cause: cause.to_string() }
    }
}

impl Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.cause)
    }
}

impl std::error::Error for TableError {}

/// A file's text, whichever Unicode encoding its byte order mark gives.
pub(super) fn read_text(path: &Path) -> Result<String, TableError> {
    let failed = |cause: &dyn Display| TableError::new(path, None, cause);
    // Opening a FIFO, or reading a device, may never end.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(failed(&"it is not a regular file"));
    }
    let file = std::fs::File::open(path).map_err(|error| failed(&error))?;
    let too_large = || failed(&"the file is larger than the limit of 64 MiB");
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_TABLE_BYTES) {
        return Err(too_large());
    }
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let mut bytes = Vec::new();
    decoder.by_ref().take(MAX_TABLE_BYTES).read_to_end(&mut bytes).map_err(|error| failed(&error))?;
    if decoder.read(&mut [0; 4]).is_ok_and(|more| more > 0) {
        return Err(too_large());
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
