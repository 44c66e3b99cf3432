//! The least and the greatest of an image's valid pixels, and where they are.

mod shaders;

use std::marker::PhantomData;

use bytemuck::Pod;
use fearless_simd::SimdIntElement;

use crate::kernels::prelude::*;
use crate::types::ItemType;

pub static MIN_MAX_LOC: Kernel = Kernel {
    name: "org.khronos.openvx.minmaxloc",
    id: VX_KERNEL_MINMAXLOC as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::output("minVal", VX_TYPE_SCALAR),
        Param::output("maxVal", VX_TYPE_SCALAR),
        Param::output("minLoc", VX_TYPE_ARRAY).optional(),
        Param::output("maxLoc", VX_TYPE_ARRAY).optional(),
        Param::output("minCount", VX_TYPE_SCALAR).optional(),
        Param::output("maxCount", VX_TYPE_SCALAR).optional(),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, S16])?;
    let (mut writes, mut sides) = (Vec::new(), [Extreme::new(-1), Extreme::new(1)]);
    for (side, extreme) in sides.iter_mut().enumerate() {
        writes.push(
            node.output_scalar(1 + side, if input.format == U8 { VX_TYPE_UINT8 } else { VX_TYPE_INT16 })?
                .value,
        );
        if node.has(3 + side) {
            let list =
                node.output(3 + side, ArrayDesc { item: ItemType::of(VX_TYPE_COORDINATES2D), capacity: 0 })?;
            extreme.capacity = list.capacity;
            writes.push(list.value);
        }
        if node.has(5 + side) {
            writes.push(node.output_count(5 + side)?.value);
            extreme.is_counted = true;
        }
    }
    match input.format {
        U8 => node.rows(Extremes::<u8> { sides, pixel: PhantomData }, &[input.point()], &writes),
        _ => node.rows(Extremes::<i16> { sides, pixel: PhantomData }, &[input.point()], &writes),
    }
    Ok(())
}

#[derive(Clone)]
struct Extreme {
    /// 1 for the maximum and -1 for the minimum.
    sign: i32,
    capacity: usize,
    is_counted: bool,
    value: Option<i32>,
    count: usize,
    /// As `(y, x)`. At least the first `capacity` of those that were seen.
    places: Vec<(u32, u32)>,
    /// Rows below this one cannot be among the first places.
    last_row: u32,
}

impl Extreme {
    fn new(sign: i32) -> Self {
        Self {
            sign,
            capacity: 0,
            is_counted: false,
            value: None,
            count: 0,
            places: Vec::new(),
            last_row: u32::MAX,
        }
    }

    fn restart(&mut self, value: Option<i32>) {
        (self.value, self.count, self.last_row) = (value, 0, u32::MAX);
        self.places.clear();
    }

    /// Whether `candidate` is now the extreme.
    fn admit(&mut self, candidate: i32) -> bool {
        if self.value.is_none_or(|value| (candidate - value) * self.sign > 0) {
            self.restart(Some(candidate));
        }
        self.value == Some(candidate)
    }

    #[inline(always)]
    fn wants_places(&self, y: u32) -> bool {
        self.capacity > 0 && y <= self.last_row
    }

    fn keep_first_places(&mut self) {
        self.places.sort_unstable();
        self.places.truncate(self.capacity);
    }

    /// Notes the pixels of a row that have the extreme value.
    #[inline(always)]
    fn find<S: Simd, T: SimdIntElement>(&mut self, simd: S, row: &[T], value: T, (left, y): (u32, u32)) {
        let wants_places = self.wants_places(y);
        if !wants_places && !self.is_counted {
            return;
        }
        let enough = self.places.len() + self.capacity;
        for (index, pixels) in row.chunks(T::Native::<S>::LEN).enumerate() {
            let mut hits = match pixels.len() == T::Native::<S>::LEN {
                true => load::<S, T::Native<S>>(simd, pixels, 0)
                    .simd_eq(T::Native::<S>::splat(simd, value))
                    .to_bitmask(),
                false => pixels.iter().rfold(0, |hits, &pixel| hits << 1 | u64::from(pixel == value)),
            };
            self.count += hits.count_ones() as usize;
            while wants_places && hits != 0 && self.places.len() < enough {
                self.places.push((y, left + (index * T::Native::<S>::LEN) as u32 + hits.trailing_zeros()));
                hits &= hits - 1;
            }
            if self.places.len() == enough && !self.is_counted {
                break;
            }
        }
        if wants_places && self.places.len() >= self.capacity * if self.last_row == u32::MAX { 1 } else { 2 }
        {
            self.keep_first_places();
            self.last_row = self.places[self.capacity - 1].0;
        }
    }
}

