use serde_json::{Value, json};
use strum::VariantNames;

use super::*;
use crate::action::Action;

fn load_with(text: &str, variables: &[(&str, &str)], url: Option<&str>) -> Result<Scenario> {
    let variables = variables.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect();
    let read_file = |_: &str, path: &str| {
        let text = match path {
            "sign-in.yml" => "\u{feff}meta: { fps: 1 }\nsteps:\n- goto: http://a.test/\n- include: user.yml",
            "user.yml" => "- type: { into: '#user', text: '{{ user }}' }\n  speed: 3",
            "loop.yml" => "- include: loop.yml",
            _ => "meta: {}",
        };
        Ok(IncludedFile { name: path.into(), text: text.into() })
    };
    load(Source { name: "tour.yml", text }, &variables, url, &read_file)
}

#[test]
fn an_include_stands_for_the_steps_of_its_file() {
    let text = "steps:\n- include: sign-in.yml\n  hidden: yes\n  speed: 2\n- back";
    let Scenario { steps, lines, settings, .. } = load_with(text, &[("user", "ada")], Some("http://b.test/")).unwrap();
    let read: Vec<_> = steps.iter().map(|step| (step.action.name(), step.hidden, step.speed)).collect();
    assert_eq!(read, [("goto", true, Some(2.0)), ("type", true, Some(3.0)), ("back", false, None)]);
    assert!(matches!(&steps[0].action, Action::Goto(goto) if goto.url == "http://b.test/"));
    assert_eq!((lines, settings.len()), (vec![2, 2, 5], 0));
    for (step, cause) in [
        ("include: sign-in.yml", "user.yml:1: the variable `user` has no value"),
        ("include: loop.yml", "loop.yml includes itself"),
        ("include: empty.yml", "empty.yml:1: there are no steps"),
        ("include:", "`include` needs a file"),
        ("{ include: user.yml, label: A }", "`label` is not a key of `include`"),
    ] {
        let message = load_with(&format!("steps:\n- {step}"), &[], None).unwrap_err().message;
        assert!(message.starts_with("scenario: tour.yml:2: ") && message.ends_with(cause), "{message}");
    }
}

#[test]
fn a_zoom_is_a_selector_a_factor_or_off() {
    use crate::step::Zoom;
    let zooms = ["false", "none", "1.5", "'#chart'"]
        .map(|zoom| scenario(&format!("steps:\n- back:\n  zoom: {zoom}")).steps.remove(0).zoom.unwrap());
    assert_eq!(zooms, [Zoom::Off, Zoom::Off, Zoom::Factor(1.5), Zoom::Selector("#chart".into())]);
}

