/* Undoes the spellings that hide a command from a pattern, but not a reader. */
#ifndef TEXT_UNDISGUISE_H
#define TEXT_UNDISGUISE_H

#include "scanner/base/buf.h"

/*
 * Drops invisible characters, padding, emphasis, and quotes within words; joins
 * strings; decodes escapes and entities; and turns wide and look-alike letters
 * into ASCII. Returns false if that changes nothing, or else leaves the result
 * in `out`. Both texts are valid UTF-8.
 */
bool undisguise(struct buf *out, struct span text);

#endif
