//! A comparison as one page for people.

use clickcast_media::{Picture, compare::Options, present::seconds};
use clickcast_model::Result;
use maud::html;

use super::{
    box_text,
    compare::{CompareReport, describe, headline, how_aligned, left_out},
};
use crate::html::{document, image_source};

const STYLE: &str = "body { max-width: 1600px; margin: auto } p, dd { margin: 4px 0; overflow-wrap: anywhere }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 16px; align-items: baseline }
section, details { margin-top: 12px; padding: 10px 12px } section img { display: block; margin-top: 8px }
td, th { padding: 1px 12px; text-align: right; font-variant-numeric: tabular-nums }";

/// `pictures` belong to the first of the differences.
pub(super) fn page(report: &CompareReport, options: &Options, pictures: &[Picture]) -> Result<String> {
    let comparison = &report.comparison;
    let pngs = pictures.iter().map(Picture::to_png).collect::<Result<Vec<_>>>()?;
    let body = html! {
        h1 { (headline(comparison)) }
        dl {
            dt.muted { "Before" } dd { (report.before) }
            dt.muted { "After" } dd { (report.after) }
            dt.muted { "Size" } dd { (comparison.size.width) "x" (comparison.size.height) }
            @if let Some(region) = options.region { dt.muted { "Only" } dd { (box_text(region)) } }
            @if !options.ignore.is_empty() {
                dt.muted { "Ignored" } dd { @for &region in &options.ignore { (box_text(region)) " " } }
            }
        }
        @if let Some(line) = left_out(comparison) { p { (line) } }
        @for warning in &comparison.warnings { p.warning { "Warning: " (warning) } }
        @for (position, pair) in comparison.differences.iter().enumerate() {
            section.card {
                h2 { "Difference " (position + 1) }
                p { (describe(pair)) }
                @if let Some(png) = pngs.get(position) {
                    img src=(image_source("png", png)) alt="Before, after, and the changed pixels in red";
                }
            }
        }
        details.card {
            summary { (how_aligned(&comparison.alignment)) }
            table {
                tr { th { "Before (s)" } th { "After (s)" } }
                @for &[before, after] in &comparison.alignment.anchors {
                    tr { td { (seconds(before)) } td { (seconds(after)) } }
                }
            }
        }
    };
    Ok(document(&format!("{} and {}", report.before, report.after), STYLE, "", &body))
}
