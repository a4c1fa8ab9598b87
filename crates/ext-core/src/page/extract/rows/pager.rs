//! Finds the control that brings a collection's next rows. When in doubt it finds none, since it is pressed.

use url::Url;

use super::{Collection, Source, paging};
use crate::page::dom::{Key, NodeId, flag};

const NEXT: &str = "next|next page|go to next page|go to the next page|older|older posts|older entries|下一页|下页|\
    下一頁|次へ|次のページ|다음|weiter|nächste|nächste seite|suivant|page suivante|siguiente|próxima|successiva|далее";
const MORE: &str = "more|加载更多|查看更多|显示更多|載入更多|もっと見る|더보기|mehr laden|mehr anzeigen|voir plus|\
    afficher plus|cargar más|ver más|показать ещё";
const PAGER_NAMES: [&str; 4] = ["pager", "pagin", "paging", "pages"];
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
    Address,
}

/// A pager, or the line that counts its rows, has no more text.
pub const LONGEST_BAR: u32 = 80;

/// The pager of each collection, or else a warning if the page shows that it goes on.
pub fn find(source: &Source, collections: &[Collection]) -> Vec<(Option<Pager>, Option<String>)> {
    let (page, dom) = (&source.page, source.page.dom);
    let is_line = |id: &NodeId| dom[*id].has(flag::BLOCK) && (4..=LONGEST_BAR).contains(&page.mass[*id].text);
    let has_digit = |id: &NodeId| {
        !collections.iter().any(|list| list.nodes.contains(id))
            && dom
                .subtree(*id)
                .any(|inner| page.own_text(inner).is_some_and(|it| it.contains(char::is_numeric)))
    };
    let counts: Vec<_> = dom
        .subtree(0)
        .filter(is_line)
        .filter(has_digit)
        .filter(|id| paging::counts_more(&page.line(*id)))
        .collect();
    let declared =
        dom[0].attribute(":next").and_then(|next| source.address(next)).filter(|it| is_next_page(source, it));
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
        });
        let is_largest = || lists.iter().all(|other| other.score <= list.score);
        let found = nearest.and_then(|(id, _)| pager(source, *id));
        let found = found.or_else(|| declared.clone().filter(|_| is_largest()).map(Pager::Link));
        let sign = nearest.map(|(id, _)| *id).or_else(|| counts.iter().copied().find(|id| is_own(*id)));
        let warning = sign.filter(|_| found.is_none()).map(|id| {
            format!(
                "The list may go on: the page shows {:?}, but has no pager that is safe to press.",
                page.line(id)
            )
        });
        (found, warning)
    };
    collections.iter().map(pager_of).collect()
}

/// Takes off the last of some rows if it is their pager.
pub fn drop_bar<Row>(source: &Source, rows: &mut Vec<Row>, node: impl Fn(&Row) -> NodeId) {
    let page = &source.page;
    // On the last page no control leads on.
    let counts = |row: NodeId| {
        let numbers: Option<Vec<u32>> =
            page.line(row).split_whitespace().map(|word| word.parse().ok()).collect();
        numbers.is_some_and(|it| {
            it.len() > 1 && it.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        }) && page.mass[row].link_share() > 0.0
    };
    let pages =
        |row: &Row| counts(node(row)) || page.find(node(row), |id| sign(source, id).is_some()).is_some();
    if let [.., before, last] = &rows[..]
        && page.mass[node(last)].text <= LONGEST_BAR
        && pages(last)
        && !pages(before)
    {
        // Beside its controls, it holds at most the number of this page.
        let is_words = |id: NodeId| {
            page.dom[id].text().is_some_and(|text| text.contains(char::is_alphabetic))
                && !page
                    .dom
                    .ancestors(id)
                    .take(4)
                    .any(|above| matches!(page.dom[above].tag(), "a" | "button"))
        };
        let last = node(last);
        if page.find(last, is_words).is_none() || is_named(source, last, &PAGER_NAMES) {
            rows.pop();
        }
    }
}

fn is_next_page(source: &Source, link: &Url) -> bool {
    Url::parse(&source.page.dom.url).is_ok_and(|here| paging::is_next_page(&here, link))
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
    let is_stated = |id: NodeId| {
        matches!(dom[id].tag(), "a" | "button")
            || matches!(dom[id].attribute("role"), Some("button" | "link"))
            || dom[id].tag() == "input" && matches!(dom[id].attribute("type"), Some("button" | "submit"))
    };
    // In a pager, a script may listen on any box.
    let is_control = is_stated(id)
        || node.key != 0
            && is_named(source, id, &["next"])
            && page.find(id, is_stated).is_none()
            && !dom.ancestors(id).take(3).any(is_stated)
            && dom.ancestors(id).take(3).any(|above| is_named(source, above, &PAGER_NAMES));
    let near = || [id].into_iter().chain(dom.ancestors(id)).take(5);
    if !is_control
        || page.mass[id].text > 60
        || near().any(|id| is_named(source, id, &["carousel", "slide", "swiper", "wizard", "calendar"]))
    {
        return None;
    }
    let text = page.line(id).to_lowercase();
    let picture = dom.children(id).find_map(|child| dom[child].attribute("alt"));
    let titles =
        [node.attribute("aria-label"), node.attribute("title"), dom[node.parent].attribute("title"), picture];
    let mut says = titles.into_iter().flatten().map(str::to_lowercase).chain([text.clone()]);
    let in_pager = || near().any(|id| dom[id].tag() == "nav" || is_named(source, id, &PAGER_NAMES));
    let is_next = node.attribute("rel").is_some_and(|rel| rel.split_whitespace().any(|word| word == "next"));
    let link = source.link(id);
    let keeps_path =
        || link.as_ref().is_some_and(|link| dom.url.split('?').next() == link.as_str().split('?').next());
    if says.any(|words| says_next(&words)) || is_next && (in_pager() || keeps_path()) {
        Some(Sign::Words)
    } else if text.parse().is_ok_and(|number| follows_current(source, id, number)) {
        Some(Sign::NextNumber)
    } else {
        (is_in(ARROWS, &text) && (is_next || in_pager())
            || text.is_empty() && is_named(source, id, &["next-page", "nextpage", "next_page", "page-next"])
            || text.is_empty() && in_pager() && near().take(2).any(|id| is_named(source, id, &["next"])))
        .then_some(Sign::Arrow)
        .or_else(|| link.is_some_and(|link| is_next_page(source, &link)).then_some(Sign::Address))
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
    // Among links, the one that leads nowhere has lost its address.
    let is_unlinked = matches!(node.tag(), "a" | "span")
        && node.attribute("href").or(node.attribute("role")).is_none()
        && dom.children(node.parent).any(|other| source.link(other).is_some());
    if is_disabled(id) || is_disabled(node.parent) || is_unlinked {
        return Some(Pager::End);
    }
    let here = Url::parse(&dom.url).ok()?;
    let document = |url: &Url| url[..url::Position::AfterQuery].to_owned();
    if let Some(link) = source.link(id).filter(|link| document(link) != document(&here)) {
        return (link.origin() == here.origin()).then_some(Pager::Link(link));
    }
    // "Next" in a form sends that form.
    let submits = matches!(node.tag(), "button" | "input") && node.attribute("type") != Some("button");
    (node.key != 0 && !(submits && dom.ancestors(id).any(|id| dom[id].tag() == "form")))
        .then_some(Pager::Control(node.key))
}
