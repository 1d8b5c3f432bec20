//! The HTTP client.

use reqwest::ClientBuilder;
use tokio_rustls::rustls::crypto::{self, CryptoProvider};

#[expect(deprecated, reason = "ring has no post-quantum ciphers, but the alternative adds minutes to every build")]
pub fn crypto_provider() -> CryptoProvider {
    crypto::ring::default_provider()
}

/// Installing it a second time fails harmlessly.
pub fn install_crypto_provider() {
    crypto_provider().install_default().ok();
}

pub fn client() -> ClientBuilder {
    // reqwest needs a default provider even for plain HTTP.
    install_crypto_provider();
    ClientBuilder::new()
}

/// A client for a browser's own control port: it uses no proxy and loads no certificates.
pub fn direct_client() -> ClientBuilder {
    client().no_proxy().tls_certs_only([])
}

pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
