//! `explain`: the resolved settings, each with its origin and the reason for its default.

use std::process::ExitCode;

use clap::builder::styling::Style;
use pipeline_config::{FORMAT_VERSION, Origin, Plan, Setting, pipeline_schema, target_schema};
use serde::Serialize;

use crate::{
    options::{PipelineArgs, TableFormat},
    ui::Ui,
};

const EXAMPLES: &str = "\
Examples:
  devicertl explain optimize.slp
  devicertl explain link --pipeline tuned.toml --set link.slp=false
  devicertl explain > pipeline.toml";

const COMMENT: Style = Style::new().dimmed();
const HEADING: Style = Style::new().bold();

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Show only this stage, this key of every stage, or this STAGE.KEY
    topic: Option<String>,
    /// The text is itself a pipeline file
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    /// Write the JSON schema of a kind of TOML file instead
    #[arg(long, value_enum, value_name = "KIND", conflicts_with = "topic")]
    schema: Option<Schema>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Schema {
    Pipeline,
    Target,
}

#[derive(Serialize)]
struct Explanation<'a> {
    format: &'static str,
    version: u32,
    settings: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip)]
    setting: &'a Setting,
    name: String,
    value: serde_json::Value,
    default: serde_json::Value,
    origin: String,
    description: String,
    reason: Option<String>,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    if let Some(kind) = args.schema {
        let schema = match kind {
            Schema::Pipeline => pipeline_schema(),
            Schema::Target => target_schema(),
        };
        ui.print(serde_json::to_string_pretty(&schema)?);
        return Ok(ExitCode::SUCCESS);
    }
    let plan = args.pipeline.plan()?;
    let settings = rows(chosen(&plan, args.topic.as_deref())?);
    let explanation = Explanation { format: "devicertl-settings", version: 1, settings };
    match args.format {
        _ if ui.is_json() => ui.event("settings", &explanation),
        TableFormat::Json => ui.print(serde_json::to_string_pretty(&explanation)?),
        TableFormat::Text => ui.print(as_pipeline_file(&explanation.settings)),
    }
    Ok(ExitCode::SUCCESS)
}

fn chosen<'a>(plan: &'a Plan, topic: Option<&str>) -> anyhow::Result<Vec<&'a Setting>> {
    let topics = |entry: &Setting| [entry.name(), entry.section.clone(), entry.key.clone()];
    let is_chosen = |entry: &&Setting| topic.is_none_or(|it| topics(entry).contains(&it.into()));
    let chosen: Vec<_> = plan.entries().iter().filter(is_chosen).collect();
    if let (Some(topic), []) = (topic, chosen.as_slice()) {
        let known: Vec<_> = plan.entries().iter().flat_map(topics).collect();
        match targets::nearest(topic, known.iter().map(String::as_str)) {
            Some(nearest) => anyhow::bail!("unknown setting `{topic}`; did you mean `{nearest}`?"),
            None => anyhow::bail!("unknown setting `{topic}`; `explain` alone lists them all"),
        }
    }
    Ok(chosen)
}

fn rows(settings: Vec<&Setting>) -> Vec<Row<'_>> {
    let schema = pipeline_schema();
    let rows = settings.into_iter().map(|setting| {
        let about = &schema["properties"][&setting.section]["properties"][&setting.key];
        let location = &setting.location;
        Row {
            setting,
            name: setting.name(),
            value: serde_json::json!(setting.value),
            default: serde_json::json!(setting.default),
            origin: match setting.origin {
                Origin::Default => "default".into(),
                Origin::File => format!("{}:{}", location.source.name, location.line()),
                Origin::CommandLine => "--set".into(),
            },
            description: about["description"].as_str().unwrap_or_default().into(),
            reason: setting.reason.clone(),
        }
    });
    rows.collect()
}

fn as_pipeline_file(rows: &[Row<'_>]) -> String {
    let comment = |text: &str| -> String {
        text.lines().map(|line| format!("{COMMENT}# {line}{COMMENT:#}\n")).collect()
    };
    let mut text = format!("version = {FORMAT_VERSION}\n");
    for section in rows.chunk_by(|a, b| a.setting.section == b.setting.section) {
        text += &format!("\n{HEADING}[{}]{HEADING:#}\n", section[0].setting.section);
        for Row { setting, origin, description, reason, .. } in section {
            text += &comment(description);
            if let Some(reason) = reason {
                text += &comment(
                    &format!("Why {} by default:\n{reason}", setting.default).replace('\n', "\n  "),
                );
            }
            text += &format!("{} = {}  {}", setting.key, setting.value, comment(origin));
        }
    }
    text.trim_end().into()
}
