//! Keeps a page at its viewport's size in a browser that has a window.

use clickcast_model::geometry::Size;

use super::{context::Context, emulation, protocol::browser};
use crate::connection::BROWSER;

/// Room for a window's borders, tabs and toolbar on any system, in CSS pixels.
const MARGIN: Size = Size { width: 24, height: 140 };
/// The least that the tabs and the toolbar take.
const MIN_TOOLBAR_HEIGHT: u32 = 80;

impl Context {
    pub fn emulate_screen(&self, session: &str) {
        emulation::for_tab(&self.settings.screen).into_iter().for_each(|request| self.send(session, request));
    }

    /// A window shows only as much of an emulated viewport as fits, and has no scrollbars for the rest.
    pub fn fit_window(&self, session: &str) {
        let Some(context) = self.this.upgrade().filter(|_| self.has_window) else { return };
        let (session, Size { width, height }) = (session.to_owned(), self.settings.screen.viewport);
        self.runtime.spawn(async move {
            let connection = &context.router.connection;
            let window = connection.query(&session, browser::GetWindowForTargetParams::default()).await.ok()?.window_id;
            let bounds =
                browser::Bounds::builder().left(0).top(0).width(width + MARGIN.width).height(height + MARGIN.height);
            connection.ask(BROWSER, browser::SetWindowBoundsParams::new(window, bounds.build())).await.ok()?;
            context.emulate_screen(&session);
            let got = connection.query(BROWSER, browser::GetWindowBoundsParams::new(window)).await.ok()?.bounds;
            if got.width? < width.into() || got.height? < (height + MIN_TOOLBAR_HEIGHT).into() {
                let message = format!(
                    "the screen is too small to show all of a {width}x{height} page: choose a smaller viewport"
                );
                context.tracker.caveat(&message, None);
            }
            Some(())
        });
    }

    /// Resizing a window resizes its frames too. True if that has happened, and has now been undone.
    pub fn undoes_resize(&self, session: &str, metadata: &serde_json::Value) -> bool {
        let Size { width, height } = self.settings.screen.viewport;
        let differs =
            |name: &str, own: u32| metadata[name].as_f64().is_some_and(|side| (side - f64::from(own)).abs() > 1.0);
        let is_resized =
            self.has_window && !self.passive && (differs("deviceWidth", width) || differs("deviceHeight", height));
        if is_resized {
            self.emulate_screen(session);
        }
        is_resized
    }
}
