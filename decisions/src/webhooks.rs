//! Who may add and remove an environment's webhooks.

use std::sync::Arc;

use events::WebhookId;
use events::access::Permission;
use events::event::{WebhookAdded, WebhookRemoved};
use events::webhook::Subscription;

use crate::{Context, Decision, Refusal};

pub fn add(cx: Context, subscription: &Subscription) -> Decision {
    cx.environment(&subscription.environment, Permission::Administer)?;
    let webhook = WebhookId(cx.state.size());
    Ok(vec![WebhookAdded { webhook, subscription: subscription.clone() }.into()])
}

pub fn remove(cx: Context, webhook: WebhookId) -> Decision {
    cx.webhook(webhook)?;
    Ok(vec![WebhookRemoved { webhook }.into()])
}

impl<'a> Context<'a> {
    /// A webhook, if the actor administers its game.
    pub fn webhook(self, id: WebhookId) -> Result<&'a Subscription, Refusal> {
        let is_seen = |webhook: &&Arc<Subscription>| {
            self.environment(&webhook.environment, Permission::Read).is_ok()
        };
        let webhook = self.state.webhooks.get(&id).filter(is_seen);
        let webhook = webhook.ok_or_else(|| Refusal::NotFound(format!("webhook {id}")))?;
        self.environment(&webhook.environment, Permission::Administer)?;
        Ok(webhook)
    }
}
