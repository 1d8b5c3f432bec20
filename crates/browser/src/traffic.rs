//! Keeps a page's requests with their headers and bodies, within limits. Nothing in it is redacted.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use clickcast_model::traffic::{Body, Exchange, Headers, Message, SocketMessage};
use parking_lot::Mutex;
use tokio::sync::watch;

pub const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_TOTAL_BYTES: usize = 192 << 20;
const MAX_EXCHANGES: usize = 10_000;
/// Of each socket.
const MAX_MESSAGES: usize = 200;
const MAX_MESSAGE_BYTES: usize = 32 << 10;

#[derive(Default)]
pub struct Traffic {
    state: Mutex<State>,
    /// The requests whose bodies have been asked of the browser and have not come, and whether a script sent each.
    reading: watch::Sender<Vec<(u64, bool)>>,
}

#[derive(Default)]
struct State {
    entries: VecDeque<Entry>,
    count: u64,
    bytes: usize,
    /// By the browser's id for a request, which its redirects share.
    chains: HashMap<String, Chain>,
    /// The latest answer for each file's URL.
    files: HashMap<String, u64>,
}

struct Entry {
    exchange: Exchange,
    id: String,
    /// The time of its event on the timeline.
    event_time: Option<f64>,
    /// The page has been asked to read its body.
    was_drained: bool,
}

/// The headers as they crossed the network, with cookies, come apart from the other events and in any order.
#[derive(Default)]
struct Chain {
    hops: Vec<u64>,
    sent: Vec<Headers>,
    received: Vec<(u16, Headers)>,
    is_mocked: bool,
}

fn size(exchange: &Exchange) -> usize {
    let messages = exchange.messages.iter().flat_map(|message| &message.text).map(String::len);
    exchange.request.bytes().len() + exchange.response.bytes().len() + messages.sum::<usize>()
}

impl State {
    fn entry(&mut self, number: u64) -> Option<&mut Entry> {
        let position = number.checked_sub(self.entries.front()?.exchange.number)?;
        self.entries.get_mut(position as usize)
    }

    fn latest(&self, id: &str) -> Option<u64> {
        self.chains.get(id)?.hops.last().copied()
    }

    fn edit<T>(&mut self, number: u64, change: impl FnOnce(&mut Exchange) -> T) -> Option<T> {
        let exchange = &mut self.entry(number)?.exchange;
        let (before, result, after) = (size(exchange), change(exchange), size(exchange));
        self.bytes = self.bytes + after - before;
        for Entry { exchange, .. } in &mut self.entries {
            if self.bytes <= MAX_TOTAL_BYTES {
                break;
            }
            self.bytes -= size(exchange);
            exchange.messages.clear();
            for message in [&mut exchange.request, &mut exchange.response] {
                if !message.bytes().is_empty() {
                    message.body = Body::Lost;
                }
            }
        }
        Some(result)
    }

    fn merge_chain(&mut self, id: &str) {
        let Some(mut chain) = self.chains.remove(id) else { return };
        for (hop, &number) in chain.hops.iter().enumerate() {
            let Some(Entry { exchange, .. }) = self.entry(number) else { continue };
            exchange.is_mocked = chain.is_mocked;
            if let Some(headers) = chain.sent.get_mut(hop).filter(|headers| !headers.is_empty()) {
                exchange.request.headers = std::mem::take(headers);
            }
            if let Some(position) = chain.received.iter().position(|(status, _)| exchange.status == Some(*status)) {
                let cookies = chain.received.remove(position).1.into_iter();
                exchange.response.headers.extend(cookies.filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie")));
            }
        }
        self.chains.insert(id.into(), chain);
    }
}

fn elapsed(exchange: &Exchange) -> Duration {
    exchange.started_at.elapsed().unwrap_or_default()
}

impl Traffic {
    /// The number of the latest request.
    pub fn count(&self) -> u64 {
        self.state.lock().count
    }

