//! Runs the `devicertl` command as its users do.
