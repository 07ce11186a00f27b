//! What an executor can say about an instruction without running it.

use crate::names::function_name;

/// An instruction's place in its module. Only the executor knows what the number means.
pub type Position = u32;

pub trait SourceMap {
    /// The function that holds a position, after those that were inlined into it there. The
    /// innermost is first, and there is at least one.
    fn frames(&self, position: Position) -> Vec<Frame>;

    /// Asked for the profile at the end of a run, and when a load finds memory that nothing set.
    fn facts(&self, _: Position) -> Facts {
        Facts::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Its symbol, or the name that debug information gives it.
    pub function: String,
    /// As the compiler was given it. A relative path starts in `folder`.
    pub file: String,
    pub folder: String,
    /// 0 if it is not known.
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// Whether it is known to come from the runtime. A function's name can show that as well.
    pub is_runtime: bool,
    /// In each active lane. A fused multiply-add is two.
    pub float_operations: u32,
    pub loaded: Loaded,
}

/// What becomes of the value that a load reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loaded {
    /// It is written back to where it was, as around a bit-field, or it may be thrown away.
    Ignored,
    /// It may only be moved elsewhere, as the padding of a structure is.
    #[default]
    Copied,
    Used,
}

/// The lines of a fault's report for some frames, innermost first. A place is given once, however
/// many outlined functions or recursive calls share it.
pub fn trace(calls: impl IntoIterator<Item = Vec<Frame>>) -> Vec<String> {
    let mut shown: Vec<(Option<String>, Option<String>)> = Vec::new();
    let mut calls = calls.into_iter().peekable();
    while let Some(frames) = calls.next() {
        let count = frames.len();
        for (index, Frame { function, file, line, column, .. }) in frames.into_iter().enumerate() {
            let (place, is_inlined) =
                ((line != 0).then(|| format!("{file}:{line}:{column}")), index + 1 < count);
            // The name of a region's function says no more than its line does.
            let is_region = function.starts_with(abi::kernel_name::PREFIX) || function.is_empty();
            let is_named = !is_region || place.is_none() || !is_inlined && calls.peek().is_none();
            let function = is_named.then_some(function);
            let known = shown.iter_mut().find(|(its_place, its_function)| {
                *its_place == place && (place.is_some() || *its_function == function)
            });
            match known {
                Some((_, known)) => *known = function.or(known.take()),
                None if place.is_none() && is_inlined => {}
                None => shown.push((place, function)),
            }
        }
    }
    let line = |(place, function): (Option<String>, Option<String>)| {
        let parts = [
            place.map(|it| format!("at {it}")),
            function.map(|it| format!("in {}", function_name(&it))),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" ")
    };
    shown.into_iter().map(line).collect()
}

#[test]
fn a_place_is_given_once() {
    let at = |function: &str, line| Frame {
        function: function.into(),
        file: "a.c".into(),
        line,
        column: 1,
        ..Frame::default()
    };
    let (kernel, region) = ("__omp_offloading_1_2_f_l7", "__omp_offloading_1_2_f_l7_omp_outlined");
    let recursion = [vec![at("even", 2)], vec![at("odd", 4)], vec![at("even", 2)]];
    let inlined = vec![at("step", 5), at(region, 8), at(region, 7), at("lost", 0), at(kernel, 7)];
    let calls = recursion.into_iter().chain([vec![at("bare", 0)], vec![at("bare", 0)], inlined]);
    let expected = [
        "at a.c:2:1 in even",
        "at a.c:4:1 in odd",
        "in bare",
        "at a.c:5:1 in step",
        "at a.c:8:1",
        "at a.c:7:1 in __omp_offloading_1_2_f_l7",
    ];
    assert_eq!(trace(calls), expected);
}
