//! What a parameter of a node is set to.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::object::{Data, Delay, Reference, downcast};
use crate::stage::{Desc, Param};
use crate::types::c::*;
use crate::types::{ItemType, Result, bail, ensure};

/// A data object, or a place in a delay whose object changes as the delay ages.
#[derive(Clone)]
pub enum Binding {
    Fixed(Arc<Data>),
    /// `path` leads from the delay's slot through pyramids and object arrays.
    Delayed {
        delay: Arc<Delay>,
        age: usize,
        path: SmallVec<[usize; 2]>,
    },
}

impl Binding {
    pub fn new(data: Arc<Data>) -> Self {
        let Some((container, index)) = owner(&data) else { return Self::Fixed(data) };
        if let Some(delay) = downcast::<Delay>(container.clone()) {
            return Self::Delayed { age: delay.age_of(index), delay, path: SmallVec::new() };
        }
        downcast(container).map_or(Self::Fixed(data), |container| Self::new(container).item(index))
    }

    pub fn current(&self) -> &Arc<Data> {
        self.after(0)
    }

    /// The object that will be here once the delay, if there is one, has aged this many more times.
    pub fn after(&self, agings: usize) -> &Arc<Data> {
        match self {
            Self::Fixed(data) => data,
            Self::Delayed { delay, age, path } => {
                let slot = delay.slot(age + delay.slots() - agings % delay.slots());
                path.iter().fold(slot, |data, &index| &data.items()[index])
            }
        }
    }

    /// An item of a pyramid or an object array.
    pub fn item(&self, index: usize) -> Self {
        let mut item = self.clone();
        match &mut item {
            Self::Fixed(data) => *data = data.items()[index].clone(),
            Self::Delayed { path, .. } => path.push(index),
        }
        item
    }

    /// The pyramid or object array that this is the first item of.
    pub fn first_of(&self) -> Option<Self> {
        let (container, _) = owner(self.current()).filter(|&(_, index)| index == 0)?;
        downcast(container).map(Self::new)
    }
}

fn owner(data: &Data) -> Option<(Arc<dyn Reference>, usize)> {
    let owner = data.owner.get()?;
    Some((owner.container.upgrade()?, owner.index))
}

#[derive(Clone)]
pub enum Argument {
    Data(Binding),
    /// Only a user kernel can take a delay itself.
    Delay(Arc<Delay>),
}

impl From<Arc<Data>> for Argument {
    fn from(data: Arc<Data>) -> Self {
        Self::Data(Binding::new(data))
    }
}

impl Argument {
    pub fn new(object: Arc<dyn Reference>) -> Result<Self> {
        let data = downcast::<Data>(object.clone()).map(Self::from);
        match data.or_else(|| downcast(object.clone()).map(Self::Delay)) {
            Some(argument) => Ok(argument),
            None => bail!(VX_ERROR_INVALID_TYPE, "it is a {}; it must be a data object", object.header()),
        }
    }

    pub fn binding(&self) -> Option<&Binding> {
        if let Self::Data(binding) = self { Some(binding) } else { None }
    }

    pub fn object(&self) -> &dyn Reference {
        match self {
            Self::Data(binding) => &**binding.current(),
            Self::Delay(delay) => &**delay,
        }
    }

    pub fn desc(&self) -> Option<Desc> {
        Some(self.binding()?.current().desc())
    }

    /// Passes if the parameter takes this kind of object.
    pub fn check_fits(&self, param: &Param) -> Result<()> {
        let header = self.object().header();
        let item = |desc| if let Desc::Scalar(scalar) = desc { Some(scalar.item.id) } else { None };
        let fits = [VX_TYPE_REFERENCE.raw(), header.kind.raw()].contains(&param.kind)
            || self.desc().and_then(item) == Some(param.kind);
        let expected = ItemType { id: param.kind, size: 1 };
        match vx_type_e::from_raw(param.kind) {
            Some(kind) => ensure!(fits, VX_ERROR_INVALID_TYPE, "it is of type {header}; it must be {kind:?}"),
            None => ensure!(
                fits,
                VX_ERROR_INVALID_TYPE,
                "it is of type {header}; it must be a scalar of {expected:?}"
            ),
        }
        Ok(())
    }
}

/// The handles that code of the application gets for these arguments.
pub fn handles(arguments: &[Option<Argument>]) -> SmallVec<[vx_reference; 16]> {
    let handle = |argument: &Argument| argument.object().header().handle.as_ptr();
    arguments.iter().map(|argument| argument.as_ref().map_or(std::ptr::null_mut(), handle)).collect()
}
