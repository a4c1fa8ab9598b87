//! Finds the control that brings a collection's next rows. When in doubt it finds none, since it is pressed.

use url::Url;

use super::{Collection, Source};
use crate::page::dom::{Key, NodeId};

const NEXT: &str = "next|next page|go to next page|go to the next page|older|older posts|older entries|下一页|下页|\
    下一頁|次へ|次のページ|다음|weiter|nächste|nächste seite|suivant|page suivante|siguiente|próxima|successiva|далее";
const MORE: &str = "more|加载更多|查看更多|显示更多|載入更多|もっと見る|더보기|mehr laden|mehr anzeigen|voir plus|\
    afficher plus|cargar más|ver más|показать ещё";
const ARROWS: &str = "›|>|→|»|❯|⟩";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pager {
    /// Another page of the same site.
    Link(Url),
    /// A control that the page's script answers.
    Control(Key),
    /// The control is there and disabled, so these are the last rows.
    End,
}

/// How plainly a control says that it pages, the plainest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Words,
    NextNumber,
    Arrow,
}

/// The pager of each collection.
pub fn find(source: &Source, collections: &[Collection]) -> Vec<Option<Pager>> {
    let dom = source.page.dom;
    let signed = dom
        .subtree(0)
        .filter(|id| source.page.is_present(*id))
        .filter_map(|id| Some((id, sign(source, id)?)));
    let controls: Vec<(NodeId, Sign)> = signed.collect();
    // A pager is itself a list of like items.
    let holds_pager = |list: &Collection| {
        list.rows.iter().all(|row| row.size() < 2) && controls.iter().any(|(id, _)| list.nodes.contains(id))
    };
    let lists: Vec<&Collection> = collections.iter().filter(|list| !holds_pager(list)).collect();
    let pager_of = |list: &Collection| {
        let rivals =
            || lists.iter().filter(|other| other.nodes != list.nodes && other.score * 10 > list.score);
        let is_own = |id: NodeId| {
            let between = if id < list.nodes.start { id..list.nodes.start } else { list.nodes.end..id };
            !lists.iter().any(|list| list.nodes.contains(&id))
                && !rivals().any(|other| between.contains(&other.nodes.start))
                // Above a list, a control belongs to an earlier one if there is any.
                && (id > list.nodes.start || !rivals().any(|other| other.nodes.start < id))
                && !between.into_iter().any(|id| matches!(dom[id].tag(), "h1" | "h2" | "h3" | "textarea"))
        };
        let nearest = dom.ancestors(list.nodes.start).find_map(|around| {
            let inside = controls.iter().filter(|(id, _)| dom.subtree(around).contains(id) && is_own(*id));
            inside.min_by_key(|(id, sign)| (*sign, *id < list.nodes.start))
        })?;
        pager(source, nearest.0)
    };
    collections.iter().map(pager_of).collect()
}

fn is_in(list: &str, text: &str) -> bool {
    list.split('|').any(|known| known == text)
}

fn is_named(source: &Source, id: NodeId, words: &[&str]) -> bool {
    let names =
        ["class", "id", "aria-label"].into_iter().filter_map(|name| source.page.dom[id].attribute(name));
    names.map(str::to_lowercase).any(|name| words.iter().any(|word| name.contains(word)))
}

fn sign(source: &Source, id: NodeId) -> Option<Sign> {
    let (page, dom, node) = (&source.page, source.page.dom, &source.page.dom[id]);
    let is_control =
        matches!(node.tag(), "a" | "button") || matches!(node.attribute("role"), Some("button" | "link"));
    let near = || [id].into_iter().chain(dom.ancestors(id)).take(5);
    if !is_control
        || page.mass[id].text > 60
        || near().any(|id| is_named(source, id, &["carousel", "slide", "swiper", "wizard", "calendar"]))
    {
        return None;
    }
    let text = page.line(id).to_lowercase();
    let titles = [node.attribute("aria-label"), node.attribute("title"), dom[node.parent].attribute("title")];
    let mut says = titles.into_iter().flatten().map(str::to_lowercase).chain([text.clone()]);
    let in_pager = || {
        near()
            .any(|id| dom[id].tag() == "nav" || is_named(source, id, &["pager", "pagin", "paging", "pages"]))
    };
    let is_next = node.attribute("rel").is_some_and(|rel| rel.split_whitespace().any(|word| word == "next"));
    if says.any(|words| says_next(&words)) || is_next && in_pager() {
        Some(Sign::Words)
    } else if text.parse().is_ok_and(|number| follows_current(source, id, number)) {
        Some(Sign::NextNumber)
    } else {
        (is_in(ARROWS, &text) && (is_next || in_pager())
            || text.is_empty() && in_pager() && near().take(2).any(|id| is_named(source, id, &["next"])))
        .then_some(Sign::Arrow)
    }
}

fn says_next(words: &str) -> bool {
    let words = words.split('(').next().unwrap_or_default().trim_matches(|c: char| !c.is_alphanumeric());
    let plain: Vec<&str> = words.split_whitespace().filter(|word| word.parse::<u32>().is_err()).collect();
    match plain[..] {
        ["load", "more", ..] | ["show" | "see" | "view", "more"] | ["more" | "next", "results"] => true,
        ["show" | "see" | "view", "more", what] => !is_in("filters|options|details|info|text", what),
        _ => is_in(NEXT, &plain.join(" ")) || is_in(MORE, words),
    }
}

/// Whether the number before this one is the page that is shown: marked as such, or no control at all.
fn follows_current(source: &Source, id: NodeId, number: u32) -> bool {
    let (page, dom) = (&source.page, source.page.dom);
    let shown =
        (id.saturating_sub(12)..id).rev().find(|id| dom[*id].text().is_some() && page.mass[*id].text > 0);
    shown.filter(|shown| dom[*shown].value.trim().parse() == Ok(number.wrapping_sub(1))).is_some_and(
        |shown| {
            let own = || dom.ancestors(shown).take_while(|around| !dom.subtree(*around).contains(&id));
            let is_marked = |id: NodeId| {
                dom[id].attribute("aria-current").is_some_and(|value| value != "false")
                    || is_named(source, id, &["active", "current", "selected"])
            };
            own().any(is_marked)
                || !own().any(|id| dom[id].tag() == "button" || dom[id].attribute("href").is_some())
        },
    )
}

fn pager(source: &Source, id: NodeId) -> Option<Pager> {
    let (dom, node) = (source.page.dom, &source.page.dom[id]);
    let is_disabled = |id: NodeId| {
        dom[id].attribute("disabled").is_some()
            || dom[id].attribute("aria-disabled") == Some("true")
            || dom[id]
                .attribute("class")
                .is_some_and(|names| names.split_whitespace().any(|name| name.ends_with("disabled")))
    };
    if is_disabled(id) || is_disabled(node.parent) {
        return Some(Pager::End);
    }
    let here = Url::parse(&dom.url).ok()?;
    let document = |url: &Url| url[..url::Position::AfterQuery].to_owned();
    if let Some(link) = source.link(id).filter(|link| document(link) != document(&here)) {
        return (link.origin() == here.origin()).then_some(Pager::Link(link));
    }
    // "Next" in a form sends that form.
    let submits = node.tag() == "button" && node.attribute("type") != Some("button");
    (node.key != 0 && !(submits && dom.ancestors(id).any(|id| dom[id].tag() == "form")))
        .then_some(Pager::Control(node.key))
}
