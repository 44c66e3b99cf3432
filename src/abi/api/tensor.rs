//! Tensors: grids of numbers, whose first dimension varies fastest.

use std::ffi::c_void;
use std::ops::Range;

use smallvec::SmallVec;

use super::data::{self, copy, map, real, virtual_in};
use super::query::query;
use crate::abi::boundary::*;
use crate::object::{Context, Data, Reference, Region};
use crate::stage::{Desc, Layout, TensorDesc};
use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Result, ensure};

type PerAxis<T> = SmallVec<[T; MAX_TENSOR_RANK]>;

/// Creates a tensor of zeros, with up to `VX_CONTEXT_MAX_TENSOR_DIMS` dimensions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateTensor(
    context: vx_context,
    number_of_dims: vx_size,
    dims: *const vx_size,
    data_type: vx_enum,
    fixed_point_position: vx_int8,
) -> vx_tensor {
    create(context, |context| {
        // SAFETY: the contract of the entry point.
        real(&context, unsafe { describe(&context, number_of_dims, dims, data_type, fixed_point_position) }?)
    })
}

/// Creates a tensor that only the nodes of `graph` can access. Verification decides sizes and a type that are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateVirtualTensor(
    graph: vx_graph,
    number_of_dims: vx_size,
    dims: *const vx_size,
    data_type: vx_enum,
    fixed_point_position: vx_int8,
) -> vx_tensor {
    create(graph, |graph| {
        let context = graph.header().context();
        // SAFETY: the contract of the entry point.
        virtual_in(&graph, unsafe {
            describe(context, number_of_dims, dims, data_type, fixed_point_position)
        }?)
    })
}

/// Creates a tensor in the caller's memory, whose first stride is the size of an element. Nothing touches the memory
/// before a copy, a map or a run, so `ptr` may be a placeholder until `vxSwapTensorHandle`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateTensorFromHandle(
    context: vx_context,
    number_of_dims: vx_size,
    dims: *const vx_size,
    data_type: vx_enum,
    fixed_point_position: vx_int8,
    stride: *const vx_size,
    ptr: *mut c_void,
    memory_type: vx_enum,
) -> vx_tensor {
    create(context, |context| {
        // SAFETY: the contract of the entry point.
        let tensor = unsafe { describe(&context, number_of_dims, dims, data_type, fixed_point_position) }?;
        let desc = Desc::Tensor(tensor);
        desc.check_complete()?;
        desc.check_rules()?;
        // SAFETY: the contract of the entry point.
        let strides = unsafe { strides(stride, tensor.rank) }?;
        ensure!(
            strides[0] == tensor.item.size as isize,
            VX_ERROR_INVALID_PARAMETERS,
            "the first stride is {}; it must be {}, the size of an element",
            strides[0],
            tensor.item.size
        );
        // SAFETY: the contract of the entry point.
        unsafe { wrap(&context, desc, memory_type, &[caller_memory(ptr, &strides, &Layout::of(&desc, 0))?]) }
    })
}

/// Moves a tensor and its views to other memory of the same layout, or with NULL to none. `prev_ptr`, unless NULL,
/// receives the old address. If that was the library's memory, it stays the library's and lives as long as the tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSwapTensorHandle(
    tensor: vx_tensor,
    new_ptr: *mut c_void,
    prev_ptr: *mut *mut c_void,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(tensor, |tensor| unsafe {
        let [previous, ..] = tensor.swap(&[new_ptr.cast()])?;
        if prev_ptr.is_null() { Ok(()) } else { write("prev_ptr", prev_ptr, previous.cast()) }
    })
}

/// Creates a tensor that shares a box of `tensor`, from `view_start` up to but without `view_end`. With fewer
/// dimensions than `tensor` it lies at index 0 of the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateTensorFromView(
    tensor: vx_tensor,
    number_of_dims: vx_size,
    view_start: *const vx_size,
    view_end: *const vx_size,
) -> vx_tensor {
    // SAFETY: the contract of the entry point.
    create(tensor, |tensor| tensor.block(&unsafe { view(&tensor, number_of_dims, view_start, view_end) }?))
}

