use clickcast_media::{
    Picture, png_size,
    tiles::{TILE, Tiles},
};

use crate::fixtures::*;

fn png(width: u32, height: u32, color: png::ColorType, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(color);
    let mut writer = encoder.write_header().unwrap();
    if !data.is_empty() {
        writer.write_image_data(data).unwrap();
    }
    drop(writer);
    bytes
}

#[test]
fn every_kind_of_png_reads_as_rgb_on_white() {
    let cases: [(_, &[u8], _); 4] = [
        (png::ColorType::Grayscale, &[7], [7; 3]),
        (png::ColorType::GrayscaleAlpha, &[7, 0], WHITE),
        (png::ColorType::Rgb, &[1, 2, 3], [1, 2, 3]),
        (png::ColorType::Rgba, &[0, 255, 0, 51], [204, 255, 204]),
    ];
    for (color, data, expected) in cases {
        assert_eq!(Picture::from_png(&png(1, 1, color, data)).unwrap().pixels(), [expected]);
    }
}

#[test]
fn huge_and_broken_pictures_are_refused() {
    let huge = png(60_000, 60_000, png::ColorType::Rgb, &[]);
    assert_eq!(png_size(&huge).unwrap(), size(60_000, 60_000));
    assert!(Picture::from_png(&huge).unwrap_err().message.contains("limit of 100 megapixels"));
    assert!(Picture::from_png(&gradient(size(50, 50)).to_png().unwrap()[..90]).is_err());
    assert!(gradient(size(1, 70_000)).to_jpeg(80).unwrap_err().message.contains("65500"));
    // The lowest qualities have tables of another kind, and the highest another layout of colour.
    for quality in [1, 10, 50, 95] {
        let decoded =
            clickcast_media::footage::decode_still(&gradient(size(33, 17)).to_jpeg(quality).unwrap()).unwrap();
        let (own, read) = (gradient(size(33, 17)).pixels()[300], decoded.pixels()[300]);
        assert!(
            own.iter().zip(read).all(|(own, read)| own.abs_diff(read) < 110 - quality),
            "{quality}: {own:?} {read:?}"
        );
    }
}

#[test]
fn cropping_and_fitting_keep_to_the_picture() {
    let page = gradient(size(200, 101));
    let corner = page.crop(rect(189.5, -4.0, 50.0, 10.0)).unwrap();
    assert_eq!((corner.size(), pixel(&corner, 0, 5)), (size(11, 6), pixel(&page, 189, 5)));
    assert!(page.crop(rect(200.0, 0.0, 5.0, 5.0)).is_err());
    assert!(page.fit_within(500).unwrap() == page);
    assert_eq!(page.fit_within(50).unwrap().size(), size(50, 25));
    assert_eq!(gradient(size(1, 900)).fit_within(9).unwrap().size(), size(1, 9));
    assert!(page.to_jpeg(20).unwrap().len() < page.to_jpeg(95).unwrap().len());
}

#[test]
fn changed_tiles_are_exactly_those_with_a_changed_pixel() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let before = noise(size(random.u32(1..130), random.u32(1..100)), &mut random);
        let after = (0..random.u8(..4)).fold(before.clone(), |page, _| with_random_box(&page, &mut random));
        let tiles = Tiles::changed(&before, &after);
        let width = before.width() as usize;
        let expected: std::collections::BTreeSet<_> = (0..before.pixels().len())
            .filter(|&position| before.pixels()[position] != after.pixels()[position])
            .map(|position| position / width / TILE * tiles.columns() + position % width / TILE)
            .collect();
        assert!(tiles.iter().eq(expected), "seed {seed}");
        let mut rebuilt = Tiles::none(before.size());
        tiles.areas().into_iter().for_each(|area| rebuilt.add_area(area));
        assert_eq!(rebuilt, tiles, "seed {seed}");
    }
}
