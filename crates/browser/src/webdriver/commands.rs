//! The `Driver` trait in terms of WebDriver.

use std::{path::PathBuf, sync::atomic::Ordering, time::Duration};

use async_trait::async_trait;
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Dialog, Grant},
    geometry::Size,
    timeline::BlindSpot,
};
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::{
    context::{Context, INIT_OBJECT, Turn, tab_of},
    exchange::{PollRequest, Work},
    gtk, poll,
    relay::Navigation,
    session::Refused,
};
use crate::{
    actions,
    covers::CoverList,
    driver::{Driver, Invocation, Script, Traversal, check_full_page, refuse_unwatched_file},
    frame::{Element, Frame},
    input::{Input, InputState},
    keys,
    page::api,
    storage::Seed,
    tracker::State,
};

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// Going back shows within this long, if there is somewhere to go.
const BACK_TIMEOUT: Duration = Duration::from_millis(1500);
const REQUEST_TIMEOUT: Duration = Duration::from_millis(500);
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(520);
const DOUBLE_CLICK_DISTANCE: f64 = 6.0;
const MAX_SCREENSHOTS_COMPARED: usize = 3;
/// The largest window that can be drawn, in device pixels.
const MAX_WINDOW_SIZE: f64 = 16_000.0;

/// How long to wait before a press, so that WebKit does not take two single clicks for a double click.
fn double_click_pause(state: &InputState, input: &Input) -> Duration {
    match (input, state.last_press) {
        (Input::Button { at, button, down: true, clicks: 1 }, Some((when, before, same)))
            if *button == same && (at.x - before.x).abs().max((at.y - before.y).abs()) <= DOUBLE_CLICK_DISTANCE =>
        {
            DOUBLE_CLICK_TIME.saturating_sub(when.elapsed())
        }
        _ => Duration::ZERO,
    }
}

impl Context {
    /// Takes a full-page screenshot, by making the window as tall as the page for a moment.
    async fn full_page_screenshot(&self, tab: &str) -> Result<Vec<u8>> {
        let (_pause, mut turn, screen) = (self.poller.pause(), self.take_turn().await, &self.settings.screen);
        let measure = "const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
            return { width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) }";
        let size: Size =
            serde_json::from_value(turn.execute(tab, measure, json!([])).await?).map_err(Error::internal)?;
        let longest = MAX_WINDOW_SIZE / screen.scale;
        check_full_page(size.width.into(), size.height.into(), screen.scale)?;
        if f64::from(size.width.max(size.height)) > longest {
            let Size { width, height } = size;
            return Err(Error::invalid(format!(
                "the page is {width}x{height} px; WebKit's full-page picture may be {longest:.0} px tall"
            ))
            .hint("Take the viewport instead, after scrolling to the part that matters."));
        }
        let png = async {
            turn.fit(tab, size).await?;
            let laid_out = "return new Promise(done => requestAnimationFrame(() => setTimeout(done)))";
            turn.execute(tab, laid_out, json!([])).await?;
            if turn.execute(tab, measure, json!([])).await? != json!(size) {
                self.tracker.caveat(
                    "WebKit took the full page in a tall window, which stretched what is sized by the viewport",
                    None,
                );
            }
            Ok(self.capture(tab).await?)
        };
        let png = png.await;
        turn.fit(tab, screen.viewport).await?;
        png
    }
}

impl Turn<'_> {
    async fn send(&mut self, tab: &str, input: &Input) -> Result<()> {
        let mut sequences = actions::sequences(input)?;
        if let Input::Wheel { .. } = input {
            // WebKit scrolls by the difference from a wheel's previous amount, so each turn has a new wheel.
            sequences[0]["id"] = format!("wheel {}", self.context.jobs.fetch_add(1, Ordering::Relaxed)).into();
        }
        self.post(tab, "/actions", json!({ "actions": sequences })).await?;
        self.context.state.lock().input_state.sent(input);
        Ok(())
    }
}

#[async_trait]
impl Driver for Context {
    async fn frames(&self, tab: &str) -> Result<Vec<Frame>> {
        Ok(self.frame_tree(tab).await?)
    }

    async fn frame_owner(&self, frame: &Frame) -> Result<Element> {
        let (parent, handle) = frame.id.rsplit_once('/').ok_or(Refused::Gone)?;
        Ok(Element { frame: parent.into(), handle: handle.parse().map_err(Error::internal)? })
    }

    async fn call(&self, frame: &str, invocation: &Invocation) -> Result<Value> {
        let outcome = self.run(frame, Work::Method(invocation)).await?;
        outcome.map_err(|thrown| Error::new(ErrorCode::ScriptError, thrown))
    }

