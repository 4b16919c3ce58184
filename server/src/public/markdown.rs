//! The Markdown of retrospectives.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

/// HTML that is safe to put in the page. Raw HTML stays text, an image becomes its description,
/// and a link that is not http(s) becomes its words. Headings rank below the page's own.
pub fn to_html(markdown: &str) -> String {
    let mut open_links = Vec::new();
    let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let events = parser.filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            let is_kept = is_web_address(dest_url);
            open_links.push(is_kept);
            is_kept.then_some(event)
        }
        Event::End(TagEnd::Link) => open_links.pop()?.then_some(event),
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            Some(Event::Start(Tag::Heading { level: lowered(level), id, classes, attrs }))
        }
        Event::End(TagEnd::Heading(level)) => Some(Event::End(TagEnd::Heading(lowered(level)))),
        // An aligned column is written as a `style` attribute, which the page's policy refuses.
        Event::Start(Tag::Table(_)) => Some(Event::Start(Tag::Table(Vec::new()))),
        other => Some(other),
    });
    let mut safe = String::new();
    html::push_html(&mut safe, events);
    safe
}

fn is_web_address(address: &str) -> bool {
    let scheme = address.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

fn lowered(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 3).unwrap_or(HeadingLevel::H6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raw_html_stays_text() {
        assert_eq!(to_html("a <b>c</b>"), "<p>a &lt;b&gt;c&lt;/b&gt;</p>\n");
        assert_eq!(to_html("<script>x</script>"), "<p>&lt;script&gt;x&lt;/script&gt;</p>\n");
    }

    #[test]
    fn only_web_addresses_are_links_and_nothing_is_an_image() {
        let link = "<p><a href=\"https://a.example\">x</a></p>\n";
        assert_eq!(to_html("[x](https://a.example)"), link);
        assert_eq!(to_html("[![x](https://a.example/i.png)](https://a.example)"), link);
        for address in
            ["javascript:x()", "JavaScript://%0ax()", "data:text/html,x", "//a.example", "/v1"]
        {
            assert_eq!(to_html(&format!("[x]({address})")), "<p>x</p>\n", "{address}");
        }
    }

    #[test]
    fn headings_and_tables_fit_the_page() {
        assert_eq!(to_html("# a\n#### b"), "<h4>a</h4>\n<h6>b</h6>\n");
        let table = to_html("|a|\n|-:|\n|1|");
        assert!(table.contains("<td>1</td>") && !table.contains("style"), "{table}");
    }
}
