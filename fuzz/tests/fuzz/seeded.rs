//! Each target on its seeds' mutations. The output of a test that fails ends with its input.

use tomales_fuzz::{Target, Workshop};
use tomales_math::hash::Stream;

fn fuzz(name: &str, inputs: usize) {
    let (target, workshop) = (Target::named(name).unwrap(), Workshop::default());
    let mut random = Stream::new(1);
    for _ in 0..inputs {
        let mut input = target.any_seed(&mut random).to_vec();
        (0..=random.below(4)).for_each(|_| target.mutate(&mut input, &mut random));
        println!("{}", input.escape_ascii());
        (target.run)(&workshop, &input);
    }
}

#[test]
fn rib() {
    fuzz("rib", 300);
}

#[test]
fn binary_rib() {
    fuzz("binary-rib", 300);
}

#[test]
fn preprocessor() {
    fuzz("preprocessor", 1000);
}

#[test]
fn shader() {
    fuzz("shader", 400);
}

#[test]
fn xml() {
    fuzz("xml", 300);
}

#[test]
fn models() {
    fuzz("models", 400);
}

#[test]
fn checkpoint() {
    fuzz("checkpoint", 30);
}

#[test]
fn scene() {
    fuzz("scene", 500);
}
