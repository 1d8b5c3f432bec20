//! Drives a real browser and reports what its pages do. It knows nothing of recordings.
//!
//! A [`Page`] holds the behaviour that every engine shares. Below it, one small driver speaks each engine's protocol.

mod actions;
mod bidi;
mod browser;
mod cdp;
mod clock;
mod connection;
mod covers;
mod downloads;
mod driver;
mod film;
mod guard;
mod keys;
mod link_intent;
mod locate;
mod page;
mod process;
mod progress;
mod proxy;
mod rules;
mod scratch;
mod socket;
mod storage;
mod storage_merge;
mod watch;
mod webdriver;
mod witness;

pub use browser::{Browser, PageOptions};
pub use clock::Clock;
pub use covers::Covers;
pub use driver::ForeignTab;
pub use keys::enters_character;
pub use link_intent::{LinkShape, has_nonce, is_article, label_is_command, url_is_command};
pub use locate::{browsers_folder, find_browser, find_channel};
pub use page::outstanding::Outstanding;
pub use page::{
    Choice, Control, Details, Discovery, Done, ListRequest, Listing, Location, Manner, Mismatch, OpenTab, Page, Still,
    Usage,
};
pub use progress::Progress;
pub use rules::FileRule;
pub use scratch::Scratch;
pub use storage::StorageState;
pub use watch::{Happening, Sink};
pub use witness::Witness;

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
