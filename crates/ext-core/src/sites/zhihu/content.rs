//! `zhihu_content`

use dom_query::{Document, Selection};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ContentLink, SITE, initial_state};
use crate::Result;
use crate::driver::Browser;
use crate::page::extract::markdown_of_html;
use crate::sites::address::{Post, is_digits, parameter};
use crate::sites::convert::{Json, Markup, date, url, web_url};
use crate::sites::{Parsed, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Paged, Shelf, Tool};

pub const TRUNCATED: &str = "\n\n[Zhihu has truncated this text.]";

/// Reads a Zhihu question with its first answers, an answer or an article, as Markdown. Continue
/// with site_read_page.
#[derive(Deserialize, JsonSchema)]
pub struct ReadContent {
    #[schemars(length(min = 1, max = 2083))]
    url: String,
    #[serde(default = "number::<10_000>")]
    #[schemars(range(min = 1, max = 100_000))]
    max_chars: usize,
}

/// What every slice of a site's text says about it.
#[derive(Serialize, JsonSchema)]
pub struct About {
    platform: &'static str,
    kind: &'static str,
    url: String,
    title: String,
}

impl Tool for ReadContent {
    const NAME: &'static str = "zhihu_content";
    const EFFECT: Effect = Effect::READS;
    type Output = Paged<About>;
}

impl SiteTool for ReadContent {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (mut visit, link) = Visit::to_post::<ContentLink>(browser, &self.url).await?;
        let read = |seen: &Seen| {
            Ok(Parsed::of(document(&initial_state(seen), &link), || document(&rendered(seen, &link), &link)))
        };
        let (about, text) = visit.until(link.kind(), read).await?;
        Ok(Paged { shelf: Shelf::Site, about, text, max_chars: self.max_chars })
    }
}

fn document(state: &Value, link: &ContentLink) -> Option<(About, String)> {
    let entities = state.at("entities");
    let entity = &entities[format!("{}s", link.kind())][link.id()];
    let title = entity.text("title|question.title")?;
    let (link, body) = match link {
        ContentLink::Question(id) => (link.clone(), question(state, id, entity)),
        ContentLink::Article(_) => (link.clone(), piece(entity, entities)?),
        ContentLink::Answer { question, id } => {
            let question = entity.text("question.id").filter(|id| is_digits(id)).or(question.clone());
            (ContentLink::Answer { question, id: id.clone() }, piece(entity, entities)?)
        }
    };
    let text = format!("# {title}\nURL: {}\n{body}", link.url());
    Some((About { platform: SITE.id, kind: link.kind(), url: link.url().into(), title }, text))
}

fn question(state: &Value, id: &str, question: &Value) -> String {
    let entities = state.at("entities");
    let counts = [("answer_count", "answers"), ("follower_count", "followers"), ("visit_count", "views")];
    let mut sections = vec![facts(question, entities, &counts)];
    sections.extend(question.text("detail").map(markdown));

    let order = state.at("question.answers")[id].texts("ids", "target");
    let mut answers: Vec<_> = entities["answers"].as_object().into_iter().flatten().collect();
    answers.retain(|(id_of_answer, answer)| {
        is_digits(id_of_answer) && answer.text("question.id").is_none_or(|asked| asked == id)
    });
    answers
        .sort_by_key(|(answer, _)| order.iter().position(|listed| listed == *answer).unwrap_or(usize::MAX));
    let mut shown = 0;
    for (answer, text) in answers.iter().filter_map(|(id, answer)| Some((id, piece(answer, entities)?))) {
        shown += 1;
        let link = ContentLink::Answer { question: Some(id.into()), id: answer.to_string() };
        sections.push(format!("## Answer {shown}\nURL: {}\n{text}", link.url()));
    }
    if let Some(total) = question.count("answer_count").filter(|total| *total > shown) {
        sections.push(format!(
            "[The page holds {shown} of {total} answers; {} are not included. site_list collects them.]",
            total - shown
        ));
    }
    sections.join("\n\n")
}

