//! `Metrics` from names to values, on modelled hosts.

use crate::count::Subject;
use crate::count::syscall::{Errno, Reading};
use crate::count::tests::fake::{Call, FakeKernel, RAN, WAITED};
use crate::metric::{Metrics, Value, Values};
use crate::plan::Conditions;
use crate::testing::host;

fn evaluate(host_name: &str, name: &str, subject: &Subject, answer: fn(&Call) -> Result<Reading, Errno>) -> Values {
    let target = host(host_name, &[]);
    let metrics = target.metrics(&[name]).unwrap();
    let plan = metrics.plan(&Conditions::new()).unwrap();
    let mut session = plan.open_all(&FakeKernel::new(answer).host(&target), subject).unwrap();
    session.enable().unwrap();
    metrics.evaluate(&session.read().unwrap())
}

fn has_code(values: &Values, code: &str) -> bool {
    values.diagnostics().iter().any(|diagnostic| diagnostic.code() == code)
}

#[test]
fn a_multiplexed_count_is_scaled_and_one_that_never_ran_gives_no_value() {
    let values = evaluate("skl", "loads", &Subject::ThisThread, |call| match call.attr.config[0] {
        0x81d0 => Ok(Reading { value: 250, enabled: 100, running: 25 }),
        0x2d1 => Ok(WAITED),
        _ => Ok(Reading { value: 100, enabled: 100, running: 100 }),
    });
    let shares = ["loads_l1", "loads_l2", "loads_unexplained"].map(|name| values.get(name).map(Value::value));
    assert_eq!(shares, [Some(0.1), None, None]);
    assert!(["multiplexed", "not-counted", "no-value"].iter().all(|code| has_code(&values, code)));
    assert!(values.iter().all(|value| value.name().starts_with("loads_")));
}

#[test]
fn the_events_and_the_formula_follow_the_scope() {
    // CPUs_utilized takes cpu-clock, whose code is 0, for CPUs, and task-clock for a program.
    let answer = |call: &Call| Ok(Reading { value: call.attr.config[0], ..RAN });
    let utilized = |subject| evaluate("skl", "CPUs_utilized", &subject, answer).get("CPUs_utilized").unwrap().value();
    assert_eq!(utilized(Subject::AllCpus), 0.0);
    assert!(utilized(Subject::ThisThread) > 0.0);
}

#[test]
fn counts_that_fell_back_to_user_mode_say_so() {
    let values = evaluate("skl", "loads", &Subject::ThisThread, |call| {
        if call.attr.exclude_kernel { Ok(RAN) } else { Err(Errno::EACCES) }
    });
    assert!(values.get("loads_l1").is_some() && has_code(&values, "one-mode"));
}

#[test]
fn on_a_hybrid_events_add_up_and_shares_stay_apart() {
    let answer = |_: &Call| Ok(RAN);
    let misses = evaluate("adl", "llc", &Subject::AllCpus, answer);
    let parts = misses.iter().filter(|value| value.name() == "generic_cache_misses" && value.scope().is_some());
    assert_eq!(misses.get("generic_cache_misses").map(Value::value), Some(parts.map(Value::value).sum()));

    let loads = evaluate("adl", "loads", &Subject::AllCpus, answer);
    let scopes: Vec<_> = loads.iter().filter(|value| value.name() == "loads_l1").map(Value::scope).collect();
    assert_eq!(scopes, [Some("cpu_core"), Some("cpu_atom")]);
    assert!(loads.get("loads_l1").is_none() && has_code(&loads, "some-cores"));
}

#[test]
fn metrics_and_values_can_be_shared_between_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Metrics>();
    is_shareable::<Values>();
}
