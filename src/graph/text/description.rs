//! Objects from descriptions such as `image:U008,640,480`.

use std::sync::Arc;

use super::constants::{self, enumerator, integer};
use crate::graph::{Argument, Graph};
use crate::object::{Context, Data, Delay, Reference};
use crate::stage::*;
use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Format, ItemType, Rect, Result, bail, ensure, error, parse_enum};

/// Splits at the first `separator` outside of brackets and braces.
fn split(text: &str, separator: char) -> (&str, Option<&str>) {
    let mut depth = 0;
    let found = text.split_once(|c| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        depth == 0 && c == separator
    });
    found.map_or((text, None), |(first, rest)| (first, Some(rest)))
}

/// The fields that are yet to be read. `what` names one in messages.
struct Fields<'a> {
    rest: Option<&'a str>,
    context: &'a Context,
}

impl<'a> Fields<'a> {
    fn word(&mut self, what: &str) -> Result<&'a str> {
        let (word, rest) = split(self.rest.ok_or_else(|| error!(VX_FAILURE, "{what} is missing"))?, ',');
        self.rest = rest;
        Ok(word)
    }

    fn number<T: TryFrom<i128>>(&mut self, what: &str) -> Result<T> {
        let word = self.word(what)?;
        let number = integer(word).and_then(|number| number.try_into().ok());
        number.ok_or_else(|| {
            error!(VX_FAILURE, "{what} is {word:?}; it must fit in {}", std::any::type_name::<T>())
        })
    }

    fn real<T: std::str::FromStr>(word: &str) -> Result<T> {
        word.parse().map_err(|_| error!(VX_FAILURE, "{word:?} is not a number"))
    }

    /// `count` numbers in braces, which one alone may lack.
    fn list(&mut self, what: &str, count: usize) -> Result<Vec<usize>> {
        let word = self.word(what)?;
        let mut list = Self { rest: Some(word.trim_start_matches('{').trim_end_matches('}')), ..*self };
        let numbers =
            (0..count).map(|_| list.number(&format!("an entry of {what}"))).collect::<Result<_>>()?;
        list.end().map(|()| numbers)
    }

    fn rank(&mut self) -> Result<usize> {
        let rank = self.number("the rank")?;
        TensorDesc::check_rank(rank, MAX_TENSOR_RANK).map(|()| rank)
    }

    fn item(&mut self) -> Result<ItemType> {
        constants::item_type(self.context, self.word("the type")?)
    }

    fn format(&mut self) -> Result<Format> {
        constants::format(self.context, self.word("the format")?)
    }

    fn image(&mut self) -> Result<ImageDesc> {
        let format = self.format()?;
        Ok(ImageDesc::new(self.number("the width")?, self.number("the height")?, format))
    }

    fn end(&self) -> Result<()> {
        self.rest
            .map_or(Ok(()), |rest| Err(error!(VX_FAILURE, "{rest:?} is more than the description needs")))
    }

    /// A description that needs nothing but its fields.
    fn plain(&mut self, kind: &str) -> Result<Desc> {
        Ok(match kind {
            "image" => self.image()?.into(),
            "pyramid" => {
                let (base, levels) = (self.image()?, self.number("the number of levels")?);
                let scale = match self.word("the scale")? {
                    "HALF" => VX_SCALE_PYRAMID_HALF,
                    "ORB" => VX_SCALE_PYRAMID_ORB,
                    number => Self::real(number)?,
                };
                PyramidDesc { levels, scale, base }.into()
            }
            "array" => ArrayDesc { item: self.item()?, capacity: self.number("the capacity")? }.into(),
            "lut" => LutDesc { item: self.item()?, count: self.number("the count")? }.into(),
            "matrix" => {
                MatrixDesc::new(self.item()?, self.number("the columns")?, self.number("the rows")?).into()
            }
            "convolution" => {
                let (columns, rows) = (self.number("the columns")?, self.number("the rows")?);
                let scale: u32 = if self.rest.is_some() { self.number("the scale")? } else { 1 };
                ensure!(
                    scale.is_power_of_two(),
                    VX_FAILURE,
                    "the scale is {scale}; it must be a power of two"
                );
                ConvolutionDesc { columns, rows, scale }.into()
            }
            "distribution" => {
                let (bins, offset) = (self.number("the number of bins")?, self.number("the offset")?);
                DistributionDesc { bins, offset, range: self.number("the range")? }.into()
            }
            "remap" => {
                let (source_width, source_height) =
                    (self.number("the source width")?, self.number("the source height")?);
                let (width, height) = (self.number("the width")?, self.number("the height")?);
                RemapDesc { source_width, source_height, width, height }.into()
            }
            "threshold" => {
                let kind =
                    Some(parse_enum("the threshold type", enumerator(self.word("the threshold type")?)?)?);
                ThresholdDesc { kind, input: self.format()?, output: self.format()? }.into()
            }
            "tensor" => {
                let dims = self.rank().and_then(|rank| self.list("the sizes", rank))?;
                TensorDesc::new(self.item()?, self.number("the fixed-point position")?, &dims).into()
            }
            _ => bail!(VX_FAILURE, "{kind:?} is not a kind of object"),
        })
    }

    /// The bytes of a scalar.
    fn value(&mut self, item: ItemType) -> Result<Vec<u8>> {
        let what = "the value";
        let number: i128 = match item.name() {
            VX_TYPE_FLOAT32 => Self::real::<f32>(self.word(what)?)?.to_bits().into(),
            VX_TYPE_FLOAT64 => Self::real::<f64>(self.word(what)?)?.to_bits().into(),
            VX_TYPE_ENUM => enumerator(self.word(what)?)?.into(),
            VX_TYPE_DF_IMAGE => self.format()?.code().into(),
            VX_TYPE_INT8 | VX_TYPE_CHAR => self.number::<i8>(what)?.into(),
            VX_TYPE_UINT8 => self.number::<u8>(what)?.into(),
            VX_TYPE_INT16 => self.number::<i16>(what)?.into(),
            // A half-precision number is given by its bits.
            VX_TYPE_UINT16 | VX_TYPE_FLOAT16 => self.number::<u16>(what)?.into(),
            VX_TYPE_INT32 | VX_TYPE_BOOL => self.number::<i32>(what)?.into(),
            VX_TYPE_UINT32 => self.number::<u32>(what)?.into(),
            VX_TYPE_INT64 => self.number::<i64>(what)?.into(),
            VX_TYPE_UINT64 | VX_TYPE_SIZE => self.number::<u64>(what)?.into(),
            _ => bail!(VX_FAILURE, "a scalar of {item:?} takes no value"),
        };
        Ok(number.to_le_bytes()[..item.size].into())
    }

    /// One number for each channel, or 0 for those that are left out.
    fn pixel(&mut self, format: Format) -> Result<vx_pixel_value_t> {
        let (mut pixel, channels) = (vx_pixel_value_t::default(), format.channels());
        let size = format.channel_bytes();
        for channel in bytemuck::bytes_of_mut(&mut pixel).chunks_mut(size).take(channels) {
            let number: i128 = if self.rest.is_some() { self.number("a value")? } else { 0 };
            let is_cut = size < 16 && !(-1 << (8 * size - 1)..1 << (8 * size)).contains(&number);
            ensure!(!is_cut, VX_FAILURE, "the value is {number}; it must fit in {size} bytes");
            channel.copy_from_slice(&number.to_le_bytes()[..size]);
        }
        Ok(pixel)
    }
}

