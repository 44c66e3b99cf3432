//! FerroVX: a graph compiler behind the OpenVX C interface.
//!
//! The modules are layers. In the order `abi`, `graph`, `object`, `kernels`, `cpu` and `gpu`, `stage`, `types`, each
//! imports only those after it. `docs/architecture.md` tells how they fit together.

pub mod abi;
pub mod cpu;
pub mod gpu;
pub mod graph;
pub mod kernels;
pub mod object;
pub mod stage;
pub mod types;
