//! `vxu` calls: a graph of one node, without the graph.
//!
//! A context keeps its most recent plans. A call that differs from an earlier one only in which objects it names
//! binds them to that plan.

use std::sync::Arc;

use parking_lot::Mutex;

use super::compile::{Survey, compile};
use super::kernel::Body;
use super::plan::Executable;
use super::{Argument, Catalog, Graph};
use crate::object::{Attachment, Context};
use crate::types::Result;
use crate::types::c::vx_enum;

const MAX_PLANS: usize = 32;
/// Plans other than the newest are dropped once their temporaries add up to this.
const MAX_BYTES: usize = 128 << 20;

/// Newest last.
#[derive(Default)]
struct Recent(Mutex<Vec<Executable>>);

impl Attachment for Recent {
    fn detach(&self, _: &Arc<Context>) {}
}

impl Recent {
    /// A plan for this call. It leaves the list while it runs, so that threads never share one.
    fn take(&self, mut survey: Survey) -> Result<Executable> {
        let mut plans = self.0.lock();
        for index in (0..plans.len()).rev() {
            match plans[index].adopt(survey) {
                None => return Ok(plans.remove(index)),
                Some(refused) => survey = refused,
            }
        }
        drop(plans);
        Executable::new(compile(&survey)?, survey.cast)
    }

    fn put_back(&self, mut executable: Executable) {
        executable.dismiss_cast();
        let mut plans = self.0.lock();
        while plans.len() >= MAX_PLANS || plans.iter().map(Executable::bytes).sum::<usize>() > MAX_BYTES {
            plans.remove(0);
        }
        plans.push(executable);
    }
}

pub fn run_immediate(
    context: &Arc<Context>,
    kernel: vx_enum,
    arguments: Vec<Option<Argument>>,
) -> Result<()> {
    let kernel = Catalog::of(context).by_id(context, kernel)?;
    let border = context.immediate.lock().border;
    let Body::Builtin(builtin) = kernel.body else {
        // A module has replaced the kernel, and its code expects a node.
        let graph = Graph::new(context);
        graph.add_node(kernel, arguments)?.set_border(border)?;
        return graph.run();
    };
    let recent = context.attachment(Recent::default);
    let mut executable = recent.take(Survey::of_call(context, builtin, border.try_into()?, arguments)?)?;
    let (result, _) = executable.run(None);
    recent.put_back(executable);
    result
}
