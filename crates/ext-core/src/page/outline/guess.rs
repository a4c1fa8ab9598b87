//! What a control with no name may stand for, from its picture, its classes or its colour.

use crate::base::text::{shorten, words_of_name};
use crate::page::colour::Colour;
use crate::page::dom::{Dom, NodeId};
use crate::page::icon_name::{self, ICON_SETS};

/// The words by which other classes tell what a control does.
const ACTIONS: [&str; 28] = [
    "add", "back", "cancel", "clear", "close", "collapse", "copy", "delete", "dismiss", "download", "drag",
    "edit", "expand", "like", "menu", "more", "next", "pause", "play", "prev", "previous", "refresh",
    "remove", "save", "search", "settings", "share", "star",
];

/// What a pane holds says nothing of the pane.
pub(super) fn of(dom: &Dom, id: NodeId, drawn: NodeId, is_pane: bool) -> Option<String> {
    let parts = || dom.subtree(drawn).take(if is_pane { 1 } else { 12 }).map(|id| &dom[id]);
    let classes = || parts().flat_map(|node| node.attribute("class").unwrap_or_default().split_whitespace());
    let titled = || {
        parts().find_map(|node| {
            ["title", "aria-label", ":caption"]
                .into_iter()
                .find_map(|name| node.attribute(name))
                .filter(|title| !title.trim().is_empty())
                .map(String::from)
        })
    };
    let stated = || {
        parts().find_map(|node| {
            ["data-icon", "icon"].into_iter().find_map(|name| meaning(node.attribute(name)?))
        })
    };
    let picture = || {
        parts().find_map(|node| {
            meaning(node.attribute(":picture")?.split('?').next()?.rsplit(['/', '#']).next()?)
        })
    };
    let icon = || {
        let tested = parts().filter_map(|node| node.attribute("data-testid"));
        // `fa-trash` names an icon, where `list-icon` only makes room for one.
        let ranked = |class| {
            Some((
                words_of_name(class).iter().position(|word| ICON_SETS.contains(&&**word))? > 0,
                meaning(class)?,
            ))
        };
        classes()
            .chain(tested)
            .filter_map(ranked)
            .min_by_key(|(is_later, _)| *is_later)
            .map(|(_, meaning)| meaning)
    };
    let action = || classes().flat_map(words_of_name).find(|word| ACTIONS.contains(&&**word));
    let own = || {
        ["name", "id"]
            .into_iter()
            .find_map(|name| dom[id].attribute(name))
            .filter(|name| !name.is_empty())
            .map(String::from)
    };
    let is_plain = parts().all(|node| !matches!(node.tag(), "svg" | "img" | "i" | "textarea" | "select"))
        && dom[drawn].tag() != "input";
    let colour = || {
        parts().filter(|_| is_plain).filter_map(|node| colour_name(node.attribute(":colour")?)).next_back()
    };
    let guess = titled()
        .or_else(stated)
        .or_else(picture)
        .or_else(icon)
        .or_else(action)
        .or_else(colour)
        .or_else(own)?;
    Some(shorten(&guess, 40))
}

fn meaning(name: &str) -> Option<String> {
    Some(icon_name::subject(name).join(" ")).filter(|words| !words.is_empty())
}

/// Such as `red #e53935`, from three channels.
fn colour_name(channels: &str) -> Option<String> {
    let colour = Colour::parse(channels)?;
    let Colour([red, green, blue]) = colour;
    Some(format!("{} #{red:02x}{green:02x}{blue:02x}", colour.name()))
}
