use api::{CodeView, NewCode};
use manifests::Id;
use manifests::kinds::CodeId;

use super::Call;

pub fn keep_code(game: &Id, request: &NewCode) -> Call<CodeView> {
    Call::post(format!("/v1/games/{game}/codes")).json(request)
}

pub fn code(game: &Id, id: CodeId) -> Call<CodeView> {
    Call::get(format!("/v1/games/{game}/codes/{id}"))
}
