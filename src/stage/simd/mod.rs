//! Vector code that is written once and compiled for AVX-512, AVX2, SSE2 and NEON.
//!
//! A function that handles vectors gets the instruction set of its caller only by being inlined into it, so all of
//! them are `#[inline(always)]`, closures included. For the same reason, [`unrolled`] stands in for `array::map`.

mod block;
mod groups;
mod loops;
mod native;
mod outlet;
mod scratch;
mod window;

pub use block::*;
pub use fearless_simd::prelude::*;
pub use fearless_simd::{Level, Simd};
pub use groups::*;
pub use loops::*;
pub use native::*;
pub use outlet::*;
pub use scratch::Scratch;
pub use window::*;

/// Evaluates an expression that is generic over `simd`, compiled for the instruction set that `level` names.
macro_rules! vectorized {
    ($level:expr, |$simd:ident| $body:expr) => {{
        use $crate::stage::simd::{Level, Simd};
        match $level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512($simd) => $simd.vectorize(
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2($simd) => $simd.vectorize(
                #[inline(always)]
                || $body,
            ),
            level => {
                #[cfg(target_arch = "x86_64")]
                let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
                #[cfg(target_arch = "aarch64")]
                let $simd = level.as_neon().expect("every 64-bit Arm processor has NEON");
                $simd.vectorize(
                    #[inline(always)]
                    || $body,
                )
            }
        }
    }};
}

/// Compiles an expression once for each value that a variable can have, so that a loop in it does not choose again
/// for every block.
macro_rules! specialized {
    ($variable:ident, [$($value:expr),+], $body:expr) => {
        $(if $variable == $value {
            let $variable = $value;
            $body
        } else)+ {
            unreachable!("validation allows no other value")
        }
    };
}

pub(crate) use {specialized, vectorized};
