//! The table of methods. Each row gives the dispatch, the JSON Schema and so the TypeScript types.

use std::path::PathBuf;

use clickcast_agent::tools::{Definition, ListedControl, Reply, Tools, ToolsRequest};
use clickcast_files::{
    config::{self, ConfigEntry, ConfigGetRequest, ConfigPathRequest, ConfigSetRequest},
    hook,
    prune::{self, PruneRequest, Pruned},
    recordings::{self, MarkRequest, Marked, SavedRecording},
};
use clickcast_model::{
    Error, Result,
    request::{Notice, RecordRequest, RunOutcome, RunRequest, ShotOutcome, ShotRequest},
    scenario, settings,
    sidecar::{Feedback, Sidecar},
    tour::{AutoOutcome, AutoRequest, DiscoveredElement, ElementsRequest, ExploreOutcome, ExploreRequest, InitRequest},
    whatif::WhatifOutcome,
};
use clickcast_playwright::{
    fixture::{self, WatchedPage},
    report::{ReportRequest, write_report},
};
use clickcast_report::{
    evidence::{self, AnalyzeOutcome, AnalyzeRequest, FramesOutcome, FramesRequest, RenderOutcome, RenderRequest},
    gates, support,
};
use clickcast_session::{
    CallContext,
    capture::{self, CaptureOutcome, CaptureRequest, CaptureSources},
    check,
    doctor::{self, Diagnosis, DoctorRequest, InstallTarget},
    plan,
    run::{self, Scripted},
    tour, whatif,
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{handles, request::parse};

macro_rules! methods {
    (|$request:ident, $buffers:ident, $call_context:ident| $($name:literal: $input:ty => $output:ty = $body:expr;)*) => {
        pub async fn call(method: &str, request: &str, $buffers: &[Vec<u8>], $call_context: CallContext) -> Result<Value> {
            match method {
                $($name => {
                    #[allow(unused_variables)]
                    let $request: $input = parse(request)?;
                    let outcome: $output = $body;
                    serde_json::to_value(outcome).map_err(Error::internal)
                })*
                #[cfg(debug_assertions)]
                "panic" => panic!("as a test asked"),
                _ => Err(Error::internal(format!("there is no method `{method}`"))),
            }
        }

        fn api_schema() -> Value {
            let mut inputs = SchemaSettings::draft07().for_deserialize().into_generator();
            let mut outputs = SchemaSettings::draft07().for_serialize().into_generator();
            let methods = [$(($name, object([
                ("request", json!(inputs.subschema_for::<$input>())),
                ("outcome", json!(outputs.subschema_for::<$output>())),
            ]))),*];
            let mut schema = object([
                ("methods", object(methods)),
                ("notice", json!(outputs.subschema_for::<Notice>())),
                ("operation", json!(inputs.subschema_for::<clickcast_agent::Operation>())),
            ]);
            let definitions: Map<_, _> = [outputs, inputs].iter_mut().flat_map(|side| side.take_definitions(true)).collect();
            schema["definitions"] = definitions.into();
            schema
        }
    };
}

methods! { |request, buffers, call_context|
    "run": RunRequest => RunOutcome = {
        let plan = plan::plan_run(request)?;
        call_context.warn(&plan.warnings);
        run::run(plan, call_context).await?
    };
    "suite": run::SuiteRequest => run::SuiteOutcome = run::suite(request, call_context).await?;
    "check": check::CheckRequest => check::CheckOutcome = check::check(request, call_context).await?;
    "whatif": whatif::WhatifRequest => WhatifOutcome = whatif::whatif(request, call_context).await?;
    "region": run::RunRegionRequest => () = run::region(request, call_context).await?;
    "record_open": RecordRequest => OpenedRecord = {
        let (scripted, played) = Scripted::open(request, &call_context).await?;
        OpenedRecord { id: handles::add(scripted), played }
    };
    "record_step": RecordStep => run::Played = handles::get::<Scripted>(request.id)?.play(request.step, &call_context).await?;
    "record_region": RecordRegion => () = handles::get::<Scripted>(request.id)?.save_region(&request.region, &call_context).await?;
    "record_finish": RecordFinish => run::Recorded = handles::take::<Scripted>(request.id)?.finish(request.trouble, &call_context).await?;
    "sidecar": FilePath => Sidecar = gates::load_sidecar(&request.path)?;
    "shot": ShotRequest => ShotOutcome = clickcast_session::shot(request, call_context).await?;
    "tools_open": ToolsRequest => OpenedTools = {
        let tools = with_warnings(&call_context, |warnings| Tools::new(request, warnings))?;
        OpenedTools { tools: tools.definitions(), names: tools.names(), instructions: tools.instructions.clone(), id: handles::add(tools) }
    };
    "tools_call": ToolCall => Reply = {
        handles::get::<Tools>(request.id)?.call(&request.name, request.arguments.into(), request.roots, &call_context.cancel).await
    };
    "tools_words": ToolWords => Reply = {
        handles::get::<Tools>(request.id)?.call_with_words(&request.words, request.roots, &call_context.cancel).await
    };
    "tools_controls": Handle => Vec<ListedControl> = handles::get::<Tools>(request.id)?.controls().await;
    "tools_close": Handle => () = if let Ok(tools) = handles::take::<Tools>(request.id) { tools.close().await? };
    "playwright_report": ReportRequest => Vec<String> = write_report(request, buffers, &call_context.cancel)?;
    "page_open": fixture::PageInfo => u32 = handles::add(WatchedPage::new(request)?);
    "page_push": PagePush => () = handles::get::<WatchedPage>(request.id)?.push(request.items, buffers).await?;
    "page_search": PageSearchRequest => fixture::SearchResult = handles::get::<WatchedPage>(request.id)?.search(&request.search, request.test)?;
    "page_redact": PageTexts => Vec<String> = handles::get::<WatchedPage>(request.id)?.redact(&request.texts);
    "page_finish": PageFinish => Vec<String> = handles::take::<WatchedPage>(request.id)?.finish(request.ending, &call_context.cancel)?;
    "page_covers": fixture::CoversRequest => Option<fixture::PageCovers> = fixture::page_covers(request)?;
    "page_waiting": FrameWork => fixture::Waiting = fixture::Waiting::of(request.frames);
    "hide_echoes": FilePath => () = fixture::hide_echoes(&request.path)?;
    "analyze": AnalyzeRequest => AnalyzeOutcome = evidence::analyze(&request, &call_context.cancel)?;
    "compare": evidence::CompareRequest => evidence::CompareOutcome = evidence::compare(&request, &call_context.cancel)?;
    "assertions": gates::AssertionsRequest => gates::AssertionsOutcome = gates::assertions(&request)?;
    "diff": gates::DiffRequest => gates::DiffOutcome = gates::diff(&request, &call_context.cancel)?;
    "frames": FramesRequest => FramesOutcome = evidence::frames(&request, &call_context.cancel)?;
    "render": RenderRequest => RenderOutcome = {
        with_warnings(&call_context, |warnings| evidence::render(&request, warnings, &call_context.cancel))?
    };
    "capture": CaptureRequest => CaptureOutcome = capture::capture(request, &call_context).await?;
    "capture_sources": NoRequest => CaptureSources = capture::sources()?;
    "mark": MarkRequest => Vec<Marked> = recordings::mark(&request)?;
    "hook": hook::HookRequest => usize = hook::mark_action(&request);
    "recordings_running": NoRequest => Vec<String> = recordings::running();
    "recordings_list": NoRequest => Vec<SavedRecording> = recordings::list();
    "recordings_recover": RecordingId => SavedRecording = recordings::recover(&request.id)?;
    "recordings_delete": RecordingId => SavedRecording = recordings::delete(&request.id)?;
    "recordings_prune": PruneRequest => Pruned = prune::prune(&request)?;
    "elements": ElementsRequest => Vec<DiscoveredElement> = tour::elements(request, call_context).await?;
    "init": InitRequest => String = tour::init(request, call_context).await?;
    "auto": AutoRequest => AutoOutcome = tour::auto(request, call_context).await?;
    "explore": ExploreRequest => ExploreOutcome = tour::explore(request, call_context).await?;
    "doctor": DoctorRequest => Diagnosis = doctor::doctor(request, &call_context).await?;
    "install_target": DoctorRequest => InstallTarget = doctor::install_target(&request)?;
    "config_path": ConfigPathRequest => PathBuf = config::path(request.scope)?;
    "config_list": NoRequest => Vec<ConfigEntry> = with_warnings(&call_context, config::list)?;
    "config_get": ConfigGetRequest => ConfigEntry = with_warnings(&call_context, |warnings| config::get(&request, warnings))?;
    "config_set": ConfigSetRequest => ConfigEntry = with_warnings(&call_context, |warnings| config::set(&request, warnings))?;
    "report_bug": support::ReportBugRequest => support::ReportBugOutcome = support::report_bug(request)?;
    "addresses": NoRequest => Feedback = support::feedback();
    "devices": NoRequest => Vec<&str> = settings::device_names().collect();
}

macro_rules! requests {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        struct $name { $($field: $type,)* }
    )*};
}

