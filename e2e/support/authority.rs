//! A private certificate authority, such as a studio would run.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::{Nginx, assert_says, said, scratch};

pub struct Authority(TempDir);

impl Authority {
    /// Creates an authority, and has it issue a certificate for loopback.
    pub fn create() -> Self {
        let folder = scratch();
        for which in [
            "-subj /CN=Studio -keyout authority.key -out authority.pem",
            "-subj /CN=almanac -keyout key.pem -out fullchain.pem -CA authority.pem -CAkey authority.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ] {
            let words =
                format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes {which}");
            let mut openssl = Command::new("openssl");
            assert_says(said(openssl.args(words.split(' ')).current_dir(&folder)), 0, "");
        }
        Self(folder)
    }

    /// The folder with the issued `fullchain.pem` and `key.pem`.
    pub fn folder(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    /// The authority's own certificate, for `SSL_CERT_FILE`.
    pub fn certificate(&self) -> PathBuf {
        self.0.path().join("authority.pem")
    }

    /// Starts an nginx that serves HTTPS with the issued certificate, and passes requests to `url`.
    pub fn in_front_of(&self, url: &str) -> Nginx {
        let folder = self.folder();
        let mut nginx = Nginx::configured(|address| {
            format!(
                "pid pid; events {{}} http {{ access_log off; server {{ listen {address} ssl;
                 ssl_certificate {folder}/fullchain.pem; ssl_certificate_key {folder}/key.pem;
                 location / {{ proxy_pass {url}; }} }} }}"
            )
        });
        nginx.url = nginx.url.replace("http:", "https:");
        nginx
    }
}
