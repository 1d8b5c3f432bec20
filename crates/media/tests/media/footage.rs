//! Reading videos, GIFs and stills, made by ffmpeg.

use std::{fs, path::Path, process::Command};

use clickcast_media::{
    Picture,
    analysis::{Options, analyze},
    footage::Footage,
};
use clickcast_model::evidence::{FindingKind, Span};
use tokio_util::sync::CancellationToken;

use crate::fixtures::{RED, WHITE, area, picture, pixel, size, with_box};

/// 300 frames, each with a white bar as many pixels long as its number.
const COUNTER: &str =
    "-f lavfi -i color=black:s=320x16:r=30:d=10,format=yuv420p,geq=lum='if(lt(X,N),235,16)':cb=128:cr=128";

fn ffmpeg(folder: &Path, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    assert!(command.current_dir(folder).args(["-v", "error"]).args(arguments.split(' ')).status().unwrap().success());
}

fn number(picture: &Picture) -> usize {
    (0..picture.width() as usize).filter(|&x| pixel(picture, x, 8)[1] > 128).count()
}

fn numbers(footage: &Footage, indices: &[usize]) -> Vec<usize> {
    footage.pictures(indices).unwrap().iter().map(number).collect()
}

fn refusal(path: &Path) -> String {
    Footage::open(path).err().expect("an error").to_string()
}

#[test]
fn an_index_gives_exactly_its_frame_in_every_container() {
    let folder = tempfile::tempdir().unwrap();
    let outputs = "-g 50 a.mp4 -g 50 -output_ts_offset 7 a.mkv -c:v vp8 -g 50 a.webm -c:v libx264 a.avi a.gif";
    ffmpeg(folder.path(), &format!("{COUNTER} {outputs}"));
    for name in ["a.mp4", "a.mkv", "a.webm", "a.avi", "a.gif"] {
        let footage = Footage::open(&folder.path().join(name)).unwrap();
        assert_eq!(footage.frame_count(), 300, "{name}");
        assert!((footage.time_of(150) - 5.0).abs() < 0.011 && (footage.end() - 10.0).abs() < 0.04, "{name}");
        let wanted = [299, 3, 0, 3, 249, 250];
        assert_eq!(numbers(&footage, &wanted), wanted, "{name}");
        let mut seen = Vec::new();
        let visit = |index, _, picture: &Picture| {
            seen.push((index, number(picture)));
            Ok(())
        };
        footage.each_frame(Span { from: Some(4.015), to: Some(4.085) }, &CancellationToken::new(), visit).unwrap();
        assert_eq!(seen, [(120, 120), (121, 121), (122, 122)], "{name}");
    }
}

#[test]
fn reads_variable_rates_trims_rotation_and_odd_sizes() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str| Footage::open(&folder.path().join(name)).unwrap();
    ffmpeg(
        folder.path(),
        &format!(
            "{COUNTER} a.mp4 -vf select='lt(n,5)+gt(n,89)' -vsync vfr vfr.mp4 -vf format=yuv444p,crop=311:15:0:0 odd.mp4"
        ),
    );
    let variable = open("vfr.mp4");
    assert_eq!((variable.frame_at(2.0), variable.time_of(5), numbers(&variable, &[4, 5])), (4, 3.0, vec![4, 90]));
    ffmpeg(folder.path(), "-ss 1 -i a.mp4 -c copy trimmed.mp4");
    let trimmed = open("trimmed.mp4");
    assert_eq!((trimmed.frame_count(), numbers(&trimmed, &[0, 269])), (270, vec![30, 299]));

    let odd = open("odd.mp4");
    assert_eq!((odd.size(), numbers(&odd, &[77])), (size(311, 15), vec![77]));
    assert_eq!(analyze(&odd, &Options::default(), &CancellationToken::new()).unwrap().frames, 300);

    // The track's matrix is written directly, as ffmpeg's option for it differs between versions.
    let mut bytes = fs::read(folder.path().join("a.mp4")).unwrap();
    let matrix = bytes.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    bytes[matrix..matrix + 20].copy_from_slice([0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).as_flattened());
    fs::write(folder.path().join("turned.mov"), bytes).unwrap();
    let turned = open("turned.mov").pictures(&[100]).unwrap().remove(0);
    assert_eq!(turned.size(), size(16, 320));
    assert!(pixel(&turned, 8, 95)[1] > 200 && pixel(&turned, 8, 105)[1] < 50);
}

