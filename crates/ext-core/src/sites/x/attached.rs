//! Articles, polls and link cards. What they say is not in their post's text.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::tweet::LINKS;
use crate::sites::convert::Json;
use crate::sites::listing::Gaps;

#[derive(Serialize, JsonSchema)]
pub struct Poll {
    choices: Vec<Choice>,
    is_final: bool,
    ends_at: String,
}

#[derive(Serialize, JsonSchema)]
struct Choice {
    label: String,
    votes: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Card {
    title: String,
    description: String,
    pub url: Option<String>,
}

/// One of the named values of a post's card.
fn bound<'v>(post: &'v Value, key: &str) -> &'v Value {
    let binding = post.list("card.legacy.binding_values").iter().find(|binding| binding["key"] == key);
    binding.map_or(&Value::Null, |binding| binding.at("value.string_value|value.boolean_value"))
}

impl Poll {
    pub fn of(post: &Value) -> Option<Self> {
        let choice = |number: u8| {
            let votes = bound(post, &format!("choice{number}_count")).count("");
            Some(Choice { label: bound(post, &format!("choice{number}_label")).text("")?, votes })
        };
        Some(Self {
            choices: Some((1..100).map_while(choice).collect::<Vec<_>>())
                .filter(|choices| !choices.is_empty())?,
            is_final: bound(post, "counts_are_final") == true,
            ends_at: bound(post, "end_datetime_utc").text("").unwrap_or_default(),
        })
    }
}

impl Card {
    pub fn of(post: &Value) -> Option<Self> {
        let unified: Value =
            bound(post, "unified_card").text("").and_then(|json| json.parse().ok()).unwrap_or_default();
        let part = |group: &str, path| unified[group].as_object()?.values().find_map(|part| part.text(path));
        let wrapped = bound(post, "card_url");
        let link = post.list(LINKS).iter().find(|link| link.at("url") == wrapped);
        let target = link.and_then(|link| link.text("expanded_url")).or(wrapped.text(""));
        Some(Self {
            title: bound(post, "title")
                .text("")
                .or_else(|| part("component_objects", "data.title.content"))?,
            description: bound(post, "description").text("").unwrap_or_default(),
            url: part("destination_objects", "data.url_data.url").or(target),
        })
    }
}

/// The article as Markdown, and its pictures. Only the post's own page has more than its start.
pub fn article(post: &Value, gaps: &mut Gaps) -> Option<(String, Vec<String>)> {
    let article = post.at("article.article_results.result");
    let mut parts = vec![format!("# {}", article.text("title")?)];
    match article.list("content_state.blocks") {
        [] => {
            gaps.note("An article is given by its title and its start only. x_post reads its own page.");
            parts.extend(article.text("preview_text").map(|start| start + "…"));
        }
        blocks => {
            parts.extend(blocks.iter().map(|entry| block(entry, article)).filter(|part| !part.is_empty()))
        }
    }
    let media = std::iter::once(article.at("cover_media")).chain(article.list("media_entities"));
    Some((parts.join("\n\n"), media.filter_map(picture).collect()))
}

fn picture(medium: &Value) -> Option<String> {
    medium.text("media_info.original_img_url|media_info.preview_image.original_img_url")
}

fn block(block: &Value, article: &Value) -> String {
    let mut text = block.text("text").unwrap_or_default().trim().to_owned();
    for range in block.list("entity_ranges") {
        let entities = article.list("content_state.entity_map");
        let Some(entity) = entities.iter().find(|entity| entity.text("key") == range.text("key")) else {
            continue;
        };
        let data = entity.at("value.data");
        let shown = |id: String| {
            article.list("media_entities").iter().find(|medium| medium.text("media_id") == Some(id.clone()))
        };
        let pictures =
            data.texts("media_items", "media_id").into_iter().filter_map(shown).filter_map(picture);
        let quoted = data.text("tweet_id").map(|id| format!("https://x.com/i/status/{id}"));
        let link =
            data.text("url").or(quoted).filter(|link| !text.contains(link)).map(|link| format!("<{link}>"));
        for addition in pictures.map(|url| format!("![]({url})")).chain(link).chain(data.text("markdown")) {
            text = format!("{text} {addition}").trim().into();
        }
    }
    let mark = match block["type"].as_str() {
        Some("header-one") => "## ",
        Some("header-two") => "### ",
        Some("blockquote") => "> ",
        Some("unordered-list-item") => "- ",
        Some("ordered-list-item") => "1. ",
        _ => "",
    };
    if text.is_empty() { text } else { format!("{mark}{text}") }
}