/// Creates images that share the rectangle `rect` of `array_size` slices of a tensor of three dimensions. `jump` is
/// the distance between them, in bytes if it is a multiple of a packed slice and otherwise in slices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateImageObjectArrayFromTensor(
    tensor: vx_tensor,
    rect: *const vx_rectangle_t,
    array_size: vx_size,
    jump: vx_size,
    image_format: vx_df_image,
) -> vx_object_array {
    create(tensor, |tensor| {
        // SAFETY: the contract of the entry point.
        let rect = unsafe { read("rect", rect) }?;
        tensor.slices(rect, array_size, jump, tensor.header().context().format(image_format)?)
    })
}

/// Gives up one count of a tensor, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseTensor(tensor: *mut vx_tensor) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(tensor) }
}

/// Reads an attribute from `vx_tensor_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryTensor(
    tensor: vx_tensor,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(tensor, |tensor| query(&tensor, attribute, out))
}

/// Copies a box out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`). NULL stands for the tensor's own start or end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyTensorPatch(
    tensor: vx_tensor,
    number_of_dims: vx_size,
    view_start: *const vx_size,
    view_end: *const vx_size,
    user_stride: *const vx_size,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_memory_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(tensor, |tensor| unsafe {
        let view = view(&tensor, number_of_dims, view_start, view_end)?;
        let patch = tensor.patch(Region::Block(&view), access(usage, user_memory_type)?)?;
        copy(&patch, user_ptr, &strides(user_stride, view.len())?)
    })
}

/// Gives the address and the strides of a box. NULL stands for the tensor's own start or end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxMapTensorPatch(
    tensor: vx_tensor,
    number_of_dims: vx_size,
    view_start: *const vx_size,
    view_end: *const vx_size,
    map_id: *mut vx_map_id,
    stride: *mut vx_size,
    ptr: *mut *mut c_void,
    usage: vx_enum,
    mem_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(tensor, |tensor| unsafe {
        let view = view(&tensor, number_of_dims, view_start, view_end)?;
        let patch = tensor.patch(Region::Block(&view), access(usage, mem_type)?)?;
        not_null("stride", stride)?;
        let strides = &map(&tensor, patch, 0, map_id, ptr)?.strides[..view.len()];
        Outgoing::new(stride.cast(), size_of_val(strides)).put_all(strides)
    })
}

/// Ends the access that `vxMapTensorPatch` began.
#[unsafe(no_mangle)]
pub extern "C" fn vxUnmapTensorPatch(tensor: vx_tensor, map_id: vx_map_id) -> vx_status {
    status(tensor, |tensor| tensor.unmap(map_id))
}

unsafe fn describe(
    context: &Context,
    rank: usize,
    dims: *const vx_size,
    data_type: vx_enum,
    fixed_point: i8,
) -> Result<TensorDesc> {
    TensorDesc::check_rank(rank, MAX_TENSOR_RANK)?;
    // SAFETY: the contract of the entry point.
    Ok(TensorDesc::new(context.open_item_type(data_type)?, fixed_point, unsafe {
        slice("dims", dims, rank)
    }?))
}

unsafe fn strides(bytes: *const vx_size, rank: usize) -> Result<PerAxis<isize>> {
    // SAFETY: the contract of the entry point.
    Ok(unsafe { slice("the array of strides", bytes, rank) }?.iter().copied().map(data::stride).collect())
}

unsafe fn view(
    tensor: &Data,
    rank: usize,
    start: *const vx_size,
    end: *const vx_size,
) -> Result<PerAxis<Range<usize>>> {
    let tensor: TensorDesc = tensor.described();
    TensorDesc::check_rank(rank, tensor.rank)?;
    // SAFETY: the contract of the entry point.
    let given =
        |what, corner: *const vx_size| (!corner.is_null()).then(|| unsafe { slice(what, corner, rank) });
    let start = given("view_start", start).unwrap_or(Ok(&[0; MAX_TENSOR_RANK]))?;
    let end = given("view_end", end).unwrap_or(Ok(&tensor.dims))?;
    Ok((0..rank).map(|axis| start[axis]..end[axis]).collect())
}
