//! What is known to vary without running anything twice: dates, times, timings and the site's own host.

use std::borrow::Cow;

use clickcast_model::patterns;
use url::{Position, Url};

use super::pattern::escape;

patterns! {
    LOOPBACK = r"(?:https?://)?(?:\b(?:localhost|127\.0\.0\.1)|\[::1\]):[0-9]+";
    DATE = r"(?-u:\b)(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\.?,? )?(?:"
        r"[12][0-9]{3}[-/.][01]?[0-9][-/.][0-3]?[0-9](?:T[0-9:.]+(?:Z|[+-][0-9:]+)?)?"
        r"|[0-3]?[0-9]/[0-3]?[0-9]/(?:[12][0-9])?[0-9]{2}|[0-3]?[0-9][.-][01]?[0-9][.-][12][0-9]{3}"
        r"|[0-3]?[0-9](?:st|nd|rd|th)?[ -](?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
        r"|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)(?:\.?,?[ -][12][0-9]{3})?"
        r"|(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|Oct(?:ober)?"
        r"|Nov(?:ember)?|Dec(?:ember)?)\.? (?:[0-3]?[0-9](?:st|nd|rd|th)?(?:,? [12][0-9]{3})?|[12][0-9]{3})"
        r")(?-u:\b)";
    COPYRIGHT = r"((?:©|Copyright) ?(?:[12][0-9]{3} ?[-–] ?)?)20[0-9]{2}(?-u:\b)";
    TIME = r"(?-u:\b)[0-2]?[0-9]:[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]+)?)?(?: ?[AaPp]\.[Mm]\.|(?: ?[AaPp][Mm])?(?-u:\b))";
    AGO = r"(?i)(?-u:\b)(?:just now|yesterday|(?:(?:about|over|almost|less than|under) )?"
        r"(?:(?:[0-9]+|an?|a few|half a|few) ?(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|months?|years?|mo|[smhdwy]),? )+ago"
        // The page's clock is set back, so what the server made today lies years ahead.
        r"|in (?:(?:about|over|almost) )?(?:[0-9]+|a) years?|(?:[0-9]+|a) years? from now"
        r"|(?:a )?moments? ago)(?-u:\b)";
    DURATION = r"(?-u:\b)(?:[0-9]+(?:\.[0-9]+)? ?(?:ms|[µμ]s|ns)|[0-9]+\.[0-9]+ ?(?:seconds|secs?|s))(?-u:\b)";
}

/// Where a scenario runs. A baseline holds on any host.
#[derive(Debug, Clone, Default)]
pub struct Site(Option<Url>);

impl Site {
    pub fn of(first_url: Option<&str>) -> Self {
        Self(first_url.and_then(|url| Url::parse(url).ok()))
    }

    /// A URL of the site as its path, and any other whole.
    pub fn path<'a>(&self, url: &'a str) -> Cow<'a, str> {
        let Some((site, parsed)) = self.0.as_ref().zip(Url::parse(url).ok()) else { return url.into() };
        if site.scheme() == "file" {
            let folder = site.as_str().rsplit_once('/').map_or("", |(folder, _)| folder);
            return url.strip_prefix(folder).unwrap_or(url).into();
        }
        if parsed.origin() == site.origin() {
            parsed[Position::BeforePath..].replace("%C2%ABredacted%C2%BB", "«redacted»").into()
        } else {
            url.into()
        }
    }

    /// An escaped text with placeholders for what is known to vary.
    pub(super) fn steady(&self, escaped: &str) -> String {
        let mut text = escaped.to_owned();
        if let Some(site) = self.0.as_ref().filter(|site| site.has_host()) {
            let host = &site[Position::BeforeHost..Position::AfterPort];
            text = text.replace(&format!("{}://{host}", site.scheme()), "{host}");
            // A host of one word may be an ordinary word too.
            text = if host.contains(['.', ':']) { text.replace(host, "{host}") } else { text };
        }
        let rules = [
            (&LOOPBACK, "{host}"),
            (&DATE, "{date}"),
            (&COPYRIGHT, "${1}{date}"),
            (&TIME, "{time}"),
            (&AGO, "{ago}"),
            (&DURATION, "{duration}"),
        ];
        // A date in 1970 is a timestamp of zero.
        let applies = |(_, name): &(_, &str)| *name != "{date}" || !escaped.contains("1970");
        rules.into_iter().filter(applies).fold(text, |text, (regex, name)| regex.replace_all(&text, name).into_owned())
    }

    pub(super) fn steady_text(&self, text: &str) -> String {
        self.steady(&escape(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_and_timings_vary_and_prices_versions_and_counts_do_not() {
        let site = Site::of(Some("http://shop.test:8080/cart"));
        for (text, steady) in [
            ("Made Jan. 2, 2027, 4:05 p.m.", "Made {date}, {time}"),
            ("Sat, 2 Jan 2027 16:05:48 by Ada", "{date} {time} by Ada"),
            ("2027-01-02T16:05:48.120Z", "{date}"),
            ("opened 3 hours, 2 minutes ago", "opened {ago}"),
            ("Page: 3ms Template: 0.4 ms", "Page: {duration} Template: {duration}"),
            ("git clone http://shop.test:8080/a.git", "git clone {host}/a.git"),
            ("© 2019-2027 Shop", "© 2019-{date} Shop"),
        ] {
            assert_eq!(site.steady_text(text), steady);
        }
        for text in [
            "$12.50",
            "Version 1.25.5",
            "3 items",
            "Ships in 3 days",
            "Pay now",
            "May we help?",
            "16:9",
            "January 1, 1970",
            "Page 1/2",
        ] {
            assert_eq!(site.steady_text(text), text);
        }
    }
}
