//! The table of the in-page script's methods. Each row gives a typed Rust call, and a member of the interface in
//! `page/generated/api.ts` that `page/index.ts` must satisfy.

use std::marker::PhantomData;

use clickcast_model::{
    geometry::{Point, Rect},
    outline::{LineCover, Outline},
    timeline::OptionList,
    whatif::Activity,
};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{
    Location,
    discover::{Appearance, Details},
    dropdown::{Dropdown, OptionSearch},
    fields::Content,
    find::{Found, Hit, Suggestion, Visibility},
    full_page::LeftOut,
    inspect::Inspection,
    list::{ListOptions, Listing},
    outcome::{Aspect, Outcome},
    outline::CoveredLines,
    outstanding::Outstanding,
    pointer::{AimOptions, FrameAim, ScreenAim},
    read_back::Typed,
    reel_hints::ControlHints,
    repaint::Repaint,
    settle::{ActionStart, SettleStatus},
    slider::SliderState,
    stepper::TickResult,
    still::{Matching, Unsteady},
    typing::{Caret, Field, Focused, Pasted},
};
use crate::{covers::CoverList, driver::Invocation, storage::OriginStorage};

/// A call of an in-page method that returns `T`.
pub struct Call<T> {
    pub invocation: Invocation,
    result: PhantomData<fn() -> T>,
}

macro_rules! page_api {
    ($($name:ident($($argument:ident: $input:ty),*) -> $output:ty;)*) => {
        $(#[allow(non_snake_case, reason = "one search finds a method in both languages")]
        pub fn $name($($argument: $input),*) -> Call<$output> {
            let invocation = Invocation { method: stringify!($name), arguments: json!([$($argument),*]) };
            Call { invocation, result: PhantomData }
        })*

        /// The JSON Schema of each in-page method's arguments and result.
        pub fn page_api_schema() -> Value {
            // In this form optional fields are required, so one that the page renames is noticed.
            let mut types = SchemaSettings::draft07().for_serialize().into_generator();
            let methods = [$((stringify!($name), {
                let items: Vec<Value> = vec![$(types.subschema_for::<$input>().into()),*];
                let count = items.len();
                let arguments = json!({ "type": "array", "items": items, "minItems": count, "maxItems": count });
                object([("arguments", arguments), ("result", types.subschema_for::<$output>().into())])
            })),*];
            let mut schema = object(methods);
            schema["definitions"] = types.take_definitions(true).into();
            schema
        }
    };
}

fn object<const N: usize>(properties: [(&str, Value); N]) -> Value {
    let required = properties.each_ref().map(|(name, _)| *name).to_vec();
    json!({ "type": "object", "properties": Value::from_iter(properties), "required": required })
}

/// The number by which the in-page script knows an element. An `owner` is the handle of an `<iframe>`.
pub type Handle = u64;

