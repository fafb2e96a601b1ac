/*
 * The limits that can change an answer about a version. The set of limits that
 * were reached is stored with the version or attribution, and reported with
 * each answer that depends on it.
 */
#ifndef BASE_LIMIT_H
#define BASE_LIMIT_H

#include "scanner/base/json.h"

enum limit {
	/* In comparing a version with the one before: */
	LIMIT_DIFF = 1 << 0,
	LIMIT_CHANGED_LINES = 1 << 1,
	LIMIT_LINE_MAP = 1 << 2,
	/* In finding a version's writer: */
	LIMIT_CALL_TIME = 1 << 3,
	LIMIT_CALLS = 1 << 4,
	LIMIT_COMMAND = 1 << 5,
	/* In finding the origins of a version's lines: */
	LIMIT_CALL_SOURCES = 1 << 6,
	LIMIT_ADDED_TEXT = 1 << 7,
	LIMIT_ORIGINS = 1 << 8,
	LIMIT_SOURCE_TEXT = 1 << 9,
	LIMIT_LOOKUPS = 1 << 10,
	LIMIT_HASH_ONLY = 1 << 11,
	LIMIT_RELAYS = 1 << 12,
	LIMIT_END = 1 << 13
};

#define LIMITS_OF_LINE_MAP (LIMIT_CHANGED_LINES | LIMIT_LINE_MAP)
#define LIMITS_OF_WRITER (LIMIT_CALL_TIME | LIMIT_CALLS | LIMIT_COMMAND)

#define EACH_LIMIT(it, set)                                 \
	for (unsigned it = 1; (it) < LIMIT_END; (it) <<= 1) \
		if ((set) & (it))

const char *limit_name(enum limit limit);

/* Explains the limit to the user, in a clause whose "it" is the version. */
const char *limit_message(enum limit limit);

/* The field `limits` of an entry: a list of names, left out if it is empty. */
void limits_encode(json_object *body, unsigned set);
unsigned limits_decode(json_object *body);

#endif
