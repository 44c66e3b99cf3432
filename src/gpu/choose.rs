//! Which device the process uses.

use std::sync::OnceLock;

use super::{Candidate, Device, Gpu, Handle, Language};
use crate::types::diagnostics::{Verbosity, report, setting};
use crate::types::{Result, ensure, error};

/// Each lists its devices, or says why it has none.
const BACK_ENDS: &[fn() -> Result<Vec<Candidate>>] = &[
    #[cfg(feature = "hip")]
    super::hip::amd_candidates,
    #[cfg(feature = "hip")]
    super::hip::nvidia_candidates,
    #[cfg(feature = "opencl")]
    super::opencl::candidates,
];

static CHOSEN: OnceLock<Result<Gpu>> = OnceLock::new();

impl Gpu {
    /// Whether [`Gpu::get`] has been tried in vain.
    pub fn is_known_absent() -> bool {
        CHOSEN.get().is_some_and(Result::is_err)
    }

    /// The device, if the process has opened one.
    pub fn present() -> Option<&'static Self> {
        CHOSEN.get()?.as_ref().ok()
    }

    /// The device that the environment names, or else the best GPU. The first call opens it, which takes a while.
    pub fn get() -> Result<&'static Self> {
        CHOSEN.get_or_init(|| announce(open(|_| true))).as_ref().map_err(Clone::clone)
    }

    /// As [`Gpu::get`], for a caller that needs one back end, and perhaps the HIP device of one number.
    pub fn speaking(language: Language, number: Option<usize>) -> Result<&'static Self> {
        let serves = |(own, index): (Language, usize)| own == language && number.is_none_or(|it| it == index);
        Self::claim(language, number, || open(|candidate| serves(candidate.origin)))
    }

    /// As [`Gpu::get`], for the device of an OpenCL context of the application's.
    ///
    /// # Safety
    /// `context` is a live `cl_context`.
    pub unsafe fn in_context(context: Handle) -> Result<&'static Self> {
        Self::claim(Language::OpenCl, Some(context.0), || {
            #[cfg(feature = "opencl")]
            // SAFETY: the caller's promise.
            return unsafe { super::opencl::adopt(context) };
            #[cfg(not(feature = "opencl"))]
            Err(error!(VX_ERROR_NOT_SUPPORTED, "the library was built without OpenCL"))
        })
    }

    /// Opens a device unless the process has one, which must then be that one. A failure leaves the choice open.
    fn claim(
        language: Language,
        native: Option<usize>,
        open: impl FnOnce() -> Result<Box<dyn Device>>,
    ) -> Result<&'static Self> {
        if CHOSEN.get().is_none() {
            _ = CHOSEN.set(Ok(announce(open())?));
        }
        let gpu = Self::get()?;
        gpu.check_speaks(language)?;
        let is_same = native.is_none_or(|native| native == gpu.interop().native());
        ensure!(is_same, VX_FAILURE, "the process has already opened its one device, {:?}", gpu.info().name);
        Ok(gpu)
    }
}

fn announce(opened: Result<Box<dyn Device>>) -> Result<Gpu> {
    let gpu = Gpu::new(opened.inspect_err(|error| report(Verbosity::Info, error))?);
    report(Verbosity::Info, format_args!("the GPU is {}", gpu.info().name));
    Ok(gpu)
}

fn open(serves: impl Fn(&Candidate) -> bool) -> Result<Box<dyn Device>> {
    let (mut candidates, mut remarks) = (Vec::new(), Vec::new());
    for list in BACK_ENDS {
        match list() {
            Ok(found) => candidates.extend(found),
            Err(error) => remarks.push(error.to_string()),
        }
    }
    let wish = std::env::var("FERROVX_DEVICE").ok().filter(|wish| !wish.trim().is_empty());
    let platform = setting("AGO_OPENCL_PLATFORM", "a number", |text| text.parse::<usize>().ok());
    if let Some(index) = pick(&candidates, wish.as_deref().map(str::trim), platform, serves) {
        return (candidates.swap_remove(index).open)();
    }
    remarks.extend(
        candidates.iter().enumerate().map(|(index, found)| format!("device {index} is {:?}", found.name)),
    );
    remarks.extend(BACK_ENDS.is_empty().then(|| "the library was built without a GPU back end".into()));
    let remarks = remarks.join("; ");
    Err(match (wish, platform) {
        (Some(wish), _) => {
            error!(VX_ERROR_NOT_SUPPORTED, "no device matches FERROVX_DEVICE={wish:?}: {remarks}")
        }
        (_, Some(index)) => {
            error!(VX_ERROR_NOT_SUPPORTED, "no device matches AGO_OPENCL_PLATFORM={index}: {remarks}")
        }
        _ => error!(VX_ERROR_NOT_SUPPORTED, "there is no GPU: {remarks}"),
    })
}

fn pick(
    candidates: &[Candidate],
    wish: Option<&str>,
    platform: Option<usize>,
    serves: impl Fn(&Candidate) -> bool,
) -> Option<usize> {
    let is_wanted = |&(index, found): &(usize, &Candidate)| match (wish, platform) {
        (Some(wish), _) => match wish.parse::<usize>() {
            // A larger number may be part of a name.
            Ok(number @ ..100) => number == index,
            _ => found.name.to_lowercase().contains(&wish.to_lowercase()),
        },
        (None, Some(platform)) => found.origin == (Language::OpenCl, platform),
        (None, None) => found.is_gpu,
    };
    let wanted = candidates.iter().enumerate().filter(is_wanted).filter(|(_, found)| serves(found));
    wanted.min_by_key(|(_, found)| (!found.is_gpu, !found.is_amd)).map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_is_chosen_by_type_and_anything_by_name_index_or_platform() {
        let candidate = |name: &str, is_gpu, is_amd| Candidate {
            name: name.into(),
            is_gpu,
            is_amd,
            origin: (Language::OpenCl, usize::from(is_gpu)),
            open: Box::new(|| unreachable!()),
        };
        let all = [
            candidate("PoCL", false, false),
            candidate("RTX 4090", true, false),
            candidate("gfx90a", true, true),
        ];
        assert_eq!(
            [3, 2, 1].map(|count| pick(&all[..count], None, None, |_| true)),
            [Some(2), Some(1), None]
        );
        let wishes = ["0", "9", "pocl", "4090", "Intel"];
        assert_eq!(
            wishes.map(|wish| pick(&all, Some(wish), Some(1), |_| true)),
            [Some(0), None, Some(0), Some(1), None]
        );
        assert_eq!(
            [0, 1, 2].map(|platform| pick(&all, None, Some(platform), |_| true)),
            [Some(0), Some(2), None]
        );
        assert_eq!(pick(&all, None, None, |found| !found.is_amd), Some(1));
    }
}
