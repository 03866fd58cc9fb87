//! Counts a command with its threads and children: `cargo run --example count_child -- task-clock,page-faults ls -l`.

use std::error::Error;
use std::process::Command;

use pmuevt::Target;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [events, program, program_arguments @ ..] = &arguments[..] else {
        return Err("usage: count_child EVENTS PROGRAM [ARGUMENT...]".into());
    };

    let host = Target::this_host();
    let plan = host.encode(events)?.plan()?;
    let (mut session, mut child) = plan.spawn(Command::new(program).args(program_arguments))?;
    let status = child.wait()?;
    let counts = session.read()?;

    println!("{program} ended after {:?}, with {status}", counts.elapsed());
    for (event, count) in counts.iter() {
        let name = event.name().unwrap_or("(no name)");
        match count.scaled() {
            Some(value) => println!("{:>16.2} {:<6} {name}", value * event.scale(), event.unit()),
            None => println!("{:>16} {:<6} {name}", "not counted", ""),
        }
    }
    for diagnostic in counts.diagnostics() {
        eprintln!("{}: {diagnostic}", diagnostic.severity());
    }
    Ok(())
}
