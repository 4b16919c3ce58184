use url::Url;

/// Where staff reach Almanac, if the operator has said.
#[derive(Clone)]
pub struct PublicUrl(pub Option<Url>);

impl PublicUrl {
    /// The address of a page of the console.
    pub fn link(&self, path: &str) -> Option<Url> {
        self.0.as_ref()?.join(path).ok()
    }

    pub fn is_origin_of(&self, url: &Url) -> bool {
        self.0.as_ref().is_some_and(|own| own.origin() == url.origin())
    }

    pub fn is_behind_tls(&self) -> bool {
        self.0.as_ref().is_some_and(|url| url.scheme() == "https")
    }
}
