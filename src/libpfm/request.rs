//! Parses `[pmu::]event[:word[=value]]...` against a PMU's table.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::levels::Levels;
use super::modifier::{Layer, Modifier};
use super::pmu::{Encoder, Pmu};
use super::record::{Event, PmuFlags, Umask};
use super::refusal::{Error, Refusal};
use super::table::Namesakes;
use super::vendor_event::VendorEvent;
use crate::diagnostic::listed;
use crate::table::{has_byte, hex_digits};

/// The size of libpfm's array of them.
pub(super) const MAX_TERMS: usize = 64;
/// How many umasks a line of help names.
pub(super) const MOST_LISTED: usize = 12;

#[derive(Clone, Copy, Debug)]
pub(super) enum TermKind {
    Umask(&'static Umask),
    RawUmask(u64),
    Modifier(&'static Modifier, u64),
}

/// A umask or a modifier of a request.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub kind: TermKind,
    /// The typed word that this is, or that it came from.
    pub span: Range<usize>,
    /// Whether an alias brought it in.
    pub is_implied: bool,
    /// The umask that was typed there, which may be that alias.
    pub typed: Option<&'static Umask>,
}

impl Term {
    /// Whether it says the same as an earlier term. Giving that term's modifier another value is an error.
    fn repeats(&self, earlier: &Self) -> Result<bool, Refusal> {
        match (earlier.kind, self.kind) {
            (TermKind::Umask(first), TermKind::Umask(second)) => Ok(first.position == second.position),
            (TermKind::Modifier(first, before), TermKind::Modifier(second, after)) if std::ptr::eq(first, second) => {
                if before == after {
                    return Ok(true);
                }
                let rule = if earlier.is_implied {
                    format!("this name has {}={before} built in, which cannot be changed", first.name)
                } else {
                    format!("{} is already {before}, and cannot also be {after}", first.name)
                };
                Err(Refusal::new(Error::AlreadySet, &self.span, rule))
            }
            _ => Ok(false),
        }
    }
}

/// Whether the word at these bytes is another dialect's, given whether the event has a modifier of its name.
pub(super) type IsForeign<'a> = &'a dyn Fn(&Range<usize>, bool) -> bool;

/// A string cut at its separators, before any table is asked.
pub(super) struct SplitText<'a> {
    pub text: &'a str,
    pub prefix: Option<&'a str>,
    pub name: Namesakes<'a>,
    pub span: Range<usize>,
    is_foreign: IsForeign<'a>,
}

impl<'a> SplitText<'a> {
    pub(super) fn of(text: &'a str) -> Result<Self, Refusal> {
        let is_refused = |byte: u8| matches!(byte, b',' | b' ' | b'\t' | b'\n');
        if has_byte(text, is_refused) {
            let at = text.bytes().position(is_refused).unwrap_or_default();
            return Err(Refusal::new(Error::Invalid, &(at..at + 1), "an event has no comma or white space in it"));
        }
        let end_of_prefix = || text.as_bytes().windows(2).position(|pair| pair == b"::");
        let prefix = text.contains("::").then(end_of_prefix).flatten().map(|end| &text[..end]);
        let start = prefix.map_or(0, |prefix| prefix.len() + 2);
        let end = start + first_word(&text[start..]).0.len();
        Ok(Self { text, prefix, name: Namesakes::of(&text[start..end]), span: start..end, is_foreign: &|_, _| false })
    }

    pub(super) fn passing_over(self, is_foreign: IsForeign<'a>) -> Self {
        Self { is_foreign, ..self }
    }