#[test]
fn hdr_video_has_its_colours_and_anamorphic_video_its_shape() {
    let folder = tempfile::tempdir().unwrap();
    let page = "-f lavfi -i color=white:s=64x32:d=0.2,format=rgb24,drawbox=0:0:32:32:0xc81e1e:fill";
    for (transfer, white) in [("smpte2084", 203), ("smpte2084", 100), ("arib-std-b67", 203)] {
        let to_hdr = format!("zscale=tin=iec61966-2-1:pin=bt709:t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl={white}");
        let tags = format!("-color_trc {transfer} -color_primaries bt2020 -colorspace bt2020nc");
        ffmpeg(
            folder.path(),
            &format!("-y {page} -vf format=gbrp,{to_hdr},format=yuv420p10le {tags} -c:v ffv1 hdr.mkv"),
        );
        let picture = Footage::open(&folder.path().join("hdr.mkv")).unwrap().pictures(&[1]).unwrap().remove(0);
        for (x, expected) in [(10, [200, 30, 30]), (50, [255; 3])] {
            let shown = pixel(&picture, x, 16);
            assert!((0..3).all(|at| shown[at].abs_diff(expected[at]) <= 14), "{transfer} at {white} nits: {shown:?}");
        }
    }
    for (ratio, shown) in [("2/1", size(128, 32)), ("1/2", size(64, 64))] {
        ffmpeg(folder.path(), &format!("-y {page} -vf setsar={ratio},format=yuv420p squeezed.mp4"));
        let footage = Footage::open(&folder.path().join("squeezed.mp4")).unwrap();
        let analysis = analyze(&footage, &Options::default(), &CancellationToken::new()).unwrap();
        assert!(!analysis.warnings.iter().any(|warning| warning.message.contains("fitted")), "{analysis:?}");
        let picture = footage.pictures(&[0]).unwrap().remove(0);
        let sides = [-4, 4].map(|by| pixel(&picture, (shown.width as usize / 2).wrapping_add_signed(by), 8)[1] > 128);
        assert_eq!((picture.size(), sides), (shown, [false, true]));
    }
}

#[test]
fn any_gif_is_drawn_as_its_frames_say_before_and_after_a_scan() {
    use gif::DisposalMethod::{Background, Keep, Previous};
    let folder = tempfile::tempdir().unwrap();
    let (path, colors) = (folder.path().join("a.gif"), [RED, [0; 3], [0, 90, 200], [9; 3]]);
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (width, height) = (random.u16(1..90), random.u16(1..40));
        let mut gif =
            gif::Encoder::new(fs::File::create(&path).unwrap(), width, height, colors.as_flattened()).unwrap();
        let (mut canvas, mut expected) =
            (Picture::filled(size(width.into(), height.into()), WHITE).unwrap(), Vec::new());
        for _ in 0..12 {
            // A frame may reach past the picture.
            let [left, top, across, down] =
                [random.u16(..width), random.u16(..height), random.u16(1..80), random.u16(1..30)];
            let is_sparse = random.bool();
            let indices: Vec<_> =
                (0..across * down).map(|_| random.u8(..if is_sparse { 200 } else { 4 }).min(3)).collect();
            let place = area(left.into(), top.into(), across.into(), down.into());
            let drawn = picture(canvas.size(), |x, y| {
                let is_inside = (place.left..place.right).contains(&x) && place.rows().contains(&y);
                let index = if is_inside { indices[(y - place.top) * place.width() + x - place.left] } else { 3 };
                if index == 3 { pixel(&canvas, x, y) } else { colors[usize::from(index)] }
            });
            let dispose = [Keep, Background, Previous][random.usize(..3)];
            let frame = gif::Frame::from_indexed_pixels(across, down, indices, Some(3));
            gif.write_frame(&gif::Frame { left, top, dispose, ..frame }).unwrap();
            match dispose {
                Background => canvas = with_box(&drawn, place, WHITE),
                Previous => {}
                _ => canvas = drawn.clone(),
            }
            expected.push(drawn);
        }
        drop(gif);
        let all: Vec<_> = (0..12).collect();
        assert!(Footage::open(&path).unwrap().pictures(&all).unwrap() == expected, "seed {seed}");
        let scanned = Footage::open(&path).unwrap();
        let span = Span { from: Some(f64::from(random.u8(..8)) / 10.0), to: None };
        analyze(&scanned, &Options { span, ..Options::default() }, &CancellationToken::new()).unwrap();
        assert!(scanned.pictures(&all[8..]).unwrap() == expected[8..], "seed {seed}");
        assert!(scanned.pictures(&all).unwrap() == expected, "seed {seed}");
    }
}

#[test]
fn codec_noise_is_not_a_finding_but_a_change_of_colour_is() {
    let folder = tempfile::tempdir().unwrap();
    let page = "-f lavfi -i testsrc2=s=320x240:r=30,trim=end_frame=1,loop=59:1,setpts=N/30/TB";
    let button = "drawbox=40:150:60:24:0x1ea64b:fill,drawbox=40:150:60:24:0xe54244:fill:enable='between(n,25,34)'";
    ffmpeg(folder.path(), &format!("{page} -b:v 60k -g 10 still.mp4 -vf {button} -g 20 colour.mp4"));
    let findings = |name: &str| {
        let footage = Footage::open(&folder.path().join(name)).unwrap();
        let analysis = analyze(&footage, &Options::default(), &CancellationToken::new()).unwrap();
        analysis.findings.iter().map(|finding| (finding.kind, footage.frame_at(finding.start))).collect::<Vec<_>>()
    };
    assert_eq!(findings("still.mp4"), []);
    assert_eq!(findings("colour.mp4"), [(FindingKind::Transient, 25)]);
}

