//! The executor against a media host on loopback.

use std::fs;
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use base64::prelude::*;
use ext_core::Kind;
use ext_core::base::policy::HostList;
use ext_core::wire::download::{Destination, Media};
use reqwest::dns::Resolve;
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::mp4::tests as media;
use super::*;

#[derive(Clone, Debug)]
struct Request {
    path: String,
    offset: usize,
    head: String,
    /// How many requests came before this one.
    number: usize,
}

struct Answer {
    head: String,
    body: Vec<u8>,
    /// Whether the connection stays open after the body.
    hangs: bool,
}

fn answer(status: u16, headers: &str, body: &[u8]) -> Answer {
    Answer {
        head: format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n"),
        body: body.into(),
        hangs: false,
    }
}

/// Serves `file` as a host that knows ranges does.
fn ranged(request: &Request, headers: &str, file: &[u8]) -> Answer {
    let (offset, length) = (request.offset, file.len());
    let headers = format!("{headers}content-length: {}\r\n", length - offset);
    let range = format!("{headers}content-range: bytes {offset}-{}/{length}\r\n", length - 1);
    if offset == 0 { answer(200, &headers, file) } else { answer(206, &range, &file[offset..]) }
}

impl Answer {
    fn cut(mut self, bytes: usize) -> Self {
        self.body.truncate(bytes);
        self
    }
}

fn video(seed: u8, bytes: usize) -> Vec<u8> {
    let noise = (0..).map(|at: usize| (at % 251) as u8 ^ seed);
    b"\0\0\0\x18ftypisom".iter().copied().chain(noise).take(bytes).collect()
}

fn sha256(bytes: &[u8]) -> Vec<u8> {
    Sha256::digest(bytes).to_vec()
}

struct Host {
    port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
    home: TempDir,
    folder: TempDir,
}

impl Host {
    async fn start(respond: impl Fn(&Request) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let requests = Arc::new(Mutex::new(Vec::<Request>::new()));
        let log = requests.clone();
        tokio::spawn(async move {
            loop {
                let mut socket = BufReader::new(listener.accept().await.unwrap().0);
                let mut head = String::new();
                while socket.read_line(&mut head).await.unwrap() > 2 {}
                let range = head.split_once("range: bytes=").and_then(|(_, rest)| rest.split('-').next());
                let offset = range.map_or(0, |offset| offset.parse().unwrap());
                let number = log.lock().unwrap().len();
                let request = Request { path: head.split(' ').nth(1).unwrap().into(), offset, head, number };
                let Answer { head, body, hangs } = respond(&request);
                log.lock().unwrap().push(request);
                tokio::spawn(async move {
                    socket.write_all(&[head.as_bytes(), &body].concat()).await.ok();
                    if hangs {
                        std::future::pending::<()>().await;
                    }
                });
            }
        });
        let home = tempfile::tempdir().unwrap();
        Self { port, requests, folder: TempDir::with_prefix_in("out", &home).unwrap(), home }
    }

    /// A job with one video for each list of mirrors.
    fn job(&self, files: &[&[&str]]) -> Job {
        let url = |path: &&str| format!("http://127.0.0.1:{}{path}", self.port).parse().unwrap();
        let source = |paths: &&[&str]| Source {
            media: Media::Video,
            urls: paths.iter().map(url).collect(),
            bytes: None,
        };
        Job {
            name: Name { title: None, post: "site_1".into() },
            sources: files.iter().map(source).collect(),
            tracks: false,
            hosts: HostList::parse("127.0.0.1").unwrap(),
            denied: HostList::default(),
            range_bytes: None,
            referer: "https://site.example/".into(),
            user_agent: "Chrome".into(),
            destination: Destination {
                output_dir: self.folder.path().to_str().map(String::from),
                overwrite: false,
                max_file_mb: 1,
            },
            warnings: Vec::new(),
        }
    }

    async fn watch(&self, job: Job, report: &(dyn Fn(Progress) + Sync)) -> Result<Saved<Value>> {
        let policy = Policy { allowed: HostList::parse("127.0.0.1,localhost").unwrap(), ..Policy::default() };
        let http = Http::new(reqwest::Client::builder().no_proxy().tls_certs_only([]), &job, policy)?;
        run_with(&http, Plan { about: json!({"muxed": true}), job }, &Gate::in_home(self.home.path()), report)
            .await
    }