    fn words(&self) -> Option<&'a str> {
        self.text.get(self.span.end + 1..)
    }

    /// Where each word after the event is.
    pub(super) fn word_spans(&self) -> impl Iterator<Item = Range<usize>> {
        let mut next = self.span.end + 1;
        each_word(self.words()).map(move |word| {
            let start = next;
            next += word.len() + 1;
            start..start + word.len()
        })
    }

    /// Whether a PMU lacks the event, or one of the words after it, in every layer.
    pub(super) fn has_unknown_word(&self, pmu: Pmu) -> bool {
        let Some(event) = pmu.event(self.name) else { return true };
        if self.word_spans().all(|word| event.umask(&self.text[word]).is_some()) {
            return false;
        }
        // Passing over the unknown words saves making a refusal for each.
        let lenient = SplitText { span: self.span.clone(), is_foreign: &|_, is_modifier| !is_modifier, ..*self };
        lenient.request(pmu, Layer::Any).is_some_and(|request| request.is_ok_and(|request| !request.foreign.is_empty()))
    }

    /// The string as a request for an added name, whose umask is at `umask_span`.
    pub(super) fn vendor_request(
        &self,
        pmu: Pmu,
        layer: Layer,
        vendor: &Arc<VendorEvent>,
        umask_span: &Range<usize>,
    ) -> Result<Request, Refusal> {
        let is_umask = |word: &Range<usize>, _| umask_span.contains(&word.start);
        let split = SplitText { span: self.span.clone(), is_foreign: &is_umask, ..*self };
        let mut request = Request { vendor: Some(Arc::clone(vendor)), ..Request::new(pmu, layer, &Event::BLANK, self) };
        request.read(&split).map(|()| request)
    }

    /// As `request`, if every word is a umask. No refusal is made for a word that is not.
    pub(super) fn umasks_only(&self, pmu: Pmu) -> Option<Request> {
        let event = pmu.event(self.name)?;
        if event.alias().is_none() && each_word(self.words()).any(|word| event.umask(word).is_none()) {
            return None;
        }
        self.request(pmu, Layer::Any)?.ok()
    }

    pub(super) fn not_found(&self) -> Refusal {
        Refusal::new(Error::NotFound, &self.span, "libpfm has no event of this name")
    }

    /// The string as a request to one PMU, if that has the event.
    pub(super) fn request(&self, pmu: Pmu, layer: Layer) -> Option<Result<Request, Refusal>> {
        let (typed, code) = if pmu.encoder() == Encoder::PerfRaw {
            (pmu.events().next()?, raw_code(self.name.name)?)
        } else {
            pmu.event(self.name).map(|event| (event, event.code))?
        };
        let mut request = Request { code, ..Request::new(pmu, layer, typed, self) };
        Some(request.read(self).map(|()| request))
    }
}

/// An event of one PMU and its words, with aliases expanded.
#[derive(Clone, Debug)]
pub(super) struct Request {
    pub pmu: Pmu,
    pub layer: Layer,
    /// The event that was named, which may be an alias of `event`.
    pub typed: &'static Event,
    pub event: &'static Event,
    pub code: u64,
    /// Where the event's name is.
    pub span: Range<usize>,
    pub terms: Vec<Term>,
    /// The words that were passed over.
    pub foreign: Vec<Range<usize>>,
    /// The caller's levels, which apply unless a modifier names one.
    pub levels: Levels,
    /// The added name that this is for, in which case `event` is blank.
    pub vendor: Option<Arc<VendorEvent>>,
}

impl Event {
    /// If it is an alias: the name of the event that it stands for, and the words after that name.
    pub(super) fn alias_parts(&self) -> Option<(&'static str, Option<&'static str>)> {
        self.alias().map(first_word)
    }
}

impl Request {
    fn new(pmu: Pmu, layer: Layer, event: &'static Event, split: &SplitText) -> Self {
        Self {
            pmu,
            layer,
            typed: event,
            event,
            code: event.code,
            span: split.span.clone(),
            terms: Vec::new(),
            foreign: Vec::new(),
            levels: Levels::USER_AND_KERNEL,
            vendor: None,
        }
    }

    /// The event's name. An added one comes with its umask.
    pub(super) fn name(&self) -> &str {
        self.vendor.as_ref().map_or(self.event.name(), |vendor| &vendor.name)
    }

    /// The record that has the event's sets of modifiers.
    pub(super) fn rules(&self) -> &Event {
        self.vendor.as_ref().map_or(self.event, |vendor| &vendor.rules)
    }

    /// libpfm's IDX.
    pub(super) fn index(&self) -> u32 {
        self.pmu
            .index_at(self.vendor.as_ref().map_or_else(|| self.pmu.position_of(self.event), |vendor| vendor.position))
    }

    fn read(&mut self, split: &SplitText) -> Result<(), Refusal> {
        // libpfm follows one alias, and then uses the code of the event that it reaches even if that is an alias too.
        if let Some((name, words)) = self.typed.alias_parts() {
            self.event = self.pmu.event(Namesakes::of(name)).ok_or_else(|| split.not_found())?;
            self.code = self.event.code;
            if let Some(words) = words {
                self.add_words(words, Origin::Alias(&split.span, None))?;
            }
            self.drop_repeats()?;
        }
        if let Some(words) = split.words() {
            self.add_words(words, Origin::Typed(split.span.end + 1, split.is_foreign))?;
        }
        self.drop_repeats()
    }

