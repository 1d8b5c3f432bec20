//! Parses a log line's text, level and timestamp.

use std::time::SystemTime;

use clickcast_model::{patterns, timeline::ConsoleLevel};

/// The maximum seconds for which a writer buffers a line. An older timestamp is about something else.
const MAX_DELAY: f64 = 120.0;
/// Every time zone is a multiple of this many seconds from UTC.
const ZONE_STEP: f64 = 900.0;
const MAX_ZONE_OFFSET: f64 = 14.0 * 3600.0;

patterns! {
    STYLING = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))|\u{feff}";
    STAMP = r#"(?:^\W{0,2}(?:[A-Za-z]+\W{1,4})?|"(?:time|timestamp|ts|@timestamp)":\s*")"#
        r"(?<date>\d{4}-\d\d-\d\d)[T ](?<time>\d\d:\d\d:\d\d)(?:[.,](?<fraction>\d+))?";
    TAG = r"\b(?<a>TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERR(?:OR)?|FATAL|CRITICAL|SEVERE)\b"
        r#"|(?i:(?:\[|\b(?:level|severity)"?[=:]\s*"?)(?<b>trace|debug|info|notice|warn(?:ing)?|err(?:or)?|fatal|critical|[1-6]0)\b)"#;
    NONE_OF_THEM = r"(?i)\b(?:0|no|without) (?:errors?|failed|failures?|warnings?)\b|\b(?:errors?|failed|warnings?)[=:] ?(?:0|null|nil|none|false)\b";
    TROUBLE = r"(?:^|[^\w/.-]|[a-z])(?:Error|Exception)s?(?:$|[^\w/.-]|\.(?: |$))"
        r"|(?i:(?:^|[^\w/.-])(?:errors?|exception|failed|fatal|panic(?:ked)?|traceback)(?:$|[^\w/.-]|\.+(?: |$)))";
    CAUTION = r"(?i)warn(?:ings?)?\b";
}

/// The line as a terminal would show it: without ANSI escapes, or text that a carriage return overwrote.
pub fn without_styling(raw: &str) -> String {
    let last = raw.trim_end().rsplit('\r').next().unwrap_or_default();
    STYLING.replace_all(last, "").trim_end().to_owned()
}

/// A line's log level. An explicit level beats any word in the message.
pub fn level(text: &str) -> ConsoleLevel {
    let stated = TAG.captures(text).and_then(|tag| tag.name("a").or(tag.name("b")));
    let words = NONE_OF_THEM.replace_all(text, "");
    match stated.map(|tag| tag.as_str().to_lowercase()).as_deref() {
        Some("trace" | "debug" | "10" | "20") => ConsoleLevel::Debug,
        Some("info" | "notice" | "30") => ConsoleLevel::Info,
        Some("warn" | "warning" | "40") => ConsoleLevel::Warning,
        Some(_) => ConsoleLevel::Error,
        None if TROUBLE.is_match(&words) => ConsoleLevel::Error,
        None if CAUTION.is_match(&words) => ConsoleLevel::Warning,
        None => ConsoleLevel::Log,
    }
}

