//! Uploaded pictures. A manifest names each by its hash, so an approval covers the very file.

use events::access::Permission;
use events::event::{ArtworkErased, ArtworkUploaded};
use manifests::kinds::TieIn;
use manifests::{Digest, Edit, Finding, Id, Manifest, NamedPicture};
use projections::Environment;

use crate::{Context, Decision, Refusal};

pub fn upload(cx: Context, game: &Id, hash: Digest) -> Decision {
    cx.require_somewhere(Permission::Edit, game)?;
    let is_new = !cx.state.artwork.contains(&(game.clone(), hash));
    Ok(Vec::from_iter(is_new.then(|| ArtworkUploaded { game: game.clone(), hash }.into())))
}

/// Erasing a picture that players see would alter the game with no review, so it must be taken out
/// first. A tie-in's artwork is for staff only, and can be erased at any time.
pub fn erase(cx: Context, game: &Id, hash: Digest) -> Decision {
    cx.require(Permission::Administer, Some(game))?;
    if !cx.state.artwork.contains(&(game.clone(), hash)) {
        return Err(Refusal::NotFound(format!("artwork {}", hash.short())));
    }
    for environment in cx.state.environments_of(game) {
        if let Some(user) = environment.catalogue.naming_picture(hash).next() {
            let by = user.reference.clone();
            return Err(Refusal::PictureInUse { by, environment: environment.id.clone() });
        }
    }
    Ok(vec![ArtworkErased { game: game.clone(), hash }.into()])
}

/// An error for each picture that `edit` names and that is not uploaded, since nobody can approve
/// what they cannot see. Artwork that is already published may have been erased since.
pub fn missing(cx: Context, environment: &Environment, edit: &Edit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for manifest in &edit.put {
        let is_published = |hash: Digest| {
            let published = environment.catalogue.get(&manifest.reference);
            published.into_iter().flat_map(uploads_named_by).any(|named| named.hash == hash)
        };
        for NamedPicture { path, hash } in uploads_named_by(manifest) {
            let is_uploaded = cx.state.artwork.contains(&(environment.id.game.clone(), hash));
            if !is_uploaded && !is_published(hash) {
                let message = format!(
                    "the picture {} has not been uploaded, or was erased; upload it, or take it out",
                    hash.short()
                );
                let finding = Finding::error("missing-artwork", path, message);
                findings.push(finding.about(&manifest.reference));
            }
        }
    }
    findings
}

/// A manifest's pictures, and a tie-in's artwork.
fn uploads_named_by(manifest: &Manifest) -> Vec<NamedPicture> {
    let artwork = manifest.spec_as::<TieIn>().into_iter().flat_map(|tie_in| &tie_in.artwork);
    let artwork = artwork
        .enumerate()
        .map(|(index, hash)| NamedPicture { path: format!("/spec/artwork/{index}"), hash: *hash });
    artwork.chain(manifest.pictures()).collect()
}

#[cfg(test)]
mod tests {
    use events::{ChangeAction, Command};
    use manifests::read;
    use serde_json::json;

    use super::*;
    use crate::testing::{ADMIN, APPROVER, EDITOR, Log, hat, proposing, stage};

    #[test]
    fn a_picture_must_be_uploaded_to_be_published_and_taken_out_to_be_erased() {
        let mut log = Log::new();
        let game: Id = "orbit".parse().unwrap();
        let hash = Digest::of("a picture");
        let spec = json!({ "type": "cosmetic", "picture": hash });
        let pictured = json!({ "kind": "item", "id": "hat", "name": "Hat", "spec": spec });
        let proposal = proposing(&[read::manifest(&pictured).unwrap()]);
        log.run(EDITOR, &Command::OpenChange { environment: stage("prod"), proposal }).unwrap();
        let Err(Refusal::Errors(findings)) = log.act(EDITOR, ChangeAction::Submit) else {
            panic!("a picture that nobody can see was submitted");
        };
        assert_eq!((&*findings[0].code, &*findings[0].path), ("missing-artwork", "/spec/picture"));

        log.run(EDITOR, &Command::UploadArtwork { game: game.clone(), hash }).unwrap();
        log.act(EDITOR, ChangeAction::Submit).unwrap();
        log.approve(APPROVER).unwrap();
        log.publish().unwrap();
        let erase = Command::EraseArtwork { game, hash };
        let by = "item/hat".parse().unwrap();
        let in_use = Refusal::PictureInUse { by, environment: stage("prod") };
        assert_eq!(log.run(ADMIN, &erase), Err(in_use));

        log.submitted(EDITOR, "prod", proposing(&[hat("Hat")])).approve(APPROVER).unwrap();
        log.publish().unwrap();
        assert_eq!(log.run(ADMIN, &erase).unwrap(), ["artwork.erased"]);
    }
}
