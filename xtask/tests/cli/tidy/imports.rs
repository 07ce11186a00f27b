//! Which modules of a crate use which, read from the paths that start with `crate` or `super`.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};
use proc_macro2::{TokenStream, TokenTree};

/// From the crate's root: `["link", "job"]`.
pub type Module = Vec<String>;

pub struct Imports {
    /// The paths that each module names, made absolute.
    paths: BTreeMap<Module, Vec<Module>>,
}

impl Imports {
    /// Takes each module's source. Its unit tests do not count.
    pub fn read(sources: impl IntoIterator<Item = (Module, String)>) -> Self {
        let read = |(module, source): (Module, String)| {
            let code = source.split("\n#[cfg(test)]\nmod tests").next().unwrap_or_default();
            let mut paths = Vec::new();
            collect(code.parse().unwrap(), &mut paths);
            let paths = paths.into_iter().map(|path| absolute(&module, path)).collect();
            (module, paths)
        };
        Self { paths: sources.into_iter().map(read).collect() }
    }

    /// The module that defines what `path` names, through any `use` that passes it on.
    fn home(&self, path: &[String]) -> Module {
        let depth =
            (0..=path.len()).rev().find(|&it| self.paths.contains_key(&path[..it])).unwrap();
        let (module, name) = (&path[..depth], path.get(depth));
        let is_source = |it: &&Module| {
            it.last() == name && it.len() > depth + 1 && self.paths.contains_key(&it[..=depth])
        };
        let source = self.paths[module].iter().find(|it| is_source(it) && it.starts_with(module));
        source.map_or(module.to_vec(), |source| self.home(source))
    }

    /// The pairs of modules with one parent of which the first uses the second.
    pub fn between_siblings(&self) -> BTreeSet<(String, String)> {
        let mut edges = BTreeSet::new();
        for (user, paths) in &self.paths {
            for used in paths.iter().map(|path| self.home(path)) {
                if let Some(fork) = user.iter().zip(&used).position(|(a, b)| a != b) {
                    edges.insert((user[..=fork].join("::"), used[..=fork].join("::")));
                }
            }
        }
        edges
    }

    pub fn circles(&self) -> Vec<BTreeSet<String>> {
        let edges = self.between_siblings();
        let graph =
            DiGraphMap::<_, ()>::from_edges(edges.iter().map(|(a, b)| (a.as_str(), b.as_str())));
        let circles = kosaraju_scc(&graph).into_iter().filter(|modules| modules.len() > 1);
        circles.map(|modules| modules.into_iter().map(String::from).collect()).collect()
    }
}

fn absolute(module: &Module, path: Module) -> Module {
    let mut resolved = module.clone();
    for part in path {
        match part.as_str() {
            "crate" => resolved.clear(),
            "super" => drop(resolved.pop()),
            "self" => {}
            _ => resolved.push(part),
        }
    }
    resolved
}

/// Adds each path of two or more parts in `tokens`, with its braces multiplied out.
fn collect(tokens: TokenStream, paths: &mut Vec<Module>) {
    let (mut path, mut colons) = (Module::new(), 0);
    for token in tokens {
        let continues = colons == 2 && !path.is_empty();
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) if continues => path.push(name.to_string()),
            TokenTree::Group(group) if continues => {
                let names =
                    group.stream().into_iter().filter(|it| matches!(it, TokenTree::Ident(_)));
                let mut inner = Vec::new();
                collect(group.stream(), &mut inner);
                let is_alone = |name: &String| !inner.iter().flatten().any(|it| it == name);
                let alone = Vec::from_iter(names.map(|it| it.to_string()).filter(is_alone));
                inner.extend(alone.into_iter().map(|name| vec![name]));
                paths.extend(inner.into_iter().map(|rest| [path.clone(), rest].concat()));
                path.clear();
            }
            other => {
                paths.extend((path.len() > 1).then(|| path.clone()));
                path.clear();
                match other {
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    TokenTree::Group(group) => collect(group.stream(), paths),
                    _ => {}
                }
            }
        }
        colons = 0;
    }
    paths.extend((path.len() > 1).then_some(path));
}
