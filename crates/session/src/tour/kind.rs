//! What a control is to someone who shows the site. Its placement decides, and words only catch what that cannot.

use clickcast_browser::{Opens, Region};
use clickcast_model::patterns;
use url::Url;

use super::{
    address::{is_under, names_record, segments},
    findings::{Key, key_of},
    snapshot::{Candidate, PageSnapshot},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An entry of the site's menu, or the button of one of its submenus.
    Section,
    /// An entry of a menu inside the page.
    Subsection,
    Tab,
    /// It opens one row or card of a list.
    Item,
    /// It opens a dialog, or unfolds a part of the page.
    Panel,
    /// It opens a menu inside the page.
    Popup,
    Button,
    /// A button with no words.
    Icon,
    /// An entry of the site's menu with no words.
    MenuIcon,
    /// A menu's link to a part of its own page.
    Anchor,
    /// A link that filters or sorts its own page.
    Filter,
    Link,
    /// It shows or hides the site's menu.
    Drawer,
    /// The account, a footer, a pager, a row's lesser links, and whatever else surrounds the content.
    Chrome,
    /// It sets the language, the theme or another option.
    Preference,
}

patterns! {
    LANGUAGE = r"^(english|deutsch|français|español|italiano|português|nederlands|polski|svenska|dansk|norsk|suomi"
        r"|čeština|magyar|română|türkçe|русский|українська|ελληνικά|العربية|עברית|فارسی|हिन्दी|日本語|한국어|简体中文"
        r"|繁體中文|中文|tiếng việt|bahasa indonesia)( \(.*\))?$|^(en|de|fr|es|pt|nl|ru|ja|zh|ko)$"
        r"|^((change|select|switch|choose) )?(language|locale|sprache|langue|idioma)(:.*)?$"
        r"|^(language|translate|globe) icon$";
    LOCALE = r"^(ar|cs|da|de|el|en|es|fa|fi|fr|he|hu|it|ja|ko|nb|nl|pl|pt|ro|ru|sv|tr|uk|vi|zh)([-_][a-z]{2,4})?$";
    THEME = r"(dark|light|night|colou?r) ?(mode|theme|scheme)|(toggle|switch|change|select) (the )?theme"
        r"|theme (toggle|switch|picker|select)|^(dark|light|theme|appearance)$|^(moon|sun|brightness ?[0-9]?) icon$"
        r"|^(🌙|☀|🌞|🌓|◐|◑)";
    DRAWER = r"^((toggle|collapse|expand|hide|show|close|open|minimi[sz]e|pin) )?(the )?"
        r"((main|left|right|primary|mobile|site|side) )?(side ?bar|navigation|nav|menu|drawer|side panel)"
        r"( (menu|bar|panel|drawer|toggle|icon|button))?$|hamburger|^(☰|bars icon|collapse)$";
    FOLDS = r"^(collapse|hide|minimi[sz]e|pin)";
    ACCOUNT = r"^((log|sign) ?(in|up|on)|register|(my |your |edit )?(account|profile)|preferences|notifications)$"
        r"|(user|account|profile) menu|signed in as";
    /// The buttons of a site's menu that are no section of it.
    MENU_TOOL = r"^(search|help|support|feedback|what.s new)( |$)";
    TOOL = r"^(close|dismiss|cancel|copy|share|print|refresh|reload|full ?screen|zoom|undo|redo|sort|filters?|search"
        r"|(go )?back|scroll to top|select all|download|export"
        r"|table of contents|on this page|upload|choose files?)( |:|$)";
    OPENER = r"^(new|add|create|show|view|see|open|more|details|preview|about|learn more|read more)( |$)";
    SETTINGS = r"^(settings|options|configuration|einstellungen|paramètres|ajustes|設定|设置)$";
    FILE = r"\.(pdf|zip|gz|rss|atom|xml|json|csv|txt|ics|png|jpe?g|gif|svg|webp|mp[34])$";
}

/// A path's parts without the locale that leads them.
pub fn without_locale(url: &Url) -> Vec<String> {
    segments(url).into_iter().skip_while(|part| LOCALE.is_match(&part.to_lowercase())).collect()
}

/// Whether a link's address sets the language or the theme, or is this page's or the home page's in another language.
fn sets_preference(url: &Url, page: &Url) -> bool {
    let is_locale = |text: &str| LOCALE.is_match(&text.to_lowercase());
    let sets = |name: &str, value: &str| match name {
        "lang" | "language" | "locale" | "hl" | "lng" | "setlang" => is_locale(value),
        "theme" | "mode" | "scheme" => matches!(value, "dark" | "light"),
        _ => false,
    };
    let mut changed = url.query_pairs().filter(|pair| !page.query_pairs().any(|own| own == *pair));
    let (own, current, rest) = (segments(url), segments(page), without_locale(url));
    let is_mirror = own.first() != current.first() && !rest.is_empty() && rest == without_locale(page);
    let is_other_home = own.len() == 1 && rest.is_empty() && own.first() != current.first();
    is_mirror
        || is_other_home
        || changed.any(|(name, value)| sets(&name, &value))
        || (own.len() == 2 && sets(&own[0], &own[1]))
}

