//! Each step's caption, progress bar and actions panel, and the captions as WebVTT.

use clickcast_model::{
    settings::{Captions, ReelSettings},
    step::Status,
};

use super::{layout::Layout, segment::StepSegment};
use crate::overlay::{
    Sprite,
    cards::{self, Label},
    placement::{CAPTION_SPOTS, KeepClear, PANEL_SPOTS},
};

const PANEL_HISTORY: usize = 6;

pub struct StepCards {
    settings: ReelSettings,
    layout: Layout,
    /// How many steps the reel means to show. 0 if that is not known.
    steps: usize,
    history: Vec<Label>,
    hidden_steps: usize,
    /// Each caption, and the ticks at which it came and went.
    cues: Vec<(String, u64, u64)>,
}

impl StepCards {
    pub fn new(settings: ReelSettings, layout: Layout, steps: usize) -> Self {
        Self { settings, layout, steps, history: Vec::new(), hidden_steps: 0, cues: Vec::new() }
    }

    pub fn skip_step(&mut self) {
        self.hidden_steps += 1;
    }

    fn label(&self, segment: &StepSegment) -> Option<Label> {
        let mut label = segment.label.clone()?;
        label.number = label.number.saturating_sub(self.hidden_steps).max(1);
        // A step that went wrong keeps the caption that says exactly what it tried.
        let is_plain = self.settings.captions != Captions::Numbered && label.status != Status::Failed;
        // That an optional step did nothing is no news to a viewer.
        if is_plain {
            label.status = Status::Ok;
        }
        if let Some(plain) = segment.hints.caption.as_ref().filter(|_| is_plain) {
            label.caption.clone_from(plain);
        }
        Some(label)
    }

    /// The cards of the next step, placed in the reel.
    pub fn of(&mut self, segment: &StepSegment, clear: &mut KeepClear) -> Vec<Sprite> {
        let Some(label) = self.label(segment) else { return Vec::new() };
        let ReelSettings { overlays, captions, panel, .. } = self.settings;
        let (layout, is_numbered) = (self.layout, captions == Captions::Numbered);
        let mut sprites = Vec::new();
        if overlays && is_numbered && self.steps > 0 {
            sprites.push(cards::progress_bar(layout.surface(), &label, self.steps));
        }
        if overlays && captions != Captions::Off && (!label.caption.trim().is_empty() || label.status == Status::Failed)
        {
            let caption = cards::step_caption(layout.page_surface(), &label, is_numbered.then_some(self.steps));
            sprites.push(match layout.window {
                Some(_) => below_window(&caption, layout),
                None => clear.place(&caption, CAPTION_SPOTS).inside(layout.page),
            });
        }
        if panel {
            self.history.push(label);
            self.history.drain(..self.history.len().saturating_sub(PANEL_HISTORY));
            let panel = cards::panel(layout.page_surface(), &self.history);
            sprites.push(clear.place(&panel, PANEL_SPOTS).inside(layout.page));
        }
        sprites
    }

    pub fn add_cue(&mut self, segment: &StepSegment, from: u64, to: u64) {
        let words = self.label(segment).map(|label| label.caption.split_whitespace().collect::<Vec<_>>().join(" "));
        self.cues.extend(words.filter(|words| !words.is_empty()).map(|words| (words, from, to)));
    }

    pub fn to_vtt(&self) -> String {
        let time = |tick: u64| {
            let ms = tick * 1000 / u64::from(self.settings.fps);
            format!("{:02}:{:02}:{:02}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
        };
        let cues = self.cues.iter().map(|(words, from, to)| {
            let text = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            format!("\n{} --> {}\n{text}\n", time(*from), time(*to))
        });
        std::iter::once("WEBVTT\n".to_owned()).chain(cues).collect()
    }
}

/// There a caption covers nothing, unless it is too tall.
fn below_window(caption: &Sprite, Layout { size, page, .. }: Layout) -> Sprite {
    let spare = size.height as f32 - page.bottom as f32 - caption.height();
    let y = page.bottom as f32 + (spare / 2.0).min(spare).min(caption.height() / 2.0);
    caption.at((size.width as f32 - caption.width()) / 2.0, y)
}
