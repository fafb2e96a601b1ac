/* Drops evidence from sessions. The origins found stay in the chain. */
#ifndef STORE_EXPIRY_H
#define STORE_EXPIRY_H

#include "agent/store/store.h"

/* Drops what was taken in before `time`, and notes the lapses. */
void evidence_expire(struct store *s, int64_t time);

/* The earliest time from which on the fingerprints fit in `bytes`. */
int64_t evidence_fits_from(struct store *s, int64_t bytes);

/* Drops all that depends on the key, so that transcripts are read again. */
void evidence_reset(struct store *s);

#endif
