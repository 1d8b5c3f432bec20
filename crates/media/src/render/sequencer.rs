//! Plays step segments into the compositor, and adds what was never recorded: cursor travel, zooms and holds.

use clickcast_model::{
    Result,
    geometry::{Point, Rect},
    settings::ReelSettings,
    timeline::{Gesture, OptionList, ReelHints},
};

use super::{
    ReelPlan,
    camera::{Camera, ZoomPlan},
    captions::StepCards,
    compositor::Compositor,
    counts::RunCounts,
    layout::Layout,
    overlays::Overlays,
    reel::Rendered,
    scene::Scene,
    schedule::{Cue, CueKind, Timing, schedule},
    segment::{StepSegment, Touch},
    title_cards::TitleCards,
    view::{View, between, distance, ease},
};
use crate::{
    encode::{Encoder, Note},
    overlay::{
        Sprite,
        keys::key_caps,
        option_list::option_point,
        placement::{KEY_SPOTS, KeepClear},
    },
    picture::release_freed_memory,
    store::Recording,
};

/// How long a click is seen on the control, before the page may react.
const PRESS_SECONDS: f64 = 0.12;
/// The cursor's speed in a drag, in CSS pixels a second.
const DRAG_SPEED: f64 = 700.0;
/// A longer move of a drag, in CSS pixels, was recorded as one jump, and the cursor travels it.
const MAX_DRAG_MOVE: f64 = 100.0;
const ZOOM_IN_SECONDS: f64 = 0.65;
const PULL_BACK_SECONDS: f64 = 0.5;
/// A pause for the viewer to take in a ring, a key, typed text or the end of a zoom.
const BEAT_SECONDS: f64 = 0.3;
const FADE_SECONDS: f64 = 0.25;
const TITLE_SECONDS: f64 = 1.5;
const SUMMARY_SECONDS: f64 = 2.5;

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
    layout: Layout,
    timing: Timing,
    compositor: Compositor,
    overlays: Overlays,
    step_cards: StepCards,
    title_cards: TitleCards,
    counts: RunCounts,
    step: usize,
    /// The recorded frame on show.
    frame: Option<usize>,
    /// The page's controls as the last step left them.
    controls: Vec<[u32; 4]>,
    /// Ticks of dragging that are owed, when the moves are too small to fill one each.
    drag_ticks: f64,
    camera: Camera,
    view: View,
    glide: Option<Glide>,
}

impl Sequencer {
    pub fn new(recording: Recording, plan: ReelPlan, encoder: Box<dyn Encoder>) -> Result<Self> {
        let layout = Layout::new(recording.meta(), &plan.settings);
        let (title_cards, settings) = (TitleCards::new(&plan, layout), plan.settings);
        Ok(Self {
            compositor: Compositor::new(Scene::new(&recording, layout, &settings)?, encoder),
            overlays: Overlays::new(layout, &settings),
            step_cards: StepCards::new(settings.clone(), layout, plan.steps),
            title_cards,
            counts: RunCounts::default(),
            timing: Timing { rate: settings.fps.into(), max_idle: settings.max_idle },
            camera: Camera::new(settings.zoom),
            view: View::whole(recording.meta().viewport),
            recording,
            settings,
            layout,
            step: 0,
            frame: None,
            controls: Vec::new(),
            drag_ticks: 0.0,
            glide: None,
        })
    }

    pub fn play(&mut self, segment: &StepSegment, first_paint: f64) -> Result<()> {
        self.counts.add(segment);
        if segment.is_hidden() {
            self.step_cards.skip_step();
            (self.view, self.frame) =
                (View::whole(self.recording.meta().viewport), self.recording.frame_at(segment.end));
        } else {
            self.show_step(segment, first_paint)?;
        }
        self.controls.clone_from(&segment.hints.controls);
        release_freed_memory();
        Ok(())
    }

    fn show_step(&mut self, segment: &StepSegment, first_paint: f64) -> Result<()> {
        let shot = self.camera.plan(&self.recording, segment, self.view)?;
        let mut clear = self.keep_clear(segment, shot);
        self.overlays.cards = self.step_cards.of(segment, &mut clear);
        self.step = segment.label.as_ref().map_or(self.step, |label| label.number - 1);
        let usual = self.timing;
        let timing = Timing { rate: usual.rate / segment.hints.speed.unwrap_or(1.0), ..usual };
        let mut cues = schedule(&self.recording, segment, first_paint, timing)?;
        let is_action = |cue: &Cue| matches!(cue.kind, CueKind::Touch(_) | CueKind::Typing | CueKind::Key(_));
        if let Some(title) = self.begin(&segment.hints)? {
            // The first page loads behind the card. A step with no hold was meant to be watched.
            if segment.went_well() && segment.hold > 0.0 && !cues.iter().any(is_action) {
                cues.retain(|cue| cue.kind != CueKind::Footage);
            }
            self.frame = cues.first().and_then(|cue| cue.frame);
            self.open_with(title)?;
        }
        let began = self.compositor.ticks_shown();
        self.timing = timing;
        let (acting, reacting) = cues.split_at(cues.iter().rposition(is_action).map_or(0, |last| last + 1));
        if shot.close != self.view && !acting.iter().any(|cue| matches!(cue.kind, CueKind::Touch(_))) {
            self.start_glide(shot.close, PULL_BACK_SECONDS);
            self.finish_glide()?;
        }
        acting.iter().try_for_each(|cue| self.cue(cue, segment, shot, &mut clear))?;
        if let Some((list, area)) = segment.hints.list.as_ref().zip(segment.list_area(self.recording.meta().viewport)) {
            self.open_list(list, area)?;
        }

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
        (self.overlays.keys, self.overlays.list, self.timing) = (None, None, usual);
        self.step_cards.add_cue(segment, began, self.compositor.ticks_shown());
        Ok(())
    }

