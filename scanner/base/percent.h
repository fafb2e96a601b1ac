/* Percent-encoding, as in URLs. Both directions append to `out`. */
#ifndef BASE_PERCENT_H
#define BASE_PERCENT_H

#include "scanner/base/buf.h"

/* Escapes '%', the bytes in `unsafe`, and all but printable ASCII. */
void percent_encode(struct buf *out, struct span text, const char *unsafe);

/* Returns false if some '%' starts no escape. Such a '%' is copied. */
bool percent_decode(struct buf *out, struct span text);

#endif
