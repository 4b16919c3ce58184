use api::{EnvironmentView, GameView};
use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;

use crate::address::Address;
use crate::changes::missing_role;
use crate::ui::session::{Staff, use_staff};

/// The current environment, which the URL names, and what the user may do in it. It never changes
/// under a page, since switching builds the page anew.
#[derive(Clone, Copy)]
pub struct Here {
    id: StoredValue<EnvironmentId>,
    staff: Staff,
}

pub fn use_here() -> Here {
    expect_context()
}

impl Here {
    /// The environment that players are in.
    pub const PRODUCTION: &str = "prod";

    pub(super) fn new(id: EnvironmentId) -> Self {
        Self { id: StoredValue::new(id), staff: use_staff() }
    }

    pub fn id(self) -> EnvironmentId {
        self.id.get_value()
    }

    /// Like `id`, but `None` once the frame is gone. It is for async work that may outlast the
    /// frame.
    pub(super) fn id_while_shown(self) -> Option<EnvironmentId> {
        self.id.try_get_value()
    }

    pub fn is_production(self) -> bool {
        self.id().name.as_str() == Self::PRODUCTION
    }

    pub fn link(self, address: &Address) -> String {
        address.within(&self.id())
    }

    pub fn may(self, permission: Permission) -> bool {
        self.staff.user.read().grants.allow_in(permission, &self.id())
    }

    /// A sentence that names the roles with `permission`, or `None` if the user has it.
    pub fn missing_role(self, permission: Permission) -> Option<String> {
        missing_role(&self.staff.user.read().grants, permission, &self.id())
    }

    pub fn game(self) -> Option<GameView> {
        self.staff.games.get()?.into_iter().find(|game| game.id == self.id().game)
    }

    pub fn environment(self) -> Option<EnvironmentView> {
        self.game()?.environments.into_iter().find(|environment| environment.id == self.id().name)
    }
}

/// A button that leads to a page for editors. Others see it disabled, with the reason.
#[component]
pub fn EditorLink(
    to: Address,
    label: &'static str,
    #[prop(optional)] primary: bool,
) -> impl IntoView {
    let here = use_here();
    move || match missing_role(&here.staff.user.read().grants, Permission::Edit, &here.id()) {
        Some(reason) => view! { <button disabled title=reason>{label}</button> }.into_any(),
        None => view! { <a class="button" class:primary=primary href=here.link(&to)>{label}</a> }
            .into_any(),
    }
}
