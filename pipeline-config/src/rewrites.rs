//! A switch under `link` for each rewrite that `rewrite::ALL` lists.

use std::{borrow::Cow, collections::BTreeMap};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rewrites(BTreeMap<String, bool>);

impl Rewrites {
    pub fn is_on(&self, name: &str) -> bool {
        *self.0.get(name).unwrap_or_else(|| panic!("`{name}` is not a rewrite"))
    }
}

/// The end of the default pipeline.
pub(crate) fn default_lines() -> String {
    rewrite::ALL
        .iter()
        .map(|it| format!("# Without it: {}\n{} = true\n", it.without, it.name))
        .collect()
}

impl JsonSchema for Rewrites {
    fn schema_name() -> Cow<'static, str> {
        "Rewrites".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let switch = |summary| json_schema!({ "description": summary, "type": "boolean" });
        let switches = rewrite::ALL.iter().map(|it| (it.name, switch(it.summary)));
        json_schema!({ "type": "object", "properties": BTreeMap::from_iter(switches) })
    }
}
