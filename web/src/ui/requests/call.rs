use std::fmt::Display;
use std::marker::PhantomData;
use std::pin::Pin;

use api::{Page, Problem};
use gloo_net::http::{Method, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use super::attempt::Attempt;

/// A request whose answer is a `T`. Awaiting sends it, and whatever goes wrong is a `Problem`.
pub struct Call<T> {
    request: Request,
    page_size: usize,
    answer: PhantomData<fn() -> T>,
}

/// A call without its answer's type, so that the WebAssembly holds only one copy of the code that
/// sends.
#[derive(Clone)]
struct Request {
    method: Method,
    path: String,
    query: Vec<(String, String)>,
    headers: Vec<(&'static str, String)>,
    body: Option<JsValue>,
}

impl<T> Call<T> {
    pub(super) fn get(path: impl Into<String>) -> Self {
        Self::new(Method::GET, path.into())
    }

    pub(super) fn post(path: impl Into<String>) -> Self {
        Self::new(Method::POST, path.into())
    }

    pub(super) fn put(path: impl Into<String>) -> Self {
        Self::new(Method::PUT, path.into())
    }

    pub(super) fn patch(path: impl Into<String>) -> Self {
        Self::new(Method::PATCH, path.into())
    }

    pub(super) fn delete(path: impl Into<String>) -> Self {
        Self::new(Method::DELETE, path.into())
    }

    fn new(method: Method, path: String) -> Self {
        let request = Request { method, path, query: Vec::new(), headers: Vec::new(), body: None };
        Self { request, page_size: 1000, answer: PhantomData }
    }

    pub(super) fn query(mut self, name: &'static str, value: Option<impl Display>) -> Self {
        self.request.query.extend(value.map(|value| (name.into(), value.to_string())));
        self
    }

    pub(super) fn queries(mut self, pairs: &[(&'static str, String)]) -> Self {
        self.request
            .query
            .extend(pairs.iter().map(|(name, value)| (name.to_string(), value.clone())));
        self
    }

    /// Adds each field of `fields` that is set as a query parameter.
    pub(super) fn params(mut self, fields: &impl Serialize) -> Self {
        let Ok(Value::Object(fields)) = serde_json::to_value(fields) else { return self };
        let given = fields.into_iter().filter(|(_, value)| !value.is_null());
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        self.request.query.extend(given.map(|(name, value)| (name, text(value))));
        self
    }

    pub(super) fn header(mut self, name: &'static str, value: String) -> Self {
        self.request.headers.push((name, value));
        self
    }

    pub(super) fn body(mut self, media_type: &str, body: JsValue) -> Self {
        self.request.body = Some(body);
        self.header("Content-Type", media_type.into())
    }

    pub(super) fn json(self, body: &impl Serialize) -> Self {
        self.body("application/json", manifests::json::canonical(body).into())
    }

    /// Asks a write on a change to answer with the change's summary alone.
    pub(super) fn minimal(self) -> Self {
        self.header("Prefer", "return=minimal".into())
    }

    pub(super) fn in_pages_of(self, page_size: usize) -> Self {
        Self { page_size, ..self }
    }

    /// The URL that downloads the whole answer as a file with this extension.
    pub fn address_as(&self, extension: &str) -> String {
        let pair = |(name, value): &(String, String)| {
            format!("&{name}={}", js_sys::encode_uri_component(value))
        };
        format!(
            "{}?format={extension}{}",
            self.request.path,
            self.request.query.iter().map(pair).collect::<String>()
        )
    }

    pub async fn text(self) -> Result<String, Problem> {
        self.request.send().await
    }
}

impl<T: DeserializeOwned> Call<Page<T>> {
    pub async fn all(self) -> Result<Vec<T>, Problem> {
        Ok(self.first(usize::MAX).await?.items)
    }

    /// One page, from a cursor or from the start.
    pub fn page(self, cursor: Option<String>, size: usize) -> Self {
        self.query("limit", Some(size)).query("cursor", cursor)
    }

    /// Follows cursors until it has `count` items. `next` then says whether there are more.
    pub async fn first(self, count: usize) -> Result<Page<T>, Problem> {
        let mut list = Page { items: Vec::new(), next: None };
        loop {
            let mut request = self.request.clone();
            let limit = self.page_size.min(count - list.items.len());
            request.query.push(("limit".into(), limit.to_string()));
            request.query.extend(list.next.map(|cursor| ("cursor".into(), cursor)));
            let page: Page<T> = read(&request.send().await?)?;
            list.items.extend(page.items);
            list.next = page.next;
            if list.next.is_none() || list.items.len() >= count {
                return Ok(list);
            }
        }
    }
}

impl<T: DeserializeOwned + 'static> IntoFuture for Call<T> {
    type Output = Result<T, Problem>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output>>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { read(&self.request.send().await?) })
    }
}

impl Request {
    fn file(&self) -> Option<&web_sys::File> {
        self.body.as_ref()?.dyn_ref()
    }

    /// The key for a write. `None` for a GET, and for a request that no `Submission` sends.
    fn idempotency_key(&self) -> Option<String> {
        let attempt = Attempt::current().filter(|_| self.method != Method::GET)?;
        let text = self.body.as_ref().and_then(JsValue::as_string);
        let file = self
            .file()
            .map(|file| (file.name(), file.size().to_bits(), file.last_modified().to_bits()));
        Some(attempt.key_of((self.method.as_str(), &self.path, &self.query, text, file)))
    }

    async fn send(self) -> Result<String, Problem> {
        let key = self.idempotency_key();
        if let Some(file) = self.file() {
            require_unchanged(file).await?;
        }
        let silence = match key {
            Some(_) => "No answer came from Almanac, so this may or may not have been done.",
            None => "Almanac could not be reached.",
        };
        let unreachable =
            |_| problem(0, format!("{silence} Check your connection, and try again."));
        let mut builder = RequestBuilder::new(&self.path)
            .method(self.method)
            .query(self.query.iter().map(|(name, value)| (name.as_str(), value)));
        for (name, value) in &self.headers {
            builder = builder.header(name, value);
        }
        if let Some(key) = &key {
            builder = builder.header("Idempotency-Key", key);
        }
        let request = match self.body {
            Some(body) => builder.body(body),
            None => builder.build(),
        };
        let response = request.map_err(unreachable)?.send().await.map_err(unreachable)?;
        let text = response.text().await.map_err(unreachable)?;
        if response.ok() {
            return Ok(text);
        }
        // An error from a proxy in front of Almanac is not a problem document.
        let status = response.status();
        Err(serde_json::from_str(&text).unwrap_or_else(|_| {
            problem(status, format!("The server answered with status {status}. Try again shortly."))
        }))
    }
}

/// Checks that a file is unchanged since it was chosen. A browser will not send one that has
/// changed, and reports that as a network failure.
async fn require_unchanged(file: &web_sys::File) -> Result<(), Problem> {
    let changed = |_| {
        let name = file.name();
        problem(0, format!("{name} has been changed or moved since you chose it. Choose it again."))
    };
    let start = file.slice_with_i32_and_i32(0, 1).map_err(changed)?;
    JsFuture::from(start.array_buffer()).await.map(drop).map_err(changed)
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    serde_json::from_str(if text.is_empty() { "null" } else { text }).map_err(|error| {
        problem(0, format!("Almanac may have been upgraded; reload the page. ({error})"))
    })
}

fn problem(status: u16, detail: String) -> Problem {
    let r#type = "about:blank".into();
    let title = "The request failed".into();
    Problem { r#type, title, status, detail, findings: Vec::new() }
}
