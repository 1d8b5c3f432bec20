//! Reads the titles of Playwright's steps, which have had three formats:
//!
//! | Versions | Title |
//! |---|---|
//! | 1.52 | `locator.fill(text)`, `page.type(#name, text)` |
//! | 1.53 to 1.62 | `Fill "text" locator('#name')` |
//! | 1.63 and later | `Fill "text"`, with the locator as the subtitle |

use std::sync::LazyLock;

use clickcast_model::{fixed_regex::fixed, patterns, redact::REDACTED, secret::script};
use regex::Regex;

use super::TestStep;

/// A step's title in the newest format.
#[derive(Debug, Clone, PartialEq)]
pub struct StepTitle {
    pub category: String,
    pub title: String,
    pub subtitle: Option<String>,
    /// The URL that an older title holds.
    pub url: Option<String>,
}

/// What a step typed.
#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    None,
    /// A title does not escape its text, so it may have several readings. The longest is first.
    Text {
        readings: Vec<String>,
        key_by_key: bool,
    },
    Key(char),
    /// It typed text that its title leaves out.
    Unstated,
    /// The title's format is unknown, so any part of it may be typed text.
    Unknown,
}

patterns! {
    /// How the titles of calls that type nothing begin.
    HARMLESS =
        r"^(?:Abort|Accept dialog|Accessibility|Add|Aria|Blur|Bounding|Bring|Call|Cancel|Check|Clear|Click|Close"
        r"|Connect|Continue|Create|Delete|Detach|Disconnect|Dismiss|Dispatch|Double click|Drag|Drop|Emulate"
        r"|Evaluate|Expect|Expose|Fast forward|Focus|Fulfill|Generate|Get|Go|Grant|Group|Hide|Highlight|Hover|Install"
        r"|Is|Launch|List|Mouse|Navigate|PDF|Pause|Pick|Query|Register|Reload|Remove|Request|Resume|Route|Run"
        r"|Screenshot|Scroll|Select|Show|Start|Step|Stop|Tap|Trace|Uncheck|Unregister|Unroute|Wait|Send (?:CDP|WebSocket)"
        r"|Set (?:HTTP|WebStorage|content|extra|fixed|geolocation|input files|offline|overlay|storage|system|viewport)"
        r"|FETCH|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)(?: |$)";
    TYPING = r#"(?s)^(Fill|Type|Insert|Press|Key down|Key up) "(.*)$"#;
    WITH_URL = r#"(?s)^(Navigate|[A-Z]{3,7})(?: to)? "(.*)"$"#;
    LOCATOR = r"^(?:locator|frameLocator|getBy\w+)\(";
    MATCHER = r"^(?:(?:soft|poll|not|resolves|rejects) )*to[A-Z]\w*$";
    CHARACTER_KEY = r"(?s)^(?:Shift\+)?(?:Key|Digit|Numpad)?(.)$";
}
/// `owner.method(arguments)`, with a chain of locators before the method if the selector came from one.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#"'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|/(?:\\.|[^/\\])+/"#;
    let link =
        format!(r"(?:locator|frameLocator|getBy\w+|filter|first|last|nth|contentFrame|and|or)\((?:{string}|[^'/])*?\)");
    fixed(&format!(r"(?s)^([a-z]\w*)\.(?:((?:{link})(?:\.{link})*)\.)?([\w$]+)(?:\((.*)\))?$"))
});

pub fn read(step: &TestStep) -> (StepTitle, Input) {
    let (category, title, subtitle) = (step.category.clone(), step.title.clone(), step.subtitle.clone());
    let given = StepTitle { category, title, subtitle, url: None };
    if step.category != "pw:api" {
        return (assertion(&given).unwrap_or(given), Input::None);
    }
    if let Some((title, input)) = sentence(&given).or_else(|| call(&given)) {
        let sets_field = step.source.as_deref().is_some_and(|source| script::fills_field(first_statement(source)));
        return (title, if sets_field { Input::Unstated } else { input });
    }
    // The first is a `tracing.group`, whose title is the user's. The second is how 1.52 reports an answer to a binding.
    if !step.children.is_empty() || step.title.is_empty() {
        return (given, Input::None);
    }
    (StepTitle { title: REDACTED.into(), subtitle: None, ..given }, Input::Unknown)
}

/// The lines up to the one that closes every parenthesis.
fn first_statement(source: &str) -> &str {
    let (mut depth, mut end) = (0, 0);
    for line in source.split_inclusive('\n') {
        depth += line.matches('(').count() as i64 - line.matches(')').count() as i64;
        end += line.len();
        if depth <= 0 {
            break;
        }
    }
    &source[..end]
}

