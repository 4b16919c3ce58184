//! Manifest files in both syntaxes, and plugin trees. What is read must come back from its spelling.
#![no_main]

use imports::files::{ManifestFile, Syntax};
use imports::plugins::Tree;
use manifests::Catalogue;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (name, syntax) in [("a.json", Syntax::Json), ("a.yaml", Syntax::Yaml)] {
        let file = ManifestFile::read(name, bytes);
        for fault in &file.faults {
            file.source.position(fault.span.start);
            file.source.excerpt(&fault.span);
        }
        for manifest in file.entries.iter().filter_map(|entry| entry.manifest.as_ref()) {
            let again = ManifestFile::read(name, syntax.spell(manifest.json()).as_bytes());
            assert_eq!(again.entries[0].manifest.as_ref(), Some(manifest));
        }
    }
    let files = ["A/A.uplugin", "A/a.uasset.v4asset.json"].map(|path| (path.into(), bytes.into()));
    let _ = Tree(files.into()).read(&Catalogue::default());
});
