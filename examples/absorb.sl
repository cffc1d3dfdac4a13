/* Beer's law: `tint` is what is left of white light after one unit of the volume. */
volume absorb(color tint = 0.5)
{
    Ci *= pow(tint, color length(I));
}
