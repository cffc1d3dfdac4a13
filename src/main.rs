//! The `tomales` command.

fn main() {}
