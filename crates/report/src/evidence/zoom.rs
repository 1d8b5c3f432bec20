//! Looking closely at one frame.

use clickcast_media::{
    footage::Footage,
    present::{cell_box, frame_near, gridded, seconds, surround, union, zoomed},
};
use clickcast_model::{Error, Result, check, evidence::PixelBox, geometry::Size};

use super::{Region, present::Exhibit, timeline::box_text};

const MAX_DIVISIONS: u32 = 12;

pub enum Target<'a> {
    /// The whole frame, under the grid that names its cells.
    Grid,
    /// Such as `B2` or `B2:C3`.
    Cells(&'a str),
    Region(Region),
    /// `x,y`, in pixels or fractions. The view is as large as one cell.
    Centre(&'a str),
}

fn cells(text: &str, frame: Size, divisions: u32) -> Result<PixelBox> {
    let cell = |name: &str| {
        let (letter, digits) = name.split_at_checked(1)?;
        let column = letter.chars().next()?.to_digit(36)?.checked_sub(10)?;
        let row = digits.parse::<u32>().ok()?.checked_sub(1)?;
        (column.max(row) < divisions).then(|| cell_box(frame, divisions, (column, row)))
    };
    let names = text.split([':', '-', ',', ' ']).filter(|name| !name.is_empty());
    names.map(cell).collect::<Option<Vec<_>>>().and_then(union).ok_or_else(|| {
        let last = char::from(b'A' + divisions as u8 - 1);
        Error::usage(format!("cells must be from A1 to {last}{divisions}"))
            .hint("Name one, such as B2, or a block: A1:B2.")
    })
}

fn centred(text: &str, frame: Size, divisions: u32) -> Result<PixelBox> {
    // As a region too small to matter, the point is read as regions are.
    let point = format!("{},1e-9,1e-9", text.trim().trim_matches(['[', ']'])).parse::<Region>();
    let point = point.and_then(|point| point.pixels(frame)).ok().flatten().ok_or_else(|| {
        Error::usage(format!(
            "center must be x,y inside the {}x{} frame, in pixels or fractions",
            frame.width, frame.height
        ))
    })?;
    Ok(surround(point, 0, Size { width: frame.width / divisions, height: frame.height / divisions }, frame))
}

/// `divisions` is the number of the grid's columns, and of its rows.
pub fn zoom(footage: &Footage, time: f64, target: &Target, divisions: u32) -> Result<Exhibit> {
    check::range("grid", divisions, 2..=MAX_DIVISIONS)?;
    let frame @ Size { width, height } = footage.size();
    let region = match *target {
        Target::Grid => None,
        Target::Cells(text) => Some(cells(text, frame, divisions)?),
        Target::Centre(text) => Some(centred(text, frame, divisions)?),
        Target::Region(roi) => {
            Some(roi.pixels(frame)?.ok_or_else(|| Error::usage("zoom needs roi as x,y,w,h, not auto"))?)
        }
    };
    let picture = footage.pictures(&[frame_near(footage, time)])?.remove(0);
    let label = format!("{} s", seconds(time));
    let Some(region) = region else {
        let caption = format!(
            "The {width}x{height} frame at {label}, under our {divisions}x{divisions} grid. \
             Enlarge a part with cells=\"B2\" or \"A1:B2\", and the same at and grid:"
        );
        return Ok(Exhibit { caption, picture: gridded(&picture, divisions, &label)? });
    };
    let (picture, scale) = zoomed(&picture, region, &label)?;
    let caption =
        format!("CROP [{}] of the {width}x{height} frame at {label}, at {:.0}% size:", box_text(region), scale * 100.0);
    Ok(Exhibit { caption, picture })
}
