mod fuzz;
mod show;
