//! Tensors with known contents.

use super::*;

/// An item type and a fixed point.
pub type Kind = (vx_type_e, i8);

pub const FLOAT: Kind = (VX_TYPE_FLOAT32, 0);

pub fn range((item, _): Kind) -> (i64, i64) {
    match item {
        VX_TYPE_UINT8 => (0, 255),
        VX_TYPE_INT8 => (-128, 127),
        VX_TYPE_INT16 => (-32768, 32767),
        _ => (0, u32::MAX.into()),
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
            let mut actual = tensor.bytes();
            tensor.transfer(&mut actual, READ);
            let spare = 64 - 8 * tensor.size();
            for (index, (bytes, expected)) in actual.chunks(tensor.size()).zip(&tensor.numbers).enumerate() {
                let number = bytes.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte));
                let error = (number - expected) << spare >> spare;
                let Self { dims, kind, .. } = &tensor;
                assert!(error.abs() <= slack, "number {index} of {dims:?} {kind:?} is {expected} + {error}");
            }
            actual
        });
        handle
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
