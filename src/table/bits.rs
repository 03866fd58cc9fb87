//! Where a term's bits go, as a file in a PMU's format/ folder says.

/// The words of `perf_event_attr` that describe an event.
pub(crate) const WORDS: [&str; 5] = ["config", "config1", "config2", "config3", "config4"];

/// Some bits of one word. A value is spread over them from low to high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub word: usize,
    pub mask: u64,
}

impl Bits {
    /// Reads `config:0-7,32-35`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (word, ranges) = text.trim().split_once(':')?;
        let mut mask = 0;
        for range in ranges.split(',') {
            let (low, high) = range.split_once('-').unwrap_or((range, range));
            let (low, high): (u32, u32) = (low.parse().ok()?, high.parse().ok()?);
            if low > high || high >= u64::BITS {
                return None;
            }
            mask |= low_bits(high - low + 1) << low;
        }
        Some(Self { word: WORDS.iter().position(|&name| name == word)?, mask })
    }

    /// The largest value that fits.
    pub(crate) fn max(self) -> u64 {
        u64::MAX.checked_shr(self.mask.count_zeros()).unwrap_or(0)
    }

    /// Each run of bits, from low to high: its first bit and its width.
    pub(crate) fn runs(self) -> impl Iterator<Item = (u32, u32)> {
        let mut rest = self.mask;
        std::iter::from_fn(move || {
            if rest == 0 {
                return None;
            }
            let low = rest.trailing_zeros();
            let width = (rest >> low).trailing_ones();
            rest &= u64::MAX.checked_shl(low + width).unwrap_or(0);
            Some((low, width))
        })
    }

    /// The value in its place, if it fits.
    pub(crate) fn spread(self, value: u64) -> Option<u64> {
        let (mut word, mut rest) = (0, value);
        for (low, width) in self.runs() {
            word |= (rest & low_bits(width)) << low;
            rest = rest.checked_shr(width).unwrap_or(0);
        }
        (rest == 0).then_some(word)
    }

    /// The value that these bits hold.
    pub(crate) fn gather(self, words: &[u64]) -> u64 {
        let (mut value, mut filled) = (0, 0);
        for (low, width) in self.runs() {
            value |= ((words[self.word] >> low) & low_bits(width)) << filled;
            filled += width;
        }
        value
    }
}

/// A mask of the lowest bits. The width is from 1 to 64.
fn low_bits(width: u32) -> u64 {
    u64::MAX >> (u64::BITS - width)
}

impl std::fmt::Display for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let run = |(low, width)| if width == 1 { format!("{low}") } else { format!("{low}-{}", low + width - 1) };
        write!(f, "{}:{}", WORDS[self.word], self.runs().map(run).collect::<Vec<_>>().join(","))
    }
}
