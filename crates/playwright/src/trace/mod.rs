//! Reads a Playwright trace: each page's frames, the API calls, the DOM snapshots and the events.

pub mod archive;
pub mod dom;
mod format;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use clickcast_model::{
    Error, Result,
    geometry::{Point, Rect, Size},
    patterns,
    timeline::EventKind,
};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use self::{
    archive::Archive,
    format::{FrameSnapshot, HarEntry, Line, LineType, Tagged},
};
use crate::{
    attempt::access::Header,
    text::{parse_time, strip_controls},
};

patterns! {
    /// `JSON.stringify` escapes only a surrogate that lacks its pair, which serde refuses.
    LONE_SURROGATE = r"(\\\\)|\\ud[89a-f][0-9a-f]{2}";
}

#[derive(Debug, Default)]
pub struct Trace {
    pub path: PathBuf,
    pub browser: String,
    /// The request headers that were sent, each once.
    pub headers: Vec<Header>,
    /// In the order of the trace's files.
    pub snapshots: Vec<Snapshot>,
    /// In order of time, as `calls` and `events` are.
    pub pages: Vec<TracedPage>,
    pub calls: Vec<TracedCall>,
    pub events: Vec<TracedEvent>,
}

#[derive(Debug)]
pub struct TracedEvent {
    pub time: f64,
    /// None for a request that the test made itself.
    pub page: Option<String>,
    pub kind: EventKind,
}

#[derive(Debug, Default)]
pub struct TracedPage {
    pub id: String,
    pub opened: f64,
    pub closed: Option<f64>,
    pub viewport: Option<Size>,
    /// Each frame's time, and its file in the trace.
    pub frames: Vec<(f64, String)>,
    url: String,
}

/// One call of Playwright's API.
#[derive(Debug, Default)]
pub struct TracedCall {
    pub id: String,
    pub method: String,
    /// As JSON.
    pub params: String,
    pub page: Option<String>,
    pub start: f64,
    pub end: Option<f64>,
    pub failed: bool,
    /// Its element's box in that element's frame, which 1.63 and later give.
    pub area: Option<Rect>,
    /// The opening tag of its element.
    pub element: Option<String>,
    point: Option<Point>,
    input_time: Option<f64>,
}

/// One frame's DOM, before, during or after a call.
#[derive(Debug)]
pub struct Snapshot {
    pub page: String,
    pub frame: String,
    pub is_main: bool,
    pub call: String,
    /// Tells apart the snapshots of one call.
    pub phase: String,
    pub time: f64,
    /// As JSON, as `html` is.
    pub viewport: String,
    /// Playwright's tree of nodes.
    pub html: String,
}

impl Snapshot {
    /// Whether its call has found its element, and is about to act on it.
    pub fn is_before_input(&self) -> bool {
        self.phase == "action" || self.phase.starts_with("input")
    }
}

impl Trace {
    pub fn read(path: &Path) -> Result<Self> {
        let mut archive = Archive::open(path)?;
        // `test.trace` has the steps, which a reporter is given anyway.
        let has_events = |name: &&str| {
            (name.ends_with(".trace") || name.ends_with(".network")) && !name.contains('/') && *name != "test.trace"
        };
        let names: Vec<_> = archive.names().filter(has_events).map(String::from).collect();
        let mut reader = Reader { trace: Self { path: path.into(), ..Self::default() }, ..Reader::default() };
        for name in names {
            let malformed = || Error::invalid(format!("a line of {name} is not as Playwright writes it"));
            archive.each_line(&name, |line| reader.read_line(line).ok_or_else(malformed))?;
        }
        Ok(reader.finish())
    }
}

#[derive(Default)]
struct Reader {
    trace: Trace,
    calls: HashMap<String, TracedCall>,
    seen_headers: HashSet<Header>,
    viewport: Option<Size>,
    /// The wall clock less the monotonic clock, in milliseconds.
    clock_offset: f64,
}

fn json_of(raw: Option<&RawValue>) -> &str {
    raw.map_or("null", RawValue::get)
}

