mod fuzz;
mod stat;
