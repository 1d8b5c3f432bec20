//! The baselines of `check`: what each step of a scenario showed, as text and as pictures. `docs/check.md` has the rules.

mod compare;
mod events;
mod format;
mod learn;
mod lines;
mod order;
mod pattern;
mod pictures;
mod report;
mod volatile;

use clickcast_model::outline::Outline;

use self::pattern::Pattern;
pub use self::{
    compare::{Comparison, compare, pair_steps},
    events::PageEvents,
    learn::{Disagreement, disagreement, learn, record},
    lines::{Cover, Lines},
    pictures::{PictureSet, PixelChange, Shot},
    report::{MAX_REGIONS, Report, pixels_left_out},
    volatile::Site,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Baseline {
    pub steps: Vec<StepEntries>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepEntries {
    pub title: String,
    /// A person's notes, which an update keeps.
    comments: Vec<String>,
    entries: Vec<Entry>,
}

/// One line of a baseline.
#[derive(Debug, Clone, PartialEq)]
struct Entry {
    kind: Kind,
    pattern: Pattern,
    rule: Rule,
}

/// The word that begins a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Kind {
    /// Another page, all of whose lines follow.
    Page,
    /// Another address of the same page.
    Url,
    #[strum(serialize = "-")]
    Removed,
    #[strum(serialize = "+")]
    Added,
    Brief,
    Dialog,
    Download,
    Tab,
    Skipped,
    Request,
    Error,
    Exception,
    Shift,
    Flicker,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rule {
    Exact,
    AnyOrder,
    /// Directly below the line above, wherever that is.
    Follows,
    Optional,
}

/// One run of a scenario, with its secrets redacted.
pub struct Observation {
    pub site: Site,
    /// The titles of all its steps, also of those after one that failed.
    pub titles: Vec<String>,
    /// The page after each step that ran. `None` if a dialog was open over it.
    pub outlines: Vec<Option<Outline>>,
    pub events: PageEvents,
}

impl Kind {
    /// Whether it is news only when it is new. One that has gone was mended.
    fn is_fault(self) -> bool {
        matches!(self, Self::Request | Self::Error | Self::Exception | Self::Shift | Self::Flicker)
    }

    /// Whether it says what the page holds, and not what happened meanwhile.
    fn is_content(self) -> bool {
        matches!(self, Self::Page | Self::Url | Self::Removed | Self::Added)
    }
}

impl Entry {
    fn new(kind: Kind, text: &str) -> Self {
        Self { kind, pattern: Pattern::new(text), rule: Rule::Exact }
    }

    fn text(&self) -> &str {
        self.pattern.as_str()
    }
}

impl Baseline {
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.steps.iter().flat_map(|step| &step.entries)
    }
}
