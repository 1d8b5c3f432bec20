//! Decides which controls are unsafe for a tour to click. The network guard blocks what these word lists miss.

use std::sync::LazyLock;

use clickcast_browser::{Control, Details, has_nonce, is_article, label_is_command, url_is_command};
use regex::Regex;
use url::Url;

use super::snapshot::page_url;

/// The maximum words in a command's name. Longer names are headlines, in which dangerous words mean nothing.
const COMMAND_WORDS: usize = 5;

/// A link that ends in one of these leads to something to read, as "Purchase history" does.
const READING: &[&str] = &[
    "history", "log", "policy", "guide", "help", "settings", "options", "methods", "details", "orders", "slips",
    "rates",
];

/// Dangerous words: the reason to skip, words that always count, and words that count except on a plain link.
#[rustfmt::skip]
const DANGERS: &[(&str, &str, &str)] = &[
    ("it reads as signing out", r"(log|sign) ?(me )?(out|off)|abmelden|se déconnecter|déconnexion|cerrar sesión|sair|esci|uitloggen|выйти|ログアウト|退出登录|로그아웃", "disconnect|end session"),
    ("it reads as deleting", r"delete|remove|destroy|erase|purge|wipe|deactivate|revoke|unsubscribe|terminate|(close|cancel) (my |your )?(account|order|subscription|plan|booking|membership)|löschen|entfernen|supprimer|eliminar|borrar|excluir|elimina|verwijderen|удалить|削除|删除|삭제|🗑", "trash|discard|clear|reset|archive|drop|disable|ban|block|leave|empty"),
    ("it reads as paying", r"pay|buy|purchase|place (my |your )?order|order now|bezahlen|kaufen|payer|acheter|pagar|comprar|оплатить|購入|支付", "checkout|check out|donate|subscribe|upgrade|transfer|withdraw|refund|book now|charge"),
    ("it reads as sending", r"send|resend|senden|absenden|envoyer|enviar|invia|отправить|送信|发送", "submit|post|publish|save|confirm|approve|reject|invite|deploy|merge"),
];

fn words(alternatives: &str) -> Regex {
    // Writing systems without spaces have no word boundaries either.
    let (spaced, unspaced): (Vec<_>, Vec<_>) =
        alternatives.split('|').partition(|word| word.chars().all(|letter| letter < '\u{2000}'));
    let pattern =
        unspaced.iter().fold(format!(r"(?i)\b({})\b", spaced.join("|")), |pattern, word| format!("{pattern}|{word}"));
    Regex::new(&pattern).expect("a fixed pattern")
}

static PATTERNS: LazyLock<Vec<(&str, Regex, Regex)>> =
    LazyLock::new(|| DANGERS.iter().map(|(why, always, as_button)| (*why, words(always), words(as_button))).collect());

/// A link's target URL. `None` for `javascript:` and for a bare `#`.
pub fn destination(details: &Details, page: &Url) -> Option<Url> {
    let url = Url::parse(details.href.as_deref()?).ok().filter(|url| url.scheme() != "javascript")?;
    let is_placeholder =
        url.fragment() == Some("") && url[..url::Position::AfterQuery] == page[..url::Position::AfterQuery];
    (!is_placeholder).then_some(url)
}

/// The reason not to click a control, or `None` if it is safe.
pub fn objection(control: &Control, details: &Details, page: &Url, allow_destructive: bool) -> Option<&'static str> {
    let destination = destination(details, page);
    if destination
        .as_ref()
        .is_some_and(|url| url.scheme() != page.scheme() || (url.origin().is_tuple() && url.origin() != page.origin()))
    {
        return Some("it leaves the origin");
    }
    if details.download {
        return Some("it is a download");
    }
    if allow_destructive {
        return None;
    }
    let is_link = destination.is_some();
    let name: Vec<_> = control.name.split_whitespace().collect();
    let said = match name.len() {
        _ if is_link && name.last().is_some_and(|last| READING.contains(&last.to_lowercase().as_str())) => {
            String::new()
        }
        3.. if destination.as_ref().is_some_and(|url| is_article(&control.name, url)) => String::new(),
        ..=COMMAND_WORDS => name.join(" "),
        _ if is_link => String::new(),
        _ => name[..2].join(" "),
    };
    let hints = if is_link { String::new() } else { details.hints.replace(['-', '_'], " ") };
    let applies = |(_, always, as_button): &&(&str, Regex, Regex)| {
        always.is_match(&said) || always.is_match(&hints) || (!is_link && as_button.is_match(&said))
    };
    (PATTERNS.iter().find(applies).map(|(why, ..)| *why))
        .or_else(|| details.submits.then_some("it submits a form"))
        .or_else(|| link_skip_reason(&control.name, details, &destination?, page))
}

/// The reason not to follow a link. The network guard allows GETs, so every sign of a command counts here.
fn link_skip_reason(label: &str, details: &Details, url: &Url, page: &Url) -> Option<&'static str> {
    // A link within the same page sends no request.
    if page_url(url) == page_url(page) {
        None
    } else if url_is_command(url, page) {
        Some("its address reads as changing data")
    } else if label_is_command(label, url) {
        Some("its label reads as a command")
    } else if has_nonce(url, page) {
        Some("its address holds a one-time token")
    } else {
        details.protected.then_some("its markup asks for a confirmation or holds a token")
    }
}
