//! The counters of each PMU and what each event needs of them, from data/{counters,constraints,registers,shared-fields}.tsv.

use itertools::Itertools;

use super::schedule::{Claim, CounterSet, Demand};
use crate::catalog::{Codes, CountersRow, Filter, KnownPmu, Model, Text, sheet};
use crate::table::Bits;

/// Edge, invert, counter mask and the two TSX filters: a fixed counter has none of them.
const X86_FILTER_BITS: u64 = (1 << 18) | (1 << 23) | (0xff << 24) | (0b11 << 32);
/// Intel's filter that leaves out aborted transactions.
const IN_TX_CP_BIT: u64 = 1 << 33;
/// In config1, Arm's request for a 64-bit counter.
const ARM_LONG_BIT: u64 = 1;
const EVEN_COUNTERS: CounterSet = CounterSet(0x5555_5555);
/// Stands for the one copy of a register that has more bits than its twins.
pub(super) const WIDEST_COPY: &str = "first offcore";

struct ConstraintRow {
    rules: Text,
    when: When,
    codes: Codes,
    counters: Option<CounterSet>,
    quirk: Option<Quirk>,
}

struct RegisterRow {
    rules: Text,
    register: Text,
    codes: Codes,
    copies: usize,
    first_bits: u64,
    other_bits: u64,
}

struct SharedFieldRow {
    rules: Text,
    field: Text,
    bits: Bits,
    codes: &'static [Codes],
    unless: &'static [Codes],
}

static CONSTRAINTS: &[ConstraintRow] = sheet!("constraints");
static REGISTERS: &[RegisterRow] = sheet!("registers");
static SHARED_FIELDS: &[SharedFieldRow] = sheet!("shared-fields");

/// The form of an event that a constraint applies to. data/constraints.tsv describes each.
#[derive(Clone, Copy)]
enum When {
    Always,
    Plain,
    Long,
    P,
    Ppp,
    InTxCp,
}

impl When {
    fn holds(self, code: ConfigWords) -> bool {
        match self {
            Self::Always => true,
            Self::Plain => code.config & X86_FILTER_BITS == 0,
            Self::Long => code.config1 & ARM_LONG_BIT != 0,
            Self::P => code.precise > 0,
            Self::Ppp => code.precise == 3,
            Self::InTxCp => code.config & IN_TX_CP_BIT != 0,
        }
    }

    /// Whether the constraint holds on top of the event's main one, and not in its place.
    fn narrows(self) -> bool {
        matches!(self, Self::P | Self::Ppp | Self::InTxCp)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    /// See `Demand::has_smt_erratum`.
    Smt,
    /// See `Demand::takes_pair`.
    Pair,
    /// See `Demand::must_come_early`.
    Early,
}

/// The parts of an event that the drivers' rules look at.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ConfigWords {
    pub config: u64,
    pub config1: u64,
    pub precise: u8,
}

/// What is known of one PMU of one model.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    counters: &'static CountersRow,
    model: Model,
    /// The PMU's name in data/, if it is one of the model's.
    family: &'static str,
}

impl Rules {
    /// The rules of a family of PMUs, if the data has them.
    pub(super) fn of(model: Model, family: &str, is_core: bool) -> Option<Self> {
        let counters = CountersRow::of(model, family, is_core)?;
        let known = KnownPmu::of(model).find(|known| known.pmu == family);
        Some(Self { counters, model, family: known.map_or("", |known| known.pmu.as_str()) })
    }

    /// The number of general counters, or `None` if there is no limit.
    pub(super) fn general(self, has_one_thread: bool) -> Option<u32> {
        if has_one_thread && self.depends_on_smt() { self.counters.without_smt } else { self.counters.general }
    }

    /// The first `count` general counters, under the numbers that the architecture gives them.
    pub(super) fn general_set(self, count: u32) -> CounterSet {
        CounterSet(CounterSet::general(count).0 << self.counters.first_general).and(CounterSet::GENERAL)
    }

    pub(super) fn fixed(self) -> CounterSet {
        self.counters.fixed
    }

    /// Whether SMT changes what fits.
    pub(super) fn depends_on_smt(self) -> bool {
        self.counters.without_smt.is_some()
    }

    /// Whether some events halve the counters while SMT is on.
    pub(super) fn has_smt_erratum(self) -> bool {
        self.constraints().any(|row| row.quirk == Some(Quirk::Smt))
    }

    fn rule_sets(self) -> impl Iterator<Item = &'static str> {
        self.counters.rules.as_str().split_terminator(' ')
    }

    fn constraints(self) -> impl Iterator<Item = &'static ConstraintRow> {
        self.rule_sets().flat_map(|set| CONSTRAINTS.iter().filter(move |row| row.rules == set))
    }

    fn registers(self, code: ConfigWords) -> impl Iterator<Item = &'static RegisterRow> {
        let loaded = REGISTERS.iter().filter(move |row| row.codes.contain(code.config));
        loaded.filter(move |row| self.rule_sets().any(|set| row.rules == set))
    }

    /// What an event needs, out of the `usable` general and fixed counters.
    pub(super) fn demand(self, code: ConfigWords, usable: CounterSet, smt: bool) -> Demand {
        if self.counters.general.is_none() {
            return Demand::default();
        }
        let matching = || self.constraints().filter(|row| row.codes.contain(code.config) && row.when.holds(code));
        let main = matching().find(|row| !row.when.narrows());
        let quirk = main.and_then(|row| row.quirk);
        let mut limit = usable.or(CounterSet::METRICS);
        if let Some(narrower) = matching().find(|row| row.when.narrows()).and_then(|row| row.counters) {
            limit = limit.and(narrower);
        }
        if quirk == Some(Quirk::Pair) {
            // A pair starts on an even counter whose neighbour is usable too.
            limit = limit.and(EVEN_COUNTERS).and(CounterSet(usable.0 >> 1));
        }
        let allowed = main.map_or(Some(CounterSet::GENERAL), |row| row.counters);
        Demand {
            counters: allowed.map(|allowed| allowed.and(limit)),
            takes_pair: quirk == Some(Quirk::Pair),
            must_come_early: quirk == Some(Quirk::Early),
            has_alternative: false,
            has_smt_erratum: smt && quirk == Some(Quirk::Smt),
            claims: self.claims(code),
        }
    }

    fn claims(self, code: ConfigWords) -> Vec<Claim> {
        let mut claims = Vec::new();
        for row in self.registers(code) {
            let value = code.config1 & (row.first_bits | row.other_bits);
            claims.push(Claim { register: row.register.as_str(), copies: row.copies, value });
            if value & !row.other_bits != 0 {
                claims.push(Claim { register: WIDEST_COPY, copies: 1, value });
            }
        }
        for filter in Filter::loaded_for(self.model, self.family, code.config).unique_by(|filter| filter.bits) {
            claims.push(Claim { register: filter.name.as_str(), copies: 1, value: code.config1 & filter.bits });
        }
        for row in SHARED_FIELDS.iter().filter(|row| self.rule_sets().any(|set| row.rules == set)) {
            let is_among = |list: &[Codes]| list.iter().any(|codes| codes.contain(code.config));
            if is_among(row.codes) && !is_among(row.unless) {
                let value = [code.config, code.config1][row.bits.word] & row.bits.mask;
                claims.push(Claim { register: row.field.as_str(), copies: 1, value });
            }
        }
        claims
    }

    /// The register that a core event loads with config1, and the bits that it has.
    pub(super) fn register(self, code: ConfigWords) -> Option<(&'static str, u64)> {
        self.registers(code).next().map(|row| (row.register.as_str(), row.first_bits | row.other_bits))
    }
}
