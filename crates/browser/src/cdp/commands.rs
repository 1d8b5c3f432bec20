//! The `Driver` trait in terms of the protocol.

use std::path::PathBuf;

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, ErrorCode, Result, action::Dialog};
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{
    console,
    context::{Context, Role, WORLD},
    events::dialog_answer,
    frames::World,
    input, text,
};
use crate::{
    connection::{BROWSER, gone},
    driver::{Driver, Element, Frame, Input, PAGE_SCRIPT, Script, call_expression, check_full_page},
    storage::{Cookie, Seed},
};

pub fn script_value(mut reply: Value) -> Result<Value> {
    match reply.get("exceptionDetails") {
        Some(details) => Err(Error::new(ErrorCode::ScriptError, console::exception(details))),
        None => Ok(reply["result"]["value"].take()),
    }
}

impl Context {
    async fn world(&self, frame: &str) -> Result<World> {
        let entry = self.state.lock().frames.get(frame)?.clone();
        if let Some(world) = entry.world {
            return Ok(world);
        }
        // The browser runs our script by itself only where the page's own may run.
        let created = self
            .ask(&entry.session, "Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": WORLD }))
            .await?;
        let run = |expression: &str| {
            let params = json!({ "expression": expression, "contextId": created["executionContextId"] });
            self.ask(&entry.session, "Runtime.evaluate", params)
        };
        // More often, the document had only just begun.
        if run("typeof __clickcast").await?["result"]["value"] == "undefined" {
            run(PAGE_SCRIPT).await?;
        }
        self.state.lock().frames.get(frame)?.world.clone().ok_or_else(gone)
    }

    async fn run_in_world(&self, frame: &str, expression: String, by_value: bool) -> Result<(World, Value)> {
        let world = self.world(frame).await?;
        let params = json!({ "expression": expression, "uniqueContextId": world.unique_id, "awaitPromise": true, "returnByValue": by_value });
        let reply = self.ask(&world.session, "Runtime.evaluate", params).await?;
        Ok((world, reply))
    }

    async fn ask_tab(&self, tab: &str, method: &'static str, params: Value) -> Result<Value> {
        self.ask(&self.session_of(tab)?, method, params).await
    }
}

#[async_trait]
impl Driver for Context {
    async fn frames(&self, tab: &str) -> Result<Vec<Frame>> {
        let unannounced = std::mem::take(&mut self.state.lock().unannounced);
        for session in unannounced {
            if let Ok(found) = self.ask(&session, "Page.getFrameTree", json!({})).await {
                self.state.lock().frames.enter_tree(&found["frameTree"], &session);
            }
        }
        self.state.lock().frames.tree(tab)
    }

    async fn frame_owner(&self, frame: &Frame) -> Result<Element> {
        let parent = frame.parent.clone().ok_or_else(gone)?;
        let World { session, id, .. } = self.world(&parent).await?;
        let owner = self.ask(&session, "DOM.getFrameOwner", json!({ "frameId": frame.id })).await?;
        let node = json!({ "backendNodeId": owner["backendNodeId"], "executionContextId": id });
        let object = self.ask(&session, "DOM.resolveNode", node).await?["object"]["objectId"].take();
        let hold =
            json!({ "objectId": object, "functionDeclaration": "function () { return __clickcast.hold(this) }" });
        let held = self.ask(&session, "Runtime.callFunctionOn", hold);
        self.send(&session, "Runtime.releaseObject", json!({ "objectId": object }));
        Ok(Element { frame: parent, handle: script_value(held.await?)?.as_f64().ok_or_else(gone)? as u64 })
    }

    async fn call(&self, frame: &str, method: &str, arguments: &Value) -> Result<Value> {
        let (_, reply) = self.run_in_world(frame, call_expression(method, arguments), true).await?;
        script_value(reply)
    }

