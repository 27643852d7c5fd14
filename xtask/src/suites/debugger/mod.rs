//! Debug data is well-formed, changes no code, and leads a debugger to the right lines and values.

mod form;
mod lines;
mod session;
mod stepping;
mod values;

use anyhow::Result;

use super::check::Check;
use crate::platform::Platform;

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let parts = [lines::checks, form::checks, values::checks, stepping::checks];
    Ok(parts.into_iter().flat_map(|part| part(platform)).collect())
}
