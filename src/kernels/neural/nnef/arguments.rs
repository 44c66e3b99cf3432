//! The arguments of one call, by the names of the operation's parameters.

use super::syntax::Term;
use crate::types::{Result, bail, either, ensure, error};

pub struct Arguments<'a>(Vec<(&'static str, Option<Term<'a>>)>);

/// A type that a term can be read as.
pub trait FromTerm<'a>: Sized {
    fn from_term(term: &Term<'a>) -> Option<Self>;
    fn description() -> String;
}

/// A tensor's name, or a number that stands for a tensor of rank 0.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand<'a> {
    Name(&'a str),
    Number(f32),
}

macro_rules! from_term {
    ($type:ty, $description:literal, $($pattern:pat => $value:expr),+) => {
        impl<'a> FromTerm<'a> for $type {
            fn from_term(term: &Term<'a>) -> Option<Self> {
                match term {
                    $($pattern => $value,)+
                    #[allow(unreachable_patterns, reason = "some types take any term")]
                    _ => None,
                }
            }

            fn description() -> String {
                $description.into()
            }
        }
    };
}

from_term!(i32, "an integer", Term::Integer(number) => Some(*number));
from_term!(usize, "an integer from 0", Term::Integer(number) => usize::try_from(*number).ok());
from_term!(f32, "a number", Term::Scalar(number) => Some(*number), Term::Integer(number) => Some(*number as f32));
from_term!(&'a str, "a string", Term::Text(text) => Some(*text));
from_term!([usize; 2], "a pair of integers from 0", pair => Vec::<usize>::from_term(pair)?.try_into().ok());
from_term!(Operand<'a>, "a tensor", Term::Name(name) => Some(Operand::Name(name)), other => f32::from_term(other).map(Operand::Number));

impl<'a, T: FromTerm<'a>> FromTerm<'a> for Vec<T> {
    fn from_term(term: &Term<'a>) -> Option<Self> {
        if let Term::List(items) = term { items.iter().map(T::from_term).collect() } else { None }
    }

    fn description() -> String {
        format!("an array, each item {}", T::description())
    }
}

impl<'a> Arguments<'a> {
    /// `params` has the parameters' names, between spaces.
    pub fn new(params: &'static str, given: Vec<(Option<&'a str>, Term<'a>)>) -> Result<Self> {
        let mut arguments: Vec<_> = params.split(' ').map(|name| (name, None)).collect();
        for (position, (name, term)) in given.into_iter().enumerate() {
            let index =
                name.map_or(Some(position), |name| arguments.iter().position(|(own, _)| *own == name));
            let Some((own, slot)) = index.and_then(|index| arguments.get_mut(index)) else {
                let name = name.map_or((position + 1).to_string(), str::to_owned);
                bail!(VX_ERROR_INVALID_FORMAT, "it has no parameter {name}; its parameters are: {params}");
            };
            ensure!(slot.replace(term).is_none(), VX_ERROR_INVALID_FORMAT, "{own} is given twice");
        }
        Ok(Self(arguments))
    }

    fn find<T: FromTerm<'a>>(&self, name: &str) -> Result<Option<T>> {
        let term = self.0.iter().find(|(own, _)| *own == name).and_then(|(_, term)| term.as_ref());
        let wrong = || error!(VX_ERROR_INVALID_TYPE, "{name} must be {}", T::description());
        term.map(|term| T::from_term(term).ok_or_else(wrong)).transpose()
    }

    pub fn get<T: FromTerm<'a>>(&self, name: &str) -> Result<T> {
        self.find(name)?.ok_or_else(|| error!(VX_ERROR_INVALID_FORMAT, "{name} is missing"))
    }

    pub fn or<T: FromTerm<'a>>(&self, name: &str, default: T) -> Result<T> {
        Ok(self.find(name)?.unwrap_or(default))
    }

    /// An array of `rank` items, which are all `default` if it is absent or empty.
    pub fn each<T: FromTerm<'a> + Clone>(&self, name: &str, rank: usize, default: T) -> Result<Vec<T>> {
        let items: Vec<T> = self.or(name, Vec::new())?;
        ensure!(
            [0, rank].contains(&items.len()),
            VX_ERROR_INVALID_VALUE,
            "{name} has {} items; it must have {rank}",
            items.len()
        );
        Ok(if items.is_empty() { vec![default; rank] } else { items })
    }

    /// One of the strings that are supported.
    pub fn choice(&self, name: &str, default: &'a str, supported: &[&str]) -> Result<&'a str> {
        let choice = self.or(name, default)?;
        ensure!(
            supported.contains(&choice),
            VX_ERROR_NOT_SUPPORTED,
            "{name} is {choice:?}; it must be {}",
            either(supported)
        );
        Ok(choice)
    }
}
