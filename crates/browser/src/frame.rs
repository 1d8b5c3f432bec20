//! Frames and their elements, as every engine names them.

/// A frame's id. A tab has the id of its main frame.
pub type FrameId = String;

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub url: String,
}

/// An element that the in-page script of `frame` holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Element {
    pub frame: FrameId,
    pub handle: u64,
}
