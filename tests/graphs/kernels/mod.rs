//! Recipes that add one kernel to a scene, with what the specification says it computes.

mod color;
mod control;
mod extraction;
mod features;
mod filter;
mod geometry;
mod hog;
mod pointwise;
mod pyramid;
mod statistics;
mod tensor;

use crate::harness::Recipe;

pub const SUBJECTS: &[&[Recipe]] = &[
    color::RECIPES,
    control::RECIPES,
    extraction::RECIPES,
    features::RECIPES,
    filter::RECIPES,
    geometry::RECIPES,
    pointwise::RECIPES,
    pyramid::RECIPES,
    statistics::RECIPES,
];
