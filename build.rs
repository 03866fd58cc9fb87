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
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/order.rs"]
mod order;
#[path = "build/recipes.rs"]
mod recipes;
#[path = "build/search.rs"]
mod search;
#[path = "build/sheet.rs"]
mod sheet;
#[allow(dead_code, unused_imports, reason = "the library uses the rest, for --tables")]
#[path = "src/table/mod.rs"]
mod table;
#[path = "build/tools.rs"]
mod tools;
#[path = "build/tsv.rs"]
mod tsv;
#[path = "build/verify.rs"]
mod verify;
#[allow(dead_code, unused_imports, reason = "the library uses the rest, to search")]
#[path = "src/words/mod.rs"]
mod words;

use sheet::Output;

/// An error's text names the file and the row.
type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Records are written as they lie in the memory of the machine that builds, and the library reads them in place.
fn check_byte_order() -> Result<()> {
    let builder = if cfg!(target_endian = "big") { "big" } else { "little" };
    let target = std::env::var("CARGO_CFG_TARGET_ENDIAN")?;
    if target != builder {
        let cause = "the event tables are compiled in the byte order of the machine that builds them";
        let remedy = format!("build on a {target}-endian machine");
        return Err(format!(
            "cannot build for a {target}-endian target on a {builder}-endian machine: {cause}; {remedy}"
        )
        .into());
    }
    Ok(())
}

fn compile() -> Result<()> {
    check_byte_order()?;
    let mut out = Output::new(models::Models::read()?)?;
    models::compile(&mut out)?;
    let image = events::compile(&mut out)?;
    search::compile(&mut out, &image)?;
    facts::compile(&mut out)?;
    libpfm::compile(&mut out)?;
    constraints::compile(&mut out)?;
    recipes::compile(&mut out)?;
    discover::compile(&mut out)?;
    tools::compile(&mut out)?;
    verify::compile(&mut out)?;
    out.finish()
}

fn main() {
    println!("cargo::rerun-if-changed=data");
    if let Err(error) = compile() {
        println!("cargo::error={error}");
    }
}
