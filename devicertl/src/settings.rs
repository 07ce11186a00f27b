//! The `runtime.*` settings of the pipeline, which reach rustc as environment variables.

pub const SCRATCHPAD_BYTES: usize = number(option_env!("DEVICERTL_SCRATCHPAD_BYTES"), 512);

const fn number(text: Option<&str>, default: usize) -> usize {
    let Some(text) = text else { return default };
    match usize::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("a DEVICERTL_* variable is not a number"),
    }
}
