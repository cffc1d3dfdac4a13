/* Adds its colour to what lies behind it, and hides only as much of that as its opacity says. */
surface glow()
{
    Ci = Cs;
    Oi = Os;
}
