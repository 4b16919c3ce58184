//! Reaching a page through the sidebar and its tabs.

use super::{Browser, IN_REACH};

impl Browser {
    /// Opens the page with this name, such as "Releases". On a phone, open the menu first.
    pub fn go_to_page(&self, name: &str) {
        // An entry of the sidebar lists its pages in its tooltip, and leads to the first.
        let lists_it = format!("[contains(concat(', ', @title, ','), ', {name},')]");
        let entry = format!("//nav[@aria-label = 'Pages']//a{lists_it}{IN_REACH}");
        let pages = self.with_element(&entry, async |entry| entry.attr("title").await);
        self.click_at(&entry);
        if pages.unwrap_or_default().split(", ").next() != Some(name) {
            let tab = format!("//nav[@class = 'job-tabs']/a[. = '{name}']");
            self.click_at(&tab);
            self.text_at(&format!("{tab}[@aria-current]"));
        }
    }
}
