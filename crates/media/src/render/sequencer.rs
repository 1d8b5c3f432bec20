//! Plays step segments into the compositor, and adds what was never recorded: cursor travel, zooms and holds.

use clickcast_model::{
    Result,
    geometry::{Point, Rect},
    settings::ReelSettings,
    timeline::Gesture,
};

use super::{
    ReelPlan,
    camera::{Camera, ZoomPlan},
    compositor::Compositor,
    counts::RunCounts,
    schedule::{Cue, CueKind, schedule, ticks},
    segment::{StepSegment, Touch},
    view::{View, between, distance, ease},
};
use crate::{
    encode::{Encoder, Note},
    overlay::{
        Sprite, Surface,
        cards::{self, Label},
        grid::grid,
        keys::key_caps,
        placement::{CAPTION_SPOTS, KEY_SPOTS, KeepClear, PANEL_SPOTS},
        pointer::{Cursor, ring, ripple},
        slides,
    },
    store::Recording,
};

const RIPPLE_SECONDS: f64 = 0.4;
/// How long a click is seen on the control, before the page may react.
const PRESS_SECONDS: f64 = 0.12;
/// The cursor's speed in a drag, in CSS pixels a second.
const DRAG_SPEED: f64 = 700.0;
const PANEL_HISTORY: usize = 6;
const ZOOM_IN_SECONDS: f64 = 0.65;
const PULL_BACK_SECONDS: f64 = 0.5;
/// A pause for the viewer to take in a ring, a key, typed text or the end of a zoom.
const BEAT_SECONDS: f64 = 0.3;
const FADE_SECONDS: f64 = 0.25;
const TITLE_SECONDS: f64 = 1.5;
const SUMMARY_SECONDS: f64 = 2.5;
/// The cursor's scale in a reel that zooms, where one of the usual size is hard to see.
const ZOOMED_CURSOR: f32 = 1.4;

/// A camera move under way.
struct Glide {
    from: View,
    to: View,
    done: u32,
    ticks: u32,
}

pub struct Sequencer {
    recording: Recording,
    settings: ReelSettings,
    steps: usize,
    surface: Surface,
    compositor: Compositor,
    cursor: Cursor,
    /// The caption, bar and panel of the current step.
    cards: Vec<Sprite>,
    history: Vec<Label>,
    step: usize,
    /// The recorded frame on show.
    frame: Option<usize>,
    pointer: Option<Point>,
    /// As on a desktop, typing hides the cursor until it moves, so that it is never in front of the text.
    pointer_hidden: bool,
    /// Where each ripple is, and its age in ticks.
    ripples: Vec<(Point, u32)>,
    /// Ticks of dragging that are owed, when the moves are too small to fill one each.
    drag_ticks: f64,
    camera: Option<Camera>,
    view: View,
    glide: Option<Glide>,
    /// The control that is ringed, and how strongly.
    ring: Option<(Rect, f64)>,
    keys: Option<Sprite>,
    /// The title card, until it has been shown.
    title: Option<Sprite>,
    /// A card over everything else, and its opacity.
    slide: Option<(Sprite, f64)>,
}

impl Sequencer {
    pub fn new(recording: Recording, plan: ReelPlan, encoder: Box<dyn Encoder>) -> Result<Self> {
        let ReelPlan { settings, steps, title, subtitle, .. } = plan;
        let surface = Surface::new(recording.meta().canvas(), recording.meta().scale);
        let titled = settings.title_card && !(title.is_empty() && subtitle.is_empty());
        Ok(Self {
            compositor: Compositor::new(&recording, settings.grid.map(|settings| grid(surface, settings)), encoder)?,
            cursor: Cursor::new(surface, if settings.zoom.is_some() { ZOOMED_CURSOR } else { 1.0 }),
            camera: settings.zoom.map(Camera::new),
            view: View::whole(recording.meta().viewport),
            title: titled.then(|| slides::title(surface, &title, &subtitle)),
            recording,
            settings,
            steps,
            surface,
            cards: Vec::new(),
            history: Vec::new(),
            step: 0,
            frame: None,
            pointer: None,
            pointer_hidden: false,
            ripples: Vec::new(),
            drag_ticks: 0.0,
            glide: None,
            ring: None,
            keys: None,
            slide: None,
        })
    }

