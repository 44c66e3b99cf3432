//! Names the shared library and builds its one C file.

const LOG_SHIM: &str = "src/abi/api/log_entry.c";

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libopenvx.so.1");
    // Worker threads may outlive a `dlclose`, so their code must stay mapped.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    println!("cargo::rerun-if-changed={LOG_SHIM}");
    println!("cargo::rerun-if-changed=include/VX/vx_types.h");
    cc::Build::new().file(LOG_SHIM).include("include").compile("log_entry");
}
