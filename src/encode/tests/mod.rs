mod every_event;
mod hosts;
mod libpfm_bulk;
mod libpfm_cases;
mod perf_forms;
mod properties;
mod typed;
mod values;
