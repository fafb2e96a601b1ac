/*
 * Finds the writes of a harness's background review that names no file.
 *
 * Such a call says only when it ran, and below which folder. So it gets just
 * the files that were written while it ran, and that nobody else accounts for.
 * Its session is the one that was reviewed.
 */
#ifndef ATTRIBUTE_BACKGROUND_H
#define ATTRIBUTE_BACKGROUND_H

#include "agent/attribute/writer.h"
#include "agent/store/attribution.h"

/* Amends `a` once every other way of finding a writer has been tried. */
void background_find(struct authorship *a, struct recorder *r, struct delta *d);

/* Names the review as the actor, if the writer's call was one of a review. */
void background_describe(const struct authorship *a, struct writer *w);

#endif
