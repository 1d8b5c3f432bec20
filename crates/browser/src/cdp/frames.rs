//! The frames of a context's tabs, whichever process each lives in.

use clickcast_model::Result;
use serde_json::Value;

use crate::{
    connection::{gone, text},
    driver::FRAME_LIMIT,
    frame::{Frame, FrameId},
};

#[derive(Debug, Clone, PartialEq)]
pub struct World {
    pub session: String,
    pub id: u64,
    pub unique_id: String,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub frame: Frame,
    pub session: String,
    /// Where the in-page script runs, once the browser has said.
    pub world: Option<World>,
    /// The id of its document's request, if that is a PDF.
    pub pdf_loader: Option<String>,
}

#[derive(Default)]
pub struct Frames(Vec<Entry>);

impl Frames {
    pub fn get(&self, id: &str) -> Result<&Entry> {
        self.0.iter().find(|entry| entry.frame.id == id).ok_or_else(gone)
    }

    /// Adds the frame if it is new, and notes the session that now speaks for it.
    pub fn enter(&mut self, id: &str, parent: Option<&str>, session: &str) -> &mut Entry {
        let position = self.0.iter().position(|entry| entry.frame.id == id).unwrap_or_else(|| {
            let frame = Frame { id: id.into(), parent: None, url: String::new() };
            self.0.push(Entry { frame, session: session.into(), world: None, pdf_loader: None });
            self.0.len() - 1
        });
        let entry = &mut self.0[position];
        entry.frame.parent = parent.map(Into::into).or(entry.frame.parent.take());
        entry.session = session.into();
        entry.world.take_if(|world| world.session != session);
        entry
    }

    pub fn is_our_world(&self, session: &str, id: &Value) -> bool {
        self.0.iter().flat_map(|entry| &entry.world).any(|world| world.session == session && *id == world.id)
    }

    pub fn forget_worlds(&mut self, is_gone: impl Fn(&World) -> bool) {
        for entry in &mut self.0 {
            entry.world.take_if(|world| is_gone(world));
        }
    }

    fn children(&self, id: &str) -> impl Iterator<Item = &Frame> {
        self.0.iter().map(|entry| &entry.frame).filter(move |frame| frame.parent.as_deref() == Some(id))
    }

    /// Removes everything inside a frame, but for the frames whose session `stays`, and returns what was removed.
    pub fn empty_except(&mut self, id: &str, stays: impl Fn(&str) -> bool) -> Vec<FrameId> {
        let leaves = |entry: &&Entry| entry.frame.parent.as_deref() == Some(id) && !stays(&entry.session);
        let children: Vec<_> = self.0.iter().filter(leaves).map(|entry| entry.frame.id.clone()).collect();
        children.iter().flat_map(|child| self.remove(child)).collect()
    }

    /// Enters what `Page.getFrameTree` has found inside a frame.
    pub fn enter_tree(&mut self, tree: &Value, session: &str) {
        for child in tree["childFrames"].as_array().into_iter().flatten() {
            let frame = &child["frame"];
            self.enter(text(&frame["id"]), frame["parentId"].as_str(), session).frame.url = text(&frame["url"]).into();
            self.enter_tree(child, session);
        }
    }

    pub fn remove(&mut self, id: &str) -> Vec<FrameId> {
        self.0.retain(|entry| entry.frame.id != id);
        [self.empty_except(id, |_| false), vec![id.to_owned()]].concat()
    }

    pub fn tree(&self, tab: &str) -> Result<Vec<Frame>> {
        let has_document =
            |frame: &&Frame| !frame.url.is_empty() || self.get(&frame.id).is_ok_and(|entry| entry.world.is_some());
        let (mut tree, mut next) = (Vec::new(), vec![&self.get(tab)?.frame]);
        while let Some(frame) = next.pop().filter(|_| tree.len() < FRAME_LIMIT) {
            tree.push(frame.clone());
            let children: Vec<_> = self.children(&frame.id).filter(has_document).collect();
            next.extend(children.into_iter().rev());
        }
        Ok(tree)
    }
}
