//! A drive's terms, stage and totals in words, the same in the console, on the printed page and on
//! the command line.

use events::charity::statement::{DriveSignOff, Sum};
use events::charity::{Dispute, Terms, Totals};
use manifests::kinds::{Basis, STORES, store_key};
use manifests::time::Instant;
use manifests::{Amount, listed};

pub fn store_name(store: &str) -> &str {
    let key = store_key(store);
    STORES.iter().find(|known| known.key == key).map_or(store, |known| known.name)
}

/// `699.30 USD for 100 units`.
pub fn totals(Totals { units, net }: &Totals) -> String {
    if net.is_empty() {
        return "no sales".into();
    }
    let net = net.iter().map(|(currency, sum)| format!("{} {currency}", Sum::of(sum)));
    let noun = if units == "1" { "unit" } else { "units" };
    format!("{} for {} {noun}", listed(net, "and"), Sum::of(units))
}

pub fn dispute(dispute: &Dispute) -> String {
    match dispute {
        Dispute::Differs(now) => {
            format!("Almanac now reads other lines from it, with {}", totals(now))
        }
        Dispute::Asks => "Almanac now has a question about its file".into(),
        Dispute::Refused => "Almanac now refuses its file".into(),
    }
}

/// `100% of net receipts, at least 1,000 USD`.
pub fn promise(terms: &Terms) -> String {
    let money = |amount: Amount| format!("{} {}", Sum::of(amount), terms.currency);
    let percent = terms.percent;
    let mut parts = vec![match terms.basis {
        Basis::Gross => format!("{percent}% of what players pay"),
        Basis::NetOfTax => format!("{percent}% of what players pay, less tax"),
        Basis::NetReceipts => format!("{percent}% of net receipts"),
        Basis::PerUnit => format!("{} a unit", terms.per_unit.map(money).unwrap_or_default()),
    }];
    parts.extend(terms.minimum.map(|minimum| format!("at least {}", money(minimum))));
    parts.extend(terms.cap.map(|cap| format!("at most {}", money(cap))));
    parts.join(", ")
}

pub fn window(terms: &Terms) -> String {
    let [start, end] = [Some(terms.start), terms.end]
        .map(|edge| edge.map(|edge| edge.civil.0.format("%-d %b %Y, %H:%M")));
    let end = end.map_or("with no end".into(), |end| format!("to {end}"));
    format!(
        "{} {end} ({})",
        start.map(|start| start.to_string()).unwrap_or_default(),
        terms.zone.replace('_', " ")
    )
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    Planned,
    Running,
    Ended,
    SignedOff,
}

impl Stage {
    pub fn of(terms: &Terms, sign_off: Option<DriveSignOff>, now: Instant) -> Self {
        match sign_off {
            Some(_) => Self::SignedOff,
            None if now < terms.start.at => Self::Planned,
            None if terms.end.is_none_or(|end| now < end.at) => Self::Running,
            None => Self::Ended,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Planned => "planned",
            Self::Running => "running",
            Self::Ended => "awaiting sign-off",
            Self::SignedOff => "signed off",
        }
    }
}
