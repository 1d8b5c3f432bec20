//! The report for people: the verdict, and then each item with its evidence, the worst first.

use std::collections::BTreeMap;

use clickcast_media::present::seconds;
use maud::{Markup, html};

use super::{
    Check, Evidence, Finding, Judgement, Measurement, Review,
    score::{PASS_MARK, Verdict, earned},
    words::reason,
};
use crate::{
    evidence::box_text,
    html::{document, image_source},
};

/// The bytes of each, by the name of its file.
type Pictures<'a> = BTreeMap<&'a str, Vec<u8>>;

fn class_of(judgement: Option<Judgement>) -> String {
    judgement.map_or("unchecked".into(), |judgement| judgement.status.to_string())
}

fn badge(judgement: Option<Judgement>) -> Markup {
    html! { span.badge.(class_of(judgement)) { (judgement.map_or("unchecked".into(), |judgement| judgement.to_string())) } }
}

fn figure(evidence: Option<&Evidence>, pictures: &Pictures) -> Markup {
    let Some(Evidence { file, caption }) = evidence else { return html! {} };
    let format = if file.ends_with(".png") { "png" } else { "jpeg" };
    html! {
        @if let Some(bytes) = pictures.get(file.as_str()) {
            figure {
                label title="Click to enlarge or shrink" {
                    input type="checkbox" aria-label="Enlarge";
                    img src=(image_source(format, bytes)) alt=(caption);
                }
                figcaption { (caption) }
            }
        } @else {
            p.warning { "The picture " (file) " is no longer in the review's folder." }
        }
    }
}

fn measured(measurement: &Measurement, is_overridden: bool, pictures: &Pictures) -> Markup {
    html! {
        div.basis.measured.overridden[is_overridden] {
            b { @if measurement.result.is_some() { "Measured" } @else { "Not measured" } }
            div {
                p {
                    @if is_overridden { (badge(measurement.result)) " " }
                    (measurement.measure.name()) ": " (measurement.summary) "."
                }
                @if !measurement.details.is_empty() {
                    ul.muted { @for detail in &measurement.details { li { (detail) } } }
                }
                (figure(measurement.evidence.as_ref(), pictures))
            }
        }
    }
}

fn reviewed(finding: &Finding, overrides: bool, pictures: &Pictures) -> Markup {
    html! {
        div.basis {
            b { "Reviewer" }
            div {
                p { @if overrides { (badge(Some(finding.judgement))) " " } span.words { (finding.note) } }
                @if let (None, Some(time)) = (&finding.evidence, finding.time) {
                    p.muted {
                        "At " (seconds(time)) " s"
                        @if let Some(area) = finding.area { ", in " (box_text(area)) }
                        ". The source no longer held that picture."
                    }
                }
                (figure(finding.evidence.as_ref(), pictures))
            }
        }
    }
}

fn item(review: &Review, check: &Check, pictures: &Pictures) -> Markup {
    let (judgement, overrides) = (review.judgement_of(check), review.overridden(check).is_some());
    html! {
        article.card.(class_of(judgement)) id=(format!("item-{}", check.item.id)) {
            header {
                h3.words { (check.item.asks) }
                (badge(judgement))
                div.muted {
                    code { (check.item.id) } " · " (earned(check.item.points, judgement)) " of " (check.item.points)
                    @if check.item.points == 1 { " point" } @else { " points" }
                    @if overrides { " · " strong { "the reviewer overrode the measurement" } }
                }
            }
            @if let Some(finding) = &check.finding { (reviewed(finding, overrides, pictures)) }
            @if let Some(measurement) = review.measurement_of(check) { (measured(measurement, overrides, pictures)) }
        }
    }
}

fn summary(review: &Review) -> Markup {
    let points = review.points();
    let class = match points.verdict {
        Verdict::Fail => "fail",
        Verdict::Incomplete => "unchecked",
        Verdict::NeedsWork => "unclear",
        Verdict::Pass => "pass",
    };
    html! {
        aside.card {
            div #result class=(class) {
                strong #verdict { (points.verdict) }
                span #score { b { (points.score) } "/100" }
            }
            p { (reason(review)) }
            div #bar aria-hidden="true" {
                @for check in &review.checks {
                    i class=(class_of(review.judgement_of(check))) style=(format!("flex:{}", check.item.points)) {}
                }
            }
            nav aria-label="Items" {
                @for check in &review.checks {
                    @let judgement = review.judgement_of(check);
                    a class=(class_of(judgement)) href=(format!("#item-{}", check.item.id)) {
                        code { (check.item.id) }
                        em { (class_of(judgement)) }
                        span { (earned(check.item.points, judgement)) "/" (check.item.points) }
                    }
                }
            }
            p.muted.rules {
                (points.earned) " of " (points.points) " points. An unclear item earns half. To pass takes " (PASS_MARK)
                "/100, with every item checked and none failed."
            }
        }
    }
}

pub(super) fn page(review: &Review, pictures: &Pictures) -> String {
    let subject = &review.subject;
    let title = format!("Review of {}", subject.name);
    let body = html! {
        header {
            h1 { (title) }
            div.muted {
                (review.title) " · " (seconds(subject.start)) " to " (seconds(subject.end)) " s · "
                (subject.size.width) "×" (subject.size.height)
                @if let Some(region) = subject.region { " · only the region " (box_text(region)) }
                " · " (review.started_at.replace('T', " ").replace('Z', " UTC"))
            }
            @if !review.warnings.is_empty() {
                ul.warning aria-label="Warnings" { @for warning in &review.warnings { li { (warning) } } }
            }
        }
        (summary(review))
        main {
            @if !review.request.is_empty() {
                section.card { h2 { "What was asked for" } p.words #request { (review.request) } }
            }
            h2 { "Items, the worst first" }
            @for check in review.worst_first() { (item(review, check, pictures)) }
            @if review.unscored().next().is_some() { h2 { "Measurements that this checklist does not score" } }
            @for measurement in review.unscored() {
                article.card.(class_of(measurement.result)) {
                    header {
                        h3 { (measurement.measure.name()) }
                        @if measurement.result.is_some() { (badge(measurement.result)) }
                    }
                    (measured(measurement, false, pictures))
                }
            }
            h2 { "The whole stretch" }
            section.card #sheet { (figure(Some(&review.sheet), pictures)) }
        }
    };
    document(&format!("{title} · clickcast"), include_str!("page.css"), "", &body)
}
