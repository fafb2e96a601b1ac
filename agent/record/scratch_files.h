/* A file that a session made itself only relays what was put in it. */
#ifndef RECORD_SCRATCH_FILES_H
#define RECORD_SCRATCH_FILES_H

#include "agent/record/ingest.h"

/*
 * Adds the place that an input stands for, or for a relay, the places that it
 * was filled from. If the model wrote the file, `own` becomes the fingerprint
 * of those words, and the file is added only if it is being `shown`.
 */
void scratch_files_trace(const struct ingest *in, const struct input *input,
			 bool shown, struct places *out, int64_t *own);

#endif
