//! The `Driver` trait in terms of the protocol.

use std::path::PathBuf;

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Dialog, Grant, Permission},
};
use serde_json::{Value, json};

use super::{context::Context, events::dialog_answer, scripts::SANDBOX};
use crate::{
    connection::{gone, mend_surrogates, text},
    covers::CoverList,
    driver::{
        Driver, FRAME_LIMIT, Invocation, Script, Traversal, check_full_page, permission_name, refuse_unwatched_file,
    },
    frame::{Element, Frame},
    input::Input,
    storage::Seed,
};

fn flatten(info: &Value, parent: Option<&str>, frames: &mut Vec<Frame>) {
    if frames.len() < FRAME_LIMIT {
        let id = text(&info["context"]);
        frames.push(Frame { id: id.into(), parent: parent.map(Into::into), url: text(&info["url"]).into() });
        info["children"].as_array().into_iter().flatten().for_each(|child| flatten(child, Some(id), frames));
    }
}

impl Context {
    pub async fn navigate_tab(&self, tab: &str, url: &str, wait: &str) -> Result<()> {
        self.ask("browsingContext.navigate", json!({ "context": tab, "url": url, "wait": wait })).await.map(drop)
    }

    /// `origin` is the viewport or the document.
    pub async fn capture(&self, tab: &str, origin: &str) -> Result<Vec<u8>> {
        let asking = self.ask("browsingContext.captureScreenshot", json!({ "context": tab, "origin": origin }));
        // Between two documents there is nothing to draw.
        let undrawn = |error: Error| if error.message.contains("Unable to capture") { gone() } else { error };
        BASE64_STANDARD.decode(text(&asking.await.map_err(undrawn)?["data"])).map_err(Error::internal)
    }
}

#[async_trait]
impl Driver for Context {
    async fn frames(&self, tab: &str) -> Result<Vec<Frame>> {
        let tree = self.ask("browsingContext.getTree", json!({ "root": tab })).await?;
        let mut frames = Vec::new();
        flatten(&tree["contexts"][0], None, &mut frames);
        Ok(frames)
    }

    async fn frame_owner(&self, frame: &Frame) -> Result<Element> {
        let parent = frame.parent.clone().ok_or_else(gone)?;
        let locator = json!({ "type": "context", "value": { "context": frame.id } });
        let found = self.ask("browsingContext.locateNodes", json!({ "context": parent, "locator": locator })).await?;
        let handle = self.hold(&parent, found["nodes"].get(0).ok_or_else(gone)?).await?;
        Ok(Element { frame: parent, handle })
    }

    async fn call(&self, frame: &str, invocation: &Invocation) -> Result<Value> {
        let expression = format!("{}.then(JSON.stringify)", invocation.expression());
        let json = self.run_in_sandbox(frame, &expression).await?;
        serde_json::from_str(&mend_surrogates(text(&json["value"]))).map_err(Error::internal)
    }

    async fn evaluate(&self, tab: &str, script: &Script) -> Result<Value> {
        Ok(self.run_in_page(tab, &script.around(&script.by_eval())).await?["value"].take())
    }

    async fn navigate(&self, tab: &str, url: &str) -> Result<()> {
        refuse_unwatched_file("Firefox", &self.rules, url)?;
        self.navigate_tab(tab, url, "none").await
    }

    async fn traverse(&self, tab: &str, to: Traversal) -> Result<bool> {
        if to == Traversal::Reload {
            return self.ask("browsingContext.reload", json!({ "context": tab, "wait": "none" })).await.map(|_| true);
        }
        match self.ask("browsingContext.traverseHistory", json!({ "context": tab, "delta": to.delta() })).await {
            Err(error) if error.code == ErrorCode::NavigationError => Ok(false),
            other => other.map(|_| true),
        }
    }

    async fn grant(&self, grant: &Grant, origin: Option<&str>) -> Result<()> {
        let permission = grant.permission;
        let Some(origin) = origin.filter(|_| matches!(permission, Permission::Geolocation | Permission::Notifications))
        else {
            return Err(Error::unsupported(
                "Firefox grants only geolocation and notifications, and only to a web page",
            )
            .hint("Use the engine chromium."));
        };
        if let Some((latitude, longitude)) = grant.coordinates()? {
            let position = json!({ "coordinates": { "latitude": latitude, "longitude": longitude } });
            self.ask_for_all("emulation.setGeolocationOverride", position).await?;
        }
        let descriptor = json!({ "name": permission_name(permission) });
        let params = json!({ "descriptor": descriptor, "state": "granted", "origin": origin, "userContext": self.id });
        self.ask("permissions.setPermission", params).await.map(drop)
    }

    async fn stop_loading(&self, tab: &str) -> Result<()> {
        self.run_in_sandbox(tab, "window.stop()").await.map(drop)
    }

    async fn input(&self, tab: &str, input: Input) -> Result<()> {
        self.perform(tab, input).await
    }

    async fn answer_dialog(&self, tab: &str, answer: &Dialog) -> Result<()> {
        self.ask("browsingContext.handleUserPrompt", dialog_answer(tab, answer)).await.map(drop)
    }

    async fn set_files(&self, input: &Element, files: &[PathBuf]) -> Result<()> {
        let node = self.run_in_sandbox(&input.frame, &format!("__clickcast.held({})", input.handle)).await;
        let element = json!({ "sharedId": node.map_err(|_| gone())?["sharedId"] });
        self.ask("input.setFiles", json!({ "context": input.frame, "element": element, "files": files }))
            .await
            .map(drop)
    }

    async fn screenshot(&self, tab: &str, full_page: bool) -> Result<Vec<u8>> {
        if full_page {
            let measure = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]";
            let size = self.run_in_sandbox(tab, measure).await?;
            let side = |position: usize| size["value"][position]["value"].as_f64().unwrap_or(1.0);
            check_full_page(side(0), side(1), self.settings.screen.scale)?;
        }
        self.capture(tab, if full_page { "document" } else { "viewport" }).await
    }

    fn pause_capture(&self) -> Box<dyn Send + '_> {
        Box::new(self.poller.pause())
    }

    async fn seed(&self, tab: &str, seed: Seed) -> Result<()> {
        let script =
            json!({ "functionDeclaration": format!("() => {}", seed.script), "contexts": [tab], "sandbox": SANDBOX });
        let added = self.ask("script.addPreloadScript", script).await?;
        self.state.lock().seed_script = Some(added);
        Ok(())
    }

    async fn cover_new_documents(&self, covers: &CoverList) -> Result<()> {
        self.add_script(super::scripts::covering(covers)).await
    }

    async fn follow_tab(&self) {
        self.raise_tab().await;
    }

    async fn close_tab(&self, tab: &str) {
        let closing = self.ask("browsingContext.close", json!({ "context": tab }));
        self.forget_tab(tab);
        closing.await.ok();
        self.raise_tab().await;
    }

    async fn replace_tab(&self, tab: Option<&str>) -> Result<()> {
        self.open_tab().await?;
        match tab {
            Some(tab) => self.close_tab(tab).await,
            None => self.raise_tab().await,
        }
        Ok(())
    }

    async fn close(&self) {
        let removed = self.ask("browser.removeUserContext", json!({ "userContext": self.id })).await;
        let leftovers = std::mem::take(&mut self.state.lock().leftovers);
        leftovers.into_iter().for_each(|(method, params)| self.send(method, params));
        self.idle.lock().extend(removed.is_ok().then(|| self.instance.clone()));
    }
}
