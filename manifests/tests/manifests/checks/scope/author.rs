//! Random manifests from a small world of ids, so that they often name, share and contradict.

use almanac_manifests::{Kind, Manifest, Ref, read};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::written;

/// The kinds to write, each as often as it is listed.
const KINDS: &str = "battlePass battlePass challenge charityDrive config config configType dlc \
    event event item item item ladder mode offer offer offer offer rotation rotation season season \
    signatureMode tieIn tieIn";

pub struct Author(TestRunner);

impl Author {
    pub fn seeded() -> Self {
        Self(TestRunner::deterministic())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(&mut self.0).unwrap().current()
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// One of the words of `options`.
    fn word(&mut self, options: &'static str) -> &'static str {
        self.pick(&Vec::from_iter(options.split_whitespace()))
    }

    /// A value one time in `chances`, and otherwise null.
    fn rarely<T: Into<Value>>(&mut self, chances: usize, make: impl Fn(&mut Self) -> T) -> Value {
        if self.one_in(chances) { make(self).into() } else { Value::Null }
    }

    fn id(&mut self) -> &'static str {
        self.word("a b c")
    }

    fn item(&mut self) -> &'static str {
        self.word("a b c d e")
    }

    fn reference(&mut self, kinds: &'static str) -> String {
        let kind = self.word(kinds);
        let id = if matches!(kind, "item" | "offer") { self.item() } else { self.id() };
        format!("{kind}/{id}")
    }

    pub fn any_ref(&mut self) -> Ref {
        let kinds = if self.one_in(40) { "settings" } else { KINDS };
        let reference = self.reference(kinds);
        let (kind, id) = reference.split_once('/').unwrap();
        let id = if self.one_in(15) { id.to_uppercase() } else { id.into() };
        format!("{kind}/{id}").parse().unwrap()
    }

    /// A manifest that is sound by itself, whatever it does to the others.
    pub fn manifest(&mut self, reference: &Ref) -> Manifest {
        let kind = reference.kind;
        let mut fields = json!({ "spec": self.spec(kind) });
        fields["schedule"] = match kind {
            Kind::Settings => Value::Null,
            Kind::Season | Kind::CharityDrive => self.one_window("UTC Europe/Berlin"),
            Kind::Rotation => self.weekly(),
            Kind::Challenge | Kind::Event => self.schedule(),
            _ => self.rarely(4, Self::schedule),
        };
        if !matches!(kind, Kind::Settings | Kind::Season) {
            fields["audience"] = self.rarely(
                4,
                |author| json!({ author.word("platforms regions"): [author.word("north south")] }),
            );
        }
        if kind != Kind::Settings {
            let reveals = "2027-01-01T00:00:00Z 2027-03-01T00:00:00Z 2027-05-01T00:00:00Z";
            fields["revealAt"] = self.rarely(8, |author| author.word(reveals));
        }
        fields["translations"] =
            self.rarely(10, |author| json!({ author.word("de fr"): { "name": "Nom" } }));
        drop_nulls(&mut fields);
        read::manifest(&written(&reference.to_string(), fields)).unwrap()
    }

    fn schedule(&mut self) -> Value {
        if self.one_in(3) { self.weekly() } else { self.one_window("UTC Europe/Berlin local") }
    }

    fn anchor(&mut self) -> String {
        self.reference("season season season event event battlePass")
    }

    fn one_window(&mut self, zones: &'static str) -> Value {
        let duration = self.word("P3D P20D P60D");
        if self.one_in(3) {
            let duration = self.rarely(2, |_| duration);
            let day = self.pick(&[1, 10, 40]);
            return json!({ "type": "relative", "to": self.anchor(), "startDay": day, "duration": duration });
        }
        // The clocks of Berlin skip the third of these.
        let start =
            self.word("2026-11-01T10:00 2027-01-20T10:00 2027-03-28T02:30 2027-03-01T10:00");
        json!({ "type": "once", "zone": self.word(zones), "start": start, "duration": duration })
    }

    fn weekly(&mut self) -> Value {
        let cron = format!("0 10 * * {}", self.word("MON THU"));
        let mut weekly = json!({ "type": "cron", "zone": "UTC", "cron": cron, "duration": "P7D" });
        if self.one_in(2) {
            weekly["during"] = self.anchor().into();
        } else {
            weekly["from"] = self.word("2027-01-01T00:00 2027-03-01T00:00").into();
            weekly["until"] = "2027-05-01T00:00".into();
        }
        weekly
    }

