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
mod dead_proxy;
mod downloads;
mod driver;
mod external;
mod frame;
mod guard;
mod http;
mod input;
mod interception;
mod keys;
mod link_intent;
mod locate;
mod logged;
mod logins;
mod page;
mod process;
mod progress;
mod proxy;
mod repeatable;
mod replay;
mod routes;
mod rules;
mod scratch;
mod screenshot_poller;
mod socket;
mod source_maps;
mod stepped_time;
mod storage;
mod storage_merge;
mod styles;
mod tracker;
mod traffic;
mod webdriver;

pub use browser::Browser;
pub use clock::Clock;
pub use covers::Covers;
pub use driver::{ExternalTab, PageOptions};
pub use external::ExternalPage;
pub use keys::enters_character;
pub use link_intent::{LinkShape, has_nonce, is_article, is_id, label_is_command, url_is_command};
pub use locate::{browsers_folder, find_browser, find_channel};
pub use logged::{LoggedDetail, LoggedDetails};
pub use logins::Login;
pub use page::api::page_api_schema;
pub use page::inspect::{Component, Contrast, Inspection};
pub use page::network::Conditions;
pub use page::outline::{CoveredStill, PageOutline};
pub use page::outstanding::Outstanding;
pub use page::{
    ActionOptions, ActionResult, Choice, Control, ControlHints, Details, Discovery, ListRequest, Listing, Location,
    Mismatch, OpenTab, Page, Pdf, Repaint, Still, Usage,
};
pub use page::{Appearance, Opens, Placement, Region};
pub use page::{Aspect, NewText, Outcome, TextKind};
pub use progress::Progress;
pub use replay::{Injection, KeptAnswers, Replay, ReplayLog, faulty_answer, is_long_poll, without_ids};
pub use rules::{FileRule, NetworkOptions};
pub use scratch::TempFolder;
pub use source_maps::Place;
pub use storage::StorageState;
pub use styles::{Declaration, StyleRule};
pub use tracker::{PageOutput, Sink};
pub use traffic::Traffic;

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
