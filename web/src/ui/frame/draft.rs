//! The change in which a user's edits gather until they submit it.

use api::{Amendment, ChangeRequest, ChangeState, ChangeSummary, ChangeView, Problem};
use events::{ChangeId, UserId};
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use manifests::counted;

use super::{Here, use_here};
use crate::address::Address;
use crate::changes::widened_title;
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

/// The user's draft: the newest change in this environment that they opened, that is not yet
/// submitted, and that is not `standalone`.
#[derive(Clone, Copy)]
pub struct Draft {
    here: Here,
    user: UserId,
    /// The draft's summary and totals, or `Some(None)` once the user is known to have none.
    pub remote: Remote<Option<ChangeView>>,
    id: Memo<Option<ChangeId>>,
}

pub fn use_draft() -> Draft {
    expect_context()
}

impl Draft {
    pub(super) fn load(here: Here) -> Self {
        let user = use_staff().user.get_untracked().id;
        let remote = Remote::new(move || async move {
            match find(here, user).await? {
                Some(draft) => requests::change_totals(draft.id, None).await.map(Some),
                None => Ok(None),
            }
        });
        let id = Memo::new(move |_| {
            remote.with(|draft| draft.as_ref().map(|change| change.summary.id)).flatten()
        });
        Self { here, user, remote, id }
    }

    /// The draft's id. Pass it as the `change` of a request, so that the answer includes the user's
    /// own edits.
    pub fn id(self) -> Option<ChangeId> {
        self.id.get()
    }

    /// The draft's id as the server has it now. `id` lags just after a save has opened the draft.
    pub async fn fresh_id(self) -> Result<Option<ChangeId>, Problem> {
        Ok(find(self.here, self.user).await?.map(|draft| draft.id))
    }

    /// Adds `amendment` to the draft. With no draft it opens one, called `title`.
    pub async fn save(self, title: String, amendment: Amendment) -> Result<ChangeSummary, Problem> {
        let environment = self.here.id();
        // The draft is looked up again, since amending one that was submitted in another tab would
        // take it out of review.
        if let Some(draft) = find(self.here, self.user).await? {
            let title = amendment.title.clone().or(widened_title(&draft.title, &title));
            return requests::amend(draft.id, &Amendment { title, ..amendment }).await;
        }
        let Amendment { put, remove, bases, .. } = amendment;
        requests::open_change(
            &environment,
            &ChangeRequest { title, put, remove, bases, adopt_zones: None },
        )
        .await
    }
}

async fn find(here: Here, user: UserId) -> Result<Option<ChangeSummary>, Problem> {
    let Some(environment) = here.id_while_shown() else { return Ok(None) };
    let open = requests::open_changes(&environment).all().await?;
    let own = open.into_iter().find(|change| {
        change.state == ChangeState::Draft
            && !change.standalone
            && change.authors.first() == Some(&user)
    });
    Ok(own)
}

#[component]
pub fn DraftBar() -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let path = use_location().pathname;
    move || {
        let change = draft.remote.get()??;
        let review = here.link(&Address::Change(change.summary.id));
        let errors = change.totals?.errors;
        let errors = if errors == 0 { "no errors".into() } else { counted(errors, "error") };
        let state = format!(
            "{}, {errors}. Nothing is live until it is published.",
            counted(change.summary.manifests, "edit")
        );
        (*path.read() != review).then(|| {
            view! {
                <section class="draft-bar" aria-label="Your draft">
                    <p role="status"><strong>"Your draft"</strong> " " {state}</p>
                    <a class="button primary" href=review>"Review draft"</a>
                </section>
            }
        })
    }
}
