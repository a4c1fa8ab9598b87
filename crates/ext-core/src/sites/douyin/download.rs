//! `douyin_download`

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{SITE, post};
use crate::Result;
use crate::driver::Browser;
use crate::sites::SiteTool;
use crate::sites::convert::Json;
use crate::sites::download::{About, Cdn, Offer, PostRequest, source};
use crate::sites::listing::Gaps;
use crate::wire::download::{Media, Plan, Source};
use crate::wire::tool::{Effect, Tool};

const CDN: Cdn = Cdn {
    site: &SITE,
    hosts: "*.douyin.com, *.douyinvod.com, *.douyinpic.com, *.zjcdn.com, *.byteimg.com, *.bytegoofy.com",
    referer: "https://www.douyin.com/",
};

/// Saves a Douyin post's video or images to disk. Repeat a call that timed out: it resumes.
#[derive(Deserialize, JsonSchema)]
pub struct Download(PostRequest);

impl Tool for Download {
    const NAME: &'static str = "douyin_download";
    const EFFECT: Effect = Effect::WRITES;
    type Output = Plan<About>;
}

impl SiteTool for Download {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (visit, link, post) = post::open(browser, &self.0.request.url).await?;
        let title = Some(post::description(&post, &mut Gaps::default())).filter(|text| !text.is_empty());
        let offer = Offer { id: link.id, title, sources: sources(&post) };
        self.0.plan(&visit, &CDN, offer).await
    }
}

/// An image post's own `video` is its music. Its live photos have clips.
fn sources(post: &Value) -> Vec<Source> {
    let images = post.list("images");
    if images.is_empty() {
        return vec![video(post.at("video"))];
    }
    let clips = images.iter().map(|image| video(image.at("video"))).filter(|clip| !clip.urls.is_empty());
    images.iter().map(|image| source(Media::Image, image.texts("url_list", ""), None)).chain(clips).collect()
}

/// The best H.264 variant with sound, else the one that the page plays. Neither has a watermark.
fn video(video: &Value) -> Source {
    let of = |variant: &Value| {
        let mirrors = variant.texts("play_addr.url_list|play_addr", "src|");
        source(Media::Video, mirrors, variant.count("play_addr.data_size|data_size"))
    };
    let plays_everywhere =
        |variant: &&Value| variant.at("format") == "mp4" && variant.flag("is_h265") == Some(false);
    let variants = video.list("bit_rate_list|bit_rate").iter().filter(plays_everywhere);
    let best = variants.max_by_key(|variant| variant.count("bit_rate")).map(of);
    best.filter(|best| !best.urls.is_empty()).unwrap_or_else(|| of(video))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::sites::testing::capture;

    #[test]
    #[ignore = "reads real captures"]
    fn takes_the_best_h264_variant() {
        let detail: Value = serde_json::from_str(&capture("douyin", "aweme-detail.json")).unwrap();
        let [video] = &sources(detail.at("aweme_detail"))[..] else { panic!("not one file") };
        assert_eq!((video.bytes, video.urls.len()), (Some(19_422_039), 3));
    }

    #[test]
    fn an_image_post_gives_images_and_clips_but_not_its_music() {
        let post = json!({"video": {"playAddr": [{"src": "//music"}]}, "images": [
            {"urlList": ["//a", "//b"], "video": {"playAddr": [{"src": "//clip"}]}},
            {"urlList": ["//c"]},
        ]});
        let firsts: Vec<_> =
            sources(&post).iter().map(|file| format!("{} {}", file.media, file.urls[0])).collect();
        assert_eq!(firsts, ["image https://a/", "image https://c/", "video https://clip/"]);
    }
}
