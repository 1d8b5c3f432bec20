use serde_json::{Value, json};

use super::*;
use crate::{ErrorCode, geometry::Size};

fn layer(pairs: &[(&str, &str)]) -> Layer {
    pairs.iter().map(|(name, text)| ((*name).to_owned(), read_text(key(name).unwrap(), text).unwrap())).collect()
}

#[test]
fn a_path_is_used_only_for_the_engine_that_it_names() {
    let used = |source, path, engine: &str| {
        let layers = Layers::default().with(Source::Scenario, layer(&[("engine", engine)]));
        layers.with(source, layer(&[("browser_path", path)])).resolve().unwrap().launch.browser_path.is_some()
    };
    assert!(used(Source::User, "/opt/chrome/firefox-esr", "firefox"));
    assert!(used(Source::User, "/opt/chrome/start", "webkit"));
    assert!(!used(Source::User, r"C:\Edge\msedge.exe", "firefox"));
    assert!(!used(Source::Flag, "Google Chrome", "webkit"));
    for flags in [&[("browser_path", "firefox")][..], &[("browser_path", "chromium"), ("engine", "firefox")]] {
        assert_eq!(Layers::default().with(Source::Flag, layer(flags)).resolve().unwrap_err().code, ErrorCode::Usage);
    }
}

#[test]
fn each_source_beats_the_next() {
    let mut layers = Layers::default();
    assert_eq!(layers.get("fps"), Some((json!(12), Source::Default)));
    for (source, fps) in
        [Source::User, Source::Project, Source::Environment, Source::Scenario, Source::Flag].into_iter().zip(1..)
    {
        layers = layers.with(source, layer(&[("fps", &format!("{fps}"))]));
        assert_eq!((layers.resolve().unwrap().reel.fps, layers.source("fps")), (fps, source));
    }
}

#[test]
fn every_setting_changes_the_result() {
    let changes = [
        ("engine", "Firefox"),
        ("browser_path", "/b"),
        ("cdp", "9222"),
        ("sandbox", "off"),
        ("headful", "1"),
        ("viewport", "801X601"),
        ("device", "pixel 8"),
        ("lang", "de_DE"),
        ("dark", "ON"),
        ("now", "2025-01-15"),
        ("timezone", "Asia/Tokyo"),
        ("seed", "7"),
        ("css", "p { color: red }"),
        ("state", "s.json"),
        ("slowmo", "5"),
        ("proxy", "p:3128"),
        ("insecure", "yes"),
        ("header", "A: b"),
        ("header_host", ".a.com:80"),
        ("har", "other.har"),
        ("har_only", "/api/*"),
        ("mask", "[data-private]"),
        ("format", "mp4"),
        ("fps", "5"),
        ("size", "1920x1080"),
        ("scale", "2"),
        ("clock", "stepped"),
        ("max_idle", "2"),
        ("captions", "off"),
        ("vtt", "on"),
        ("theme", "dark"),
        ("title", "A"),
        ("subtitle", "A"),
        ("end_title", "A"),
        ("end_subtitle", "A"),
        ("dwell", "0"),
        ("quality", "1"),
        ("loop", "2"),
        ("overlays", "off"),
        ("panel", "true"),
        ("pace", "slow"),
        ("for_humans", "on"),
        ("zoom_on_click", "1.5"),
        ("highlight_target", "on"),
        ("title_card", "on"),
        ("summary_card", "on"),
        ("show_keys", "on"),
        ("grid", "0"),
        ("grid_pitch", "5"),
        ("grid_color", "ff0000"),
        ("grid_style", "ruler"),
    ];
    let base = Layers::default().with(Source::User, layer(&[("grid", "on"), ("har", "a.har")]));
    for change in changes {
        let changed = base.clone().with(Source::Environment, layer(&[change]));
        assert_ne!(changed.resolve().unwrap(), base.resolve().unwrap(), "{change:?}");
    }
    let untested: Vec<_> =
        keys().iter().map(|key| &key.name).filter(|name| !changes.iter().any(|(key, _)| key == name)).collect();
    assert!(untested.is_empty(), "{untested:?}");
}

#[test]
fn a_pace_gives_way_to_values_set_beside_or_above_it() {
    let timing = |layers: Layers| layers.resolve().map(|settings| (settings.reel.fps, settings.reel.dwell)).unwrap();
    assert_eq!([timing(Layers::default()), timing(Layers::default().paced())], [(12, 1.0), (12, 0.4)]);
    let below = Layers::default().with(Source::User, layer(&[("fps", "5"), ("dwell", "3")]));
    assert_eq!(timing(below.clone().paced()), (5, 3.0));
    assert_eq!(timing(below.clone().with(Source::Scenario, layer(&[("pace", "fast")]))), (15, 0.15));
    assert_eq!(timing(below.clone().with(Source::Flag, layer(&[("for_humans", "off")]))), (5, 3.0));
    assert_eq!(timing(below.with(Source::Flag, layer(&[("for_humans", "on"), ("fps", "30")]))), (30, 1.2));
}

