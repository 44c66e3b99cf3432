//! Reconciling an output object with what its node produces.

use super::*;
use crate::types::{Error, Result, bail};

type Settled<T> = Result<T, vx_status_e>;

/// One field: an open side takes the other's value, and two closed sides must agree.
fn field<T: PartialEq + Default>(have: T, want: T, mismatch: vx_status_e) -> Settled<T> {
    match (have == T::default(), want == T::default()) {
        (true, _) => Ok(want),
        (_, open) if open || have == want => Ok(have),
        _ => Err(mismatch),
    }
}

fn size<T: PartialEq + Default>(have: T, want: T) -> Settled<T> {
    field(have, want, VX_ERROR_INVALID_DIMENSION)
}

fn item(have: ItemType, want: ItemType) -> Settled<ItemType> {
    field(have, want, VX_ERROR_INVALID_TYPE)
}

fn format(have: Format, want: Format) -> Settled<Format> {
    if have.canonical() == want.canonical() { Ok(have) } else { field(have, want, VX_ERROR_INVALID_FORMAT) }
}

fn image(have: ImageDesc, want: ImageDesc) -> Settled<ImageDesc> {
    let format = format(have.format, want.format)?;
    let fresh = ImageDesc::new(size(have.width, want.width)?, size(have.height, want.height)?, format);
    let colourless = have.format == Format::Virt && fresh.space == VX_COLOR_SPACE_NONE;
    Ok(if colourless { fresh } else { ImageDesc { space: have.space, range: have.range, ..fresh } })
}

fn tensor(have: TensorDesc, want: TensorDesc) -> Settled<TensorDesc> {
    let item = item(have.item, want.item)?;
    if want.item != ItemType::UNKNOWN && have.item == want.item && have.fixed_point != want.fixed_point {
        return Err(VX_ERROR_INVALID_FORMAT);
    }
    let fixed_point = if have.item == ItemType::UNKNOWN { want.fixed_point } else { have.fixed_point };
    let rank = size(have.rank, want.rank)?;
    let mut dims = [1; MAX_TENSOR_RANK];
    for (axis, dim) in dims[..rank].iter_mut().enumerate() {
        let of = |tensor: &TensorDesc| tensor.shape().get(axis).copied().unwrap_or(0);
        *dim = size(of(&have), of(&want))?;
    }
    Ok(TensorDesc { item, fixed_point, rank, dims })
}

fn merge(have: Desc, want: Desc) -> Settled<Desc> {
    use Desc::*;
    Ok(match (have, want) {
        (Image(a), Image(b)) => Image(image(a, b)?),
        (Tensor(a), Tensor(b)) => Tensor(tensor(a, b)?),
        (Scalar(a), Scalar(b)) => Scalar(ScalarDesc { item: item(a.item, b.item)? }),
        // An array may have more room than its writer needs.
        (Array(a), Array(b)) => Array(ArrayDesc {
            item: item(a.item, b.item)?,
            capacity: size(a.capacity, b.capacity.max(a.capacity))?,
        }),
        (Lut(a), Lut(b)) => Lut(LutDesc { item: item(a.item, b.item)?, count: size(a.count, b.count)? }),
        (Matrix(a), Matrix(b)) => {
            let fresh =
                MatrixDesc::new(item(a.item, b.item)?, size(a.columns, b.columns)?, size(a.rows, b.rows)?);
            Matrix(if have.is_complete() { a } else { fresh })
        }
        (Convolution(a), Convolution(b)) => Convolution(ConvolutionDesc {
            columns: size(a.columns, b.columns)?,
            rows: size(a.rows, b.rows)?,
            ..a
        }),
        (Distribution(a), Distribution(b)) if b.bins > 0 && a.offset != b.offset => {
            Err(VX_ERROR_INVALID_VALUE)?
        }
        (Distribution(a), Distribution(b)) => Distribution(DistributionDesc {
            bins: size(a.bins, b.bins)?,
            range: size(a.range, b.range)?,
            ..a
        }),
        (Remap(a), Remap(b)) => Remap(RemapDesc {
            source_width: size(a.source_width, b.source_width)?,
            source_height: size(a.source_height, b.source_height)?,
            width: size(a.width, b.width)?,
            height: size(a.height, b.height)?,
        }),
        (Threshold(a), Threshold(b)) => Threshold(ThresholdDesc {
            kind: field(a.kind, b.kind, VX_ERROR_INVALID_TYPE)?,
            input: format(a.input, b.input)?,
            output: format(a.output, b.output)?,
        }),
        (Pyramid(a), Pyramid(b)) => Pyramid(PyramidDesc {
            levels: size(a.levels, b.levels)?,
            scale: field(a.scale, b.scale, VX_ERROR_INVALID_VALUE)?,
            base: image(a.base, b.base)?,
        }),
        (ObjectArray(a), ObjectArray(b)) if b.kind == a.kind || b.kind == VX_TYPE_INVALID => {
            ObjectArray(ObjectArrayDesc { count: size(a.count, b.count)?, ..a })
        }
        (UserData(a), UserData(b)) => UserData(UserDataDesc {
            // Only an object that leaves its size open takes a name.
            name: field(a.name, b.name, VX_ERROR_INVALID_TYPE)
                .map(|name| if a.size > 0 { a.name } else { name })?,
            size: size(a.size, b.size)?,
        }),
        _ => Err(VX_ERROR_INVALID_TYPE)?,
    })
}

impl Desc {
    /// Passes if kernels cannot tell the two apart.
    pub fn check_equals(self, wanted: Desc) -> Result<()> {
        if self.canonical() != wanted.canonical() {
            self.settle(wanted)?;
            bail!(
                VX_ERROR_INVALID_TYPE,
                "it is {self}; it must be {wanted}, and agree in every other attribute"
            );
        }
        Ok(())
    }

    /// The complete description of an output whose node produces `wanted`.
    pub fn settle(self, wanted: Desc) -> Result<Desc> {
        let settled = merge(self, wanted)
            .map_err(|status| Error::new(status.raw(), format_args!("it is {self}; it must be {wanted}")))?;
        if !settled.is_complete() {
            let status = match settled {
                Desc::Image(ImageDesc { format: Format::Virt, .. }) => VX_ERROR_INVALID_FORMAT,
                _ => VX_ERROR_INVALID_DIMENSION,
            };
            let message =
                format_args!("it is {settled}, and the node cannot infer the rest; create it fully defined");
            return Err(Error::new(status.raw(), message));
        }
        settled.check_limits()?;
        Ok(settled)
    }
}
