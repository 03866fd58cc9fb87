#![no_main]

libfuzzer_sys::fuzz_target!(|name: &str| {
    if let Ok(target) = pmuevt::Target::for_cpu(name) {
        assert!(target.encode("task-clock").is_ok());
    }
});
