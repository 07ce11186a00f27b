//! The clause that a fault probably calls for.

use super::{Mapping, Maps, Origin};
use crate::{
    device::memory::{Arena, Tenant},
    protocol::{Clause, MapType, Named},
};

/// How far from a host pointer an access through it is taken to reach.
const REACH: u64 = 1 << 30;
/// Larger mappings are not searched for pointers beyond this many bytes.
const SEARCHED_BYTES: u64 = 1 << 20;

/// ` at FILE:LINE`. A kernel's symbol, which stands in for a place, would say nothing new.
fn at(place: Option<&String>) -> String {
    let place = place.filter(|place| !place.starts_with(abi::kernel_name::PREFIX));
    place.map(|place| format!(" at {place}")).unwrap_or_default()
}

impl Mapping {
    fn item(&self) -> &str {
        self.name.as_deref().unwrap_or("...")
    }

    /// For a kernel that the construct with this number has launched.
    pub fn advice_for_unset(&self, launcher: u64) -> String {
        self.unset_source.clone().unwrap_or_else(|| self.advice_for_clause(launcher))
    }

    /// For another mapping that gets unset bytes of this one.
    pub(super) fn advice_for_copy(&self) -> String {
        let first =
            || format!("it is a copy of unset memory: {}", self.advice_for_clause(u64::MAX));
        self.unset_source.clone().unwrap_or_else(first)
    }

    /// For one that gets them by way of the host.
    pub(super) fn advice_for_fetch(&self) -> String {
        let launcher = match &self.origin {
            Origin::Clause(clause) => clause.construct.number,
            _ => u64::MAX,
        };
        self.unset_source.clone().unwrap_or_else(|| {
            let advice = self.advice_for_clause(launcher);
            format!("the host got it from a part that no kernel had set: {advice}")
        })
    }

    fn advice_for_clause(&self, launcher: u64) -> String {
        let item = self.item();
        let Origin::Clause(Clause { map_type, construct, .. }) = &self.origin else {
            return match self.origin {
                Origin::Explicit => "memory from `omp_target_alloc` starts unset; fill it with \
                     `omp_target_memcpy`, `omp_target_memset` or a kernel"
                    .to_owned(),
                _ => "a kernel has copied unset memory into it".to_owned(),
            };
        };
        let (kind, cure) = match map_type {
            MapType::From => ("from", "tofrom"),
            MapType::Alloc => ("alloc", "to"),
            MapType::To => return "a kernel has copied unset memory into it".to_owned(),
            MapType::Members => {
                let place = at(construct.place.as_ref());
                return format!(
                    "the clauses{place} send only some members of this structure; add this one to a `map(to:)`"
                );
            }
        };
        let place = at(construct.place.as_ref());
        let advice = format!(
            "`map({kind}: {item})`{place} sends nothing to the device; use `map({cure}: {item})`"
        );
        match &self.last_copy {
            _ if construct.number == launcher => advice,
            Some(_) => format!("{advice}, or a `target update to` that covers this part too"),
            None => format!(
                "{advice} there, or `target update to({item})` before the kernel (a later `map(to:)` \
                 does not send what is present)"
            ),
        }
    }

    pub fn advice_for_stale(&self) -> String {
        let item = self.item();
        let since = match (&self.origin, &self.last_copy) {
            (Origin::Variable(_), None) => "the program started".to_owned(),
            (_, by) => format!("it was copied{}", at(by.as_ref().and_then(|it| it.place.as_ref()))),
        };
        format!(
            "the host has changed it since {since}; add `target update to({item})` before the \
             kernel, or `map(always, to: {item})` to it"
        )
    }
}

impl Maps {
    /// For an access to the host's memory: the pointer that it probably went through. That is one of
    /// the kernel's `pointers`, or lies in mapped data.
    pub fn advice_for_host_address(
        &self,
        address: u64,
        pointers: &[Named],
        tenant: Tenant,
        arena: &Arena,
    ) -> Option<String> {
        // An index is seldom negative.
        let distance = |pointer: u64| {
            let apart = address.abs_diff(pointer);
            (pointer >= 4096 && apart < REACH).then_some((pointer > address, apart))
        };
        let direct = pointers.iter().filter_map(|it| Some((distance(it.address)?, Ok(&it.name))));
        let held = self.live().filter(|it| it.tenant == tenant).flat_map(|mapping| {
            let end = mapping.range.end.min(mapping.range.start + SEARCHED_BYTES);
            let words = (mapping.range.start.next_multiple_of(8)..end - 7).step_by(8);
            words.filter_map(move |at| Some((distance(arena.read(at, 8))?, Err((mapping, at)))))
        });
        Some(match direct.chain(held).min_by_key(|&(distance, _)| distance)?.1 {
            Ok(name) if name.contains('[') => {
                format!("`{name}` is empty and not present; map the elements that the kernel uses")
            }
            Ok(name) => format!(
                "`{name}` points to host memory that is not mapped; add `map(tofrom: {name}[0:N])`"
            ),
            Err((mapping, at)) => {
                let what =
                    mapping.name.as_ref().map_or("mapped data".to_owned(), |it| format!("`{it}`"));
                format!(
                    "the pointer at offset {} of {what} still points to the host; map what it \
                     points to as well, as in `map(tofrom: s.p[0:N])`",
                    at - mapping.range.start
                )
            }
        })
    }
}
