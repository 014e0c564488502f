//! Keeps a copy of each piece or page that is replaced, outside the author's folder, and prunes those copies.
//!
//! A packed file holds no path, so nothing tells a draft from the only copy of a piece whose document has gone. But
//! a draft is replaced within minutes, so when room runs out, the copies of the longest-lived files are kept.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::interrupt;

const DAY: Duration = Duration::from_secs(24 * 3600);
const LONGEST_STAY: Duration = DAY.saturating_mul(90);
/// The room for the copies of the last day, and as much again for older ones.
const ROOM_BYTES: u64 = 1 << 30;
/// The least room that a copy is counted as taking, which bounds their number too.
const LEAST_BYTES: u64 = 1 << 20;

/// How a copy's name starts: with the time, in UTC, at which its original was written. The copy's own time of
/// modification says when that was replaced.
const PREFIX: &str = "pngine-%Y-%m-%d-%H%M%S-";
/// The most bytes of the original's name that end the copy's. File systems allow 255 in all.
const NAME_BYTES: usize = 200;

/// Where a copy went.
pub enum Kept {
    InStateFolder,
    /// The user has no state folder that can be written, as in many containers.
    InTemporaryFolder(PathBuf),
}

/// Copies the file at `path`. The copy is on the disk when this returns.
pub fn keep(path: &Path) -> io::Result<Kept> {
    if let Some(folder) = state_folder()
        && fs::create_dir_all(&folder).is_ok()
        && copy(path, &folder).is_ok()
    {
        return Ok(Kept::InStateFolder);
    }
    // The copy gets no folder of its own there, since another user could have made that first.
    copy(path, &std::env::temp_dir()).map(Kept::InTemporaryFolder)
}

fn state_folder() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" };
    let chosen = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let state = chosen.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?;
    state.is_absolute().then(|| state.join("pngine").join("replaced"))
}

/// Copies the file at `path` into `folder`, under a new name that only its owner can read.
fn copy(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    prune(folder);
    let mut original = File::open(path)?;
    let written = Timestamp::try_from(original.metadata()?.modified()?).unwrap_or_default();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(NAME_BYTES))..];

    // An interrupt waits, so that it leaves no half of a copy.
    let _unfinished = interrupt::unfinished();
    let mut copy = tempfile::Builder::new()
        .prefix(&written.strftime(PREFIX).to_string())
        .suffix(&format!("-{name}"))
        .tempfile_in(folder)?;
    io::copy(&mut original, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    Ok(copy.keep()?.1)
}

/// Removes the copies in `folder` that have expired. One that cannot be removed does no harm.
fn prune(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let backups = entries.filter_map(|entry| Backup::of(&entry)).collect();
    for path in expired(backups) {
        _ = fs::remove_file(path);
    }
}

struct Backup {
    path: PathBuf,
    bytes: u64,
    /// How long ago its original was replaced.
    age: Duration,
    /// How long its original had existed by then.
    lifetime: Duration,
}

impl Backup {
    /// `None` for any file that is not one of the copies.
    fn of(entry: &fs::DirEntry) -> Option<Self> {
        let name = entry.file_name();
        let (time, _) = BrokenDownTime::parse_prefix(PREFIX, name.as_encoded_bytes()).ok()?;
        let written = Offset::UTC.to_timestamp(time.to_datetime().ok()?).ok()?;
        let written = SystemTime::try_from(written).ok()?;
        let file = entry.metadata().ok()?;
        let replaced = file.modified().ok()?;
        Some(Self {
            path: entry.path(),
            bytes: file.len(),
            age: replaced.elapsed().unwrap_or_default(),
            lifetime: replaced.duration_since(written).unwrap_or_default(),
        })
    }
}

/// The copies that are too old, or for which there is no room.
fn expired(mut backups: Vec<Backup>) -> Vec<PathBuf> {
    backups.sort_by_key(|backup| Reverse(backup.lifetime));
    // Recent copies have room of their own, so that old ones cannot crowd out what was replaced just now.
    let mut recent_room = ROOM_BYTES;
    let mut older_room = ROOM_BYTES;
    let mut expired = Vec::new();
    for backup in backups {
        let room = if backup.age < DAY { &mut recent_room } else { &mut older_room };
        let bytes = backup.bytes.max(LEAST_BYTES);
        if backup.age < LONGEST_STAY && bytes <= *room {
            *room -= bytes;
        } else {
            expired.push(backup.path);
        }
    }
    expired
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn backup(name: &str, mebibytes: u64, age: Duration, lifetime: Duration) -> Backup {
        Backup { path: name.into(), bytes: mebibytes << 20, age, lifetime }
    }

    #[test]
    fn old_copies_leave_room_for_a_new_one() {
        let mut backups: Vec<_> = (0..5).map(|_| backup("old", 256, 7 * DAY, DAY)).collect();
        backups.push(backup("new", 256, MINUTE, Duration::ZERO));
        assert_eq!(expired(backups), [Path::new("old")]);
    }

    #[test]
    fn small_copies_are_bounded_in_number() {
        let backups = (0..1030).map(|_| backup("draft", 0, MINUTE, MINUTE)).collect();
        assert_eq!(expired(backups).len(), 6);
    }

    #[test]
    fn drafts_give_way_to_a_piece_that_stood_longer() {
        let mut backups: Vec<_> = (0..100).map(|_| backup("draft", 100, 2 * DAY, MINUTE)).collect();
        backups.push(backup("finished", 100, 30 * DAY, 60 * MINUTE));
        backups.push(backup("small", 1, 30 * DAY, Duration::ZERO));
        assert_eq!(expired(backups), [Path::new("draft"); 91]);
    }
}
