//! What the in-page script reports by itself: text that comes and goes, and layout shifts.

use std::time::Duration;

use clickcast_model::{
    action::Permission,
    geometry::Rect,
    timeline::{BlockReason, EventKind},
};
use serde::Deserialize;

use super::{PageTracker, causes::Initiator, cut};
use crate::stepped_time::Purpose;

/// More lines than this at once are a new screen, which is told in one event.
const SEPARATE_LINES: usize = 6;
const SCREEN_CHARACTERS: usize = 300;

#[derive(Deserialize)]
struct Report {
    at: f64,
    /// Boxes from inside a frame are in that frame's coordinates, and are left out.
    top: bool,
    #[serde(flatten)]
    news: News,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum News {
    Text {
        shown: Vec<Shown>,
        gone: Vec<Gone>,
    },
    SocketBlocked {
        url: String,
    },
    Abandoned {
        name: String,
    },
    Seen {
        text: String,
    },
    Secret {
        text: String,
    },
    Masked {
        selector: String,
    },
    Repaint {
        has_media: bool,
    },
    NeedsCovers,
    NeedsTime {
        ms: f64,
    },
    Invalid {
        field: String,
        message: String,
    },
    Copied {
        text: String,
        types: Vec<String>,
    },
    PermissionAsked {
        permission: Permission,
    },
    LayoutShift {
        score: f64,
        element: String,
        dx: f64,
        dy: f64,
        area: Option<Rect>,
        routine: bool,
        initiator: Option<Initiator>,
    },
    Thrown {
        initiator: Option<Initiator>,
    },
}

#[derive(Deserialize)]
struct Shown {
    text: String,
    area: Option<Rect>,
}

#[derive(Deserialize)]
struct Gone {
    text: String,
    duration_ms: Option<f64>,
    routine: bool,
    initiator: Option<Initiator>,
}

fn screen<'a>(lines: impl ExactSizeIterator<Item = &'a str>) -> String {
    let (total, mut length) = (lines.len(), 0);
    let fits = |line: &&str| {
        length += line.len();
        length - line.len() < SCREEN_CHARACTERS
    };
    let told: Vec<_> = lines.take_while(fits).collect();
    match total - told.len() {
        0 => told.join(" | "),
        more => format!("{} | and {more} more lines", told.join(" | ")),
    }
}

impl PageTracker {
    pub fn page_reported(&self, json: &str) {
        let Ok(Report { at, top, news }) = serde_json::from_str(json) else { return };
        let emit = |kind| self.emit_at(self.clock.at(at), kind);
        let emit_caused = |kind, initiator| self.emit_caused(self.clock.at(at), kind, initiator);
        match news {
            News::Text { .. } | News::LayoutShift { .. }
                if self.read(|state| state.restyled.contains(&self.clock.at(at))) => {}
            News::Invalid { field, message } => emit(EventKind::Invalid { field: cut(field), message: cut(message) }),
            News::Copied { text, types } => emit(EventKind::Copied { text: cut(text), types }),
            News::PermissionAsked { permission } => emit(EventKind::PermissionAsked { permission }),
            News::Seen { text } => self.seen.lock().add(self.clock.at(at), &text),
            News::Secret { text } => self.secret_value(text),
            News::Masked { selector } => self.covers.lock().selector_matched(&selector),
            News::Repaint { has_media } => self.update(|state| {
                state.repaints += 1;
                state.tab_in_use().and_then(|tab| state.tab_mut(&tab).map(|tab| tab.has_media |= has_media));
            }),
            News::NeedsCovers => self.covers.lock().applied_to = None,
            News::NeedsTime { ms } => {
                if let (Some(time), Ok(wait)) = (self.clock.stepped(), Duration::try_from_secs_f64(ms / 1000.0)) {
                    time.ask_for(wait, Purpose::Page);
                }
            }
            News::Abandoned { name } => {
                self.leave_unchecked(format!("the page was left before {} had its answer", cut(name)));
            }
            News::SocketBlocked { url } => self.blocked("WS", &url, BlockReason::MayChangeData),
            News::Thrown { initiator } => self.note_thrown(initiator),
            News::LayoutShift { score, element, dx, dy, area, routine, initiator } => {
                let area = area.filter(|_| top);
                emit_caused(EventKind::LayoutShift { score, element, dx, dy, area, routine, cause: None }, initiator);
            }
            News::Text { mut shown, mut gone } => {
                if gone.len() > SEPARATE_LINES {
                    let text = screen(gone.iter().map(|line| line.text.as_str()));
                    gone = vec![Gone { text, duration_ms: None, routine: true, initiator: None }];
                }
                if shown.len() > SEPARATE_LINES {
                    shown = vec![Shown { text: screen(shown.iter().map(|line| line.text.as_str())), area: None }];
                }
                for Gone { text, duration_ms, routine, initiator } in gone {
                    emit_caused(EventKind::TextGone { text, duration_ms, routine, cause: None }, initiator);
                }
                for Shown { text, area } in shown {
                    emit(EventKind::TextShown { text, area: area.filter(|_| top), duration_ms: None, cause: None });
                }
            }
        }
    }
}
