//! Recipes that add one kernel to a scene, with what the specification says it computes.

mod filter;
mod statistics;

use crate::harness::Recipe;

pub const SUBJECTS: &[&[Recipe]] = &[filter::RECIPES, statistics::RECIPES];