#[test]
fn for_humans_turns_on_the_parts_that_are_not_set() {
    let layers = Layers::default().with(Source::Flag, layer(&[("for_humans", "on")]));
    let all = ReelSettings {
        size: ReelSize::Within(1280),
        dwell: 1.2,
        max_idle: Some(1.0),
        captions: Captions::Plain,
        theme: Theme::Light,
        zoom: Some(2.0),
        highlight_target: true,
        title_card: Some(CardText::default()),
        summary_card: Some(CardText::default()),
        show_keys: true,
        ..ReelSettings::default()
    };
    assert_eq!(layers.resolve().unwrap().reel, all);
    let layers = layers.with(Source::User, layer(&[("title_card", "off"), ("zoom_on_click", "1"), ("pace", "slow")]));
    assert_eq!(layers.resolve().unwrap().reel, ReelSettings { title_card: None, zoom: None, dwell: 0.7, ..all });
}

#[test]
fn a_preset_suits_the_format_and_gives_way_to_a_scenario() {
    let humans = Layers::default().with(Source::Flag, layer(&[("for_humans", "on")]));
    assert_eq!([Format::Mp4, Format::Webp, Format::Gif].map(|format| humans.reel(format).unwrap().fps), [60, 20, 12]);
    let own = layer(&[("fps", "30"), ("dwell", "2")]);
    let reel = humans.with(Source::Scenario, own.clone()).reel(Format::Mp4).unwrap();
    assert_eq!((reel.fps, reel.dwell), (30, 2.0));
    let paced = Layers::default().with(Source::Flag, layer(&[("pace", "slow")])).with(Source::Scenario, own);
    assert_eq!(paced.reel(Format::Gif).map(|reel| (reel.fps, reel.dwell)).unwrap(), (30, 0.7));
}

#[test]
fn only_a_reel_for_people_in_chromium_is_stepped_unasked() {
    let filmed = |flags: &[(&str, &str)], gate| {
        let layers = Layers::default().with(Source::Flag, layer(flags));
        let mut settings = layers.resolve().unwrap();
        assert_eq!(settings.context.stepped_fps, None);
        layers.film_for_reel(&mut settings, gate).ok()?;
        Some((settings.context.stepped_fps, settings.context.screen.scale))
    };
    let (humans, stepped, firefox) = (("for_humans", "on"), ("clock", "stepped"), ("engine", "firefox"));
    assert_eq!(filmed(&[], None), Some((None, 1.0)));
    assert_eq!(filmed(&[stepped], None), Some((Some(12), 1.0)));
    assert_eq!(filmed(&[("size", "1920")], None), Some((None, 2.0)));
    assert_eq!(filmed(&[humans], None), Some((Some(12), 2.0)));
    assert_eq!(filmed(&[humans, ("clock", "real"), ("scale", "1")], None), Some((None, 1.0)));
    assert_eq!(filmed(&[humans], Some("flicker")), Some((None, 2.0)));
    assert_eq!(filmed(&[humans, firefox], None), Some((None, 1.0)));
    assert_eq!([filmed(&[stepped], Some("flicker")), filmed(&[stepped, firefox], None)], [None, None]);
}

#[test]
fn a_device_keeps_its_viewport_unless_one_is_set_beside_or_above_it() {
    let screen = |viewport_source| {
        let layers = Layers::default().with(Source::Scenario, layer(&[("device", "iPhone 15")]));
        let mut both = layer(&[("viewport", "500x500")]);
        both.extend(
            (viewport_source == Source::Scenario).then(|| layer(&[("device", "iPhone 15")])).into_iter().flatten(),
        );
        layers.with(viewport_source, both).resolve().unwrap().context.screen
    };
    let phone = screen(Source::Project);
    assert_eq!(
        (phone.viewport, phone.scale, phone.mobile, phone.touch),
        (Size { width: 393, height: 659 }, 3.0, true, true)
    );
    assert_eq!([screen(Source::Scenario).viewport.width, screen(Source::Flag).viewport.width], [500, 500]);
}

#[test]
fn every_preset_loads_and_a_near_name_is_offered() {
    assert_eq!(device_names().count(), 207);
    for name in device_names() {
        Layers::default().with(Source::Flag, layer(&[("device", name)])).resolve().unwrap();
    }
    assert_eq!(device("iphone 15 landscape").unwrap().viewport, Size { width: 734, height: 343 });
    assert!(device("iPad Pro").unwrap_err().to_string().contains("iPad Pro 11"));
}

#[test]
fn headers_are_split_and_merged_by_name() {
    for text in [r#"["A: 1", "Cookie: a=1; b=2"]"#, "A: 1\r\n\r\nCookie: a=1; b=2", "A: 1; Cookie: a=1; b=2;"] {
        assert_eq!(layer(&[("header", text)])["header"], json!(["A: 1", "Cookie: a=1; b=2"]), "{text}");
    }
    let layers = Layers::default().with(Source::User, layer(&[("header", "A: 1; B: 2")]));
    let headers =
        layers.with(Source::Flag, layer(&[("header", "a: x; a: http://y")])).resolve().unwrap().context.headers;
    assert_eq!(json!(headers), json!([["B", "2"], ["a", "http://y"]]));
}

