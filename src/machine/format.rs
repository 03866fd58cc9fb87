//! A PMU's bit layout: packs terms into the config words, and takes them out again.

use std::borrow::Cow;

use itertools::Itertools;

use super::access::Access;
use super::host::Host;
use super::names::is_plain_name;
use crate::catalog::KnownPmu;
use crate::order::Order;
use crate::table::{Bits, WORDS};

/// `config`, `config1` and so on of a `perf_event_attr`.
pub(crate) type Config = [u64; WORDS.len()];

/// The drivers' names for the same field.
const THRESHOLDS: [&str; 3] = ["cmask", "thresh", "threshold"];
/// The order in which people write terms. The rest follow by position.
const USUAL_ORDER: [&str; 5] = ["event", "umask", "cmask", "inv", "edge"];

/// `Packed::named` has one bit for each field.
const MAX_FIELDS: usize = u64::BITS as usize;
/// This leaves room for the fields of the model that the host does not publish.
const MAX_PUBLISHED_FIELDS: usize = 48;

/// Some bits of the config words, and the term that sets them.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: Cow<'static, str>,
    pub bits: Bits,
    /// False for a field of the model that the host's kernel leaves out, so that perf will not know its name.
    pub is_published: bool,
}

/// Config words, and which fields of their format were named. Fields overlap, so the words alone would not tell.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packed {
    pub config: Config,
    /// For a breakpoint, whose address and length share the place of `config1` and `config2`.
    pub access: Access,
    named: u64,
}

impl Packed {
    pub(crate) fn words(config: &[u64]) -> Self {
        let mut packed = Self::default();
        packed.config[..config.len()].copy_from_slice(config);
        packed
    }
}