    /// The requests that `wanted` accepts, oldest first. The bodies are shared and not copied.
    pub fn exchanges(&self, wanted: impl Fn(&Exchange) -> bool) -> Vec<Exchange> {
        self.state.lock().entries.iter().map(|entry| &entry.exchange).filter(|own| wanted(own)).cloned().collect()
    }

    /// Looks at the request whose event has this time.
    pub fn of_event<T>(&self, time: f64, look: impl FnOnce(&Exchange) -> T) -> Option<T> {
        let state = self.state.lock();
        state.entries.iter().rfind(|entry| entry.event_time == Some(time)).map(|entry| look(&entry.exchange))
    }

    /// Waits for the bodies that have been asked of the browser.
    pub async fn wait_for_bodies(&self, timeout: Duration) {
        tokio::time::timeout(timeout, self.reading.subscribe().wait_for(Vec::is_empty)).await.ok();
    }

    /// Waits only for the bodies of scripts' requests, and not for those of files.
    pub async fn wait_for_answers(&self, timeout: Duration) {
        let none_is_data = |reading: &Vec<(u64, bool)>| reading.iter().all(|(_, is_scripted)| !is_scripted);
        tokio::time::timeout(timeout, self.reading.subscribe().wait_for(none_is_data)).await.ok();
    }

    /// Gives its number.
    pub(crate) fn begin(&self, id: &str, mut exchange: Exchange) -> u64 {
        let state = &mut *self.state.lock();
        state.count += 1;
        (exchange.number, state.bytes) = (state.count, state.bytes + size(&exchange));
        state.chains.entry(id.into()).or_default().hops.push(state.count);
        state.entries.push_back(Entry { exchange, id: id.into(), event_time: None, was_drained: false });
        if let Some(oldest) = (state.entries.len() > MAX_EXCHANGES).then(|| state.entries.pop_front()).flatten() {
            state.bytes -= size(&oldest.exchange);
            state.chains.remove(&oldest.id);
            state.files.remove(&oldest.exchange.url);
        }
        // Raw headers also come for requests that are not kept, such as preflights.
        if state.chains.len() > 2 * MAX_EXCHANGES {
            state.chains.retain(|_, chain| !chain.hops.is_empty());
        }
        state.merge_chain(id);
        state.count
    }

    fn update<T>(&self, id: &str, change: impl FnOnce(&mut Exchange) -> T) -> Option<T> {
        let state = &mut *self.state.lock();
        let result = state.edit(state.latest(id)?, change);
        state.merge_chain(id);
        result
    }

    pub(crate) fn note_event(&self, id: &str, time: f64) {
        let state = &mut *self.state.lock();
        if let Some(entry) = state.latest(id).and_then(|number| state.entry(number)) {
            entry.event_time.get_or_insert(time);
        }
    }

    pub(crate) fn raw_headers(&self, id: &str, status: Option<u16>, headers: Headers) {
        let state = &mut *self.state.lock();
        let chain = state.chains.entry(id.into()).or_default();
        match status {
            Some(status) => chain.received.push((status, headers)),
            None => chain.sent.push(headers),
        }
        state.merge_chain(id);
    }

    /// It may come before the request has begun.
    pub(crate) fn mocked(&self, id: &str) {
        let state = &mut *self.state.lock();
        state.chains.entry(id.into()).or_default().is_mocked = true;
        state.merge_chain(id);
    }

    pub(crate) fn answered(&self, id: &str, status: u16, response: Message, step: usize) {
        self.update(id, |exchange| {
            (exchange.status, exchange.response, exchange.steps[1]) = (Some(status), response, step);
            exchange.duration_ms = elapsed(exchange).as_millis() as f64;
        });
    }

    pub(crate) fn failed(&self, id: &str, error: &str) {
        self.update(id, |exchange| {
            if exchange.status.is_none() {
                (exchange.error, exchange.duration_ms) = (Some(error.into()), elapsed(exchange).as_millis() as f64);
            }
        });
    }