    async fn run(&self, job: Job) -> Result<Saved<Value>> {
        self.watch(job, &|_| {}).await
    }

    async fn content(&self, job: Job) -> Vec<u8> {
        let file = &self.run(job).await.unwrap().items[0];
        let content = fs::read(&file.path).unwrap();
        assert_eq!((file.bytes, &file.sha256), (content.len() as u64, &hex::encode(sha256(&content))));
        content
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn asked(&self) -> Vec<String> {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .map(|request| format!("{}@{}", request.path, request.offset))
            .collect()
    }
}

#[tokio::test]
async fn follows_redirects_with_the_referer_and_no_cookie() {
    let host = Host::start(|request| match &*request.path {
        "/a" => answer(302, "location: /b\r\nset-cookie: id=1\r\n", b""),
        _ => ranged(request, "", &video(0, 9000)),
    })
    .await;
    let last = Mutex::new(None);
    let saved = host.watch(host.job(&[&["/a"]]), &|now| *last.lock().unwrap() = Some(now)).await.unwrap();
    let file = &saved.items[0];
    assert!(
        file.source_url.ends_with("/a") && file.final_url.ends_with("/b") && file.content_type == "video/mp4"
    );
    assert_eq!(*last.lock().unwrap(), Some(Progress { bytes: 9000, total: Some(9000) }));
    assert_eq!(host.files(), ["site_1_video_01.mp4"]);
    let head = &host.requests.lock().unwrap()[1].head;
    assert!(head.contains("referer: https://site.example/\r") && !head.contains("cookie"), "{head}");
}

#[tokio::test]
async fn refuses_bad_files_and_leaves_nothing() {
    let host = Host::start(|request| match &*request.path {
        "/page" => answer(200, "content-type: video/mp4\r\n", b"<html>Denied</html>"),
        "/text" => answer(200, "content-type: video/mp4\r\n", b"Link expired"),
        "/gzip" => {
            answer(200, "content-type: video/mp4\r\ncontent-encoding: gzip\r\n", b"\x1f\x8b\x08\0\0\0")
        }
        "/cut" => ranged(request, "", &[&video(0, 24)[..], b"\0\x01\0\0mdat", &[7; 9000]].concat()),
        "/large" => answer(200, "content-length: 3000000\r\n", b""),
        "/endless" => Answer { hangs: true, ..answer(200, "", &video(0, (1 << 20) + 1)) },
        "/md5" => answer(200, "content-md5: 1B2M2Y8AsgTpgAmY7PhCfg==\r\n", &video(0, 9000)),
        "/sha" => answer(
            200,
            &format!("repr-digest: sha-256=:{}:\r\n", BASE64_STANDARD.encode(sha256(b""))),
            &video(0, 99),
        ),
        "/away" => {
            let port = request.head.split("host: 127.0.0.1:").nth(1).unwrap().lines().next().unwrap();
            answer(302, &format!("location: http://localhost:{port}/never\r\n"), b"")
        }
        "/loop" => answer(302, "location: /loop\r\n", b""),
        "/later" => answer(429, "retry-after: 600\r\n", b""),
        _ => answer(403, "", b""),
    })
    .await;
    for (path, kind, text) in [
        ("/page", Kind::Download, "sent no video file"),
        ("/text", Kind::Download, "sent no video file"),
        ("/gzip", Kind::Download, "compressed as \"gzip\""),
        ("/cut", Kind::Download, "stops after 9032 bytes, before the end of its mp4 data"),
        ("/large", Kind::TooLarge, "`max_file_mb` of 3 or more"),
        ("/endless", Kind::TooLarge, "larger than `max_file_mb`"),
        ("/md5", Kind::Download, "declared MD5"),
        ("/sha", Kind::Download, "declared SHA-256"),
        ("/away", Kind::UrlRefused, "localhost is not one of the site's media hosts"),
        ("/loop", Kind::Http, "more than 5 times"),
        ("/later", Kind::RateLimited, "in 600 s"),
        ("/expired", Kind::Http, "127.0.0.1 answered HTTP 403"),
    ] {
        let error = host.run(host.job(&[&[path]])).await.unwrap_err();
        assert!(error.kind == kind && format!("{error} {}", error.hint).contains(text), "{path}: {error:?}");
        assert_eq!(host.files(), [""; 0], "{path}");
    }
    assert!(!host.asked().contains(&"/never@0".into()));
}

#[tokio::test]
async fn a_media_host_must_resolve_to_a_public_address() {
    let list = |hosts| HostList::parse(hosts).unwrap();
    let resolve = async |hosts, allowed| {
        let guard = http::Guard {
            hosts: list(hosts),
            policy: Policy { allowed: list(allowed), ..Policy::default() },
        };
        guard.resolve("localhost".parse().unwrap()).await.map(drop).map_err(|error| error.to_string())
    };
    assert!(resolve("localhost", "").await.unwrap_err().contains("not a public address"));
    assert_eq!(resolve("localhost", "localhost").await, Ok(()));
    assert_eq!(resolve("cdn.example", "").await, Ok(()), "a proxy may be local");
}

#[tokio::test]
async fn resumes_as_long_as_the_file_grows_and_checks_the_whole_digest() {
    let file = video(0, 100_000);
    let digest = format!("digest: SHA-256={}\r\n", BASE64_STANDARD.encode(sha256(&file)));
    let host = Host::start(move |request| ranged(request, &digest, &video(0, 100_000)).cut(24_096)).await;
    assert_eq!(host.content(host.job(&[&["/a"]])).await, file);
    assert_eq!(host.asked(), ["/a@0", "/a@20000", "/a@40000", "/a@60000", "/a@80000"]);
}

#[tokio::test]
async fn never_joins_two_editions_of_a_file() {
    let seconds: [fn(&Request) -> Answer; 5] = [
        |request| {
            let edited = [&video(0, 100)[..], &[7], &video(0, 49_999)[101..], &[7]].concat();
            ranged(request, "last-modified: Tue, 02 Jan 2024 00:00:00 GMT\r\n", &edited)
        },
        |request| ranged(request, "", &video(1, 50_000)),
        |request| ranged(request, "etag: \"new\"\r\n", &[&video(0, 40_000)[..], &[7; 10_000]].concat()),
        |request| ranged(request, "", &video(0, 60_000)),
        |_| answer(200, "", &video(1, 50_000)),
    ];
    for second in seconds {
        let host = Host::start(move |request| match request.number {
            0 => {
                let validators = "etag: \"old\"\r\nlast-modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n";
                ranged(request, validators, &video(0, 50_000)).cut(30_000)
            }
            _ => second(request),
        })
        .await;
        let content = host.content(host.job(&[&["/a"]])).await;
        let last = host.requests.lock().unwrap().pop().unwrap();
        assert_eq!(content, second(&Request { offset: 0, ..last }).body);
    }
}

#[tokio::test]
async fn a_short_body_without_a_length_is_caught_by_the_size_that_the_page_states() {
    let host = Host::start(|_| answer(200, "", &video(0, 8000))).await;
    let mut job = host.job(&[&["/a"]]);
    job.sources[0].bytes = Some(9000);
    assert!(host.run(job).await.unwrap_err().message.contains("8000 of 9000 bytes"));
    assert!(host.files().iter().all(|name| name.starts_with('.')));
}

#[tokio::test]
async fn a_shortened_copy_gives_way_to_the_next_mirror_and_a_longer_one_is_named() {
    let host =
        Host::start(|request| ranged(request, "", &video(0, request.path[1..].parse().unwrap()))).await;
    let stating = |mirrors: &[&str]| {
        let mut job = host.job(&[mirrors]);
        job.sources[0].bytes = Some(10_000);
        job
    };
    let error = host.run(stating(&["/4000"])).await.unwrap_err();
    assert!(
        error.kind == Kind::Download && error.message.contains("only 4000 of the 10000 bytes"),
        "{error}"
    );
    assert_eq!(host.files(), [""; 0]);
    assert_eq!(host.content(stating(&["/4000", "/10000"])).await, video(0, 10_000));
    let longer = host.run(stating(&["/12000"])).await.unwrap();
    assert_eq!(longer.warnings, ["video 1 has 12000 bytes, where the site states 10000."]);
}

#[tokio::test]
async fn a_picture_of_no_declared_length_must_reach_the_end_that_its_header_states() {
    let picture = || [&b"RIFF"[..], &199_992_u32.to_le_bytes(), b"WEBP", &[7; 199_988]].concat();
    let host =
        Host::start(move |request| answer(200, "", &picture()).cut(request.path[1..].parse().unwrap())).await;
    let job = |path| {
        let mut job = host.job(&[&[path]]);
        job.sources[0].media = Media::Image;
        job
    };
    assert!(host.run(job("/50000")).await.unwrap_err().message.contains("stops after 50000 bytes"));
    assert_eq!(host.files(), [""; 0]);
    assert_eq!(host.content(job("/200000")).await, picture());
}

#[tokio::test]
async fn asks_one_mirror_for_closed_ranges_whether_or_not_it_states_the_total() {
    for (bytes, total) in [(50_000, "50000"), (44_096, "44096"), (44_096, "*"), (9000, "9000")] {
        let host = Host::start(move |request| {
            let Some(last) = request.head.split_once(&format!("bytes={}-", request.offset)) else {
                return answer(403, "", b"");
            };
            let last = last.1.lines().next().unwrap().parse::<usize>().unwrap().min(bytes - 1);
            let range = format!("content-range: bytes {}-{last}/{total}\r\n", request.offset);
            answer(206, &range, &video(0, bytes)[request.offset..=last])
        })
        .await;
        let job = Job { range_bytes: Some(24_096), ..host.job(&[&["/a", "/b"]]) };
        assert_eq!(host.content(job).await, video(0, bytes));
        assert!(host.asked().iter().zip(["/a@0", "/a@20000", "/a@40000"]).all(|(asked, due)| asked == due));
    }
}

#[tokio::test]
async fn resumes_a_part_that_version_0_1_left() {
    let headers = "etag: \"a\"\r\nlast-modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n";
    let host = Host::start(move |request| ranged(request, headers, &video(0, 50_000))).await;
    let note = r#"{"bytes":50000,"etag":"\"a\"","content_type":"","digests":{"md5":null,"sha256":null,"sha512":null}}"#;
    fs::write(host.folder.path().join(".browser-mcp-site_1_video_01.json"), note).unwrap();
    fs::write(host.folder.path().join(".browser-mcp-site_1_video_01.part"), video(0, 24_096)).unwrap();
    assert_eq!(host.content(host.job(&[&["/a"]])).await, video(0, 50_000));
    assert_eq!((host.asked(), host.files()), (vec!["/a@20000".into()], vec!["site_1_video_01.mp4".into()]));
}

#[tokio::test]
async fn repeating_a_partly_failed_call_fetches_only_what_is_missing() {
    let host = Host::start(|request| match (&*request.path, request.number) {
        ("/late", 0..=3) => answer(403, "", b""),
        _ => ranged(request, "", &video(0, 9000)),
    })
    .await;
    let job = host.job(&[&["/a"], &["/late"], &["/b"]]);
    host.run(job.clone()).await.unwrap_err();
    assert!(host.run(job.clone()).await.unwrap_err().message.ends_with("site_1_video_03.mp4"));
    fs::remove_file(host.folder.path().join("site_1_video_03.mp4")).unwrap();

    let saved = host.run(job.clone()).await.unwrap();
    assert_eq!(saved.items.iter().map(|file| file.index).collect::<Vec<_>>(), [1, 2, 3]);
    assert_eq!(host.files(), ["01", "02", "03"].map(|slot| format!("site_1_video_{slot}.mp4")));
    assert_eq!(host.asked().iter().filter(|asked| *asked == "/a@0").count(), 1);
    host.run(job).await.unwrap();
    assert_eq!(host.files().len(), 6, "a call after a complete one is a new download");
}

#[tokio::test]
async fn tries_the_mirrors_and_waits_as_told() {
    let host = Host::start(|request| match (&*request.path, request.number) {
        ("/gone", _) => answer(404, "", b""),
        (_, 1) => answer(503, "retry-after: 1\r\n", b""),
        _ => ranged(request, "", &video(0, 99)),
    })
    .await;
    let started = Instant::now();
    assert_eq!(host.content(host.job(&[&["/gone", "/busy"]])).await, video(0, 99));
    assert!(started.elapsed() >= Duration::from_secs(1));
    assert_eq!(host.asked(), ["/gone@0", "/busy@0", "/busy@0"]);
}

#[tokio::test]
async fn files_load_in_parallel_and_a_cancelled_call_is_resumed() {
    let host = Host::start(|request| match (&*request.path, request.offset) {
        ("/slow", 0) => Answer { hangs: true, ..ranged(request, "", &video(1, 90_000)).cut(54_096) },
        ("/slow", _) => ranged(request, "", &video(1, 90_000)),
        _ => ranged(request, "", &video(2, 14_096)),
    })
    .await;
    let (job, stalled) = (host.job(&[&["/slow"], &["/quick"]]), tokio::sync::Notify::new());
    let report = |now: Progress| {
        if now.bytes == 54_096 + 14_096 {
            stalled.notify_one();
        }
    };
    tokio::select! {
        outcome = host.watch(job.clone(), &report) => panic!("{outcome:?}"),
        () = stalled.notified() => {}
    }
    assert!(host.files().iter().all(|name| name.starts_with('.')));

    assert_eq!(host.content(job).await, video(1, 90_000));
    assert_eq!(host.files(), ["site_1_video_01.mp4", "site_1_video_02.mp4"]);
    assert!(["/slow@50000", "/quick@10000"].iter().all(|asked| host.asked().contains(&asked.to_string())));
}

#[tokio::test]
async fn replaces_a_file_only_when_told_to() {
    let host = Host::start(|request| ranged(request, "", &video(0, 9000))).await;
    let (mine, mut job) = (host.folder.path().join("site_1_video_01.mp4"), host.job(&[&["/a"]]));
    fs::write(&mine, "mine").unwrap();
    let racers = futures_util::future::join_all((0..3).map(|_| host.content(job.clone()))).await;
    assert!(racers.iter().all(|content| *content == video(0, 9000)));
    assert_eq!(host.files(), ["", "_2", "_3", "_4"].map(|copy| format!("site_1_video_01{copy}.mp4")));
    assert_eq!(fs::read(&mine).unwrap(), b"mine");

    job.destination.overwrite = true;
    host.run(job).await.unwrap();
    assert_eq!((fs::read(&mine).unwrap(), host.files().len()), (video(0, 9000), 4));
}

#[tokio::test]
async fn a_failure_names_the_files_that_landed_and_old_parts_are_swept() {
    let host =
        Host::start(|request| answer(if request.path == "/a" { 404 } else { 200 }, "", &video(0, 99))).await;
    for name in [".browser-mcp-old.part", "theirs.part"] {
        let file = fs::File::create(host.folder.path().join(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(25 * 3600)).unwrap();
    }
    let message = host.run(host.job(&[&["/a"], &["/b"]])).await.unwrap_err().message;
    let landed = host.folder.path().join("site_1_video_02.mp4");
    assert_eq!(
        message,
        format!("video 1: 127.0.0.1 answered HTTP 404 Not Found. Saved: {}", landed.display())
    );
    assert_eq!(host.files(), ["site_1_video_02.mp4", "theirs.part"]);
}

#[tokio::test]
async fn tracks_become_one_file_or_stay_apart_with_a_warning() {
    let studio = tempfile::tempdir().unwrap();
    let picture = media::encode(studio.path(), "picture", media::VIDEO, media::DASH);
    media::encode(studio.path(), "sound", media::AUDIO, media::DASH);
    media::encode(studio.path(), "plain", media::AUDIO, "-movflags faststart");
    let folder = studio.path().to_owned();
    let host =
        Host::start(move |request| ranged(request, "", &fs::read(folder.join(&request.path[1..])).unwrap()))
            .await;
    let tracks = |sound| {
        let mut job = Job { tracks: true, ..host.job(&[&["/picture"], &[sound]]) };
        job.sources[1].media = Media::Audio;
        job
    };

    host.content(tracks("/sound")).await;
    assert_eq!(host.files(), ["site_1.mp4"]);
    assert_eq!(media::packets(&host.folder.path().join("site_1.mp4"), "v"), media::packets(&picture, "v"));

    let apart = host.run(tracks("/plain")).await.unwrap();
    assert!(apart.about["muxed"] == false && apart.warnings[0].contains("not a fragmented MP4"));
    assert_eq!(host.files(), ["site_1.mp4", "site_1_audio_02.m4a", "site_1_video_01.mp4"]);
}