    /// Before the first picture, draws the window and gives the title card, if the reel has one.
    fn begin(&mut self, hints: &ReelHints) -> Result<Option<Sprite>> {
        if self.compositor.ticks_shown() > 0 {
            return Ok(None);
        }
        self.compositor.scene.draw_window(self.title_cards.choose_name(hints));
        self.title_cards.first()
    }

    pub fn finish(mut self) -> Result<Rendered> {
        // With every step hidden, the reel is the page as they left it.
        if self.compositor.ticks_shown() == 0 {
            self.begin(&ReelHints::default())?;
            self.pause(self.settings.dwell)?;
        }
        if !self.view.is_whole() {
            self.start_glide(View::whole(self.recording.meta().viewport), PULL_BACK_SECONDS);
            self.finish_glide()?;
            self.pause(2.0 * BEAT_SECONDS)?;
        }
        if let Some(card) = self.title_cards.last(&self.counts.summary())? {
            self.animate(FADE_SECONDS, |overlays, way| overlays.slide = Some((card.clone(), way)))?;
            self.pause(SUMMARY_SECONDS)?;
        }
        let (frame_count, vtt) = (self.compositor.ticks_shown(), self.step_cards.to_vtt());
        Ok(Rendered { encoder: self.compositor.finish()?, frame_count, vtt })
    }

    fn open_with(&mut self, title: Sprite) -> Result<()> {
        self.overlays.slide = Some((title.clone(), 1.0));
        self.pause(TITLE_SECONDS)?;
        self.animate(FADE_SECONDS, |overlays, way| overlays.slide = (way < 1.0).then(|| (title.clone(), 1.0 - way)))
    }

    fn cue(&mut self, cue: &Cue, segment: &StepSegment, shot: ZoomPlan, clear: &mut KeepClear) -> Result<()> {
        let ReelSettings { overlays, highlight_target, show_keys, .. } = self.settings;
        let zooms = !(shot.close.is_whole() && self.view.is_whole()) || self.settings.zoom.is_some();
        self.frame = cue.frame;
        self.overlays.pointer_hidden |= cue.kind == CueKind::Typing;
        match cue.kind {
            CueKind::Footage | CueKind::Typing => self.show(1)?,
            CueKind::Hold(ticks) => self.show(ticks)?,
            CueKind::Touch(touch) if overlays || highlight_target || zooms => {
                // The pointer often arrives, and then clicks. One ring is enough for both.
                let only_arriving = touch.gesture == Gesture::Move && segment.touches.last() != Some(&touch);
                self.touch(Touch { target: touch.target.filter(|_| !only_arriving), ..touch }, shot.close)?;
            }
            CueKind::Touch(touch) => self.overlays.pointer = Some(touch.at),
            CueKind::Key(index) if show_keys => {
                let caps = key_caps(self.layout.page_surface(), &segment.keys[index].chord);
                self.overlays.keys = Some(clear.place(&caps, KEY_SPOTS));
                self.pause(BEAT_SECONDS)?;
            }
            CueKind::Key(_) => {}
        }
        Ok(())
    }

    fn keep_clear(&self, segment: &StepSegment, shot: ZoomPlan) -> KeepClear {
        let mut clear = KeepClear::new(self.layout.page_surface());
        for (view, controls) in [(shot.close, &self.controls), (shot.wide, &segment.hints.controls)] {
            controls.iter().for_each(|&control| clear.other_control(view.area(control.into())));
        }
        segment.list_area(self.recording.meta().viewport).into_iter().for_each(|it| clear.control(shot.close.area(it)));
        for view in [shot.close, shot.wide] {
            segment.texts.iter().filter_map(|text| text.area).for_each(|area| clear.text(view.area(area)));
            segment.touches.iter().filter_map(|touch| touch.target).for_each(|target| clear.control(view.area(target)));
            segment.touches.iter().for_each(|touch| clear.pointer(view.point(touch.at)));
        }
        clear
    }

