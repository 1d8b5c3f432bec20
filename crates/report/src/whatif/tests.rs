use clickcast_model::whatif::ProblemKind::{self, *};

use super::*;

/// Lines are separated by semicolons, and those that end in an ellipsis read as busy.
fn step(position: usize, text: &str) -> StepResult {
    let lines: Vec<_> = text.split(';').filter(|line| !line.is_empty()).map(str::to_owned).collect();
    let busy_texts = lines.iter().filter(|line| line.ends_with('…')).cloned().collect();
    let view = View { lines, activity: Activity { busy_texts, ..Activity::default() } };
    StepResult { position, nearest: view.clone(), view, ..StepResult::default() }
}

/// The kinds found when the request that fills a list is slow, fails and is empty, and the page shows these.
fn judged(pages: [&str; 3]) -> [Vec<ProblemKind>; 3] {
    let listed = "Shop 12:00:02;Kettle;Mug";
    let control = [step(0, "Shop 12:00:01"), step(1, listed)];
    let held = Some(Held { view: step(1, pages[0]).view, ..Held::default() });
    let reruns = [(Fault::Slow, listed, held), (Fault::ServerError, pages[1], None), (Fault::Empty, pages[2], None)]
        .map(|(fault, page, held)| Rerun { fault, steps: vec![step(1, page)], held, keeps_retrying: false });
    let traits = RequestTraits { follows_press: true, ..RequestTraits::default() };
    let judge = Judge { control: &control, traits: &traits, reruns: &reruns.each_ref(), redact: &str::to_owned };
    reruns.each_ref().map(|rerun| judge.problems(rerun).iter().map(|problem| problem.kind).collect())
}

#[test]
fn a_page_that_copes_in_any_language_has_no_problem() {
    let found = judged(["Shop 12:00:07;Einen Moment", "Shop 12:00:08;Das ging schief", "Shop 12:00:09;Nichts da"]);
    assert_eq!(found, [vec![], vec![], vec![]]);
}

#[test]
fn text_that_the_page_has_when_empty_is_no_sign_and_no_message() {
    let page = "Shop 12:00:07;Nichts da";
    assert_eq!(judged([page; 3]), [vec![NoSignOfWaiting], vec![SilentFailure], vec![]]);
}

#[test]
fn what_is_left_on_screen_is_named() {
    let found = judged(["Shop 1;Lädt…", "Shop 1;Lädt…;Das ging schief", "Shop 1;Ab NaN €"]);
    assert_eq!(found, [vec![], vec![EndlessLoading], vec![BadValue]]);
    assert_eq!(judged(["Shop 1;Lädt…", "", "Shop 1;Nullsumme"])[1..], [vec![BlankPage], vec![]]);
}
