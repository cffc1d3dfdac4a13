#include "input.h"
#include <input.h>
#if defined(TOMALES) && !defined OTHER || (LEVEL << 2) % 3 >= 16 / 2 - 8
#  ifdef LEVEL
surface input() { Ci = half(u); }
#  elif LEVEL ? ~1 ^ 2 | 3 & 4 : -5 * 7 >> 1 != +2
#    error no level
#  endif
#else
#  line 7 "other.sl"
#  warning never
#endif
%%
#pragma once
#ifndef LEVEL
#define LEVEL 2
float half(float x) { return x / LEVEL; }
#endif
