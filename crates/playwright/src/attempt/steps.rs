//! Flattens Playwright's tree of steps into the list that a reel and a digest show.

use clickcast_model::{patterns, step::Status};

use super::{
    SourceLocation, TestResult, TestStatus,
    titles::{self, StepTitle},
};

#[derive(Debug, Clone)]
pub struct Step {
    pub action: String,
    /// It begins with the title of the `test.step` that holds it.
    pub caption: String,
    pub start: f64,
    pub end: f64,
    /// A step whose error the test caught is `Skipped`.
    pub status: Status,
    pub error: Option<String>,
    pub location: Option<SourceLocation>,
}

patterns! {
    /// In 1.52, the answer to a binding is a step without a title.
    SETUP_CALL = r"^(Launch browser|Close browser|(Create|Close) (request )?context|Create page|)$";
    VALUE_CHECK =
        r#"^Expect "(soft )?(not )?(toBe(CloseTo|Defined|Falsy|(Greater|Less)Than\w*|InstanceOf|NaN|Null|Truthy"#
        r#"|Undefined)?|to(Strict)?Equal|toContain(Equal)?|toHaveLength|toHaveProperty|toMatch(Object)?|toThrow\w*)""#;
    HTTP_CALL = r"^(FETCH|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b";
}

/// A result whose steps are titled as the newest Playwright would title them.
pub struct StepTree<'a> {
    result: &'a TestResult,
    titles: Vec<StepTitle>,
}

impl<'a> StepTree<'a> {
    pub fn of(result: &'a TestResult) -> Self {
        Self { result, titles: result.steps.iter().map(|step| titles::read(step).0).collect() }
    }

    pub fn uses_page(&self) -> bool {
        let mut calls = self.titles.iter().filter(|step| step.category == "pw:api").map(|step| &step.title);
        calls.any(|title| title == "Create page" || !(SETUP_CALL.is_match(title) || HTTP_CALL.is_match(title)))
    }

    /// The start and end of each step that has one of these titles.
    pub fn spans_of(&self, wanted: &[&str]) -> Vec<(f64, f64)> {
        let steps = self.result.steps.iter().zip(&self.titles);
        steps.filter(|(_, title)| wanted.contains(&&*title.title)).map(|(step, _)| (step.start, step.end)).collect()
    }

    /// The steps that a person would count, in the order in which they ended.
    pub fn flatten(&self) -> Vec<Step> {
        let roots = (0..self.titles.len()).filter(|&index| self.result.steps[index].parent.is_none());
        let all: Vec<_> = roots.flat_map(|index| self.leaves(index, None)).collect();
        let mut steps: Vec<_> = all.iter().filter(|step| !waits_on_another(step, &all)).cloned().collect();
        steps.sort_by(|a, b| a.end.total_cmp(&b.end));
        // Concurrent steps are put one after another.
        for index in 1..steps.len() {
            steps[index].start = steps[index].start.max(steps[index - 1].end);
        }
        if let Some(error) = self.result.errors.first()
            && !steps.iter().any(|step| step.status == Status::Failed)
        {
            let TestResult { start, duration, status, .. } = *self.result;
            let body_end = self.spans_of(&["After Hooks"]).first().map_or(start + duration, |hooks| hooks.0);
            let start = steps.last().map_or(start, |last| last.end);
            steps.push(Step {
                action: "test".into(),
                caption: if status == TestStatus::TimedOut { "The test timed out" } else { "The test threw" }.into(),
                start,
                end: body_end.max(start),
                status: Status::Failed,
                error: Some(error.message.clone()),
                location: error.location.clone(),
            });
        }
        steps
    }

    /// `group` is the title of the nearest `test.step` around the step.
    fn leaves(&self, index: usize, group: Option<&str>) -> Vec<Step> {
        let (children, StepTitle { category, title, .. }) = (&self.result.steps[index].children, &self.titles[index]);
        let own = self.describe(index, group);
        let has_failed = own.status == Status::Failed;
        let inside = |group| children.iter().flat_map(|&child| self.leaves(child, group)).collect::<Vec<_>>();
        let (mut steps, counts) = match category.as_str() {
            "expect" => (Vec::new(), has_failed || !children.is_empty() || !VALUE_CHECK.is_match(title)),
            "pw:api" if children.is_empty() => (Vec::new(), has_failed || !SETUP_CALL.is_match(title)),
            "test.step" => {
                let inner = inside(Some(title.as_str()));
                let counts = inner.is_empty() || (has_failed && inner.iter().all(|step| step.status != Status::Failed));
                (inner, counts)
            }
            _ => (inside(group), false),
        };
        steps.extend(counts.then_some(own));
        steps
    }

    fn describe(&self, index: usize, group: Option<&str>) -> Step {
        let (step, title) = (&self.result.steps[index], &self.titles[index]);
        let words = [title.title.as_str(), title.subtitle.as_deref().unwrap_or_default()];
        let words = words.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        let status = match &step.error {
            None => Status::Ok,
            Some(message) if self.result.errors.iter().any(|error| error.message == *message) => Status::Failed,
            Some(_) => Status::Skipped,
        };
        Step {
            action: action_of(title),
            caption: group.map(|group| format!("{group} › ")).unwrap_or_default() + &words,
            start: step.start,
            end: step.end,
            status,
            error: step.error.clone(),
            location: step.location.clone(),
        }
    }
}

/// A wait that overlaps an action, as a wait for a popup overlaps the click that opens it, is not a step of its own.
fn waits_on_another(step: &Step, all: &[Step]) -> bool {
    let overlaps = |other: &Step| other.action != "wait" && other.start < step.end && step.start < other.end;
    step.action == "wait" && step.status == Status::Ok && all.iter().any(overlaps)
}

/// The name that a scenario has for the same action.
fn action_of(StepTitle { category, title, .. }: &StepTitle) -> String {
    let verb = title.split(|letter: char| !letter.is_ascii_alphanumeric()).next().unwrap_or_default();
    let action = match (category.as_str(), verb) {
        ("expect", _) => "expect",
        ("pw:api", "Navigate") => "goto",
        ("pw:api", "Double") => "dblclick",
        ("pw:api", "Fill" | "Type" | "Insert") => "type",
        ("pw:api", _) if HTTP_CALL.is_match(title) => "request",
        ("pw:api", _) if !verb.is_empty() => verb,
        _ => "step",
    };
    action.to_lowercase()
}
