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
mod external;
mod frame;
mod guard;
mod http;
mod input;
mod keys;
mod link_intent;
mod locate;
mod logins;
mod page;
mod process;
mod progress;
mod proxy;
mod repeatable;
mod rules;
mod scratch;
mod screenshot_poller;
mod socket;
mod stepped_time;
mod storage;
mod storage_merge;
mod tracker;
mod webdriver;

pub use browser::Browser;
pub use clock::Clock;
pub use covers::Covers;
pub use driver::{ExternalTab, PageOptions};
pub use external::ExternalPage;
pub use keys::enters_character;
pub use link_intent::{LinkShape, has_nonce, is_article, is_id, label_is_command, url_is_command};
pub use locate::{browsers_folder, find_browser, find_channel};
pub use logins::Login;
pub use page::api::page_api_schema;
pub use page::outline::{CoveredStill, PageOutline};
pub use page::outstanding::Outstanding;
pub use page::{
    ActionOptions, ActionResult, Choice, Control, ControlHints, Details, Discovery, ListRequest, Listing, Location,
    Mismatch, OpenTab, Page, Pdf, Repaint, Still, Usage,
};
pub use page::{Appearance, Opens, Placement, Region};
pub use page::{Aspect, NewText, Outcome, TextKind};
pub use progress::Progress;
pub use rules::FileRule;
pub use scratch::TempFolder;
pub use storage::StorageState;
pub use tracker::{PageOutput, Sink};

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