fn scenario(text: &str) -> Scenario {
    load_with(text, &[], None).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// A file whose one step, given without its dash, starts on line 2.
fn file(step: &str) -> String {
    format!("steps:\n  - {}\n", step.replace('\n', "\n    "))
}

fn step(text: &str) -> Value {
    json!(scenario(&file(text)).steps[0])
}

#[track_caller]
fn assert_fails(text: &str, line: usize, phrases: &[&str]) {
    let error = load_with(text, &[], None).expect_err(text).to_string();
    assert!(error.starts_with(&format!("scenario: tour.yml:{line}: ")), "{text}\n{error}");
    assert!(phrases.iter().all(|phrase| error.contains(phrase)), "{text}\n{error}");
}

#[test]
fn every_action_has_a_short_form() {
    let examples = [
        ("goto: https://example.com/", json!({ "goto": { "url": "https://example.com/" } })),
        ("click: '#a'", json!({ "click": { "selector": "#a" } })),
        ("dblclick: 10,20", json!({ "dblclick": { "selector": "10,20" } })),
        ("hover: text=Hi", json!({ "hover": { "selector": "text=Hi" } })),
        ("type: { into: a, text: b, delay: '10' }", json!({ "type": { "into": "a", "text": "b", "delay": 10 } })),
        ("press: Control+A", json!({ "press": { "key": "Control+A" } })),
        ("select: { in: a, value: [1, no] }", json!({ "select": { "into": "a", "value": ["1", "no"] } })),
        ("scroll: { by: -2_000 }", json!({ "scroll": { "by": -2000 } })),
        ("wheel: 40", json!({ "wheel": { "dy": 40 } })),
        ("wait: 0.5", json!({ "wait": { "wait": 0.5 } })),
        ("wait_for: .done", json!({ "wait_for": { "selector": ".done" } })),
        ("screenshot:", json!({ "screenshot": {} })),
        ("evaluate: 1 + 1", json!({ "evaluate": { "expression": "1 + 1" } })),
        ("drag: { from: a, to: b }", json!({ "drag": { "from": "a", "to": "b" } })),
        ("upload: { selector: a, file: b }", json!({ "upload": { "into": "a", "files": "b" } })),
        ("dialog: dismiss", json!({ "dialog": { "answer": "dismiss" } })),
        ("back", json!({ "back": {} })),
        ("forward", json!({ "forward": {} })),
        ("reload", json!({ "reload": {} })),
        ("http_auth: 'a:b'", json!({ "http_auth": { "credentials": "a:b" } })),
        ("grant: camera", json!({ "grant": { "permission": "camera" } })),
        ("route: /a\nbody: { b: [1] }", json!({ "route": { "url": "/a", "body": "{\"b\":[1]}" } })),
        ("unroute", json!({ "unroute": {} })),
        ("throttle: 3G", json!({ "throttle": { "network": "3g" } })),
        ("tab: 2", json!({ "tab": { "to": 2 } })),
        ("expect: a\ntext: Paid", json!({ "expect": { "selector": "a", "text": "Paid" } })),
    ];
    let mut names = Vec::new();
    for (text, action) in examples {
        let action: Action = serde_json::from_value(action).unwrap();
        names.push(action.name());
        let loaded = scenario(&file(text));
        assert_eq!((loaded.steps, loaded.warnings), (vec![action.into()], vec![]), "{text}");
    }
    assert_eq!(names, Action::VARIANTS);
}

#[test]
fn text_fields_keep_their_spelling() {
    for text in ["007", "No", "1.50", "1e3", "0x1F", "on", "12:30", "2026-01-02", "+4420"] {
        let step = step(&format!("type:\n  into: a\n  text: {text}\nlabel: {text}"));
        assert_eq!((&step["action"]["type"]["text"], &step["label"]), (&json!(text), &json!(text)));
    }
}

#[test]
fn script_arguments_are_typed_by_their_spelling() {
    let step = step("evaluate: { expression: f, args: [1, 1.5, '2', 007, yes, ~, { a: [b] }] }");
    assert_eq!(step["action"]["evaluate"]["args"], json!([1, 1.5, "2", "007", true, null, { "a": ["b"] }]));
}

#[test]
fn keys_beside_an_action_take_effect() {
    let step = step("click: a\nbutton: Right\nwait: networkidle\ntimeoutMs: 500\noptional: yes\nrepeat: '2'");
    assert_eq!(step["action"]["click"]["button"], "right");
    assert_eq!(
        json!([step["wait"], step["timeout_ms"], step["optional"], step["repeat"]]),
        json!(["networkidle", 500, true, 2])
    );
}

#[test]
fn a_key_inside_beats_its_twin_beside_except_for_wait() {
    let step = step("goto: { url: 'about:blank', label: in, wait: 1 }\nlabel: out\nwait: 2");
    assert_eq!(json!([step["label"], step["wait"]]), json!(["in", 2.0]));
}

#[test]
fn harmless_slips_get_a_warning_with_their_line() {
    for (text, expected) in [
        (
            "click: a\ntimeout: 5",
            "tour.yml:3: `timeout` is not a key of `click`, and is ignored. Did you mean `timeout_ms`?",
        ),
        (
            "click: form #save",
            "tour.yml:2: `click` is cut short, because # starts a comment in YAML. Put it in quotes: click: \"form #save\"",
        ),
        ("screenshot: home.png", "tour.yml:2: the value of `screenshot` is ignored"),
    ] {
        let warnings = scenario(&file(text)).warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(expected), "{warnings:?}");
    }
    assert_eq!(scenario(&file("click: a # the first link")).warnings, [""; 0]);
}