/// The seconds from a line's timestamp to when it `arrived`; 0 without a plausible timestamp.
///
/// A new line is at most a little old, which gives its time zone whether or not it names one.
pub fn age(text: &str, arrived: SystemTime) -> f64 {
    let stamped = || {
        let stamp = STAMP.captures(text)?;
        let second = humantime::parse_rfc3339_weak(&format!("{} {}", &stamp["date"], &stamp["time"])).ok()?;
        let apart = arrived
            .duration_since(second)
            .map_or_else(|ahead| -ahead.duration().as_secs_f64(), |age| age.as_secs_f64());
        let age = apart - (apart / ZONE_STEP).round() * ZONE_STEP;
        // A stamp in whole seconds says only that the line was written before that second ended.
        let fraction =
            stamp.name("fraction").map_or(Some(1.0), |digits| format!("0.{}", digits.as_str()).parse().ok())?;
        (apart.abs() <= MAX_ZONE_OFFSET + MAX_DELAY).then_some(age - fraction)
    };
    stamped().filter(|age| (0.0..MAX_DELAY).contains(age)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use clickcast_model::secret::named::redact_log_line;

    use super::*;

    #[test]
    fn levels() {
        use ConsoleLevel::*;
        for (text, wanted) in [
            ("TypeError: x is not a function", Error),
            ("Build failed.", Error),
            ("npm ERR! code 1", Error),
            (r#"{"level":50,"msg":"lost"}"#, Error),
            ("level=warn msg=\"request failed, retrying\"", Warning),
            ("(node:1) DeprecationWarning: old", Warning),
            ("12:00 INFO the error page is ready", Info),
            ("Found 0 errors. Watching for changes.", Log),
            ("GET /error.html 200", Log),
            ("compiled src/ErrorBoundary.tsx", Log),
        ] {
            assert_eq!(level(text), wanted, "{text}");
        }
    }

    #[test]
    fn stamps_in_any_zone() {
        let arrived = humantime::parse_rfc3339("2026-05-01T12:00:10.5Z").unwrap();
        for (text, wanted) in [
            ("2026-05-01T12:00:08.25Z ready", 2.25),
            ("[2026-05-01 17:30:08,250] local time in India", 2.25),
            ("INFO 2026-05-01T05:00:08.250-07:00 ready", 2.25),
            (r#"{"level":"info","time":"2026-05-01T12:00:08.250Z"}"#, 2.25),
            ("2026-05-01 12:00:10 this very second", 0.0),
            ("2026-05-01 12:00:05 buffered", 4.5),
            ("2026-04-30T12:00:08.25Z yesterday", 0.0),
            ("2026-05-01T12:00:12.0Z a clock that is ahead", 0.0),
            ("order 7 is due on 2026-05-01T12:00:08.25Z", 0.0),
            ("2026-13-45 99:00:00 nonsense", 0.0),
        ] {
            assert_eq!(age(text, arrived), wanted, "{text}");
        }
    }

    #[test]
    fn fuzz_any_line_has_a_bounded_age_and_keeps_no_password() {
        let samples = [
            "\x1b[31m[2026-05-01 17:30:08,250] ERROR\x1b[0m a=b",
            r#"{"level":50,"time":"2026-05-01T12:00:08.250Z","token":"a\"b"}"#,
            "10%\r\x1b]0;title\x07Cookie: a=b; c=d",
        ];
        let words = ["\x1b[", "\r", "=", ":", "=>", "\\", "9999", "0000", "60", "٣", "é", " ", "-", "T", "Bearer "];
        let arrived = humantime::parse_rfc3339("2026-05-01T12:00:10.5Z").unwrap();
        crate::fuzz::rounds(3000, |random| {
            let text = without_styling(&crate::fuzz::text(random, &samples, &words));
            level(&text);
            assert!((0.0..MAX_DELAY).contains(&age(&text, arrived)), "{text:?}");
            assert!(!redact_log_line(&format!("{text} ; password=tulip")).contains("tulip"), "{text:?}");
        });
        let longest = "a=".repeat(32 << 10);
        assert_eq!(redact_log_line(&longest), longest);
    }

    #[test]
    fn secrets_go_and_the_rest_stays() {
        for (text, wanted) in [
            (r#"body: {"user":"ann","password":"a b\"c"}"#, r#"body: {"user":"ann","password":«redacted»}"#),
            ("form: password=tulip&next=/", "form: password=«redacted»&next=/"),
            ("Authorization: Bearer abc.def ok", "Authorization: «redacted» ok"),
            ("Cookie: sid=abc; theme=dark", "Cookie: «redacted»"),
            ("GET /a status=200 at 12:00:01", "GET /a status=200 at 12:00:01"),
        ] {
            assert_eq!(redact_log_line(text), wanted);
        }
        assert_eq!(without_styling("\u{feff}10%\r\x1b[32m100%\x1b[0m\r\n"), "100%");
    }
}
