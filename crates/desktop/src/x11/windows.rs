//! Lists X11 windows and those that overlap one, with or without a window manager.

use clickcast_model::geometry::Size;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt, GetPropertyReply, MapState, Window, WindowClass};

use super::{
    link::{X11Result, XConnection, unless_refused},
    region::Patch,
};
use crate::{Source, SourceKind};

/// How deep a window manager may nest a program's window in its frames.
const FRAME_DEPTH: usize = 4;
const PROPERTY_WORDS: u32 = 256;
/// Values of `WM_STATE`.
const WITHDRAWN: u32 = 0;
const ICONIC: u32 = 3;

/// Lists the windows, topmost first.
pub fn list(link: &XConnection) -> X11Result<Vec<Source>> {
    let mut sources = Vec::new();
    for top in link.x.query_tree(link.root)?.reply()?.children.into_iter().rev() {
        let managed = unless_refused(managed_in(link, top, FRAME_DEPTH))?.unwrap_or_default();
        for window in if managed.is_empty() { vec![top] } else { managed } {
            sources.extend(unless_refused(describe(link, window))?.flatten());
        }
    }
    Ok(sources)
}

fn property(link: &XConnection, window: Window, name: impl Into<Atom>) -> X11Result<GetPropertyReply> {
    Ok(link.x.get_property(false, window, name.into(), AtomEnum::ANY, 0, PROPERTY_WORDS)?.reply()?)
}

/// The window's `WM_STATE`. `None` unless a window manager manages it.
fn state(link: &XConnection, window: Window) -> X11Result<Option<u32>> {
    let state = property(link, window, link.atoms.WM_STATE)?.value32().and_then(|mut words| words.next());
    Ok(state.filter(|&state| state != WITHDRAWN))
}

/// Whether the window is minimised. Some window managers keep such a window mapped, for their previews.
pub fn is_iconic(link: &XConnection, window: Window) -> X11Result<bool> {
    Ok(state(link, window)? == Some(ICONIC))
}

fn managed_in(link: &XConnection, window: Window, depth: usize) -> X11Result<Vec<Window>> {
    if state(link, window)?.is_some() {
        return Ok(vec![window]);
    }
    let mut found = Vec::new();
    if depth > 0 {
        for child in link.x.query_tree(window)?.reply()?.children {
            found.extend(unless_refused(managed_in(link, child, depth - 1))?.unwrap_or_default());
        }
    }
    Ok(found)
}

fn text(property: &GetPropertyReply) -> String {
    // The older properties are meant to be Latin-1, but many programs put UTF-8 there.
    match std::str::from_utf8(&property.value) {
        Err(_) if property.type_ == Atom::from(AtomEnum::STRING) => {
            property.value.iter().copied().map(char::from).collect()
        }
        _ => String::from_utf8_lossy(&property.value).into_owned(),
    }
}

fn describe(link: &XConnection, window: Window) -> X11Result<Option<Source>> {
    let attributes = link.x.get_window_attributes(window)?.reply()?;
    let (state, shown) = (state(link, window)?, attributes.map_state == MapState::VIEWABLE);
    if attributes.class != WindowClass::INPUT_OUTPUT || (state.is_none() && !shown) {
        return Ok(None);
    }
    let mut title = text(&property(link, window, link.atoms._NET_WM_NAME)?);
    if title.is_empty() {
        title = text(&property(link, window, AtomEnum::WM_NAME)?);
    }
    let geometry = link.x.get_geometry(window)?.reply()?;
    let is_helper = geometry.width.min(geometry.height) <= 1 || (attributes.override_redirect && title.is_empty());
    let class = text(&property(link, window, AtomEnum::WM_CLASS)?);
    Ok((!is_helper).then(|| Source {
        handle: format!("{window:#x}"),
        kind: SourceKind::Window,
        title,
        app: class.split('\0').rfind(|name| !name.is_empty()).unwrap_or_default().into(),
        size: Size { width: geometry.width.into(), height: geometry.height.into() },
        minimised: !shown || state == Some(ICONIC),
    }))
}

/// The window itself, or the frame around it that is a child of the root.
pub fn top_of(link: &XConnection, mut window: Window) -> X11Result<Window> {
    loop {
        let parent = link.x.query_tree(window)?.reply()?.parent;
        if parent == link.root || parent == x11rb::NONE {
            return Ok(window);
        }
        window = parent;
    }
}

/// The whole screen, measured from the window's corner.
pub fn screen_from(link: &XConnection, window: Window) -> X11Result<Patch> {
    let corner = link.x.translate_coordinates(link.root, window, 0, 0)?.reply()?;
    let root = link.x.get_geometry(link.root)?.reply()?;
    Ok(Patch::new(corner.dst_x, corner.dst_y, root.width, root.height))
}

pub struct Cover {
    /// Measured from the covered window's corner.
    pub patch: Patch,
    /// A menu or a tooltip.
    pub is_popup: bool,
}

/// The windows that are stacked above this one, wherever they are.
pub fn above(link: &XConnection, window: Window) -> X11Result<Vec<Cover>> {
    let (top, screen) = (top_of(link, window)?, screen_from(link, window)?);
    let stack = link.x.query_tree(link.root)?.reply()?.children;
    let mut questions = Vec::new();
    for other in stack.into_iter().skip_while(|&other| other != top).skip(1) {
        questions.push((link.x.get_window_attributes(other)?, link.x.get_geometry(other)?));
    }
    let mut covers = Vec::new();
    for (attributes, geometry) in questions {
        if let (Some(attributes), Some(at)) = (unless_refused(attributes.reply())?, unless_refused(geometry.reply())?)
            && attributes.map_state == MapState::VIEWABLE
            && attributes.class == WindowClass::INPUT_OUTPUT
        {
            let [width, height] = [at.width, at.height].map(|side| i32::from(side) + 2 * i32::from(at.border_width));
            let patch = Patch::new(screen.left + i32::from(at.x), screen.top + i32::from(at.y), width, height);
            covers.push(Cover { patch, is_popup: attributes.override_redirect });
        }
    }
    Ok(covers)
}