#[test]
fn a_name_is_only_a_name_and_a_broken_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    ffmpeg(folder.path(), &format!("{COUNTER} -t 1 a.mp4 -t 1 a.gif"));
    let video = fs::read(path("a.mp4")).unwrap();
    for name in ["-i.mp4", "concat:b.mp4|c.MP4", "pipe:0", "%03d 'é'.mp4"] {
        fs::write(path(name), &video).unwrap();
        assert_eq!(numbers(&Footage::open(&path(name)).unwrap(), &[9]), [9], "{name}");
    }
    let gif = fs::read(path("a.gif")).unwrap();
    let playlist = b"ffconcat version 1.0\nfile a.mp4\n";
    for (name, bytes) in [
        ("cut.mp4", &video[..video.len() / 3]),
        ("empty.webm", &[]),
        ("list.mp4", playlist),
        ("cut.gif", &gif[..gif.len() / 2]),
    ] {
        fs::write(path(name), bytes).unwrap();
        let refusal = refusal(&path(name));
        assert!(refusal.contains(name) && refusal.contains("Check that the file is whole"), "{refusal}");
    }
    assert!(refusal(&path("absent.mp4")).contains("absent.mp4"));
}

#[test]
fn stills_play_in_natural_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    ffmpeg(folder.path(), &format!("{COUNTER} -frames:v 11 -start_number 0 shot%d.png"));
    assert!(refusal(&path("shot0.png")).contains("folder of stills"));
    fs::rename(path("shot10.png"), path("Shot010.PNG")).unwrap();
    fs::write(path("._shot1.png"), "not a picture").unwrap();
    fs::write(path("shot11.jpeg"), Picture::filled(size(320, 16), [255; 3]).unwrap().to_jpeg(90).unwrap()).unwrap();
    let footage = Footage::open(folder.path()).unwrap();
    assert_eq!(numbers(&footage, &[0, 2, 9, 10, 11]), [0, 2, 9, 10, 320]);
    assert_eq!((footage.end(), footage.is_lossless()), (3.0, false));
}

#[test]
fn a_runs_frames_are_read_without_their_sheet() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(folder.path(), &format!("{COUNTER} -frames:v 2 -start_number 0 step-%04d.png"));
    fs::write(folder.path().join("sheet.jpg"), Picture::filled(size(9, 9), [0; 3]).unwrap().to_jpeg(90).unwrap())
        .unwrap();
    assert_eq!(numbers(&Footage::open(folder.path()).unwrap(), &[0, 1]), [0, 1]);
    fs::write(folder.path().join("reel.gif.json"), "{}").unwrap();
    assert!(refusal(&folder.path().join("reel.gif.json")).contains("--save-recording"));
}

#[test]
fn a_scanned_frame_has_its_own_colours_whatever_the_matrix_and_range() {
    let folder = tempfile::tempdir().unwrap();
    let source =
        "-f lavfi -i color=0x1ea64b:s=64x48:r=30:d=1,format=rgb24,drawbox=0:0:64:48:0xe54244:fill:enable='eq(n,20)'";
    for (name, matrix, range, format) in [
        ("601.mp4", "smpte170m", "tv", "yuv420p"),
        ("709.mp4", "bt709", "tv", "yuv420p"),
        ("full.mp4", "bt709", "pc", "yuvj420p"),
        ("full.webm", "bt709", "pc", "yuv420p"),
        ("444.mp4", "bt709", "tv", "yuv444p"),
    ] {
        let filter = format!("scale=out_color_matrix={matrix}:out_range={range},format={format}");
        ffmpeg(
            folder.path(),
            &format!("{source} -vf {filter} -colorspace {matrix} -color_range {range} -crf 4 {name}"),
        );
        let open = || Footage::open(&folder.path().join(name)).unwrap();
        let scanned = open();
        let options = Options { span: Span { from: Some(0.5), to: Some(0.8) }, ..Options::default() };
        analyze(&scanned, &options, &CancellationToken::new()).unwrap();
        let wanted = [3, 19, 20, 21, 29];
        let pictures = scanned.pictures(&wanted).unwrap();
        assert_eq!(pictures, open().pictures(&wanted).unwrap(), "{name}");
        for (index, picture) in wanted.into_iter().zip(pictures) {
            let (found, color) = (pixel(&picture, 30, 20), if index == 20 { [229, 66, 68] } else { [30, 166, 75] });
            assert!((0..3).all(|at| found[at].abs_diff(color[at]) <= 5), "{name}, frame {index}: {found:?}");
        }
    }
}
