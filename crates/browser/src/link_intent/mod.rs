//! Tells a link that commands from one that names a place. Some sites delete, approve or sign out on a plain GET.
//!
//! No sign is proof. A tour that skips a page loses little, so a doubtful link counts as a command.

mod phrase;
#[cfg(test)]
mod tests;
mod words;

use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded};

use self::{
    phrase::{Phrase, Reading},
    words::*,
};

/// A URL's path and query, decoded. A route in the fragment continues them.
struct Parts {
    segments: Vec<String>,
    query: Vec<(String, String)>,
    /// It names a file that is served as it is.
    is_static: bool,
}

/// A number, a UUID or a hash.
pub fn is_id(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    let is_token = text.len() >= 6 && digits >= 2 && split(text).iter().all(|word| word.len() < 7 || !is_word(word));
    (digits > 0 && digits == text.len()) || is_token
}

fn is_word(text: &str) -> bool {
    text.chars().all(char::is_alphabetic)
}

fn is_year(text: &str) -> bool {
    text.get(..4).is_some_and(|start| start.parse().is_ok_and(|year: u16| (1990..2100).contains(&year)))
        && !text[4..].starts_with(|next: char| next.is_ascii_alphanumeric())
}

fn is_view_parameter(name: &str) -> bool {
    let words = split(name);
    words.first().is_some_and(|first| VIEW_PARAMETERS.contains(first.as_str()))
        && words.last().is_some_and(|last| last != "id")
}

impl Parts {
    fn of(url: &Url) -> Self {
        let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or_default();
        let (route, route_query) = route.split_once('?').unwrap_or((route, ""));
        let decode = |segment: &str| percent_decode_str(segment).decode_utf8_lossy().into_owned();
        let path = url.path().split('/').chain(route.trim_start_matches('!').split('/'));
        let mut segments: Vec<_> = path.filter(|segment| !segment.is_empty()).map(decode).collect();
        let mut is_static = false;
        for segment in &mut segments {
            segment.truncate(segment.find(';').unwrap_or(segment.len()));
            let Some((stem, extension)) = segment.rsplit_once('.') else { continue };
            let (length, extension) = (stem.len(), extension.to_lowercase());
            is_static = STATIC_EXTENSIONS.contains(extension.as_str()) && route.is_empty();
            if is_static || HANDLER_EXTENSIONS.contains(extension.as_str()) {
                segment.truncate(length);
            }
        }
        let query = url.query_pairs().chain(form_urlencoded::parse(route_query.as_bytes()));
        Self { segments, query: query.map(|(name, value)| (name.into(), value.into())).collect(), is_static }
    }

    fn has_id_in_query(&self) -> bool {
        self.query.iter().any(|(name, value)| {
            let names_record = split(name).last().is_some_and(|last| last == "id" || OBJECTS.contains(last.as_str()));
            !is_view_parameter(name) && !value.is_empty() && (names_record || is_id(value))
        })
    }

    fn is_id_at(&self, position: usize) -> bool {
        let is_page_number = position > 0 && self.segments[position - 1] == "page";
        let is_month = self.segments.iter().take(position).rev().take(2).any(|earlier| is_year(earlier));
        self.segments.get(position).is_some_and(|own| is_id(own) && !is_year(own) && !is_month && !is_page_number)
    }

    fn has_id(&self) -> bool {
        self.has_id_in_query() || (0..self.segments.len()).any(|position| self.is_id_at(position))
    }

    fn is_under(&self, sections: &Words) -> bool {
        let parents = &self.segments[..self.segments.len().saturating_sub(1)];
        let has = |names: &Words| parents.iter().any(|parent| names.contains(parent.to_lowercase().as_str()));
        has(sections) && !has(&ADMIN_SECTIONS)
    }

    fn is_in_content_section(&self) -> bool {
        self.is_under(&MANUAL_SECTIONS) || self.is_under(&ARTICLE_SECTIONS)
    }

