//! The limits on a shader. Each is far above real use, and is named when it is passed.

/// Bytes in one source file.
pub const FILE_BYTES: u64 = 16 << 20;
/// `#include` within `#include`.
pub const INCLUDE_DEPTH: usize = 64;
/// Tokens read from files or made by macros, for one shader.
pub const TOKENS: usize = 2_000_000;
/// Brackets, operators, statements or macro arguments within one another.
pub const NESTING: usize = 200;
/// The same, through all the function calls in progress.
pub const INLINED_NESTING: usize = 400;
/// Parameters of one macro, or functions of one name.
pub const ALTERNATIVES: usize = 500;
/// Elements in an array.
pub const ARRAY_LENGTH: usize = 16_384;
/// Work to inline and unroll the shaders of one material, in values computed or copied.
pub const INLINED_SIZE: usize = 20_000_000;
/// Operations in one program.
pub const OPERATIONS: usize = 1_000_000;
/// Values in use at one time.
pub const REGISTERS: usize = 32_768;
/// Passes through loops while one batch is shaded. Costly passes count as several: again for each
/// 100 instructions, each point of a string operation and each 32 points of a look-up or rays.
pub const LOOP_ITERATIONS: usize = 1_000_000;
/// The same, once a loop has run away. A frame may have many programs with that loop.
pub const LATER_LOOP_ITERATIONS: usize = 20_000;
/// Bytes in one string that a shader makes.
pub const STRING_BYTES: usize = 16_384;
/// Bytes in all the distinct strings that the shaders of a frame make.
pub const ALL_STRING_BYTES: usize = 64 << 20;
