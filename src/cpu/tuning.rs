//! The settings that decide how fast a plan runs. None of them changes a result.

use std::num::NonZero;
use std::sync::LazyLock;

use super::pool;
use crate::stage::Machine;
use crate::stage::simd::Level;
use crate::types::diagnostics::setting;

const MAX_THREADS: usize = 256;

#[derive(Clone, Copy)]
pub struct Tuning {
    pub machine: Machine,
    /// About how many bytes of its widest plane a fused group computes at a step.
    pub strip_bytes: usize,
    /// The most stages in a fused group.
    pub group_size: usize,
}

impl Tuning {
    /// The instruction sets that this processor has and that kernels are compiled for, best first.
    pub fn levels() -> Vec<(&'static str, Level)> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse2", best.as_sse2().map(Level::Sse2)),
        ];
        #[cfg(target_arch = "aarch64")]
        let levels = [("neon", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
    }

    fn from_environment() -> Self {
        let levels = Self::levels();
        let level = setting("FERROVX_SIMD", "an instruction set of this processor", |text| {
            levels.iter().find(|(name, _)| name.eq_ignore_ascii_case(text))
        });
        let threads =
            setting("FERROVX_THREADS", "a positive number", |text| text.parse::<NonZero<usize>>().ok());
        let threads = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let machine = Machine {
            level: level.unwrap_or(&levels[0]).1,
            threads: threads.min(MAX_THREADS),
            grain: 10_000,
            cache_bytes: last_cache_bytes().unwrap_or(32 << 20),
            broadcast: pool::broadcast,
        };
        Self { machine, strip_bytes: 16 << 10, group_size: 32 }
    }
}

impl Default for Tuning {
    fn default() -> Self {
        static DEFAULT: LazyLock<Tuning> = LazyLock::new(Tuning::from_environment);
        *DEFAULT
    }
}

fn last_cache_bytes() -> Option<usize> {
    let size = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index3/size").ok()?;
    Some(size.trim().strip_suffix('K')?.parse::<usize>().ok()? << 10)
}
