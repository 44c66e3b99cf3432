//! The functions of HIP's two platforms. AMD's runtime and NVIDIA's driver give them the same signatures.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use hip_runtime_sys::*;
use libloading::Library;

use crate::types::c::*;
use crate::types::{Error, Result, error};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Platform {
    Amd,
    Nvidia,
}

impl Platform {
    fn choose<T>(self, amd: T, nvidia: T) -> T {
        if self == Self::Amd { amd } else { nvidia }
    }

    /// Opens the first of these libraries that is there, by the loader's search and then in the toolkit's folder. It
    /// is never closed: AMD's compiler ends the process when it is loaded for a second time.
    fn library(self, names: &[&str]) -> Result<&'static Library> {
        let (variable, usual, folder) =
            self.choose(("ROCM_PATH", "/opt/rocm", "lib"), ("CUDA_PATH", "/usr/local/cuda", "lib64"));
        let folder =
            std::path::PathBuf::from(std::env::var_os(variable).unwrap_or(usual.into())).join(folder);
        let mut causes = Vec::new();
        for path in names.iter().map(Into::into).chain(names.iter().map(|name| folder.join(name))) {
            // SAFETY: these are the vendor's libraries, which may be loaded at any time.
            match unsafe { Library::new::<std::path::PathBuf>(path) } {
                Ok(library) => return Ok(Box::leak(Box::new(library))),
                Err(cause) => causes.push(cause),
            }
        }
        Err(error!(VX_ERROR_NOT_SUPPORTED, "HIP for {self:?} cannot be loaded: {}", causes[0]))
    }
}

/// A function with the name that the platform gives it.
#[derive(Clone, Copy)]
pub struct Named<F> {
    pub name: &'static str,
    pub function: F,
}

