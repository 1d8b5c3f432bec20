//! Recording what the reviewer found, with a picture of it.

use clickcast_media::{
    footage::Footage,
    present::{frame_near, seconds, still},
};
use clickcast_model::{Error, Result, redact::Redactor, spelling};

use super::{Finding, Folder, Judgement, Review, Severity, Status, check_length, source::ReviewedSource};
use crate::evidence::{Exhibit, Moment, Region, Target, zoom};

const NOTE_LIMIT: usize = 2000;
/// In tokens.
const STILL_BUDGET: usize = 1000;

/// A finding as the reviewer gives it.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Given {
    pub item: String,
    pub status: Status,
    pub severity: Option<Severity>,
    pub note: String,
    pub at: Option<Moment>,
    pub roi: Option<Region>,
}

pub struct Recorded {
    /// The position of its item.
    pub(super) position: usize,
    pub(super) shown: Shown,
}

pub(super) enum Shown {
    NotAsked,
    Picture(Exhibit),
    /// With the reason.
    Lost(&'static str),
}

impl Given {
    pub fn wants_picture(&self) -> bool {
        self.at.is_some() || self.roi.is_some()
    }

    fn position_in(&self, review: &Review) -> Result<usize> {
        let ids = || review.checks.iter().map(|check| check.item.id.as_str());
        ids().position(|id| id.eq_ignore_ascii_case(self.item.trim())).ok_or_else(|| {
            let hint = match spelling::similar(&self.item, ids()).first() {
                Some(near) => format!("Did you mean {near}?"),
                None => format!("Its items are {}.", ids().collect::<Vec<_>>().join(", ")),
            };
            Error::invalid(format!("this review has no item {:?}", self.item)).hint(hint)
        })
    }

    fn judgement(&self) -> Result<Judgement> {
        match (self.status, self.severity) {
            (Status::Fail, severity) => Ok(Judgement::fail(severity.unwrap_or(Severity::Major))),
            (status, None) => Ok(Judgement { status, severity: None }),
            (_, Some(_)) => {
                Err(Error::invalid("only a fail has a severity").hint("Leave severity out, or make the status fail."))
            }
        }
    }

    /// `footage` is `None` once the source has gone.
    fn examine(&self, subject: &ReviewedSource, footage: Option<&Footage>) -> Result<(Finding, Shown)> {
        let (judgement, note) = (self.judgement()?, self.note.trim());
        if note.is_empty() {
            return Err(Error::invalid("a finding needs a note").hint("Say what you saw."));
        }
        check_length("the note", note, NOTE_LIMIT)?;
        if self.roi == Some(Region::Auto) {
            return Err(Error::invalid("a finding needs roi as x,y,w,h, not auto"));
        }
        let area = Region::crop(self.roi, subject.size)?;
        let finding = |time| Finding { judgement, note: note.into(), time, area, evidence: None };
        if !self.wants_picture() {
            return Ok((finding(None), Shown::NotAsked));
        }
        let at = self.at.clone().unwrap_or(Moment::Seconds(subject.end));
        let Some(footage) = footage else {
            return Ok((finding(at.seconds()), Shown::Lost("the source has gone or changed since the review began")));
        };
        let asked = at.time(footage)?;
        // The oldest frame that is left would be a picture of another moment.
        if asked < footage.start() && footage.recording().is_some_and(|recording| recording.has_rolled()) {
            return Ok((finding(Some(asked)), Shown::Lost("that moment has left the rolling recording")));
        }
        let time = at.time_within(footage)?;
        let exhibit = match self.roi {
            Some(roi) => zoom(footage, time, &Target::Region(roi), 4)?,
            None => whole_frame(footage, time)?,
        };
        Ok((finding(Some(time)), Shown::Picture(exhibit)))
    }
}

pub(super) fn whole_frame(footage: &Footage, time: f64) -> Result<Exhibit> {
    let label = format!("{} s", seconds(time));
    let frame = footage.pictures(&[frame_near(footage, time)])?.remove(0);
    let (picture, _) = still(&frame, None, &label, STILL_BUDGET)?;
    Ok(Exhibit { caption: format!("The whole frame at {label}"), picture })
}

/// Records all of the findings or none. Each replaces any earlier one for its item.
pub fn record(
    folder: &Folder,
    review: &mut Review,
    given: &[Given],
    footage: Option<&Footage>,
    redactor: &Redactor,
) -> Result<Vec<Recorded>> {
    if given.len() > 2 * review.checks.len() {
        return Err(Error::invalid(format!("that is {} findings for {} items", given.len(), review.checks.len()))
            .hint("Give one for each item. Only the latest counts."));
    }
    let footage = footage.filter(|footage| review.subject.is(footage));
    let mut examined = Vec::new();
    for (one, number) in given.iter().zip(1..) {
        let examine = || Ok((one.position_in(review)?, one.examine(&review.subject, footage)?));
        let (position, outcome) = examine().map_err(|error: Error| match given.len() {
            1 => error,
            _ => error.within(&format!("nothing was recorded, because of finding {number}")),
        })?;
        examined.retain(|(earlier, _)| *earlier != position);
        examined.push((position, outcome));
    }

    let (mut recorded, mut replaced) = (Vec::new(), Vec::new());
    for (position, (mut finding, shown)) in examined {
        let check = &mut review.checks[position];
        if let Shown::Picture(exhibit) = &shown {
            finding.evidence = Some(folder.keep(&format!("item-{}", position + 1), exhibit)?);
        }
        replaced.extend(check.finding.replace(finding).and_then(|earlier| earlier.evidence));
        recorded.push(Recorded { position, shown });
    }
    folder.save(review, redactor)?;
    replaced.iter().for_each(|evidence| folder.discard(evidence));
    Ok(recorded)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use clickcast_media::{
        Picture,
        store::{Bounds, Meta, Recorder, Rolling},
    };
    use clickcast_model::{
        evidence::{Analysis, Span},
        geometry::Size,
    };

    use super::*;
    use crate::review::{Checklist, ReviewRequest};

    #[test]
    fn a_moment_that_has_rolled_away_gets_no_other_moments_picture() {
        let (folder, viewport) = (tempfile::tempdir().unwrap(), Size { width: 96, height: 64 });
        let meta = Meta { viewport, scale: 1.0, started_at: SystemTime::now(), lossy: false, rate: None };
        let bounds = Bounds { until: None, rolling: Some(Rolling { seconds: 12.0, bytes: u64::MAX }) };
        let recorder = Recorder::bounded(folder.path(), meta, bounds).unwrap();
        let record = |seconds: std::ops::Range<u8>| {
            for second in seconds {
                recorder.push_png(second.into(), Picture::filled(viewport, [second; 3]).unwrap().to_png().unwrap());
            }
            Footage::of(recorder.snapshot().unwrap()).unwrap()
        };
        let checklist = Checklist::named("ui").unwrap();
        let (source, request) = (String::new(), String::new());
        let request = ReviewRequest { source, path: None, span: Span::default(), region: None, checklist, request };
        let subject = ReviewedSource::of(&record(0..5), &request, &Analysis::default());

        let rolled = record(5..60);
        assert!(subject.is(&rolled));
        let examine = |at: &str| {
            let (item, note) = ("ui.text".into(), "Seen.".into());
            let given =
                Given { item, status: Status::Pass, severity: None, note, at: Some(at.to_owned().into()), roi: None };
            given.examine(&subject, Some(&rolled)).unwrap()
        };
        assert!(matches!(examine("2"), (Finding { time: Some(2.0), .. }, Shown::Lost(_))));
        assert!(matches!(examine("58"), (_, Shown::Picture(_))));
    }
}