#[test]
fn bad_values_are_refused() {
    for (name, text) in [
        ("engine", "banana"),
        ("viewport", "800"),
        ("viewport", "0x600"),
        ("viewport", "99999x600"),
        ("fps", "1.5"),
        ("fps", "61"),
        ("dwell", "inf"),
        ("quality", "0"),
        ("loop", "65536"),
        ("dark", "2"),
        ("lang", "en US"),
        ("now", "2025-02-30"),
        ("timezone", "Mars/Olympus"),
        ("seed", "1.5"),
        ("css", "display: none"),
        ("proxy", "ftp://p"),
        ("cdp", "file:///x"),
        ("header", "no colon"),
        ("header", "A B: c"),
        ("header", r#"["A: b\r\nC: d"]"#),
        ("header_host", "*"),
        ("grid_color", "#FFF"),
        ("grid_color", "+12345"),
        ("state", " "),
    ] {
        assert!(read_text(key(name).unwrap(), text).is_err(), "{name} = {text}");
    }
    let code = |options: Value| flag_layer(&serde_json::from_value(options).unwrap()).unwrap_err().code;
    assert_eq!(
        [code(json!({ "header": ["x"] })), code(json!({ "viewport": "x" }))],
        [ErrorCode::Usage, ErrorCode::InvalidInput]
    );
}

#[test]
fn secrets_are_hidden() {
    let shown = |name, text| without_secrets(name, &layer(&[(name, text)])[name]);
    assert_eq!(shown("header", "Authorization: Bearer x"), json!(["Authorization: «redacted»"]));
    assert_eq!(shown("proxy", "ann:p@ss@host:3128"), "http://«redacted»@host:3128");
    assert_eq!(shown("cdp", "wss://host?token=x"), "wss://host/«redacted»");
}

#[test]
fn a_file_is_read_flat_and_under_defaults() {
    let text =
        "FPS = 5\r\ndark = 'yes'\r\nveiwport = '1x1'\r\nlang = ''\r\n[defaults]\r\nfps = 6\r\ngrid-pitch = 50\r\n";
    let (values, warnings) = file_layer("c.toml", text).unwrap();
    assert_eq!(json!(values), json!({ "fps": 6, "dark": true, "grid_pitch": 50 }));
    assert_eq!(warnings, ["config: c.toml:3: `veiwport` is not a setting. Did you mean `viewport`?"]);
}

#[test]
fn a_bad_file_names_its_line_and_no_secret() {
    for line in
        ["header = ['A: hunter2", "proxy = 'ftp://a:hunter2@b'", "header = ['hunter2']", "fps = 'hunter2'", "fps = [1]"]
    {
        let error = file_layer("c.toml", &format!("dark = true\n{line}")).unwrap_err().to_string();
        assert!(error.starts_with("config: c.toml:2: ") && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn editing_keeps_the_rest_of_the_file() {
    let edit = |text, value: Option<Value>| edit_file("c.toml", text, key("fps").unwrap(), value.as_ref()).unwrap();
    assert_eq!(edit("# top\nFPS = 1 # why\ndark = true\n", Some(json!(5))), "# top\nFPS = 5 # why\ndark = true\n");
    assert_eq!(edit("[defaults]\r\ndark = true\r\n", Some(json!(5))), "[defaults]\r\ndark = true\r\nfps = 5\r\n");
    assert_eq!(edit("fps = 1\n[defaults]\nfps = 2\n", Some(json!(5))), "[defaults]\nfps = 5\n");
    assert_eq!(edit("dark = true\nfps = 1\n", None), "dark = true\n");
    assert!(edit("# only a note\n", Some(json!(5))).contains("# only a note"));
}

#[test]
fn the_path_and_the_format_imply_each_other() {
    use Format::{Frames, Gif, Mp4, Webp};
    use Source::{Default, Flag, Scenario, User};
    for (out, format, expected) in [
        (None, (Gif, Default), ("reel.gif", Gif, false)),
        (None, (Mp4, User), ("reel.mp4", Mp4, false)),
        (None, (Frames, Flag), ("reel", Frames, false)),
        (Some(("a.MP4", Flag)), (Gif, Scenario), ("a.MP4", Mp4, false)),
        (Some(("a.webp", Scenario)), (Gif, Scenario), ("a.webp", Webp, true)),
        (Some(("a.gif", Scenario)), (Mp4, Flag), ("a.mp4", Mp4, false)),
        (Some(("a.gif", Flag)), (Mp4, Flag), ("a.gif", Mp4, true)),
        (Some(("shots", Flag)), (Gif, Default), ("shots", Frames, false)),
        (Some(("v1.2/", Flag)), (Gif, Scenario), ("v1.2", Frames, false)),
        (Some(("a.bin", Flag)), (Webp, Flag), ("a.bin", Webp, false)),
    ] {
        let output = choose_output(out, format).unwrap();
        assert_eq!((output.path.to_str().unwrap(), output.format, output.warning.is_some()), expected);
    }
    for out in ["a.webm", "", ".", "/"] {
        assert!(choose_output(Some((out, Flag)), (Gif, Default)).is_err(), "{out}");
    }
}
