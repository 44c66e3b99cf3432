//! Recipes that add one kernel to a scene, with what the specification says it computes.

mod color;
mod control;
mod extraction;
mod features;
mod filter;
mod geometry;
mod hog;
mod neural;
mod pointwise;
mod pyramid;
mod statistics;
mod tensor;

use crate::harness::Recipe;

pub const SUBJECTS: &[(&str, &[Recipe])] = &[
    ("color", color::RECIPES),
    ("control", control::RECIPES),
    ("extraction", extraction::RECIPES),
    ("features", features::RECIPES),
    ("filter", filter::RECIPES),
    ("geometry", geometry::RECIPES),
    ("pointwise", pointwise::RECIPES),
    ("pyramid", pyramid::RECIPES),
    ("statistics", statistics::RECIPES),
];
