//! All that is known of one element, for someone who has to change its code.

use clickcast_model::{Error, ErrorCode, Result, action::Target, geometry::Rect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{ActionContext, ActionOptions, Page, SOURCE_MAP_TIMEOUT, api};
use crate::{
    Progress,
    driver::{Script, reader},
    frame::Element,
    source_maps::parse_stack,
    styles::{StyleRule, cascade},
};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    /// Shortened, and without what fields of secrets hold.
    pub markup: String,
    /// In the viewport.
    pub area: Rect,
    /// Why it cannot be seen or reached, if so.
    pub remarks: Vec<String>,
    /// The computed values that differ from the usual, each as `name: value`.
    pub computed: Vec<String>,
    /// None if it has no text.
    pub contrast: Option<Contrast>,
    /// Strongest first. None if the engine does not tell.
    #[serde(skip)]
    pub rules: Option<Vec<StyleRule>>,
    #[serde(skip)]
    pub component: Option<Component>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Contrast {
    /// None if the text lies on a picture or a gradient.
    pub ratio: Option<f64>,
    /// What WCAG's level AA asks of text of this size.
    pub needed: f64,
    pub text: String,
    pub background: String,
}

#[derive(Debug, Deserialize)]
pub struct Component {
    pub framework: String,
    /// Its own and then those around it.
    pub names: Vec<String>,
    /// Its file, and its line if that is known.
    pub source: Option<String>,
    /// Where the element was made, for a framework that keeps a stack in place of a file.
    stack: Option<String>,
}

impl Page {
    fn looking<'a>(&'a self, progress: &'a Progress) -> ActionContext<'a> {
        ActionContext {
            options: ActionOptions { absent_when_idle: true, ..Default::default() },
            ..self.context(progress)
        }
    }

    pub async fn inspect(&self, target: &Target, progress: &Progress) -> Result<Inspection> {
        let context = self.looking(progress);
        let read = |_| async move {
            let element = context.find(target).await?;
            Ok((context.attempt(&element.frame, api::inspect(element.handle)).await?, element))
        };
        let (mut found, element) = context.retry(target, read).await?;
        found.area = context.in_top_frame(&element, found.area).await?.unwrap_or(found.area);
        found.rules = context.bounded(self.driver.style_rules(&element)).await?.map(cascade);
        found.component = context.component_of(&element).await;
        Ok(found)
    }

    /// Scrolls an element into view, and gives its box in a screenshot, in CSS pixels.
    pub async fn reveal(&self, target: &Target, progress: &Progress) -> Result<Rect> {
        let context = self.looking(progress);
        context.scroll(&clickcast_model::action::Scroll { to: Some(target.clone()), ..Default::default() }).await?;
        let read = |_| async move {
            let element = context.find(target).await?;
            context.attempt(&element.frame, api::nextFrame()).await?;
            Ok((context.attempt(&element.frame, api::picturedBox(element.handle)).await?, element))
        };
        let (area, element) = context.retry(target, read).await?;
        let area = context.in_top_frame(&element, area).await?;
        area.ok_or_else(|| Error::new(ErrorCode::NotVisible, format!("{target} has no box on screen")))
    }
}

impl ActionContext<'_> {
    async fn in_top_frame(self, element: &Element, area: Rect) -> Result<Option<Rect>> {
        let frames = self.frames().await?;
        let Some(frame) = frames.iter().find(|frame| frame.id == element.frame) else { return Ok(None) };
        Ok(self.in_viewport(&frames, frame, vec![area]).await.pop())
    }

    async fn component_of(self, element: &Element) -> Option<Component> {
        let script =
            Script { source: reader("component"), reader: "(read, [element]) => read(element)", arguments: json!([]) };
        let found = self.bounded(self.page.driver.evaluate_on(element, &script)).await.ok()?;
        let mut component: Component = serde_json::from_value(found).ok()?;
        if let Some(stack) = component.stack.take() {
            let loader = self.page.driver.source_loader();
            let places = self.page.tracker.locate(&parse_stack(&stack), loader, SOURCE_MAP_TIMEOUT).await;
            component.source = places.into_iter().find(|place| !place.is_library).map(|place| place.line);
        }
        Some(component)
    }
}
