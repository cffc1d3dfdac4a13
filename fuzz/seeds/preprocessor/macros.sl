#define EMPTY
#define ONE 1
#define SELF SELF + ONE
#define TEXT(x) #x
#define JOIN(a, b) a ## b
#define TWICE(f, x) f(f(x))
#define CALL(f, ...) f(__VA_ARGS__)
#define LONG(a) (a + \
    a) /* a comment */ // and another
#pragma nolint
surface JOIN(in, put)(string s = TEXT(a "b\n" 'c'); float SELF_ = 1)
{
    Ci = TWICE(LONG, JOIN(1, .5e0)) EMPTY + CALL(max, ONE, 2, (3)) + JOIN(, u) + JOIN(v, );
#undef ONE
}
