//! Gives each block its chance of being content, by a neural network with one hidden layer.
//!
//! `scripts/content/train.py` writes the weights as little-endian `f32`s: for each input its weight
//! in each unit, then the units' biases, their weights in the output, and the output's bias.

use super::blocks::Blocks;
use super::features::{Features, Row};
use super::groups::Groups;

pub const WEIGHTS: &[u8] = include_bytes!("weights.bin");

const UNITS: usize = 32;

pub fn chances(blocks: &Blocks, groups: &Groups, weights: &[u8]) -> Vec<f32> {
    let numbers: Vec<_> = weights.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
    let ([inputs @ .., biases, outputs], [bias]) = numbers.as_chunks::<UNITS>() else {
        panic!("the weights are of another network");
    };
    let (features, mut row) = (Features::new(blocks, groups), Row::default());
    // A block is much like the one before it, so only the inputs that differ are multiplied.
    let (mut units, mut before) = (*biases, vec![0; inputs.len()]);
    let chance = |index| {
        features.write(index, &mut row);
        assert_eq!(row.0.len(), inputs.len(), "the weights were trained on other inputs");
        for ((value, old), weights) in row.0.iter().zip(&mut before).zip(inputs) {
            if value != old {
                let change = f32::from(*value) - f32::from(std::mem::replace(old, *value));
                units.iter_mut().zip(weights).for_each(|(unit, weight)| *unit += change * weight);
            }
        }
        let odds: f32 = units.iter().zip(outputs).map(|(unit, weight)| unit.max(0.0) * weight).sum();
        1.0 / (1.0 + (-odds - bias).exp())
    };
    blocks.all().map(chance).collect()
}
