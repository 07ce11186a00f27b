//! Vector clocks for many thousands of threads: persistent tries that share what they agree on, so
//! that joining two costs only as much as they differ.

use std::{array, rc::Rc};

use crate::lanes::{MAX_LANES, Mask, lanes};

const BRANCHES: usize = 16;

/// For each lane of each warp, the last of that warp's times that is known to have passed.
#[derive(Clone, Default)]
pub struct Clock(Option<Rc<Node>>);

#[derive(Clone)]
enum Node {
    Warp(Box<[u32; MAX_LANES]>),
    /// Covers the first `BRANCHES` to the power of `height` warps.
    Branch {
        height: u32,
        children: [Clock; BRANCHES],
    },
}

fn digit(warp: u32, height: u32) -> usize {
    warp as usize / BRANCHES.pow(height - 1)
}

impl Clock {
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn height(&self) -> u32 {
        match self.0.as_deref() {
            Some(&Node::Branch { height, .. }) => height,
            _ => 0,
        }
    }

    /// The times of one warp's lanes.
    pub fn times(&self, mut warp: u32) -> &[u32; MAX_LANES] {
        let mut clock = self;
        loop {
            match clock.0.as_deref() {
                Some(Node::Warp(times)) if warp == 0 => return times,
                Some(Node::Branch { height, children }) if digit(warp, *height) < BRANCHES => {
                    clock = &children[digit(warp, *height)];
                    warp %= BRANCHES.pow(height - 1) as u32;
                }
                _ => return &[0; MAX_LANES],
            }
        }
    }

    /// The same clock under a root of at least this height.
    fn deepen(&mut self, wanted: u32) {
        for height in self.height() + 1..=wanted {
            let mut children: [Self; BRANCHES] = Default::default();
            children[0] = std::mem::take(self);
            self.0 = Some(Rc::new(Node::Branch { height, children }));
        }
    }

    /// Learns that some lanes of a warp have reached a time.
    pub fn advance(&mut self, warp: u32, mask: Mask, time: u32) {
        let times = self.times(warp);
        if lanes(mask).any(|lane| times[lane] < time) {
            self.set(warp, mask, time);
        }
    }

    fn set(&mut self, warp: u32, mask: Mask, time: u32) {
        self.deepen(warp.checked_ilog(BRANCHES as u32).map_or(0, |power| power + 1));
        let node = self.0.get_or_insert_with(|| Rc::new(Node::Warp(Box::new([0; MAX_LANES]))));
        match Rc::make_mut(node) {
            Node::Warp(times) => lanes(mask).for_each(|lane| times[lane] = times[lane].max(time)),
            Node::Branch { height, children } => {
                let rest = warp % BRANCHES.pow(*height - 1) as u32;
                children[digit(warp, *height)].set(rest, mask, time);
            }
        }
    }

    /// Learns all that another clock knows.
    pub fn join(&mut self, other: &Self) {
        if !other.is_empty() && !self.is(other) {
            *self = self.joined(other);
        }
    }

    /// Where one of the two knows all that the other does, the result is that one and not a copy.
    fn joined(&self, other: &Self) -> Self {
        let (Some(first), Some(second)) = (&self.0, &other.0) else {
            return if self.is_empty() { other } else { self }.clone();
        };
        if self.is(other) {
            return self.clone();
        } else if self.height() < other.height() {
            return other.joined(self);
        }
        let node = match (&**first, &**second) {
            (Node::Warp(a), Node::Warp(b)) => {
                let times = array::from_fn(|lane| a[lane].max(b[lane]));
                if times == **b {
                    return other.clone();
                } else if times == **a {
                    return self.clone();
                }
                Node::Warp(Box::new(times))
            }
            (Node::Branch { height, children: a }, Node::Branch { children: b, .. })
                if *height == other.height() =>
            {
                let children: [Self; BRANCHES] = array::from_fn(|at| a[at].joined(&b[at]));
                let equals = |those: &[Self]| children.iter().zip(those).all(|(a, b)| a.is(b));
                if equals(b) {
                    return other.clone();
                } else if equals(a) {
                    return self.clone();
                }
                Node::Branch { height: *height, children }
            }
            (Node::Branch { height, children }, _) => {
                let lowest = children[0].joined(other);
                if lowest.is(&children[0]) {
                    return self.clone();
                }
                let mut children = children.clone();
                children[0] = lowest;
                Node::Branch { height: *height, children }
            }
            (Node::Warp(_), Node::Branch { .. }) => unreachable!("the taller one comes first"),
        };
        Self(Some(Rc::new(node)))
    }
}

/// Joins many pairs, and remembers the last: neighbouring lanes mostly have the same clocks.
#[derive(Default)]
pub struct Joiner([Clock; 3]);

impl Joiner {
    pub fn join(&mut self, into: &mut Clock, other: &Clock) {
        let [first, second, result] = &mut self.0;
        if !(first.is(into) && second.is(other)) {
            (*first, *second, *result) = (into.clone(), other.clone(), into.clone());
            result.join(other);
        }
        *into = result.clone();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn clocks_agree_with_plain_maps() {
        let mut random = fastrand::Rng::with_seed(1);
        let warps = [0, 1, 15, 16, 17, 255, 256, 4097, 1 << 20];
        let mut pairs = vec![(Clock::default(), HashMap::<(u32, usize), u32>::new()); 6];
        for time in 1..2000 {
            let (other_clock, other_map) = pairs[random.usize(..6)].clone();
            let (clock, map) = &mut pairs[random.usize(..6)];
            match random.u8(..8) {
                0 => (*clock, *map) = Default::default(),
                1..4 => {
                    clock.join(&other_clock);
                    for (key, time) in other_map {
                        map.insert(key, time.max(*map.get(&key).unwrap_or(&0)));
                    }
                }
                _ => {
                    let (warp, lane) = (random.choice(warps).unwrap(), random.usize(..3));
                    clock.advance(warp, 1 << lane, time);
                    map.insert((warp, lane), time);
                }
            }
            for (warp, lane) in
                warps.into_iter().flat_map(|warp| [0, 1, 2].map(|lane| (warp, lane)))
            {
                assert_eq!(clock.times(warp)[lane], *map.get(&(warp, lane)).unwrap_or(&0));
            }
        }
    }
}
