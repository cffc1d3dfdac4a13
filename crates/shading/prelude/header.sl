/* The built-in functions. One without a body is an intrinsic, which the compiler knows by name.
 * Only these files may end a parameter list with `...`:
 *   ...any    further values of any type
 *   ...more   further values like the last
 *   ...named  pairs of a name and a value, for the parameters that follow; other names are ignored
 */

#define TRIPLES(F) F(color) F(point) F(vector)
#define NUMBERS(F) F(float) TRIPLES(F)
