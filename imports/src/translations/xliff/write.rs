//! Writes XLIFF 1.2, which is the version that every tool opens.

use api::{TextState, TextView};
use manifests::Language;
use quick_xml::escape::escape;

use crate::translations::context;

/// `original` names the environment that the texts are from.
pub fn xliff_of(
    texts: impl Iterator<Item = TextView>,
    original: &str,
    source: &Language,
    target: &Language,
) -> String {
    let [original, source, target] = [original, source.as_str(), target.as_str()].map(xml);
    let mut file = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file original="{original}" datatype="plaintext" source-language="{source}" target-language="{target}">
    <body>
"#
    );
    file.extend(texts.map(|text| unit(&text)));
    file + "    </body>\n  </file>\n</xliff>\n"
}

fn unit(text: &TextView) -> String {
    // Some tools number the units anew, and keep only `resname`.
    let id = xml(&format!("{}#{}", text.reference, text.key));
    let limit = text.longest.map(|longest| format!(r#" maxwidth="{longest}" size-unit="char""#));
    let limit = limit.unwrap_or_default();
    let state = match text.state {
        TextState::Translated => "translated",
        TextState::Stale => "needs-review-translation",
        TextState::Missing => "needs-translation",
    };
    let source = xml(&text.source);
    let target = xml(text.translation.as_deref().unwrap_or_default());
    let note = xml(&context(text));
    format!(
        r#"      <trans-unit id="{id}" resname="{id}"{limit} xml:space="preserve">
        <source>{source}</source>
        <target state="{state}">{target}</target>
        <note>{note}</note>
      </trans-unit>
"#
    )
}

/// Escaped text. XML has no way to hold most control characters, so each becomes a space.
fn xml(text: &str) -> String {
    let is_illegal = |symbol: char| {
        symbol < ' ' && !"\t\n\r".contains(symbol) || matches!(symbol, '\u{fffe}' | '\u{ffff}')
    };
    escape(text.replace(is_illegal, " ")).into_owned()
}
