//! The names of the people and the manifests in an export.

use std::collections::{BTreeMap, HashMap, HashSet};

use events::access::Permission;
use events::{Actor, EnvironmentId};
use manifests::Ref;
use projections::read_models;
use sqlx::PgPool;

use crate::http::{Result, Staff};
use crate::people::names;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Person(Actor),
    Manifest(EnvironmentId, Ref),
}

#[derive(Default)]
pub struct Names(HashMap<Subject, String>);

impl Names {
    /// The names of those `subjects` that `staff` may know.
    pub async fn of(subjects: HashSet<Subject>, db: &PgPool, staff: &Staff) -> Result<Self> {
        let mut people = Vec::new();
        let mut manifests: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for subject in subjects {
            match subject {
                Subject::Person(actor) => people.push(actor),
                Subject::Manifest(environment, reference) => {
                    manifests.entry(environment).or_default().push(reference);
                }
            }
        }
        let people = names::of(db, staff.context(), people).await?;
        let mut names: HashMap<_, _> =
            people.into_iter().map(|(actor, name)| (Subject::Person(actor), name)).collect();
        for (environment, refs) in manifests {
            let found = of_manifests(&environment, refs, db, staff).await?;
            let subject = |reference| Subject::Manifest(environment.clone(), reference);
            names.extend(found.into_iter().map(|(reference, name)| (subject(reference), name)));
        }
        Ok(Self(names))
    }

    /// The subject's name, or an empty string if it has none.
    pub fn get(&self, subject: &Subject) -> &str {
        self.0.get(subject).map_or("", String::as_str)
    }
}

/// A manifest goes by its published name, or else the one that it had last, or else that in an open
/// change.
async fn of_manifests(
    id: &EnvironmentId,
    refs: Vec<Ref>,
    db: &PgPool,
    staff: &Staff,
) -> Result<HashMap<Ref, String>> {
    let mut names = HashMap::new();
    let Ok(environment) = staff.context().environment(id, Permission::Read) else {
        return Ok(names);
    };
    let mut unpublished = HashSet::new();
    for reference in refs {
        match environment.catalogue.get(&reference) {
            Some(manifest) => names.extend([(reference, manifest.name.clone())]),
            None => unpublished.extend([reference]),
        }
    }
    if !unpublished.is_empty() {
        let proposed = staff.state.changes_in(id).flat_map(|change| &change.content.edit.put);
        let proposed = proposed.filter(|manifest| unpublished.contains(&manifest.reference));
        names.extend(proposed.map(|manifest| (manifest.reference.clone(), manifest.name.clone())));
        let refs = Vec::from_iter(unpublished);
        names.extend(read_models::last_names(db, id, &refs).await?);
    }
    Ok(names)
}
