//! Reels that a test made itself and attached, as those of `clickcast/playwright` do.

use std::path::Path;

use clickcast_media::output::write_file;
use clickcast_model::{
    Error, Result,
    sidecar::{Sidecar, to_ascii_json},
    timeline::{Event, EventKind},
};

use super::{
    entry::PageFiles,
    request::{TestAttachment, TestAttempt},
};
use crate::secrets::{Concealer, RedactedTexts, change_texts};

fn read_sidecar(attachment: &TestAttachment, buffers: &[Vec<u8>]) -> Result<Sidecar> {
    // Serde's message may quote the file, which is not yet redacted.
    serde_json::from_slice(&attachment.read(buffers)?)
        .map_err(|_| Error::invalid(format!("the attachment {} is not a sidecar", attachment.name)))
}

/// The texts of the first page's sidecar, which has every step. `copy_reels` reports a sidecar that cannot be read.
pub fn redacted_texts(attempt: &TestAttempt, buffers: &[Vec<u8>]) -> Option<RedactedTexts> {
    let Sidecar { steps, errors, .. } = read_sidecar(attempt.attachment("clickcast-sidecar")?, buffers).ok()?;
    Some(RedactedTexts { captions: steps.into_iter().filter_map(|step| step.label).collect(), errors })
}

/// The text that came on screen, by the sidecars of all the pages.
pub fn shown_texts(attempt: &TestAttempt, buffers: &[Vec<u8>]) -> Vec<String> {
    let sidecars = attempt.attachments.iter().filter(|each| each.name.starts_with("clickcast-sidecar"));
    let events = sidecars.filter_map(|each| read_sidecar(each, buffers).ok()?.timeline).flat_map(|own| own.events);
    let text_of = |event: Event| if let EventKind::TextShown { text, .. } = event.kind { Some(text) } else { None };
    events.filter_map(text_of).collect()
}

/// After `merge-reports`, a file's name has nothing of its old one, so its type comes first.
fn extension(attachment: &TestAttachment) -> String {
    let own = attachment.path.as_deref().and_then(Path::extension).map(|end| format!(".{}", end.display()));
    match attachment.content_type.as_str() {
        "image/gif" => ".gif".into(),
        "image/webp" => ".webp".into(),
        "video/mp4" => ".mp4".into(),
        "image/jpeg" => ".jpg".into(),
        "image/png" => ".png".into(),
        _ => own.unwrap_or_default(),
    }
}

/// Copies the attached reels into `folder`, since Playwright removes its own copies at the next run.
pub fn copy_reels(
    attempt: &TestAttempt,
    buffers: &[Vec<u8>],
    folder: &Path,
    concealer: &Concealer,
) -> Result<Vec<(PageFiles, Option<Sidecar>)>> {
    let mut pages = Vec::new();
    for (reel, suffix) in attempt.own_reels() {
        let copy = |attachment: &TestAttachment, stem: &str| {
            let name = format!("{stem}{suffix}{}", extension(attachment));
            write_file(&folder.join(&name), &attachment.read(buffers)?).map(|()| name)
        };
        let reel = copy(reel, "reel")?;
        let copy_sidecar = |attachment| -> Result<Sidecar> {
            // A test knows neither the reporter's patterns nor what other tests typed.
            let mut sidecar = change_texts(&read_sidecar(attachment, buffers)?, |text| concealer.plain(text))?;
            // The steps' pictures are not attached.
            sidecar.steps.iter_mut().for_each(|step| step.frames.clear());
            sidecar.media.path = folder.join(&reel).display().to_string();
            write_file(&folder.join(format!("{reel}.json")), to_ascii_json(&sidecar)?.as_bytes())?;
            Ok(sidecar)
        };
        let attached = |kind: &str| attempt.attachment(&format!("clickcast-{kind}{suffix}"));
        let sheet = attached("sheet").map(|sheet| copy(sheet, "sheet")).transpose()?;
        let sidecar = attached("sidecar").map(copy_sidecar).transpose()?;
        pages.push((PageFiles::new(reel, sheet, sidecar.as_ref()), sidecar));
    }
    Ok(pages)
}