#[derive(Clone)]
struct Extremes<T> {
    sides: [Extreme; 2],
    pixel: PhantomData<T>,
}

impl<T: SimdIntElement + TryFrom<i32>> Extremes<T> {
    /// From this row on, pixels from the first to the second of these are of no interest.
    #[inline(always)]
    fn bars<S: Simd>(&self, simd: S, y: i32) -> Option<[T::Native<S>; 2]> {
        let bar = |side: &Extreme| {
            let wants_ties = side.is_counted || side.wants_places(y as u32);
            T::try_from(side.value? - side.sign * i32::from(wants_ties)).ok()
        };
        let (low, high) = (bar(&self.sides[0])?, bar(&self.sides[1])?);
        Some([T::Native::<S>::splat(simd, low), T::Native::<S>::splat(simd, high)])
    }
}

impl<T: SimdIntElement + Pod + Send + Sync + Into<i32> + TryFrom<i32>> RowStage for Extremes<T> {
    fn begin(&mut self, _: Inputs) -> Result<()> {
        self.sides.iter_mut().for_each(|side| side.restart(None));
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (left, mut bars) = (tile.inputs.valid(0).start_x, self.bars(simd, tile.rows().start));
        for (y, row) in tile.valid_rows::<T>(0).filter(|(_, row)| !row.is_empty()) {
            let len = T::Native::<S>::LEN;
            let extremes = if row.len() < 2 * len {
                row.iter().fold([row[0]; 2], |[least, most], &pixel| [least.min(pixel), most.max(pixel)])
            } else {
                let [mut least, mut most] = [load::<S, T::Native<S>>(simd, row, 0); 2];
                for x in blocks(row.len(), 2 * len) {
                    let pixels = span(row, x, 2 * len);
                    let [a, b]: [T::Native<S>; 2] = [load(simd, pixels, 0), load(simd, pixels, len)];
                    (least, most) = (least.min(a.min(b)), most.max(a.max(b)));
                }
                // Most rows change nothing, which is quicker to see than what their extremes are.
                if let Some([low, high]) = bars
                    && !(least.simd_lt(low) | most.simd_gt(high)).any_true()
                {
                    continue;
                }
                [least.reduce_min(), most.reduce_max()]
            };
            for (side, value) in self.sides.iter_mut().zip(extremes) {
                if side.admit(value.into()) {
                    side.find(simd, row, value, (left, y as u32));
                }
            }
            bars = self.bars(simd, y + 1);
        }
    }

    fn merge(&mut self, other: &mut Self) {
        for (own, other) in self.sides.iter_mut().zip(&mut other.sides) {
            if other.value.is_some_and(|value| own.admit(value)) {
                own.count += other.count;
                own.places.append(&mut other.places);
            }
        }
    }

    fn finish(&mut self, _: Inputs, outputs: &Outputs) -> Result<()> {
        let mut positions = 0..;
        let mut next = || positions.next().unwrap_or_default();
        for side in &mut self.sides {
            outputs.set(next(), side.value.and_then(|value| T::try_from(value).ok()).unwrap_or_default());
            if side.capacity > 0 {
                side.keep_first_places();
                outputs.array(next()).assign(side.places.iter().map(|&(y, x)| vx_coordinates2d_t { x, y }));
            }
            if side.is_counted {
                outputs.set_count(next(), side.count);
            }
        }
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        shaders::add(gpu, &self.sides);
    }
}
