//! The `pmuevt` command. All of it is in the library's `cli` module.

// With the unwinder linked in, libgcc_s need not be loaded.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

fn main() -> std::process::ExitCode {
    pmuevt::cli_main()
}
