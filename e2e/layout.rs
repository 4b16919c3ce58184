//! The server's top-level modules import each other in one direction only.
//!
//! The source is read as text, which is enough for code that rustfmt has laid out. Tests may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// For each top-level module, the other modules that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn imports_under(source: &Path) -> Imports {
    let mut imports = Imports::new();
    for file in WalkDir::new(source).into_iter().map(Result::unwrap) {
        let relative = file.path().strip_prefix(source).unwrap().to_str().unwrap();
        let Some(module) = relative.strip_suffix(".rs") else { continue };
        let module: Vec<_> = module.trim_end_matches("/mod").split('/').collect();
        if module == ["main"] || module.contains(&"tests") {
            continue;
        }
        let mut named = top_level_names(&fs::read_to_string(file.path()).unwrap(), module.len());
        named.remove(module[0]);
        imports.entry(module[0].into()).or_default().extend(named);
    }
    imports
}

/// What `code` names directly under the crate's root, which is `depth` modules above it.
fn top_level_names(code: &str, depth: usize) -> BTreeSet<String> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    let paths = roots.iter().flat_map(|root| code.split(root.as_str()).skip(1));
    paths.flat_map(first_segments).collect()
}

/// `a` for a text that starts `a::b`, and both `a` and `d` for one that starts `{a::{b, c}, d}`.
fn first_segments(path: &str) -> Vec<String> {
    let first_word = |text: &str| -> String {
        let letters = text.trim_start().chars();
        letters.take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect()
    };
    let Some(group) = path.strip_prefix('{') else { return vec![first_word(path)] };
    let mut segments = vec![first_word(group)];
    let mut nesting = 0;
    for (offset, symbol) in group.char_indices() {
        match symbol {
            '{' => nesting += 1,
            '}' if nesting == 0 => break,
            '}' => nesting -= 1,
            ',' if nesting == 0 => segments.push(first_word(&group[offset + 1..])),
            _ => {}
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

/// One cycle, written as `a -> b -> a`, if there is any.
fn find_cycle(mut imports: Imports) -> Option<String> {
    // A module that imports none of the remaining ones is in no cycle.
    let next_after = |module: &str, imports: &Imports| {
        imports[module].iter().find(|named| imports.contains_key(*named)).cloned()
    };
    while let Some(leaf) =
        imports.keys().find(|module| next_after(module, &imports).is_none()).cloned()
    {
        imports.remove(&leaf);
    }
    // Each module that is left imports another of them, so a walk must come back on itself.
    let mut walk = vec![imports.keys().next()?.clone()];
    loop {
        let next = next_after(walk.last()?, &imports)?;
        if let Some(start) = walk.iter().position(|module| *module == next) {
            return Some(format!("{} -> {next}", walk[start..].join(" -> ")));
        }
        walk.push(next);
    }
}

#[test]
fn no_modules_of_the_server_import_each_other_in_a_cycle() {
    let imports = imports_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(imports["cli"].contains("postgres"), "the imports were not read: {imports:?}");
    assert_eq!(find_cycle(imports), None, "move what these share into a module below them");
}

#[test]
fn a_cycle_is_found_however_its_imports_are_written() {
    let source = tempfile::tempdir().unwrap();
    let cycle_after_writing = |file: &str, code: &str| {
        let file = source.path().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, code).unwrap();
        find_cycle(imports_under(source.path()))
    };
    assert_eq!(
        cycle_after_writing("app.rs", "use crate::{\n    clock::{a, b},\n    http,\n};"),
        None
    );
    assert_eq!(cycle_after_writing("http/mod.rs", "fn now() { crate::log::now() }"), None);
    for harmless in [
        "// See crate::app.",
        "use super::app;",
        "use crate::{clock::{now, app}, log};",
        "#[cfg(test)]\nmod tests {\n    use crate::app;\n}",
    ] {
        assert_eq!(cycle_after_writing("log/writer.rs", harmless), None, "{harmless}");
    }
    for circular in ["use crate::app::Node;", "use crate::{clock, app};", "use super::super::app;"]
    {
        let cycle = cycle_after_writing("log/writer.rs", circular);
        assert_eq!(cycle.as_deref(), Some("app -> http -> log -> app"), "{circular}");
    }
}
