//! Reads the bodies that hold manifests, with the faults of all of them at once.

use std::collections::{BTreeMap, HashSet};

use api::{Amendment, ChangeRequest};
use events::Proposal;
use manifests::{Budget, Finding, Manifest, Ref, json, limits};
use serde_json::Value;
use tokio::task::block_in_place;

use crate::http::{self, Input, Result, Write};

/// The proposal in a body that gives a change's whole content.
pub fn whole(write: &Write) -> Result<Proposal> {
    let (ChangeRequest { title, remove, adopt_zones, bases, .. }, mut entries) = read(write)?;
    entries.name("remove", &remove);
    let put = entries.based_on(&bases)?;
    Ok(Proposal {
        title,
        put,
        remove,
        adopt_zones: adopt_zones.unwrap_or_default(),
        bases,
        ..Proposal::default()
    })
}

/// The proposal in a body that amends a change, and the refs to restore.
pub fn amendment(write: &Write) -> Result<(Proposal, Vec<Ref>)> {
    let (Amendment { title, remove, restore, bases, .. }, mut entries) = read(write)?;
    entries.name("remove", &remove);
    entries.name("restore", &restore);
    let put = entries.based_on(&bases)?;
    Ok((
        Proposal { title: title.unwrap_or_default(), put, remove, bases, ..Proposal::default() },
        restore,
    ))
}

/// The manifests of a request's `put`, and what is wrong with the request so far.
#[derive(Default)]
pub struct Entries {
    pub put: Vec<Manifest>,
    pub faults: Vec<Finding>,
    named: HashSet<Ref>,
    budget: Budget,
}

/// Reads the request without its `put`, and the manifests of `put` apart. A malformed request comes
/// back as the default, and `Entries::faults` says why.
pub fn read<T: Input + Default>(write: &Write) -> Result<(T, Entries)> {
    let mut body = write.value()?;
    let written = body.get_mut("put").and_then(Value::as_array_mut).map(std::mem::take);
    let mut entries = Entries::default();
    let request = block_in_place(|| http::read(&body)).unwrap_or_else(|faults| {
        entries.faults = faults;
        T::default()
    });
    block_in_place(|| {
        // Each JSON value is dropped once it is read, since its manifest holds a copy.
        for (index, manifest) in written.unwrap_or_default().into_iter().enumerate() {
            entries.add(&format!("/put/{index}"), &manifest);
            if entries.faults.len() >= limits::FAULTS_LISTED {
                break;
            }
        }
    });
    Ok((request, entries))
}

impl Entries {
    fn add(&mut self, place: &str, written: &Value) {
        match manifests::read::manifest_within(written, &self.budget) {
            Ok(manifest) => {
                self.claim(place, &manifest.reference);
                self.put.push(manifest);
            }
            // A finding with no ref can only point into the request.
            Err(found) => {
                self.faults.extend(found.into_iter().map(|fault| {
                    if fault.reference.is_some() { fault } else { fault.under(place) }
                }));
            }
        }
    }

    /// Notes the refs of another field of the request.
    pub fn name(&mut self, field: &str, refs: &[Ref]) {
        for (index, reference) in refs.iter().enumerate() {
            self.claim(&format!("/{field}/{index}"), reference);
        }
    }

    fn claim(&mut self, place: &str, reference: &Ref) {
        if !self.named.insert(reference.clone()) && self.faults.len() < limits::FAULTS_LISTED {
            let message = format!("the change names {reference} twice; keep one");
            self.faults.push(Finding::error("duplicate-ref", place, message));
        }
    }

    /// The manifests, if nothing is wrong.
    fn based_on(mut self, bases: &BTreeMap<Ref, u32>) -> Result<Vec<Manifest>, Vec<Finding>> {
        if self.faults.is_empty() {
            self.faults.extend(
                bases.keys().filter(|reference| !self.named.contains(reference)).map(|reference| {
                    let message = format!("the change neither puts nor removes {reference}");
                    Finding::invalid(json::pointer("/bases", reference), message)
                }),
            );
        }
        if self.faults.is_empty() { Ok(self.put) } else { Err(self.faults) }
    }
}