    fn reward(&mut self) -> Value {
        json!({ "item": self.item(), "quantity": self.pick(&[1, 1, 1, 2, 500]) })
    }

    fn price(&mut self) -> Value {
        let amount = self.word("5 5.00 6.99 6.99 9.99 700 1.001");
        json!({ "amount": amount, "currency": self.word("USD USD USD USD EUR") })
    }

    fn skus(&mut self) -> Value {
        json!({ self.word("steam Steam"): [self.word("x y z")] })
    }

    fn spec(&mut self, kind: Kind) -> Value {
        let cell = self.rarely(6, |author| author.word("north south"));
        match kind {
            Kind::BattlePass => json!({
                "season": self.id(), "xpPerTier": self.pick(&[100, 200]), "tiers": [{ "free": [self.reward()] }],
            }),
            Kind::Challenge => json!({
                "objective": self.word("Win Play"), "xp": self.pick(&[100, 9000]), "pass": self.rarely(2, Self::id),
            }),
            Kind::CharityDrive => json!({
                "beneficiaries": [{ "name": "A cause", "share": "100" }], "skus": self.skus(),
                "basis": "gross", "currency": "USD", "percent": self.word("100 100 50"),
            }),
            Kind::Config => json!({
                "type": self.id(), "value": { self.word("gift other"): self.reference("item item event") },
            }),
            Kind::ConfigType => json!({ "schema": self.pick(&[
                json!({ "properties": { "gift": { "format": "almanac-ref" } } }),
                json!({ "required": ["gift"] }),
                json!({ "dependencies": { "other": { "properties": { "other": { "format": "almanac-ref" } } } } }),
            ]) }),
            Kind::Dlc => json!({ "type": "mission", "plugin": "p", "price": self.price() }),
            Kind::Event => json!({
                "mode": self.rarely(2, Self::id), "rewards": [self.reward()],
                "xpMultiplier": self.rarely(3, |author| author.pick(&[2, 200])),
            }),
            Kind::Item => json!({
                "type": self.word("cosmetic cosmetic boost"), "cell": cell,
                "passExclusive": self.one_in(6), "gameplayStatsAffected": self.one_in(8),
            }),
            Kind::Ladder => self.ladder(),
            Kind::Mode => {
                json!({ "features": [self.word("teams tanks")], "cabinet": self.one_in(2), "cell": cell })
            }
            Kind::Offer => json!({
                "items": [{ "item": self.item() }], "prices": [self.price()],
                "cost": self.rarely(3, Self::reward), "skus": self.skus(),
            }),
            Kind::Rotation => {
                let members = "offer offer offer battlePass event challenge mode dlc";
                json!({ "slots": [[self.reference(members)], [self.reference(members)]] })
            }
            Kind::Season => json!({ "balancePatchDay": self.rarely(3, |_| 30) }),
            Kind::Settings => {
                let usd = |amount| json!({ "amount": amount, "currency": "USD" });
                json!({
                    "platforms": [self.word("north south")], "regions": ["north"], "cells": ["south"],
                    "languages": self.rarely(2, |_| ["de"]), "charityDrivesPerYear": 1,
                    "priceBounds": { "mission": { "min": usd("1"), "max": usd("8") } },
                })
            }
            Kind::SignatureMode => {
                json!({ "baseModeId": self.id(), "requiredFeatures": [self.word("teams tanks")] })
            }
            Kind::TieIn => self.tie_in(),
            _ => json!({}),
        }
    }

    fn ladder(&mut self) -> Value {
        let gold = self.pick(&[1000, 1500]);
        let season = self.id();
        let mut earned = |rank| {
            let reward = json!({ "item": self.word("a b"), "quantity": self.pick(&[1, 2]) });
            json!({ "season": season, "rank": rank, "rewards": [reward] })
        };
        let rewards = [earned("bronze"), earned("gold")];
        json!({
            "ranks": [{ "id": "bronze", "minRating": 0 }, { "id": "gold", "minRating": gold }],
            "rewards": rewards, "mode": self.rarely(2, Self::id),
        })
    }

    fn tie_in(&mut self) -> Value {
        let licence = json!({
            "end": self.rarely(2, |author| author.word("2027-02-20T00:00:00Z 2027-04-01T00:00:00Z")),
            "regions": self.rarely(3, |_| ["north"]),
        });
        json!({
            "partner": "A partner", "approvalTicket": "T", "items": [self.item()], "licence": licence,
            "drive": self.rarely(2, Self::id), "signOffs": [self.word("legal brand platform")],
        })
    }
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_nulls);
    }
}
