//! Tells a chapter whose title has a stock phrase, such as "Recommended dosage", "In popular culture"
//! or "Responses", from the label of teasers or readers' comments.

use std::collections::HashSet;

use super::blocks::Block;
use super::cues::{Cue, Cues};

/// What holds teasers or readers' words, whatever its heading looks like.
const NO_CHAPTERS: [Cue; 4] = [Cue::Comments, Cue::Reviews, Cue::Related, Cue::Card];

/// A heading is a chapter's if it is built like another that has a paragraph under it, and it has
/// words of its own under it, not links.
pub fn clear_phrases(list: &mut [Block], paths: &[u32], inherited: &[Cues]) {
    let kind = |block: &Block| Some((block.heading?, paths[block.parent]));
    let is_chapter = |pair: &&[Block]| !pair[0].wording.announces() && pair[1].prose() > 0;
    let chapters: HashSet<_> = list.windows(2).filter(is_chapter).filter_map(|pair| kind(&pair[0])).collect();
    for index in 0..list.len() {
        let heading = &list[index];
        if !heading.wording.announces() || !kind(heading).is_some_and(|kind| chapters.contains(&kind)) {
            continue;
        }
        let is_below = |block: &&Block| block.heading.is_none() || block.heading > heading.heading;
        let mut opening = list[index + 1..].iter().take_while(is_below).take(2).peekable();
        let is_own = |block: &Block| {
            block.linked - block.jumping < block.text.div_ceil(2)
                && !inherited[block.holder].any(&NO_CHAPTERS)
        };
        if opening.peek().is_some() && opening.all(is_own) {
            list[index].wording.forget_phrases();
        }
    }
}
