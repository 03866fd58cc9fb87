mod codes;
mod modes;
mod resolve;
mod rules;
