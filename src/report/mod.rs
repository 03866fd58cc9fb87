//! From perf's output to readings.
