/* Gives the path hider a light shader's Cl as Ci, and its L as Oi. */
surface lightmeter()
{
    Ci = 0;
    Oi = 0;
    illuminance(P) {
        Ci += Cl;
        Oi = color(xcomp(L), ycomp(L), zcomp(L));
    }
}
