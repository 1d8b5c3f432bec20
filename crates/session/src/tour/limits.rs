//! A tour's options, checked and with their defaults.

use std::time::Duration;

use clickcast_model::{
    Error, Result, check,
    step::MAX_SECONDS,
    tour::{TourOptions, Traversal},
    url_pattern::Subtree,
};
use url::Url;

const MAX_COUNT: i64 = 10_000;

#[derive(Debug, Clone)]
pub struct Limits {
    pub start: Url,
    pub seeds: Vec<Url>,
    pub include: Vec<Subtree>,
    pub exclude: Vec<Subtree>,
    pub clicks: usize,
    pub pages: usize,
    pub duration: Duration,
    pub click_timeout: Duration,
    pub initial_wait: f64,
    pub traversal: Traversal,
    pub allow_destructive: bool,
}

fn count(name: &str, given: Option<i64>, default: i64, least: i64) -> Result<usize> {
    let count = given.unwrap_or(default);
    (least..=MAX_COUNT)
        .contains(&count)
        .then_some(count as usize)
        .ok_or_else(|| Error::invalid(format!("--{name} must be from {least} to {MAX_COUNT}")))
}

fn seconds(name: &str, given: Option<f64>, default: f64) -> Result<f64> {
    let (seconds, most) = (given.unwrap_or(default), f64::from(MAX_SECONDS));
    let is_enough = seconds > 0.0 || (seconds == 0.0 && default == 0.0);
    (is_enough && seconds <= most)
        .then_some(seconds)
        .ok_or_else(|| Error::invalid(format!("--{name} must be a number of seconds, above 0 and up to {most}")))
}

impl Limits {
    pub fn new(url: &str, options: &TourOptions, pages: i64, traversal: Traversal) -> Result<Self> {
        check::url(url)?;
        let start = Url::parse(url).map_err(Error::internal)?;
        let seed = |given: &String| {
            let url = start.join(given).ok().filter(|url| {
                url.scheme() == start.scheme() && url.host() == start.host() && url.port() == start.port()
            });
            url.ok_or_else(|| {
                Error::invalid("a --seed-url is not on the start URL's origin").hint("Give a path, such as /pricing.")
            })
        };
        let named = |name: &String| {
            serde_json::from_value(name.trim().to_lowercase().into())
                .map_err(|_| Error::invalid("--traversal must be dfs or bfs"))
        };
        let subtrees = |flag: &str, patterns: &[String]| -> Result<Vec<_>> {
            patterns.iter().map(|pattern| Subtree::new(flag, pattern, &start)).collect()
        };
        Ok(Self {
            include: subtrees("--include", &options.include)?,
            exclude: subtrees("--exclude", &options.exclude)?,
            seeds: options.seed_urls.iter().map(seed).collect::<Result<_>>()?,
            clicks: count("max-steps", options.max_steps, 15, 0)?,
            pages: count("max-pages", options.max_pages, pages, 1)?,
            duration: Duration::from_secs_f64(seconds("max-duration", options.max_duration, 120.0)?),
            click_timeout: Duration::from_secs_f64(seconds("click-timeout", options.click_timeout, 5.0)?),
            initial_wait: seconds("initial-wait", options.initial_wait, 0.0)?,
            traversal: options.traversal.as_ref().map_or(Ok(traversal), named)?,
            allow_destructive: options.allow_destructive,
            start,
        })
    }

    /// Whether the tour may go to this address by its own choice.
    pub fn allows(&self, url: &Url) -> bool {
        let is_in = |subtrees: &[Subtree]| subtrees.iter().any(|subtree| subtree.contains(url));
        (self.include.is_empty() || is_in(&self.include)) && !is_in(&self.exclude)
    }
}