page_api! {
    // Settling
    begin(start: ActionStart) -> ();
    settle(slice_ms: u32, list_only: bool, unseen: bool, held_urls: Vec<String>) -> SettleStatus;
    nextFrame() -> ();
    tick(ms: f64) -> TickResult;
    outstanding(with_load: bool) -> Outstanding;
    mayAddElement() -> bool;

    // Finding and reading
    location() -> Location;
    query(selector: &str, visibility: Visibility) -> Found;
    nearest(selector: &str, limit: usize) -> Vec<Suggestion>;
    suggest(element: Handle) -> Suggestion;
    hit(at: Point) -> Hit;
    selectorFor(element: Handle) -> String;
    selectorByRole(element: Handle) -> String;
    hasGeneratedName(selector: &str) -> bool;
    outcome(typed: &[String]) -> Outcome;
    fingerprint(aspect: Aspect) -> u32;
    list(options: ListOptions) -> Listing;
    resolve(document: &str, id: u32) -> Handle;
    details(document: &str, ids: &[u32]) -> Vec<Option<Details>>;
    appearance() -> Appearance;
    isLink(element: Handle) -> bool;
    content(element: Handle) -> Content;
    shownText(element: Handle) -> String;
    textInView() -> String;

    // The pointer and scrolling
    centre() -> Point;
    zoom() -> f64;
    isInView(element: Handle) -> bool;
    visibleBox(element: Handle) -> Rect;
    placeBoxes(owner: Handle, boxes: &[Rect]) -> Vec<Rect>;
    aim(element: Handle, options: AimOptions) -> FrameAim;
    aimThrough(owner: Handle, inner: FrameAim, accept_moving: bool) -> FrameAim;
    aimOnScreen(aim: FrameAim) -> ScreenAim;
    guard(element: Handle, at: Point) -> ();
    release() -> ();
    reveal(element: Handle, glide: bool) -> Point;
    revealThrough(owner: Handle, inner: Point) -> Point;
    screenful(pane: Option<Handle>) -> Point;
    takesOnlyWheel(element: Handle) -> bool;
    scrollBy(pane: Option<Handle>, dx: f64, dy: f64, glide: bool) -> ();

    // Keys and fields
    expectProbe() -> Option<String>;
    probeArrived(state_before: &str) -> bool;
    focus(element: Handle) -> ();
    focusIsSecret() -> bool;
    insertText(text: &str) -> bool;
    fieldFor(element: Handle) -> Field;
    focusedField() -> Option<Handle>;
    startTyping(field: Handle, text: &str, caret: Caret, secret: bool) -> Focused;
    selectContent(editor: Handle) -> ();
    followFocus() -> Option<usize>;
    paste(text: &str, as_html: bool) -> Pasted;
    copySelection() -> Option<String>;
    typed() -> Option<Typed>;
    sliderState(slider: Handle) -> SliderState;
    dropdownFor(element: Handle) -> Option<Dropdown>;
    beforeOpening() -> ();
    findOption(dropdown: Handle, label: &str, scroll: bool) -> OptionSearch;
    selectFor(element: Handle) -> Handle;
    checkOptions(select: Handle, wanted: &[String]) -> Option<OptionList>;
    choose(select: Handle, wanted: &[String]) -> ();
    fileInputFor(element: Handle, files: usize) -> Option<Handle>;

    // Screenshots
    hasMainPane() -> bool;
    prepareFullPage() -> Vec<LeftOut>;
    leaveFullPage() -> ();
    takeRepaint(only_canvases: bool) -> Option<Repaint>;
    readPdf(max_bytes: u64) -> Option<String>;
    beginStill() -> Unsteady;
    loadingFonts(abandon: bool) -> Vec<String>;
    holdAnimations() -> ();
    flatten(suspect: Option<usize>) -> ();
    endStill() -> ();
    boxesMatching(selector: &str) -> Matching;
    boxesThrough(owner: Handle, boxes: &[Rect]) -> Vec<Rect>;

    // Reels
    controlHints(element: Handle) -> ControlHints;
    controlBoxes() -> Vec<Rect>;

    // Baselines
    outline(ignore: &[String]) -> Outline;
    coverLines(covers: &[LineCover]) -> CoveredLines;
    uncoverLines() -> ();
    describeAt(points: &[Point]) -> Vec<String>;
    fontWidths(families: &[String]) -> Vec<u32>;

    // Debugging
    inspect(element: Handle) -> Inspection;
    picturedBox(element: Handle) -> Rect;
    readIgnoredBodies() -> bool;
    activity() -> Activity;
    skipTimers(all: bool) -> bool;

    // Secrets and storage
    origin() -> String;
    cover(covers: &CoverList) -> ();
    scriptedValues() -> Vec<String>;
    saveStorage() -> Option<OriginStorage>;
    restoreStorage(saved: &OriginStorage) -> ();

    // Guards
    blockSockets() -> ();
    dismissBrowserDialogs(browser_schemes: &[&str]) -> ();
    recreateOwnFrame() -> ();
}
