//! What a tool answers with: text and pictures.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_media::Picture;
use clickcast_model::{
    Error, ErrorCode, Result,
    text::{cut, plain, printable},
};
use clickcast_report::evidence::{Exhibit, Section};
use schemars::JsonSchema;
use serde::Serialize;

const FAILURE_LIMIT: usize = 700;
/// Some clients refuse a reply of more than a megabyte. These are for one of several pictures, and for an only one.
const MAX_IMAGE_BYTES: usize = 120_000;
const MAX_SCREENSHOT_BYTES: usize = 700_000;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub content: Vec<Content>,
    pub is_error: bool,
    /// For a program, which should not have to read the text.
    pub error_code: Option<ErrorCode>,
    /// Its text was redacted part by part, and doing it again to the whole could spoil our own words.
    #[serde(skip)]
    clean: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content {
    Text {
        text: String,
    },
    #[serde(rename_all = "camelCase")]
    Image {
        /// In base64.
        data: String,
        mime_type: String,
    },
}

impl Content {
    pub fn image(bytes: &[u8], format: &str) -> Self {
        Self::Image { data: BASE64_STANDARD.encode(bytes), mime_type: format!("image/{format}") }
    }

    /// `encoded` if it fits, or else the best JPEG that does.
    fn within(max_bytes: usize, picture: &Picture, mut encoded: (Vec<u8>, &str), qualities: &[u8]) -> Result<Self> {
        for &quality in qualities {
            if encoded.0.len() > max_bytes {
                encoded = (picture.to_jpeg(quality)?, "jpeg");
            }
        }
        Ok(Self::image(&encoded.0, encoded.1))
    }

    /// One of a reply's pictures. It is lossless if that is small.
    pub(super) fn picture(picture: &Picture) -> Result<Self> {
        Self::within(MAX_IMAGE_BYTES, picture, (picture.to_png()?, "png"), &[90, 75, 50])
    }

    /// A reply's only picture. It is a PNG unless it has a `jpeg_quality`, or would be too large.
    pub(super) fn screenshot(picture: &Picture, jpeg_quality: Option<u8>) -> Result<Self> {
        let encoded = match jpeg_quality {
            Some(quality) => (picture.to_jpeg(quality)?, "jpeg"),
            None => (picture.to_png()?, "png"),
        };
        Self::within(MAX_SCREENSHOT_BYTES, picture, encoded, &[80, 50, 25, 10])
    }

    pub fn of(sections: Vec<Section>) -> Result<Vec<Self>> {
        let mut content = Vec::new();
        for section in sections {
            match section {
                Section::Text(text) => content.push(Self::Text { text }),
                Section::Exhibit(Exhibit { caption, picture }) => {
                    content.extend([Self::Text { text: caption }, Self::picture(&picture)?]);
                }
            }
        }
        Ok(content)
    }
}

impl Reply {
    pub fn new(content: Vec<Content>) -> Self {
        Self { content, is_error: false, error_code: None, clean: false }
    }

    pub fn of(sections: Vec<Section>) -> Result<Self> {
        Content::of(sections).map(Self::new)
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::new(vec![Content::Text { text: text.into() }])
    }

    /// The cause on the first line, then the fix, then whatever else there is to show.
    pub fn failure(error: &Error, rest: &str) -> Self {
        let opening = if error.code == ErrorCode::Stale { "Stale" } else { "Failed" };
        let brief = |text: &str| plain(&cut(text, FAILURE_LIMIT));
        let hint: String =
            error.hint.iter().flat_map(|hint| hint.lines()).take(7).map(|line| format!("\n{}", brief(line))).collect();
        let text = format!("{opening}: {} (error_code: {}){hint}\n\n{rest}", brief(&error.message), error.code);
        Self { is_error: true, error_code: Some(error.code), ..Self::text(text.trim_end()) }
    }

    #[must_use]
    pub fn already_redacted(self) -> Self {
        Self { clean: true, ..self }
    }

    /// What every reply goes through last.
    #[must_use]
    pub fn finished(mut self, redact: impl Fn(&str) -> String) -> Self {
        for content in &mut self.content {
            if let Content::Text { text } = content {
                *text = if self.clean { printable(text) } else { printable(&redact(text)) };
            }
        }
        self
    }
}
