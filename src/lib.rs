//! FerroVX: a graph compiler behind the OpenVX C interface.

pub mod types;
