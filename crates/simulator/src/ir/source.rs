//! Where each step came from.

use super::code::{Code, Routine};
use crate::device::{Facts, Frame, Position, SourceMap};

impl Code {
    pub fn routine_at(&self, position: Position) -> &Routine {
        &self.routines[self.routines.partition_point(|routine| routine.entry <= position) - 1]
    }
}

impl SourceMap for Code {
    fn frames(&self, position: Position) -> Vec<Frame> {
        let first = self.steps[position as usize].location.map(|at| &self.locations[at as usize]);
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
