/* Cuts the endings off words, so that rewording leaves more of them alike. */
#ifndef TEXT_STEM_H
#define TEXT_STEM_H

#include "scanner/base/span.h"

/* In bytes. No stem is cut shorter. */
#define STEM_MIN 3

/* Returns the start of a word that is in lower case. */
struct span stem_of(struct span word);

#endif
