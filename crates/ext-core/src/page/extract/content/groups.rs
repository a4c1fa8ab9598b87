//! The groups that a block belongs to: its containers, its section, its list and its likes.

use std::collections::HashMap;
use std::ops::Range;

use super::blocks::{Block, Blocks};
use crate::page::dom::{Node, NodeId, flag};

/// The parts of a page's worth from which a container counts as small, medium and large.
const SCALES: [f32; 3] = [0.04, 0.15, 0.4];
/// A longer block is no label of a section.
const MAX_LABEL: u32 = 50;

pub struct Groups<'a> {
    blocks: &'a Blocks<'a>,
    /// For each node, the innermost element around it that holds more blocks.
    wider: Vec<NodeId>,
    scaled: [Vec<NodeId>; 3],
    /// For each node, how many of its siblings are of its kind, itself included.
    pub twins: Vec<u32>,
    /// For each node, the item of a list, a grid or a thread that it lies in, or else the root.
    pub item: Vec<NodeId>,
    /// The blocks of the list, grid or thread that has the most text and items.
    pub main_list: Range<usize>,
    /// For each block, a number that it shares with those at the same path of tags and classes.
    pub path: Vec<usize>,
    /// For each block, the heading or label that it stands under, with the blocks that do.
    pub section: Vec<Range<usize>>,
    /// For each node, the prose that stands side by side in it.
    pub run: Vec<u32>,
    /// For each node, the element in which its paragraphs stand side by side.
    pub flow: Vec<NodeId>,
}

impl<'a> Groups<'a> {
    pub fn new(blocks: &'a Blocks<'a>) -> Self {
        let nodes = &blocks.page.dom.nodes;
        let (mut wider, paths) = (vec![0; nodes.len()], &blocks.paths);
        let mut counts: HashMap<(NodeId, u32), u32> = HashMap::new();
        for (id, node) in nodes.iter().enumerate() {
            let is_only_part = blocks.within(id).len() == blocks.within(node.parent).len();
            wider[id] = if is_only_part { wider[node.parent] } else { node.parent };
            if !node.has(flag::TEXT) && !blocks.within(id).is_empty() {
                *counts.entry((node.parent, paths[id])).or_default() += 1;
            }
        }
        let count = |id: NodeId| match blocks.within(id).is_empty() || nodes[id].has(flag::TEXT) {
            true => 0,
            false => counts.get(&(nodes[id].parent, paths[id])).copied().unwrap_or(0),
        };
        let twins: Vec<_> = (0..nodes.len()).map(count).collect();
        let item = blocks.nearest(&|id| twins[id] >= 3 && blocks.within(id).len() > 1);
        let mut listed = vec![0.0; nodes.len()];
        for id in (1..nodes.len()).filter(|id| item[*id] == *id) {
            listed[nodes[id].parent] += blocks.text.over(&blocks.within(id)).sqrt();
        }
        let main_list = (0..nodes.len()).filter(|id| listed[*id] > 0.0).max_by_key(|id| listed[*id] as u32);
        let main_list = main_list.map_or(0..0, |id| blocks.within(id));
        let scaled = SCALES.map(|least| {
            blocks.nearest(&|id| blocks.within(id).len() > 1 && blocks.share(&blocks.within(id)) >= least)
        });
        let flow = blocks.nearest(&|id| is_container(&nodes[id]) && blocks.within(id).len() > 1);
        let mut run = vec![0; nodes.len()];
        blocks.list.iter().for_each(|block| run[flow[block.parent]] += block.prose());
        let path = number(blocks.list.iter().map(|block| paths[block.parent]));
        let section = sections(blocks, &wider);
        Self { blocks, wider, scaled, twins, item, main_list, path, section, run, flow }
    }

    /// Three containers from the innermost outwards, then a small, a medium and a large one.
    pub fn containers(&self, block: &Block) -> [NodeId; 6] {
        let is_alone = self.blocks.within(block.holder).len() == 1;
        let first = if is_alone { self.wider[block.holder] } else { block.holder };
        let second = self.wider[first];
        let [small, medium, large] = [0, 1, 2].map(|scale| self.scaled[scale][block.holder]);
        [first, second, self.wider[second], small, medium, large]
    }
}

/// Gives equal values the same number, which is less than the count of values.
pub fn number(values: impl Iterator<Item = u32>) -> Vec<usize> {
    let mut numbers: HashMap<(NodeId, u32), u32> = HashMap::new();
    values.enumerate().map(|(at, value)| *numbers.entry((0, value)).or_insert(at as u32) as usize).collect()
}

fn is_container(node: &Node) -> bool {
    node.has(flag::BLOCK)
        && !matches!(node.tag(), "p" | "blockquote" | "ul" | "ol" | "li" | "dl" | "dd" | "dt" | "a")
}

/// A section ends at the next heading that is as high, or with the element around its own heading.
fn sections(blocks: &Blocks, wider: &[NodeId]) -> Vec<Range<usize>> {
    let list = &blocks.list;
    let mut ends = vec![0; list.len()];
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut starts = Vec::with_capacity(list.len());
    for (index, block) in list.iter().enumerate() {
        let level = level(block);
        while let Some((start, _)) =
            open.pop_if(|(start, above)| ends[*start] <= index || level.is_some_and(|it| it <= *above))
        {
            ends[start] = ends[start].min(index);
        }
        if let Some(level) = level {
            // A heading often shares a small box with a link such as "See all".
            let around = wider[block.holder];
            let is_bar = blocks.text.over(&(index + 1..blocks.within(around).end.max(index + 1))) < 30.0;
            ends[index] = blocks.within(if is_bar { wider[around] } else { around }).end.max(index + 1);
            open.push((index, level));
        }
        // The teasers under "Related posts" have headings of their own.
        let announced =
            open.iter().find(|(start, _)| announces(&list[*start]) && Some(*start) != blocks.headline);
        starts.push(announced.or(open.last()).map(|(start, _)| *start));
    }
    let range = |(index, start): (usize, Option<usize>)| start.map_or(index..index, |it| it..ends[it]);
    starts.into_iter().enumerate().map(range).collect()
}

fn announces(block: &Block) -> bool {
    block.text <= MAX_LABEL && block.linked == 0 && block.wording.announces()
}

fn level(block: &Block) -> Option<usize> {
    block.heading.or_else(|| announces(block).then_some(2))
}
