//! The `Driver` trait in terms of the protocol.

use std::{path::PathBuf, time::Duration};

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Dialog, Grant},
};
use futures_util::future::join_all;
use serde_json::Value;

use super::{
    context::{Context, Role, WORLD},
    events::dialog_answer,
    frames::World,
    input,
    protocol::{
        Request, add_script, close_target, dom, evaluate, page, performance, runtime, script_value, set_files, target,
    },
    text,
};
use crate::{
    connection::{BROWSER, gone},
    covers::CoverList,
    driver::{Driver, Invocation, PAGE_SCRIPT, Script, ShownPdf, Traversal, check_full_page},
    frame::{Element, Frame},
    input::Input,
    source_maps::SourceLoader,
    storage::Seed,
    styles::StyleRule,
};

impl Context {
    async fn world(&self, frame: &str) -> Result<World> {
        let entry = self.state.lock().frames.get(frame)?.clone();
        if let Some(world) = entry.world {
            return Ok(world);
        }
        // The browser runs our script by itself only where the page's own may run.
        let create = page::CreateIsolatedWorldParams::new(frame.to_owned());
        let create = page::CreateIsolatedWorldParams { world_name: Some(WORLD.into()), ..create };
        let context_id = Some(self.router.connection.query(&entry.session, create).await?.execution_context_id);
        let run = |source: &str| {
            self.ask(&entry.session, runtime::EvaluateParams { context_id, ..runtime::EvaluateParams::new(source) })
        };
        // More often, the document had only just begun.
        if run("typeof __clickcast").await?["result"]["value"] == "undefined" {
            run(PAGE_SCRIPT).await?;
        }
        self.state.lock().frames.get(frame)?.world.clone().ok_or_else(gone)
    }

    async fn run_in_world(&self, frame: &str, expression: String, by_value: bool) -> Result<(World, Value)> {
        let world = self.world(frame).await?;
        let (unique_context_id, return_by_value) = (Some(world.unique_id.clone()), Some(by_value));
        let command = runtime::EvaluateParams { unique_context_id, return_by_value, ..evaluate(expression) };
        let reply = self.ask(&world.session, command).await?;
        Ok((world, reply))
    }

    /// The element as an object of our world. The caller releases it.
    pub async fn object_of(&self, element: &Element) -> Result<(World, runtime::RemoteObjectId)> {
        let (world, reply) =
            self.run_in_world(&element.frame, format!("__clickcast.held({})", element.handle), false).await?;
        if reply.get("exceptionDetails").is_some() {
            return Err(gone());
        }
        Ok((world, runtime::RemoteObjectId::new(text(&reply["result"]["objectId"]))))
    }

    async fn ask_tab(&self, tab: &str, command: impl Into<Request>) -> Result<Value> {
        self.ask(&self.session_of(tab)?, command).await
    }
}

#[async_trait]
impl Driver for Context {
    async fn frames(&self, tab: &str) -> Result<Vec<Frame>> {
        let unannounced = std::mem::take(&mut self.state.lock().unannounced);
        for session in unannounced {
            if let Ok(found) = self.ask(&session, page::GetFrameTreeParams {}).await {
                self.state.lock().frames.enter_tree(&found["frameTree"], &session);
            }
        }
        self.state.lock().frames.tree(tab)
    }

    async fn frame_owner(&self, frame: &Frame) -> Result<Element> {
        let parent = frame.parent.clone().ok_or_else(gone)?;
        let World { session, id, .. } = self.world(&parent).await?;
        let owner = self.router.connection.query(&session, dom::GetFrameOwnerParams::new(frame.id.clone())).await?;
        let resolve = dom::ResolveNodeParams::builder().backend_node_id(owner.backend_node_id);
        let resolve = resolve.execution_context_id(runtime::ExecutionContextId::new(id as i64)).build();
        let object = runtime::RemoteObjectId::new(text(&self.ask(&session, resolve).await?["object"]["objectId"]));
        let hold = runtime::CallFunctionOnParams::new("function () { return __clickcast.hold(this) }");
        let held = self.ask(&session, runtime::CallFunctionOnParams { object_id: Some(object.clone()), ..hold });
        self.send(&session, runtime::ReleaseObjectParams::new(object));
        Ok(Element { frame: parent, handle: script_value(held.await?)?.as_f64().ok_or_else(gone)? as u64 })
    }

