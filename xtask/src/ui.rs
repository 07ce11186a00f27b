//! Everything that the commands say: styled on a terminal, plain off one, or JSON for scripts.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    process::ExitCode,
    sync::OnceLock,
    time::Duration,
};

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use crate::options::{MessageFormat, OutputArgs};

const STATUS: Style = AnsiColor::Green.on_default().bold();
const DETAIL: Style = Style::new().dimmed();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();

/// The way to the terminal. It can be shared between threads.
pub struct Ui {
    options: OutputArgs,
    spinners: MultiProgress,
    /// The first failure of standard output.
    lost_output: OnceLock<io::Error>,
}

impl Ui {
    pub fn new(options: OutputArgs) -> Self {
        let target = match options.message_format {
            MessageFormat::Human => ProgressDrawTarget::stderr(),
            MessageFormat::Json => ProgressDrawTarget::hidden(),
        };
        Self {
            options,
            spinners: MultiProgress::with_draw_target(target),
            lost_output: OnceLock::new(),
        }
    }

    /// Shows a command's error, and fails one whose output did not arrive.
    pub fn finish(&self, outcome: anyhow::Result<ExitCode>) -> ExitCode {
        let status = outcome.unwrap_or_else(|error| {
            self.error(&error);
            ExitCode::FAILURE
        });
        let Some(cause) = self.lost_output.get() else { return status };
        let message = format!("cannot write to standard output: {cause}");
        _ = writeln!(anstream::stderr(), "{ERROR}error{ERROR:#}: {message}");
        ExitCode::FAILURE
    }

    /// Takes the outcome of a write to standard output.
    pub fn note_write(&self, outcome: io::Result<()>) {
        // A reader that has left, such as `head`, is no failure of ours.
        let failure = outcome.err().filter(|error| error.kind() != ErrorKind::BrokenPipe);
        if let Some(error) = failure {
            _ = self.lost_output.set(error);
        }
    }

    pub fn is_verbose(&self) -> bool {
        self.options.verbose
    }

    pub fn is_json(&self) -> bool {
        self.options.message_format == MessageFormat::Json
    }

    /// A step of the work, as cargo shows them: `   Compiling amdgpu`.
    pub fn status(&self, verb: &str, message: impl Display) {
        self.say("status", format!("{verb} {message}"), || {
            format!("{STATUS}{verb:>12}{STATUS:#} {message}")
        });
    }

    /// A command that is about to run; shown with `-v`.
    pub fn command(&self, line: impl Display) {
        if self.options.verbose {
            self.say("command", &line, || format!("{DETAIL}{:>12} {line}{DETAIL:#}", "Running"));
        }
    }

    pub fn warn(&self, message: impl Display) {
        self.say("warning", &message, || format!("{WARNING}warning{WARNING:#}: {message}"));
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.say("error", format!("{error:#}"), || format!("{ERROR}error{ERROR:#}: {error:#}"));
    }

    /// What the command was asked for, on standard output, followed by a newline.
    pub fn print(&self, text: impl Display) {
        self.note_write(self.spinners.suspend(|| writeln!(anstream::stdout(), "{text}")));
    }

    /// The same for the content of a file, which is written as it is.
    pub fn print_bytes(&self, bytes: &[u8]) {
        let mut output = io::stdout().lock();
        self.note_write(output.write_all(bytes).and_then(|()| output.flush()));
    }

    /// With `--message-format json`, the fields of the struct `data` as one line.
    pub fn event(&self, reason: &str, data: impl Serialize) {
        #[derive(Serialize)]
        struct Event<'a, T> {
            reason: &'a str,
            #[serde(flatten)]
            data: T,
        }
        if self.is_json() {
            self.print(serde_json::to_string(&Event { reason, data }).expect("events are structs"));
        }
    }

    /// Shows what the driver reports: `Observer(&|event| ui.observe(event))`.
    pub fn observe(&self, event: driver::Event) {
        match event {
            driver::Event::Step { family, verb, what } => {
                self.status(verb, format_args!("{what} for {family}"));
            }
            driver::Event::Status { verb, what } => self.status(verb, what),
            driver::Event::Done(_) => {}
            driver::Event::Command(line) => self.command(line),
            driver::Event::Warning(message) => self.warn(message),
        }
    }

    /// Each stage's time, with its slowest passes.
    pub fn timings(&self, timings: &driver::timings::Timings) {
        if self.is_json() {
            return self.event("timings", timings);
        }
        for stage in &timings.stages {
            let name = format!("{} {}", stage.target, stage.stage);
            self.print(format_args!("{:>9.3} s  {name}", stage.seconds));
            for pass in stage.passes.iter().take(5) {
                self.print(format_args!(
                    "{DETAIL}{:>9.3} s    {}{DETAIL:#}",
                    pass.seconds, pass.name
                ));
            }
        }
    }

    /// A live line for work in progress, drawn only on a terminal, until it is dropped.
    pub fn spinner(&self, prefix: impl Into<String>) -> ProgressBar {
        let style =
            ProgressStyle::with_template("{prefix:>12.cyan.bold} {spinner} {msg} {elapsed}");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.expect("the template is valid"))
            .with_prefix(prefix.into());
        let spinner = self.spinners.add(spinner);
        spinner.enable_steady_tick(Duration::from_millis(100));
        spinner
    }

    fn say(&self, reason: &str, message: impl Display, styled: impl FnOnce() -> String) {
        driver::interrupt::halt_if_signalled();
        if self.is_json() {
            self.event(reason, json!({ "message": message.to_string() }));
        } else {
            _ = self.spinners.suspend(|| writeln!(anstream::stderr(), "{}", styled()));
        }
    }
}
