mod codes;
mod resolve;
mod rules;
