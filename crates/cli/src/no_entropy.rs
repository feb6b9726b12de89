//! The standard library panics if the system cannot seed a hash map, which JSON and progress bars
//! use. This makes that the error that any other want of randomness is.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use petrel_sig::SchemeError;

use crate::failure::{Code, Failure, Outcome};

pub(crate) const NEXT_STEP: &str = "check the system's random device";

fn is_the_cause(panic: &(dyn Any + Send)) -> bool {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied());
    text.is_some_and(|text| text.starts_with("failed to generate random data"))
}

pub(crate) fn as_failure(command: impl FnOnce() -> Outcome) -> Outcome {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !is_the_cause(panic.payload()) {
            report(panic);
        }
    }));
    match panic::catch_unwind(AssertUnwindSafe(command)) {
        Ok(outcome) => outcome,
        Err(panic) if is_the_cause(&*panic) => {
            Err(Failure::new(Code::KeyUnusable, SchemeError::RandomSource, NEXT_STEP))
        }
        Err(panic) => panic::resume_unwind(panic),
    }
}
