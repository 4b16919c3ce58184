//! Who may fetch a picture: whoever could have been sent its hash.

use super::CatalogueAt;
use crate::answer::Recipient;
use crate::targeting::Alteration;
use crate::visibility::source::Source;
use crate::{Digest, Manifest, pictures};

impl<'a> CatalogueAt<'a> {
    /// Whether the picture is named by something that `recipient` may know of. The request names no
    /// player, so it is enough that one of these players could get it.
    pub fn shows_picture(&self, hash: Digest, recipient: Recipient) -> bool {
        let catalogue = self.catalogue();
        let is_known = |manifest: &'a Manifest| {
            self.could_show(manifest)
                && (recipient == Recipient::Server || self.is_running_for_anyone(manifest))
        };
        let puts_it_on_a_known_target = |Alteration { targets, patch, .. }: &Alteration| {
            let Some(patch) = patch else { return false };
            targets.iter().filter_map(|target| catalogue.get(target)).any(|target| {
                let set = pictures::in_a_spec(target.kind(), patch, "");
                set.iter().any(|picture| picture.hash == hash) && is_known(target)
            })
        };
        catalogue.naming_picture(hash).filter(|manifest| is_known(manifest)).any(|manifest| {
            let mut alterations = manifest.alterations().into_iter();
            !manifest.kind().is_of_targeting()
                || alterations.any(|sourced| puts_it_on_a_known_target(&sourced.alteration))
        })
    }

    /// Whether the manifest needs no window, or has one that is open somewhere.
    fn is_running_for_anyone(&self, manifest: &'a Manifest) -> bool {
        let source = &self.judge.source;
        let mut is_running = !source.needs_a_window(manifest)
            || self.catalogue().is_being_claimed(manifest, self.at());
        source.each_window(manifest, self.judge.rest_of_day, |airtime| {
            is_running |= airtime.window.extent.contains(self.at())
                && airtime.rotation.is_none_or(|rotation| self.could_show(rotation));
        });
        is_running
    }
}