    pub fn play(&mut self, segment: &StepSegment, first_paint: f64) -> Result<()> {
        let shot = match &mut self.camera {
            Some(camera) => camera.plan(&self.recording, segment, self.view)?,
            None => ZoomPlan::still(self.view),
        };
        let mut clear = self.keep_clear(segment, shot);
        if let Some(label) = &segment.label {
            self.step = label.number - 1;
            self.set_cards(&mut clear, label);
        }
        let mut cues = schedule(&self.recording, segment, first_paint, self.settings.fps)?;
        let is_action = |cue: &Cue| matches!(cue.kind, CueKind::Touch(_) | CueKind::Typing | CueKind::Key(_));
        if let Some(title) = self.title.take() {
            // The first page loads behind the card. A step with no hold was meant to be watched.
            if segment.went_well() && segment.hold > 0.0 && !cues.iter().any(is_action) {
                cues.retain(|cue| cue.kind != CueKind::Footage);
            }
            self.frame = cues.first().and_then(|cue| cue.frame);
            self.open_with(title)?;
        }
        let (acting, reacting) = cues.split_at(cues.iter().rposition(is_action).map_or(0, |last| last + 1));
        acting.iter().try_for_each(|cue| self.cue(cue, segment, shot, &mut clear))?;

        if shot.wide != self.view {
            if acting.last().is_some_and(|cue| cue.kind == CueKind::Typing) {
                self.pause(BEAT_SECONDS)?;
            }
            self.start_glide(shot.wide, PULL_BACK_SECONDS);
        }
        for cue in reacting {
            // Finish the zoom first, or a brief change could happen outside the view.
            if matches!(cue.kind, CueKind::Hold(_)) || shot.wide_by.is_some_and(|first| cue.frame >= Some(first)) {
                self.finish_glide()?;
            }
            self.cue(cue, segment, shot, &mut clear)?;
        }
        self.keys = None;
        Ok(())
    }

    pub fn finish(mut self, counts: RunCounts) -> Result<(Box<dyn Encoder>, u64)> {
        if !self.view.is_whole() {
            self.start_glide(View::whole(self.recording.meta().viewport), PULL_BACK_SECONDS);
            self.finish_glide()?;
            self.pause(2.0 * BEAT_SECONDS)?;
        }
        if self.settings.summary_card {
            let summary = slides::summary(self.surface, &counts.summary());
            self.animate(FADE_SECONDS, |this, way| this.slide = Some((summary.clone(), way)))?;
            self.pause(SUMMARY_SECONDS)?;
        }
        self.compositor.finish()
    }

    fn open_with(&mut self, title: Sprite) -> Result<()> {
        self.slide = Some((title.clone(), 1.0));
        self.pause(TITLE_SECONDS)?;
        self.animate(FADE_SECONDS, |this, way| this.slide = (way < 1.0).then(|| (title.clone(), 1.0 - way)))
    }

    fn cue(&mut self, cue: &Cue, segment: &StepSegment, shot: ZoomPlan, clear: &mut KeepClear) -> Result<()> {
        let ReelSettings { overlays, highlight_target, zoom, show_keys, .. } = self.settings;
        self.frame = cue.frame;
        self.pointer_hidden |= cue.kind == CueKind::Typing;
        match cue.kind {
            CueKind::Footage | CueKind::Typing => self.show(1)?,
            CueKind::Hold(ticks) => self.show(ticks)?,
            CueKind::Touch(touch) if overlays || highlight_target || zoom.is_some() => {
                // The pointer often arrives, and then clicks. One ring is enough for both.
                let only_arriving = touch.gesture == Gesture::Move && segment.touches.last() != Some(&touch);
                self.touch(Touch { target: touch.target.filter(|_| !only_arriving), ..touch }, shot.close)?;
            }
            CueKind::Touch(touch) => self.pointer = Some(touch.at),
            CueKind::Key(index) if show_keys => {
                self.keys = Some(clear.place(&key_caps(self.surface, &segment.keys[index].chord), KEY_SPOTS));
                self.pause(BEAT_SECONDS)?;
            }
            CueKind::Key(_) => {}
        }
        Ok(())
    }

    fn keep_clear(&self, segment: &StepSegment, shot: ZoomPlan) -> KeepClear {
        let mut clear = KeepClear::new(self.surface);
        for view in [shot.close, shot.wide] {
            segment.texts.iter().filter_map(|text| text.area).for_each(|area| clear.text(view.area(area)));
            segment.touches.iter().filter_map(|touch| touch.target).for_each(|target| clear.control(view.area(target)));
            segment.touches.iter().for_each(|touch| clear.pointer(view.point(touch.at)));
        }
        clear
    }

    fn set_cards(&mut self, clear: &mut KeepClear, label: &Label) {
        self.cards.clear();
        if self.settings.overlays {
            self.cards.extend((self.steps > 0).then(|| cards::progress_bar(self.surface, label, self.steps)));
            self.cards.push(clear.place(&cards::step_caption(self.surface, label, self.steps), CAPTION_SPOTS));
        }
        if self.settings.panel {
            self.history.push(label.clone());
            self.history.drain(..self.history.len().saturating_sub(PANEL_HISTORY));
            self.cards.push(clear.place(&cards::panel(self.surface, &self.history), PANEL_SPOTS));
        }
    }

