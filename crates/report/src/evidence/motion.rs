//! The figures of motion, in words.

use clickcast_media::{
    motion::{Motion, Move, Reaction},
    present::seconds,
};
use clickcast_model::{
    evidence::{Finding, PixelBox},
    text::{count, cut, quoted},
};

use super::box_text;

const LISTED: usize = 8;

pub fn milliseconds(time: f64) -> String {
    format!("{:.0} ms", time * 1000.0)
}

fn list(lines: &mut Vec<String>, title: &str, rows: Vec<String>) {
    let left_out = rows.len().saturating_sub(LISTED);
    if !rows.is_empty() {
        lines.push(format!("{title}:"));
        lines.extend(rows.into_iter().take(LISTED).map(|row| format!("  {row}")));
    }
    if left_out > 0 {
        lines.push(format!("  and {left_out} more; narrow from, to or roi to see them"));
    }
}

fn when_and_where(found: &Move) -> String {
    format!("{}-{} s at {}", seconds(found.start), seconds(found.end), box_text(found.area))
}

fn move_row(found: &Move) -> String {
    format!(
        "{}: {:.1} fps, pacing {:.2}, {:.0}% long frames, longest gap {}",
        when_and_where(found),
        found.fps,
        found.pacing,
        found.long_frames * 100.0,
        milliseconds(found.longest_gap),
    )
}

pub fn finding_row(finding: &Finding) -> String {
    let length = milliseconds(finding.end - finding.start);
    format!("{} at {} s for {length} at {}", finding.kind, seconds(finding.start), box_text(finding.area))
}

fn reaction_row(reaction: &Reaction) -> String {
    let answer = match (reaction.delay, reaction.settled_after, reaction.area) {
        (Some(delay), Some(settled), Some(area)) => {
            let [delay, settled] = [delay, settled].map(milliseconds);
            format!("first change after {delay} at {}, settled after {settled}", box_text(area))
        }
        _ => "no change".into(),
    };
    format!("{} s {}: {answer}", seconds(reaction.time), quoted(&cut(&reaction.label, 60)))
}

pub fn describe_motion(motion: &Motion, region: Option<PixelBox>) -> String {
    let score = motion.fluidity.map(|score| format!("Fluidity {score}/100: ")).unwrap_or("Fluidity: ".into());
    let (hitches, pops) = (count(motion.hitches.len(), "hitch"), count(motion.pops.len(), "pop"));
    let stalls = if motion.sampled.is_some() { String::new() } else { format!("{hitches}, {pops}, ") };
    let mut lines = vec![format!(
        "{score}{}. {stalls}{} from {} to {} s{}{}.",
        motion.smoothness(),
        count(motion.flicker.len(), "flicker"),
        seconds(motion.start),
        seconds(motion.end),
        region.map(|region| format!(", only in {}", box_text(region))).unwrap_or_default(),
        motion.rate.map(|rate| format!(", in footage of {rate:.0} fps")).unwrap_or_default(),
    )];
    lines.extend(motion.warnings.iter().map(|warning| format!("Warning: {}", warning.message)));
    let mut faults: Vec<_> = motion.hitches.iter().chain(&motion.pops).chain(&motion.flicker).collect();
    faults.sort_by(|a, b| a.start.total_cmp(&b.start));
    list(&mut lines, "Faults", faults.into_iter().map(finding_row).collect());
    if motion.sampled.is_some() {
        list(&mut lines, "Moves", motion.moves.iter().map(when_and_where).collect());
    } else {
        let worst = motion.worst();
        let moves = worst.into_iter().chain(motion.moves.iter().filter(|&found| Some(found) != worst));
        list(&mut lines, "Moves, the worst first", moves.map(move_row).collect());
    }
    let margin =
        motion.sampled.map(|capture| format!(", which filming can make about {} slower", milliseconds(capture.lag())));
    let title = format!("Reactions{}", margin.unwrap_or_default());
    list(&mut lines, &title, motion.reactions.iter().map(reaction_row).collect());
    lines.join("\n")
}
