//! Holds the HIP back end against AMD's real runtime, compiler and headers, none of which needs a GPU.
//! `make check-hip` sets this up.

use std::fmt::Write as _;
use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use openvx::gpu::complete;
use openvx::gpu::hip::api::*;
use openvx::gpu::hip::compile::PRELUDE;

/// Starting the compiler takes longer than most kernels do, so a few share each start.
const KERNELS_A_UNIT: usize = 32;

#[test]
fn the_kernels_compile_for_three_architectures() {
    let folder = std::env::var_os("KERNELS").expect("KERNELS names a folder that FERROVX_DUMP has filled");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "c"));
    let wrapped = sources.enumerate().map(|(index, path)| {
        let source = std::fs::read_to_string(&path).unwrap().replace(" run(", &format!(" run{index}("));
        format!("#line 1 {path:?}\nnamespace kernel{index} {{\n{source}\n}}\n")
    });
    let kernels: Vec<_> = wrapped.collect();
    assert!(kernels.len() > 100, "there are only {} kernels", kernels.len());

    let compiler = Compiler::open(Platform::Amd).unwrap();
    std::thread::scope(|scope| {
        for architecture in ["gfx90a", "gfx942", "gfx1100"] {
            let (compiler, kernels) = (&compiler, &kernels);
            scope.spawn(move || {
                for unit in kernels.chunks(KERNELS_A_UNIT) {
                    let source = complete(PRELUDE, true, &unit.concat());
                    let code = compiler.build(&source, &compiler.options(Some(architecture)));
                    assert!(code.unwrap_or_else(|error| panic!("{error}")).starts_with(b"\x7fELF"));
                }
            });
        }
    });
}

#[test]
fn a_failed_build_names_the_call_and_carries_its_log() {
    let compiler = Compiler::open(Platform::Amd).unwrap();
    let error =
        compiler.build("int a = undeclared;", &compiler.options(Some("gfx90a"))).unwrap_err().to_string();
    assert!(error.contains("hiprtcCompileProgram failed with HIPRTC_ERROR_COMPILATION"), "{error}");
    assert!(error.contains("undeclared"), "{error}");
}

#[test]
fn every_function_resolves_and_errors_have_names() {
    let error = Api::open(Platform::Amd).unwrap().check("hipMalloc", OUT_OF_MEMORY).unwrap_err();
    assert_eq!(error.to_string(), "hipMalloc failed with hipErrorOutOfMemory (2)");
}

#[test]
fn signatures_and_constants_match_the_headers() {
    // A parameter is known by its size and by how many pointers deep it is.
    let mut text = "#include <cstddef>
        #include <type_traits>
        #include <hip/hip_runtime_api.h>
        #include <hip/hiprtc.h>
        template <class T> constexpr int depth() {
            if constexpr (std::is_pointer_v<T>) return 1 + depth<std::remove_pointer_t<T>>(); else return 0;
        }
        template <int...> struct List;
        template <class R, class... A> List<sizeof(R), 100 * depth<A>() + sizeof(A)...> *shape(R (*)(A...));\n"
        .to_owned();
    for (name, parameters) in Api::signatures().into_iter().chain(Compiler::signatures()) {
        let shape =
            parameters.iter().map(|(kind, size)| format!(", {}", 100 * kind.matches('*').count() + size));
        let shape: String = shape.collect();
        writeln!(text, "static_assert(std::is_same_v<decltype(shape(&{name})), List<4{shape}> *>);").unwrap();
    }

    let api = Api::open(Platform::Amd).unwrap();
    let types = |side: usize| {
        let [old, new] = [50_000_000, 60_000_000].map(|version| api.memory_types(version)[side]);
        format!("(HIP_VERSION < 60000000 ? {old} : {new})")
    };
    let field = |name: &str, offset: usize| (format!("offsetof(hip_Memcpy2D, {name})"), offset.to_string());
    let facts = [
        ("hipErrorOutOfMemory".into(), OUT_OF_MEMORY.to_string()),
        ("hipStreamNonBlocking".into(), NON_BLOCKING.to_string()),
        ("hipHostMallocPortable".into(), PORTABLE.to_string()),
        ("hipStreamCaptureModeRelaxed".into(), RELAXED_CAPTURE.to_string()),
        ("hipDeviceAttributeMultiprocessorCount".into(), api.multiprocessor_count().to_string()),
        ("hipMemoryTypeHost".into(), types(0)),
        ("hipMemoryTypeDevice".into(), types(1)),
        ("sizeof(hip_Memcpy2D)".into(), size_of::<Rows>().to_string()),
        field("srcMemoryType", offset_of!(Rows, from.memory_type)),
        field("srcHost", offset_of!(Rows, from.host)),
        field("srcDevice", offset_of!(Rows, from.device)),
        field("srcPitch", offset_of!(Rows, from.pitch)),
        field("dstXInBytes", offset_of!(Rows, to)),
        field("dstPitch", offset_of!(Rows, to.pitch)),
        field("WidthInBytes", offset_of!(Rows, row_bytes)),
        field("Height", offset_of!(Rows, rows)),
    ];
    facts.iter().for_each(|(name, value)| writeln!(text, "static_assert({name} == {value});").unwrap());

    let flags = [
        "-std=c++17",
        "-fsyntax-only",
        "-D__HIP_PLATFORM_AMD__",
        "-D__HIP_DISABLE_CPP_FUNCTIONS__",
        "-w",
        "-xc++",
        "-",
    ];
    let mut compiler = Command::new("c++").args(flags).stdin(Stdio::piped()).spawn().unwrap();
    compiler.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success());
}
