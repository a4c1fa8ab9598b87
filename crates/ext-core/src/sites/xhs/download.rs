//! `xhs_download`

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::cards::image_url;
use super::{SITE, note};
use crate::Result;
use crate::driver::Browser;
use crate::sites::SiteTool;
use crate::sites::convert::Json;
use crate::sites::download::{About, Cdn, Offer, PostRequest, mirrored, source};
use crate::wire::download::{Media, Plan, Source};
use crate::wire::tool::{Effect, Tool};

const CDN: Cdn = Cdn {
    site: &SITE,
    hosts: "*.xhscdn.com, *.xhscdn.net, *.xiaohongshu.com, *.rednotecdn.com",
    referer: "https://www.xiaohongshu.com/",
};

/// Saves a Xiaohongshu note's images and video to disk. Repeat a call that timed out: it resumes.
#[derive(Deserialize, JsonSchema)]
pub struct Download(PostRequest);

impl Tool for Download {
    const NAME: &'static str = "xhs_download";
    const EFFECT: Effect = Effect::WRITES;
    type Output = Plan<About>;
}

impl SiteTool for Download {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (visit, link, note) = note::open(browser, &self.0.request.url).await?;
        let offer = Offer { id: link.id, title: note.text("title|desc"), sources: sources(&note) };
        self.0.plan(&visit, &CDN, offer).await
    }
}

/// The images, which for a video are its cover. Then the video, or the clips of live photos.
fn sources(note: &Value) -> Vec<Source> {
    let images = note.list("image_list");
    let video = (note.at("type") == "video")
        .then(|| note::best_stream(note.at("video.media.stream")).unwrap_or(&Value::Null));
    let clips = images.iter().filter_map(|image| note::best_stream(image.at("stream")));
    let streams = video.into_iter().chain(clips);
    (images.iter().map(|image| source(Media::Image, image_url(image), None)))
        .chain(streams.map(|stream| mirrored(Media::Video, stream, "master_url", "backup_urls")))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::{LOGGED_IN, VIEWER};
    use super::*;
    use crate::Kind;
    use crate::sites::testing::{Mock, Screen, assert_has, capture};

    fn job(html: &str, id: &str, media: &str) -> Result<Value> {
        let page = Mock::showing(Screen::html(html).state(LOGGED_IN, json!(true)).state(VIEWER, json!({})));
        let url = format!("https://www.xiaohongshu.com/explore/{id}?xsec_token=t");
        Ok(page.call::<Download>(json!({"url": url, "media": media}))?["download"]["job"].take())
    }

    #[test]
    #[ignore = "reads real captures"]
    fn plans_a_video_with_its_mirrors_over_https() {
        let job =
            job(&capture("xhs", "note-video-logged-in.html"), "6455109d00000000270293b5", "video").unwrap();
        assert_has(&job, json!({"sources": {"length": 1, "0": {"media": "video", "bytes": 1558948}}}));
        let urls = job.texts("sources.0.urls", "");
        assert!(urls.len() > 1 && urls.iter().all(|url| url.starts_with("https://")), "{urls:?}");
    }

    #[test]
    #[ignore = "reads real captures"]
    fn plans_live_photos_as_images_and_clips() {
        let html = capture("xhs", "note-live-photos-logged-out.html");
        let kinds = |media| job(&html, "6a1d906d000000000803cc69", media).unwrap().texts("sources", "media");
        assert_eq!(kinds("all"), [["image"; 5], ["video"; 5]].concat());
        assert_eq!(kinds("images"), ["image"; 5]);
    }

    #[test]
    fn tells_a_note_without_video_from_a_video_that_is_not_understood() {
        let id = "6a1d906d000000000803cc69";
        for (kind, error) in [("normal", Kind::NoContent), ("video", Kind::SiteChanged)] {
            let state = json!({"note": {"noteDetailMap": {id: {"note": {"noteId": id, "type": kind}}}}});
            let html = format!("<script>window.__INITIAL_STATE__={state}</script>");
            assert_eq!(job(&html, id, "video").unwrap_err().kind, error);
        }
    }
}
