mod formula;
mod recipes;
mod tables;
