//! Short, seeded runs of the targets, and the right results for what longer runs have found.

mod found;
mod seeded;
mod sound;