/// Statuses are taken as plain integers, since the closed enums of `hip_runtime_sys` lack the newer ones.
macro_rules! table {
    ($(#[$doc:meta])* $table:ident in $amd:expr, $nvidia:expr; $($field:ident: $hip:ident | $cuda:ident ($($type:ty),*),)+) => {
        $(#[$doc])*
        pub struct $table {
            pub platform: Platform,
            $(pub $field: Named<unsafe extern "C" fn($($type),*) -> c_int>,)+
            library: &'static Library,
        }

        impl $table {
            /// The names of AMD's functions, each with the types and sizes of its parameters.
            pub fn signatures() -> Vec<(&'static str, Vec<(&'static str, usize)>)> {
                vec![$((stringify!($hip), vec![$((std::any::type_name::<$type>(), size_of::<$type>())),*]),)+]
            }

            pub fn open(platform: Platform) -> Result<Self> {
                let library = platform.library(platform.choose(&$amd[..], &$nvidia[..]))?;
                Ok(Self {
                    platform,
                    $($field: {
                        let name = platform.choose(stringify!($hip), stringify!($cuda));
                        // SAFETY: `make check-hip` holds these types against the headers.
                        let found = unsafe { library.get(name.as_bytes()) };
                        Named { name, function: *found.map_err(|cause| error!(VX_ERROR_NOT_SUPPORTED, "{cause}"))? }
                    },)+
                    library,
                })
            }
        }
    };
}

table! {
    /// The runtime, or the driver.
    Api in ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"], ["libcuda.so.1"];
    init: hipInit | cuInit (c_uint),
    version: hipRuntimeGetVersion | cuDriverGetVersion (*mut c_int),
    device_count: hipGetDeviceCount | cuDeviceGetCount (*mut c_int),
    device: hipDeviceGet | cuDeviceGet (*mut hipDevice_t, c_int),
    device_name: hipDeviceGetName | cuDeviceGetName (*mut c_char, c_int, hipDevice_t),
    capability: hipDeviceComputeCapability | cuDeviceComputeCapability (*mut c_int, *mut c_int, hipDevice_t),
    attribute: hipDeviceGetAttribute | cuDeviceGetAttribute (*mut c_int, c_uint, c_int),
    retain_context: hipDevicePrimaryCtxRetain | cuDevicePrimaryCtxRetain (*mut hipCtx_t, hipDevice_t),
    get_context: hipCtxGetCurrent | cuCtxGetCurrent (*mut hipCtx_t),
    set_context: hipCtxSetCurrent | cuCtxSetCurrent (hipCtx_t),
    allocate: hipMalloc | cuMemAlloc_v2 (*mut *mut c_void, usize),
    free: hipFree | cuMemFree_v2 (*mut c_void),
    allocate_host: hipHostMalloc | cuMemHostAlloc (*mut *mut c_void, usize, c_uint),
    free_host: hipHostFree | cuMemFreeHost (*mut c_void),
    upload: hipMemcpyHtoDAsync | cuMemcpyHtoDAsync_v2 (*mut c_void, *mut c_void, usize, hipStream_t),
    download: hipMemcpyDtoHAsync | cuMemcpyDtoHAsync_v2 (*mut c_void, *mut c_void, usize, hipStream_t),
    copy_rows: hipMemcpyParam2DAsync | cuMemcpy2DAsync_v2 (*const Rows, hipStream_t),
    create_stream: hipStreamCreateWithFlags | cuStreamCreate (*mut hipStream_t, c_uint),
    destroy_stream: hipStreamDestroy | cuStreamDestroy_v2 (hipStream_t),
    synchronize: hipStreamSynchronize | cuStreamSynchronize (hipStream_t),
    load_module: hipModuleLoadData | cuModuleLoadData (*mut hipModule_t, *const c_void),
    unload_module: hipModuleUnload | cuModuleUnload (hipModule_t),
    function: hipModuleGetFunction | cuModuleGetFunction (*mut hipFunction_t, hipModule_t, *const c_char),
    launch: hipModuleLaunchKernel | cuLaunchKernel (hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint,
        c_uint, hipStream_t, *mut *mut c_void, *mut *mut c_void),
    create_event: hipEventCreateWithFlags | cuEventCreate (*mut hipEvent_t, c_uint),
    destroy_event: hipEventDestroy | cuEventDestroy_v2 (hipEvent_t),
    record: hipEventRecord | cuEventRecord (hipEvent_t, hipStream_t),
    elapsed: hipEventElapsedTime | cuEventElapsedTime (*mut f32, hipEvent_t, hipEvent_t),
    begin_capture: hipStreamBeginCapture | cuStreamBeginCapture_v2 (hipStream_t, c_uint),
    end_capture: hipStreamEndCapture | cuStreamEndCapture (hipStream_t, *mut hipGraph_t),
    instantiate: hipGraphInstantiateWithFlags | cuGraphInstantiateWithFlags (*mut hipGraphExec_t, hipGraph_t, u64),
    destroy_graph: hipGraphDestroy | cuGraphDestroy (hipGraph_t),
    replay: hipGraphLaunch | cuGraphLaunch (hipGraphExec_t, hipStream_t),
    destroy_replay: hipGraphExecDestroy | cuGraphExecDestroy (hipGraphExec_t),
}

pub type Unit = *mut c_void;

table! {
    /// The run-time compiler. Before ROCm 5.3 it was part of the runtime.
    Compiler in ["libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libamdhip64.so.5"],
        ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"];
    version: hiprtcVersion | nvrtcVersion (*mut c_int, *mut c_int),
    create: hiprtcCreateProgram | nvrtcCreateProgram (*mut Unit, *const c_char, *const c_char, c_int,
        *const *const c_char, *const *const c_char),
    destroy: hiprtcDestroyProgram | nvrtcDestroyProgram (*mut Unit),
    compile: hiprtcCompileProgram | nvrtcCompileProgram (Unit, c_int, *const *const c_char),
    log_size: hiprtcGetProgramLogSize | nvrtcGetProgramLogSize (Unit, *mut usize),
    log: hiprtcGetProgramLog | nvrtcGetProgramLog (Unit, *mut c_char),
    code_size: hiprtcGetCodeSize | nvrtcGetCUBINSize (Unit, *mut usize),
    code: hiprtcGetCode | nvrtcGetCUBIN (Unit, *mut c_char),
}

/// `hip_Memcpy2D` and `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Rows {
    pub from: End,
    pub to: End,
    pub row_bytes: usize,
    pub rows: usize,
}