    async fn call(&self, frame: &str, invocation: &Invocation) -> Result<Value> {
        let (_, reply) = self.run_in_world(frame, invocation.expression(), true).await?;
        script_value(reply)
    }

    async fn evaluate(&self, tab: &str, script: &Script) -> Result<Value> {
        let command =
            runtime::EvaluateParams { user_gesture: Some(true), ..evaluate(script.around(&script.by_eval())) };
        script_value(self.ask_tab(tab, command).await?)
    }

    async fn navigate(&self, tab: &str, url: &str) -> Result<()> {
        let reply = self.ask_tab(tab, page::NavigateParams::new(url)).await?;
        match text(&reply["errorText"]) {
            // An error status with no body is judged by its status, as one with a body is.
            "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => Ok(()),
            _ if reply["isDownload"] == true => Ok(()),
            error => Err(Error::new(ErrorCode::NavigationError, error)),
        }
    }

    async fn traverse(&self, tab: &str, to: Traversal) -> Result<bool> {
        if to == Traversal::Reload {
            return self.ask_tab(tab, page::ReloadParams::default()).await.map(|_| true);
        }
        let history = self.ask_tab(tab, page::GetNavigationHistoryParams {}).await?;
        let current = history["currentIndex"].as_u64().unwrap_or_default();
        let Some(position) = current.checked_add_signed(to.delta()) else { return Ok(false) };
        let entry = &history["entries"][position as usize];
        let Some(entry_id) = entry["id"].as_i64().filter(|_| position > 0 || entry["url"] != "about:blank") else {
            return Ok(false);
        };
        self.ask_tab(tab, page::NavigateToHistoryEntryParams { entry_id }).await.map(|_| true)
    }

    async fn use_logins(&self) -> Result<()> {
        let Some(command) = self.interception() else { return Ok(()) };
        // A busy frame or worker must not hold this up, and the next navigation is sent after it.
        let sessions = &self.state.lock().sessions;
        let ours = sessions.iter().filter(|(_, role)| **role != Role::Blank);
        ours.for_each(|(session, _)| self.send(session, command.clone()));
        Ok(())
    }

    async fn use_conditions(&self) -> Result<()> {
        self.apply_conditions().await;
        Ok(())
    }

    async fn evaluate_on(&self, element: &Element, script: &Script) -> Result<Value> {
        self.call_on(element, script).await
    }

    async fn style_rules(&self, element: &Element) -> Result<Option<Vec<StyleRule>>> {
        self.matched_rules(element).await.map(Some)
    }

    fn source_loader(&self) -> &dyn SourceLoader {
        self
    }

    async fn grant(&self, grant: &Grant, origin: Option<&str>) -> Result<()> {
        self.grant_permission(grant, origin).await
    }

    fn pdfs(&self, tab: &str) -> Vec<ShownPdf> {
        self.shown_pdfs(tab)
    }

    async fn is_rendering(&self, tab: &str) -> bool {
        // This command interrupts a running script, but has to wait for parsing, styling and layout.
        let asking = self.ask_tab(tab, performance::GetMetricsParams {});
        tokio::time::timeout(Duration::from_millis(500), asking).await.is_err()
    }

    async fn stop_loading(&self, tab: &str) -> Result<()> {
        self.ask_tab(tab, page::StopLoadingParams {}).await.map(drop)
    }

    async fn input(&self, tab: &str, input: Input) -> Result<()> {
        self.ask_tab(tab, input::command(input)).await.map(drop)
    }

    fn inputs_received(&self) -> Option<u64> {
        Some(self.state.lock().inputs_received)
    }

    async fn answer_dialog(&self, tab: &str, answer: &Dialog) -> Result<()> {
        self.ask_tab(tab, dialog_answer(answer)).await.map(drop)
    }

