use api::{GameView, UserView};
use events::Actor;
use events::access::Permission;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use manifests::Id;

use crate::ui::requests::{self, Remote};

/// Who is signed in, and the games and colleagues that they can see.
#[derive(Clone, Copy)]
pub struct Staff {
    pub user: Signal<UserView>,
    pub games: Remote<Vec<GameView>>,
    pub people: Remote<Vec<UserView>>,
    /// Whether the server has an OpenID provider.
    pub single_sign_on: bool,
}

pub fn use_staff() -> Staff {
    expect_context()
}

impl Staff {
    pub(super) fn load(user: Signal<UserView>, single_sign_on: bool) -> Self {
        let path = use_location().pathname;
        let games = Remote::new(move || {
            // Reads again on each navigation, since the frame shows releases and open changes,
            // which colleagues alter.
            path.track();
            requests::games().all()
        });
        Self { user, games, people: Remote::new(|| requests::users().all()), single_sign_on }
    }

    /// Whether the user has `permission` on `game`, or on all games if that is `None`.
    pub fn may(self, permission: Permission, game: Option<&Id>) -> bool {
        self.user.read().grants.allow(permission, game)
    }

    /// The games on which the user manages people, tokens and environments.
    pub fn administered(self) -> Vec<GameView> {
        let mut games = self.games.get().unwrap_or_default();
        games.retain(|game| self.may(Permission::Administer, Some(&game.id)));
        games
    }

    pub fn name(self, actor: Actor) -> String {
        let Some(id) = actor.user() else { return "Almanac".into() };
        let name =
            self.people.with(|all| Some(all.iter().find(|person| person.id == id)?.name.clone()));
        name.flatten().unwrap_or_else(|| format!("Person {id}"))
    }

    /// "Editor and Approver".
    pub fn names(self, users: &[events::UserId]) -> String {
        manifests::listed(users.iter().map(|user| self.name(Actor::User(*user))), "and")
    }
}
