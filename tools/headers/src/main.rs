//! Writes the headers in `include` from the Rust source or, with `--check`, fails if it is stale. Run it from the root.
//!
//! Each header is its template, which holds what only the preprocessor can say, with cbindgen's
//! declarations in the place of the marker line.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cbindgen::{Builder, Config, ItemType};
use regex_lite::Regex;

const MARKER: &str = "@DECLARATIONS@\n";

struct Header {
    /// Its path in `include`.
    name: &'static str,
    /// Files of `src/types/c` whose public types and constants it declares.
    types: &'static [&'static str],
    /// The module of `src/abi` whose exported functions it declares.
    functions: Option<&'static str>,
}

const HEADERS: &[Header] = &[
    Header { name: "VX/vx.h", types: &[], functions: None },
    Header { name: "VX/vx_vendors.h", types: &["vendors"], functions: None },
    Header { name: "VX/vx_kernels.h", types: &["kernels"], functions: None },
    Header {
        name: "VX/vx_types.h",
        types: &[
            "constants",
            "primitives",
            "handles",
            "status",
            "data_types",
            "framework",
            "options",
            "attributes",
            "structs",
            "callbacks",
        ],
        functions: None,
    },
    Header { name: "VX/vx_khr_bidirectional_parameters.h", types: &[], functions: Some("khr/bidirectional") },
    Header { name: "VX/vx_import.h", types: &["import"], functions: Some("khr/import") },
    Header { name: "VX/vx_khr_ix.h", types: &[], functions: Some("khr/export") },
    Header { name: "VX/vx_khr_opencl_interop.h", types: &["opencl"], functions: Some("khr/opencl") },
    Header { name: "VX/vx_khr_pipelining.h", types: &["pipelining"], functions: Some("khr/pipelining") },
    Header { name: "VX/vx_khr_swap_move.h", types: &[], functions: Some("khr/swap_move") },
    Header { name: "VX/vx_khr_user_data_object.h", types: &["user_data"], functions: Some("khr/user_data") },
    Header { name: "VX/vx_api.h", types: &[], functions: Some("api") },
    Header { name: "VX/vx_nodes.h", types: &[], functions: Some("nodes") },
    Header { name: "VX/vxu.h", types: &[], functions: Some("vxu") },
    Header { name: "VX/vx_compatibility.h", types: &["compatibility"], functions: Some("compatibility") },
    Header { name: "VX/vx_khr_icd.h", types: &["icd"], functions: Some("khr/icd") },
    Header { name: "VX/vx_khr_import_kernel.h", types: &[], functions: Some("khr/import_kernel") },
    Header { name: "VX/vx_khr_nn.h", types: &["nn"], functions: Some("khr/nn") },
    Header { name: "mivisionx/vx_ext_amd.h", types: &["amd"], functions: Some("amd") },
];

/// Patterns and their replacements, in order, that turn cbindgen's spelling into that of OpenVX.
const REWRITES: &[(&str, &str)] = &[
    // A struct has a typedef, and its tag starts with an underscore. Tags show in mangled C++ names.
    (r"(?ms)^(struct|union) (vx_\w+) \{(.*?)^\};", "typedef $1 _$2 {$3} $2;"),
    (r"\b(?:struct|union) (vx_\w+)", "$1"),
    (r"struct _vx_hog_t ", "struct "),
    (r"struct _vx_event_t ", "struct _vx_event "),
    (r"(?m)^struct _vx_\w+;\n\n?", ""),
    (r"(?ms)^struct (Ago\w+) \{(.*?)^\};", "typedef struct {$2} $1;"),
    (r"\bstruct (Ago\w+)", "$1"),
    // AMD's header has this one, in an enum of its own.
    (r"(?m)^ +VX_COLOR_SPACE_BT2020 .*\n", ""),
    // C++ does not turn a number into an enum.
    (r"(?m)^(#define VX_COLOR_SPACE_DEFAULT) .*$", "$1 VX_COLOR_SPACE_BT709"),
    // cbindgen drops the types of constants.
    (r"(?m)^(#define \w+ \d+\.\d+)$", "${1}f"),
    (r"(?m)^(#define (?:\w+_MASK|VX_SCALE_UNITY|VX_TIMEOUT_WAIT_FOREVER) \d+)$", "${1}u"),
];

/// Runs cbindgen on `sources` and the modules that they declare.
fn bindings(config: Config, sources: &[PathBuf]) -> Result<String> {
    let builder = sources.iter().fold(Builder::new().with_config(config), Builder::with_src);
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
}

fn type_declarations(mut config: Config, files: &[&str]) -> Result<String> {
    let sources: Vec<PathBuf> = files.iter().map(|file| format!("src/types/c/{file}.rs").into()).collect();
    // cbindgen leaves out any type that no function mentions, unless it is asked for by name.
    let public_type = Regex::new(r"(?m)^pub (?:enum|struct|union|type) (\w+)")?;
    for source in &sources {
        let text = read(source)?;
        config.export.include.extend(public_type.captures_iter(&text).map(|found| found[1].to_owned()));
    }
    let mut text = bindings(config, &sources)?;
    for (pattern, replacement) in REWRITES {
        text = Regex::new(pattern)?.replace_all(&text, *replacement).into_owned();
    }
    Ok(text)
}

fn function_declarations(mut config: Config, module: Option<&str>) -> Result<String> {
    config.export.item_types = vec![ItemType::Functions];
    let roots =
        module.iter().flat_map(|module| ["/mod.rs", ".rs"].map(|end| format!("src/abi/{module}{end}")));
    bindings(config, roots.map(PathBuf::from).find(|root| root.exists()).as_slice())
}

fn generate(header: &Header, config: &Config) -> Result<String> {
    let parts = [
        type_declarations(config.clone(), header.types)?,
        function_declarations(config.clone(), header.functions)?,
    ];
    let declarations = format!("{}\n", parts.each_ref().map(|part| part.trim()).join("\n\n").trim());
    let name = header.name.rsplit('/').next().unwrap_or_default();
    let template = read(&Path::new("tools/headers/templates").join(format!("{name}.in")))?;
    Ok(format!(
        "// {name}: part of FerroVX's OpenVX 1.3.2 interface. Generated by `make headers`; do not edit.\n\
         // SPDX-License-Identifier: MIT\n\n{}",
        template.replace(MARKER, &declarations)
    ))
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn main() -> Result<()> {
    let check = match env::args().nth(1).as_deref() {
        None => false,
        Some("--check") => true,
        Some(_) => bail!("usage: headers [--check]"),
    };
    let config = Config::from_file("cbindgen.toml").map_err(|message| anyhow!(message))?;
    for header in HEADERS {
        let path = Path::new("include").join(header.name);
        let text = generate(header, &config).with_context(|| format!("cannot generate {}", header.name))?;
        if read(&path).is_ok_and(|current| current == text) {
            continue;
        }
        ensure!(!check, "{} is stale: run `make headers`", path.display());
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&path, text)?;
        println!("wrote {}", path.display());
    }
    Ok(())
}
