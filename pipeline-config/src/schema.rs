//! JSON schemas of the TOML files, for editors.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use crate::{FORMAT_VERSION, Plan, Settings};

pub fn pipeline_schema() -> Value {
    // A pipeline file gives only the keys that it changes.
    let optional_and_closed = RecursiveTransform(|schema: &mut Schema| {
        if schema.remove("required").is_some() {
            schema.insert("additionalProperties".into(), false.into());
        }
    });
    let mut schema = generate::<Settings>(dialect().with_transform(optional_and_closed));
    schema["properties"]["version"] =
        json!({ "description": "The version of this format.", "const": FORMAT_VERSION });
    for entry in Plan::default().entries() {
        schema["properties"][&entry.section]["properties"][&entry.key]["default"] =
            json!(entry.default);
    }
    schema
}

pub fn target_schema() -> Value {
    generate::<targets::Description>(dialect())
}

/// The newest draft that TOML editors understand.
fn dialect() -> SchemaSettings {
    SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true)
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
