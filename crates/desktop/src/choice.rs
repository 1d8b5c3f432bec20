//! Selects one capture source by title or handle. An ambiguous match is an error.

use std::fmt::{self, Display};

use clickcast_model::{Error, ErrorCode, Result};

use crate::{Source, SourceKind};

const LISTED: usize = 5;
const TITLE_CHARACTERS: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    /// The whole title, or else a fragment of it in any case.
    Title(String),
    Handle(String),
}

impl Choice {
    pub fn among<'a>(&self, sources: &'a [Source]) -> Result<&'a Source> {
        match self.matches(sources)?[..] {
            [only] => Ok(only),
            [] if sources.is_empty() => Err(Error::new(ErrorCode::LocatorMissing, "no window is open")),
            [] => Err(Error::new(ErrorCode::LocatorMissing, format!("no window has {self}"))
                .hint(format!("There are:{}", list(&sources.iter().collect::<Vec<_>>())))),
            ref several => {
                Err(Error::new(ErrorCode::SelectorAmbiguous, format!("{} windows have {self}", several.len()))
                    .hint(format!("Give more of the title, or a handle:{}", list(several))))
            }
        }
    }

    fn matches<'a>(&self, sources: &'a [Source]) -> Result<Vec<&'a Source>> {
        let title = match self {
            Self::Handle(handle) => {
                return Ok(sources.iter().filter(|source| same_handle(&source.handle, handle)).collect());
            }
            Self::Title(title) if title.trim().is_empty() => {
                return Err(Error::usage("the title is empty").hint("Give a part of it, or a handle."));
            }
            Self::Title(title) => title,
        };
        let windows = || sources.iter().filter(|source| source.kind == SourceKind::Window);
        let exact: Vec<_> = windows().filter(|window| window.title == *title).collect();
        if !exact.is_empty() {
            return Ok(exact);
        }
        let fragment = title.to_lowercase();
        Ok(windows().filter(|window| window.title.to_lowercase().contains(&fragment)).collect())
    }
}

/// Whether two handles are equal. Other tools print them in decimal, or in hexadecimal with leading zeros.
fn same_handle(known: &str, given: &str) -> bool {
    let number = |handle: &str| match handle.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => handle.parse().ok(),
    };
    known == given || number(known).is_some_and(|known| number(given) == Some(known))
}

fn list(sources: &[&Source]) -> String {
    let mut lines: Vec<_> = sources.iter().take(LISTED).map(|source| format!("\n  {source}")).collect();
    if sources.len() > LISTED {
        lines.push(format!("\n  and {} more", sources.len() - LISTED));
    }
    lines.concat()
}

/// Truncates and quotes text, on one line, with control characters escaped.
fn quoted(text: &str) -> String {
    format!("{:?}", clickcast_model::text::cut(text, TITLE_CHARACTERS))
}

impl Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Title(title) => write!(out, "{} in the title", quoted(title)),
            Self::Handle(handle) => write!(out, "the handle {}", quoted(handle)),
        }
    }
}

impl Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            SourceKind::Window => "window",
            SourceKind::Display => "display",
        };
        write!(out, "{} {kind} {}", self.handle, quoted(&self.title))?;
        if !self.app.is_empty() {
            write!(out, " of {}", quoted(&self.app))?;
        }
        if self.size.width > 0 {
            write!(out, " {}x{}", self.size.width, self.size.height)?;
        }
        if self.minimised { write!(out, " (minimised)") } else { Ok(()) }
    }
}
