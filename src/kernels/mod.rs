//! The built-in kernels, one module for each operation.

pub mod bits;
mod color;
mod control;
mod extraction;
mod features;
mod filter;
mod geometry;
mod hog;
mod marks;
pub mod neural;
mod pointwise;
mod pyramid;
mod statistics;
mod tensor;

use crate::stage::Kernel;

pub static ALL: &[&Kernel] = &[
    &color::combine::CHANNEL_COMBINE,
    &color::convert::COLOR_CONVERT,
    &color::extract::CHANNEL_EXTRACT,
    &control::copy::COPY,
    &control::exchange::MOVE,
    &control::exchange::SWAP,
    &control::scalar::SCALAR_OPERATION,
    &control::select::SELECT,
    &extraction::lbp::LBP,
    &extraction::matching::MATCH_TEMPLATE,
    &features::canny::CANNY,
    &features::fast::FAST_CORNERS,
    &features::harris::HARRIS_CORNERS,
    &features::hough::HOUGH_LINES_P,
    &features::non_max::NON_MAX_SUPPRESSION,
    &filter::convolve::CONVOLVE,
    &filter::non_linear::NON_LINEAR_FILTER,
    &filter::rank::DILATE,
    &filter::rank::ERODE,
    &filter::rank::MEDIAN,
    &filter::smooth::BOX,
    &filter::smooth::GAUSSIAN,
    &filter::sobel::SOBEL,
    &geometry::scale::SCALE_IMAGE,
    &geometry::warp::REMAP,
    &geometry::warp::WARP_AFFINE,
    &geometry::warp::WARP_PERSPECTIVE,
    &hog::cells::HOG_CELLS,
    &hog::features::HOG_FEATURES,
    &neural::khronos::ACTIVATION,
    &neural::khronos::LOCAL_RESPONSE_NORMALIZATION,
    &neural::khronos::NORMALIZATION,
    &neural::khronos::POOLING,
    &neural::khronos::ROI_POOLING,
    &neural::khronos::SOFTMAX,
    &neural::khronos::weighted::CONVOLUTION,
    &neural::khronos::weighted::DECONVOLUTION,
    &neural::khronos::weighted::FULLY_CONNECTED,
    &pointwise::accumulate::ACCUMULATE,
    &pointwise::accumulate::ACCUMULATE_SQUARE,
    &pointwise::accumulate::ACCUMULATE_WEIGHTED,
    &pointwise::average::WEIGHTED_AVERAGE,
    &pointwise::binary::ABSDIFF,
    &pointwise::binary::ADD,
    &pointwise::binary::AND,
    &pointwise::binary::MAX,
    &pointwise::binary::MIN,
    &pointwise::binary::OR,
    &pointwise::binary::SUBTRACT,
    &pointwise::binary::XOR,
    &pointwise::depth::CONVERT_DEPTH,
    &pointwise::lookup::TABLE_LOOKUP,
    &pointwise::magnitude::MAGNITUDE,
    &pointwise::multiply::MULTIPLY,
    &pointwise::not::NOT,
    &pointwise::phase::PHASE,
    &pointwise::threshold::THRESHOLD,
    &pyramid::flow::OPTICAL_FLOW_PYR_LK,
    &pyramid::gaussian::GAUSSIAN_PYRAMID,
    &pyramid::gaussian::HALF_SCALE_GAUSSIAN,
    &pyramid::laplacian::LAPLACIAN_PYRAMID,
    &pyramid::laplacian::LAPLACIAN_RECONSTRUCT,
    &statistics::equalize::EQUALIZE_HISTOGRAM,
    &statistics::extremes::MIN_MAX_LOC,
    &statistics::histogram::HISTOGRAM,
    &statistics::integral::INTEGRAL_IMAGE,
    &statistics::mean::MEAN_STDDEV,
    &tensor::bilateral::BILATERAL_FILTER,
    &tensor::depth::CONVERT_DEPTH,
    &tensor::elementwise::ADD,
    &tensor::elementwise::MULTIPLY,
    &tensor::elementwise::SUBTRACT,
    &tensor::lookup::TABLE_LOOKUP,
    &tensor::matrix::MATRIX_MULTIPLY,
    &tensor::transpose::TRANSPOSE,
];

/// What nearly every kernel needs.
mod prelude {
    pub use crate::stage::simd::*;
    pub use crate::stage::*;
    pub use crate::types::Format::*;
    pub use crate::types::Result;
    pub use crate::types::c::*;
}
