//! An analysis, with the region that it is shown in.

use clickcast_media::{
    analysis::{Options, analyze},
    footage::Footage,
};
use clickcast_model::{
    Result,
    evidence::{Analysis, PixelBox, Span, Warning},
};
use tokio_util::sync::CancellationToken;

use super::{
    Region, region,
    timeline::{self, Row},
};

pub struct RegionAnalysis {
    pub analysis: Analysis,
    pub region: Option<PixelBox>,
    span: Span,
}

impl RegionAnalysis {
    pub fn of(
        footage: &Footage,
        span: Span,
        roi: Option<Region>,
        max_keyframes: usize,
        cancel: &CancellationToken,
    ) -> Result<Self> {
        let mut region = Region::crop(roi, footage.size())?;
        let mut analysis = analyze(footage, &Options { span, region, max_keyframes }, cancel)?;
        if roi == Some(Region::Auto) {
            match region::around(&analysis.findings, footage.size()) {
                Ok(found) => region = Some(found),
                Err(reason) => analysis.warnings.push(Warning::capture(format!("roi auto did not crop: {reason}"))),
            }
        }
        Ok(Self { analysis, region, span })
    }

    pub fn rows(&self, footage: &Footage) -> Vec<Row> {
        let Span { from, to } = self.span;
        timeline::rows(footage, &self.analysis.findings, |start, end| {
            from.is_none_or(|from| start >= from - 5e-4 || end > from + 1e-3) && to.is_none_or(|to| start <= to + 5e-4)
        })
    }
}
