//! Which CPUs a host has, and the cores, dies and sockets that they are in.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::host::Host;

const CPU_FOLDER: &str = "sys/devices/system/cpu";
const NODE_FOLDER: &str = "sys/devices/system/node";

/// Where a CPU is in its machine. A level that the kernel does not know is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CpuPosition {
    pub socket: i32,
    pub die: i32,
    pub core: i32,
}

/// The online CPUs that share a die and a NUMA node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CpuGroup {
    pub socket: i32,
    pub die: i32,
    /// A kernel without NUMA has all in node 0.
    pub node: i32,
    pub cpus: Vec<u32>,
}

impl Host {
    /// None unless the host says where each of its CPUs is.
    pub(crate) fn cpu_groups(&self) -> Option<Vec<CpuGroup>> {
        let (nodes, mut groups) = (self.nodes_of_cpus(), Vec::<CpuGroup>::new());
        for cpu in self.online_cpus()? {
            let CpuPosition { socket, die, .. } = self.position_of(cpu)?;
            let node = nodes.get(&cpu).copied().unwrap_or(0);
            match groups.iter_mut().find(|group| (group.socket, group.die, group.node) == (socket, die, node)) {
                Some(group) => group.cpus.push(cpu),
                None => groups.push(CpuGroup { socket, die, node, cpus: vec![cpu] }),
            }
        }
        Some(groups)
    }

    pub(crate) fn online_cpus(&self) -> Option<Vec<u32>> {
        self.cpus(&format!("{CPU_FOLDER}/online")).filter(|cpus| !cpus.is_empty())
    }

    /// Those that are offline too.
    pub(crate) fn present_cpus(&self) -> Option<Vec<u32>> {
        self.cpus(&format!("{CPU_FOLDER}/present")).or_else(|| self.online_cpus())
    }

    /// None if the host does not give its topology.
    pub(crate) fn position_of(&self, cpu: u32) -> Option<CpuPosition> {
        let id = |file: &str| self.number::<i32>(&format!("{CPU_FOLDER}/cpu{cpu}/topology/{file}")).map(|id| id.max(0));
        let socket = id("physical_package_id")?;
        Some(CpuPosition { socket, die: id("die_id").unwrap_or(0), core: id("core_id").unwrap_or(0) })
    }

    /// The NUMA node of each CPU. A kernel without NUMA names none.
    pub(crate) fn nodes_of_cpus(&self) -> HashMap<u32, i32> {
        let mut nodes = HashMap::new();
        for name in self.list(NODE_FOLDER) {
            let Some(node) = name.strip_prefix("node").and_then(|number| number.parse().ok()) else { continue };
            let cpus = self.cpus(&format!("{NODE_FOLDER}/{name}/cpulist")).unwrap_or_default();
            nodes.extend(cpus.into_iter().map(|cpu| (cpu, node)));
        }
        nodes
    }

    /// The CPUs of one CPU's core.
    pub(crate) fn siblings_of(&self, cpu: u32) -> Option<Vec<u32>> {
        self.cpus(&format!("{CPU_FOLDER}/cpu{cpu}/topology/thread_siblings_list"))
    }

    /// The CPUs of one CPU's core, module, last cache and die, as far as the host knows those.
    pub(crate) fn neighbours_of(&self, cpu: u32) -> impl Iterator<Item = Vec<u32>> {
        let wider = ["topology/cluster_cpus_list", "cache/index3/shared_cpu_list", "topology/die_cpus_list"];
        let wider = wider.into_iter().filter_map(move |file| self.cpus(&format!("{CPU_FOLDER}/cpu{cpu}/{file}")));
        self.siblings_of(cpu).into_iter().chain(wider)
    }

    /// Whether some CPUs have every thread of their cores. Where the topology is not known, they are taken not to.
    pub(crate) fn are_whole_cores(&self, cpus: &[u32]) -> bool {
        let has_siblings = |siblings: Vec<u32>| siblings.iter().all(|sibling| cpus.contains(sibling));
        cpus.iter().all(|&cpu| self.siblings_of(cpu).is_some_and(has_siblings))
    }
}
