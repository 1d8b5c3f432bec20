//! Captures at a fixed rate, and reports the window's state, on systems that deliver frames at their own pace.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    thread,
    time::{Duration, Instant},
};

use clickcast_model::{Error, Result, geometry::Size};

use crate::{COVERED_SHARE, Frame, Running, Sink, Update, WindowEvent, beat::FrameTimer};

const STATE_POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Shown,
    Covered,
    Minimised,
    Closed,
}

/// Left, top, right and bottom.
pub type Edges = [f64; 4];

impl Presence {
    pub fn under(window: Edges, above: impl IntoIterator<Item = Edges>) -> Self {
        let area = |[left, top, right, bottom]: Edges| (right - left).max(0.0) * (bottom - top).max(0.0);
        let shared = |other: Edges| {
            area([window[0].max(other[0]), window[1].max(other[1]), window[2].min(other[2]), window[3].min(other[3])])
        };
        if above.into_iter().any(|other| shared(other) > COVERED_SHARE * area(window)) {
            Self::Covered
        } else {
            Self::Shown
        }
    }
}

/// A slot that passes the newest frame, or the stream's error, from the system's thread to ours.
#[derive(Clone, Default)]
pub struct Latest(Arc<Mutex<Option<Result<Frame>>>>);

impl Latest {
    pub fn put(&self, newest: Result<Frame>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(newest);
    }

    pub fn take(&self) -> Result<Option<Frame>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().transpose()
    }
}

/// Converts BGRA rows, which are `stride` bytes apart, to an RGB frame.
pub fn frame_from_bgra(size: Size, stride: usize, bytes: &[u8]) -> Result<Frame> {
    let (width, height) = (size.width as usize, size.height as usize);
    if width == 0 || height == 0 || stride < width * 4 || bytes.len() < stride * (height - 1) + width * 4 {
        return Err(Error::internal("the system gave a picture that is smaller than it says"));
    }
    let mut rgb = Vec::with_capacity(width * height * 3);
    for row in bytes.chunks(stride).take(height) {
        rgb.extend(row[..width * 4].as_chunks::<4>().0.iter().flat_map(|&[blue, green, red, _]| [red, green, blue]));
    }
    Ok(Frame { at: Instant::now(), size, rgb })
}

/// Starts the capture thread, on which `open` returns the frame getter. `survey` may be slow, so gets its own thread.
pub fn capture<NextFrame: FnMut() -> Result<Option<Frame>>>(
    fps: u32,
    sink: Sink,
    open: impl FnOnce() -> Result<NextFrame> + Send + 'static,
    survey: impl Fn() -> Presence + Send + 'static,
) -> Result<Running> {
    let running = Arc::new(());
    let (wanted, presence) = (Arc::downgrade(&running), Arc::new(Mutex::new(Presence::Shown)));
    let surveyed = Arc::downgrade(&presence);
    let surveying = move || {
        while let Some(presence) = surveyed.upgrade() {
            let now = survey();
            *presence.lock().unwrap_or_else(PoisonError::into_inner) = now;
            drop(presence);
            thread::sleep(STATE_POLL_INTERVAL);
        }
    };
    let capturing = move || {
        let presence = || *presence.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = open().and_then(|take| beat(fps, &sink, &wanted, take, presence)) {
            // A closing window first shows as a capture error, so wait for its state to be polled again.
            thread::sleep(2 * STATE_POLL_INTERVAL);
            sink.tell(if presence() == Presence::Closed { WindowEvent::Closed } else { WindowEvent::Failed(error) });
        }
    };
    thread::Builder::new().name("survey".into()).spawn(surveying).map_err(Error::internal)?;
    thread::Builder::new().name("capture".into()).spawn(capturing).map_err(Error::internal)?;
    Ok(Box::new(running))
}

fn news_of(before: Presence, now: Presence) -> Vec<WindowEvent> {
    let left = match (before, now) {
        (_, Presence::Closed) => None,
        (Presence::Minimised, _) => Some(WindowEvent::Restored),
        (Presence::Covered, Presence::Shown) => Some(WindowEvent::Uncovered),
        _ => None,
    };
    let entered = match now {
        Presence::Shown => None,
        Presence::Covered => Some(WindowEvent::Covered { seen: true }),
        Presence::Minimised => Some(WindowEvent::Minimised),
        Presence::Closed => Some(WindowEvent::Closed),
    };
    left.into_iter().chain(entered).filter(|_| before != now).collect()
}

fn beat(
    fps: u32,
    sink: &Sink,
    wanted: &Weak<()>,
    mut take: impl FnMut() -> Result<Option<Frame>>,
    presence: impl Fn() -> Presence,
) -> Result<()> {
    let (mut beat, mut told, mut size) = (FrameTimer::new(fps), Presence::Shown, None);
    while wanted.strong_count() > 0 {
        let now = presence();
        news_of(std::mem::replace(&mut told, now), now).into_iter().for_each(|news| sink.tell(news));
        let frame = match now {
            Presence::Closed => break,
            Presence::Minimised => None,
            Presence::Shown | Presence::Covered => take()?,
        };
        if let Some(frame) = &frame
            && size.replace(frame.size).is_some_and(|before| before != frame.size)
        {
            sink.tell(WindowEvent::Resized(frame.size));
        }
        sink.send(frame.map_or_else(|| Update::Unchanged(Instant::now()), Update::Frame));
        beat.wait(sink);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padded_rows_become_rgb_and_short_ones_are_refused() {
        let (size, bytes) = (Size { width: 1, height: 2 }, [3, 2, 1, 255, 9, 9, 6, 5, 4, 0]);
        assert_eq!(frame_from_bgra(size, 6, &bytes).unwrap().rgb, [1, 2, 3, 4, 5, 6]);
        assert!(frame_from_bgra(size, 7, &bytes).is_err());
    }

    #[test]
    fn each_change_of_the_window_is_told_once() {
        let window = [0.0, 0.0, 100.0, 100.0];
        assert_eq!(Presence::under(window, [[98.0, 0.0, 200.0, 100.0]]), Presence::Shown);
        let covered = Presence::under(window, [[50.0, 0.0, 200.0, 100.0]]);
        let (latest, presence) = (Latest::default(), Arc::new(Mutex::new(Presence::Shown)));
        let ((sink, mut feed), taken, surveyed) = (crate::feed(), latest.clone(), presence.clone());
        let _running = capture(200, sink, || Ok(move || taken.take()), move || *surveyed.lock().unwrap()).unwrap();

        let picture = |width| frame_from_bgra(Size { width, height: 1 }, 8, &[0; 8]);
        latest.put(picture(1));
        assert!(feed.any(|update| matches!(update, Update::Frame(_))));
        latest.put(picture(2));
        let mut news = feed.filter_map(|update| match update {
            Update::WindowEvent(WindowEvent::Stalled | WindowEvent::Resumed) => None,
            Update::WindowEvent(news) => Some(news),
            _ => None,
        });
        assert_eq!(news.next(), Some(WindowEvent::Resized(Size { width: 2, height: 1 })));
        for (now, wanted) in [
            (covered, WindowEvent::Covered { seen: true }),
            (Presence::Minimised, WindowEvent::Minimised),
            (Presence::Shown, WindowEvent::Restored),
            (Presence::Closed, WindowEvent::Closed),
        ] {
            *presence.lock().unwrap() = now;
            assert_eq!(news.next(), Some(wanted));
        }
        assert_eq!(news.next(), None);
    }
}