impl Reader {
    /// None if the line is malformed.
    fn read_line(&mut self, json: &str) -> Option<()> {
        let replace = |found: &regex::Captures| if found.get(1).is_some() { r"\\" } else { r"\ufffd" };
        let json = &*LONE_SURROGATE.replace_all(json, replace);
        // A line that a crash cut short is passed over.
        let line_type = serde_json::from_str(json).map_or(LineType::Other, |tagged: Tagged| tagged.r#type);
        if line_type == LineType::Other {
            return Some(());
        }
        let line: Line = serde_json::from_str(json).ok()?;
        let time = line.time.and_then(|time| self.epoch(time));
        match (line_type, self.calls.get_mut(&line.call_id)) {
            (LineType::ContextOptions, _) => {
                self.clock_offset = line.wall_time - line.monotonic_time;
                self.viewport = Size::deserialize(&line.options["viewport"]).ok();
                if self.trace.browser.is_empty() {
                    self.trace.browser = line.browser_name;
                }
            }
            (LineType::Before, _) => {
                let (id, method, page, params) = (line.call_id, line.method, line.page_id, json_of(line.params).into());
                let call = TracedCall { id, method, page, params, start: time?, ..TracedCall::default() };
                self.calls.insert(call.id.clone(), call);
            }
            (LineType::Input, Some(call)) => (call.point, call.area) = (line.point, line.r#box),
            (LineType::Log, Some(call)) => {
                let message = line.message.trim_start();
                if let Some(tag) = message.strip_prefix("locator resolved to ").filter(|tag| tag.starts_with('<')) {
                    call.element = Some(strip_controls(tag));
                } else if message.starts_with("performing ") {
                    call.input_time = time;
                }
            }
            (LineType::After, Some(call)) => (call.end, call.failed) = (time, line.error.is_some()),
            (LineType::ScreencastFrame, _) => {
                let page = self.page(&line.page_id?, time?);
                let painted = line.frame_swap_wall_time.filter(|wall| *wall > 0.0).map(|wall| wall / 1e3);
                let file = line.file.unwrap_or_else(|| format!("resources/{}", line.sha1));
                page.frames.push((painted.or(time)?, file));
                page.viewport.get_or_insert(Size { width: line.width as u32, height: line.height as u32 });
            }
            (LineType::FrameSnapshot, _) => self.add_snapshot(serde_json::from_str(json_of(line.snapshot)).ok()?)?,
            (LineType::Console, _) => self.add_event(time, line.page_id.clone(), line.console_event()),
            (LineType::Event, _) => {
                let params: Value = serde_json::from_str(json_of(line.params)).unwrap_or_default();
                let page = line.page_id.or(params["pageId"].as_str().map(String::from));
                match (line.method.as_str(), &page) {
                    ("page", Some(id)) => _ = self.page(id, time?),
                    ("pageClosed", Some(id)) => self.page(id, time?).closed = time,
                    _ => {}
                }
                if let Some(kind) = format::page_event(&line.method, &params) {
                    self.add_event(time, page, kind);
                }
            }
            (LineType::ResourceSnapshot, _) => {
                let entry: HarEntry = serde_json::from_str(json_of(line.snapshot)).ok()?;
                let request = entry.to_request();
                let time = parse_time(&entry.started_date_time).map(|start| start + request.duration_ms / 1e3);
                self.add_event(time, entry.pageref, EventKind::Request(request));
                let unseen =
                    entry.request.headers.into_iter().filter(|header| self.seen_headers.insert(header.clone()));
                self.trace.headers.extend(unseen);
            }
            _ => {}
        }
        Some(())
    }

    fn add_snapshot(&mut self, snapshot: FrameSnapshot) -> Option<()> {
        let time = self.epoch(snapshot.timestamp)?;
        let (page_id, url) = (snapshot.page_id, snapshot.frame_url);
        if let Some(call) = self.calls.get_mut(&snapshot.call_id) {
            call.page = Some(page_id.clone());
        }
        let page = self.page(&page_id, time);
        if snapshot.is_main_frame && url != page.url && url != "about:blank" {
            page.url.clone_from(&url);
            self.add_event(Some(time), Some(page_id.clone()), EventKind::Navigation { url });
        }
        self.trace.snapshots.push(Snapshot {
            page: page_id,
            frame: snapshot.frame_id,
            is_main: snapshot.is_main_frame,
            call: snapshot.call_id,
            phase: snapshot.phase.or(snapshot.snapshot_name).unwrap_or_default(),
            time,
            viewport: json_of(snapshot.viewport).into(),
            html: json_of(snapshot.html).into(),
        });
        Some(())
    }

    fn epoch(&self, monotonic: f64) -> Option<f64> {
        Some((monotonic + self.clock_offset) / 1e3).filter(|time| time.is_finite())
    }

    /// The page with this id, which opened at `time` if it is new.
    fn page(&mut self, id: &str, time: f64) -> &mut TracedPage {
        let pages = &mut self.trace.pages;
        let index = pages.iter().position(|page| page.id == id).unwrap_or_else(|| {
            pages.push(TracedPage { id: id.into(), opened: time, viewport: self.viewport, ..TracedPage::default() });
            pages.len() - 1
        });
        &mut pages[index]
    }

    fn add_event(&mut self, time: Option<f64>, page: Option<String>, kind: EventKind) {
        self.trace.events.extend(time.map(|time| TracedEvent { time, page, kind }));
    }

    fn finish(self) -> Trace {
        let mut trace = Trace { calls: self.calls.into_values().collect(), ..self.trace };
        trace.calls.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.id.cmp(&b.id)));
        trace.events.extend(trace.calls.iter().filter(|call| !call.failed).filter_map(|call| {
            let kind =
                EventKind::Pointer { gesture: format::gesture(&call.method)?, at: call.point?, target: call.area };
            Some(TracedEvent { time: call.input_time.unwrap_or(call.start), page: call.page.clone(), kind })
        }));
        trace.events.sort_by(|a, b| a.time.total_cmp(&b.time));
        trace.pages.sort_by(|a, b| a.opened.total_cmp(&b.opened));
        for page in &mut trace.pages {
            page.frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        trace
    }
}