/// An answer or an article, under a line of facts.
fn piece(entity: &Value, entities: &Value) -> Option<String> {
    let facts = facts(entity, entities, &[("voteup_count", "votes"), ("comment_count", "comments")]);
    let is_cut = entity.flag("content_need_truncated") == Some(true);
    let notice = if is_cut { TRUNCATED } else { "" };
    Some(format!("{facts}\n\n{}{notice}", markdown(entity.text("content")?)))
}

fn facts(entity: &Value, entities: &Value, counts: &[(&str, &str)]) -> String {
    let listed_author = || entities["users"][entity["author"].as_str()?].text("name");
    let author = entity.text("author.name").or_else(listed_author).map(|name| format!("By {name}"));
    let time = entity.seconds("created_time|created").map(date::china_minute);
    let counts = counts.iter().filter_map(|(path, noun)| Some(format!("{} {noun}", entity.count(path)?)));
    let topics = Some(entity.texts("topics", "name").join(", ")).filter(|topics| !topics.is_empty());
    author.into_iter().chain(time).chain(counts).chain(topics).collect::<Vec<_>>().join(" · ")
}

/// What the page shows, in the form of its state.
fn rendered(seen: &Seen, link: &ContentLink) -> Value {
    if ContentLink::at(&seen.url).is_none_or(|shown| shown.id() != link.id()) {
        return Value::Null;
    }
    let dom = seen.dom();
    let title = dom.text_of(".QuestionHeader-title");
    let html =
        |within: &Selection, selector| within.select_single(selector).try_inner_html().map(String::from);
    let answer = |item: Selection| {
        let tracking: Value = serde_json::from_str(&item.attr_or("data-zop", "")).unwrap_or_default();
        let answer = json!({
            "question": {"title": title},
            "author": {"name": tracking.text("authorName")},
            "voteupCount": item.value_of("[itemprop=upvoteCount]", "content"),
            "commentCount": item.value_of("[itemprop=commentCount]", "content"),
            "content": html(&item, ".RichContent-inner"),
        });
        Some((item.value("name")?, answer))
    };
    json!({"entities": {
        "questions": {link.id(): {
            "title": title,
            "detail": html(&dom, ".QuestionRichText"),
            "answerCount": dom.value_of("[itemprop=answerCount]", "content"),
        }},
        "answers": dom.select(".AnswerItem").iter().filter_map(answer).collect::<Value>(),
        "articles": {link.id(): {
            "title": dom.text_of(".Post-Title"),
            "author": {"name": dom.text_of(".AuthorInfo-name")},
            "content": html(&dom, ".Post-RichText"),
        }},
    }})
}

pub(super) fn markdown(html: String) -> String {
    let (document, base) = (Document::from(html), url(SITE.home));
    for link in document.select(r#"a[href*="link.zhihu.com/"]"#).iter() {
        let target = link.value("href").and_then(|href| parameter(&web_url(&base, &href)?, "target"));
        if let Some(target) = target {
            link.set_attr("href", &target);
        }
    }
    document
        .select("[eeimg], sup[data-text], [data-draft-title], img[data-original], img[data-actualsrc]")
        .iter()
        .for_each(spell_out);
    markdown_of_html(&document.select("body"), &base)
}

/// Formulas, footnotes, link cards and lazy pictures keep what they show in attributes.
fn spell_out(element: Selection) {
    if element.has_attr("eeimg") {
        element.set_attr("data-tex", &element.value("data-tex").or(element.value("alt")).unwrap_or_default());
    } else if let Some(title) = element.value("data-draft-title") {
        element.set_text(&title);
    } else if let Some(source) = element.value("data-original").or(element.value("data-actualsrc")) {
        element.set_attr("src", &source);
    } else {
        let parts: Vec<_> = ["data-text", "data-url"].iter().filter_map(|name| element.value(name)).collect();
        element.rename("span");
        element.set_text(&format!("^[{}]", parts.join(" ")));
    }
}
