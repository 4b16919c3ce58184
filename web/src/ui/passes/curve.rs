use leptos::prelude::*;
use manifests::counted;
use projections::charts::{Frame, Scale, Spot, brief};

use crate::passes::grouped;
use crate::ui::parts::Plot;

/// A chart of the total XP that it takes to reach each tier.
#[component]
pub fn XpCurve(totals: Memo<Vec<u64>>) -> impl IntoView {
    move || {
        let totals = totals.get();
        let most = totals.last().copied().unwrap_or(0);
        let tiers = Scale::between(0.0, totals.len().max(1) as f64).whole();
        let xp = Scale::between(0.0, most as f64).whole().widened();
        let mut line = String::from("0,100");
        let mut marks = Vec::new();
        for (tier, total) in (1_u32..).zip(&totals) {
            let x = tiers.x(tier.into());
            line += &format!(" {x},{}", xp.y(*total as f64));
            marks.push((x, vec![format!("Tier {tier}"), format!("{} XP in all", grouped(*total))]));
        }
        let area = format!("{line} 100,100");
        let frame = Frame {
            across: tiers.across("Tier", brief),
            up: xp.up_briefly("XP in all"),
            spots: Spot::around(marks),
        };
        let summary = format!("{} XP for {}", grouped(most), counted(totals.len(), "tier"));
        let label = summary.clone();
        view! {
            <figure class="xp-curve">
                <figcaption><strong>"XP curve"</strong> <span class="muted">{summary}</span></figcaption>
                <Plot frame label class="trend">
                    <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                        <polygon points=area />
                        <polyline points=line />
                    </svg>
                </Plot>
            </figure>
        }
    }
}
