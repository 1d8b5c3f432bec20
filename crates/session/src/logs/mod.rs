//! Follows log files, and puts their new lines on a recording's timeline.

mod line;
mod tail;

use std::{
    path::Path,
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant, SystemTime},
};

use clickcast_browser::Clock;
use clickcast_model::{
    Error, Result,
    pattern::Pattern,
    request::LogOptions,
    text::cut,
    timeline::{ConsoleLevel, EventClass, EventKind},
};
use parking_lot::Mutex;

use self::tail::LogSource;
use crate::event_log::EventLog;

pub const MAX_LOGS: usize = 8;
const POLL: Duration = Duration::from_millis(25);
/// The rate limit of each log. Errors and other lines are counted apart, so that noise cannot crowd out an error.
const LINES_A_SECOND: usize = 100;
const LINE_CHARACTERS: usize = 500;

/// A handle on the logs being followed. Dropping it reads the remaining lines, and stops.
pub struct LogFollower(Arc<Mutex<Reader>>);

struct Reader {
    logs: Vec<(LogSource, RateLimit)>,
    pattern: Option<Pattern>,
    event_log: Weak<EventLog>,
    clock: Clock,
}

struct RateLimit {
    since: Instant,
    /// Errors, and other lines.
    counts: [usize; 2],
}

fn open(options: &LogOptions) -> Result<(Vec<LogSource>, Option<Pattern>)> {
    if options.log.len() > MAX_LOGS {
        return Err(Error::invalid(format!("at most {MAX_LOGS} logs can be followed")));
    }
    if options.log.is_empty() && options.log_pattern.is_some() {
        return Err(Error::invalid("there is a log pattern, but no log").hint("Name the file with --log."));
    }
    let logs = options.log.iter().map(|path| LogSource::open(Path::new(path))).collect::<Result<_>>()?;
    Ok((logs, options.log_pattern.as_deref().map(Pattern::new).transpose()?))
}

/// Validates the options as `follow` would, before the recording starts.
pub fn check(options: &LogOptions) -> Result<()> {
    open(options).map(drop)
}

/// Starts following each log from its current end.
pub fn follow(options: &LogOptions, event_log: Arc<EventLog>, clock: Clock) -> Result<LogFollower> {
    let (logs, pattern) = open(options)?;
    let logs = logs.into_iter().map(|log| (log, RateLimit::new())).collect();
    let reader = Arc::new(Mutex::new(Reader { logs, pattern, event_log: Arc::downgrade(&event_log), clock }));
    let polled = Arc::downgrade(&reader);
    let poll = move || {
        while polled.upgrade().is_some_and(|reader| reader.lock().read(false)) {
            thread::sleep(POLL);
        }
    };
    if !options.log.is_empty() {
        thread::Builder::new().name("logs".into()).spawn(poll).map_err(Error::internal)?;
    }
    Ok(LogFollower(reader))
}

impl LogFollower {
    /// Reads what has been written up to now. False once the recording has gone.
    pub fn catch_up(&self) -> bool {
        self.0.lock().read(true)
    }
}

impl Drop for LogFollower {
    fn drop(&mut self) {
        let mut reader = self.0.lock();
        reader.logs.iter_mut().for_each(|(log, _)| log.end_open_lines());
        reader.read(true);
    }
}

impl RateLimit {
    fn new() -> Self {
        Self { since: Instant::now(), counts: [0; 2] }
    }

    fn admits(&mut self, level: ConsoleLevel) -> bool {
        let count = &mut self.counts[usize::from(level != ConsoleLevel::Error)];
        *count += 1;
        *count <= LINES_A_SECOND
    }

    /// Logs an `Omitted` event for the lines dropped since the last report.
    fn report(&mut self, event_log: &EventLog, time: f64) {
        for (count, what) in self.counts.iter_mut().zip([EventClass::LogErrors, EventClass::LogLines]) {
            if *count > LINES_A_SECOND {
                event_log.write(time, EventKind::Omitted { what, count: *count - LINES_A_SECOND });
                *count = LINES_A_SECOND;
            }
        }
    }
}

impl Reader {
    fn read(&mut self, is_awaited: bool) -> bool {
        let Some(event_log) = self.event_log.upgrade() else { return false };
        for (log, allowance) in &mut self.logs {
            let (now, arrived) = (self.clock.now(), SystemTime::now());
            if allowance.since.elapsed() >= Duration::from_secs(1) {
                allowance.report(&event_log, now);
                *allowance = RateLimit::new();
            }
            log.read(|file, raw| {
                let text = line::without_styling(raw);
                if text.is_empty() || self.pattern.as_ref().is_some_and(|pattern| !pattern.is_match(&text)) {
                    return;
                }
                let level = line::level(&text);
                if allowance.admits(level) {
                    let time = (now - line::age(&text, arrived)).max(0.0);
                    // Redacted before it is cut, or half of a secret would stay.
                    let text = cut(
                        &clickcast_model::secret::named::redact_log_line(&event_log.redact(&text)),
                        LINE_CHARACTERS,
                    );
                    event_log.write(time, EventKind::Log { file: file.into(), level, text });
                }
            });
            if is_awaited {
                allowance.report(&event_log, now);
            }
        }
        true
    }
}
