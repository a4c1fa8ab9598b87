//! What the place of some items says: that they are a menu, or the rest of a list from the page before.

use super::{Collection, Part, Source, runs};
use crate::page::dom::NodeId;

/// The one or two items that stand where those of a list stood on the page before.
pub fn remainder(source: &Source, before: &Collection) -> Option<Collection> {
    let (page, dom) = (&source.page, source.page.dom);
    let tag = before.place.split('.').next().filter(|tag| !tag.is_empty())?;
    let is_item =
        |id: &NodeId| dom[*id].tag() == tag && page.mass[*id].text > 0 && place(source, *id) == before.place;
    let items: Vec<_> = dom.subtree(0).filter(is_item).collect();
    let (span, runs) = (*items.first()?..dom.subtree(*items.last()?).end, items.iter().map(|it| vec![*it]));
    let rows = runs::rows(source, &runs.collect::<Vec<_>>());
    // A line such as "No more results" may stand there too.
    let least = before.rows.iter().map(Part::size).min()?;
    let is_linked = |rows: &[Part]| rows.iter().all(Part::has_link);
    let are_items =
        rows.iter().all(|row| row.size() * 2 > least) && (is_linked(&rows) || !is_linked(&before.rows));
    let list = Collection::new(before.signature.clone(), source.score(&items), rows, span);
    (are_items && items.len() <= 2).then(|| Collection { place: before.place.clone(), ..list })
}

/// The tags and first classes of an item and the elements around it. A class with a digit is one item's own.
pub fn place(source: &Source, item: NodeId) -> String {
    let dom = source.page.dom;
    let step = |id: NodeId| {
        let class = dom[id].classes().find(|class| !class.contains(char::is_numeric));
        format!("{}.{} ", dom[id].tag(), class.filter(|_| dom[id].tag() != "body").unwrap_or_default())
    };
    [item].into_iter().chain(dom.ancestors(item)).take(4).map(step).collect()
}

/// Links, in what a tag or a name calls the site's navigation. A restaurant's menu has prices.
pub fn is_menu(source: &Source, items: &[NodeId]) -> bool {
    let (page, dom) = (&source.page, source.page.dom);
    let is_named = |id: NodeId| {
        let names = dom[id].classes().chain(dom[id].attribute("id")).chain(dom[id].attribute("role"));
        let mut words = names.flat_map(|name| name.split(['-', '_'])).chain([dom[id].tag()]);
        words.any(|word| matches!(word, "nav" | "navbar" | "navigation" | "menu" | "menubar"))
    };
    let is_part = |id: &NodeId| page.mass[*id].link_share() > 0.7 && dom[*id].tag() != "body";
    dom.ancestors(items[0]).take(3).take_while(is_part).any(is_named)
}
