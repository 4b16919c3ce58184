//! The state as bytes, so that a node need not fold the whole log again.
//!
//! The bytes are MessagePack, which keeps every number exactly and allows any type as a map's key.
//! They are a cache: only the build that wrote them may read them. Both functions are generic, so
//! the console, which calls neither, does not carry them.

use std::io::Write;

use super::State;

impl State {
    pub fn save_to(&self, out: &mut impl Write) -> Result<(), rmp_serde::encode::Error> {
        // Fields go by name, since some are left out when they are empty.
        rmp_serde::encode::write_named(out, self)
    }

    pub fn from_saved(bytes: impl AsRef<[u8]>) -> Result<Self, rmp_serde::decode::Error> {
        rmp_serde::from_slice(bytes.as_ref())
    }
}

/// A catalogue is saved as the edit that makes it from nothing. Its indexes follow from that, but
/// the origins of its translations do not.
pub(super) mod catalogue {
    use manifests::translations::Origins;
    use manifests::{Catalogue, Edit};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(catalogue: &Catalogue, to: S) -> Result<S::Ok, S::Error> {
        let put = catalogue.manifests().cloned().collect();
        let zones = catalogue.zones().map(|(zone, rules)| (zone.clone(), rules.clone())).collect();
        let ledgers = catalogue.ledgers().map(|(owner, ledger)| (owner.clone(), ledger.clone()));
        (Edit { put, remove: Vec::new(), zones, ledgers: ledgers.collect() }, &catalogue.origins)
            .serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Catalogue, D::Error> {
        let (edit, origins) = <(Edit, Origins)>::deserialize(from)?;
        let mut catalogue = Catalogue::default().edited(&edit);
        catalogue.origins = origins;
        Ok(catalogue)
    }
}
