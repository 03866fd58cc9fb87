mod errnos;
pub(crate) mod fake;
mod opening;
#[cfg(target_os = "linux")]
mod real;
