//! Access to what build.rs compiled. None of it holds a pointer, so none of it is touched at start-up.

use std::fmt;

static POOL: &str = include_str!(concat!(env!("OUT_DIR"), "/sheets.txt"));

/// A string of a sheet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Text {
    start: u32,
    len: u32,
}

impl Text {
    pub(crate) const fn at(start: u32, len: u32) -> Self {
        Self { start, len }
    }

    #[inline]
    pub(crate) fn as_str(self) -> &'static str {
        &POOL[self.start as usize..][..self.len as usize]
    }

    /// Unlike `as_str`, this need not look for the bounds of characters.
    #[inline]
    pub(crate) fn as_bytes(self) -> &'static [u8] {
        &POOL.as_bytes()[self.start as usize..][..self.len as usize]
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Text {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.len as usize == other.len() && self.as_bytes() == other.as_bytes()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

/// The rows that the build wrote under this name: `static CAVEATS: &[Caveat] = sheet!("caveats");`.
macro_rules! sheet {
    ($name:literal) => {
        &include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"))
    };
}

/// The records that the build wrote under this name, as a `&'static [T]`.
macro_rules! image {
    ($name:literal) => {{
        #[repr(C, align(8))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static IMAGE: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".bin")));
        bytemuck::cast_slice(&IMAGE.0)
    }};
}

pub(crate) use {image, sheet};