    /// A page's Content Security Policy can forbid `eval` to WebDriver too, so it is the last resort.
    async fn evaluate(&self, tab: &str, script: &Script) -> Result<Value> {
        let source = script.source.trim().trim_end_matches(';');
        let outcome = match self.run(tab, Work::Script(&script.around(&format!("({source}\n)")))).await {
            // It is no expression, and so was not run.
            Err(Refused::Script(_)) => {
                let statements = format!(
                    "(() => {{ try {{ (0, eval)('') }} catch {{ {source}\n; return }} return {} }})()",
                    script.by_eval()
                );
                self.run(tab, Work::Script(&script.around(&statements))).await
            }
            other => other,
        };
        outcome?.map_err(|thrown| Error::new(ErrorCode::ScriptError, thrown))
    }

    /// WebKit lets a frame of another origin take the focus only once it has been used, so it gets a tap on Shift.
    async fn allow_focus(&self, frame: &str) -> Result<()> {
        let origin = |frame: &str| Some(Url::parse(&self.state.lock().frames.get(frame)?.url).ok()?.origin());
        if frame == tab_of(frame) || origin(frame) == origin(tab_of(frame)) {
            return Ok(());
        }
        let (mut turn, shift) = (self.take_turn().await, keys::chord("Shift")?.remove(0));
        turn.go_to(frame).await?;
        for down in [true, false] {
            turn.send(tab_of(frame), &Input::Key { key: shift.clone(), down, modifiers: 0 }).await?;
        }
        Ok(())
    }

