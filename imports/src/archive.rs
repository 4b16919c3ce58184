//! Zip archives, including workbooks, which are zips too.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use crate::{Unreadable, limits};

pub type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn open(file: &[u8]) -> Result<Option<Archive<'_>>, Unreadable> {
    if !file.starts_with(b"PK\x03\x04") {
        return Ok(None);
    }
    let archive = ZipArchive::new(Cursor::new(file)).map_err(damaged)?;
    if archive.len() > limits::FILES {
        return Err(Unreadable::TooLarge(format!("it holds more than {} files", limits::FILES)));
    }
    Ok(Some(archive))
}

/// Fails if the archive unpacks to more than the limit. It unpacks every file and discards the
/// bytes, since the sizes that a zip states can be false.
pub fn require_bounded(archive: &mut Archive) -> Result<(), Unreadable> {
    let mut room = limits::UNPACKED_BYTES as u64;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let size = match entry.size() {
            stated if stated > room => stated,
            _ => io::copy(&mut entry.take(room + 1), &mut io::sink()).map_err(damaged)?,
        };
        let too_large =
            || format!("unpacked, it has more than {} MiB", limits::UNPACKED_BYTES >> 20);
        room = room.checked_sub(size).ok_or_else(|| Unreadable::TooLarge(too_large()))?;
    }
    Ok(())
}

pub fn damaged(why: impl std::fmt::Display) -> Unreadable {
    format!("this workbook or zip is damaged ({why}); save it again").into()
}
