//! Figures and places as people read them.

use std::path::Path;

use crate::names::kernel_label;

/// `1,048,576`.
pub fn number(value: u64) -> String {
    let digits = Vec::from_iter(value.to_string().chars());
    Vec::from_iter(digits.rchunks(3).rev().map(String::from_iter)).join(",")
}

/// `1 team`, `2 teams`.
pub fn count(value: u64, one: &str, several: &str) -> String {
    format!("{} {}", number(value), if value == 1 { one } else { several })
}

pub fn bytes(value: u64) -> String {
    count(value, "byte", "bytes")
}

/// 0 if there is no whole.
pub fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

pub fn percent(part: u64, whole: u64) -> String {
    match 100.0 * share(part, whole) {
        _ if whole == 0 => "-".to_owned(),
        percent if part != 0 && percent <= 0.5 => "<1%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}

pub fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

/// A transfer's place, which is `FILE:LINE` or a kernel's symbol.
pub fn place(text: &str) -> String {
    if text.starts_with(abi::kernel_name::PREFIX) {
        kernel_label(text)
    } else {
        file_name(text).to_owned()
    }
}

#[test]
fn figures_are_grouped_and_small_shares_are_not_zero() {
    assert_eq!([0, 999, 1024, 12_345_678].map(number), ["0", "999", "1,024", "12,345,678"]);
    let shares = [(0, 0), (0, 9), (1, 900), (1, 3)].map(|(part, whole)| percent(part, whole));
    assert_eq!(shares, ["-", "0%", "<1%", "33%"]);
}