/// `expect.not.toBe` in 1.52, and `not toBe` in 1.53 and 1.54. Older versions call one that polls a plain step.
fn assertion(given: &StepTitle) -> Option<StepTitle> {
    let matcher = match (given.category.as_str(), given.title.strip_prefix("expect.")) {
        ("expect" | "step", Some(path)) => path.replace('.', " "),
        ("expect", None) => given.title.clone(),
        _ => given.title.strip_prefix("Expect \"")?.strip_suffix('"')?.into(),
    };
    let title = format!("Expect \"{matcher}\"");
    MATCHER.is_match(&matcher).then(|| StepTitle { category: "expect".into(), title, ..given.clone() })
}

fn sentence(given: &StepTitle) -> Option<(StepTitle, Input)> {
    if let Some(found) = TYPING.captures(&given.title) {
        let (verb, rest) = (&found[1], &found[2]);
        let ends = text_ends(rest);
        let locator = rest.get(ends.first()? + 2..).map(String::from);
        let readings = ends.iter().map(|&end| rest[..end].to_owned()).collect();
        return Some(typing(given, verb, readings, locator.or(given.subtitle.clone())));
    }
    if let Some(found) = WITH_URL.captures(&given.title).filter(|_| HARMLESS.is_match(&given.title)) {
        let url = Some(found[2].to_owned());
        return Some((StepTitle { title: found[1].into(), subtitle: url.clone(), url, ..given.clone() }, Input::None));
    }
    match given.title.as_str() {
        // That of an element handle.
        "Type" => Some((given.clone(), Input::Unstated)),
        title => HARMLESS.is_match(title).then(|| (given.clone(), Input::None)),
    }
}

/// Where the quote that closes the text may be, the last first. A locator or its description may follow it.
fn text_ends(rest: &str) -> Vec<usize> {
    if let Some(text) = rest.strip_suffix('"') {
        return vec![text.len()];
    }
    let ends: Vec<_> = rest.rmatch_indices("\" ").map(|(end, _)| end).collect();
    let before_locator = |end: &usize| rest.ends_with(')') && LOCATOR.is_match(&rest[end + 2..]);
    let likely: Vec<_> = ends.iter().copied().filter(before_locator).collect();
    if likely.is_empty() { ends } else { likely }
}

fn typing(given: &StepTitle, verb: &str, readings: Vec<String>, subtitle: Option<String>) -> (StepTitle, Input) {
    let title = format!("{verb} \"{}\"", readings[0]);
    let key = CHARACTER_KEY.captures(&readings[0]).and_then(|found| found[1].chars().next());
    let input = match verb {
        "Press" | "Key down" => key.map_or(Input::None, Input::Key),
        "Key up" => Input::None,
        _ => Input::Text { readings, key_by_key: verb == "Type" },
    };
    (StepTitle { title, subtitle, ..given.clone() }, input)
}

/// A title of 1.52. Its arguments are the URL, the selector and the text or key, separated by commas.
fn call(given: &StepTitle) -> Option<(StepTitle, Input)> {
    let found = CALL.captures(&given.title)?;
    let (owner, method) = (&found[1], &found[3]);
    let chain = found.get(2).map(|chain| chain.as_str().to_owned());
    let arguments = found.get(4).map(|arguments| arguments.as_str());
    let locator = |selector: &str| format!("locator('{}')", selector.replace('\'', "\\'"));
    let subtitle = chain.clone().or(arguments.map(locator));
    let titled = |title: String, subtitle| StepTitle { title, subtitle, ..given.clone() };

    let verb = match (owner, method) {
        (_, "fill") => "Fill",
        (_, "type" | "pressSequentially") => "Type",
        (_, "insertText") => "Insert",
        (_, "press") => "Press",
        ("keyboard", "down") => "Key down",
        ("keyboard", "up") => "Key up",
        ("apiRequestContext", _) | (_, "goto") if arguments.is_some() => {
            let url = arguments.map(String::from);
            return Some((StepTitle { url: url.clone(), ..titled(action(owner, method), url) }, Input::None));
        }
        _ => {
            let title = action(owner, method);
            return (arguments.is_none() || HARMLESS.is_match(&title)).then(|| (titled(title, subtitle), Input::None));
        }
    };
    // Only a locator's `fill` gives its text.
    let Some(arguments) = arguments.filter(|_| method != "fill" || owner == "locator") else {
        return Some((titled(verb.into(), subtitle), Input::Unstated));
    };
    if method == "fill" || chain.is_some() || matches!(owner, "keyboard" | "elementHandle") {
        return Some(typing(given, verb, vec![arguments.into()], chain));
    }
    // Both the selector and the text may hold commas.
    let (selector, _) = arguments.split_once(", ")?;
    let readings = arguments.match_indices(", ").map(|(at, _)| arguments[at + 2..].to_owned()).collect();
    Some(typing(given, verb, readings, Some(locator(selector))))
}

