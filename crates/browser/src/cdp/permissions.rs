//! Grants permissions, and tells pages a position.

use clickcast_model::{
    Error, Result,
    action::{Grant, Permission},
};

use super::{
    context::Context,
    dialogs::BrowserDialogs,
    protocol::{browser, emulation},
};
use crate::{connection::BROWSER, driver::permission_name};

impl Context {
    /// Whether we started the browser without a window. Then its clipboard and devices are not the machine's.
    fn is_private(&self) -> bool {
        self.downloads.staging.is_some() && self.dialogs != BrowserDialogs::Visible
    }

    /// Without an origin, it holds for all.
    fn granting(&self, name: &str, origin: Option<&str>) -> browser::SetPermissionParams {
        let descriptor = browser::PermissionDescriptor::new(name);
        browser::SetPermissionParams {
            origin: origin.map(Into::into),
            browser_context_id: self.id.clone(),
            ..browser::SetPermissionParams::new(descriptor, browser::PermissionSetting::Granted)
        }
    }

    pub fn allow_private_clipboard(&self) {
        if self.is_private() {
            for name in [permission_name(Permission::Clipboard), "clipboard-write"] {
                self.send(BROWSER, self.granting(name, None));
            }
        }
    }

    pub async fn grant_permission(&self, grant: &Grant, origin: Option<&str>) -> Result<()> {
        let permission = grant.permission;
        let is_device = matches!(permission, Permission::Camera | Permission::Microphone);
        if self.id.is_none() || (is_device && !self.is_private()) {
            return Err(Error::unsupported(format!("in this browser, {permission} is for its user to grant"))
                .hint("Answer the prompt in its window, or use a browser that clickcast starts without one."));
        }
        if let position @ Some(_) = grant.coordinates()? {
            self.state.lock().position = position;
            self.document_sessions().iter().for_each(|session| self.send_position(session));
        }
        self.ask(BROWSER, self.granting(permission_name(permission), origin)).await.map(drop)
    }

    pub fn send_position(&self, session: &str) {
        let Some((latitude, longitude)) = self.state.lock().position else { return };
        let position = emulation::SetGeolocationOverrideParams::builder().latitude(latitude).longitude(longitude);
        self.send(session, position.accuracy(1.0).build());
    }
}
