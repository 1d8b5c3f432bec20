//! Regular expressions that are written in our own source, and so are known to compile.

use regex::Regex;

pub fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern")
}

/// Declares static regular expressions, each compiled on first use from the literals after its name.
#[macro_export]
macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $($part:literal)+;)*) => {$(
        $(#[$doc])*
        static $name: std::sync::LazyLock<::regex::Regex> =
            std::sync::LazyLock::new(|| $crate::fixed_regex::fixed(concat!($($part),+)));
    )*};
}
