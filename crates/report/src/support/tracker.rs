//! The project's URLs, which all follow from `bugs` in the installed `package.json`.

use std::sync::OnceLock;

use clickcast_model::sidecar::{Feedback, FeedbackTemplate};
use url::Url;

/// GitHub refuses URLs of about 8 KB.
const MAX_URL: usize = 7500;

static TRACKER: OnceLock<Option<Url>> = OnceLock::new();

/// Sets the issue tracker's URL, once, when the addon loads. Anything but an HTTP URL is ignored.
pub fn set_tracker(given: &str) {
    TRACKER.get_or_init(|| Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https")));
}

fn tracker() -> Option<&'static Url> {
    TRACKER.get()?.as_ref()
}

/// The repository's URL, if the tracker is its `/issues`.
fn repository() -> Option<&'static str> {
    tracker()?.as_str().trim_end_matches('/').strip_suffix("/issues")
}

/// Opens a new issue with the first of `bodies` that fits. Any other kind of tracker is opened as it is.
pub fn issue_url(title: &str, bodies: &[&str]) -> Option<String> {
    let form = feedback().new_issue_url;
    let prefilled = |body: &&str| Url::parse_with_params(&form, [("title", title), ("body", *body)]).ok();
    let fitting =
        repository().and_then(|_| bodies.iter().filter_map(prefilled).find(|url| url.as_str().len() <= MAX_URL));
    tracker().map(|_| fitting.map_or(form, String::from))
}

/// The sidecar's `feedback`. URLs that are not known are empty.
pub fn feedback() -> Feedback {
    let issues_url = tracker().map(Url::to_string).unwrap_or_default();
    let new_issue_url = repository().map_or(issues_url.clone(), |home| format!("{home}/issues/new"));
    let file = |path: &str| repository().map(|home| format!("{home}/blob/HEAD/{path}")).unwrap_or_default();
    Feedback {
        report_url: new_issue_url.clone(),
        schema_url: file("schema/sidecar.json"),
        docs_url: file("docs/cli.md"),
        diagnostics_command: "clickcast doctor --json".into(),
        message: "If clickcast itself got something wrong in this run, `clickcast report-bug SIDECAR` writes a report."
            .into(),
        repo: repository().unwrap_or_default().into(),
        issues_url,
        new_issue_url,
        template: FeedbackTemplate {
            problem: "What you ran, what you expected, and what happened.".into(),
            resolution_plan: "What would have made it work.".into(),
        },
    }
}