    fn add_words(&mut self, words: &str, origin: Origin) -> Result<(), Refusal> {
        let (mut has_named, mut has_raw, mut offset) = (false, false, 0);
        for text in each_word(Some(words)) {
            let span = origin.span(offset..offset + text.len());
            offset += text.len() + 1;
            let refuse = |error, rule: &'static str| Err(Refusal::new(error, &span, rule));
            let (name, value) = cut_at(text, text.bytes().position(|byte| byte == b'='));
            let is_raw = hex_digits(name).is_some();
            let umask = if is_raw || value.is_some() { None } else { self.event.umask(name) };
            if (is_raw && has_named) || (has_raw && (is_raw || umask.is_some())) {
                return refuse(Error::Attribute, "a umask given as a number must be the only one");
            }
            has_named |= umask.is_some();
            has_raw |= is_raw;
            let typed = match origin {
                Origin::Alias(_, typed) => typed,
                Origin::Typed(..) => umask,
            };
            let kind = match umask {
                Some(umask) if umask.alias().is_some() => {
                    self.add_words(umask.alias().unwrap_or_default(), Origin::Alias(&span, typed))?;
                    continue;
                }
                Some(umask) => TermKind::Umask(umask),
                None if is_raw => self.raw_umask(name, value, &span)?,
                None => {
                    let modifier = self.offered().find(|modifier| modifier.name.eq_ignore_ascii_case(name));
                    if matches!(origin, Origin::Typed(_, is_foreign) if is_foreign(&span, modifier.is_some())) {
                        self.foreign.push(span);
                        continue;
                    }
                    with_value(modifier.ok_or_else(|| self.unknown_word(text, name, &span))?, value, &span)?
                }
            };
            if self.terms.len() == MAX_TERMS {
                return refuse(Error::TooMany, "an event takes at most 64 umasks and modifiers");
            }
            self.terms.push(Term { kind, span, typed, is_implied: matches!(origin, Origin::Alias(..)) });
        }
        Ok(())
    }

    fn raw_umask(&self, number: &str, value: Option<&str>, span: &Range<usize>) -> Result<TermKind, Refusal> {
        if self.vendor.is_some() {
            return Err(Refusal::new(Error::Attribute, span, format!("{} takes no umask as a number", self.name())));
        }
        if !self.pmu.is(PmuFlags::RAW_UMASK) {
            return Err(Refusal::new(
                Error::Attribute,
                span,
                format!("{} takes no umask as a number", self.pmu.name()),
            ));
        }
        match (c_number(number, None), value) {
            (None, _) => Err(Refusal::new(Error::Attribute, span, "this umask is not a hexadecimal number")),
            (_, Some(_)) => Err(Refusal::new(Error::Value, span, "a umask takes no value")),
            (Some(bits), None) => Ok(TermKind::RawUmask(bits)),
        }
    }

    fn unknown_word(&self, word: &str, name: &str, span: &Range<usize>) -> Refusal {
        let (event, umasks) = (self.name(), self.event.umasks());
        let rule = match name {
            _ if word.is_empty() => "a separator has no word after it".to_owned(),
            _ if self.event.umask(name).is_some() => format!("{name} is a umask, which takes no value"),
            _ => format!("{event} has no umask or modifier {word}"),
        };
        let mut help = Vec::new();
        if !umasks.is_empty() {
            help.push(format!("its umasks are {}", listed(umasks.iter().map(Umask::name), MOST_LISTED)));
        }
        let modifiers = listed(self.offered().map(|modifier| modifier.name.as_str()).unique(), usize::MAX);
        if !modifiers.is_empty() {
            help.push(format!("its modifiers are {modifiers}"));
        }
        Refusal { is_unknown_word: true, ..Refusal::new(Error::Attribute, span, rule) }.with_help(help.join("\n"))
    }

    fn drop_repeats(&mut self) -> Result<(), Refusal> {
        let mut first = 0;
        while first < self.terms.len() {
            let mut later = first + 1;
            while later < self.terms.len() {
                let is_repeat = self.terms[later].repeats(&self.terms[first])?;
                if is_repeat {
                    self.terms.remove(later);
                }
                // libpfm steps over the term that moves into the gap, so a third copy survives. Only our layer does not.
                if !is_repeat || self.layer != Layer::Any {
                    later += 1;
                }
            }
            first += 1;
        }
        Ok(())
    }

