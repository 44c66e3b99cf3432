//! Random graphs on random sizes, strides and regions give the bits of their nodes run one by one, whatever the
//! fusion, the instruction set and the threads. `SEED=n` repeats one case, and `CASES=n` sets their number.

use crate::harness::*;
use crate::kernels::SUBJECTS;

fn seeds(default: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    number("SEED").map_or(0..number("CASES").unwrap_or(default), |seed| seed..seed + 1)
}

#[test]
fn each_kernel_alone_equals_its_reference() {
    for recipe in SUBJECTS.concat() {
        seeds(24).for_each(|seed| check_graph(seed, &recipe));
    }
}

#[test]
fn random_graphs_equal_their_nodes_run_one_by_one() {
    let recipes = SUBJECTS.concat();
    let graph = |scene: &mut Scene| (0..scene.choose_in(2..=12)).for_each(|_| scene.choose(&recipes)(scene));
    seeds(400).for_each(|seed| check_graph(seed, &graph));
}
