//! The argument of async-profiler's `-e`.

use itertools::Itertools;

use super::tool::{Reason, refuse_all_but};
use crate::catalog::PmuKind;
use crate::event::Event;
use crate::table::WORDS;

/// It fills `config`, `config1` and `config2`.
const CONFIG_WORDS: usize = 3;

pub(super) fn spell(event: &Event) -> Result<String, Reason> {
    if event.modifiers.exclude_kernel() {
        return Err("its events have no modes; leave out :u, and give it --all-user".to_owned());
    }
    refuse_all_but(event, "", &[])?;
    let words = event.words();
    match event.pmu.kind() {
        PmuKind::Tracepoint if !event.name.is_empty() => return Ok(event.name.to_string()),
        PmuKind::Core | PmuKind::Software if !event.is_left_to_kernel() => {}
        PmuKind::Core => return Err("its code on this CPU is not known".to_owned()),
        _ => return Err(format!("it samples threads, and {} takes no samples of a thread", event.pmu())),
    }
    if words[CONFIG_WORDS..].iter().any(|&word| word != 0) {
        return Err("it has no config3".to_owned());
    }
    if event.pmu.is_only_core() && words[1..] == [0; WORDS.len() - 1] {
        return Ok(format!("r{:x}", event.config()));
    }
    // It reads only the first bit of a field from sysfs, so whole words are safer. A comma would end its argument.
    let set = WORDS.iter().zip(words).filter(|&(name, word)| word != 0 || *name == "config");
    Ok(format!("{}/{}/", event.pmu(), set.map(|(name, word)| format!("{name}={word:#x}")).join(":")))
}
