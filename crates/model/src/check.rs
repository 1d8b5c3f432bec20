//! Validates steps without a browser. No error message repeats a value.

use std::{fmt::Display, ops::RangeInclusive, path::Path};

use url::Url;

use crate::{
    Error, Result,
    action::{Action, Expect, Route, Target, Wait, route::header_pairs},
    step::{MAX_REPEAT, MAX_SECONDS, MAX_SPEED, MAX_ZOOM, MIN_SPEED, Step, Zoom},
    url_pattern::UrlPattern,
};

/// The maximum total of a run's dwells and waits.
const MAX_HOURS: f64 = 6.0;
const MAX_DELAY_MS: u32 = 3_600_000;
const MAX_SLOWDOWN: f64 = 20.0;

const SCHEMES: [&str; 5] = ["http", "https", "file", "data", "about"];

pub fn step(step: &Step) -> Result<()> {
    within("dwell", step.dwell, 0, MAX_SECONDS)?;
    within("repeat", step.repeat.into(), 1, MAX_REPEAT)?;
    if let Some(timeout) = step.timeout_ms {
        within("timeout_ms", timeout.into(), 1, MAX_SECONDS * 1000)?;
    }
    step.speed.map_or(Ok(()), |speed| within("speed", speed, MIN_SPEED, MAX_SPEED))?;
    match &step.zoom {
        Some(Zoom::Factor(factor)) => within("zoom", *factor, 0, MAX_ZOOM)?,
        Some(Zoom::Selector(selector)) if selector.trim().is_empty() => return Err(empty("zoom")),
        _ => {}
    }
    step.wait.iter().try_for_each(wait)?;
    step.action.targets().iter().try_for_each(target)?;
    action(&step.action)
}

/// Checks a run's total length. `hold` is the `dwell` setting, used for each step that has none of its own.
pub fn length(steps: &[Step], hold: f64) -> Result<()> {
    let seconds = |step: &Step| {
        let own = if let Action::Wait(pause) = &step.action { Some(&pause.wait) } else { None };
        let waits =
            step.wait.iter().chain(own).map(|wait| if let Wait::Seconds(seconds) = wait { *seconds } else { 0.0 });
        (waits.sum::<f64>() + if step.dwell > 0.0 { step.dwell } else { hold }) * f64::from(step.repeat)
    };
    let hours = steps.iter().map(seconds).sum::<f64>() / 3600.0;
    if hours <= MAX_HOURS {
        return Ok(());
    }
    Err(Error::invalid(format!("the dwells and waits add up to {hours:.1} hours, over the limit of {MAX_HOURS}"))
        .hint("`dwell` and `wait` are in seconds, and count once for each `repeat`."))
}

fn action(action: &Action) -> Result<()> {
    match action {
        Action::Goto(goto) => {
            url(&goto.url)?;
            within("retries", goto.retries.into(), 0, 10)?;
            goto.status.map_or(Ok(()), |status| within("status", status.into(), 100, 599))
        }
        Action::Type(typing) => within("delay", typing.delay, 0, 60_000),
        Action::Press(press) if press.key.is_empty() => Err(empty("key")),
        Action::Evaluate(evaluate) if evaluate.expression.trim().is_empty() => Err(empty("expression")),
        Action::Screenshot(screenshot) if screenshot.path.as_deref() == Some("") => Err(empty("path")),
        Action::Screenshot(screenshot) => screenshot.path.iter().try_for_each(|path| screenshot_path(path.as_ref())),
        Action::Scroll(scroll) if scroll.to.is_none() && scroll.by.is_none() && scroll.dx == 0 => {
            Err(Error::invalid("`scroll` has nowhere to go").hint("Give `to` a selector, or `by` a number of pixels."))
        }
        Action::Wait(pause) => wait(&pause.wait),
        Action::WaitFor(waiting) if waiting.timeout <= 0.0 => Err(Error::invalid("`timeout` must be more than 0")),
        Action::WaitFor(waiting) => {
            within("timeout", waiting.timeout, 0, MAX_SECONDS).map_err(|error| error.hint("It is in seconds."))?;
            within("quiet_ms", waiting.quiet_ms.into(), 0, MAX_SECONDS * 1000)
        }
        Action::HttpAuth(auth) => auth.user_and_password().and(auth.named_origin()).map(drop),
        Action::Grant(grant) => grant.coordinates().map(drop),
        Action::Route(rule) => route(rule),
        Action::Throttle(throttle) => throttle.cpu.map_or(Ok(()), |slowdown| within("cpu", slowdown, 1, MAX_SLOWDOWN)),
        Action::Expect(expected) => expect(expected),
        _ => Ok(()),
    }
}

