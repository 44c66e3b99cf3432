//! Names the shared library and builds its two files of C and C++.

const LOG_SHIM: &str = "src/abi/api/log_entry.c";
const CODEGEN_SHIM: &str = "src/graph/vendor/codegen.cpp";

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libopenvx.so.1");
    // Worker threads may outlive a `dlclose`, so their code must stay mapped.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    println!("cargo::rerun-if-changed={LOG_SHIM}");
    println!("cargo::rerun-if-changed=include/VX/vx_types.h");
    cc::Build::new().file(LOG_SHIM).include("include").compile("log_entry");
    println!("cargo::rerun-if-changed={CODEGEN_SHIM}");
    cc::Build::new().cpp(true).file(CODEGEN_SHIM).include("include").compile("codegen");
}
