//! Splits events into groups that the kernel can schedule. It opens nothing.

mod counters;
mod explain;
mod group;
mod pack;
mod planner;
mod rules;
mod schedule;
#[cfg(test)]
mod tests;

pub(crate) use counters::{Conditions, Counters};
pub(crate) use group::{Group, Member, Plan};
pub(crate) use planner::{plan, plan_together};
pub(crate) use schedule::Seat;
