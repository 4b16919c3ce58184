//! Random manifests from a small world of ids, so that they often name, share and contradict.

use std::collections::BTreeSet;

use almanac_manifests::targeting::UNPATCHABLE_IN_SPEC;
use almanac_manifests::{Kind, Manifest, Ref, read};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::written;

mod rewards;

/// The kinds to write, each as often as it is listed.
const KINDS: &str = "battlePass battlePass challenge charityDrive config config configType dlc \
    event event item item item ladder mode offer offer offer offer rotation rotation season season \
    signatureMode tieIn tieIn override override override override override experiment segment segment \
    gift gift goal lootTable lootTable lootTable news";

/// The kinds that overrides alter, each as often as it is listed.
const TARGETS: &str = "battlePass challenge config config dlc event item ladder mode offer offer offer \
    signatureMode gift goal lootTable lootTable news";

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
        let id =
            if matches!(kind, "item" | "offer" | "override") { self.item() } else { self.id() };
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
            Kind::Settings | Kind::Segment => Value::Null,
            Kind::Season | Kind::CharityDrive | Kind::Goal => self.one_window("UTC Europe/Berlin"),
            Kind::Rotation => self.weekly(),
            Kind::Challenge | Kind::Event => self.schedule(),
            Kind::Override | Kind::Experiment | Kind::Gift | Kind::News => {
                self.rarely(2, Self::schedule)
            }
            _ => self.rarely(4, Self::schedule),
        };
        if !matches!(kind, Kind::Settings | Kind::Season | Kind::Segment) {
            fields["audience"] = self.rarely(3, Self::audience);
        }
        if kind != Kind::Settings {
            let reveals = "2027-01-01T00:00:00Z 2027-03-01T00:00:00Z 2027-05-01T00:00:00Z";
            fields["revealAt"] = self.rarely(8, |author| author.word(reveals));
        }
        fields["translations"] =
            self.rarely(10, |author| json!({ author.word("de fr"): { "name": "Nom" } }));
        drop_nulls(&mut fields);
        // A patch comes last, since its nulls remove fields.
        match kind {
            Kind::Override => fields["spec"] = self.spec_of_an_override(),
            Kind::Experiment => fields["spec"] = self.spec_of_an_experiment(),
            _ => {}
        }
        read::manifest(&written(&reference.to_string(), fields)).unwrap()
    }

    fn audience(&mut self) -> Value {
        match self.below(4) {
            0 => json!({ self.word("segments exceptSegments"): [self.id()] }),
            1 => json!({ "rollout": self.rollout() }),
            _ => json!({ self.word("platforms regions"): [self.word("north south")] }),
        }
    }

    fn rollout(&mut self) -> Value {
        let step = json!({ "at": "2027-03-01T00:00:00Z", "percent": self.pick(&[0, 50]) });
        json!({
            "percent": self.pick(&[0, 20, 50]), "from": self.pick(&[0, 0, 40]),
            "salt": self.rarely(2, |_| "shared"), "steps": self.rarely(3, |_| [step.clone()]),
        })
    }

    fn condition(&mut self) -> Value {
        match self.below(6) {
            0 => json!({ "segment": self.id() }),
            1 => json!({ "not": self.condition() }),
            2 => json!({ self.word("all any"): [self.condition(), self.condition()] }),
            _ => json!({ "attribute": "level", self.word("atLeast below"): self.pick(&[5, 10]) }),
        }
    }

    fn spec_of_an_override(&mut self) -> Value {
        let mut spec = self.alteration();
        spec["priority"] = self.below(3).into();
        spec
    }

    fn spec_of_an_experiment(&mut self) -> Value {
        let mut variant = |id| {
            let overrides = Vec::from_iter((0..self.below(3)).map(|_| self.alteration()));
            json!({ "id": id, "weight": 1 + self.below(2), "overrides": overrides })
        };
        json!({ "variants": [variant("a"), variant("b")], "priority": 1 })
    }

    /// Its patch is part of another spec of the targets' kind, and now and then of another kind's.
    fn alteration(&mut self) -> Value {
        let kind = self.word(TARGETS);
        let targets = BTreeSet::from([self.reference(kind), self.reference(kind)]);
        let patched = if self.one_in(12) { self.word(TARGETS) } else { kind };
        let mut spec = self.spec(patched.parse().unwrap());
        drop_nulls(&mut spec);
        if let Value::Object(fields) = &mut spec {
            fields.retain(|field, _| !UNPATCHABLE_IN_SPEC.contains(&&field[..]) && !self.one_in(3));
        }
        if self.one_in(10) {
            spec[self.word("price prices cost")] = Value::Null;
        }
        let percent_off = self.word("20 50 95");
        match self.below(if matches!(kind, "offer" | "dlc") { 3 } else { 12 }) {
            0 => json!({ "targets": targets, "percentOff": percent_off }),
            1 => {
                json!({ "targets": targets, "patch": { "spec": spec }, "percentOff": percent_off })
            }
            _ => json!({ "targets": targets, "patch": { "spec": spec } }),
        }
    }

    fn schedule(&mut self) -> Value {
        if self.one_in(12) {
            return json!({ "type": "onDemand" });
        }
        if self.one_in(3) { self.weekly() } else { self.one_window("UTC Europe/Berlin local") }
    }

    fn anchor(&mut self) -> String {
        self.reference("season season season season event event battlePass override")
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

    fn regional_price(&mut self) -> Value {
        let mut price = self.price();
        price["region"] = self.word("north south").into();
        price
    }

    fn skus(&mut self) -> Value {
        json!({ self.word("steam Steam"): [self.word("x y z")] })
    }

    fn spec(&mut self, kind: Kind) -> Value {
        let cell = self.rarely(6, |author| author.word("north south"));
        match kind {
            Kind::BattlePass => json!({
                "season": self.id(), "xpPerTier": self.pick(&[100, 200]),
                "tiers": [{ "free": [self.reward()], "premium": [self.reward()] }],
                "claimDays": self.rarely(2, |author| author.pick(&[0, 14])), "skus": self.rarely(3, Self::skus),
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
            Kind::Dlc => json!({
                "type": "mission", "plugin": "p", "price": self.price(), "skus": self.rarely(3, Self::skus),
                "contents": self.rarely(2, |author| [author.reward()]),
                "regionalPrices": self.rarely(4, |author| [author.regional_price()]),
            }),
            Kind::Event => json!({
                "mode": self.rarely(2, Self::id), "rewards": [self.reward()],
                "xpMultiplier": self.rarely(3, |author| author.pick(&[2, 200])),
            }),
            Kind::Gift => self.gift(),
            Kind::Goal => self.goal(),
            Kind::Item => json!({
                "type": self.word("cosmetic cosmetic boost"), "cell": cell, "opens": self.rarely(3, Self::id),
                "passExclusive": self.one_in(6), "gameplayStatsAffected": self.one_in(8),
            }),
            Kind::Ladder => self.ladder(),
            Kind::LootTable => self.loot_table(),
            Kind::Mode => {
                json!({ "features": [self.word("teams tanks")], "cabinet": self.one_in(2), "cell": cell })
            }
            Kind::News => json!({ "body": self.word("Hello Welcome") }),
            Kind::Offer => json!({
                "items": [{ "item": self.item() }], "prices": [self.price()],
                "cost": self.rarely(3, Self::reward), "skus": self.skus(),
                "passes": self.rarely(5, |author| [author.id()]), "dlc": self.rarely(5, |author| [author.id()]),
                "regionalPrices": self.rarely(4, |author| [author.regional_price()]),
                "limit": 1, "limitPer": self.rarely(8, |_| "window"),
            }),
            Kind::Rotation => {
                let members = "offer offer offer battlePass event challenge mode dlc override override item segment gift lootTable";
                json!({ "slots": [[self.reference(members)], [self.reference(members)]] })
            }
            Kind::Season => json!({ "balancePatchDay": self.rarely(3, |_| 30) }),
            Kind::Segment => json!({ "when": self.condition() }),
            Kind::Settings => {
                let usd = |amount| json!({ "amount": amount, "currency": "USD" });
                json!({
                    "platforms": [self.word("north south")], "regions": ["north"], "cells": ["south"],
                    "languages": self.rarely(2, |_| ["de"]), "charityDrivesPerYear": 1,
                    "attributes": { "level": self.word("number number text") },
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
