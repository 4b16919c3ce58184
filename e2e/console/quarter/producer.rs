//! What the producer does again and again, and the game server that shows the result.

use std::fs;

use chrono::{NaiveDate, Utc};
use serde_json::Value;
use tempfile::TempDir;

use crate::console::browser::Browser;
use crate::support::{Almanac, Api, scratch};

pub const DEV: &str = "/v1/games/star-harbour/environments/dev";

pub struct Producer {
    pub browser: Browser,
    /// The API with a server token of `dev`.
    pub game_server: Api,
    /// The day on which the quarter begins.
    pub today: NaiveDate,
    folder: TempDir,
}

impl Producer {
    /// Follows the setup link, creates a game, and issues its game server's token.
    pub fn setting_up(server: &Almanac) -> Self {
        let browser = Browser::open(&server.setup_link());
        browser.fill("Your name", "Producer");
        browser.fill("Email", "producer@example.com");
        browser.fill("Password", "four unrelated little words");
        browser.click("Create administrator");
        browser.fill("Game name", "Star Harbour");
        browser.click("Create game");
        browser.go_to_page("People and tokens");
        browser.click("Issue a token");
        browser.fill("Name", "Test fleet");
        browser.choose("For", "Game servers of star-harbour/dev");
        browser.click("Issue");
        let game_server = server.anonymous().bearer(&browser.text_at("//dialog//pre"));
        browser.click("Done");
        Self { browser, game_server, today: Utc::now().date_naive(), folder: scratch() }
    }

    /// Opens the list `page`, presses its `button`, and names the new manifest.
    pub fn begin(&self, page: &str, button: &str, name: &str) {
        self.open_list(page);
        self.browser.click(button);
        self.browser.fill("Name", name);
    }

    pub fn open_list(&self, page: &str) {
        self.browser.go_to_page(page);
        self.browser.text_at(&format!("//h1[. = '{page}']"));
    }

    pub fn pick(&self, label: &str, name: &str) {
        crate::console::editors::pick(&self.browser, label, name, name);
    }

    /// Types the start of today into a field for a date and a time.
    pub fn enter_today(&self, label: &str) {
        self.browser.type_into(label, &self.today.format("%m%d%Y1200AM").to_string());
    }

    pub fn attach(&self, label: &str, name: &str, content: impl AsRef<[u8]>) {
        let file = self.folder.path().join(name);
        fs::write(&file, content).unwrap();
        self.browser.attach(label, &file);
    }

    pub fn save(&self) {
        self.browser.click("Save");
        self.browser.text_at("//h1[starts-with(., 'Edit ')]");
        self.browser.see("Everything is saved.");
    }

    pub fn publish_the_draft(&self) {
        self.browser.click("Review draft");
        self.publish();
    }

    /// Publishes the change whose review is open. It must have no risk, since none is given a reason.
    pub fn publish(&self) {
        for button in ["Submit", "Publish", "Publish to dev"] {
            self.browser.click(button);
        }
        self.browser.see("This is release");
    }

    pub fn snapshot(&self) -> Value {
        self.game_server.get(&format!("{DEV}/snapshot")).expect(200).json()
    }

    /// A rule's answer. `question` is its name and its query.
    pub fn ask(&self, question: &str) -> Value {
        self.game_server.get(&format!("{DEV}/rules/{question}")).expect(200).json()
    }
}
