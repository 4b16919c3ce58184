use api::{Coverage, Page, TextEdit, TextFilter, TextView, TranslationOptions, TranslationReport};
use events::{ChangeId, EnvironmentId};
use web_sys::File;

use super::{Call, path};

pub fn coverage(environment: &EnvironmentId, change: Option<ChangeId>) -> Call<Coverage> {
    Call::get(path(environment, "languages")).query("change", change)
}

pub fn texts(environment: &EnvironmentId, filter: &TextFilter) -> Call<Page<TextView>> {
    Call::get(path(environment, "texts")).params(filter)
}

pub fn mend_text(environment: &EnvironmentId, edit: &TextEdit) -> Call<TranslationReport> {
    Call::post(path(environment, "texts")).json(edit)
}

/// The address of a file for translators.
pub fn translations_address(
    environment: &EnvironmentId,
    filter: &TextFilter,
    format: &str,
    embargoed: bool,
) -> String {
    let call = Call::<()>::get(path(environment, "translations")).params(filter);
    call.query("embargoed", embargoed.then_some(true)).address_as(format)
}

pub fn import_translations(
    environment: &EnvironmentId,
    file: File,
    options: &TranslationOptions,
) -> Call<TranslationReport> {
    Call::post(path(environment, "translations"))
        .params(options)
        .body("application/octet-stream", file.into())
}
