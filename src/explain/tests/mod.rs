mod dropped_bits;
mod fuzz;
mod show;
