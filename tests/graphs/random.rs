//! Random graphs on random sizes, strides and regions give the bits of their nodes run one by one, whatever the
//! fusion, the instruction set and the threads. `SEED=n` repeats one case, and `CASES=n` sets their number.

use crate::harness::*;
use crate::kernels::SUBJECTS;

fn seeds(default: u64) -> std::ops::Range<u64> {
    number_from("SEED").map_or(0..number_from("CASES").unwrap_or(default), |seed| seed..seed + 1)
}

/// All recipes, or those of the subjects that `SUBJECTS` lists.
fn recipes() -> Vec<Recipe> {
    let wanted = std::env::var("SUBJECTS").ok();
    let subjects =
        SUBJECTS.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted.contains(name)));
    subjects.flat_map(|(_, recipes)| recipes.iter().copied()).collect()
}

#[test]
fn each_kernel_alone_equals_its_reference() {
    for recipe in recipes() {
        // A plan leaves out a kernel whose output is virtual, since nothing here reads it.
        let alone = |scene: &mut Scene| {
            scene.keeps_outputs = true;
            recipe(scene);
        };
        seeds(24).for_each(|seed| check_graph_with_gpu_cases(seed, 1, &alone));
    }
}

#[test]
fn random_graphs_equal_their_nodes_run_one_by_one() {
    let recipes = recipes();
    let graph = |scene: &mut Scene| (0..scene.choose_in(2..=12)).for_each(|_| scene.choose(&recipes)(scene));
    seeds(400).for_each(|seed| check_graph_with_gpu_cases(seed, 12, &graph));
}
