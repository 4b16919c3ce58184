use api::{Statement, Sum};
use leptos::prelude::*;

use super::Drive;
use crate::receipts::{self, Bar};
use crate::ui::parts::{Card, use_go};

pub fn card(drive: Drive, statement: &Statement) -> Option<AnyView> {
    let bars = receipts::bars(&statement.by_period);
    let first = bars.first()?.day;
    let last = bars.last()?.day;
    let highest = bars.iter().map(|bar| bar.daily + bar.spread).fold(1.0, f64::max);
    let width = 100.0 / bars.len() as f64;
    let go = use_go();
    let bar = |(place, Bar { day, daily, spread }): (usize, &Bar)| {
        let part = |class: &'static str, from: f64, size: f64| {
            let [x, y, width, height] = [
                (place as f64 + 0.1) * width,
                100.0 - 100.0 * (from + size) / highest,
                0.8 * width,
                100.0 * size / highest,
            ]
            .map(|percent| format!("{percent:.2}%"));
            view! { <rect class=class x=x y=y width=width height=height /> }
        };
        let title = format!(
            "{}: about {} {}",
            day.format("%-d %b"),
            Sum::of((daily + spread).round()),
            statement.currency
        );
        let link = drive.lines(&[("standing", "counted"), ("day", &day.to_string())]);
        view! {
            <g on:click=move |_| go.run(link.clone())>
                {leptos::svg::title().child(title)}
                {part("daily", 0.0, *daily)}
                {part("spread", *daily, *spread)}
            </g>
        }
    };
    let drawn = bars.iter().enumerate().map(bar).collect_view();
    let is_spread = bars.iter().any(|bar| bar.spread > 0.0);
    let top = Sum::of(highest.round()).to_string();
    let card = view! {
        <Card title="Net receipts by day">
            <div class="movement receipts">
                <div class="scale"><span>{top}</span><span>"0"</span></div>
                <svg role="img" aria-label="Net receipts by day">{drawn}</svg>
                <div class="scale dates">{[first, last].map(|day| view! { <span>{day.format("%-d %b").to_string()}</span> })}</div>
            </div>
            {is_spread.then(|| view! { <p class="muted small">"The paler part is reported for a longer period, and is drawn spread over its days."</p> })}
        </Card>
    };
    Some(card.into_any())
}
