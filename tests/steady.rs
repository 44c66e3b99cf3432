//! Repeated immediate calls leave nothing behind. This counts the allocations of a whole process, so it has its own.
#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "every block is a call into the C interface or the allocator"
)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use openvx::abi::api::*;
use openvx::abi::vxu::*;
use openvx::types::Format;
use openvx::types::c::*;

struct Counting(AtomicUsize);

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static LIVE_BYTES: Counting = Counting(AtomicUsize::new(0));

#[test]
fn ten_thousand_harris_calls_keep_memory_and_references_flat() {
    let (mut context, mut rng) = (vxCreateContext(), fastrand::Rng::with_seed(1));
    let mut pixels: Vec<_> = (0..48 * 32).map(|_| rng.u8(..)).collect();
    let addressing =
        vx_imagepatch_addressing_t { dim_x: 48, dim_y: 32, stride_x: 1, stride_y: 48, ..Default::default() };
    let (planes, host) = ([pixels.as_mut_ptr().cast()], VX_MEMORY_TYPE_HOST.raw());
    let image =
        unsafe { vxCreateImageFromHandle(context, Format::U8.code(), &addressing, planes.as_ptr(), host) };
    let [threshold, distance, k] = [1e-6f32, 5.0, 0.04]
        .map(|value| unsafe { vxCreateScalar(context, VX_TYPE_FLOAT32.raw(), (&raw const value).cast()) });
    let corners = vxCreateArray(context, VX_TYPE_KEYPOINT.raw(), 100);
    let after = |calls: usize| {
        for _ in 0..calls {
            assert_eq!(
                vxuHarrisCorners(context, image, threshold, distance, k, 3, 3, corners, std::ptr::null_mut()),
                0
            );
        }
        let (mut references, mut found) = (0u32, 0usize);
        unsafe {
            vxQueryContext(context, VX_CONTEXT_REFERENCES.raw(), (&raw mut references).cast(), 4);
            vxQueryArray(corners, VX_ARRAY_NUMITEMS.raw(), (&raw mut found).cast(), 8);
        }
        assert!(references > 0 && found > 0);
        (references, LIVE_BYTES.0.load(Relaxed))
    };
    let (warm, late) = (after(10), after(10_000));
    // The test runner's own thread may allocate a little meanwhile; a leak would be at least a byte a call.
    assert!(
        late.0 == warm.0 && late.1 < warm.1 + 5_000,
        "references and bytes went from {warm:?} to {late:?}"
    );
    assert_eq!(unsafe { vxReleaseContext(&mut context) }, 0);
}
