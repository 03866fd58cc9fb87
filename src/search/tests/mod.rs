mod ranking;
mod word_starts;
