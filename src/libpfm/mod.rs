//! libpfm's rules: umask groups, defaults, modifiers and qualified strings.