    /// `shared` segments are those of the folder in which the tour began, and say nothing of this link.
    fn path_commands(&self, shared: usize) -> bool {
        let phrases: Vec<_> = self.segments.iter().map(|segment| Phrase::new(segment)).collect();
        let (in_query, in_content) = (self.has_id_in_query(), self.is_in_content_section());
        // `/password/reset` is the form for a password that was forgotten.
        let is_password_form = !self.has_id() && phrases.iter().any(|phrase| phrase.has("password"));
        let ends_in_reading = phrases.last().is_some_and(Phrase::names_something_to_read);
        let commands = |(position, phrase): (usize, &Phrase)| {
            let is_last = position + 1 == phrases.len();
            let follows_id = position > 0 && self.is_id_at(position - 1);
            let is_on_record = is_last && (follows_id || in_query);
            let precedes_id = self.is_id_at(position + 1) && position + 2 == phrases.len();
            if self.is_static && !is_on_record {
                return phrase.signs_out() && phrase.word_count() <= 2 && !in_content;
            }
            if in_content && !(is_last && in_query) && !(phrase.is_plain() && (follows_id || precedes_id)) {
                // `/tags/reset` is a listing, and `/articles/my-post/publish` is a command.
                let is_title = is_last && position > 0 && ARTICLE_SECTIONS.contains(phrases[position - 1].first());
                let is_on_article =
                    !is_title && !self.is_under(&MANUAL_SECTIONS) && phrase.reading() == Reading::Command;
                let is_bare = phrase.word_count() == 1;
                return is_bare && (is_on_article || DELETIONS.contains(phrase.first()) || phrase.signs_out());
            }
            let has_parent_object = position > 0 && phrases[position - 1].word_count() == 1 && is_last;
            let with_parent = || Phrase::new(&self.segments[position - 1..].join(" ")).reading() == Reading::Command;
            phrase.signs_out()
                || match phrase.reading() {
                    Reading::Command => !is_password_form && (is_last || !ends_in_reading),
                    Reading::Verb => is_on_record || precedes_id || (has_parent_object && with_parent()),
                    Reading::NounOrVerb => is_on_record,
                    Reading::Name => false,
                }
        };
        phrases.iter().enumerate().skip(shared).any(commands)
    }

    fn query_commands(&self) -> bool {
        self.query.iter().any(|(name, value)| {
            if is_view_parameter(name) {
                // `index.php?page=logout`
                let is_route = ["page", "p", "view", "section"].contains(&name.as_str());
                let said = Phrase::new(value);
                return is_route
                    && (said.signs_out() || (said.reading() == Reading::Command && self.has_id_in_query()));
            }
            let (named, said) = (Phrase::new(name), Phrase::new(value.rsplit('/').next().unwrap_or_default()));
            let is_action = split(name).last().is_some_and(|last| ACTION_PARAMETERS.contains(last.as_str()));
            let by_value = match said.reading() {
                Reading::Command => is_action || said.is_plain(),
                Reading::Verb => is_action,
                Reading::NounOrVerb => is_action && self.has_id(),
                Reading::Name => false,
            };
            // `enableCache=true` is an option of a read.
            let is_option = ["enable", "disable", "hide"].contains(&named.first()) && !is_id_value(value);
            let by_name = match named.reading() {
                _ if is_option || !named.is_plain() => false,
                Reading::Command => true,
                Reading::Verb => is_id_value(value),
                Reading::NounOrVerb | Reading::Name => false,
            };
            by_value || by_name || named.signs_out() || (said.signs_out() && !value.contains('/'))
        })
    }
}

fn is_id_value(value: &str) -> bool {
    is_id(value) && value != "0"
}

/// Whether a GET of `url` may change data. `start` is a page of the site that is known to be a place.
pub fn url_is_command(url: &Url, start: &Url) -> bool {
    if url == start || url.cannot_be_a_base() {
        return false;
    }
    let (parts, known) = (Parts::of(url), Parts::of(start));
    let folders = &parts.segments[..parts.segments.len().saturating_sub(1)];
    let shared = folders.iter().zip(&known.segments).take_while(|(own, other)| own == other).count();
    parts.path_commands(shared) || parts.query_commands()
}

