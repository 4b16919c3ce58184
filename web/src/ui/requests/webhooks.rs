use api::{DeliveryView, NewWebhook, Page, WebhookView};
use events::{EnvironmentId, WebhookId};
use serde::de::IgnoredAny;

use super::{Call, path};

pub fn webhooks(environment: &EnvironmentId) -> Call<Page<WebhookView>> {
    Call::get(path(environment, "webhooks"))
}

pub fn add_webhook(environment: &EnvironmentId, request: &NewWebhook) -> Call<WebhookView> {
    Call::post(path(environment, "webhooks")).json(request)
}

pub fn remove_webhook(webhook: WebhookId) -> Call<IgnoredAny> {
    Call::delete(format!("/v1/webhooks/{webhook}"))
}

pub fn test_webhook(webhook: WebhookId) -> Call<IgnoredAny> {
    Call::post(format!("/v1/webhooks/{webhook}/test"))
}

pub fn resume_webhook(webhook: WebhookId) -> Call<IgnoredAny> {
    Call::post(format!("/v1/webhooks/{webhook}/resume"))
}

pub fn deliveries(webhook: WebhookId) -> Call<Page<DeliveryView>> {
    Call::get(format!("/v1/webhooks/{webhook}/deliveries"))
}

pub fn retry_delivery(webhook: WebhookId, number: i64) -> Call<IgnoredAny> {
    Call::post(format!("/v1/webhooks/{webhook}/deliveries/{number}/retry"))
}
