//! Findings about copies between the host and the device.

use statistics::{Direction, Traffic, Transfer};

use super::Finding;
use crate::profile::words::{self, count, share};

pub fn unchanged(traffic: &Traffic) -> Vec<Finding> {
    let finding = |transfer: &Transfer| {
        let what = transfer.variable.as_ref().map_or("data".into(), |name| format!("`{name}`"));
        let (verb, advice) = match transfer.direction {
            Direction::ToDevice => (
                "is sent again unchanged",
                "Keep it on the device with `target data` or `target enter data`, and update it only when it changes.",
            ),
            _ => (
                "comes back unchanged",
                "Map it `to` if the kernel only reads it, and else fetch it once, when the host needs it.",
            ),
        };
        let place = transfer.place.as_deref();
        let start = place.map(|place| words::place(place) + ": ").unwrap_or_default();
        let (copies, wasted) = transfer.wasted();
        let (times, bytes) = (count(copies, "time", "times"), words::bytes(wasted));
        let line = place.and_then(|place| place.rsplit_once(':'));
        Finding {
            text: format!("{start}{what} {verb} {times}, {bytes} in all"),
            advice: advice.into(),
            place: line.and_then(|(file, line)| Some((file.to_owned(), line.parse().ok()?))),
            weight: share(wasted, traffic.bytes_to_device + traffic.bytes_from_device),
        }
    };
    let is_costly = |transfer: &&Transfer| {
        let (copies, bytes) = transfer.wasted();
        bytes / copies.max(1) >= Transfer::MANY_BYTES
    };
    traffic.transfers.iter().filter(is_costly).map(finding).collect()
}
