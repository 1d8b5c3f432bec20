//! Tours from a bare URL: `elements`, `init`, `auto` and `explore`.

mod address;
mod auto;
mod caution;
mod elements;
mod explore;
mod findings;
mod init;
mod kind;
mod limits;
mod snapshot;
mod walk;

pub use auto::auto;
pub use elements::elements;
pub use explore::explore;
pub use init::init;
