//! Which of a page's tables and lists a call for rows means.

use super::contents::comparable;
use crate::page::extract::rows::Collection;
use crate::{Error, Kind, Result};

/// Numbers the lists, and cuts each down to the group that `section` names.
pub fn prepare(found: &mut [Collection], section: Option<&str>) {
    let wanted = section.map(comparable);
    for (at, list) in found.iter_mut().enumerate() {
        list.narrow(|group| wanted.as_ref().is_some_and(|wanted| *wanted == comparable(group)));
        list.labels.push(format!("list {}", at + 1));
    }
}

/// How near the closest label is that `section` names, where a whole label is closer than a part of one.
pub fn distance(list: &Collection, section: Option<&str>) -> Option<(bool, usize)> {
    let Some(wanted) = section.map(comparable) else { return (!list.is_menu).then_some((false, 0)) };
    let labels = || list.labels.iter().map(|label| comparable(label));
    let whole = labels().position(|label| label == wanted).map(|at| (false, at));
    // The last label is the list's number.
    whole.or_else(|| {
        labels().take(list.labels.len() - 1).position(|label| label.contains(&wanted)).map(|at| (true, at))
    })
}

pub fn choose(
    mut found: Vec<Collection>,
    section: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<Collection> {
    found.sort_by_key(|list| u32::MAX - list.score);
    // A label that a larger list has too would pick that one.
    let name = |at: usize| {
        let is_free = |label: &&String| !found[..at].iter().any(|other| other.labels.contains(label));
        let label = found[at].labels.iter().find(is_free).map_or("", String::as_str);
        format!("{label:.80?} ({} rows)", found[at].rows.len())
    };
    let names =
        |lists: &mut dyn Iterator<Item = usize>| lists.take(10).map(name).collect::<Vec<_>>().join(", ");
    let best = found.iter().enumerate().filter_map(|(at, list)| Some((distance(list, section)?.0, at))).min();
    let Some((_, at)) = best else {
        return Err(match section.filter(|_| !found.is_empty()) {
            Some(section) => Error::new(
                Kind::NoContent,
                format!("no table or list stands under {section:?}"),
                format!("Pass one of these as section: {}.", names(&mut (0..found.len()))),
            ),
            None => {
                let menus = names(&mut (0..found.len()));
                let other = if menus.is_empty() { menus } else { format!(" section picks a menu: {menus}.") };
                let hint = format!("Read it without extract=rows.{other}");
                Error::new(Kind::NoContent, "the page shows no table or list with rows", hint)
            }
        });
    };
    let is_rival = |other: &usize| {
        *other != at
            && found[*other].score * 8 > found[at].score
            && distance(&found[*other], section).is_some()
    };
    let others = names(&mut (0..found.len()).filter(is_rival));
    if !others.is_empty() {
        warnings.push(format!("These rows are {}. section picks another: {others}.", name(at)));
    }
    Ok(found.remove(at))
}
