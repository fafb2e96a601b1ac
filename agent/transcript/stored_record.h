/* Reads again the record that a source or a relay was taken from. */
#ifndef TRANSCRIPT_STORED_RECORD_H
#define TRANSCRIPT_STORED_RECORD_H

#include "agent/store/session.h"
#include "scanner/harness/profile.h"

/*
 * Adds its texts as reread_record() does, or none if it cannot be read. Loads
 * `profiles` if it is empty; the caller releases it.
 */
void stored_record_read(struct store *s, struct profiles *profiles,
			struct transcript_position at, struct strings *texts);

#endif
