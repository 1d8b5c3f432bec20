//! A tab that someone else drives. We capture its frames and events, and change nothing.

use clickcast_model::{Error, Result, geometry::Size, settings::Screen};

use super::{
    Chromium,
    protocol::{detach, evaluate, script_value, target},
    text,
};
use crate::connection::BROWSER;
use crate::driver::ExternalTab;

impl Chromium {
    pub async fn find_foreign_tab(&self, words: &str) -> Result<ExternalTab> {
        let connection = &self.router.connection;
        let targets = connection.ask(BROWSER, target::GetTargetsParams::default()).await?;
        let tabs: Vec<_> =
            targets["targetInfos"].as_array().into_iter().flatten().filter(|target| target["type"] == "page").collect();
        let name = |tab: &serde_json::Value| format!("{:?} {}", text(&tab["title"]), text(&tab["url"]));
        let matching: Vec<_> =
            tabs.iter().copied().filter(|tab| name(tab).to_lowercase().contains(&words.to_lowercase())).collect();
        let [tab] = matching[..] else {
            let (problem, candidates) =
                if matching.is_empty() { ("no tab matches", &tabs) } else { ("several tabs match", &matching) };
            let names: Vec<_> = candidates.iter().map(|tab| name(tab)).collect();
            return Err(
                Error::invalid(format!("{problem} {words:?}")).hint(format!("There are:\n{}", names.join("\n")))
            );
        };
        let attached = self.router.attach_tab(text(&tab["targetId"])).await?;
        let measuring = connection.ask(&attached.session, evaluate("[innerWidth, innerHeight, devicePixelRatio]"));
        let measured = tokio::time::timeout(std::time::Duration::from_secs(5), measuring).await;
        connection.notify(BROWSER, detach(&attached.session));
        let measured = script_value(measured.map_err(|_| Error::invalid("that tab does not respond"))??)?;
        let (width, height, scale): (u32, u32, f64) = serde_json::from_value(measured).map_err(Error::internal)?;
        Ok(ExternalTab {
            id: attached.target,
            screen: Screen { viewport: Size { width, height }, scale, ..Screen::default() },
        })
    }
}
