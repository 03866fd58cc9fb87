//! Finds the words of a text that may start with one of some stems.
//!
//! A search reads megabytes, so this looks at each byte once, with one shift and one mask. It is the shift-and
//! algorithm, run for eight sets of stems at once.

use super::words::words;

/// How many letters of a stem are compared.
const LETTERS: usize = 4;
/// The bytes that are compared: the letters, and the gap before them.
const PLACES: usize = LETTERS + 1;
const SETS: usize = u8::BITS as usize;

/// One byte for each place, with a bit for each set of stems.
type Sets = u64;
const ALL_IN_FIRST_PLACE: Sets = (1 << SETS) - 1;
const ANY_IN_LAST_PLACE: Sets = 1 << (SETS * LETTERS);

pub(super) struct WordStarts {
    /// For each byte, the sets that allow it in each place.
    allowed: [Sets; 256],
    stem_count: usize,
}

impl WordStarts {
    pub(super) fn new() -> Self {
        Self { allowed: [0; 256], stem_count: 0 }
    }

    pub(super) fn insert(&mut self, stem: &str) {
        let letters = &stem.as_bytes()[..stem.len().min(LETTERS)];
        let set = self.stem_count % SETS;
        self.stem_count += 1;
        // A short stem takes the last places, and anything may stand in those before its gap.
        let gap = LETTERS - letters.len();
        let bit = |place: usize| 1 << (place * SETS + set);
        let before_gap: Sets = (0..gap).map(bit).sum();
        for (byte, allowed) in (0..=u8::MAX).zip(&mut self.allowed) {
            *allowed |= if byte.is_ascii_alphanumeric() { before_gap } else { before_gap | bit(gap) };
        }
        for (place, letter) in (gap + 1..PLACES).zip(letters) {
            self.allowed[usize::from(letter.to_ascii_lowercase())] |= bit(place);
            self.allowed[usize::from(letter.to_ascii_uppercase())] |= bit(place);
        }
    }

    /// The offset of each word that starts with a stem, and of a few that do not.
    pub(super) fn within(&self, text: &str) -> impl Iterator<Item = usize> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let last_letter = end + self.end_of_first_stem(&text.as_bytes()[end..])?;
            let gap = text.as_bytes()[..last_letter].iter().rposition(|byte| !byte.is_ascii_alphanumeric());
            let start = gap.map_or(0, |gap| gap + 1);
            end = start + words(&text[start..]).next()?.len();
            Some(start)
        })
    }

    fn end_of_first_stem(&self, text: &[u8]) -> Option<usize> {
        let advance = |so_far: Sets, byte: u8| (so_far << SETS | ALL_IN_FIRST_PLACE) & self.allowed[usize::from(byte)];
        let mut so_far = [b' '; LETTERS].into_iter().fold(0, advance);
        text.iter().position(|&byte| {
            so_far = advance(so_far, byte);
            so_far >= ANY_IN_LAST_PLACE
        })
    }
}
