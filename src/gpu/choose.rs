//! Which device the process uses.

use std::sync::OnceLock;

use super::{Candidate, Gpu};
use crate::types::diagnostics::{Verbosity, report};
use crate::types::{Result, error};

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

    /// The device that `FERROVX_DEVICE` names, or else the best GPU. The first call opens it, which takes a while.
    pub fn get() -> Result<&'static Self> {
        let open = || {
            let gpu = open().inspect_err(|error| report(Verbosity::Info, error))?;
            report(Verbosity::Info, format_args!("the GPU is {}", gpu.info().name));
            Ok(gpu)
        };
        CHOSEN.get_or_init(open).as_ref().map_err(Clone::clone)
    }
}

fn open() -> Result<Gpu> {
    let (mut candidates, mut remarks) = (Vec::new(), Vec::new());
    for list in BACK_ENDS {
        match list() {
            Ok(found) => candidates.extend(found),
            Err(error) => remarks.push(error.to_string()),
        }
    }
    let wish = std::env::var("FERROVX_DEVICE").ok().filter(|wish| !wish.trim().is_empty());
    if let Some(index) = pick(&candidates, wish.as_deref().map(str::trim)) {
        return (candidates.swap_remove(index).open)().map(Gpu::new);
    }
    remarks.extend(
        candidates.iter().enumerate().map(|(index, found)| format!("device {index} is {:?}", found.name)),
    );
    remarks.extend(BACK_ENDS.is_empty().then(|| "the library was built without a GPU back end".into()));
    let remarks = remarks.join("; ");
    Err(match wish {
        Some(wish) => error!(VX_ERROR_NOT_SUPPORTED, "no device matches FERROVX_DEVICE={wish:?}: {remarks}"),
        None => error!(VX_ERROR_NOT_SUPPORTED, "there is no GPU: {remarks}"),
    })
}

fn pick(candidates: &[Candidate], wish: Option<&str>) -> Option<usize> {
    let Some(wish) = wish else {
        let gpus = candidates.iter().enumerate().filter(|(_, candidate)| candidate.is_gpu);
        return gpus.min_by_key(|(_, candidate)| !candidate.is_amd).map(|(index, _)| index);
    };
    match wish.parse::<usize>() {
        Ok(index) if index < candidates.len() => Some(index),
        // A larger number may be part of a name.
        Ok(..100) => None,
        _ => candidates.iter().position(|found| found.name.to_lowercase().contains(&wish.to_lowercase())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_is_chosen_by_type_and_anything_by_name_or_index() {
        let candidate = |name: &str, is_gpu, is_amd| Candidate {
            name: name.into(),
            is_gpu,
            is_amd,
            open: Box::new(|| unreachable!()),
        };
        let all = [
            candidate("PoCL", false, false),
            candidate("RTX 4090", true, false),
            candidate("gfx90a", true, true),
        ];
        assert_eq!([3, 2, 1].map(|count| pick(&all[..count], None)), [Some(2), Some(1), None]);
        let wishes = ["0", "9", "pocl", "4090", "Intel"];
        assert_eq!(wishes.map(|wish| pick(&all, Some(wish))), [Some(0), None, Some(0), Some(1), None]);
    }
}
