/*
 * Cuts the endings off words, so that a rewording shares more with its source.
 * Stems are hashed into stored fingerprints: a change here changes the format.
 */
#ifndef TEXT_STEM_H
#define TEXT_STEM_H

#include "scanner/base/span.h"

/* In bytes. No stem is cut shorter. */
#define STEM_MIN 3

/* Returns a prefix of `word`, which must be in lower case. */
struct span stem_of(struct span word);

#endif
