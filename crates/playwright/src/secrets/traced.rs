//! What a Playwright trace tells of secrets: what reached which field, and when and where a page showed one.

use std::collections::{HashMap, HashSet};

use clickcast_model::{
    geometry::{Rect, Size},
    redact::Redactor,
    secret::looks_like_secret,
};

use super::{
    snapshots::{Document, History},
    typed::{FieldValue, folded},
};
use crate::{
    exposures::Exposure,
    trace::{Snapshot, Trace, TracedCall, dom::Node},
};

impl TracedCall {
    /// The parameter that holds its text, if it types some.
    pub fn text_parameter(&self) -> Option<&'static str> {
        match self.method.as_str() {
            "fill" => Some("value"),
            "type" | "keyboardType" | "keyboardInsertText" => Some("text"),
            "accept" => Some("promptText"),
            _ => None,
        }
    }

    /// A label or a custom element passes text on to a field that the log does not show.
    pub fn field(&self) -> Option<Node> {
        self.element.as_deref().map(Node::from_tag).filter(Node::is_input)
    }
}

/// A page's frames at one time.
struct Moment<'a> {
    documents: Vec<(&'a Snapshot, Document)>,
    call: Option<&'a TracedCall>,
    time: f64,
}

impl Moment<'_> {
    fn main(&self) -> Option<&(&Snapshot, Document)> {
        self.documents.iter().find(|(snapshot, _)| snapshot.is_main)
    }

    fn is_after(&self) -> bool {
        self.documents.iter().any(|(snapshot, _)| snapshot.phase.starts_with("after"))
    }

    fn viewport(&self) -> Option<&str> {
        self.main().map(|(snapshot, _)| snapshot.viewport.as_str())
    }

    fn size(&self) -> Option<Size> {
        serde_json::from_str(self.viewport()?).ok()
    }

    fn hash(&self, of: impl Fn(&Document) -> u64) -> u64 {
        self.documents.iter().fold(0, |sum, (_, document)| sum.wrapping_add(of(document)))
    }

    /// Whether no field can have moved since `before`.
    fn has_layout_of(&self, before: &Moment) -> bool {
        let is_typing = self.call.is_some_and(|call| call.text_parameter().is_some());
        let hash = |document: &Document| if is_typing { document.structure } else { document.layout };
        // The compositor scrolls before the DOM knows of it.
        let may_scroll = self.call.is_some_and(|call| call.method == "mouseWheel") && self.is_after();
        !may_scroll && self.hash(hash) == before.hash(hash) && self.viewport() == before.viewport()
    }

    /// Where the call's element is on the page, if it is in `frame`.
    fn target_area(&self, frame: &Snapshot) -> Option<Rect> {
        let area = self.call?.area?;
        if frame.is_main {
            return Some(area);
        }
        let owner = self.main()?.1.frames.get(&frame.frame)?;
        Some(Rect { x: owner.x + area.x, y: owner.y + area.y, ..area })
    }
}

/// The snapshots of each page, read.
pub struct Pages<'a>(HashMap<&'a str, Vec<Moment<'a>>>);

impl<'a> Pages<'a> {
    /// None if the trace has no snapshots, or one that cannot be read.
    pub fn read(trace: &'a Trace) -> Option<Self> {
        let calls: HashMap<_, _> = trace.calls.iter().map(|call| (&call.id, call)).collect();
        let (mut histories, mut pages) = (HashMap::<_, History>::new(), HashMap::<_, Vec<Moment>>::new());
        let mut positions = HashMap::new();
        for snapshot in &trace.snapshots {
            let document = histories.entry(&snapshot.frame).or_default().read(&snapshot.html)?;
            let moments = pages.entry(snapshot.page.as_str()).or_default();
            let position = *positions.entry((&snapshot.page, &snapshot.call, &snapshot.phase)).or_insert(moments.len());
            if position == moments.len() {
                let call = calls.get(&snapshot.call).copied();
                moments.push(Moment { documents: Vec::new(), call, time: snapshot.time });
            }
            moments[position].documents.push((snapshot, document));
        }
        // A field stays secret after a "show password" button changes its type.
        let mut were_secret = HashSet::new();
        for (snapshot, document) in pages.values_mut().flatten().flat_map(|moment| &mut moment.documents) {
            for field in &mut document.fields {
                let key = (&snapshot.frame, field.key.clone());
                if field.is_secret {
                    were_secret.insert(key);
                } else if field.value.is_empty() {
                    // This may be another document's field by now.
                    were_secret.remove(&key);
                } else {
                    field.is_secret = were_secret.contains(&key);
                }
            }
        }
        (!pages.is_empty()).then_some(Self(pages))
    }

    /// Each value that a field took.
    pub fn values(&self) -> Vec<FieldValue> {
        let (mut values, mut latest) = (Vec::new(), HashMap::new());
        for (snapshot, document) in self.0.values().flatten().flat_map(|moment| &moment.documents) {
            let fields = document.fields.iter();
            let fields = fields.map(|field| (field.key.as_str(), &field.value, field.is_secret, field.is_target));
            for (key, value, secret, is_target) in fields.chain([("", &document.code, true, false)]) {
                let is_new = latest.insert((&snapshot.frame, key), (value, secret)) != Some((value, secret));
                if (is_new || is_target) && !value.is_empty() {
                    values.push(FieldValue { at: snapshot.time, value: value.clone(), secret });
                }
            }
        }
        values
    }

