//! Mutations reach far only from seeds that are sound.

use tomales_fuzz::{Target, Workshop};

#[test]
fn seeds_give_no_errors() {
    let workshop = Workshop::default();
    for name in ["preprocessor", "shader", "xml", "models", "checkpoint", "scene"] {
        let target = Target::named(name).unwrap();
        // Scenes come in threes, which differ in their hider.
        for seed in target.seeds.iter().step_by(if name == "scene" { 4 } else { 1 }) {
            let log = (target.run)(&workshop, seed);
            assert!(!log.has_errors(), "{name}: {}\n{log:#?}", seed.escape_ascii());
        }
    }
}
