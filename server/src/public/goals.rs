//! The community goals that are running or in review, each as a bar with its milestones.

use std::time::Duration;

use api::GoalView;
use manifests::kinds::{Goal, Milestone, Reward};
use manifests::time::Instant;
use manifests::{Kind, Manifest};
use projections::Environment;
use projections::ladders::words::grouped;
use sqlx::PgPool;

use super::sight::{Sight, for_players};
use super::words::Words;
use crate::goals::progress;

const MOST_GOALS: usize = 12;

/// After this wait the page goes out without its goals, since an empty bar would be untrue.
const TIMEOUT: Duration = Duration::from_secs(2);

pub struct Bar {
    pub manifest: Manifest,
    /// The total, up to the target.
    pub counted: u64,
    pub target: u64,
    /// "412,000 / 1,000,000".
    pub figures: String,
    /// Rounded down, so that 100 always means that the goal is met.
    pub percent: u64,
    /// When it ends or ended, in words.
    pub ending: Option<String>,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub name: String,
    pub threshold: String,
    /// How far along the bar it lies, as an SVG length.
    pub place: String,
    pub rewards: String,
    pub is_reached: bool,
}

pub async fn bars(
    pool: &PgPool,
    environment: &Environment,
    words: &Words,
    now: Instant,
) -> Vec<Bar> {
    // A view cannot move between threads, so none is kept while Postgres is asked.
    let goals = under_way(Sight::new(&for_players(environment, now)).in_language(&words.language));
    let reading = tokio::time::timeout(TIMEOUT, progress_of_each(pool, environment, goals));
    let Ok(Ok(read)) = reading.await else {
        tracing::warn!(environment = %environment.id, "the public page lacks its goals");
        return Vec::new();
    };
    let view = for_players(environment, now);
    let sight = Sight::new(&view).in_language(&words.language);
    read.iter().filter_map(|(goal, so_far)| Bar::new(sight, words, goal, so_far)).collect()
}

fn under_way(sight: Sight) -> Vec<Manifest> {
    let is_under_way = |goal: &&Manifest| {
        sight.view.current_window(&goal.reference).is_some()
            || sight.view.is_in_review(&goal.reference)
    };
    let goals = sight.catalogue.all(Kind::Goal).filter(is_under_way);
    goals.filter_map(|goal| sight.shown(goal)).take(MOST_GOALS).collect()
}

async fn progress_of_each(
    pool: &PgPool,
    environment: &Environment,
    goals: Vec<Manifest>,
) -> sqlx::Result<Vec<(Manifest, GoalView)>> {
    let mut read = Vec::new();
    for goal in goals {
        let so_far = progress(pool, environment, &goal).await?;
        read.extend(so_far.map(|so_far| (goal, so_far)));
    }
    Ok(read)
}

impl Bar {
    fn new(sight: Sight, words: &Words, manifest: &Manifest, so_far: &GoalView) -> Option<Self> {
        let Goal { milestones, .. } = manifest.spec_as()?;
        let target = milestones.last()?.threshold.max(1);
        let counted = so_far.total.min(target);
        // A comma is the decimal mark of many languages, and a narrow space is wrong in none.
        let figure = |number: u64| match words.is_english() {
            true => grouped(number),
            false => grouped(number).replace(',', "\u{202f}"),
        };
        let named = |reward: &Reward| {
            let name = sight.get(&reward.item.to_ref())?.name.clone();
            Some(match reward.quantity {
                1 => name,
                quantity => format!("{} × {name}", figure(quantity.into())),
            })
        };
        let step = |Milestone { name, threshold, rewards }: &Milestone| Step {
            name: name.clone(),
            threshold: figure(*threshold),
            place: format!("{:.2}%", *threshold as f64 / target as f64 * 100.0),
            rewards: Vec::from_iter(rewards.iter().filter_map(named)).join(" · "),
            is_reached: *threshold <= so_far.total,
        };
        let ending = so_far.end.map(|end| {
            let phrase = if end <= sight.now { "Ended {0} UTC" } else { "Ends {0} UTC" };
            words.with(phrase, words.instant(end))
        });
        Some(Self {
            manifest: manifest.clone(),
            counted,
            target,
            figures: format!("{} / {}", figure(so_far.total), figure(target)),
            percent: counted * 100 / target,
            ending,
            steps: milestones.iter().map(step).collect(),
        })
    }

    /// The width of the part that is filled, as an SVG length.
    pub fn filled(&self) -> String {
        format!("{:.2}%", self.counted as f64 / self.target as f64 * 100.0)
    }
}
