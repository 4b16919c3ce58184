//! Regional prices in staff's words.

use manifests::Difference;
use manifests::kinds::RegionalPrice;
use serde::Deserialize;
use serde_json::{Map, Value};

const FIELDS: [&str; 5] = ["region", "store", "amount", "currency", "sku"];

/// "14.90 BRL for Steam in br". None for any other record, since this must hide no field.
pub(super) fn in_words(fields: &Map<String, Value>) -> Option<String> {
    let is_regional = fields.contains_key("region") || fields.contains_key("store");
    if !is_regional || !fields.keys().all(|field| FIELDS.contains(&field.as_str())) {
        return None;
    }
    let price = RegionalPrice::deserialize(&Value::Object(fields.clone())).ok()?;
    let sku = price.sku.as_ref().map(|sku| format!(" (SKU {sku})")).unwrap_or_default();
    Some(format!("{} for {}{sku}", price.money(), price.market()))
}

/// "BRL price for br", if `path` is the amount of a regional price in `manifest` and `differences`
/// alter nothing else of that price. Its number in the list would tell a reviewer nothing.
pub(super) fn name_of_an_amount(
    path: &str,
    differences: &[Difference],
    manifest: &Value,
) -> Option<String> {
    let entry =
        path.strip_suffix("amount").filter(|_| path.starts_with("/spec/regionalPrices/"))?;
    let price = RegionalPrice::deserialize(manifest.pointer(entry.strip_suffix('/')?)?).ok()?;
    let alterations = differences.iter().filter(|other| other.path.starts_with(entry));
    (alterations.count() == 1).then(|| format!("{} price for {}", price.currency, price.market()))
}

#[cfg(test)]
mod tests {
    use manifests::Kind;
    use serde_json::json;

    use super::*;
    use crate::changes::Words;

    #[test]
    fn a_regional_price_reads_as_its_money_and_its_market() {
        let prices = json!([
            { "region": "br", "amount": "14.90", "currency": "BRL" },
            { "region": "br", "store": "steam", "amount": "12.90", "currency": "BRL", "sku": "77" },
        ]);
        let words = Words::of(Kind::Offer, "/spec/regionalPrices", &prices).unwrap();
        assert_eq!(words.to_string(), "14.90 BRL for br, 12.90 BRL for Steam in br (SKU 77)");

        let path = "/spec/regionalPrices/1/amount";
        let edit = |path: &str| Difference {
            reference: "offer/pile".parse().unwrap(),
            path: path.into(),
            before: Value::Null,
            after: Value::Null,
        };
        let offer = json!({ "spec": { "regionalPrices": prices } });
        let name = name_of_an_amount(path, &[edit(path)], &offer);
        assert_eq!(name.unwrap(), "BRL price for Steam in br");
        let moved = [edit(path), edit("/spec/regionalPrices/1/region")];
        assert_eq!(name_of_an_amount(path, &moved, &offer), None);
    }
}