requests! {
    NoRequest {}
    RecordingId { id: String }
    FrameWork { frames: Vec<Value> }
    FilePath { path: PathBuf }
    // These are to something that is open, and `id` is its handle.
    Handle { id: u32 }
    ToolCall { id: u32, name: String, arguments: Map<String, Value>, roots: Vec<String> }
    ToolWords { id: u32, words: Vec<String>, roots: Vec<String> }
    RecordStep { id: u32, step: clickcast_model::step::Step }
    RecordRegion { id: u32, region: run::RegionRequest }
    RecordFinish { id: u32, trouble: Option<String> }
    PagePush { id: u32, items: Vec<fixture::PageItem> }
    PageSearchRequest { id: u32, search: fixture::PageSearch, test: fixture::TestProgress }
    PageTexts { id: u32, texts: Vec<String> }
    PageFinish { id: u32, ending: fixture::PageEnding }
}

#[derive(Serialize, JsonSchema)]
struct OpenedRecord {
    id: u32,
    played: run::Played,
}

#[derive(Serialize, JsonSchema)]
struct OpenedTools {
    id: u32,
    tools: Vec<Definition>,
    names: Vec<String>,
    instructions: String,
}

pub fn schemas() -> Value {
    let sidecar = SchemaSettings::draft07().into_generator().into_root_schema_for::<Sidecar>();
    let page = clickcast_session::page_api_schema();
    json!({ "api": api_schema(), "page": page, "scenario": scenario::schema(), "sidecar": sidecar })
}

fn with_warnings<T>(call_context: &CallContext, work: impl FnOnce(&mut Vec<String>) -> T) -> T {
    let mut warnings = Vec::new();
    let result = work(&mut warnings);
    call_context.warn(&warnings);
    result
}

fn object<const N: usize>(properties: [(&str, Value); N]) -> Value {
    let required = properties.each_ref().map(|(name, _)| *name).to_vec();
    json!({ "type": "object", "properties": Value::from_iter(properties), "required": required, "additionalProperties": false })
}
