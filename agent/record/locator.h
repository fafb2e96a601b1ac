/* Strips a source's locator down to what may be stored. */
#ifndef RECORD_LOCATOR_H
#define RECORD_LOCATOR_H

#include "agent/record/real_paths.h"
#include "agent/record/recorder.h"
#include "agent/store/session.h"

/* The caller releases the result. */
struct place place_of(const struct recorder *r, const struct input *in);

/* The same, but quicker if `real` is the input's real path and not NULL. */
struct place place_of_real(const struct recorder *r, const struct input *in,
			   const char *real);

/* A go-between in the form that may be stored. The caller frees its locator. */
struct input through_of(const struct recorder *r, const struct input *in);

/*
 * The path to store for a file that may be part of an item, or else NULL. The
 * caller frees it.
 */
char *item_file_of(const struct recorder *r, const char *path);

/* Is the absolute path, as it is spelled, where items are looked for? */
bool is_item_place(const struct recorder *r, const char *path);

/* Could a change to this absolute path be a change to an item? */
bool may_be_item(const struct recorder *r, const char *path);
bool may_be_item_cached(const struct recorder *r, struct real_paths *known,
			const char *path);

/* The two halves of that: by the path's spelling, and by the real path. */
bool looks_like_item(const struct recorder *r, const char *path);
bool is_in_known_item(const struct recorder *r, const char *real);

#endif
