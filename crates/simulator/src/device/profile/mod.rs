//! Counts for each instruction of a kernel, over all its launches.

mod cost;
mod requests;
mod summary;

use std::rc::Rc;

use statistics::Shape;

use self::requests::{Pattern, Request};
pub use self::summary::summarize;
use super::{kernel::Kernel, source::Position};
use crate::lanes::Mask;

/// A kernel runs little of a large module, so tallies are made this many at a time.
const PAGE: usize = 64;

pub struct KernelProfile {
    pub kernel: Rc<Kernel>,
    shapes: Vec<Shape>,
    pages: Vec<Option<Box<[Tally; PAGE]>>>,
    /// The instruction that is running, and its lanes.
    current: (Position, Mask),
    /// The latest access, which its instruction may still widen.
    open: Request,
}

#[derive(Default)]
struct Tally {
    issues: u64,
    lanes: u64,
    atomics: u64,
    barriers: u64,
    patterns: Vec<Pattern>,
}

impl KernelProfile {
    pub fn new(kernel: Rc<Kernel>) -> Self {
        Self {
            kernel,
            shapes: Vec::new(),
            pages: Vec::new(),
            current: (0, 0),
            open: Request::default(),
        }
    }

    pub fn launch(&mut self, teams: u64, threads: u32) {
        add_shape(&mut self.shapes, Shape { teams, threads, launches: 1 });
    }

    #[inline]
    fn tally(&mut self, position: Position) -> &mut Tally {
        let page = position as usize / PAGE;
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        let new = || Box::new(std::array::from_fn(|_| Tally::default()));
        &mut self.pages[page].get_or_insert_with(new)[position as usize % PAGE]
    }

    /// Kept out of line, so that a run with no profile has a tight loop.
    #[inline(never)]
    pub fn issue(&mut self, position: Position, mask: Mask) {
        self.current = (position, mask);
        let tally = self.tally(position);
        tally.issues += 1;
        tally.lanes += u64::from(mask.count_ones());
    }

    pub fn replay(&mut self) {
        let (position, mask) = self.current;
        let tally = self.tally(position);
        tally.issues -= 1;
        tally.lanes -= u64::from(mask.count_ones());
    }

    pub fn count_atomic(&mut self) {
        self.tally(self.current.0).atomics += 1;
    }

    pub fn count_barrier(&mut self) {
        self.tally(self.current.0).barriers += 1;
    }

    fn tallies(&self) -> impl Iterator<Item = (Position, &Tally)> {
        let pages = self.pages.iter().zip((0..).step_by(PAGE));
        let all =
            pages.flat_map(|(page, first)| (first..).zip(page.iter().flat_map(|it| it.iter())));
        all.filter(|(_, tally)| tally.issues != 0 || !tally.patterns.is_empty())
    }
}

fn add_shape(shapes: &mut Vec<Shape>, new: Shape) {
    match shapes.iter_mut().rfind(|it| (it.teams, it.threads) == (new.teams, new.threads)) {
        Some(known) => known.launches += new.launches,
        None => shapes.push(new),
    }
}
