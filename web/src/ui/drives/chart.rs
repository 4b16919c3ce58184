use api::{Statement, Sum};
use leptos::prelude::*;
use projections::charts::{Frame, Scale, Spot, day_number, rounded};

use super::Drive;
use crate::receipts::{self, Bar};
use crate::ui::parts::{Card, Plot, percent, use_go};

pub fn card(drive: Drive, statement: &Statement) -> Option<AnyView> {
    let bars = receipts::bars(&statement.by_period);
    let days =
        Scale::between(day_number(bars.first()?.day) - 0.5, day_number(bars.last()?.day) + 0.5);
    let highest = bars.iter().map(|bar| bar.daily + bar.spread).fold(1.0, f64::max);
    let amounts = Scale::between(0.0, highest).widened();
    let currency = &statement.currency;
    let bar = |Bar { day, daily, spread }: &Bar| {
        let [left, right] = [-0.4, 0.4].map(|side| days.x(day_number(*day) + side));
        let part = |class: &'static str, from: f64, size: f64| {
            let [bottom, top] = [from, from + size].map(|amount| amounts.y(amount));
            let [x, y, width, height] =
                [left, top, right - left, bottom - top].map(rounded).map(percent);
            view! { <rect class=class x=x y=y width=width height=height /> }
        };
        (part("daily", 0.0, *daily), part("spread", *daily, *spread))
    };
    let mark = |Bar { day, daily, spread }: &Bar| {
        let amount = format!("About {} {currency}", Sum::of((daily + spread).round()));
        (days.x(day_number(*day)), vec![day.format("%-d %b %Y").to_string(), amount])
    };
    let frame = Frame {
        across: days.dates("Day"),
        up: amounts.up_briefly(&currency.to_string()),
        spots: Spot::around(bars.iter().map(mark)),
    };
    let drawn = bars.iter().map(bar).collect_view();
    let is_spread = bars.iter().any(|bar| bar.spread > 0.0);
    let go = use_go();
    let on_pick = Callback::new(move |index: usize| {
        if let Some(bar) = bars.get(index) {
            go.run(drive.lines(&[("standing", "counted"), ("day", &bar.day.to_string())]));
        }
    });
    let card = view! {
        <Card title="Net receipts by day">
            <Plot frame on_pick class="receipts" label="Net receipts by day">{drawn}</Plot>
            {is_spread.then(|| view! { <p class="muted small">"The paler part is reported for a longer period, and is drawn spread over its days."</p> })}
        </Card>
    };
    Some(card.into_any())
}
