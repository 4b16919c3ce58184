//! Looks up the hashes that an inclusion or consistency proof is made of.

use std::collections::HashMap;
use std::ops::Range;

use events::{Hash, Tree, proof};
use sqlx::{PgPool, Result};

/// The fewest leaves of a subtree whose root is stored. A smaller one is worked out from its
/// leaves.
pub(super) const SMALLEST_STORED: u64 = 32;

/// The root of each run of leaves.
pub async fn roots(db: &PgPool, runs: &[Range<u64>]) -> Result<Vec<Hash>> {
    let subtrees = runs.iter().cloned().flat_map(proof::subtrees);
    let (large, small): (Vec<_>, Vec<_>) =
        subtrees.partition(|subtree| subtree.end - subtree.start >= SMALLEST_STORED);
    let (firsts, sizes): (Vec<_>, Vec<_>) = large
        .iter()
        .map(|subtree| (subtree.start.cast_signed(), (subtree.end - subtree.start).cast_signed()))
        .unzip();
    let leaves: Vec<_> = small.into_iter().flatten().map(u64::cast_signed).collect();
    let rows = sqlx::query!(
        r#"SELECT first AS "first!", size AS "size!", root AS "root!"
           FROM unnest($1::bigint[], $2::bigint[]) AS wanted (first, size)
           JOIN read.subtrees USING (first, size)
           UNION ALL
           SELECT position, 1, encode(hash, 'base64') FROM events WHERE position = ANY($3)"#,
        &firsts,
        &sizes,
        &leaves,
    );
    let known: HashMap<_, Hash> = (rows.fetch_all(db).await?.into_iter())
        .filter_map(|row| {
            Some(((row.first.cast_unsigned(), row.size.cast_unsigned()), row.root.parse().ok()?))
        })
        .collect();
    let of_subtree = |subtree: Range<u64>| {
        known.get(&(subtree.start, subtree.end - subtree.start)).copied().or_else(|| {
            let mut tree = Tree::default();
            for position in subtree {
                tree.push(*known.get(&(position, 1))?);
            }
            Some(tree.root())
        })
    };
    let roots: Option<_> = runs.iter().map(|run| proof::root(run.clone(), of_subtree)).collect();
    roots.ok_or(sqlx::Error::RowNotFound)
}
