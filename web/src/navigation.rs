//! The sidebar's jobs, and the pages that each has as tabs.

use manifests::Kind;

use crate::address::Address;
use crate::groups::Group;

/// One entry of the sidebar. It leads to the first of its pages.
#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    pub title: &'static str,
    /// An SVG path, to be stroked in a box of 20 by 20.
    pub icon: &'static str,
    pub pages: Vec<Page>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub title: &'static str,
    pub address: Address,
}

const HOUSE: &str = "M3 9l7-6 7 6v8h-5v-5H8v5H3z";
const LANES: &str = "M3 3v14M6 5h7M9 10h8M6 15h6";
const FLAG: &str = "M4 18V3h12l-3 4 3 4H4";
const CALENDAR: &str = "M3 5h14v12H3zM3 9h14M7 3v3M13 3v3";
const BAG: &str = "M4 7h12l1 10H3zM7 9V6a3 3 0 016 0v3";
const CUP: &str = "M6 3h8v6a4 4 0 01-8 0zM6 5H3q0 5 3 5M14 5h3q0 5-3 5M10 13v4M7 17h6";
const TARGET: &str = "M10 3a7 7 0 100 14 7 7 0 000-14M10 7a3 3 0 100 6 3 3 0 000-6";
const HEART: &str = "M10 17l-6-6a4 4 0 016-5.5A4 4 0 0116 11z";
const LAYERS: &str = "M10 3l7 4-7 4-7-4zM3 10.5l7 4 7-4M3 14l7 4 7-4";
const TICK: &str = "M17 10v7H3V3h10M7 9l3 3 7-8";
const SERVERS: &str = "M3 3h14v6H3zM3 11h14v6H3zM6 6h1M6 14h1";
const SLIDERS: &str = "M3 5h14M3 10h14M3 15h14M7 3v4M13 8v4M8 13v4";

/// The sidebar, in its runs: what is happening, what is planned, and how it gets to players.
pub fn jobs(is_administrator: bool) -> [Vec<Job>; 3] {
    let job = |title, icon, pages| Job { title, icon, pages };
    let page = |title, address| Page { title, address };
    let list = |kind| {
        let group = Group::of(kind);
        Page { title: group.title, address: Address::Browse(group) }
    };
    let watching = vec![
        job("Overview", HOUSE, vec![page("Overview", Address::Overview)]),
        job("Timeline", LANES, vec![page("Timeline", Address::Timeline)]),
    ];
    let events = vec![list(Kind::Event), list(Kind::News), page("Templates", Address::Templates)];
    let audiences = vec![
        list(Kind::Override),
        list(Kind::Segment),
        page("What a player gets", Address::Player),
    ];
    let partners = vec![
        list(Kind::TieIn),
        page("Tie-in queue", Address::TieIns),
        page("Charity drives", Address::Drives),
    ];
    let catalogue = vec![
        page("Catalogue", Address::Catalogue),
        list(Kind::Config),
        page("Languages", Address::Languages),
    ];
    let planning = vec![
        job("Seasons", FLAG, vec![list(Kind::Season), list(Kind::BattlePass)]),
        job("Events and news", CALENDAR, events),
        job(
            "Shop and gifts",
            BAG,
            vec![list(Kind::Offer), list(Kind::LootTable), list(Kind::Gift)],
        ),
        job("Modes and ladders", CUP, vec![list(Kind::Mode), page("Ladders", Address::Ladders)]),
        job("Sales and targeting", TARGET, audiences),
        job("Partners", HEART, partners),
        job("Catalogue", LAYERS, catalogue),
    ];
    let changes = vec![
        page("Changes", Address::Changes),
        page("Releases", Address::Releases),
        page("Log", Address::Log),
    ];
    let delivery = vec![
        page("Game servers", Address::Servers),
        page("Fleet", Address::Fleet),
        page("Rules", Address::Rules),
    ];
    let mut administration = vec![
        page("People and tokens", Address::People),
        page("Settings", Address::New(Kind::Settings)),
    ];
    if is_administrator {
        administration.extend([page("Games", Address::Games), page("Webhooks", Address::Webhooks)]);
    }
    let running = vec![
        job("Changes", TICK, changes),
        job("Delivery", SERVERS, delivery),
        job("Administration", SLIDERS, administration),
    ];
    [watching, planning, running]
}

/// The job and the page that `path` belongs to. A manifest belongs to the list of its kind.
pub fn locate(jobs: impl IntoIterator<Item = Job>, path: &str) -> Option<(Job, Address)> {
    let mut segments = path.split('/').skip(4);
    let first = segments.next()?;
    let second = segments.next().unwrap_or_default();
    let list = |kind| Address::Browse(Group::of(kind));
    let address = match first {
        "browse" => Address::Browse(second.parse().ok()?),
        "catalogue" | "new" | "edit" if second == "settings" => Address::New(Kind::Settings),
        "catalogue" | "new" | "edit" => second.parse::<Kind>().map_or(Address::Catalogue, list),
        "next-season" | "extend-season" => list(Kind::Season),
        "overview" => Address::Overview,
        "timeline" => Address::Timeline,
        "import" | "bulk" => Address::Catalogue,
        "templates" => Address::Templates,
        "languages" => Address::Languages,
        "ladders" => Address::Ladders,
        "changes" => Address::Changes,
        "releases" | "compare" => Address::Releases,
        "tie-ins" => Address::TieIns,
        "drives" => Address::Drives,
        "log" => Address::Log,
        "servers" => Address::Servers,
        "player" => Address::Player,
        "fleet" => Address::Fleet,
        "rules" => Address::Rules,
        "people" => Address::People,
        "games" => Address::Games,
        "webhooks" => Address::Webhooks,
        _ => return None,
    };
    let job = jobs.into_iter().find(|job| job.pages.iter().any(|page| page.address == address))?;
    Some((job, address))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn located(address: &Address) -> (&'static str, Address) {
        let path = address.within(&"vanguard/prod".parse().unwrap());
        let (job, page) = locate(jobs(true).concat(), &path).unwrap();
        (job.title, page)
    }

    #[test]
    fn every_page_marks_its_own_tab_and_every_list_has_one() {
        for job in jobs(true).concat() {
            for page in job.pages {
                assert_eq!(located(&page.address), (job.title, page.address));
            }
        }
        for list in Group::ALL.map(Address::Browse) {
            assert_eq!(located(&list).1, list);
        }
    }

    #[test]
    fn a_manifest_and_its_editor_mark_the_list_of_their_kind() {
        let shop = ("Shop and gifts", Address::Browse(Group::of(Kind::Offer)));
        assert_eq!(located(&Address::Manifest("item/hat".parse().unwrap())), shop);
        assert_eq!(located(&Address::New(Kind::Offer)), shop);
    }
}
