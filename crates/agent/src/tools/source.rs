//! What a tool's `source` argument names.

use clickcast_files::recordings;
use clickcast_media::footage::Footage;
use clickcast_model::Result;

use super::Call;

impl Call<'_> {
    /// `source` is empty for the live session, or a kept recording's id, or a path that the client may read.
    pub(super) fn footage(&mut self, source: &str) -> Result<Footage> {
        match (source.trim(), self.agent.recordings.active()) {
            ("", _) => self.agent.recordings.footage(&self.agent.browser),
            (id, Some(kept)) if id == kept.id() => kept.footage(),
            (source, _) => Footage::open(
                &recordings::folder_of(source).map_or_else(|| self.agent.access.check_source(source.as_ref()), Ok)?,
            ),
        }
    }
}
