use api::{
    BulkPreview, BulkRequest, BulkSelection, ChangeSummary, NewSavedView, NewTemplate, Page,
    SavedView, SavedViewEdit, TemplateName, TemplateView,
};
use events::EnvironmentId;
use manifests::Id;
use manifests::bulk::PricedIn;
use serde::de::IgnoredAny;

use super::{Call, path};

pub fn preview_bulk(
    environment: &EnvironmentId,
    request: &BulkRequest,
    cursor: Option<String>,
    rows: usize,
) -> Call<BulkPreview> {
    let call = Call::post(path(environment, "bulk"));
    call.query("limit", Some(rows)).query("cursor", cursor).json(request)
}

/// `request` must have the `confirm` of its preview.
pub fn confirm_bulk(environment: &EnvironmentId, request: &BulkRequest) -> Call<ChangeSummary> {
    Call::post(path(environment, "bulk")).json(request).minimal()
}

pub fn priced_in(environment: &EnvironmentId, selection: &BulkSelection) -> Call<PricedIn> {
    Call::post(path(environment, "bulk/priced-in")).json(selection)
}

pub fn saved_views(game: &Id) -> Call<Page<SavedView>> {
    Call::get(format!("/v1/games/{game}/views"))
}

pub fn save_view(game: &Id, id: &str, view: &NewSavedView) -> Call<IgnoredAny> {
    Call::put(format!("/v1/games/{game}/views/{id}")).json(view)
}

pub fn edit_view(game: &Id, id: &Id, edit: &SavedViewEdit) -> Call<IgnoredAny> {
    Call::patch(format!("/v1/games/{game}/views/{id}")).json(edit)
}

pub fn delete_view(game: &Id, id: &Id) -> Call<IgnoredAny> {
    Call::delete(format!("/v1/games/{game}/views/{id}"))
}

pub fn templates(environment: &EnvironmentId) -> Call<Page<TemplateView>> {
    Call::get(path(environment, "templates"))
}

pub fn keep_template(
    environment: &EnvironmentId,
    id: &str,
    template: &NewTemplate,
) -> Call<IgnoredAny> {
    Call::put(path(environment, format!("templates/{id}"))).json(template)
}

pub fn rename_template(environment: &EnvironmentId, id: &Id, name: String) -> Call<IgnoredAny> {
    Call::patch(path(environment, format!("templates/{id}"))).json(&TemplateName { name })
}

pub fn delete_template(environment: &EnvironmentId, id: &Id) -> Call<IgnoredAny> {
    Call::delete(path(environment, format!("templates/{id}")))
}
