//! Takes the browser's connections: SOCKS on the outside, then HTTP with or without TLS.

use std::{net::SocketAddr, sync::Arc};

use fast_socks5::server::Socks5ServerProtocol;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_rustls::{TlsAcceptor, rustls::ServerConfig};

use super::Shared;
use crate::http::crypto_provider;

pub type Fault = Box<dyn std::error::Error + Send + Sync>;

const TLS_HANDSHAKE: u8 = 0x16;

/// The browser is told to accept any certificate. Servers' own are checked upstream.
pub fn tls_acceptor() -> Result<TlsAcceptor, Fault> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let config = ServerConfig::builder_with_provider(crypto_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth();
    Ok(Arc::new(config.with_single_cert(vec![made.cert.der().clone()], made.signing_key.into())?).into())
}

pub async fn accept_all(listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => drop(connections.spawn(serve(stream, peer, shared.clone()))),
            // Out of file descriptors, most likely.
            Err(_) => tokio::time::sleep(std::time::Duration::from_millis(50)).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, shared: Arc<Shared>) -> Result<(), Fault> {
    let own = stream.local_addr()?;
    if !tokio::task::spawn_blocking(move || is_our_user(peer.port(), own.port())).await? {
        return Ok(());
    }
    stream.set_nodelay(true)?;
    let (asking, _, target) = Socks5ServerProtocol::accept_no_auth(stream).await?.read_command().await?;
    let stream = asking.reply_success(own).await?;
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first == [TLS_HANDSHAKE] {
        speak_http(shared.tls.accept(stream).await?, format!("https://{target}"), shared).await
    } else {
        speak_http(stream, format!("http://{target}"), shared).await
    }
}

async fn speak_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    origin: String,
    shared: Arc<Shared>,
) -> Result<(), Fault> {
    let service = service_fn(|request| shared.clone().forward(origin.clone(), request));
    let mut server = http1::Builder::new();
    Ok(server.auto_date_header(false).serve_connection(TokioIo::new(stream), service).with_upgrades().await?)
}

/// Requests get the user's headers and proxy here, so nobody else on the machine may send any. A password would not
/// do, since the browser takes it only on its command line.
#[cfg(unix)]
fn is_our_user(peer_port: u16, own_port: u16) -> bool {
    use std::io::{BufRead, BufReader};

    let user = rustix::process::geteuid().as_raw();
    let owner = || {
        let sockets = BufReader::new(std::fs::File::open("/proc/net/tcp").ok()?);
        sockets.lines().map_while(Result::ok).find_map(|line| owner_of(&line, peer_port, own_port))
    };
    // The table can skip a row while it changes.
    (0..3).find_map(|_| owner()) == Some(user)
}

#[cfg(not(unix))]
fn is_our_user(_: u16, _: u16) -> bool {
    false
}

/// The user of a row of the socket table, if it is the open connection between these two ports of 127.0.0.1.
#[cfg(unix)]
fn owner_of(row: &str, from: u16, to: u16) -> Option<u32> {
    const ESTABLISHED: &str = "01";
    let address = |port| format!("{:08X}:{port:04X}", u32::from_ne_bytes([127, 0, 0, 1]));
    let [_, local, remote, state, _, _, _, user, ..] = row.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    (state == ESTABLISHED && local == address(from) && remote == address(to)).then(|| user.parse().ok())?
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn finds_the_user_of_the_connecting_end() {
        let row = "  3: 0100007F:A86F 0100007F:1F90 01 00000000:00000000 00:00000000 00000000  1001        0 51 1";
        assert_eq!(owner_of(row, 0xa86f, 8080), Some(1001));
        assert_eq!(owner_of(row, 8080, 0xa86f), None);
        assert_eq!(owner_of(&row.replace(" 01 ", " 06 "), 0xa86f, 8080), None);
    }
}
