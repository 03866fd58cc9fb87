mod formula;
mod library;
mod recipes;
mod tables;
