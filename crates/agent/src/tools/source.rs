//! What a tool's `source` argument names.

use clickcast_files::recordings;
use clickcast_media::footage::Footage;
use clickcast_model::Result;

use super::Call;

impl Call<'_> {
    /// `source` is empty for the live session, or a kept recording's id, or a path that the client may read.
    pub(super) fn footage(&mut self, source: &str) -> Result<Footage> {
        match (source.trim(), &self.live.kept) {
            ("", _) => self.live.footage(),
            (id, Some(kept)) if id == kept.id() => kept.footage(),
            (source, _) => Footage::open(
                &recordings::folder_of(source).map_or_else(|| self.live.access.check_source(source.as_ref()), Ok)?,
            ),
        }
    }
}
