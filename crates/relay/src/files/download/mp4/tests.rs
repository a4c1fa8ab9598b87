//! ffmpeg makes the tracks and judges the result. The product never runs it.

use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

pub const VIDEO: &str = "-f lavfi -i testsrc=d=3:s=64x48:r=25 -c:v libx264 -pix_fmt yuv420p -g 20 -bf 2";
pub const AUDIO: &str = "-f lavfi -i sine=d=3:r=44100 -c:a aac";
pub const DASH: &str = "-movflags dash+delay_moov+global_sidx -frag_duration 800000";

fn output_of(program: &str, arguments: &str, file: &Path) -> String {
    let mut command = Command::new(program);
    let words =
        arguments.split(' ').map(|word| if word == "FILE" { file.as_os_str() } else { word.as_ref() });
    let output = command.args(["-v", "error"]).args(words).output().expect("the tests need ffmpeg");
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

pub fn encode(folder: &Path, name: &str, source: &str, container: &str) -> PathBuf {
    let path = folder.join(name);
    output_of("ffmpeg", &format!("{source} {container} -f mp4 FILE"), &path);
    path
}

/// Each packet's time, key flag and checksum.
pub fn packets(file: &Path, stream: &str) -> Vec<String> {
    let entries = "-show_data_hash md5 -show_entries packet=pts,flags,data_hash -of default=nw=1";
    let listing = output_of("ffprobe", &format!("-select_streams {stream} {entries} FILE"), file);
    // Only a plain MP4 marks priming samples as discarded.
    listing.lines().map(|line| line.replace("KD", "K_")).collect()
}

fn muxed(inputs: &[&Path]) -> Result<Vec<u8>, Fault> {
    let files: Vec<File> = inputs.iter().map(|path| File::open(path).unwrap()).collect();
    let mut output = Vec::new();
    mux(&files.iter().collect::<Vec<_>>(), &mut output, &|| false).map(|()| output)
}

#[test]
fn keeps_every_packet_and_its_time() {
    let late_audio = format!("{AUDIO} -output_ts_offset 0.5");
    let hevc =
        "-f lavfi -i testsrc=d=1:s=64x64:r=25 -c:v libx265 -pix_fmt yuv420p -x265-params log-level=none";
    let no_edit_list = "-movflags empty_moov -frag_duration 2500000";
    // ffprobe misreads the negative shifts of a CMAF track by a frame, so DASH gives the true times.
    for (video, audio, container, reference) in [
        (VIDEO, AUDIO, DASH, DASH),
        (VIDEO, &late_audio, DASH, DASH),
        (VIDEO, AUDIO, no_edit_list, no_edit_list),
        (VIDEO, AUDIO, "-movflags cmaf+delay_moov -frag_duration 800000", DASH),
        (hevc, AUDIO, DASH, DASH),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let encode = |name, source, container| encode(folder.path(), name, source, container);
        let (picture, sound) = (encode("picture", video, container), encode("sound", audio, container));
        let joined = folder.path().join("joined.mp4");
        std::fs::write(&joined, muxed(&[&picture, &sound]).unwrap()).unwrap();

        let picture = if reference == container { picture } else { encode("reference", video, reference) };
        let expected = (packets(&picture, "v"), packets(&sound, "a"));
        assert!(expected.0.len() >= 75 && expected.1.len() >= 300);
        assert_eq!((packets(&joined, "v"), packets(&joined, "a")), expected, "{container}");
        output_of("ffmpeg", "-xerror -i FILE -f null -", &joined);
    }
}

#[test]
fn says_why_a_track_cannot_be_repacked() {
    let folder = tempfile::tempdir().unwrap();
    let plain = encode(folder.path(), "plain", AUDIO, "-movflags faststart");
    assert!(matches!(muxed(&[&plain]), Err(Fault::Unsupported("a track is not a fragmented MP4"))));

    let cut = encode(folder.path(), "cut", AUDIO, DASH);
    File::options().write(true).open(&cut).unwrap().set_len(9000).unwrap();
    assert!(matches!(muxed(&[&cut]), Err(Fault::Unsupported("a track is damaged"))));
}

#[test]
fn damaged_headers_never_panic_or_pass_for_a_disk_fault() {
    let folder = tempfile::tempdir().unwrap();
    let path = encode(folder.path(), "video", VIDEO, DASH);
    let track = std::fs::read(&path).unwrap();
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() };
    proptest!(config, |(damage in prop::collection::vec((0..1400_usize, any::<u8>()), 1..6))| {
        let mut damaged = track.clone();
        damage.into_iter().for_each(|(at, byte)| damaged[at] = byte);
        std::fs::write(&path, damaged).unwrap();
        prop_assert!(!matches!(muxed(&[&path]), Err(Fault::Io(_))));
    });
}
