//! The definitions that shaders can use, beyond the C that all three languages share.
//!
//! Each back end's prelude supplies these:
//!
//! - the types `uchar`, `ushort`, `uint`, `uint2`, `uint4`, and the 64-bit `int64` and `uint64`;
//! - `FUNCTION` before a function, `GLOBAL` and `LOCAL` in pointers to device and to block memory, `SHARED` before a
//!   variable of the block, `RESTRICT`, and `BARRIER()`;
//! - `GROUP_X`, `GROUP_Y`, `LOCAL_X` and `LOCAL_Y`;
//! - `min`, `max` and `clamp` for arguments of one type, `mul_hi` for `uint`s, `popcount` and `clz`;
//! - `fabs`, `floor`, `ceil`, `trunc`, `rint`, `round`, `fma`, and a correctly rounded `sqrt` and `/`, for floats;
//! - `exp`, `log1p`, `tanh` and `pow`, whose last bits differ between devices;
//! - `fmin` and `fmax`, which give the other argument for a NaN;
//! - `rough_sqrt`, which is quicker and off by at most a few units in the last place;
//! - `as_int` and `as_float`, which keep the bits, and `to_int`, which is Rust's `as i32`;
//! - `pair_min` and `pair_max`, of the unsigned halves of two words;
//! - `RARELY(variable)`, which keeps the work that depends on an `int` behind the branch that it is in;
//! - optionally `permute`, whose nibbles choose the result's bytes among those of two words;
//! - `atomic_add`, `atomic_min`, `atomic_max`, `atomic_or`, `atomic_xchg` and `atomic_cmpxchg`, on 32 bits.

/// What is the same on every device.
pub const SHARED: &str = "
FUNCTION int iabs(int a) { return max(a, -a); }
FUNCTION int min3(int a, int b, int c) { return min(min(a, b), c); }
FUNCTION int max3(int a, int b, int c) { return max(max(a, b), c); }
FUNCTION int saturate_u8(int a) { return clamp(a, 0, 255); }
FUNCTION int saturate_s16(int a) { return clamp(a, -32768, 32767); }
// Adds to a 64-bit sum of two words, which is right once all additions are done.
FUNCTION void atomic_add_wide(GLOBAL uint *sum, uint64 term) {
    const uint low = (uint)term, high = (uint)(term >> 32) + (atomic_add(sum, low) + low < low);
    if (high) atomic_add(sum + 1, high);
}
#ifndef permute
FUNCTION uint permute(uint low, uint high, uint choices) {
    uint bytes = 0;
    UNROLL for (int i = 0; i < 4; i++) bytes |= ((choices >> 4 * i & 4 ? high : low) >> 8 * (choices >> 4 * i & 3) & 255) << 8 * i;
    return bytes;
}
#endif
FUNCTION uint pair_of(uint low, uint high) { return permute(low, high, 0x5410); }
#define BOTH(number) ((number) * 0x10001u)
FUNCTION uint pair_min3(uint a, uint b, uint c) { return pair_min(pair_min(a, b), c); }
FUNCTION uint pair_max3(uint a, uint b, uint c) { return pair_max(pair_max(a, b), c); }
FUNCTION int mul_round(int a, int b) { return (a * b + 0x4000) >> 15; }
FUNCTION int byte_of(int pixel, int index) { return pixel >> 8 * index & 255; }
// Adds the products of four pairs of bytes to a sum. A prelude defines it if the device has an instruction.
#ifndef dot_bytes
FUNCTION uint dot_bytes(uint a, uint b, uint sum) {
    UNROLL for (int i = 0; i < 4; i++) sum += byte_of(a, i) * byte_of(b, i);
    return sum;
}
#endif
";

/// On a processor, unrolling costs more time in the compiler than it saves.
pub fn unroll(is_gpu: bool) -> &'static str {
    if is_gpu { "#define UNROLL _Pragma(\"unroll\")" } else { "#define UNROLL" }
}
