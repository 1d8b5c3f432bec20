//! A proxy that drops every connection. It stops what interception cannot see, such as sockets and service workers.

use clickcast_model::{Error, Result};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

pub struct DeadProxy {
    pub url: String,
    _accepting: AbortOnDropHandle<()>,
}

impl DeadProxy {
    /// It holds its port, so that no other program can come to answer there.
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.map_err(Error::internal)?;
        let url = format!("http://{}", listener.local_addr().map_err(Error::internal)?);
        let accepting = tokio::spawn(async move {
            loop {
                if listener.accept().await.is_err() {
                    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
                }
            }
        });
        Ok(Self { url, _accepting: AbortOnDropHandle::new(accepting) })
    }
}