    fn touch(&mut self, Touch { gesture, at, target, .. }: Touch, view: View) -> Result<()> {
        self.pointer_hidden = false;
        let dragging = matches!(gesture, Gesture::Drag | Gesture::Drop);
        if view != self.view {
            self.start_glide(view, ZOOM_IN_SECONDS + 0.2 * self.view.distance(view).min(1.5));
        }
        self.travel(at, dragging)?;
        self.finish_glide()?;

        let ringed = target.filter(|_| self.settings.highlight_target && !dragging);
        if let Some(target) = ringed {
            self.animate(FADE_SECONDS, |this, way| this.ring = Some((target, way)))?;
            self.pause(BEAT_SECONDS)?;
        }
        let presses = match gesture {
            Gesture::Move | Gesture::Drag => 0,
            Gesture::Click | Gesture::Grab | Gesture::Drop => 1,
            Gesture::DoubleClick => 2,
        };
        for _ in 0..presses {
            self.ripples.extend(self.settings.overlays.then_some((at, 0)));
            self.pause(PRESS_SECONDS)?;
        }
        // The ring goes before the page reacts, since the control may not stay where it is.
        if let Some(target) = ringed {
            self.animate(PRESS_SECONDS, |this, way| this.ring = (way < 1.0).then_some((target, 1.0 - way)))?;
        }
        Ok(())
    }

    fn travel(&mut self, to: Point, dragging: bool) -> Result<()> {
        let viewport = self.recording.meta().viewport;
        let entrance = Point { x: f64::from(viewport.width) * 0.5, y: f64::from(viewport.height) * 0.6 };
        let from = self.pointer.unwrap_or(entrance);
        let distance = distance(from, to);
        let count = if let Some(glide) = &self.glide {
            // Move the cursor in step with the camera, so that it stays in view.
            glide.ticks
        } else if dragging {
            self.drag_ticks += (distance / DRAG_SPEED).min(1.0) * f64::from(self.settings.fps);
            let whole = self.drag_ticks.floor();
            self.drag_ticks -= whole;
            whole as u32
        } else if distance < 2.0 {
            0
        } else {
            // Like a real mouse move, a long one takes only a little longer.
            self.ticks((0.2 + distance.sqrt() / 90.0).min(0.55))
        };
        for tick in 1..=count {
            let time = f64::from(tick) / f64::from(count);
            self.pointer = Some(between(from, to, if dragging { time } else { ease(time) }));
            self.show(1)?;
        }
        self.pointer = Some(to);
        Ok(())
    }

    fn start_glide(&mut self, to: View, seconds: f64) {
        self.glide = Some(Glide { from: self.view, to, done: 0, ticks: self.ticks(seconds) });
    }

    fn finish_glide(&mut self) -> Result<()> {
        self.show(self.glide.as_ref().map_or(0, |glide| glide.ticks - glide.done))
    }

    /// Calls `change` before each tick with the eased share of the way, which ends at 1.
    fn animate(&mut self, seconds: f64, change: impl Fn(&mut Self, f64)) -> Result<()> {
        let count = self.ticks(seconds);
        (1..=count).try_for_each(|tick| {
            change(self, ease(f64::from(tick) / f64::from(count)));
            self.show(1)
        })
    }

    fn pause(&mut self, seconds: f64) -> Result<()> {
        self.show(self.ticks(seconds))
    }

    fn ticks(&self, seconds: f64) -> u32 {
        ticks(seconds, self.settings.fps).max(1)
    }

    fn show(&mut self, mut remaining: u32) -> Result<()> {
        let life = self.ticks(RIPPLE_SECONDS);
        while remaining > 0 {
            let ticks = if self.ripples.is_empty() && self.glide.is_none() { remaining } else { 1 };
            if let Some(glide) = &mut self.glide {
                glide.done += 1;
                self.view = glide.from.towards(glide.to, ease(f64::from(glide.done) / f64::from(glide.ticks)));
            }
            self.glide.take_if(|glide| glide.done == glide.ticks);
            let passing = self.glide.is_some() || self.slide.as_ref().is_some_and(|(_, opacity)| *opacity < 1.0);
            let note = Note { step: self.step, cursor: self.pointer.map(|at| self.view.point(at)), passing };
            self.compositor.show(self.frame, self.view, self.sprites(life), ticks, note)?;
            self.ripples.iter_mut().for_each(|(_, age)| *age += 1);
            self.ripples.retain(|&(_, age)| age < life);
            remaining -= ticks;
        }
        Ok(())
    }

    /// The current overlays, bottom one first.
    fn sprites(&self, ripple_life: u32) -> Vec<Sprite> {
        let (surface, view) = (self.surface, self.view);
        let ring = self.ring.map(|(target, strength)| ring(surface, view.area(target), strength as f32));
        let ripples = self.ripples.iter();
        let ripples = ripples.map(|&(at, age)| ripple(surface, view.point(at), age as f32 / ripple_life as f32));
        let cursor = self.pointer.filter(|_| self.settings.overlays && !self.pointer_hidden);
        (ring.into_iter().chain(self.cards.iter().chain(&self.keys).cloned()).chain(ripples))
            .chain(cursor.map(|at| self.cursor.at(view.point(at))))
            .chain(self.slide.iter().map(|(slide, opacity)| slide.faded(*opacity as f32)))
            .collect()
    }
}
