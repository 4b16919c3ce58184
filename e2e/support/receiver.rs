//! A webhook's receiver, on loopback.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use super::eventually;

pub struct Receiver {
    pub url: String,
    inbox: Arc<Mutex<Inbox>>,
    _runtime: Runtime,
}

struct Inbox {
    status: StatusCode,
    retry_after: Option<u32>,
    received: Vec<Received>,
}

#[derive(Clone)]
pub struct Received {
    pub at: Instant,
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Receiver {
    /// The setting that lets a node send webhooks to loopback.
    pub const ALLOWED: (&str, &str) = ("ALMANAC_WEBHOOK_ALLOW", "127.0.0.1/32");

    pub fn start() -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let inbox = Arc::new(Mutex::new(Inbox {
            status: StatusCode::OK,
            retry_after: None,
            received: Vec::new(),
        }));
        let own = inbox.clone();
        let take = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let mut inbox = own.lock().unwrap();
            inbox.received.push(Received {
                at: Instant::now(),
                path: uri.path().into(),
                headers,
                body,
            });
            let retry_after = inbox.retry_after.map(|seconds| [("retry-after", seconds)]);
            (inbox.status, retry_after, [("location", "/elsewhere")])
        };
        runtime.spawn(axum::serve(listener, Router::new().fallback(take)).into_future());
        Self { url, inbox, _runtime: runtime }
    }

    pub fn answer_with(&self, status: u16) {
        self.inbox.lock().unwrap().status = StatusCode::from_u16(status).unwrap();
    }

    /// Sends `Retry-After` with every answer from now on.
    pub fn ask_to_wait(&self, seconds: u32) {
        self.inbox.lock().unwrap().retry_after = Some(seconds);
    }

    pub fn all(&self) -> Vec<Received> {
        self.inbox.lock().unwrap().received.clone()
    }

    /// The first request whose body holds `text`, once there is one.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> Received {
        eventually(text, || self.all().into_iter().find(|received| received.body.contains(text)))
    }
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}
