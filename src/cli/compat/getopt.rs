//! Reads options as glibc's `getopt` does, with its words for what is wrong.

/// An option's letter with its value, or getopt's complaint.
pub(super) type Flag<'a> = Result<(char, &'a str), String>;

/// The options, in order, and the operands. In `letters`, a colon follows each option that takes a value.
pub(super) fn getopt<'a>(words: &'a [String], letters: &str) -> (Vec<Flag<'a>>, Vec<&'a str>) {
    let (mut flags, mut operands) = (Vec::new(), Vec::new());
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word.strip_prefix('-') {
            Some("-") => operands.extend(words.by_ref()),
            Some("") | None => operands.push(word),
            Some(cluster) => flags.extend(read_cluster(cluster, letters, &mut words)),
        }
    }
    (flags, operands)
}

/// Reads the options that share one hyphen. A value is the rest of the cluster, or else the next word.
fn read_cluster<'a>(cluster: &'a str, letters: &str, words: &mut impl Iterator<Item = &'a str>) -> Vec<Flag<'a>> {
    let mut flags = Vec::new();
    for (offset, letter) in cluster.char_indices() {
        if letter == ':' || !letters.contains(letter) {
            flags.push(Err(format!("invalid option -- '{letter}'")));
        } else if letters.contains(&format!("{letter}:")) {
            let rest = &cluster[offset + 1..];
            let value = if rest.is_empty() { words.next() } else { Some(rest) };
            let complaint = || format!("option requires an argument -- '{letter}'");
            flags.push(value.map(|value| (letter, value)).ok_or_else(complaint));
            break;
        } else {
            flags.push(Ok((letter, "")));
        }
    }
    flags
}
