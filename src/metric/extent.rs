//! How much of the machine some counts cover.
//!
//! Formulas divide a sum by `#num_packages` and its like, to get the mean. So for one socket, or for some CPUs, those
//! constants must count only what went into the sum.

use itertools::Itertools;

use super::constants::{Constant, Constants};
use crate::machine::CpuGroup;
use crate::record::{Place, needs_topology};

/// The default is the whole machine.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent<'a> {
    /// None unless the counts are of one socket, core or other set of CPUs.
    pub part: Option<&'a Place>,
    /// The CPUs that were watched, if those were only some.
    pub chosen_cpus: &'a [u32],
}

impl Extent<'_> {
    pub(super) fn constant(self, constant: Constant, of_machine: &Constants) -> Option<f64> {
        if self.part.is_none() && self.chosen_cpus.is_empty() {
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
        Some(self.groups(of_machine)?.iter().unique_by(|group| group.socket).count() as f64)
    }

    fn dies(self, of_machine: &Constants) -> Option<f64> {
        if self.part.is_some_and(|part| part.die.or(part.cpu).is_some()) {
            return Some(1.0);
        }
        if let Some(groups) = self.groups(of_machine) {
            return Some(groups.iter().unique_by(|group| (group.socket, group.die)).count() as f64);
        }
        let in_package = of_machine.get(Constant::NumDies)? / of_machine.get(Constant::NumPackages)?;
        Some(self.packages(of_machine)? * in_package)
    }

    fn cpus(self, of_machine: &Constants) -> Option<f64> {
        let Some(part) = self.part else { return Some(self.chosen_cpus.len() as f64) };
        if part.cpu.is_some() {
            return Some(1.0);
        }
        if part.core.is_some() && self.chosen_cpus.is_empty() {
            // The cores of a hybrid differ in their threads, and then the mean is no whole number.
            let threads = of_machine.get(Constant::NumCpusOnline)? / of_machine.get(Constant::NumCores)?;
            return (threads.fract() == 0.0).then_some(threads);
        }
        if part.core.or(part.cluster).or(part.cache).is_some() {
            return None;
        }
        if !self.needs_topology() {
            return self.share_of(Constant::NumCpusOnline, of_machine);
        }
        Some(self.groups(of_machine)?.iter().flat_map(|group| &group.cpus).filter(|cpu| self.watches(cpu)).count()
            as f64)
    }

    /// What falls to the dies that are covered. All dies of a machine are alike.
    fn share_of(self, constant: Constant, of_machine: &Constants) -> Option<f64> {
        Some(of_machine.get(constant)? * self.dies(of_machine)? / of_machine.get(Constant::NumDies)?)
    }

    fn needs_topology(self) -> bool {
        needs_topology(self.chosen_cpus, self.part.is_some_and(|part| part.node.is_some()))
    }

    fn watches(self, cpu: &u32) -> bool {
        self.chosen_cpus.is_empty() || self.chosen_cpus.contains(cpu)
    }

    /// Those that have a CPU which is covered.
    fn groups(self, of_machine: &Constants) -> Option<Vec<&CpuGroup>> {
        if !self.needs_topology() {
            return None;
        }
        let is_in_part = |group: &CpuGroup, part: &Place| {
            let levels = [(part.socket, group.socket), (part.die, group.die), (part.node, group.node)];
            // perf gives -1 for a level that the kernel lacks.
            levels.iter().all(|&(wanted, id)| wanted.is_none_or(|wanted| wanted.max(0) == id))
        };
        let mut groups = of_machine.topology()?.iter().collect_vec();
        groups.retain(|group| self.part.is_none_or(|part| is_in_part(group, part)));
        groups.retain(|group| group.cpus.iter().any(|cpu| self.watches(cpu)));
        (!groups.is_empty()).then_some(groups)
    }
}
