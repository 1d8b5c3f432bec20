//! The tools of the group `qa` that look at an object from every side.

use std::{fs::File, io::Read, path::PathBuf};

use clickcast_files::prune::ArtifactKind;
use clickcast_model::{Error, Result};
use clickcast_report::{
    evidence::{MAX_IMAGES, Moment, Region, stretch},
    orbit::{self, App, Flight, Plan, Search},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Content, Entry, Reply, Tool, blocking, entry};

const GROUP: &str = "qa";
/// How each line of an orbit script's log begins.
const LINE_START: &[u8] = b"CLICKCAST_ORBIT";

pub(super) fn entries() -> Vec<Entry> {
    vec![entry::<OrbitPlan>(GROUP, "orbit_plan"), entry::<OrbitSheet>(GROUP, "orbit_sheet")]
}

/// A camera script that shows a 3D object from every side, to run in its app while recording. target: the object's name,
/// else the selection or the scene. Defaults: 8 azimuth_steps, elevations [-30,0,30,60,89], zoom_levels [1,2.5], so 80
/// views; hold_seconds 0.6, lead_seconds 1, distance_scale 1.3. log: a file for Blender's lines.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct OrbitPlan {
    app: App,
    target: String,
    azimuth_steps: Option<usize>,
    elevations: Option<Vec<f64>>,
    zoom_levels: Option<Vec<f64>>,
    hold_seconds: Option<f64>,
    lead_seconds: Option<f64>,
    distance_scale: Option<f64>,
    log: String,
}

fn directions(app: App) -> &'static str {
    match app {
        App::Three => {
            "Give the script to evaluate. It needs the globals scene, camera and renderer, and returns at once. \
             clickcastOrbit.running is false when it is over."
        }
        App::Blender => {
            "While recording Blender's window, run the script in its text editor or with --python. \
             Give attach_log the file given as log, or Blender's output, so that each view is known by its line."
        }
        App::Roblox => {
            "While recording Studio's window, run the script in its command bar. Give attach_log its folder of logs, \
             so that each view is known by its line. The script is untested in Studio."
        }
        App::List => "Move the camera as below while recording.",
    }
}

/// The script appends to this file, which would spoil any that is no log.
fn log_path(call: &Call, given: &str) -> Result<PathBuf> {
    let path = call.agent.access.check(given)?;
    let is_named_log = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("log"));
    let mut start = Vec::new();
    File::open(&path).and_then(|file| file.take(LINE_START.len() as u64).read_to_end(&mut start)).ok();
    if !(is_named_log || start.is_empty() || start == LINE_START) {
        return Err(Error::io("append to", &path, "it exists already, and is no .log file")
            .hint("Choose a new file, or one that ends in .log."));
    }
    Ok(path)
}

impl Tool for OrbitPlan {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let usual = Plan::default();
        let plan = Plan {
            azimuth_steps: self.azimuth_steps.unwrap_or(usual.azimuth_steps),
            elevations: self.elevations.unwrap_or(usual.elevations),
            zoom_levels: self.zoom_levels.unwrap_or(usual.zoom_levels),
            hold: self.hold_seconds.unwrap_or(usual.hold),
        };
        let flight = Flight {
            plan: plan.checked()?,
            app: self.app,
            target: self.target,
            lead: self.lead_seconds.unwrap_or(1.0),
            distance_scale: self.distance_scale.unwrap_or(1.3),
            log: (!self.log.is_empty()).then(|| log_path(&call, &self.log)).transpose()?,
        };
        let script = orbit::script(&flight)?;
        // So that it can be followed before the script runs.
        if let Some(log) = flight.log.as_ref().filter(|log| !log.is_file()) {
            File::create_new(log).map_err(|cause| Error::io("create", log, cause))?;
        }
        let (plan, count) = (&flight.plan, flight.plan.count());
        let opening = format!(
            "{count} views in {:.0} s, and the time that the app takes to draw them.\n{}\nThen call orbit_sheet with plan=\"{plan}\".",
            flight.lead + plan.hold * (count as f64 + 2.5),
            directions(flight.app)
        );
        Ok(Reply::new(vec![Content::Text { text: opening }, Content::Text { text: script }]))
    }
}

/// Find each view of an orbit in a recording: labelled sheets and times. source: an id or a video; else this session.
/// plan: orbit_plan's code, needed if the script's lines were not recorded. from, to: seconds or marks. roi: the
/// viewport, as x,y,w,h. out: a folder for the sheets.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct OrbitSheet {
    source: String,
    plan: String,
    from: Option<Moment>,
    to: Option<Moment>,
    roi: Option<Region>,
    max_images: Option<usize>,
    out: String,
}

impl Tool for OrbitSheet {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        if self.roi == Some(Region::Auto) {
            return Err(Error::usage("roi cannot be auto here").hint("Give the viewport as x,y,w,h."));
        }
        let plan = (!self.plan.trim().is_empty()).then(|| self.plan.parse()).transpose()?;
        let always_save = !self.out.trim().is_empty();
        let folder = if always_save { call.agent.access.check(&self.out)? } else { ArtifactKind::Orbit.new_path() };
        let (footage, cancel) = (call.footage(&self.source)?, call.cancel.clone());
        let search = Search {
            plan,
            span: stretch(&footage, self.from.as_ref(), self.to.as_ref())?,
            region: Region::crop(self.roi, footage.size())?,
            max_images: self.max_images.unwrap_or(MAX_IMAGES),
            folder,
            always_save,
        };
        blocking(move || orbit::sheets(&footage, &search, &cancel)).await.and_then(Reply::of)
    }
}
