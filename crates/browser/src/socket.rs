//! Carries a `Connection` over a WebSocket.

use std::{sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_tungstenite::tungstenite::{Message, protocol::WebSocketConfig};

use crate::connection::{Connection, Listener};

/// A full-page screenshot is one message.
const MESSAGE_LIMIT: usize = 256 << 20;

/// Fails with the cause, in words.
pub async fn connect(
    url: &str,
    timeout: Duration,
    connection: Arc<Connection>,
    mut outgoing: UnboundedReceiver<String>,
    listener: Arc<dyn Listener>,
) -> Result<(), String> {
    let config = WebSocketConfig::default().max_message_size(Some(MESSAGE_LIMIT)).max_frame_size(Some(MESSAGE_LIMIT));
    let connecting =
        tokio::time::timeout(timeout, tokio_tungstenite::connect_async_with_config(url, Some(config), true));
    let connected = connecting.await.map_err(|_| "it does not answer")?;
    let (mut writer, mut reader) = connected.map_err(|cause| cause.to_string())?.0.split();

    tokio::spawn(async move {
        while let Some(message) = outgoing.recv().await {
            if writer.send(Message::text(message)).await.is_err() {
                break;
            }
        }
        writer.close().await.ok();
    });
    tokio::spawn(async move {
        while let Some(Ok(message)) = reader.next().await {
            connection.receive(&message.into_data(), &*listener);
        }
        connection.lost(&*listener);
    });
    Ok(())
}