/// Makes an object, and gives it with what follows its description after a colon. `find` looks up a name.
pub fn create<'a>(
    graph: &Graph,
    text: &'a str,
    find: &dyn Fn(&str) -> Result<Arc<Data>>,
) -> Result<(Argument, Option<&'a str>)> {
    let context = graph.header().context();
    let Some((kind, rest)) = text.split_once(':') else { bail!(VX_FAILURE, "there is no object {text:?}") };
    let (kind, scope) = kind.strip_suffix("-virtual").map_or((kind, None), |kind| (kind, Some(&graph.scope)));
    if let ("scalar", Some(characters)) = (kind, rest.strip_prefix("STRING,")) {
        let scalar = Data::create(context, ScalarDesc { item: ItemType::STRING }.into(), None)?;
        return scalar.set_string(characters.as_bytes()).map(|()| (scalar.into(), None));
    }
    let (own, params) = split(rest, ':');
    let mut fields = Fields { rest: Some(own), context };
    let made = make(graph, kind, scope.is_some(), &mut fields, find).and_then(|made| {
        fields.end()?;
        if let (Some(limits), Some(binding)) =
            (params.and_then(|params| params.strip_prefix("I,")), made.binding())
        {
            set_limits(binding.current(), Fields { rest: Some(limits), context })?;
        }
        Ok((made, params))
    });
    made.map_err(|error| error.within(format_args!("{text:?}")))
}

