//! The driver for Firefox, over WebDriver BiDi.

use clickcast_model::{Error, Result, settings::LaunchSettings};

use crate::driver::Backend;

pub async fn start(_: &LaunchSettings, _scale: f64) -> Result<Box<dyn Backend>> {
    Err(Error::unsupported("this version cannot drive Firefox"))
}
