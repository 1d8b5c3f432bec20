//! What changed between a before and an after, as one page for people. `compare`, `diff` and `check` write it.

use clickcast_media::{Picture, compare::panels::Panels};
use clickcast_model::{Result, evidence::PixelBox, geometry::Size};
use maud::{Markup, PreEscaped, html};

use crate::html::{document, image_source};

const STYLE: &str = include_str!("change_report.css");
/// Pixels between a changed region and its box.
const BOX_MARGIN: u32 = 7;

/// All its texts are plain, and are escaped here.
#[derive(Default)]
pub struct ChangeReport {
    pub title: String,
    /// Named values, such as the two sources.
    pub facts: Vec<(&'static str, String)>,
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
    pub sections: Vec<Section>,
    /// They come last, and are closed at first.
    pub appendices: Vec<Appendix>,
}

/// One step or moment that changed.
#[derive(Default)]
pub struct Section {
    pub title: String,
    pub summary: String,
    /// The words of a link, and the name of a file beside the page.
    pub link: Option<(&'static str, String)>,
    pub text: Vec<TextChange>,
    pub pictures: Option<Pictures>,
}

pub enum TextChange {
    Added(String),
    Removed(String),
}

pub struct Appendix {
    pub title: String,
    pub lines: Vec<String>,
}

/// A section's pictures, encoded so that a report of many steps stays small in memory.
pub struct Pictures {
    frames: [Vec<u8>; 2],
    sizes: [Size; 2],
    regions: Vec<PixelBox>,
    left_out: Vec<PixelBox>,
    /// The row below the frames, with captions.
    details: Vec<(&'static str, Vec<u8>)>,
}

impl Pictures {
    /// `frames` are the whole of before and after, as PNG, WebP or JPEG. `left_out` is what was not compared.
    pub fn new(panels: &Panels, frames: [Vec<u8>; 2], left_out: Vec<PixelBox>) -> Result<Self> {
        let sizes = panels.frames.each_ref().map(Picture::size);
        let details: Vec<_> = if sizes[0] != sizes[1] {
            Vec::new()
        } else if let Some(close_ups) = panels.close_ups()? {
            ["Before, close up", "After, close up", "Changed pixels"].into_iter().zip(close_ups).collect()
        } else {
            vec![("Changed pixels", panels.highlighted())]
        };
        let details = details.into_iter().map(|(name, picture)| Ok((name, picture.to_png()?)));
        let (details, regions) = (details.collect::<Result<_>>()?, panels.difference.regions());
        Ok(Self { frames, sizes, regions, left_out, details })
    }

    /// The boxes lie over the pictures, so that they can be turned off.
    fn overlay(&self) -> Markup {
        let size = self.sizes[1];
        let tinted: String =
            self.left_out.iter().map(|[x, y, width, height]| format!("M{x} {y}h{width}v{height}h-{width}z")).collect();
        let ring = |&[x, y, width, height]: &PixelBox| {
            let (left, top) = (x.saturating_sub(BOX_MARGIN).max(2), y.saturating_sub(BOX_MARGIN).max(2));
            let right = (x + width + BOX_MARGIN).min(size.width.saturating_sub(2));
            let bottom = (y + height + BOX_MARGIN).min(size.height.saturating_sub(2));
            format!("M{left} {top}H{right}V{bottom}H{left}z")
        };
        let rings: String = self.regions.iter().map(ring).collect();
        html! {
            svg viewBox={ "0 0 " (size.width) " " (size.height) } {
                path.hidden d=(tinted) {}
                @for class in ["shade", "edge", "ring"] { path class=(class) d=(rings) {} }
            }
        }
    }

    fn markup(&self) -> Markup {
        let is_resized = self.sizes[0] != self.sizes[1];
        html! {
            .pair {
                @for ((name, bytes), size) in ["Before", "After"].iter().zip(&self.frames).zip(self.sizes) {
                    figure {
                        figcaption.muted { (name) @if is_resized { ", " (size.width) "x" (size.height) } }
                        .frame { (image(bytes, name)) @if !is_resized { (self.overlay()) } }
                    }
                }
            }
            .close {
                @for (name, bytes) in &self.details {
                    figure { figcaption.muted { (name) } .frame { (image(bytes, name)) } }
                }
            }
        }
    }
}

fn image(bytes: &[u8], name: &str) -> Markup {
    let format = if bytes.starts_with(b"\x89PNG") {
        "png"
    } else if bytes.starts_with(b"RIFF") {
        "webp"
    } else {
        "jpeg"
    };
    // Base64 holds nothing to escape, and is most of the page.
    html! { img alt=(name) src=(PreEscaped(image_source(format, bytes))); }
}

impl Section {
    fn markup(&self) -> Markup {
        html! {
            section.card {
                h2 { (self.title) }
                p.muted {
                    (self.summary)
                    @if let Some((words, file)) = &self.link { " · " a href={ "./" (file) } { (words) } }
                }
                @for change in &self.text {
                    @match change {
                        TextChange::Added(line) => { ins { "+ " (line) } }
                        TextChange::Removed(line) => { del { "− " (line) } }
                    }
                }
                @if let Some(pictures) = &self.pictures { (pictures.markup()) }
            }
        }
    }
}

impl ChangeReport {
    /// A page that needs no other file.
    pub fn page(&self) -> String {
        let body = html! {
            h1 { (self.title) }
            dl { @for (name, value) in &self.facts { dt.muted { (name) } dd { (value) } } }
            @for line in &self.summary { p { (line) } }
            @for warning in &self.warnings { p.warning { "Warning: " (warning) } }
            @if self.sections.iter().any(|section| section.pictures.is_some()) {
                label { input #marks type="checkbox" checked; " Box the changes, and tint what was not compared" }
            }
            @for section in &self.sections { (section.markup()) }
            @for Appendix { title, lines } in &self.appendices {
                details.card { summary { (title) } @for line in lines { p { (line) } } }
            }
        };
        document(&self.title, STYLE, "", &body)
    }
}