fn make(
    graph: &Graph,
    kind: &str,
    is_virtual: bool,
    fields: &mut Fields,
    find: &dyn Fn(&str) -> Result<Arc<Data>>,
) -> Result<Argument> {
    let (context, scope) = (graph.header().context(), is_virtual.then_some(&graph.scope));
    let master = |fields: &mut Fields, kind: vx_type_e| {
        let master = find(fields.word("the master")?)?;
        ensure!(
            master.header().kind == kind,
            VX_FAILURE,
            "the master is {}; it must be a {kind:?}",
            master.desc()
        );
        Ok(master)
    };
    let data = match kind {
        "image-uniform" => {
            let image = fields.image()?;
            Desc::Image(image).check_complete()?;
            Data::uniform_image(context, image, fields.pixel(image.format)?)?
        }
        "image-roi" => {
            let master = master(fields, VX_TYPE_IMAGE)?;
            let mut side = || fields.number("a side");
            master.region(Rect { start_x: side()?, start_y: side()?, end_x: side()?, end_y: side()? })?
        }
        "tensor-from-roi" => {
            let (master, rank) = (master(fields, VX_TYPE_TENSOR)?, fields.rank()?);
            let (start, end) = (fields.list("the start", rank)?, fields.list("the end", rank)?);
            master.block(&start.into_iter().zip(end).map(|(start, end)| start..end).collect::<Vec<_>>())?
        }
        // A scalar with a value needs no writer, so it is never virtual.
        "scalar" => match (fields.item()?, fields.rest) {
            (item, Some(_)) => Data::scalar(context, item, &fields.value(item)?)?,
            (item, None) => Data::create(context, ScalarDesc { item }.into(), scope)?,
        },
        "delay" | "objectarray" => {
            let (count, word) = (fields.number("the count")?, fields.word("the exemplar")?);
            let inner = word.strip_prefix('[').and_then(|word| word.strip_suffix(']'));
            let inner = inner.filter(|inner| !inner.starts_with("delay") && !inner.starts_with(kind));
            let inner = inner
                .ok_or_else(|| error!(VX_FAILURE, "{word:?} must be another kind of object, in brackets"))?;
            let (Argument::Data(exemplar), _) = create(graph, inner, find)? else {
                unreachable!("it is no delay")
            };
            if kind == "delay" {
                return Ok(Argument::Delay(Delay::new(
                    context,
                    exemplar.current().lookalikes(context, count, None)?,
                )));
            }
            Data::object_array(context, exemplar.current().lookalikes(context, count, scope)?, scope)?
        }
        _ => Data::create(context, fields.plain(kind)?, scope)?,
    };
    Ok(data.into())
}

/// The limits of a threshold, which follow its description as `:I,lower` or `:I,lower,upper`.
fn set_limits(data: &Data, mut fields: Fields) -> Result<()> {
    let Desc::Threshold(ThresholdDesc { kind, input, .. }) = data.desc() else { return Ok(()) };
    let mut values: Thresholds = data.read(bytemuck::pod_read_unaligned)?;
    let count = if kind == Some(VX_THRESHOLD_TYPE_RANGE) { 2 } else { 1 };
    for limit in [&mut values.lower, &mut values.upper].into_iter().take(count) {
        let number = fields.number("a limit")?;
        limit.S32 = number;
        ensure!(
            input.integer(*limit) == number,
            VX_FAILURE,
            "the limit is {number}; it must fit in {input:?}"
        );
    }
    fields.end().and_then(|()| data.write(|bytes| bytes.copy_from_slice(bytemuck::bytes_of(&values))))
}
