//! The columns that are read together with others, and the usual names of columns. Every other
//! column is a [`Slot`](super::outline::Slot), which follows from its kind's schema.

macro_rules! fields {
    ($($field:ident $name:literal $label:literal $names:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Field {
            $($field,)*
        }

        impl Field {
            pub const ALL: &[Self] = &[$(Self::$field,)*];

            /// The field's name in the API.
            pub fn name(self) -> &'static str {
                match self { $(Self::$field => $name,)* }
            }

            pub fn label(self) -> &'static str {
                match self { $(Self::$field => $label,)* }
            }

            /// Other headings for the field, the likeliest first. Spaces separate the names.
            pub fn other_names(self) -> &'static str {
                match self { $(Self::$field => $names,)* }
            }
        }
    };
}

fields! {
    Kind "kind" "Kind" "";
    Id "id" "Id" "identifier uid key slug uniqueid uniqueentryid internalid ref";
    Name "name" "Name" "title headline displayname label summary subject titel bezeichnung nom titre nombre \
                        nome naam 名前 名称 タイトル 이름 название";
    Dates "dates" "Dates, from and to" "daterange date when period window schedule datum zeitraum \
                                        periode fecha fechas 期間";
    Start "start" "Start" "startdate starts startsat startat startson begin begins begindate from \
                           datefrom firstday launch launchdate opens startdatetime starttimestamp \
                           availablefrom beginn von startdatum debut datededebut inicio \
                           fechadeinicio inizio 開始 開始日 開始日時 开始时间 시작 시작일 начало";
    StartTime "startTime" "Start time" "time begintime startzeit uhrzeit";
    End "end" "End" "enddate ends endsat endat endson finish to dateto until lastday closes expires \
                     enddatetime endtimestamp availableuntil ende bis enddatum fin datedefin \
                     fechadefin fim fine 終了 終了日 終了日時 结束 结束时间 종료 종료일 конец";
    EndTime "endTime" "End time" "endzeit";
    Duration "duration" "Duration" "length days hours weeks minutes dauer duree duracion";
    Year "year" "Year" "jahr annee ano";
    Zone "zone" "Time zone" "timezone tz zeitzone";
    RevealAt "revealAt" "Embargo until" "reveal revealdate embargo embargountil";
    Quantity "quantity" "Quantity" "qty count amount rewardqty rewardquantity itemqty itemquantity \
                                    menge anzahl";
    Currency "currency" "Currency" "currencycode pricecurrency wahrung devise";
    Pass "pass" "Pass" "battlepass passid passname";
    Season "season" "Season" "seasonid";
    ClaimDays "claimDays" "Claim days" "claimperiod claimwindow graceperiod gracedays";
    Tier "tier" "Tier" "level rank stufe tiernumber tierno";
    Xp "xp" "XP" "xprequired requiredxp xpcost experience cost xpneeded xptounlock xppertier";
    TotalXp "totalXp" "Total XP" "cumulativexp xptotal total cumulative xpinall";
    Free "free" "Free rewards" "freereward freerewards freetrack freeitem rewardfree";
    FreeQuantity "freeQuantity" "Free quantity" "freeqty freeamount";
    Premium "premium" "Premium rewards" "premiumreward premiumrewards premiumtrack premiumitem \
                                         rewardpremium paid paidreward paidrewards paidtrack";
    PremiumQuantity "premiumQuantity" "Premium quantity" "premiumqty premiumamount";
    Track "track" "Track" "lane rewardtrack";
    Reward "reward" "Rewards of that track" "rewards item items rewarditem";
    Table "table" "Loot table" "loottable tableid loottableid droptable pool lootpool box \
                                lootbox chest crate";
    TableName "tableName" "Name of the loot table" "loottablename";
    Drop "item" "Item" "itemid itemname reward drop prize loot entry";
    DropQuantity "quantity" "Quantity" "qty count amount itemqty itemquantity menge anzahl";
    Nested "nestedTable" "Nested table" "subtable childtable innertable nested";
    Weight "weight" "Weight" "dropweight relativeweight gewicht poids peso";
    Chance "chance" "Chance, in percent" "odds probability dropchance droprate rate percent percentage";
    Guaranteed "guaranteed" "Guaranteed by pity" "guarantee ispity pityentry";
    Pity "pity" "Pity, in rolls" "pitycount pitytimer hardpity guaranteedwithin";
    More "more" "More, as JSON" "";
}

impl Field {
    /// The fields of a table that has a row for each tier.
    pub const OF_TIERS: &[Self] = &[
        Self::Pass,
        Self::Season,
        Self::ClaimDays,
        Self::Tier,
        Self::Xp,
        Self::TotalXp,
        Self::Free,
        Self::FreeQuantity,
        Self::Premium,
        Self::PremiumQuantity,
        Self::Track,
        Self::Reward,
        Self::Quantity,
    ];

    /// The fields of a table that has a row for each entry of a loot table.
    pub const OF_ENTRIES: &[Self] = &[
        Self::Table,
        Self::TableName,
        Self::Drop,
        Self::DropQuantity,
        Self::Nested,
        Self::Weight,
        Self::Chance,
        Self::Guaranteed,
        Self::Pity,
    ];

    /// Whether the field's cells are dates or times of day.
    pub fn is_timed(self) -> bool {
        use Field::{Dates, End, EndTime, RevealAt, Start, StartTime};
        matches!(self, Dates | Start | StartTime | End | EndTime | RevealAt)
    }
}