#[test]
fn a_bad_step_is_explained() {
    for (text, line, phrases) in [
        ("click: #save", 2, &["# starts a comment", "click: \"#save\""][..]),
        ("goto: about:blank\nwait: #ready", 3, &["wait: \"#ready\""]),
        ("type: { into: #name, text: Ada }\nlabel: x", 2, &["# starts a comment"]),
        ("click: [data-id=3]", 2, &["in quotes"]),
        ("goto: {{ base }}", 2, &["\"{{ name }}\""]),
        ("goto: {{ base }}/cart", 2, &["\"{{ name }}\""]),
        ("label: Step 1: begin", 2, &["not valid YAML", "quotes"]),
        ("clik: a", 2, &["Did you mean `click`?"]),
        ("wait: 1\nclik: a", 3, &["Did you mean `click`?"]),
        ("label: x", 2, &["no action"]),
        ("click: a\nhover: b", 3, &["two actions"]),
        ("click: a\nclick: b", 3, &["given twice"]),
        ("click:", 2, &["click: SELECTOR"]),
        ("click: ''", 2, &["empty"]),
        ("click: !important", 2, &["tags"]),
        ("type: hello", 2, &["{ into: …, text: … }"]),
        ("type:\n  into: a\n  txt: b", 4, &["Did you mean `text`?"]),
        ("type: { into: a, text: Hello, Ada }", 2, &["comma"]),
        ("click: a\nrepeat: 0", 3, &["from 1 to 1000"]),
        ("click: a\ndwell: .nan", 3, &["a number"]),
        ("click: a\noptional: maybe", 3, &["true or false"]),
        ("wheel: 99999999999", 2, &["whole number"]),
        ("wait: 500ms", 2, &["0.5"]),
        ("wait: 0,5", 2, &["0.5"]),
        ("wait: -1", 2, &["from 0 to 3600"]),
        ("wait_for: { selector: a, timeout: 5000 }", 2, &["in seconds"]),
        ("scroll: {}", 2, &["`to`", "`by`"]),
        ("goto: localhost:3000", 2, &["http://"]),
        ("goto: /cart", 2, &["http://"]),
    ] {
        assert_fails(&file(text), line, phrases);
    }
}

#[test]
fn a_bad_file_is_explained() {
    assert_fails("", 1, &["no steps"]);
    assert_fails("meta:\n  fps:\u{a0}4\n  dark: true", 3, &["Line 2 holds a no-break space"]);
    assert_fails("steps: []", 1, &["no steps"]);
    assert_fails("- click: a", 1, &["`steps:`"]);
    assert_fails("step:\n- back", 1, &["Did you mean `steps`?"]);
    assert_fails("steps:\n  click: a", 1, &["`- `"]);
    assert_fails("steps:\n\t- back", 2, &["spaces"]);
    assert_fails("steps: [back]\n---\nsteps: [back]", 3, &["second"]);
    assert_fails("meta:\n  veiwport: 800x600", 2, &["Did you mean `viewport`?"]);
    assert_fails("meta:\n  viewport: [800, 600]", 2, &["1280x800"]);
    assert_fails("meta:\n  render:\n    fps: 0", 3, &["from 1 to 60"]);
    assert_fails("meta:\n  browser_path: /bin/true", 2, &["a flag"]);
}

#[test]
fn a_flat_meta_key_beats_its_nested_twin() {
    let meta = "meta:\n  fps: 5\n  render: { fps: 9, loop: 2 }\n  browser: { dark: on, extra_headers: { X-Id: 007 } }";
    let settings = scenario(&format!("{meta}\nsteps: [back]")).settings;
    assert_eq!(json!(settings), json!({ "fps": 5, "loop": 2, "dark": true, "header": ["X-Id: 007"] }));
}

#[test]
fn anchors_and_merges_work() {
    let text = "a: &a { dwell: 1, label: A }\nb: &b { dwell: 2, repeat: 3 }\nsteps:\n- &s\n  click: x\n  label: own\n  <<: [*a, *b]\n- *s";
    let loaded = scenario(text);
    let step = &loaded.steps[1];
    assert_eq!((step.dwell, step.repeat, step.label.as_deref()), (1.0, 3, Some("own")));
    assert_eq!((&loaded.steps[0], loaded.warnings.len()), (step, 0));
}

#[test]
fn files_past_the_limits_are_refused() {
    let levels = |count: usize, width: usize| -> String {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(width));
        format!("a0: &a0 x\n{}", (1..count).map(level).collect::<String>())
    };
    assert_fails(&levels(30, 10), 7, &["aliases"]);
    assert_fails(&levels(100, 1), 66, &["nested"]);
    assert_fails(&format!("steps: {}{}", "[".repeat(100), "]".repeat(100)), 1, &["nested"]);
    assert_fails("steps: &a [*a]", 1, &["its own anchor"]);
    assert_fails(&format!("steps:\n{}", "- { click: a, repeat: 1000 }\n".repeat(11)), 12, &["10000 steps"]);
}

#[test]
fn variables_fill_any_value_once() {
    let text =
        "meta: { viewport: '{{size}}' }\nsteps:\n- type: { into: a, text: '{{ a }}/{{ size }}' }\n  repeat: '{{ n }}'";
    let loaded = load_with(text, &[("size", "800x600"), ("a", "{{ n }}: #$1"), ("n", "2")], None).unwrap();
    let step = json!(loaded.steps[0]);
    assert_eq!(json!([step["action"]["type"]["text"], step["repeat"]]), json!(["{{ n }}: #$1/800x600", 2]));
    assert_eq!(loaded.settings["viewport"], "800x600");
    assert_fails(&file("type: { into: a, text: '{{ pw }}' }"), 2, &["--var pw=VALUE"]);
}

