/* Traces a file that a session made itself back to where its text came from. */
#ifndef RECORD_SCRATCH_H
#define RECORD_SCRATCH_H

#include "agent/record/ingest.h"

/*
 * Adds the place that an input stands for. A scratch file, which the session
 * made itself, stands for the places that it was filled from. If the model
 * wrote the file, `own` becomes the fingerprint of the model's text, and the
 * file is added only if it is being `shown`.
 */
void scratch_trace_input(const struct ingest *in, const struct input *input,
			 bool shown, struct places *out, int64_t *own);

#endif
