use leptos::prelude::*;
use manifests::counted;

use crate::passes::grouped;

/// A chart of the total XP that it takes to reach each tier.
#[component]
pub fn XpCurve(totals: Memo<Vec<u64>>) -> impl IntoView {
    let most = move || totals.read().last().copied().unwrap_or(0);
    let points = move || {
        let tiers = totals.read().len().max(1) as f64;
        let most = most().max(1) as f64;
        let point = |(index, total): (usize, &u64)| {
            format!(
                " {:.2},{:.2}",
                (index + 1) as f64 * 100.0 / tiers,
                100.0 - *total as f64 * 100.0 / most
            )
        };
        format!("0,100{}", totals.read().iter().enumerate().map(point).collect::<String>())
    };
    let summary =
        move || format!("{} XP for {}", grouped(most()), counted(totals.read().len(), "tier"));
    view! {
        <figure class="xp-curve">
            <figcaption><strong>"XP curve"</strong> <span class="muted">{summary}</span></figcaption>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=summary>
                <polygon points=move || points() + " 100,100" />
                <polyline points=points />
            </svg>
            <p class="hint"><span>"Start"</span><span>{move || format!("Tier {}", totals.read().len())}</span></p>
        </figure>
    }
}
