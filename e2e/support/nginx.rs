//! The real nginx, on loopback.

use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::{Running, eventually, scratch};

pub struct Nginx {
    pub url: String,
    #[allow(dead_code, reason = "only the benchmark reads it")]
    pub process: Running,
    folder: TempDir,
}

impl Nginx {
    /// Starts one worker, with `in_http` in its `http` block and `in_server` in its one `server`
    /// block. Relative paths are in its own folder.
    pub fn start(in_http: &str, in_server: &str) -> Self {
        Self::configured(|address| {
            let server = format!("server {{ listen {address}; {in_server} }}");
            format!("pid pid; events {{}} http {{ access_log off; {in_http} {server} }}")
        })
    }

    /// Starts nginx with a whole configuration, which must listen on the address that it is given.
    pub fn configured(configuration: impl FnOnce(SocketAddr) -> String) -> Self {
        let folder = scratch();
        let address = Self::free_address();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|name| format!("{name}_temp_path {name};"))
            .concat();
        let text = configuration(address).replacen("http {", &format!("http {{ {temporary}"), 1);
        fs::write(folder.path().join("nginx.conf"), text).unwrap();
        let mut nginx = Command::new("/usr/sbin/nginx");
        nginx
            .args(["-g", "daemon off;", "-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder.path());
        let process = Running::new(nginx.spawn().expect("this needs nginx"));
        eventually("nginx listens", || TcpStream::connect(address).ok());
        Self { url: format!("http://{address}"), process, folder }
    }

    pub fn free_address() -> SocketAddr {
        TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
    }

    /// The path of a log or a cache, by the name that the configuration gave it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}