fn expect(Expect { selector, text, visible, never, url }: &Expect) -> Result<()> {
    if url.as_ref().is_some_and(|url| !url.starts_with('/') && !url.contains("://")) {
        return Err(
            Error::invalid("the `url` of `expect` must be a path or a whole URL").hint("Write it as /orders/*.")
        );
    }
    match never.as_ref().map(|never| never.as_slice()) {
        None if url.is_some() && text.is_none() && visible.is_none() => Ok(()),
        None if selector.is_none() => Err(Error::invalid("`expect` needs a value for `selector` or `never`")
            .hint("Write it as `expect: \"#done\"` or `expect: { never: Payment failed }`.")),
        Some(_) if selector.is_some() || text.is_some() || visible.is_some() => {
            Err(Error::invalid("`never` is about the whole page, and takes no `selector`, `text` or `visible`")
                .hint("Give it an `expect` step of its own."))
        }
        Some(_) if url.is_some() => {
            Err(Error::invalid("`never` takes no `url`").hint("Give it an `expect` step of its own."))
        }
        Some(texts) if texts.is_empty() || texts.iter().any(|text| text.trim().is_empty()) => Err(empty("never")),
        _ => Ok(()),
    }
}

/// Requires an image extension, so that a mistyped screenshot path cannot overwrite a source file.
pub fn screenshot_path(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    if ["png", "jpg", "jpeg"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        return Ok(());
    }
    Err(Error::invalid("a screenshot's `path` must end in .png, .jpg or .jpeg").hint("Name it like page.png."))
}

/// Checks that a browser can navigate to this URL.
pub fn url(text: &str) -> Result<()> {
    let hint = "Write it in full, such as http://localhost:3000/ or file:///path/to/page.html.";
    match Url::parse(text) {
        Ok(url) if SCHEMES.contains(&url.scheme()) => Ok(()),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
            let hint = if text.starts_with('/') {
                &format!("{hint} A scenario's path needs --var base_url=….")
            } else {
                hint
            };
            Err(Error::invalid("the URL must start with http://, https://, file://, data: or about:").hint(hint))
        }
        Err(cause) => Err(Error::invalid(format!("the URL is malformed: {cause}")).hint(hint)),
    }
}

pub fn wait(wait: &Wait) -> Result<()> {
    let hint = "Write seconds as a plain number, such as 0.5.";
    match wait {
        Wait::Seconds(seconds) => within("wait", *seconds, 0, MAX_SECONDS).map_err(|error| error.hint(hint)),
        // No selector starts with a digit, so this is a time such as `500ms` or `0,5`.
        Wait::Visible(target) if target.to_string().starts_with(|first: char| first.is_ascii_digit()) => {
            Err(Error::invalid("`wait` must be seconds, a load state or a selector").hint(hint))
        }
        Wait::Visible(selector) => target(selector),
        Wait::State(_) => Ok(()),
    }
}

fn target(target: &Target) -> Result<()> {
    match target {
        Target::Selector(selector) if selector.trim().is_empty() => Err(Error::invalid("the selector is empty")),
        _ => Ok(()),
    }
}

/// Checks the range of an option, if it was given.
pub fn option(name: &str, value: Option<f64>, min: u32, max: u32) -> Result<()> {
    let checked = value.map_or(Ok(()), |value| within(name, value, min, max));
    checked.map_err(|error| Error { code: crate::ErrorCode::Usage, ..error })
}

/// Checks the range of a request's argument.
pub fn range<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::usage(format!("{name} must be from {} to {}", range.start(), range.end())))
}

fn route(route: &Route) -> Result<()> {
    UrlPattern::of_requests("url", &route.url)?;
    header_pairs(route.headers.as_ref()).and(header_pairs(route.request_headers.as_ref()))?;
    route.status.map_or(Ok(()), |status| within("status", status.into(), 200, 599))?;
    route.times.map_or(Ok(()), |times| within("times", times.into(), 1, 1_000_000))?;
    route.delay_ms.map_or(Ok(()), |delay| within("delay_ms", delay.into(), 0, MAX_DELAY_MS))?;
    let is_web = |url: &String| Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    if route.request_url.as_ref().is_some_and(|url| !url.starts_with('/') && !is_web(url)) {
        return Err(Error::invalid("`request_url` must be a path, or an http or https URL"));
    }
    if route.method.as_ref().is_some_and(|name| !name.trim().chars().all(|letter| letter.is_ascii_alphabetic())) {
        return Err(Error::invalid("`method` must be one word, such as POST"));
    }
    match [route.answers(), route.fail, route.changes_request()].iter().filter(|&&does| does).count() {
        _ if route.headers.is_some() && !route.answers() => {
            Err(Error::invalid("`headers` needs a `status` or a `body`")
                .hint("They are those of the answer. For the request's, use `request_headers`."))
        }
        0 if route.delay_ms.is_none() => Err(Error::invalid("the route does nothing")
            .hint("Give it `status`, `body`, `fail: true`, `delay_ms`, or a `request_` key.")),
        0 | 1 => Ok(()),
        _ => Err(Error::invalid("a route answers a request, fails it or changes it, and only one of those")),
    }
}

fn within(name: &str, value: f64, min: impl Into<f64>, max: impl Into<f64>) -> Result<()> {
    let (min, max) = (min.into(), max.into());
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("`{name}` must be from {min} to {max}")))
}

fn empty(name: &str) -> Error {
    Error::invalid(format!("`{name}` is empty"))
}
