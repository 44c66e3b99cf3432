//! Tensors with known contents.

use half::f16;

use super::*;

/// An item type and a fixed point.
pub type Kind = (vx_type_e, i8);

pub const FLOAT: Kind = (VX_TYPE_FLOAT32, 0);
pub const HALF: Kind = (VX_TYPE_FLOAT16, 0);

pub fn range((item, _): Kind) -> (i64, i64) {
    match item {
        VX_TYPE_UINT8 => (0, 255),
        VX_TYPE_INT8 => (-128, 127),
        VX_TYPE_INT16 => (-32768, 32767),
        _ => (0, u32::MAX.into()),
    }
}

/// The stored number that is nearest to a real one.
fn encode(kind: Kind, real: f64) -> i64 {
    match kind {
        FLOAT => (real as f32).to_bits().into(),
        HALF => f16::from_f64(real).to_bits().into(),
        _ => ((real * f64::from(1 << kind.1)).round_ties_even() as i64).clamp(range(kind).0, range(kind).1),
    }
}

/// Only the type's own bits of `number` count.
fn decode(kind: Kind, number: i64) -> f64 {
    let (least, most) = range(kind);
    match kind {
        FLOAT => f32::from_bits(number as u32).into(),
        HALF => f16::from_bits(number as u16).into(),
        _ => ((number - least).rem_euclid(most - least + 1) + least) as f64 / f64::from(1 << kind.1),
    }
}

/// A float is kept as its bits.
#[derive(Clone)]
pub struct Tensor {
    pub handle: vx_tensor,
    pub kind: Kind,
    pub dims: Vec<usize>,
    numbers: Vec<i64>,
}

impl Tensor {
    fn new(
        scene: &mut Scene,
        kind: Kind,
        dims: &[usize],
        mut number: impl FnMut(&mut Scene, &[usize]) -> i64,
    ) -> Self {
        let handle = scene.object(|context| unsafe {
            vxCreateTensor(context, dims.len(), dims.as_ptr(), kind.0.raw(), kind.1)
        });
        let place =
            |mut rest: usize| -> Vec<_> { dims.iter().map(|dim| (rest % dim, rest /= dim).0).collect() };
        let numbers = (0..dims.iter().product()).map(|index| number(scene, &place(index))).collect();
        Self { handle, kind, dims: dims.to_vec(), numbers }
    }

    /// An input of random numbers, some of them at the ends of the type's range divided by `shrink`.
    pub fn given(scene: &mut Scene, kind: Kind, dims: &[usize], shrink: i64) -> Self {
        let (least, most) = (range(kind).0 / shrink, range(kind).1 / shrink);
        Self::holding(scene, kind, dims, |scene, _| match (kind, scene.vary()) {
            (FLOAT, rng) => (rng.f32() * 600.0 - 300.0).to_bits().into(),
            (_, rng) => rng.i64(least - most / 8..=most + most / 8).clamp(least, most),
        })
    }

    /// An input of random multiples of a 64th of `reach`, up to that size. Floats hold sums of their products exactly.
    pub fn of_reals(scene: &mut Scene, kind: Kind, dims: &[usize], reach: f64) -> Self {
        Self::holding(scene, kind, dims, |scene, _| {
            encode(kind, f64::from(scene.vary().i8(-64..=64)) * reach / 64.0)
        })
    }

    /// An input of these numbers.
    pub fn holding(
        scene: &mut Scene,
        kind: Kind,
        dims: &[usize],
        number: impl FnMut(&mut Scene, &[usize]) -> i64,
    ) -> Self {
        let tensor = Self::new(scene, kind, dims, number);
        tensor.transfer(&mut tensor.bytes(), WRITE);
        tensor
    }

    /// An output of the next node that must hold these numbers.
    pub fn output(
        scene: &mut Scene,
        kind: Kind,
        dims: &[usize],
        number: impl Fn(&[usize]) -> i64,
    ) -> vx_tensor {
        Self::output_within(scene, kind, dims, 0, number)
    }

    /// As [`Tensor::output`], for numbers that may be off by `slack`.
    pub fn output_within(
        scene: &mut Scene,
        kind: Kind,
        dims: &[usize],
        slack: i64,
        number: impl Fn(&[usize]) -> i64,
    ) -> vx_tensor {
        let tensor = Self::new(scene, kind, dims, |_, place| number(place));
        let handle = tensor.handle;
        scene.observe(move || {
            let (actual, spare) = (tensor.download(), 64 - 8 * tensor.size());
            for (index, (number, expected)) in actual.iter().zip(&tensor.numbers).enumerate() {
                let error = (number - expected) << spare >> spare;
                let Self { dims, kind, .. } = &tensor;
                assert!(error.abs() <= slack, "number {index} of {dims:?} {kind:?} is {expected} + {error}");
            }
            actual
        });
        handle
    }

    /// An output whose numbers are these, to the precision of its type or of float32. Targets may differ within that.
    pub fn output_near(
        scene: &mut Scene,
        kind: Kind,
        dims: &[usize],
        real: impl Fn(&[usize]) -> f64,
    ) -> vx_tensor {
        let tensor = Self::new(scene, kind, dims, |_, place| encode(kind, real(place)));
        let handle = tensor.handle;
        scene.observe(move || {
            for (index, (number, expected)) in tensor.download().into_iter().zip(tensor.reals()).enumerate() {
                let slack = match kind {
                    FLOAT => 4e-6 * expected.abs() + 1e-30,
                    HALF => 1e-3 * expected.abs() + 6e-8,
                    _ => decode(kind, 1),
                };
                let actual = decode(kind, number);
                let is_same = actual == expected || actual.is_nan() && expected.is_nan();
                let dims = &tensor.dims;
                assert!(
                    is_same || (actual - expected).abs() <= slack,
                    "number {index} of {dims:?} {kind:?} is {actual}, not {expected}"
                );
            }
            Vec::<u8>::new()
        });
        handle
    }

    /// The bits of the numbers that the object holds now.
    fn download(&self) -> Vec<i64> {
        let mut bytes = self.bytes();
        self.transfer(&mut bytes, READ);
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte));
        bytes.chunks(self.size()).map(number).collect()
    }

    pub fn reals(&self) -> Vec<f64> {
        self.numbers.iter().map(|&number| decode(self.kind, number)).collect()
    }

    pub fn real(&self, place: &[usize]) -> f64 {
        decode(self.kind, self.at(place))
    }

    fn size(&self) -> usize {
        openvx::types::ItemType::of(self.kind.0).size
    }

    fn bytes(&self) -> Vec<u8> {
        self.numbers.iter().flat_map(|number| number.to_le_bytes().into_iter().take(self.size())).collect()
    }

    fn transfer(&self, bytes: &mut [u8], usage: vx_enum) {
        let (rank, start, end) = (self.dims.len(), [0; 6], self.dims.as_ptr());
        let strides: Vec<_> =
            (0..rank).map(|axis| self.size() * self.dims[..axis].iter().product::<usize>()).collect();
        let bytes = bytes.as_mut_ptr().cast();
        ok(unsafe {
            vxCopyTensorPatch(self.handle, rank, start.as_ptr(), end, strides.as_ptr(), bytes, usage, HOST)
        });
    }

    /// A dimension of 1 is repeated.
    pub fn at(&self, place: &[usize]) -> i64 {
        self.numbers[self.dims.iter().zip(place).rev().fold(0, |index, (dim, at)| index * dim + at % dim)]
    }
}
