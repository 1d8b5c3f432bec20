//! Damaged videos, zips and traces are refused or read, and never cause a panic.

use std::{
    fs,
    io::{Cursor, Write},
    process::Command,
};

use clickcast_media::footage::ffmpeg;
use clickcast_model::Result;
use fastrand::Rng;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    fuzz,
    trace::{Trace, archive::Archive},
    video::Video,
};

const BYTES: &[&[u8]] = &[&[0], &[1], &[0x80], &[0xff], &[0xff; 4], &[0xa3, 0x84, 0x01], &[0xe7, 0xfe]];
const TRACE: &str = r##"{"type":"context-options","wallTime":1.7e12,"monotonicTime":100,"browserName":"chromium"}
{"type":"event","method":"page","time":110,"params":{"pageId":"p"}}
{"type":"before","callId":"a","startTime":120,"method":"fill","pageId":"p","params":{"selector":"#a","value":"é"}}
{"type":"log","callId":"a","time":121,"message":"locator resolved to <input>"}
{"type":"before","callId":"b","startTime":130,"method":"click","params":{}}
{"type":"input","callId":"b","point":{"x":1,"y":2}}
{"type":"after","callId":"b","endTime":140}
{"type":"screencast-frame","pageId":"p","sha1":"a.jpeg","timestamp":141,"width":800,"height":600}
{"type":"frame-snapshot","snapshot":{"callId":"b","pageId":"p","frameUrl":"a:b","isMainFrame":true,"timestamp":142}}
{"type":"console","messageType":"error","text":"boom","time":143,"pageId":"p"}"##;

fn change_types(random: &mut Rng, value: &mut Value) {
    for (key, field) in value.as_object_mut().into_iter().flatten() {
        if key != "type" && random.usize(..25) == 0 {
            *field = json!([null, 7, "constructor", {}, []])[random.usize(..5)].clone();
        }
        change_types(random, field);
    }
}

fn zipped(trace: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("0-trace.trace", trace), ("resources/a.jpeg", b"picture")] {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn fuzz_a_damaged_webm_is_refused_or_has_a_size_and_a_clock() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.webm");
    let arguments = "-v error -f lavfi -i color=s=64x48 -frames:v 5 -c:v libvpx -fflags bitexact".split(' ');
    assert!(Command::new(ffmpeg::program()).args(arguments.clone()).arg(&path).status().unwrap().success());
    assert_eq!(Video::read(&path).unwrap().times.len(), 5);
    let whole = fs::read(&path).unwrap();
    fuzz::rounds(2000, |random| {
        fs::write(&path, fuzz::bytes(random, &whole, BYTES)).unwrap();
        let Ok(Video { times, size, .. }) = Video::read(&path) else { return };
        assert!(times.iter().all(|time| time.abs() <= 86_400.0));
        assert!([size.width, size.height].iter().all(|side| (1..16_384).contains(side)));
    });
    // A killed encoder leaves a video without its sizes, its index and the end of its last frame.
    let unfinished = Command::new(ffmpeg::program()).args(arguments).args(["-f", "webm", "-"]).output().unwrap().stdout;
    fs::write(&path, &unfinished[..unfinished.len() - 3]).unwrap();
    assert_eq!(Video::read(&path).unwrap().times.len(), 4);
}

#[test]
fn fuzz_a_damaged_trace_is_refused_or_all_that_it_gives_has_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.zip");
    let read = |zip: &[u8]| -> Result<(usize, usize)> {
        fs::write(&path, zip).unwrap();
        let trace = Trace::read(&path)?;
        Archive::open(&path)?.read("resources/a.jpeg")?;
        let frames = trace.pages.iter().flat_map(|page| &page.frames).map(|(time, _)| *time);
        let times: Vec<_> = trace.events.iter().map(|event| event.time).chain(frames).collect();
        assert!(times.iter().all(|time| time.is_finite()));
        Ok((times.len(), trace.calls.iter().filter(|call| call.element.is_some()).count()))
    };
    let mut lines: Vec<Value> = TRACE.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.push(json!({ "type": "resource-snapshot", "snapshot": {
        "startedDateTime": "2023-11-14T22:13:20Z", "time": 5,
        "request": { "method": "GET", "url": "a:b" }, "response": { "status": 200 },
    } }));
    let joined = |lines: &[Value]| lines.iter().map(Value::to_string).collect::<Vec<_>>().join("\r\n").into_bytes();
    let whole = zipped(&joined(&lines));
    assert_eq!(read(&whole), Ok((5, 1)));
    assert_eq!(read(&zipped(TRACE.replace("boom", r"\ud83d \\ud83d").as_bytes())), Ok((4, 1)));

    fuzz::rounds(300, |random| {
        let mut changed = lines.clone();
        changed.iter_mut().for_each(|line| change_types(random, line));
        read(&zipped(&fuzz::bytes(random, &joined(&changed), &["\n", "e999", "\"", "null"]))).ok();
        read(&fuzz::bytes(random, &whole, BYTES)).ok();
    });

    let too_long = read(&zipped(&vec![b'a'; 129 << 20])).unwrap_err();
    assert_eq!(too_long.message, "a line of 0-trace.trace is over the limit of 128 MB");
    let too_large = Archive::open(&path).unwrap().read("0-trace.trace").unwrap_err();
    assert_eq!(too_large.message, "0-trace.trace is over the limit of 128 MB");
}
