//! Where each step came from.

use super::code::{Code, Routine};
use crate::device::{Facts, Frame, Position, SourceMap};

impl Code {
    pub fn routine_at(&self, position: Position) -> &Routine {
        &self.routines[self.routines.partition_point(|routine| routine.entry <= position) - 1]
    }

    /// Where the function that holds a position starts: for a kernel, at its directive.
    fn start_of_function(&self, position: Position) -> Option<u32> {
        let next = self.routines.partition_point(|routine| routine.entry <= position);
        let end = self.routines.get(next).map_or(self.steps.len(), |it| it.entry as usize);
        let steps = &self.steps[self.routine_at(position).entry as usize..end];
        let outermost = |at: u32| {
            let caller = |&at: &u32| Some(self.locations[at as usize].inlined_at? as u32);
            std::iter::successors(Some(at), caller).last()
        };
        let mut places = steps.iter().filter_map(|it| outermost(it.location?));
        places.find(|&at| self.locations[at as usize].line != 0)
    }
}

impl SourceMap for Code {
    fn frames(&self, position: Position) -> Vec<Frame> {
        // What the optimizer moves out of a loop loses its place.
        let start = || (!self.locations.is_empty()).then(|| self.start_of_function(position))?;
        let first = self.steps[position as usize].location.or_else(start);
        let first = first.map(|at| &self.locations[at as usize]);
        let chain = std::iter::successors(first, |at| Some(&self.locations[at.inlined_at?]));
        let mut frames = Vec::from_iter(chain.map(|at| Frame {
            function: at.function.clone(),
            file: at.file.clone(),
            folder: at.folder.clone(),
            line: at.line,
            column: at.column,
        }));
        if frames.is_empty() {
            frames.push(Frame {
                function: self.routine_at(position).name.clone(),
                ..Frame::default()
            });
        }
        frames
    }

    fn facts(&self, position: Position) -> Facts {
        self.facts.get(position as usize).copied().unwrap_or_default()
    }
}
