//! Polls the log's size, and refreshes the page when it grows, so that colleagues' edits appear
//! without a reload.
//!
//! It polls because a browser opens only six connections to a host over HTTP/1.1, so a stream for
//! each tab would soon block every other request.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::ui::requests::{self, Refresh};

const INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq)]
enum Connection {
    Up,
    Halted(String),
    Down,
    SignedOut,
}

#[component]
pub fn LogPoller() -> impl IntoView {
    let refresh = expect_context::<Refresh>();
    let seen = StoredValue::new(None);
    let is_polling = StoredValue::new(false);
    let connection = RwSignal::new(Connection::Up);
    let poll = move || {
        if document().hidden()
            || is_polling.try_update_value(|is_polling| std::mem::replace(is_polling, true))
                != Some(false)
        {
            return;
        }
        spawn_local(async move {
            let head = requests::log_head().await;
            is_polling.try_set_value(false);
            let now = match &head {
                Ok(head) if head.size.is_some() => {
                    head.halted.clone().map_or(Connection::Up, Connection::Halted)
                }
                Ok(_) => Connection::SignedOut,
                Err(_) => Connection::Down,
            };
            let size = head.ok().and_then(|head| head.size);
            let before = seen.try_update_value(|seen| size.and_then(|size| seen.replace(size)));
            let was_cut_off = connection.try_get_untracked().is_some_and(|before| before != now);
            if size.is_some()
                && (was_cut_off || before.flatten().is_some_and(|before| Some(before) != size))
            {
                refresh.trigger();
            }
            connection.try_maybe_update(|connection| {
                (std::mem::replace(connection, now.clone()) != now, ())
            });
        });
    };
    poll();
    let timer = set_interval_with_handle(poll, INTERVAL).ok();
    on_cleanup(move || timer.into_iter().for_each(|timer| timer.clear()));
    move || {
        let message = match connection.get() {
            Connection::Up => return None,
            Connection::Halted(why) => {
                let text = "Nothing can be saved until an operator acts. \
                            Game servers are still served. The cause: ";
                (text, why.replace('`', "\"")).into_any()
            }
            Connection::Down => {
                let text = "Almanac cannot be reached, so this page may be out of date. \
                            What you have typed is kept.";
                text.into_any()
            }
            Connection::SignedOut => view! {
                "Your sign-in has expired. What you have typed is kept. "
                <a href="/" target="_blank">"Sign in again"</a> " in another tab, and go on here."
            }
            .into_any(),
        };
        Some(view! { <p class="notice caution" role="status">{message}</p> })
    }
}
