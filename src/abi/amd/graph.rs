//! The attributes of graphs and nodes.

use std::ffi::c_void;
use std::fmt::Write;
use std::sync::Arc;

use super::text;
use crate::abi::boundary::{self, *};
use crate::gpu::{Gpu, Language};
use crate::graph::{Graph, Node};
use crate::object::Reference;
use crate::types::c::*;
use crate::types::{Result, error};

pub(super) fn graph_of(node: &Node) -> Result<Arc<Graph>> {
    node.graph.upgrade().ok_or_else(|| error!(VX_ERROR_INVALID_GRAPH, "its graph has been released"))
}

/// # Safety
/// `pointer` and `size` are as the attribute needs them.
pub unsafe fn query(graph: &Graph, raw: vx_enum, pointer: *mut c_void, size: usize) -> Result<()> {
    // SAFETY: the caller's promise.
    let (out, options) = (unsafe { Outgoing::new(pointer, size) }, &graph.vendor.options);
    match attribute(raw)? {
        VX_GRAPH_ATTRIBUTE_AMD_AFFINITY => out.put(options.lock().affinity.info),
        VX_GRAPH_ATTRIBUTE_AMD_OPTIMIZER_FLAGS => out.put(options.lock().optimizer_flags),
        VX_GRAPH_ATTRIBUTE_AMD_CPU_NUM_THREADS => out.put(options.lock().threads),
        VX_GRAPH_ATTRIBUTE_AMD_OPENCL_COMMAND_QUEUE => out.put(
            graph
                .vendor
                .stream(graph.header().context(), Gpu::speaking(Language::OpenCl, None)?)?
                .native()?,
        ),
        VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_LAST
        | VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_AVG => out.put(AgoGraphPerfInternalInfo::default()),
        VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_PROFILE => {
            // SAFETY: the caller's promise.
            text::save(
                unsafe { boundary::text("the file name", pointer.cast()) }?.to_bytes(),
                &profile(graph),
            )
        }
        other @ (VX_GRAPH_ATTRIBUTE_AMD_IMPORT_FROM_TEXT | VX_GRAPH_ATTRIBUTE_AMD_EXPORT_TO_TEXT) => {
            Err(write_only(other))
        }
    }
}

pub fn set(graph: &Arc<Graph>, raw: vx_enum, value: &Incoming) -> Result<()> {
    let options = &graph.vendor.options;
    match attribute(raw)? {
        VX_GRAPH_ATTRIBUTE_AMD_AFFINITY => {
            options.lock().affinity = value.get::<AgoTargetAffinityInfo>()?.try_into()?
        }
        VX_GRAPH_ATTRIBUTE_AMD_OPTIMIZER_FLAGS => options.lock().optimizer_flags = value.get()?,
        VX_GRAPH_ATTRIBUTE_AMD_CPU_NUM_THREADS => options.lock().threads = value.get()?,
        // SAFETY: the contract of the entry point.
        VX_GRAPH_ATTRIBUTE_AMD_IMPORT_FROM_TEXT => unsafe { text::import(graph, &value.get()?) }?,
        // SAFETY: as above.
        VX_GRAPH_ATTRIBUTE_AMD_EXPORT_TO_TEXT => unsafe { text::export(graph, &value.get()?) }?,
        other => return Err(read_only(other)),
    }
    Ok(())
}

pub fn query_node(node: &Node, raw: vx_enum, out: Outgoing) -> Result<()> {
    let queue =
        |language| node.vendor.stream(node.header().context(), Gpu::speaking(language, None)?)?.native();
    match attribute(raw)? {
        VX_NODE_ATTRIBUTE_AMD_AFFINITY => out.put(node.affinity()),
        VX_NODE_ATTRIBUTE_AMD_CPU_NUM_THREADS => out.put(node.vendor.options.lock().threads),
        VX_NODE_ATTRIBUTE_AMD_OPENCL_COMMAND_QUEUE => out.put(queue(Language::OpenCl)?),
        VX_NODE_ATTRIBUTE_AMD_HIP_STREAM => out.put(queue(Language::Hip)?),
    }
}

pub fn set_node(node: &Node, raw: vx_enum, value: &Incoming) -> Result<()> {
    match attribute(raw)? {
        VX_NODE_ATTRIBUTE_AMD_AFFINITY => {
            value.get::<AgoTargetAffinityInfo>()?.try_into().map(|it| node.set_affinity(it))
        }
        other => Err(read_only(other)),
    }
}

/// The counters of the graph and of each node, in the columns that scripts for MIVisionX read.
fn profile(graph: &Graph) -> String {
    let of_node = |node: Arc<Node>| {
        let name = node.kernel.to_string();
        let name =
            if name.contains([',', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name };
        (node.outcome.lock().1, node.affinity().device_type == AGO_TARGET_AFFINITY_GPU, name)
    };
    let mut rows: Vec<_> = graph.nodes().into_iter().map(of_node).collect();
    rows.insert(0, (graph.performance(), rows.iter().any(|row| row.1), "GRAPH".into()));
    let mut table = String::from(" COUNT,tmp(ms),avg(ms),min(ms),max(ms),DEV,KERNEL\n");
    for (counters, is_on_gpu, name) in rows {
        let times = [counters.tmp, counters.avg, counters.min, counters.max];
        let times = times.map(|nanoseconds| format!("{:7.3}", nanoseconds as f64 / 1e6)).join(",");
        _ = writeln!(table, "{:6},{times},{},{name}", counters.num, if is_on_gpu { "GPU" } else { "CPU" });
    }
    table
}
