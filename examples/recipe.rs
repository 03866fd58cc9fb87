//! Evaluates recipes or metrics for a piece of work: `cargo run --example recipe -- llc`.
//!
//! `pmuevt recipe` and `pmuevt metric` list the names. Without a hardware PMU, try `page_faults_per_second`.

use pmuevt::{Conditions, Scope, Target};

fn main() -> pmuevt::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut names: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let host = Target::this_host();
    if names.is_empty() {
        names = default_names(&host);
    }

    let metrics = host.metrics(&names)?;
    let mut session = metrics.plan(&Conditions::new())?.open(Scope::ThisThread)?;
    let (_, counts) = session.measure(sweep)?;
    let values = metrics.evaluate(&counts);

    for value in values.iter() {
        let scope = value.scope().unwrap_or_default();
        println!("{:28} {:16.3} {} {scope}", value.name(), value.value(), value.unit());
    }
    for diagnostic in values.diagnostics() {
        eprintln!("{}: {diagnostic}", diagnostic.severity());
    }
    Ok(())
}

/// The recipe for last-level misses, or else two metrics that need only software events.
fn default_names(host: &Target) -> Vec<&'static str> {
    let session = host.metrics(&["llc"]).and_then(|llc| llc.plan(&Conditions::new())?.open(Scope::ThisThread));
    match session {
        Ok(_) => vec!["llc"],
        Err(reason) => {
            eprintln!("note: the recipe llc cannot be counted here: {}", reason.message());
            vec!["CPUs_utilized", "page_faults_per_second"]
        }
    }
}

/// Reads one byte from each cache line of more memory than most caches hold.
fn sweep() -> u64 {
    let memory = std::hint::black_box(vec![1_u8; 256 << 20]);
    memory.iter().step_by(64).map(|&byte| u64::from(byte)).sum()
}
