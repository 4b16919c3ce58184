//! The pictures of tie-ins. A manifest names each by its hash, so an approval covers the very file.

use events::access::Permission;
use events::event::{ArtworkErased, ArtworkUploaded};
use manifests::kinds::TieIn;
use manifests::{Digest, Edit, Finding, Id};
use projections::Environment;

use crate::{Context, Decision, Refusal};

pub fn upload(cx: Context, game: &Id, hash: Digest) -> Decision {
    cx.require_somewhere(Permission::Edit, game)?;
    let is_new = !cx.state.artwork.contains(&(game.clone(), hash));
    Ok(Vec::from_iter(is_new.then(|| ArtworkUploaded { game: game.clone(), hash }.into())))
}

pub fn erase(cx: Context, game: &Id, hash: Digest) -> Decision {
    cx.require(Permission::Administer, Some(game))?;
    if !cx.state.artwork.contains(&(game.clone(), hash)) {
        return Err(Refusal::NotFound(format!("artwork {}", hash.short())));
    }
    Ok(vec![ArtworkErased { game: game.clone(), hash }.into()])
}

/// An error for each picture that `edit` names and that is not uploaded, since nobody can approve
/// what they cannot see. A picture that is already published may have been erased since.
pub fn missing(cx: Context, environment: &Environment, edit: &Edit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (manifest, tie_in) in
        edit.put.iter().filter_map(|manifest| Some((manifest, manifest.spec_as::<TieIn>()?)))
    {
        let published = environment
            .catalogue
            .get(&manifest.reference)
            .and_then(|published| published.spec_as::<TieIn>());
        for (index, hash) in tie_in.artwork.iter().enumerate() {
            let is_uploaded = cx.state.artwork.contains(&(environment.id.game.clone(), *hash));
            if !is_uploaded && published.is_none_or(|published| !published.artwork.contains(hash)) {
                let message = format!(
                    "the artwork {} has not been uploaded; upload it, or take it out",
                    hash.short()
                );
                let finding =
                    Finding::error("missing-artwork", format!("/spec/artwork/{index}"), message);
                findings.push(finding.about(&manifest.reference));
            }
        }
    }
    findings
}