/// The headings that people use for a path in a manifest, besides its name in the schema.
pub struct Usual {
    pub path: &'static str,
    pub label: &'static str,
    /// The likeliest name comes first. Spaces separate the names.
    pub names: &'static str,
}

#[rustfmt::skip]
pub const USUAL: &[Usual] = &[
    Usual { path: "description", label: "Description",
            names: "desc details beschreibung descripcion descricao descrizione 説明" },
    Usual { path: "tags", label: "Tags", names: "tag labels keywords" },
    Usual { path: "notes", label: "Notes", names: "note comments comment remarks notizen" },
    Usual { path: "audience.platforms", label: "Platforms", names: "platform" },
    Usual { path: "audience.regions", label: "Regions", names: "region" },
    Usual { path: "audience.targets", label: "Targets", names: "" },
    Usual { path: "audience.segments", label: "Segments",
            names: "segment playersegment playersegments cohort" },
    Usual { path: "audience.exceptSegments", label: "Except segments",
            names: "exceptsegment excludedsegments excludedsegment excludesegments excludesegment" },
    Usual { path: "audience.rollout.percent", label: "Rollout percent", names: "rolloutpercentage" },
    Usual { path: "spec.targets", label: "What it alters",
            names: "target offers offer offerids offerid offernames offername products product \
                    items item dlc dlcs configs config appliesto angebote angebot" },
    Usual { path: "spec.percentOff", label: "Percent off",
            names: "discount off reduction rabatt remise descuento desconto sconto" },
    Usual { path: "schedule.cron", label: "Cron line", names: "cron crontab" },
    Usual { path: "schedule.rule", label: "Recurrence rule", names: "rrule" },
    Usual { path: "spec.preSeasonDays", label: "Pre-season days", names: "preseason" },
    Usual { path: "spec.claimDays", label: "Claim days",
            names: "claimperiod claimwindow graceperiod gracedays" },
    Usual { path: "spec.placementMatches", label: "Placement matches", names: "placements" },
    Usual { path: "spec.balancePatchDay", label: "Balance patch day", names: "patchday" },
    Usual { path: "spec.picture", label: "Picture",
            names: "image icon thumbnail banner picturehash imagehash bild imagen" },
    Usual { path: "spec.body", label: "Body", names: "text message bodytext copy content" },
    Usual { path: "spec.link", label: "Link", names: "url linkurl deeplink" },
    Usual { path: "spec.linkLabel", label: "Link label",
            names: "linktext button buttontext buttonlabel cta calltoaction" },
    Usual { path: "spec.mode", label: "Mode", names: "gamemode" },
    Usual { path: "spec.xpMultiplier", label: "XP multiplier",
            names: "multiplier xpboost xpbonus bonusxp xp" },
    Usual { path: "spec.xp", label: "XP", names: "xpreward rewardxp experience" },
    Usual { path: "spec.rewards", label: "Rewards", names: "reward" },
    Usual { path: "spec.codes", label: "Codes",
            names: "code promo promocode promocodes promotioncode coupon coupons couponcode couponcodes \
                    voucher vouchers vouchercode vouchercodes redeemcode redeemcodes redemptioncode \
                    redemptioncodes creatorcode gutscheincode codepromo" },
    Usual { path: "spec.oncePer", label: "Once per", names: "per" },
    Usual { path: "spec.items", label: "Items", names: "item contents contains cosmetics" },
    Usual { path: "spec.contents", label: "Contents", names: "content contains includes items item" },
    Usual { path: "spec.passes", label: "Passes", names: "pass battlepass battlepasses premiumpass" },
    Usual { path: "spec.dlc", label: "DLC", names: "dlcs" },
    Usual { path: "spec.limit", label: "Limit",
            names: "purchaselimit maxperplayer limitperplayer maxpurchases buylimit maxperaccount \
                    maxperuser limitperwindow maxperwindow purchaselimitperwindow" },
    Usual { path: "spec.limitPer", label: "Limit per", names: "limitperiod limitresets limitreset" },
    Usual { path: "spec.type", label: "Type", names: "category typ" },
    Usual { path: "spec.cell", label: "Cell", names: "genre" },
    Usual { path: "spec.rarity", label: "Rarity", names: "quality" },
    Usual { path: "spec.passExclusive", label: "Pass exclusive", names: "exclusive" },
    Usual { path: "spec.gameplayStatsAffected", label: "Affects gameplay", names: "affectsgameplay" },
    Usual { path: "spec.prices", label: "Price", names: "priceamount preis prix precio" },
    Usual { path: "spec.price", label: "Price", names: "preis prix precio" },
    Usual { path: "spec.cost", label: "In-game cost", names: "ingamecost" },
    Usual { path: "spec.skus.apple", label: "Apple SKUs",
            names: "applesku skuapple iossku skuios appstoresku skuappstore appleproductid" },
    Usual { path: "spec.skus.googlePlay", label: "Google Play SKUs",
            names: "googleplaysku skugoogleplay googlesku skugoogle androidsku skuandroid \
                    googleplayproductid" },
    Usual { path: "spec.skus.steam", label: "Steam SKUs", names: "steamsku skusteam" },
    Usual { path: "spec.skus.stripe", label: "Stripe SKUs", names: "stripesku skustripe" },
];