#[test]
fn a_slash_that_ends_a_url_is_not_doubled() {
    let text = "steps:\n- type: { into: a, text: '{{ site }}/a {{ site }} {{ word }}/b' }";
    let loaded = load_with(text, &[("site", "http://a.test/app/"), ("word", "x/")], None).unwrap();
    assert_eq!(json!(loaded.steps[0])["action"]["type"]["text"], "http://a.test/app/a http://a.test/app/ x//b");
}

#[test]
fn no_error_repeats_a_variable() {
    let steps = ["goto: '{{ v }}'", "wheel: '{{ v }}'", "dialog: '{{ v }}'", "wait: '{{ v }}'"].map(file);
    let metas = ["viewport", "device", "proxy", "lang", "fps", "engine", "header", "grid_color", "header_host"];
    for text in steps.into_iter().chain(metas.map(|key| format!("meta: {{ {key}: '{{{{ v }}}}' }}\nsteps: [back]"))) {
        let error = load_with(&text, &[("v", "9 hunter2")], None).expect_err(&text).to_string();
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_url_replaces_only_the_first_goto() {
    let text = "steps:\n- wait: 0\n- goto: '{{ base }}/a'\n- goto: about:blank";
    let steps = json!(load_with(text, &[], Some("http://b/")).unwrap().steps);
    assert_eq!(
        json!([steps[1]["action"]["goto"]["url"], steps[2]["action"]["goto"]["url"]]),
        json!(["http://b/", "about:blank"])
    );
    assert!(load_with("steps: [back]", &[], Some("http://b/")).unwrap_err().message.contains("there is none"));
}

const SAMPLE: &str = "meta:\n  name: Café 🌱\n  fps: 4\nsteps:\n  - goto: about:blank\n    wait: load\n  - evaluate: |\n      a\n      b\n  - &t { type: { into: '#a', text: é } }\n  - <<: *t\n    label: x #y\n";

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    assert_eq!(scenario(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))), scenario(SAMPLE));
}

#[test]
fn what_an_editor_or_a_paste_did_is_named() {
    assert_fails(&file("click: “#save”"), 2, &["curly quotes"]);
    assert_fails(&file("type: { into: a, text: ‘it’s me’ }"), 2, &["`text` is in curly quotes"]);
    assert_fails(&file(r#"upload: { into: a, files: "C:\Users\me" }"#), 2, &["backslash"]);
    assert_fails("steps:\n- goto: about:blank\n\u{a0}\u{a0}wait: load", 3, &["Line 3 holds a no-break space"]);
    assert_fails(&file("click:\u{a0}a"), 2, &["Line 2 holds a no-break space"]);
    assert_fails(&file("\u{200b}click: a"), 2, &["zero-width space"]);
    assert!(scenario(&file("click: text=“Save”")).warnings[0].contains("curly quotes"));
    for text in ["'“Hi”'", "“Hi” she said", "a\u{a0}b"] {
        assert_eq!(step(&format!("press: {text}"))["action"]["press"]["key"], text.trim_matches('\''));
    }
}

#[test]
fn fuzz_any_damaged_file_loads_or_names_a_line() {
    const OTHER: &str = "x: &m { dwell: 1, repeat: 2 }\nmeta: { viewport: 800x600, device: Pixel 8, header: ['A: b'], ignore: '1,2,3,4' }\nsteps:\n- scroll: { by: 5 }\n  <<: *m\n- evaluate: { expression: a, args: [1, { b: ~ }] }\n- expect: { never: [a, '{{ v }}'] }\n- wait_for: { selector: a, timeout: 2 }\n- back\n";
    let marks =
        "{ } [ ] : - # & * ! | > ' \" , ? é 0 -1 1e99 .nan ~ *t &t <<: --- % \\ {{v}} “ !!str wait: url: optional:";
    let words: Vec<_> = marks.split(' ').chain([" ", "\n", "\r", "\t", "\u{a0}", "\n  - ", ": "]).collect();
    assert!(load_with(OTHER, &[("v", "1")], None).is_ok());
    crate::fuzz::rounds(3000, |random| {
        let text = crate::fuzz::text(random, &[SAMPLE, OTHER], &words);
        if let Err(error) = load_with(&text, &[("v", "1")], None) {
            let is_explained =
                error.message.starts_with("scenario: tour.yml:") && error.code != crate::ErrorCode::Internal;
            assert!(is_explained, "{text}\n{error}");
        }
    });
}
