/* Strips a source's locator down to what may be stored. */
#ifndef RECORD_LOCATOR_H
#define RECORD_LOCATOR_H

#include "agent/record/recorder.h"
#include "agent/store/session.h"

/* The caller releases the result. */
struct place place_of(const struct recorder *r, const struct input *in);

/* Could a change to this absolute path be a change to a skill? */
bool may_be_skill(const struct recorder *r, const char *path);

#endif