    /// Notes that a body has arrived. Gives its request's number, unless it is a file that is kept already.
    pub(crate) fn finished(&self, id: &str) -> Option<u64> {
        let state = &mut *self.state.lock();
        let number = state.latest(id)?;
        let exchange = &state.entry(number)?.exchange;
        // A file from the cache has the date of its first answer.
        let version =
            |message: &Message| ["etag", "date"].iter().find_map(|name| message.header(name)).map(str::to_owned);
        let is_file = !exchange.is_scripted() && exchange.resource != "document";
        let (url, own) = (exchange.url.clone(), version(&exchange.response).filter(|_| is_file));
        let earlier = own.as_ref().and_then(|_| state.files.insert(url, number)).and_then(|number| state.entry(number));
        let same = earlier.map(|entry| &entry.exchange.response).filter(|earlier| version(earlier) == own);
        match same.map(|earlier| earlier.body.clone()) {
            Some(body @ Body::Kept(_)) => state.edit(number, |exchange| exchange.response.body = body).and(None),
            _ => Some(number),
        }
    }

    /// Keeps the body that `reading` gives, as a request's or its answer's. It counts as awaited from this call on.
    pub(crate) fn read_body<Reading: Future<Output = Option<Vec<u8>>>>(
        self: std::sync::Arc<Self>,
        number: u64,
        message: fn(&mut Exchange) -> &mut Message,
        reading: Reading,
    ) -> impl Future<Output = ()> + use<Reading> {
        let asked = (number, self.state.lock().entry(number).is_some_and(|entry| entry.exchange.is_scripted()));
        self.reading.send_modify(|reading| reading.push(asked));
        async move {
            let bytes = reading.await.filter(|bytes| bytes.len() <= MAX_BODY_BYTES);
            let body = bytes.map_or(Body::Lost, |bytes| Body::Kept(bytes.into()));
            self.state.lock().edit(number, |exchange| message(exchange).body = body);
            self.reading.send_modify(|reading| _ = reading.extract_if(.., |own| *own == asked).next());
        }
    }

    /// `text` is None for a binary message.
    pub(crate) fn message(&self, id: &str, is_sent: bool, text: Option<&str>, bytes: usize) {
        let text = text.filter(|_| bytes <= MAX_MESSAGE_BYTES).map(str::to_owned);
        self.update(id, |exchange| {
            exchange.messages.push_back(SocketMessage { is_sent, time: elapsed(exchange).as_secs_f64(), text, bytes });
            exchange.messages.drain(..exchange.messages.len().saturating_sub(MAX_MESSAGES));
            exchange.message_count += 1;
        });
    }

    /// The scripts' requests whose bodies have not ended, which the page may be ignoring. Each is given once.
    pub(crate) fn take_unread(&self) -> Vec<u64> {
        const MAX_LOOKED_AT: usize = 200;
        let entries = &mut self.state.lock().entries;
        let is_unread = |Entry { exchange, was_drained, .. }: &Entry| {
            let is_open = exchange.status.is_some() && exchange.response.body == Body::Unfinished;
            is_open && exchange.resource == "fetch" && !exchange.is_channel() && !was_drained
        };
        let unread = entries.iter_mut().rev().take(MAX_LOOKED_AT).filter(|entry| is_unread(entry));
        unread.map(|entry| (entry.was_drained = true, entry.exchange.number).1).collect()
    }

    pub(crate) fn has_bodies(&self, numbers: &[u64]) -> bool {
        let state = &mut *self.state.lock();
        numbers
            .iter()
            .all(|&number| state.entry(number).is_none_or(|own| own.exchange.response.body != Body::Unfinished))
    }

    /// The latest body that came from a URL, as text.
    pub(crate) fn text_of(&self, url: &str) -> Option<String> {
        let state = self.state.lock();
        let response = &state.entries.iter().rfind(|entry| entry.exchange.url == url)?.exchange.response;
        response.text().filter(|text| !text.is_empty()).map(str::to_owned)
    }
}