    /// The modifiers that the event takes.
    pub(super) fn offered(&self) -> impl Iterator<Item = &'static Modifier> + Clone + use<> {
        self.layer.modifiers(self.pmu, self.rules())
    }

    /// The modifiers that were given, of the PMU and of the perf_event layer.
    pub(super) fn modifiers(&self) -> impl Iterator<Item = (&'static Modifier, u64, &Term)> + Clone {
        self.terms.iter().filter_map(|term| match term.kind {
            TermKind::Modifier(modifier, value) => Some((modifier, value, term)),
            _ => None,
        })
    }

    /// The modifiers that were given and go into a register.
    pub(super) fn register_modifiers(&self) -> impl Iterator<Item = (&'static Modifier, u64, &Term)> + Clone {
        self.modifiers().filter(|(modifier, ..)| !modifier.is_for_perf())
    }

    pub(super) fn umasks(&self) -> impl DoubleEndedIterator<Item = (&'static Umask, &Term)> + Clone {
        self.terms.iter().filter_map(|term| match term.kind {
            TermKind::Umask(umask) => Some((umask, term)),
            _ => None,
        })
    }
}

/// The text before a one-byte separator, and that after it. Without a separator, nothing follows.
fn cut_at(text: &str, separator: Option<usize>) -> (&str, Option<&str>) {
    separator.map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

/// The first word of a text, and the words after it.
pub(super) fn first_word(text: &str) -> (&str, Option<&str>) {
    cut_at(text, text.bytes().position(|byte| byte == b':' || byte == b'.'))
}

fn each_word(mut words: Option<&str>) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (word, rest) = first_word(words?);
        words = rest;
        Some(word)
    })
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    /// The words start at this byte of the input.
    Typed(usize, IsForeign<'a>),
    /// The words are what this part of the input stands for: the event, or this umask.
    Alias(&'a Range<usize>, Option<&'static Umask>),
}

impl Origin<'_> {
    fn span(self, within: Range<usize>) -> Range<usize> {
        match self {
            Self::Typed(start, _) => start + within.start..start + within.end,
            Self::Alias(span, _) => span.clone(),
        }
    }
}

fn with_value(modifier: &'static Modifier, value: Option<&str>, span: &Range<usize>) -> Result<TermKind, Refusal> {
    let number = match value {
        None if modifier.is_boolean() => Some(1),
        Some("1" | "y" | "Y" | "t" | "T") if modifier.is_boolean() => Some(1),
        Some("0" | "n" | "N" | "f" | "F") if modifier.is_boolean() => Some(0),
        Some(digits) if !modifier.is_boolean() && !digits.is_empty() => c_number(digits, None),
        _ => None,
    };
    number.map(|number| TermKind::Modifier(modifier, number)).ok_or_else(|| {
        let name = modifier.name;
        let rule = if modifier.is_boolean() {
            format!("{name} is a switch: write {name}, {name}=1 or {name}=0")
        } else {
            format!("{name} needs a number, as in {name}=1")
        };
        Refusal::new(Error::Value, span, rule).with_help(format!("{name}: {}", modifier.help))
    })
}

/// The code of `r412e`.
fn raw_code(name: &str) -> Option<u64> {
    let digits = name.strip_prefix('r').filter(|digits| digits.starts_with(|c: char| c.is_ascii_hexdigit()))?;
    c_number(digits, Some(16)).filter(|&code| code != u64::MAX)
}

/// A whole string as C's `strtoull` reads it: it takes a sign, and gives the largest value on overflow.
/// Without a radix, `0x` is hexadecimal and `0` octal.
pub(crate) fn c_number(text: &str, radix: Option<u32>) -> Option<u64> {
    let text = text.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match (hex_digits(unsigned), radix) {
        (Some(digits), None | Some(16)) => (digits, 16),
        (_, Some(radix)) => (unsigned, radix),
        _ => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
    };
    if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
        return None;
    }
    let Ok(value) = u64::from_str_radix(digits, radix) else { return Some(u64::MAX) };
    Some(if text.starts_with('-') { value.wrapping_neg() } else { value })
}
