//! The driver for WebKit, over WebDriver.

use clickcast_model::{Error, Result, settings::LaunchSettings};

use crate::driver::Backend;

pub async fn start(_: &LaunchSettings) -> Result<Box<dyn Backend>> {
    Err(Error::unsupported("this version cannot drive WebKit"))
}
