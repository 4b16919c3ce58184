use api::*;
use events::{TokenId, UserId};
use serde::de::IgnoredAny;

use super::Call;

pub fn session() -> Call<SessionView> {
    Call::get("/v1/session")
}

pub fn sign_in(request: &SignIn) -> Call<IgnoredAny> {
    Call::post("/v1/session").json(request)
}

pub fn sign_in_to_demo(user: UserId) -> Call<IgnoredAny> {
    Call::post("/v1/session/demo").json(&DemoSignIn { user })
}

pub fn sign_out() -> Call<IgnoredAny> {
    Call::delete("/v1/session")
}

pub fn set_up(request: &Setup) -> Call<IgnoredAny> {
    Call::post("/v1/setup").json(request)
}

pub fn join(request: &Join) -> Call<IgnoredAny> {
    Call::post("/v1/join").json(request)
}

pub fn users() -> Call<Page<UserView>> {
    Call::get("/v1/users")
}

pub fn invite(request: &NewUser) -> Call<Invited> {
    Call::post("/v1/users").json(request)
}

pub fn invite_again(user: UserId) -> Call<Invited> {
    Call::post(format!("/v1/users/{user}/invitation"))
}

pub fn set_grants(user: UserId, request: &UserGrants) -> Call<UserGrants> {
    Call::put(format!("/v1/users/{user}/grants")).json(request)
}

pub fn tokens() -> Call<Page<TokenView>> {
    Call::get("/v1/tokens")
}

pub fn issue_token(request: &NewToken) -> Call<TokenView> {
    Call::post("/v1/tokens").json(request)
}

pub fn revoke_token(token: TokenId) -> Call<IgnoredAny> {
    Call::delete(format!("/v1/tokens/{token}"))
}

pub fn set_password(request: &NewPassword) -> Call<IgnoredAny> {
    Call::put("/v1/session/password").json(request)
}

pub fn erase(user: UserId) -> Call<IgnoredAny> {
    Call::delete(format!("/v1/users/{user}"))
}

pub fn groups() -> Call<GroupRoles> {
    Call::get("/v1/groups")
}

pub fn map_groups(request: &GroupRoles) -> Call<IgnoredAny> {
    Call::put("/v1/groups").json(request)
}

pub fn check_invitation(secret: String) -> Call<InvitationState> {
    Call::post("/v1/join/check").json(&InvitationLink { secret })
}

pub fn order_environments(game: &manifests::Id, order: Vec<manifests::Id>) -> Call<GameView> {
    Call::put(format!("/v1/games/{game}/environments")).json(&EnvironmentOrder { order })
}
