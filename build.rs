//! Compiles data/ into static tables that hold no pointers, so that they cost nothing at start-up.

#[path = "build/constraints.rs"]
mod constraints;
#[path = "build/discover.rs"]
mod discover;
#[path = "build/events.rs"]
mod events;
#[path = "build/facts.rs"]
mod facts;
#[path = "build/libpfm/mod.rs"]
mod libpfm;
#[path = "build/models.rs"]
mod models;
#[path = "build/recipes.rs"]
mod recipes;
#[path = "build/sheet.rs"]
mod sheet;
#[allow(dead_code, unused_imports, reason = "the library uses the rest, for --tables")]
#[path = "src/table/mod.rs"]
mod table;
#[path = "build/tsv.rs"]
mod tsv;

use sheet::Out;

/// An error's text names the file and the row.
type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

fn compile() -> Result<()> {
    let mut out = Out::new(models::Models::read()?)?;
    models::compile(&mut out)?;
    events::compile(&mut out)?;
    facts::compile(&mut out)?;
    libpfm::compile(&mut out)?;
    constraints::compile(&mut out)?;
    recipes::compile(&mut out)?;
    discover::compile(&mut out)?;
    out.finish()
}

fn main() {
    println!("cargo::rerun-if-changed=data");
    if let Err(error) = compile() {
        println!("cargo::error={error}");
    }
}