    async fn evaluate(&self, tab: &str, script: &Script) -> Result<Value> {
        let expression = script.around(&script.by_eval());
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true });
        script_value(self.ask_tab(tab, "Runtime.evaluate", params).await?)
    }

    async fn navigate(&self, tab: &str, url: &str) -> Result<()> {
        let reply = self.ask_tab(tab, "Page.navigate", json!({ "url": url })).await?;
        match text(&reply["errorText"]) {
            // An error status with no body is judged by its status, as one with a body is.
            "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => Ok(()),
            _ if reply["isDownload"] == true => Ok(()),
            error => Err(Error::new(ErrorCode::NavigationError, error)),
        }
    }

    async fn back(&self, tab: &str) -> Result<bool> {
        let history = self.ask_tab(tab, "Page.getNavigationHistory", json!({})).await?;
        let Some(position) = history["currentIndex"].as_u64().and_then(|current| current.checked_sub(1)) else {
            return Ok(false);
        };
        let entry = &history["entries"][position as usize];
        if position == 0 && entry["url"] == "about:blank" {
            return Ok(false);
        }
        self.ask_tab(tab, "Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] })).await.map(|_| true)
    }

    async fn stop_loading(&self, tab: &str) -> Result<()> {
        self.ask_tab(tab, "Page.stopLoading", json!({})).await.map(drop)
    }

    async fn input(&self, tab: &str, input: Input) -> Result<()> {
        let (method, params) = input::command(input);
        self.ask_tab(tab, method, params).await.map(drop)
    }

    fn inputs_received(&self) -> Option<u64> {
        Some(self.state.lock().inputs_received)
    }

    async fn answer_dialog(&self, tab: &str, answer: &Dialog) -> Result<()> {
        self.ask_tab(tab, "Page.handleJavaScriptDialog", dialog_answer(answer)).await.map(drop)
    }

    async fn set_files(&self, input: &Element, files: &[PathBuf]) -> Result<()> {
        let (world, mut reply) =
            self.run_in_world(&input.frame, format!("__clickcast.held({})", input.handle), false).await?;
        if reply.get("exceptionDetails").is_some() {
            return Err(gone());
        }
        let object = reply["result"]["objectId"].take();
        let setting = self.ask(&world.session, "DOM.setFileInputFiles", json!({ "objectId": object, "files": files }));
        self.send(&world.session, "Runtime.releaseObject", json!({ "objectId": object }));
        setting.await.map(drop)
    }

    async fn fill_picker(&self, tab: &str, files: Option<Vec<PathBuf>>) -> Result<()> {
        let params = json!({ "enabled": files.is_some() });
        self.state.lock().files_for_picker = files;
        let frames = self.frames(tab).await?;
        let sessions: std::collections::HashSet<_> =
            frames.iter().filter_map(|frame| self.session_of(&frame.id).ok()).collect();
        for session in sessions {
            self.send(&session, "Page.setInterceptFileChooserDialog", params.clone());
        }
        Ok(())
    }

    async fn screenshot(&self, tab: &str, full_page: bool) -> Result<Vec<u8>> {
        let mut params = json!({ "format": "png", "optimizeForSpeed": true });
        if full_page {
            let content = self.ask_tab(tab, "Page.getLayoutMetrics", json!({})).await?["cssContentSize"].take();
            let side = |name: &str| content[name].as_f64().unwrap_or(1.0).ceil();
            check_full_page(side("width"), side("height"), self.settings.screen.scale)?;
            params["clip"] = json!({ "x": 0, "y": 0, "width": side("width"), "height": side("height"), "scale": 1 });
            params["captureBeyondViewport"] = true.into();
        }
        // The page is laid out at another size for a moment, which does not belong in the film.
        let _pause = full_page.then(|| self.pause_film());
        let picture = self.ask_tab(tab, "Page.captureScreenshot", params).await?;
        BASE64_STANDARD.decode(text(&picture["data"])).map_err(Error::internal)
    }

    fn break_film(&self) -> Box<dyn Send + '_> {
        Box::new(self.pause_film())
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        self.read_cookies().await
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.write_cookies(cookies).await
    }

    async fn call_at_origins(&self, method: &str, visits: Vec<(String, Value)>) -> Result<Vec<Value>> {
        self.visit_origins(method, visits).await
    }

    async fn seed(&self, tab: &str, seed: Seed) -> Result<()> {
        let params = json!({ "source": seed.script, "worldName": WORLD });
        let added = self.ask_tab(tab, "Page.addScriptToEvaluateOnNewDocument", params).await?;
        self.state.lock().seed_script = Some(added);
        Ok(())
    }

    async fn cover_new_documents(&self, covers: &Value) -> Result<()> {
        self.document_sessions().iter().for_each(|session| self.cover_documents(session, covers));
        Ok(())
    }

    async fn follow_tab(&self) {
        self.film_tab_in_use();
    }

    async fn replace_tab(&self, tab: Option<&str>) -> Result<()> {
        self.open_tab().await?;
        if let Some(session) = tab.and_then(|tab| self.session_of(tab).ok()) {
            // Its process may be shared with other tabs, so the loop is broken as well.
            self.send(&session, "Runtime.terminateExecution", json!({}));
        }
        if let Some(tab) = tab {
            self.close_tab(tab).await;
        }
        Ok(())
    }

    async fn close_tab(&self, tab: &str) {
        self.send(BROWSER, "Target.closeTarget", json!({ "targetId": tab }));
        self.session_of(tab).iter().for_each(|session| self.forget_session(session));
    }

    async fn close(&self) {
        let closing: Vec<_> = match &self.id {
            _ if self.passive => {
                // The tab's user gets it back as it was.
                let script = json!({ "source": "__clickcast.uncover()", "worldName": WORLD, "runImmediately": true });
                let uncover =
                    |session: String| self.ask(&session, "Page.addScriptToEvaluateOnNewDocument", script.clone());
                self.document_sessions().into_iter().map(uncover).collect()
            }
            Some(id) => vec![self.ask(BROWSER, "Target.disposeBrowserContext", json!({ "browserContextId": id }))],
            None => {
                let roles: Vec<_> = self.state.lock().sessions.values().cloned().collect();
                let tabs =
                    roles.into_iter().filter_map(|role| if let Role::Tab(tab) = role { Some(tab) } else { None });
                tabs.map(|tab| self.ask(BROWSER, "Target.closeTarget", json!({ "targetId": tab }))).collect()
            }
        };
        join_all(closing).await;
    }
}