    /// When each page showed a secret field's value, one of `secrets`, or text that `redactor` would replace.
    pub fn exposures(&self, secrets: &[String], redactor: &Redactor) -> Vec<Exposure> {
        let secrets: HashSet<_> = secrets.iter().map(|secret| folded(secret)).collect();
        let mut checked = HashMap::new();
        let mut holds_secret = |text: &str| match checked.get(text) {
            Some(&holds) => holds,
            None => *checked.entry(text.to_owned()).or_insert(redactor.text(text) != text),
        };
        let mut exposures = Vec::new();
        for (page, moments) in &self.0 {
            let mut follower = Follower::default();
            for moment in moments {
                let mut shown = HashMap::new();
                for (snapshot, document) in &moment.documents {
                    for field in document.fields.iter().filter(|field| field.is_legible && !field.value.is_empty()) {
                        let is_known = secrets.contains(&folded(&field.value)) || looks_like_secret(&field.value);
                        if field.is_secret || is_known || holds_secret(&field.value) {
                            shown.insert((snapshot.frame.as_str(), field.key.as_str()), field.value.as_str());
                        }
                    }
                    if holds_secret(&document.text) {
                        shown.insert((snapshot.frame.as_str(), ""), "");
                    }
                }
                follower.advance(moment, shown);
            }
            let all = follower.ended.into_iter().chain(follower.open.into_values());
            exposures.extend(all.map(|exposure| Exposure { page: Some((*page).into()), ..exposure }));
        }
        exposures
    }
}

/// A frame's id, and a field's key or nothing for the frame's text.
type Key<'a> = (&'a str, &'a str);

/// Follows what one page shows from moment to moment.
#[derive(Default)]
struct Follower<'a> {
    previous: Option<&'a Moment<'a>>,
    /// The fields whose box was measured, and cannot have moved since.
    areas: HashMap<Key<'a>, Rect>,
    /// What each field showed at the previous moment.
    shown: HashMap<Key<'a>, &'a str>,
    open: HashMap<Key<'a>, Exposure>,
    ended: Vec<Exposure>,
}

impl<'a> Follower<'a> {
    fn advance(&mut self, moment: &'a Moment<'a>, shown: HashMap<Key<'a>, &'a str>) {
        let previous = self.previous.replace(moment);
        let since = previous.map_or(0.0, |previous| previous.time);
        let areas_before = self.areas.clone();
        if !previous.is_some_and(|previous| moment.has_layout_of(previous)) {
            self.areas.clear();
        }
        for key in shown.keys() {
            let (area, viewport) = (areas_before.get(key).copied(), previous.and_then(Moment::size));
            self.open.entry(*key).or_insert(Exposure { area, viewport, ..Exposure::from(since) });
        }
        for (snapshot, document) in &moment.documents {
            let targets: Vec<_> = document.fields.iter().filter(|field| field.is_target).collect();
            // The box was measured just before the input, and the page may have scrolled by the snapshot after it.
            if let ([target], Some(area)) = (targets.as_slice(), moment.target_area(snapshot))
                && snapshot.is_before_input()
            {
                self.areas.insert((&snapshot.frame, &target.key), area);
            }
        }
        for (key, mut exposure) in std::mem::take(&mut self.open) {
            let area = self.areas.get(&key).copied();
            // A snapshot of the main frame fails while it navigates, which does not show that the secret has gone.
            let is_gone = !shown.contains_key(&key) && moment.main().is_some();
            if is_gone || (area.is_some() && area != exposure.area) {
                self.ended.push(Exposure { until: Some(moment.time), ..exposure });
                exposure = Exposure { area, viewport: moment.size(), ..Exposure::from(moment.time) };
            }
            if area.is_some() && exposure.fixed_until >= since {
                exposure.fixed_until = moment.time;
            }
            if shown.get(&key) != self.shown.get(&key) {
                exposure.changed_at = moment.time;
            }
            if !is_gone {
                self.open.insert(key, exposure);
            }
        }
        self.shown = shown;
    }
}

/// For a trace without snapshots: from each call that typed into a legible secret field, until the next navigation.
pub fn exposures_by_calls(trace: &Trace) -> Vec<Exposure> {
    let shows_secret =
        |field: Node| !field.draws_dots() && (field.is_secret([]) || field.attribute("maxlength") == "1");
    let typing = trace.calls.iter().filter(|call| call.text_parameter().is_some());
    let exposure = |call: &TracedCall| {
        let later = || trace.calls.iter().filter(|later| later.start > call.start);
        let until = later().find(|later| later.method == "goto").and_then(|goto| goto.end);
        Exposure { until, ..Exposure::from(call.start) }
    };
    typing.filter(|call| call.field().is_some_and(shows_secret)).map(exposure).collect()
}
