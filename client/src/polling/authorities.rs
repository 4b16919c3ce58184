//! The certificate authorities that Almanac's HTTPS requests trust.

use std::sync::LazyLock;

use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// Trusts the system's store, or `SSL_CERT_FILE` and `SSL_CERT_DIR` in its place, so that a studio's
/// own authority works. Mozilla's list is trusted too, since a bare container has no store.
pub fn tls_config() -> TlsConfig {
    static ROOTS: LazyLock<RootCerts> = LazyLock::new(|| {
        let system = rustls_native_certs::load_native_certs().certs;
        let all = system.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
        all.map(|root| Certificate::from_der(root).to_owned()).into()
    });
    TlsConfig::builder().root_certs(ROOTS.clone()).build()
}
