mod fuzz;
mod hosts;
