//! Finds events by topic, or by their name on another CPU.