#[repr(C)]
#[derive(Default)]
pub struct End {
    pub x: usize,
    pub y: usize,
    pub memory_type: c_uint,
    pub host: usize,
    pub device: usize,
    pub array: usize,
    pub pitch: usize,
}

pub const OUT_OF_MEMORY: c_int = hipError_t::hipErrorOutOfMemory as c_int;
pub const NON_BLOCKING: c_uint = hipStreamNonBlocking;
pub const PORTABLE: c_uint = hipHostMallocPortable;
/// Other threads of the application may do what they like during a capture.
pub const RELAXED_CAPTURE: c_uint = hipStreamCaptureMode::hipStreamCaptureModeRelaxed as c_uint;

impl Api {
    pub fn multiprocessor_count(&self) -> c_uint {
        self.platform.choose(hipDeviceAttribute_t::hipDeviceAttributeMultiprocessorCount as c_uint, 16)
    }

    /// The memory types of the host and of the device, which ROCm 6 renumbered to match CUDA's.
    pub fn memory_types(&self, version: c_int) -> [c_uint; 2] {
        if self.platform == Platform::Amd && version < 60_000_000 { [0, 1] } else { [1, 2] }
    }

    pub fn check(&self, function: &str, code: c_int) -> Result<()> {
        let status = match code {
            0 => return Ok(()),
            OUT_OF_MEMORY => VX_ERROR_NO_MEMORY,
            _ => VX_FAILURE,
        };
        let name = match self.platform {
            Platform::Amd => returned_name(self.library, "hipGetErrorName", code),
            Platform::Nvidia => {
                let mut name = std::ptr::null();
                // SAFETY: this is the function's type.
                unsafe {
                    let ask = self
                        .library
                        .get::<unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int>(b"cuGetErrorName");
                    ask.map(|ask| ask(code, &mut name)).ok();
                }
                name
            }
        };
        Err(failure(status, function, name, code))
    }
}

impl Compiler {
    pub fn check(&self, function: &str, code: c_int) -> Result<()> {
        if code == 0 {
            return Ok(());
        }
        let name = returned_name(
            self.library,
            self.platform.choose("hiprtcGetErrorString", "nvrtcGetErrorString"),
            code,
        );
        Err(failure(VX_FAILURE, function, name, code))
    }
}

fn returned_name(library: &Library, function: &str, code: c_int) -> *const c_char {
    // SAFETY: this is the type of the functions that are named here.
    unsafe {
        library
            .get::<unsafe extern "C" fn(c_int) -> *const c_char>(function.as_bytes())
            .map_or(std::ptr::null(), |ask| ask(code))
    }
}

fn failure(status: vx_status_e, function: &str, name: *const c_char, code: c_int) -> Error {
    // SAFETY: the names of errors are static strings.
    let name = if name.is_null() { c"an unknown error" } else { unsafe { CStr::from_ptr(name) } };
    Error::new(status.raw(), format_args!("{function} failed with {} ({code})", name.to_string_lossy()))
}

/// Calls a function of a table. The caller answers for the arguments.
macro_rules! call {
    ($table:expr, $field:ident($($argument:expr),*)) => {
        $table.check($table.$field.name, ($table.$field.function)($($argument),*))
    };
}

/// As [`call`], for a function that puts its result in its first argument.
macro_rules! fetch {
    ($table:expr, $field:ident($($argument:expr),*)) => {{
        let mut result = Default::default();
        $crate::gpu::hip::api::call!($table, $field(&mut result $(, $argument)*)).map(|()| result)
    }};
}

pub(super) use {call, fetch};
