//! The names of LLVM's passes. LLVM decides whether a pipeline is valid; its C API cannot list them.

pub fn pass_names() -> impl Iterator<Item = &'static str> + Clone {
    include_str!("../passes.txt").lines().filter(|line| !line.starts_with('#'))
}

/// The first name in `pipeline` that is not a pass, and the pass that is nearest to it.
pub fn misspelt_pass(pipeline: &str) -> Option<(&str, Option<&'static str>)> {
    let names = pipeline.split([',', '(', ')']).filter_map(|pass| pass.split('<').next());
    let mut names = names.map(str::trim).filter(|name| !name.is_empty());
    let unknown = names.find(|name| pass_names().all(|known| known != *name))?;
    Some((unknown, targets::nearest(unknown, pass_names())))
}
