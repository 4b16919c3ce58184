//! Finds things as a person would, by their words, and waits for them to be there.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::key::Key;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::driver::Driver;
use crate::support::eventually;

mod navigation;
mod network;
mod pointer;

/// Long enough for a busy machine to compile the unoptimised console.
const TIMEOUT: Duration = Duration::from_secs(60);

/// An XPath predicate for what the user can reach: an open dialog makes the rest of the page inert.
const IN_REACH: &str = "[ancestor::dialog or not(//dialog)]";

pub struct Browser {
    client: Client,
    runtime: Runtime,
    driver: Driver,
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let driver = Driver::start();
        let mut arguments = vec![
            "--headless",
            "--window-size=1400,1000",
            "--disable-background-networking",
            "--disable-dev-shm-usage",
        ];
        arguments.extend(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        let mut options = json!({ "args": arguments });
        if let Some(shell) = headless_shell() {
            options["binary"] = json!(shell);
        }
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(FromIterator::from_iter([
            ("goog:chromeOptions".into(), options),
            ("goog:loggingPrefs".into(), json!({ "browser": "WARNING" })),
        ]));
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let client = runtime.block_on(builder.connect(&driver.url)).unwrap();
        let browser = Self { client, runtime, driver };
        let params = json!({ "permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"] });
        let command = json!({ "cmd": "Browser.grantPermissions", "params": params });
        browser.ask_driver("goog/cdp/execute", &command);
        if let Ok(latency) = std::env::var("LATENCY_MS") {
            let slow = json!({ "latency": latency.parse::<u32>().unwrap(), "throughput": -1 });
            browser
                .ask_driver("chromium/network_conditions", &json!({ "network_conditions": slow }));
        }
        browser.go(url);
        browser
    }

    pub fn go(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub fn reload(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    /// Signs out. A request that is under way at that moment may be refused, which is no fault.
    pub fn sign_out(&self) {
        self.click("Sign out");
        self.text_at("//*[contains(@class, 'doorway')]");
        self.forgive_refusals(401);
    }

    pub fn lose_sign_in(&self) {
        self.runtime.block_on(self.client.delete_all_cookies()).unwrap();
    }

    /// Clicks the button, link, checkbox or choice with these words, once it is enabled.
    pub fn click(&self, words: &str) {
        let control = "*[self::button or self::a[@href] or self::label or self::input]";
        let enabled = "[not(ancestor-or-self::*[@disabled])]";
        let path = format!("//{control}{}{enabled}{IN_REACH}", labelled(words));
        self.with_element(&path, async |control| control.click().await);
    }

    /// Replaces what a field holds.
    pub fn fill(&self, label: &str, text: &str) {
        let keys = format!("{}a{}{text}", Key::Control, Key::Null);
        self.with_element(&field(label), async |field| field.send_keys(&keys).await);
    }

    /// Types into a date or time field. It is not cleared first, since typing replaces each part.
    pub fn type_into(&self, label: &str, keys: &str) {
        self.with_element(&field(label), async |field| field.send_keys(keys).await);
    }

    pub fn attach(&self, label: &str, file: &Path) {
        self.type_into(label, file.to_str().unwrap());
    }

    pub fn choose(&self, label: &str, option: &str) {
        let path = format!("({})/option{}", field(label), labelled(option));
        self.with_element(&path, async |option| option.click().await);
    }

    pub fn value_of(&self, label: &str) -> String {
        self.with_element(&field(label), async |field| field.prop("value").await)
            .unwrap_or_default()
    }

    pub fn see(&self, words: &str) {
        self.with_element(
            &format!("//body[contains(normalize-space(), \"{words}\")]"),
            async |_| Ok(()),
        );
    }

    pub fn see_disabled(&self, button: &str) {
        self.with_element(&format!("//button[@disabled]{}", labelled(button)), async |_| Ok(()));
    }

    pub fn text_at(&self, xpath: &str) -> String {
        self.with_element(xpath, async |element| element.text().await)
    }

    pub fn click_at(&self, xpath: &str) {
        self.with_element(xpath, async |element| element.click().await);
    }

    pub fn count(&self, xpath: &str) -> usize {
        self.runtime.block_on(self.client.find_all(Locator::XPath(xpath))).unwrap().len()
    }

    /// Makes the page as narrow as a phone's, which is narrower than a window can be.
    pub fn become_a_phone(&self) {
        let params =
            json!({ "width": 390, "height": 844, "deviceScaleFactor": 1, "mobile": false });
        let command = json!({ "cmd": "Emulation.setDeviceMetricsOverride", "params": params });
        self.ask_driver("goog/cdp/execute", &command);
    }

    /// By how many pixels the page would be too wide for a phone.
    pub fn overflow_on_a_phone(&self) -> u64 {
        self.become_a_phone();
        let script = "const page = document.documentElement;
            return page.scrollWidth - page.clientWidth";
        let overflow = self.evaluate(script, &Value::Null);
        let command = json!({ "cmd": "Emulation.clearDeviceMetricsOverride", "params": {} });
        self.ask_driver("goog/cdp/execute", &command);
        overflow.as_u64().unwrap()
    }

    /// The page as a PNG.
    pub fn screenshot(&self) -> Vec<u8> {
        self.runtime.block_on(self.client.screenshot()).unwrap()
    }

    /// Runs the body of an async function in the page, with `input` in scope, and returns its
    /// result.
    pub fn evaluate(&self, body: &str, input: &Value) -> Value {
        let script = format!("return (async input => {{ {body}\n }})(arguments[0])");
        self.ask_driver("timeouts", &json!({ "script": 2 * TIMEOUT.as_secs() * 1000 }));
        self.runtime.block_on(self.client.execute(&script, vec![input.clone()])).unwrap()
    }

    fn ask_driver(&self, route: &str, body: &Value) -> Value {
        let session = self.runtime.block_on(self.client.session_id()).unwrap().unwrap();
        let request = ureq::post(format!("{}/session/{session}/{route}", self.driver.url));
        let mut answer = request.send(body.to_string()).unwrap();
        serde_json::from_reader(answer.body_mut().as_reader()).unwrap()
    }

    /// Requires that a request was refused with this status, and that nothing else went wrong.
    pub fn expect_refusals(&self, status: u16) {
        let what = format!("a request is refused with {status}");
        eventually(&what, || (self.forgive_refusals(status) > 0).then_some(()));
    }

    /// Returns how many requests were refused with `status`, and fails on any other logged error.
    fn forgive_refusals(&self, status: u16) -> usize {
        let refusal = format!("responded with a status of {status}");
        let (refusals, others): (Vec<_>, Vec<_>) =
            self.errors().into_iter().partition(|error| error.contains(&refusal));
        assert!(others.is_empty(), "the browser logged {others:#?}");
        refusals.len()
    }

    /// Runs `act` on an element, and tries again until it succeeds: the page may redraw the element
    /// between finding and using it.
    fn with_element<T>(&self, xpath: &str, act: impl AsyncFn(Element) -> Result<T, CmdError>) -> T {
        let deadline = Instant::now() + TIMEOUT;
        self.runtime.block_on(async {
            loop {
                let time_left = deadline.saturating_duration_since(Instant::now());
                let wait = self.client.wait().at_most(time_left).every(Duration::from_millis(25));
                let attempt = async { act(wait.for_element(Locator::XPath(xpath)).await?).await };
                match attempt.await {
                    Ok(outcome) => return outcome,
                    Err(_) if Instant::now() < deadline => self.bring_into_view(xpath).await,
                    Err(error) => {
                        let body = self
                            .client
                            .find(Locator::Css("main, body:not(:has(main))"))
                            .await
                            .unwrap();
                        let page = body.text().await.unwrap();
                        panic!("{xpath}: {error}\nThe page says:\n{page}");
                    }
                }
            }
        })
    }

    /// Scrolls an element to the middle of the window. The driver does not scroll to an element
    /// that is on screen, even if a sticky bar covers it.
    async fn bring_into_view(&self, xpath: &str) {
        let script = "document.evaluate(arguments[0], document).iterateNext()\
                      ?.scrollIntoView({ block: 'center' })";
        self.client.execute(script, vec![xpath.into()]).await.unwrap();
    }

    /// What the browser has logged since this was last asked: panics, warnings, refused requests
    /// and breaches of the content security policy.
    pub fn errors(&self) -> Vec<String> {
        let log = self.ask_driver("se/log", &json!({ "type": "browser" }));
        log["value"].as_array().unwrap().iter().map(|entry| entry["message"].to_string()).collect()
    }
}

/// Checks the browser's log, so that no test can forget to.
impl Drop for Browser {
    fn drop(&mut self) {
        let errors = self.errors();
        if std::thread::panicking() {
            eprintln!("the browser logged {errors:#?}");
        } else {
            assert!(errors.is_empty(), "the browser logged {errors:#?}");
        }
    }
}

/// Chromium without its windows, tabs and toolbars, which halves the processor time of a test.
fn headless_shell() -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join("chromium-headless-shell"))
        .find(|program| program.exists())
}

fn labelled(words: &str) -> String {
    format!("[normalize-space() = \"{words}\" or @aria-label = \"{words}\"]")
}

fn field(label: &str) -> String {
    format!("//label[span = \"{label}\"]{IN_REACH}/*[2] | //*[@aria-label = \"{label}\"]")
}