    /// Opens a select's list. If the step chose an option, the cursor goes and clicks it.
    fn open_list(&mut self, list: &OptionList, area: Rect) -> Result<()> {
        if !self.settings.overlays {
            return Ok(());
        }
        let Some(chosen) = list.chosen else {
            self.overlays.list = Some((list.clone(), area));
            return Ok(());
        };
        self.press()?;
        self.overlays.list = Some((list.clone(), area));
        self.pause(BEAT_SECONDS)?;
        self.travel(option_point(area, chosen), false)?;
        self.pause(BEAT_SECONDS)?;
        self.press()?;
        self.overlays.list = None;
        Ok(())
    }

    fn press(&mut self) -> Result<()> {
        self.overlays.add_ripple();
        self.pause(PRESS_SECONDS)
    }

    fn touch(&mut self, Touch { gesture, at, target, .. }: Touch, view: View) -> Result<()> {
        self.overlays.pointer_hidden = false;
        let dragging = matches!(gesture, Gesture::Drag | Gesture::Drop);
        if view != self.view {
            self.start_glide(view, ZOOM_IN_SECONDS + 0.2 * self.view.distance(view).min(1.5));
        }
        self.travel(at, dragging)?;
        self.finish_glide()?;

        let ringed = target.filter(|_| self.settings.highlight_target && !dragging);
        if let Some(target) = ringed {
            self.animate(FADE_SECONDS, |overlays, way| overlays.ring = Some((target, way)))?;
            self.pause(BEAT_SECONDS)?;
        }
        let presses = match gesture {
            Gesture::Move | Gesture::Drag => 0,
            Gesture::Click | Gesture::Grab | Gesture::Drop => 1,
            Gesture::DoubleClick => 2,
        };
        (0..presses).try_for_each(|_| self.press())?;
        // The ring goes before the page reacts, since the control may not stay where it is.
        if let Some(target) = ringed {
            self.animate(PRESS_SECONDS, |overlays, way| overlays.ring = (way < 1.0).then_some((target, 1.0 - way)))?;
        }
        Ok(())
    }

    fn travel(&mut self, to: Point, dragging: bool) -> Result<()> {
        let viewport = self.recording.meta().viewport;
        let entrance = Point { x: f64::from(viewport.width) * 0.5, y: f64::from(viewport.height) * 0.6 };
        let from = self.overlays.pointer.unwrap_or(entrance);
        let distance = distance(from, to);
        let count = if let Some(glide) = &self.glide {
            // Move the cursor in step with the camera, so that it stays in view.
            glide.ticks
        } else if dragging {
            self.drag_ticks += (distance / DRAG_SPEED).min(1.0) * self.timing.rate;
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
            let way = match dragging {
                true if distance <= MAX_DRAG_MOVE => 1.0,
                true => time,
                false => ease(time),
            };
            self.overlays.pointer = Some(between(from, to, way));
            self.show(1)?;
        }
        self.overlays.pointer = Some(to);
        Ok(())
    }

    fn start_glide(&mut self, to: View, seconds: f64) {
        self.glide = Some(Glide { from: self.view, to, done: 0, ticks: self.ticks(seconds) });
    }

    fn finish_glide(&mut self) -> Result<()> {
        self.show(self.glide.as_ref().map_or(0, |glide| glide.ticks - glide.done))
    }

    /// Calls `change` before each tick with the eased share of the way, which ends at 1.
    fn animate(&mut self, seconds: f64, change: impl Fn(&mut Overlays, f64)) -> Result<()> {
        let count = self.ticks(seconds);
        (1..=count).try_for_each(|tick| {
            change(&mut self.overlays, ease(f64::from(tick) / f64::from(count)));
            self.show(1)
        })
    }

    fn pause(&mut self, seconds: f64) -> Result<()> {
        self.show(self.ticks(seconds))
    }

    fn ticks(&self, seconds: f64) -> u32 {
        self.timing.ticks(seconds).max(1)
    }

    fn show(&mut self, mut remaining: u32) -> Result<()> {
        while remaining > 0 {
            let ticks = if !self.overlays.has_ripples() && self.glide.is_none() { remaining } else { 1 };
            if let Some(glide) = &mut self.glide {
                glide.done += 1;
                self.view = glide.from.towards(glide.to, ease(f64::from(glide.done) / f64::from(glide.ticks)));
            }
            self.glide.take_if(|glide| glide.done == glide.ticks);
            let passing =
                self.glide.is_some() || self.overlays.slide.as_ref().is_some_and(|(_, opacity)| *opacity < 1.0);
            let note = Note { step: self.step, cursor: self.overlays.pointer.map(|at| self.view.point(at)), passing };
            self.compositor.show(self.frame, self.view, self.overlays.sprites(self.view), ticks, note)?;
            self.overlays.age_ripples();
            remaining -= ticks;
        }
        Ok(())
    }
}