fn is_preference(seen: &Candidate, name: &str, target: Option<&Url>, page: &Url) -> bool {
    let placement = &seen.details.placement;
    // A page may well be about French or about dark mode, and a menu may have such a section.
    let is_about_it = target.is_some_and(|url| {
        let slug = segments(url).pop().unwrap_or_default().to_lowercase();
        matches!(placement.region, Region::ItemTitle | Region::Prose) || name.split(' ').all(|word| slug.contains(word))
    });
    let says = |text: &str| LANGUAGE.is_match(text) || THEME.is_match(text);
    let is_named = says(name) && !is_about_it && seen.control.role != "tab";
    let is_marked = !placement.has_text && THEME.is_match(&seen.details.hints.to_lowercase().replace(['-', '_'], " "));
    placement.is_translation
        || seen.control.role == "switch"
        || is_named
        || is_marked
        || target.is_some_and(|url| sets_preference(url, page))
}

pub fn kind_of(seen: &Candidate, page: &Url) -> Kind {
    let (placement, name) = (&seen.details.placement, seen.control.name.to_lowercase());
    let target = if let Key::Link(url) = key_of(seen, page) { Some(url) } else { None };
    if is_preference(seen, &name, target.as_ref(), page) {
        Kind::Preference
    } else if seen.control.role == "tab" {
        Kind::Tab
    } else if target.is_none() && DRAWER.is_match(&name) {
        if FOLDS.is_match(&name) { Kind::Preference } else { Kind::Drawer }
    } else if placement.region == Region::Margin || seen.details.minor || ACCOUNT.is_match(&name) {
        Kind::Chrome
    } else if let Some(url) = target {
        kind_of_link(seen, &url, page)
    } else {
        kind_of_button(seen, &name)
    }
}

fn kind_of_link(seen: &Candidate, url: &Url, page: &Url) -> Kind {
    let placement = &seen.details.placement;
    let is_same_path = segments(url) == segments(page);
    let is_page_number = is_same_path && !seen.control.name.chars().any(char::is_alphabetic);
    match placement.region {
        _ if is_page_number || FILE.is_match(url.path()) => Kind::Chrome,
        Region::SiteMenu if placement.has_text => Kind::Section,
        Region::SiteMenu => Kind::MenuIcon,
        Region::ItemDetail => Kind::Chrome,
        Region::ItemTitle if !is_same_path || names_record(url) => Kind::Item,
        _ if is_same_path => Kind::Filter,
        _ if !placement.has_text && !placement.has_image => Kind::Chrome,
        Region::PageMenu => Kind::Subsection,
        Region::Content if is_under(url, page) && (placement.is_heading || names_record(url)) => Kind::Item,
        _ => Kind::Link,
    }
}

fn kind_of_button(seen: &Candidate, name: &str) -> Kind {
    let placement = &seen.details.placement;
    let is_choice = placement.is_toggle || matches!(seen.control.role.as_str(), "combobox" | "option" | "canvas");
    match (placement.region, placement.opens) {
        (Region::SiteMenu, _) if placement.is_anchor && placement.has_text => Kind::Anchor,
        _ if is_choice || placement.is_anchor || TOOL.is_match(name) => Kind::Chrome,
        // A menu behind a picture is the account's.
        (Region::SiteMenu | Region::PageMenu, Some(_)) if placement.has_image => Kind::Chrome,
        (Region::SiteMenu, _) if MENU_TOOL.is_match(name) => Kind::Chrome,
        (Region::SiteMenu, _) if placement.has_text => Kind::Section,
        (Region::SiteMenu, Some(Opens::Panel)) => Kind::Drawer,
        (Region::SiteMenu, _) => Kind::MenuIcon,
        (Region::ItemTitle, None) if placement.has_text => Kind::Item,
        (Region::ItemDetail, _) if !placement.has_text => Kind::Chrome,
        (_, Some(Opens::Popup)) => Kind::Popup,
        _ if !placement.has_text => Kind::Icon,
        (_, Some(Opens::Panel)) => Kind::Panel,
        (Region::PageMenu, None) => Kind::Subsection,
        _ => Kind::Button,
    }
}

/// Whether a button's name suggests that it shows something. Most others are commands.
pub fn reads_as_opener(seen: &Candidate) -> bool {
    OPENER.is_match(&seen.control.name.to_lowercase())
}

pub fn is_settings(seen: &Candidate) -> bool {
    SETTINGS.is_match(&seen.control.name.to_lowercase())
}

/// How many of the site's sections the page shows, whether or not the tour may go to them.
pub fn sections_in(snapshot: &PageSnapshot) -> usize {
    snapshot.clickable().filter(|seen| kind_of(seen, &snapshot.url) == Kind::Section).count()
}
