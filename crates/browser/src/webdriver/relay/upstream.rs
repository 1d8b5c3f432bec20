//! The relay's HTTP clients for reaching servers.

use std::{
    error::Error as _,
    io::ErrorKind,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::OnceLock,
};

use clickcast_model::settings::ContextSettings;
use reqwest::{
    Client, Proxy,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect::Policy,
};
use url::{Host, Url};

pub struct Upstream {
    proxy: Option<Url>,
    insecure: bool,
    /// For this machine and for others. Each reads the system's certificates, so it is made when first needed.
    clients: [OnceLock<Result<Client, String>>; 2],
}

/// As in browsers, every name under `localhost` is this machine.
struct Loopback;

impl Resolve for Loopback {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses = [SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), SocketAddr::from((Ipv6Addr::LOCALHOST, 0))];
        Box::pin(async move { Ok(Box::new(addresses.into_iter()) as Addrs) })
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl Upstream {
    pub fn new(settings: &ContextSettings) -> Self {
        Self { proxy: settings.proxy.clone(), insecure: settings.insecure, clients: Default::default() }
    }

    fn build(&self, local: bool) -> reqwest::Result<Client> {
        let builder = crate::http::client().redirect(Policy::none()).http1_title_case_headers();
        let builder = builder.tls_danger_accept_invalid_certs(self.insecure);
        match &self.proxy {
            // A browser has a SOCKS proxy look names up.
            Some(proxy) => builder.proxy(Proxy::all(proxy.as_str().replacen("socks5:", "socks5h:", 1))?),
            None if local => builder.no_proxy().dns_resolver(Loopback),
            None => builder,
        }
        .build()
    }

    /// The error is named as Chromium names it, so that runs on different engines read alike.
    pub async fn send(&self, request: reqwest::Request) -> Result<reqwest::Response, String> {
        let local = self.proxy.is_none() && is_local(request.url());
        let client =
            self.clients[usize::from(local)].get_or_init(|| self.build(local).map_err(|error| self.name(&error)));
        client.clone()?.execute(request).await.map_err(|error| self.name(&error))
    }

    fn name(&self, error: &reqwest::Error) -> String {
        let causes: Vec<_> = std::iter::successors(error.source(), |&cause| cause.source()).collect();
        let kind = causes.iter().find_map(|cause| cause.downcast_ref::<std::io::Error>()).map(std::io::Error::kind);
        let said = causes.iter().map(ToString::to_string).collect::<Vec<_>>().join(": ");
        let root = causes.last().map(ToString::to_string).unwrap_or_default();
        match kind {
            _ if said.contains("certificate") => format!("net::ERR_CERT_INVALID ({root})"),
            _ if self.proxy.is_some() && error.is_connect() => format!("net::ERR_PROXY_CONNECTION_FAILED ({root})"),
            _ if said.contains("dns error") => "net::ERR_NAME_NOT_RESOLVED".into(),
            Some(ErrorKind::ConnectionRefused) => "net::ERR_CONNECTION_REFUSED".into(),
            Some(ErrorKind::ConnectionReset) => "net::ERR_CONNECTION_RESET".into(),
            _ => format!("net::ERR_FAILED ({root})"),
        }
    }
}