    async fn catch_up(&self) -> Result<()> {
        let until = Instant::now() + REQUEST_TIMEOUT;
        loop {
            match self.catch_up_now().await {
                Err(refused @ Refused::Ended) => return Err(refused.into()),
                Ok(true) if Instant::now() < until && self.tracker.read(|state| state.loading().is_empty()) => {
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
                _ => return Ok(()),
            }
        }
    }

    async fn navigate(&self, tab: &str, url: &str) -> Result<()> {
        refuse_unwatched_file("WebKit", &self.rules, url)?;
        if url.starts_with("file:") {
            self.tracker.caveat("WebKit does not report the files that a file: page loads", Some(BlindSpot::Requests));
        }
        let mut turn = self.take_turn().await;
        let mut before = turn.ask(tab, PollRequest::default()).await;
        // A document that cannot answer could not be told from the next, so a blank one comes between.
        if let Err(Refused::Broken) = before {
            turn.post(tab, "/url", json!({ "url": "about:blank" })).await?;
            while let Err(Refused::Broken | Refused::Gone) = before {
                tokio::time::sleep(POLL_INTERVAL).await;
                before = turn.ask(tab, PollRequest::default()).await;
            }
            if url == "about:blank" {
                return Ok(());
            }
        }
        let before = before.map(|polled| polled.document).unwrap_or_default();
        self.relay.iter().for_each(|relay| relay.traffic().forget_navigation());
        self.state.lock().failure = None;
        turn.post(tab, "/url", json!({ "url": url })).await?;
        drop(turn);
        loop {
            let mut turn = self.take_turn().await;
            let Ok(polled) = tokio::time::timeout(poll::TIMEOUT, turn.ask(tab, PollRequest::default())).await else {
                if self.assume_arrival() {
                    return Ok(());
                }
                continue;
            };
            match polled {
                // The browser's own error page is the only one that leaves no URL.
                Ok(polled) if polled.document != before && polled.url == "about:blank" && url != polled.url => {
                    // The next document may have come since the question. Then the next round finds it.
                    let read = "return location.href === 'about:blank' && document.body?.innerText";
                    let said = turn.execute(tab, read, json!([])).await.unwrap_or_default();
                    if let Some(said) = said.as_str().filter(|said| !said.is_empty()) {
                        return Err(Error::new(ErrorCode::NavigationError, said));
                    }
                }
                Ok(polled) if polled.document != before => {
                    let failure = self.state.lock().failure.take();
                    return failure.map_or(Ok(()), |why| Err(Error::new(ErrorCode::NavigationError, why)));
                }
                Ok(polled) if polled.url == url && url.contains('#') => return Ok(()),
                Ok(_) | Err(Refused::Gone) => {}
                Err(refused) => return Err(refused.into()),
            }
            drop(turn);
            if self.relay.as_ref().is_some_and(|relay| relay.traffic().navigation() == Some(&Navigation::NoDocument)) {
                return Ok(());
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn traverse(&self, tab: &str, to: Traversal) -> Result<bool> {
        let navigations = |state: &State| state.tab().map_or(0, |tab| tab.navigations);
        let before = self.tracker.read(navigations);
        if before < 2 && to != Traversal::Reload {
            return Ok(false);
        }
        self.relay.iter().for_each(|relay| relay.traffic().is_going_back = to != Traversal::Reload);
        let command = match to {
            Traversal::Back => "/back",
            Traversal::Reload => "/refresh",
            Traversal::Forward => "/forward",
        };
        self.take_turn().await.post(tab, command, json!({})).await?;
        let until = Instant::now() + BACK_TIMEOUT;
        loop {
            let is_late = Instant::now() > until;
            self.catch_up().await?;
            let is_coming = self.relay.as_ref().is_some_and(|relay| relay.traffic().is_document_coming());
            if is_coming || self.tracker.read(navigations) > before {
                return Ok(true);
            }
            if is_late {
                return Ok(to == Traversal::Reload);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn grant(&self, _: &Grant, _: Option<&str>) -> Result<()> {
        Err(Error::unsupported("WebKit cannot grant permissions").hint("Use the engine chromium."))
    }

    async fn use_logins(&self) -> Result<()> {
        self.relay.as_ref().map(drop).ok_or_else(|| Error::unsupported("Safari cannot be given an HTTP sign-in"))
    }

    async fn stop_loading(&self, tab: &str) -> Result<()> {
        Ok(self.take_turn().await.execute(tab, "window.stop()", json!([])).await.map(drop)?)
    }

    async fn input(&self, tab: &str, input: Input) -> Result<()> {
        self.relay.iter().for_each(|relay| relay.traffic().is_going_back = false);
        if let Input::Text(text) = input {
            self.frame_tree(tab).await?;
            return self.call(&self.focused_frame(tab), &api::insertText(&text).invocation).await.map(drop);
        }
        let mut turn = self.take_turn().await;
        let (pause, left_down) = {
            let input_state = &self.state.lock().input_state;
            (double_click_pause(input_state, &input), input_state.left_down(&input))
        };
        for release in &left_down {
            turn.send(tab, release).await?;
        }
        if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
        turn.send(tab, &input).await
    }

    async fn answer_dialog(&self, _: &str, answer: &Dialog) -> Result<()> {
        Ok(self.take_turn().await.answer_dialog(answer).await?)
    }

    async fn set_files(&self, Element { frame, handle }: &Element, files: &[PathBuf]) -> Result<()> {
        Ok(self.take_turn().await.give_files(frame, &format!("{INIT_OBJECT}.held({handle})"), files).await?)
    }

    async fn screenshot(&self, tab: &str, full_page: bool) -> Result<Vec<u8>> {
        if full_page {
            return self.full_page_screenshot(tab).await;
        }
        let (mut turn, mut earlier) = (self.take_turn().await, Vec::new());
        loop {
            // Asking answers any dialog that is in the way.
            turn.ask(tab, PollRequest::default()).await?;
            match self.capture(tab).await {
                Err(Refused::DialogOpen) => {}
                // The window can lag behind the page, so two screenshots have to agree, unless it never rests.
                Ok(png) if earlier.last() != Some(&png) && earlier.len() < MAX_SCREENSHOTS_COMPARED => {
                    earlier.push(png)
                }
                other => return Ok(other?),
            }
        }
    }

    fn pause_capture(&self) -> Box<dyn Send + '_> {
        Box::new(self.poller.pause())
    }

    async fn seed(&self, _: &str, seed: Seed) -> Result<()> {
        self.relay()?.traffic().seed = Some(seed);
        Ok(())
    }

    async fn cover_new_documents(&self, _covers: &CoverList) -> Result<()> {
        // Each document's script is made when it is needed, with the covers of that moment.
        Ok(())
    }

    async fn close_tab(&self, tab: &str) {
        let mut turn = self.take_turn().await;
        turn.close_window(tab).await.ok();
        turn.forget_window(tab);
    }

    async fn replace_tab(&self, tab: Option<&str>) -> Result<()> {
        let mut turn = self.take_turn().await;
        // To close a stuck window, or to end its process, would end the session. So it is left, frozen.
        if self.tracker.read(|state| state.tabs().count() == 1) {
            self.processes.lock().iter().for_each(gtk::freeze_busiest_page);
        }
        let window = turn.new_window().await?;
        turn.adopt(&window, false).await?;
        tab.into_iter().for_each(|tab| turn.forget_window(tab));
        Ok(())
    }

    async fn close(&self) {
        // Safari is no child of ours, and closes its window only when it is told to.
        if self.relay.is_none() {
            self.session.delete("").await.ok();
        }
        let processes = self.processes.lock().take();
        if let Some(processes) = processes {
            processes.kill().await;
        }
    }
}