/// Whether a link carries a token against forged requests, which only a request that changes data needs.
/// One that the page's own URL has too is the session's.
pub fn has_nonce(url: &Url, page: &Url) -> bool {
    let own = Parts::of(page).query;
    Parts::of(url).query.iter().filter(|pair| !own.contains(pair)).any(|(name, value)| {
        let words = split(name);
        let joined = words.concat();
        let is_named = NONCE_NAMES.iter().any(|known| joined.contains(known)) && !joined.contains("announce");
        let is_token = ["token", "auth", "tok", "sig", "signature"].contains(&joined.as_str()) && value.len() >= 6;
        // Joomla's token is the parameter's name.
        let is_hash = name.len() == 32 && name.chars().all(|digit| digit.is_ascii_hexdigit()) && value == "1";
        (is_named && !value.is_empty()) || is_token || is_hash
    })
}

/// Whether a link leads to an article, whose title may hold any verb.
pub fn is_article(label: &str, url: &Url) -> bool {
    let (label, parts) = (Phrase::new(label), Parts::of(url));
    let slug = Phrase::new(parts.segments.last().map_or("", String::as_str));
    let is_titled = slug.is_prose() || (parts.is_in_content_section() && (slug.word_count() > 1 || parts.is_static));
    let is_title = label.word_count() > 2 || slug.has(label.first());
    ["how", "why", "what", "when"].contains(&label.first()) || (is_titled && is_title && !parts.has_id_in_query())
}

/// Whether a link's label tells the site to do something.
pub fn label_is_command(label: &str, url: &Url) -> bool {
    let (said, parts) = (Phrase::new(label), Parts::of(url));
    let has_id = parts.has_id();
    let leads_to_form = parts.segments.last().is_some_and(|last| ["new", "edit", "create"].contains(&last.as_str()));
    if is_article(label, url) || (!has_id && (parts.is_under(&MANUAL_SECTIONS) || said.has("password"))) {
        return false;
    }
    // "Block 17" and "Run #4" name the thing that their URL shows.
    let is_numbered = label.contains(char::is_numeric);
    match said.reading() {
        Reading::Command => true,
        Reading::Verb => has_id && !leads_to_form && said.is_plain(),
        Reading::NounOrVerb => has_id && !is_numbered && said.word_count() == 1 && NOUN_ACTIONS.contains(said.first()),
        Reading::Name => false,
    }
}

/// What links that do the same to different records have in common.
#[derive(Debug, Clone, PartialEq)]
pub struct LinkShape {
    /// With `#` for each id.
    segments: Vec<String>,
    query: Vec<(String, String)>,
    first_word: String,
}

impl LinkShape {
    /// None for a link that only pages, sorts or filters, which a site may well redirect to a page's plain URL.
    pub fn of(label: &str, url: &Url, page: &Url) -> Option<Self> {
        let Parts { segments, query, .. } = Parts::of(url);
        let unpaged =
            |segments: &[String]| segments.iter().take_while(|own| *own != "page").cloned().collect::<Vec<_>>();
        let is_same_path = unpaged(&segments) == unpaged(&Parts::of(page).segments);
        if is_same_path && query.iter().all(|(name, _)| is_view_parameter(name)) {
            return None;
        }
        let masked = |text: String| if is_id(&text) { "#".into() } else { text };
        Some(Self {
            segments: segments.into_iter().map(masked).collect(),
            query: query.into_iter().map(|(name, value)| (name, masked(value))).collect(),
            first_word: Phrase::new(label).first().into(),
        })
    }

    pub fn names_record(&self) -> bool {
        self.segments.iter().chain(self.query.iter().map(|(_, value)| value)).any(|part| part == "#")
    }

    /// The URLs differ only in ids, or the labels begin alike and the URLs differ in one part, such as a user's name.
    pub fn is_like(&self, other: &Self) -> bool {
        let has_same_form = self.segments.len() == other.segments.len()
            && self.query.iter().map(|(name, _)| name).eq(other.query.iter().map(|(name, _)| name));
        let differences = self.segments.iter().zip(&other.segments).filter(|(own, other)| own != other).count()
            + self.query.iter().zip(&other.query).filter(|(own, other)| own != other).count();
        has_same_form && differences <= usize::from(self.first_word == other.first_word)
    }
}
