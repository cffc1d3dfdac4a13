/* Puts a colour behind the image. Scenes call it `background`, `bgcolor` or `color`. */
imager background(color bgcolor = 1, background = bgcolor)
{
    Ci += (1 - alpha) * background;
    Oi = 1;
    alpha = 1;
}
