//! An element as the page's own scripts see it, and the style rules that match it.

use clickcast_model::Result;
use serde_json::Value;

use super::{
    context::Context,
    protocol::{Request, css, dom, runtime, script_value},
    text,
};
use crate::{
    driver::Script,
    frame::Element,
    source_maps::path_of,
    styles::{Declaration, StyleRule},
};

const CONDITIONS: [(&str, &str); 4] =
    [("layers", "@layer"), ("media", "@media"), ("supports", "@supports"), ("containerQueries", "@container")];

fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The declarations as they were written. The browser lists their longhands after them, without a range.
fn declarations(style: &Value) -> Vec<Declaration> {
    let has_source = items(&style["cssProperties"]).any(|own| own.get("range").is_some());
    let counts = |own: &&Value| {
        (own.get("range").is_some() || !has_source)
            && own["disabled"] != true
            && own["parsedOk"] != false
            && !text(&own["name"]).starts_with("--")
    };
    let declaration = |own: &Value| {
        let name = text(&own["name"]).to_lowercase();
        let mut longhands: Vec<_> = items(&own["longhandProperties"]).map(|part| text(&part["name"]).into()).collect();
        longhands.extend(longhands.is_empty().then(|| name.clone()));
        let (value, important) = (text(&own["value"]).into(), own["important"] == true);
        Declaration { name, value, important, longhands, is_overridden: false }
    };
    items(&style["cssProperties"]).filter(counts).map(declaration).collect()
}

impl Context {
    /// The element's session, and its `backendNodeId`.
    async fn node_of(&self, element: &Element) -> Result<(String, Value)> {
        let (world, object) = self.object_of(element).await?;
        let described = self.ask(&world.session, dom::DescribeNodeParams::builder().object_id(object.clone()).build());
        self.send(&world.session, runtime::ReleaseObjectParams::new(object));
        Ok((world.session, described.await?["node"]["backendNodeId"].take()))
    }

    pub async fn call_on(&self, element: &Element, script: &Script) -> Result<Value> {
        let (session, node) = self.node_of(element).await?;
        let resolve = Request::from(dom::ResolveNodeParams::default()).with("backendNodeId", node);
        let object = runtime::RemoteObjectId::new(text(&self.ask(&session, resolve).await?["object"]["objectId"]));
        // The source is part of the function, since a page's security policy may forbid `eval`.
        let (reader, arguments, source) =
            (script.reader, &script.arguments, script.source.trim().trim_end_matches(';'));
        let function = format!(
            "async function () {{ const element = this; return ({reader})(({source}\n), [element, ...{arguments}]) }}"
        );
        let call = runtime::CallFunctionOnParams {
            object_id: Some(object.clone()),
            await_promise: Some(true),
            return_by_value: Some(true),
            user_gesture: Some(true),
            ..runtime::CallFunctionOnParams::new(function)
        };
        let reply = self.ask(&session, call);
        self.send(&session, runtime::ReleaseObjectParams::new(object));
        script_value(reply.await?)
    }

    pub async fn matched_rules(&self, element: &Element) -> Result<Vec<StyleRule>> {
        let (session, node) = self.node_of(element).await?;
        self.send(&session, dom::EnableParams::default());
        let reading = async {
            self.ask(&session, css::EnableParams {}).await?;
            self.send(&session, dom::GetDocumentParams::builder().depth(0).build());
            let push = Request::from(dom::PushNodesByBackendIdsToFrontendParams::new(Vec::new()));
            let pushed = self.ask(&session, push.with("backendNodeIds", [node])).await?;
            let node = dom::NodeId::new(pushed["nodeIds"][0].as_i64().unwrap_or_default());
            let matched = self.ask(&session, css::GetMatchedStylesForNodeParams::new(node)).await?;
            Ok(self.rules_in(&session, &matched).await)
        };
        let rules = reading.await;
        // While these are on, the browser reports every change to the document.
        self.send(&session, css::DisableParams {});
        self.send(&session, dom::DisableParams {});
        self.state.lock().style_sheets.clear();
        rules
    }

    async fn rules_in(&self, session: &str, matched: &Value) -> Vec<StyleRule> {
        let mut rules = Vec::new();
        for (depth, level) in [matched].into_iter().chain(items(&matched["inherited"])).enumerate().collect::<Vec<_>>()
        {
            let own: Vec<_> =
                items(&level["matchedCSSRules"]).filter(|found| found["rule"]["origin"] == "regular").collect();
            for found in own {
                let rule = &found["rule"];
                let position = found["matchingSelectors"][0].as_u64().unwrap_or_default() as usize;
                let conditions = CONDITIONS.iter().flat_map(|(key, word)| {
                    items(&rule[key]).rev().map(move |condition| format!("{word} {}", text(&condition["text"])))
                });
                let parents = items(&rule["nestingSelectors"]).rev().map(|selector| text(selector).to_owned());
                let selector = text(&rule["selectorList"]["selectors"][position]["text"]).to_owned();
                let selector = conditions.chain(parents).chain([selector]).collect::<Vec<_>>().join(" ");
                let place = self.place_of(session, rule).await;
                rules.push(StyleRule { selector, place, depth, declarations: declarations(&rule["style"]) });
            }
            let (selector, declarations) = ("style attribute".into(), declarations(&level["inlineStyle"]));
            rules.push(StyleRule { selector, place: String::new(), depth, declarations });
        }
        rules
    }

    async fn place_of(&self, session: &str, rule: &Value) -> String {
        let sheet = self.state.lock().style_sheets.get(text(&rule["styleSheetId"])).cloned().unwrap_or_default();
        let within = rule["selectorList"]["selectors"][0]["range"]["startLine"].as_f64().unwrap_or_default();
        let line = within + sheet["startLine"].as_f64().unwrap_or_default() + 1.0;
        if let Some(url) = url::Url::parse(text(&sheet["sourceURL"])).ok().filter(|_| sheet["isConstructed"] != true) {
            return format!("{}:{line}", path_of(&url));
        }
        // Vite puts each file's rules into a style element that names the file. Only plain CSS keeps its lines.
        let describe =
            Request::from(dom::DescribeNodeParams::default()).with("backendNodeId", sheet["ownerNode"].clone());
        let owner = self.ask(session, describe).await.unwrap_or_default();
        let mut attributes = items(&owner["node"]["attributes"]).skip_while(|name| *name != "data-vite-dev-id");
        match attributes.nth(1).and_then(|id| text(id).split('?').next()) {
            Some(file) if file.ends_with(".css") => format!("{file}:{}", within + 1.0),
            Some(file) => file.into(),
            None => "added by a script".into(),
        }
    }
}
