//! The functions that a description calls by name.

use crate::diagnostic::Result;
use crate::fields::Place;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Their numbers have 16 bits, and the engines number their own functions after these.
const MAX_FUNCTIONS: usize = 60_000;

/// Gives each name a number, in the order in which they are met.
#[derive(Default)]
pub(crate) struct Library<'a> {
    names: RefCell<Vec<&'a str>>,
    numbers: RefCell<FxHashMap<&'a str, u16>>,
}

impl<'a> Library<'a> {
    pub fn number(&self, name: &'a str, place: Place<'a>) -> Result<u16> {
        if let Some(&number) = self.numbers.borrow().get(name) {
            return Ok(number);
        }
        let mut names = self.names.borrow_mut();
        if names.len() == MAX_FUNCTIONS {
            return Err(place.fault(format!("a target calls at most {MAX_FUNCTIONS} functions")));
        }
        let number = names.len() as u16;
        names.push(name);
        self.numbers.borrow_mut().insert(name, number);
        Ok(number)
    }

    pub fn name(&self, number: u16) -> &'a str {
        self.names.borrow()[usize::from(number)]
    }

    /// All that have a number so far.
    pub fn names(&self) -> Vec<&'a str> {
        self.names.borrow().clone()
    }
}
