//! Device strings: `[WxH[@scale]] [mobile] [dark|light]`, or a preset's name in place of the size.

use clickcast_model::{
    Error, Result,
    geometry::Size,
    settings::{self, ContextSettings, MAX_SIDE, MIN_SIDE, Screen},
};

fn sized(word: &str) -> Option<Screen> {
    let (size, scale) = word.split_once('@').unwrap_or((word, "1"));
    let (width, height) = size.split_once(['x', '×'])?;
    let viewport = Size { width: width.parse().ok()?, height: height.parse().ok()? };
    Some(Screen { viewport, scale: scale.trim_end_matches('x').parse().ok()?, ..Screen::default() })
}

/// A size starts afresh; `mobile` alone keeps the size; the colour scheme stays until it is changed.
pub fn apply(device: &str, settings: &mut ContextSettings) -> Result<()> {
    let lower = device.to_lowercase();
    let (switches, rest): (Vec<_>, Vec<_>) =
        lower.split_whitespace().partition(|word| matches!(*word, "mobile" | "dark" | "light"));
    let rest = rest.join(" ");
    let mut screen = match sized(&rest) {
        _ if rest.is_empty() => settings.screen.clone(),
        Some(screen) => screen,
        None => settings::device(&rest).map_err(|_| {
            Error::invalid(format!("{device:?} is not a device"))
                .hint("Write it like '390x844@3 mobile dark', or name a preset such as 'iPhone 15'.")
        })?,
    };
    let Size { width, height } = screen.viewport;
    let fits = |side: u32| {
        let allowed = f64::from(MIN_SIDE)..=f64::from(MAX_SIDE);
        allowed.contains(&side.into()) && allowed.contains(&(f64::from(side) * screen.scale))
    };
    if !(fits(width) && fits(height) && (0.25..=8.0).contains(&screen.scale)) {
        return Err(Error::invalid(format!(
            "a device's sides are from {MIN_SIDE} to {MAX_SIDE} in both CSS and device pixels, at a scale from 0.25 to 8"
        )));
    }
    for switch in switches {
        match switch {
            "mobile" => (screen.mobile, screen.touch) = (true, true),
            scheme => settings.dark = scheme == "dark",
        }
    }
    settings.screen = screen;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(devices: &[&str]) -> (u32, f64, bool, bool) {
        let mut settings = ContextSettings::default();
        devices.iter().for_each(|device| apply(device, &mut settings).unwrap());
        (settings.screen.viewport.width, settings.screen.scale, settings.screen.mobile, settings.dark)
    }

    #[test]
    fn each_part_changes_only_what_it_names() {
        assert_eq!(after(&["390X844@2.5 Mobile DARK"]), (390, 2.5, true, true));
        assert_eq!(after(&["390x844@3 mobile dark", "800x600"]), (800, 1.0, false, true));
        assert_eq!(after(&["800x600@2", "mobile"]), (800, 2.0, true, false));
        assert_eq!(after(&["dark", "iphone 15 light"]), (393, 3.0, true, false));
    }

    #[test]
    fn fuzz_any_text_gives_a_usable_screen_or_changes_nothing() {
        let samples = ["390x844@3 mobile dark", "7680x16@0.25", "800×600@1.5x", "iPhone 15 landscape light"];
        let words = ["390", "0", "99999999999", "x", "@", ".", "2", "nan", "inf", "e9", "-", " ", "mobile", "×", "İ"];
        crate::fuzz::rounds(3000, |random| {
            let (device, mut settings) = (crate::fuzz::text(random, &samples, &words), ContextSettings::default());
            if apply(&device, &mut settings).is_err() {
                return assert_eq!(settings, ContextSettings::default(), "{device}");
            }
            let Screen { viewport: Size { width, height }, scale, .. } = settings.screen;
            let mut sides = [width, height].into_iter().flat_map(|side| [1.0, scale].map(|by| f64::from(side) * by));
            assert!(sides.all(|side| (16.0..=7680.0).contains(&side)), "{device}");
        });
    }
}