    async fn set_files(&self, input: &Element, files: &[PathBuf]) -> Result<()> {
        let (world, object) = self.object_of(input).await?;
        let command = dom::SetFileInputFilesParams {
            object_id: Some(object.clone()),
            ..dom::SetFileInputFilesParams::new(vec![])
        };
        let setting = self.ask(&world.session, set_files(command, files));
        self.send(&world.session, runtime::ReleaseObjectParams::new(object));
        setting.await.map(drop)
    }

    async fn intercept_picker(&self, tab: &str, intercept: bool) -> Result<()> {
        let params = page::SetInterceptFileChooserDialogParams::new(intercept);
        let frames = self.frames(tab).await?;
        let sessions: std::collections::HashSet<_> =
            frames.iter().filter_map(|frame| self.session_of(&frame.id).ok()).collect();
        for session in sessions {
            self.send(&session, params.clone());
        }
        Ok(())
    }

    async fn screenshot(&self, tab: &str, full_page: bool) -> Result<Vec<u8>> {
        let mut params = page::CaptureScreenshotParams::builder()
            .format(page::CaptureScreenshotFormat::Png)
            .optimize_for_speed(true);
        if full_page {
            let content = self.ask_tab(tab, page::GetLayoutMetricsParams {}).await?["cssContentSize"].take();
            let side = |name: &str| content[name].as_f64().unwrap_or(1.0).ceil();
            check_full_page(side("width"), side("height"), self.settings.screen.scale)?;
            let clip = page::Viewport { x: 0.0, y: 0.0, width: side("width"), height: side("height"), scale: 1.0 };
            params = params.clip(clip).capture_beyond_viewport(true);
        }
        // The page is laid out at another size for a moment, which does not belong in the recording.
        let _pause = full_page.then(|| self.pause_screencast());
        let png = self.ask_tab(tab, params.build()).await?;
        BASE64_STANDARD.decode(text(&png["data"])).map_err(Error::internal)
    }

    fn pause_capture(&self) -> Box<dyn Send + '_> {
        Box::new(self.pause_screencast())
    }

    async fn seed(&self, tab: &str, seed: Seed) -> Result<()> {
        let add = page::AddScriptToEvaluateOnNewDocumentParams {
            run_immediately: None,
            ..add_script(seed.script, Some(WORLD))
        };
        let added = self.router.connection.query(&self.session_of(tab)?, add).await?;
        self.state.lock().seed_script = Some(added.identifier);
        Ok(())
    }

    async fn cover_new_documents(&self, covers: &CoverList) -> Result<()> {
        self.document_sessions().iter().for_each(|session| self.cover_documents(session, covers));
        Ok(())
    }

    async fn follow_tab(&self) {
        self.screencast_tab_in_use();
    }

    async fn replace_tab(&self, tab: Option<&str>) -> Result<()> {
        self.open_tab().await?;
        if let Some(session) = tab.and_then(|tab| self.session_of(tab).ok()) {
            // Its process may be shared with other tabs, so the loop is broken as well.
            self.send(&session, runtime::TerminateExecutionParams {});
        }
        if let Some(tab) = tab {
            self.close_tab(tab).await;
        }
        Ok(())
    }

    async fn close_tab(&self, tab: &str) {
        self.send(BROWSER, close_target(tab));
        self.session_of(tab).iter().for_each(|session| self.forget_session(session));
    }

    async fn close(&self) {
        let closing: Vec<_> = match &self.id {
            _ if self.passive => {
                // The tab's user gets it back as it was.
                let uncover = |session: String| self.ask(&session, add_script("__clickcast.uncover()", Some(WORLD)));
                self.document_sessions().into_iter().map(uncover).collect()
            }
            Some(id) => vec![self.ask(BROWSER, target::DisposeBrowserContextParams::new(id.clone()))],
            None => {
                let roles: Vec<_> = self.state.lock().sessions.values().cloned().collect();
                let tabs =
                    roles.into_iter().filter_map(|role| if let Role::Tab(tab) = role { Some(tab) } else { None });
                tabs.map(|tab| self.ask(BROWSER, close_target(&tab))).collect()
            }
        };
        join_all(closing).await;
    }
}