/// Why a term does not fit a format.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Misfit<'a> {
    Unknown(&'a str),
    TooWide { term: &'a str, value: u64, max: u64 },
}

#[derive(Debug, Default)]
pub(crate) struct Format {
    fields: Vec<Field>,
    /// Files of the host's format/ folder that could not be understood.
    pub garbled: Vec<String>,
}

impl Format {
    /// The host's format/ folder, with the model's fields where that has none.
    pub(crate) fn new(folder: Option<(&Host, String)>, known: Option<&KnownPmu>) -> Self {
        let mut format = Self::default();
        if let Some((host, folder)) = &folder {
            for name in host.list(folder) {
                if format.fields.len() == MAX_PUBLISHED_FIELDS {
                    format.garbled.push(format!("/{folder}/{name} (past the limit of {MAX_PUBLISHED_FIELDS} fields)"));
                    continue;
                }
                match host.read(&format!("{folder}/{name}")).as_deref().and_then(Bits::parse) {
                    Some(bits) if is_plain_name(&name) => {
                        format.fields.push(Field { name: name.into(), bits, is_published: true });
                    }
                    _ => format.garbled.push(format!("/{folder}/{name}")),
                }
            }
        }
        // Where the host has no format to read, the model's stands in for it in full.
        let is_published = format.fields.is_empty();
        for (name, bits) in known.into_iter().flat_map(KnownPmu::fields) {
            if format.fields.len() < MAX_FIELDS && format.position(name).is_none() {
                format.fields.push(Field { name: name.into(), bits, is_published });
            }
        }
        format.fields.order_by_key(|field| {
            let usual = USUAL_ORDER.iter().position(|name| *name == field.name).unwrap_or(USUAL_ORDER.len());
            (usual, field.bits.word, field.bits.mask.trailing_zeros())
        });
        format
    }

    pub(crate) fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn position(&self, term: &str) -> Option<usize> {
        // The names are too short to be worth a call of memcmp.
        let is_named =
            |field: &Field| field.name.len() == term.len() && field.name.bytes().zip(term.bytes()).all(|(a, b)| a == b);
        let position = self.fields.iter().position(is_named);
        if position.is_some() || !THRESHOLDS.contains(&term) {
            return position;
        }
        self.fields.iter().position(|field| field.bits.word == 0 && THRESHOLDS.contains(&&*field.name))
    }

    pub(crate) fn field(&self, term: &str) -> Option<&Field> {
        self.position(term).map(|position| &self.fields[position])
    }

    /// Where a term goes, whole words such as `config1` included, and its bit in `Packed::named`.
    fn place<'a>(&self, term: &'a str) -> Result<(Bits, u64), Misfit<'a>> {
        if let Some(position) = self.position(term) {
            return Ok((self.fields[position].bits, 1 << position));
        }
        let word = WORDS.iter().position(|&word| word == term).ok_or(Misfit::Unknown(term))?;
        Ok((Bits { word, mask: u64::MAX }, 0))
    }

    /// Where a term goes: a field, or a whole word such as `config1`.
    pub(crate) fn bits(&self, term: &str) -> Option<Bits> {
        self.place(term).ok().map(|(bits, _)| bits)
    }

    pub(crate) fn has(&self, term: &str) -> bool {
        self.place(term).is_ok()
    }

    /// A field's value; 0 if there is no such field.
    pub(crate) fn get(&self, config: &Config, term: &str) -> u64 {
        self.place(term).map_or(0, |(bits, _)| bits.gather(config))
    }

    /// Repeated and overlapping terms are ORed, as in perf.
    pub(crate) fn pack<'a>(&self, terms: impl IntoIterator<Item = (&'a str, u64)>) -> Result<Packed, Misfit<'a>> {
        let mut packed = Packed::default();
        for (term, value) in terms {
            let (bits, named) = self.place(term)?;
            packed.config[bits.word] |=
                bits.spread(value).ok_or_else(|| Misfit::TooWide { term, value, max: bits.max() })?;
            packed.named |= named;
        }
        Ok(packed)
    }

    /// Puts these terms' values in place of those that `packed` has.
    pub(crate) fn replace<'a>(&self, packed: &mut Packed, terms: &[(&'a str, u64)]) -> Result<(), Misfit<'a>> {
        let new = self.pack(terms.iter().copied())?;
        for &(term, _) in terms {
            let (bits, _) = self.place(term)?;
            packed.config[bits.word] &= !bits.mask;
        }
        for (word, bits) in packed.config.iter_mut().zip(new.config) {
            *word |= bits;
        }
        packed.named |= new.named;
        Ok(())
    }

    /// Marks a field as the one that is meant, where several share its bits.
    pub(crate) fn prefer(&self, packed: &mut Packed, term: &str) {
        packed.named |= self.position(term).map_or(0, |position| 1 << position);
    }

    /// Marks config1 as an offcore response mask, under whichever name the driver has for that.
    pub(crate) fn prefer_offcore_mask(&self, packed: &mut Packed) {
        self.prefer(packed, "offcore_rsp");
        self.prefer(packed, "offmodule_rsp");
    }

    /// Whether the low byte of config is that of the field `event`, and of no other.
    pub(crate) fn starts_with_event(&self) -> bool {
        const LOW_BYTE: u64 = 0xff;
        let mut in_low_byte =
            self.fields.iter().filter(|field| field.bits.word == 0 && field.bits.mask & LOW_BYTE != 0);
        let is_event = |field: &Field| field.name == "event" && field.bits.mask & LOW_BYTE == LOW_BYTE;
        in_low_byte.next().is_some_and(is_event) && in_low_byte.next().is_none()
    }

    /// Whether a field lies within `event`, as all of POWER's do.
    pub(crate) fn is_part_of_event(&self, field: &Field) -> bool {
        let holds_field = |event: Bits| event.word == field.bits.word && field.bits.mask & !event.mask == 0;
        field.name != "event" && self.bits("event").is_some_and(holds_field)
    }

    /// The bits that no field has, a word at a time.
    pub(crate) fn stray_bits(&self, packed: &Packed) -> Vec<Bits> {
        if self.fields.is_empty() {
            return Vec::new();
        }
        let mut stray = packed.config;
        for field in &self.fields {
            stray[field.bits.word] &= !field.bits.mask;
        }
        (0..WORDS.len()).filter(|&word| stray[word] != 0).map(|word| Bits { word, mask: stray[word] }).collect()
    }

    /// The fields that hold the bits, with their values, and the bits that belong to no field.
    /// `event` is given even if it is 0.
    pub(crate) fn unpack(&self, packed: &Packed) -> (Vec<(&Field, u64)>, Config) {
        // Where fields overlap, the first in this order gets the bits: one that was named, then the event or the umask,
        // then one that holds all that is set in an extra word, and then the narrowest.
        let is_wanted =
            |Field { name, bits, .. }: &Field, config: &Config| config[bits.word] & bits.mask != 0 || name == "event";
        let rank = |&position: &usize| {
            let Field { name, bits: Bits { word, mask }, .. } = &self.fields[position];
            let is_named = packed.named & (1 << position) != 0;
            let holds_word = *word > 0 && packed.config[*word] & !mask == 0;
            (!is_named, !matches!(&**name, "event" | "umask"), !holds_word, mask.count_ones())
        };
        let (mut rest, mut holders) = (packed.config, 0_u64);
        let mut waiting: Vec<_> = self.fields.iter().positions(|field| is_wanted(field, &rest)).collect();
        while let Some(first) = waiting.iter().copied().min_by_key(rank) {
            holders |= 1 << first;
            rest[self.fields[first].bits.word] &= !self.fields[first].bits.mask;
            waiting.retain(|&position| position != first && is_wanted(&self.fields[position], &rest));
        }
        let fields = self.fields.iter().enumerate().filter(|(position, _)| holders & (1 << position) != 0);
        (fields.map(|(_, field)| (field, field.bits.gather(&packed.config))).collect(), rest)
    }
}
