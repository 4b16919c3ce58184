//! JSON Pointers and messages in staff's words.

use manifests::Ref;

/// "Tier 60, premium" for `/spec/tiers/59/premium`.
pub fn field_name(path: &str) -> String {
    let path = within_manifest(path);
    let path =
        path.strip_prefix("/spec/patch").filter(|rest| rest.starts_with("/spec/")).unwrap_or(path);
    if let Some(rest) = path.strip_prefix("/spec/schema/") {
        return schema_field_name(rest);
    }
    if let Some(rest) = path.strip_prefix("/translatedFrom") {
        return format!("Checked against its source{}", rest.replace('/', ", ").replace("~1", "/"));
    }
    let path = path.strip_prefix("/spec").filter(|rest| rest.starts_with('/')).unwrap_or(path);
    let keys_are_data = is_free_form(path);
    let mut parts: Vec<String> = Vec::new();
    for segment in path.split('/').skip(1).map(crate::editing::pointer::unescaped) {
        match (segment.parse::<u32>(), parts.last_mut()) {
            (_, Some(_)) if keys_are_data => parts.push(segment),
            (Ok(index), Some(list)) => {
                let stem = list.strip_suffix("es").filter(|stem| stem.ends_with("ss"));
                let plain = || stem.or(list.strip_suffix('s')).unwrap_or(list).to_owned();
                let singular =
                    list.strip_suffix("ies").map_or_else(plain, |stem| format!("{stem}y"));
                *list = format!("{singular} {}", u64::from(index) + 1);
            }
            _ => parts.push(key_words(&segment)),
        }
    }
    capitalised(&parts.join(", "))
}

/// Strips the prefix from a path such as `/put/0/name`, with which a refused request points into
/// its list of manifests.
fn within_manifest(path: &str) -> &str {
    let entry = path.strip_prefix("/put/");
    entry.and_then(|entry| entry.find('/').map(|end| &entry[end..])).unwrap_or(path)
}

/// "Field odds, most" for `properties/odds/maximum` in a config type's schema.
fn schema_field_name(path: &str) -> String {
    let mut segments = path.split('/').map(crate::editing::pointer::unescaped);
    let mut parts = Vec::new();
    while let Some(keyword) = segments.next() {
        parts.push(match keyword.as_str() {
            "properties" => segments.next().map_or("fields".into(), |name| format!("field {name}")),
            "items" => "each entry".into(),
            "minimum" => "least".into(),
            "maximum" => "most".into(),
            "enum" => "choices".into(),
            manifests::schema::TEXT_KEYWORD => "read by players".into(),
            crate::editing::definition::ORDER_KEYWORD => "order of fields".into(),
            other => other
                .parse::<u32>()
                .map_or_else(|_| key_words(other), |index| (u64::from(index) + 1).to_string()),
        });
    }
    capitalised(&parts.join(", "))
}

/// Gives a message of the server's a capital and a full stop. The server writes clauses, made to
/// follow a path.
pub fn sentence(clause: &str) -> String {
    let stop = if clause.ends_with(['.', '?', '!']) { "" } else { "." };
    let starts_with_a_ref = clause.split(' ').next().is_some_and(|word| word.contains('/'));
    (if starts_with_a_ref { clause.into() } else { capitalised(clause) }) + stop
}

/// The refs that a message mentions.
pub fn refs_in(message: &str) -> impl Iterator<Item = Ref> {
    message.split(' ').filter_map(|word| bare(word).parse().ok())
}

/// `message` with a name in place of each ref that `name_of` knows.
pub fn with_names(message: &str, name_of: impl Fn(&Ref) -> Option<String>) -> String {
    let named = |word: &str| match bare(word).parse().ok().and_then(|reference| name_of(&reference))
    {
        Some(name) => word.replacen(bare(word), &format!("“{name}”"), 1),
        None => word.into(),
    };
    message.split(' ').map(named).collect::<Vec<_>>().join(" ")
}

fn bare(word: &str) -> &str {
    word.trim_matches(|character: char| !character.is_alphanumeric()).trim_end_matches("'s")
}

fn is_free_form(path: &str) -> bool {
    path.starts_with("/params") || path.starts_with("/translations") || path.starts_with("/value/")
}

/// "XP per tier" for `xpPerTier`.
pub(super) fn key_words(key: &str) -> String {
    if key == "signOffs" {
        return "sign-offs".into();
    }
    let mut spaced = String::new();
    for character in key.chars() {
        if character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase());
    }
    let words = spaced.split_whitespace().map(|word| match word {
        "xp" => "XP",
        "dlc" => "DLC",
        "sku" => "SKU",
        "skus" => "SKUs",
        "hud" => "HUD",
        "pvp" => "PvP",
        word => word,
    });
    words.collect::<Vec<_>>().join(" ")
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ref_in_a_message_becomes_its_name_if_it_has_one() {
        let name_of =
            |reference: &Ref| (reference.id.as_str() == "hat").then(|| "Bobble Hat".into());
        let described = with_names("offer/hat, offer/hats and/or offer/hat's item/hat.", name_of);
        assert_eq!(described, "“Bobble Hat”, offer/hats and/or “Bobble Hat”'s “Bobble Hat”.");
    }

    #[test]
    fn lists_are_counted_from_one_and_keys_become_words() {
        assert_eq!(field_name("/spec/tiers/59/premium"), "Tier 60, premium");
        assert_eq!(field_name("/spec/xpPerTier"), "XP per tier");
        assert_eq!(field_name("/spec/loginRewards/0/day"), "Login reward 1, day");
        assert_eq!(field_name("/put/3/spec/prices/0/amount"), "Price 1, amount");
        assert_eq!(field_name("/spec/schema/properties/odds/maximum"), "Field odds, most");
    }

    #[test]
    fn keys_that_an_author_chose_are_left_as_written() {
        assert_eq!(field_name("/params/dropRate~1pvp"), "Params, dropRate/pvp");
        assert_eq!(field_name("/translations/pt-BR/name"), "Translations, pt-BR, name");
    }
}
