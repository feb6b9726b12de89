//! The keywords that every check takes.

use std::num::NonZeroUsize;

use petrel_sig::Policy;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::{Age, Text, Time};

pub(crate) struct Rules<'a> {
    pub(crate) name: Option<Text>,
    pub(crate) any_name: bool,
    pub(crate) allow_retired: bool,
    pub(crate) purpose: Option<&'a str>,
    pub(crate) min_counter: u64,
    pub(crate) threshold: usize,
    pub(crate) max_age: Option<Age>,
    pub(crate) at: Option<Time>,
}

impl Rules<'_> {
    pub(crate) fn policy(&self) -> PyResult<Policy<'_>> {
        let threshold = NonZeroUsize::new(self.threshold);
        let threshold =
            threshold.ok_or_else(|| PyValueError::new_err("a threshold must be at least 1"))?;
        let mut policy = Policy::new().threshold(threshold).min_counter(self.min_counter);
        policy = match (&self.name, self.any_name) {
            (Some(_), true) => {
                return Err(PyValueError::new_err("name and any_name exclude each other"));
            }
            (Some(name), false) => policy.name(&name[..]),
            (None, true) => policy.any_name(),
            (None, false) => policy,
        };
        policy = if self.allow_retired { policy.allow_retired() } else { policy };
        policy = self.purpose.map_or(policy, |purpose| policy.purpose(purpose));
        policy = self.max_age.as_ref().map_or(policy, |age| policy.max_age(age.0));
        Ok(self.at.as_ref().map_or(policy, |time| policy.at(time.0)))
    }
}
