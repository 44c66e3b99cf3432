//! From the dialect to a code object.

use std::ffi::{CString, c_char};
use std::ptr::null;

use super::api::{Compiler, Platform, Unit, call, fetch};
use crate::types::{Error, Result};

pub const PRELUDE: &str = r#"
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef long long int64;
typedef unsigned long long uint64;
#define KERNEL(x, y) extern "C" __global__ __launch_bounds__((x) * (y)) void
#define FUNCTION static __device__ inline __attribute__((always_inline))
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define BARRIER() __syncthreads()
#define GROUP_X ((int)blockIdx.x)
#define GROUP_Y ((int)blockIdx.y)
#define LOCAL_X ((int)threadIdx.x)
#define LOCAL_Y ((int)threadIdx.y)
#define mul_hi __umulhi
#define popcount __popc
#define clz __clz
#define as_int __float_as_int
#define as_float __int_as_float
#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_xchg atomicExch
#define atomic_cmpxchg atomicCAS
template <class T> FUNCTION T clamp(T a, T low, T high) { return min(max(a, low), high); }
#ifdef __CUDACC_RTC__
#define RARELY(number) asm volatile("" : "+r"(number))
#define permute __byte_perm
#define pair_min __vminu2
#define pair_max __vmaxu2
#define to_int __float2int_rz
FUNCTION float rough_sqrt(float a) { float b; asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(b) : "f"(a)); return b; }
#if __CUDA_ARCH__ >= 610
#define dot_bytes __dp4a
#endif
#else
FUNCTION int to_int(float a) { return a != a ? 0 : a >= 2147483648.0f ? 2147483647 : (int)max(a, -2147483648.0f); }
#define rough_sqrt __builtin_amdgcn_sqrtf
#define RARELY(number)
typedef ushort Halves __attribute__((vector_size(4)));
FUNCTION uint pair_min(uint a, uint b) { return (uint)((Halves)a < (Halves)b ? (Halves)a : (Halves)b); }
FUNCTION uint pair_max(uint a, uint b) { return (uint)((Halves)a > (Halves)b ? (Halves)a : (Halves)b); }
#endif"#;

impl Compiler {
    /// Without an architecture, AMD's compiler takes that of the current device.
    pub fn options(&self, architecture: Option<&str>) -> Vec<String> {
        let exact: &[_] = match self.platform {
            Platform::Amd => &["-O3", "-ffp-contract=off", "-fhip-fp32-correctly-rounded-divide-sqrt"],
            Platform::Nvidia => &["--fmad=false"],
        };
        let options = exact.iter().chain(&["-w"]).map(|&option| option.into());
        options.chain(architecture.map(|name| format!("--gpu-architecture={name}"))).collect()
    }

    pub fn build(&self, source: &str, options: &[String]) -> Result<Vec<u8>> {
        let text = |text: &str| CString::new(text).expect("generated text has no zero byte");
        let (source, options) = (text(source), options.iter().map(|option| text(option)).collect::<Vec<_>>());
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the strings end with zero, each answer gets the room that was asked for, and the unit is live.
        unsafe {
            let mut unit: Unit =
                fetch!(self, create(source.as_ptr(), c"kernel.cpp".as_ptr(), 0, null(), null()))?;
            let answer = |size: &dyn Fn(*mut usize) -> Result<()>,
                          fill: &dyn Fn(*mut c_char) -> Result<()>| {
                let mut len = 0;
                size(&mut len)?;
                let mut bytes = vec![0u8; len + 1];
                fill(bytes.as_mut_ptr().cast())?;
                bytes.truncate(len);
                Ok(bytes)
            };
            let result = match call!(self, compile(unit, options.len() as i32, options.as_ptr())) {
                Ok(()) => answer(&|len| call!(self, code_size(unit, len)), &|to| call!(self, code(unit, to))),
                Err(error) => {
                    let log: Result<_> =
                        answer(&|len| call!(self, log_size(unit, len)), &|to| call!(self, log(unit, to)));
                    let log = String::from_utf8_lossy(log.as_deref().unwrap_or_default()).replace('\0', "");
                    Err(Error::new(error.status, format_args!("{error}: {log}")))
                }
            };
            call!(self, destroy(&mut unit)).and(result)
        }
    }
}
