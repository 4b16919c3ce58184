//! XLIFF in the shapes in which tools send it back.

use almanac_imports::translations::{self, Progress, Unit};
use api::TranslationOptions;
use manifests::Language;

fn read(file: impl AsRef<[u8]>) -> Result<Vec<Unit>, String> {
    let returned =
        translations::read(file.as_ref(), &TranslationOptions::default(), &Language::english());
    returned.map(|returned| returned.units).map_err(|why| why.to_string())
}

fn version_1(inside: &str) -> String {
    format!(
        r#"<xliff version="1.2"><file target-language="de-DE"><body><group><group>
        <trans-unit id="7" resname="item/hat#name"><source>A. B.</source>{inside}</trans-unit>
        </group></group></body></file></xliff>"#
    )
}

fn unit(inside: &str) -> Unit {
    read(version_1(inside)).unwrap().remove(0)
}

#[test]
fn a_targets_text_is_read_through_its_tags() {
    for (inside, expected) in [
        ("", ""),
        ("<target/>", ""),
        ("<target><![CDATA[<b>&]]> &#xE4;&amp;</target>", "<b>& ä&"),
        (
            r#"<target><g id="1">A</g><ph>{0}</ph><x equiv-text="{1}"/><x ctype="lb"/></target>"#,
            "A{0}{1}\n",
        ),
        ("<target><bpt>&lt;b></bpt>A<ept>&lt;/b></ept></target>", "<b>A</b>"),
        (r#"<target>A<mrk mtype="x-sdl-deleted">B</mrk></target>"#, "A"),
        ("<target>A</target><alt-trans><source>X</source><target>Y</target></alt-trans>", "A"),
        (
            r#"<seg-source><mrk mtype="seg">X</mrk></seg-source>
            <target><mrk mtype="seg">C.</mrk> <mrk mtype="seg">D.</mrk></target>"#,
            "C. D.",
        ),
        (r#"<target><mrk mtype="seg"/> <mrk mtype="seg"/></target>"#, ""),
    ] {
        let Unit { id, source, target, fault, .. } = unit(inside);
        assert_eq!(
            (&*id, source.as_deref(), &*target, fault),
            ("item/hat#name", Some("A. B."), expected, None)
        );
    }
}

#[test]
fn a_target_with_a_hole_in_it_is_not_taken() {
    assert!(unit(r#"<target>A <x id="1"/></target>"#).fault.is_some());
    assert!(
        unit(r#"<target><mrk mtype="seg">C.</mrk> <mrk mtype="seg"/></target>"#).fault.is_some()
    );
}

#[test]
fn a_unit_is_as_far_as_its_least_advanced_sentence() {
    for (inside, expected) in [
        (r#"<target state="signed-off">A</target>"#, Progress::Done),
        (r#"<target state="needs-translation">A. B.</target>"#, Progress::NotStarted),
        (r#"<target>A</target><s:seg conf="Translated"/><s:seg conf="Draft"/>"#, Progress::Unsure),
    ] {
        assert_eq!(unit(inside).progress, expected, "{inside}");
    }
}

#[test]
fn version_2_has_its_sentences_put_in_order() {
    let units = read(include_str!("../../../fuzz/seeds/xliff/two.xlf")).unwrap();
    assert_eq!(units[0].source.as_deref(), Some("For {player}. It is tall."));
    assert_eq!(units[0].target, "Hoch. An {player}.");
}

#[test]
fn any_unicode_encoding_reads_alike() {
    let file = version_1("<target>Größe 🎩</target>");
    let marked = format!("\u{feff}{file}");
    let little: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<_> = file.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [marked.into_bytes(), little, big] {
        assert_eq!(read(bytes).unwrap()[0].target, "Größe 🎩");
    }
}

#[test]
fn a_file_that_is_broken_or_declares_entities_is_refused_whole() {
    let whole = version_1("<target>A</target>");
    let declaring =
        format!(r#"<!DOCTYPE xliff [<!ENTITY a "b">]>{}"#, version_1("<target>&a;</target>"));
    for (file, why) in [
        (declaring, "&a; is not one of XML's own entities"),
        (whole.replace("</xliff>", ""), "broken"),
        (version_1(&"<g>".repeat(300)), "nested too deeply"),
        ("<html/>".into(), "not XLIFF"),
    ] {
        let refusal = read(file).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn a_key_in_a_units_metadata_is_its_id() {
    let file = r#"<xliff version="2.0"><file><unit id="0"><mda:metadata><mda:metaGroup>
        <mda:meta type="key">item/hat#name</mda:meta><mda:meta type="key-note">Item</mda:meta>
        </mda:metaGroup></mda:metadata>
        <segment><source>Hat</source><target>Hut</target></segment></unit></file></xliff>"#;
    let unit = read(file).unwrap().remove(0);
    assert_eq!([unit.id, unit.target], ["item/hat#name", "Hut"]);
}
