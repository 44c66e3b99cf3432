//! Graphs, their nodes and kernels, and the compiler that turns them into plans.

use std::sync::Arc;

use crate::object::{Header, Reference, Scope};

pub struct Graph {
    header: Header,
    pub scope: Arc<Scope>,
}

impl Reference for Graph {
    fn header(&self) -> &Header {
        &self.header
    }
}