/// The title that later versions give a method.
fn action(owner: &str, method: &str) -> String {
    let mut words = String::new();
    for letter in method.chars() {
        let is_word_start = letter.is_ascii_uppercase() && !words.ends_with(" u") && !words.ends_with(" ur");
        words.extend(is_word_start.then_some(' '));
        words.push(letter.to_ascii_lowercase());
    }
    match (owner, method) {
        ("browserType", "launch") => "Launch browser".into(),
        ("browser", "newContext") => "Create context".into(),
        ("apiRequest", "newContext") => "Create request context".into(),
        ("apiRequestContext", "dispose") => "Close request context".into(),
        ("apiRequestContext", "get" | "head" | "post" | "put" | "patch" | "delete" | "fetch") => method.to_uppercase(),
        ("browserContext", "close") => "Close context".into(),
        (_, "close") => format!("Close {owner}"),
        (_, "newPage") => "Create page".into(),
        (_, "goto") => "Navigate".into(),
        (_, "dblclick") => "Double click".into(),
        (_, "$" | "$$") => "Query selector".into(),
        (_, "$eval" | "$$eval") => "Evaluate".into(),
        (_, "count") => "Query count".into(),
        (_, "setChecked") => "Check".into(),
        (_, "textContent" | "innerText" | "innerHTML" | "inputValue" | "allTextContents" | "allInnerTexts") => {
            format!("Get {words}")
        }
        ("dialog", _) => format!("{} dialog", capitalised(&words)),
        ("mouse", "move" | "down" | "up" | "wheel") => format!("Mouse {words}"),
        _ => capitalised(&words),
    }
}

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_call(title: &str) -> (String, Input) {
        let (read, input) = read(&TestStep { category: "pw:api".into(), title: title.into(), ..TestStep::default() });
        ([Some(read.title), read.subtitle].into_iter().flatten().collect::<Vec<_>>().join(" "), input)
    }

    #[test]
    fn older_titles_read_as_the_newest() {
        for (title, caption) in [
            ("page.goto(/a?b=(c))", "Navigate /a?b=(c)"),
            ("Navigate to \"/a\"", "Navigate /a"),
            ("page.fill(#who)", "Fill locator('#who')"),
            (
                "locator.getByRole('button', { name: 'a).fill(b' }).first().click",
                "Click getByRole('button', { name: 'a).fill(b' }).first()",
            ),
            ("locator.getByText(/it's/).dblclick", "Double click getByText(/it's/)"),
            ("page.waitForURL", "Wait for url"),
            ("apiRequestContext.get(/x)", "GET /x"),
        ] {
            assert_eq!(read_call(title).0, caption);
        }
    }

    #[test]
    fn unknown_titles_are_hidden_whole() {
        for title in
            ["Enter \"pw\"", "Fill 'pw'", "Fill pw", "Fill \"pw", "Set value pw", "locator.enter(pw)", "fill: pw"]
        {
            assert_eq!(read_call(title), (REDACTED.into(), Input::Unknown), "{title}");
        }
    }

    #[test]
    fn any_text_is_one_of_the_readings() {
        let mut random = fastrand::Rng::with_seed(5);
        let parts = ["a", "\"", "\" ", "'", ", ", ")", "(", ".", "\n", "é", "locator('", "\" getByText('", ").fill("];
        for _ in 0..500 {
            let text: String = (0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]).collect();
            for title in [
                format!("locator.fill({text})"),
                format!("page.type(a, b, {text})"),
                format!("locator.getByLabel('Key').pressSequentially({text})"),
                format!("Fill \"{text}\" locator('input[name=\"password\"]')"),
                format!("Type \"{text}\""),
            ] {
                match read_call(&title) {
                    (_, Input::Text { readings, .. }) => {
                        assert!(readings.contains(&text) && readings[0].contains(&text), "{title}: {readings:?}");
                    }
                    other => assert_eq!(other, (REDACTED.into(), Input::Unknown), "{title}"),
                }
            }
        }
    }
}
