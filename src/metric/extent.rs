//! How much of the machine some counts cover.
//!
//! Formulas divide a sum by `#num_packages` and its like, to get the mean. So for one socket, or for some CPUs, those
//! constants must count only what went into the sum.

use itertools::Itertools;

use super::constants::{Constant, Constants};
use crate::machine::CpuPosition;
use crate::record::Place;

/// The default is the whole machine.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent<'a> {
    /// None unless the counts are of one socket, core or other set of CPUs.
    pub part: Option<&'a Place>,
    /// The CPUs that were watched. None means all.
    pub watched_cpus: &'a [u32],
}

impl Extent<'_> {
    pub(super) fn constant(self, constant: Constant, of_machine: &Constants) -> Option<f64> {
        if self.part.is_none() && self.watched_cpus.is_empty() {
            return of_machine.get(constant);
        }
        match constant {
            Constant::NumPackages => self.packages(of_machine),
            Constant::NumDies => self.dies(of_machine),
            // The tables take it for the number of cache slices, and those count a whole die.
            Constant::NumCores => self.share_of(Constant::NumCores, of_machine),
            Constant::NumCpusOnline => self.cpus(of_machine),
            _ => of_machine.get(constant),
        }
    }

    fn packages(self, of_machine: &Constants) -> Option<f64> {
        let is_in_one = self.part.is_some_and(|part| part.socket.or(part.cpu).is_some());
        if is_in_one || of_machine.get(Constant::NumPackages) == Some(1.0) {
            return Some(1.0);
        }
        Some(self.positions(of_machine)?.iter().unique_by(|at| at.socket).count() as f64)
    }

    fn dies(self, of_machine: &Constants) -> Option<f64> {
        if self.part.is_some_and(|part| part.die.or(part.cpu).is_some()) {
            return Some(1.0);
        }
        if let Some(positions) = self.positions(of_machine) {
            return Some(positions.iter().unique_by(|at| (at.socket, at.die)).count() as f64);
        }
        let in_package = of_machine.get(Constant::NumDies)? / of_machine.get(Constant::NumPackages)?;
        Some(self.packages(of_machine)? * in_package)
    }

    fn cpus(self, of_machine: &Constants) -> Option<f64> {
        let Some(part) = self.part else { return Some(self.watched_cpus.len() as f64) };
        if part.cpu.is_some() {
            return Some(1.0);
        }
        if let Some(positions) = self.positions(of_machine) {
            return Some(positions.len() as f64);
        }
        let is_whole_dies = part.core.or(part.cluster).or(part.cache).or(part.node).is_none();
        self.share_of(Constant::NumCpusOnline, of_machine).filter(|_| is_whole_dies && self.watched_cpus.is_empty())
    }

    /// What falls to the dies that are covered. All dies of a machine are alike.
    fn share_of(self, constant: Constant, of_machine: &Constants) -> Option<f64> {
        Some(of_machine.get(constant)? * self.dies(of_machine)? / of_machine.get(Constant::NumDies)?)
    }

    /// Where each of the CPUs is, if the host can say.
    fn positions(self, of_machine: &Constants) -> Option<Vec<CpuPosition>> {
        let anywhere = Place::default();
        let part = self.part.unwrap_or(&anywhere);
        if part.cluster.or(part.cache).is_some() {
            return None;
        }
        let mut positions = Vec::new();
        for (cpu, at, node) in of_machine.topology()? {
            let levels = [(part.socket, at.socket), (part.die, at.die), (part.core, at.core)];
            // perf gives -1 for a level that the kernel lacks.
            let is_in_part = levels.iter().all(|&(wanted, id)| wanted.is_none_or(|wanted| wanted.max(0) == id))
                && (part.node.is_none() || part.node == *node);
            if is_in_part && (self.watched_cpus.is_empty() || self.watched_cpus.contains(cpu)) {
                positions.push(*at);
            }
        }
        (!positions.is_empty()).then_some(positions)
    }
}
