/*
 * A JSON or YAML file as a tree that knows where each value lies, so that one
 * value can be edited and every other byte kept.
 */
#ifndef SETUP_OUTLINE_H
#define SETUP_OUTLINE_H

#include "scanner/base/buf.h"

#define OUTLINE_DEPTH_MAX 128

enum syntax { SYNTAX_JSON, SYNTAX_YAML };

enum part_type {
	PART_NOTHING, /* null, or no value at all */
	PART_SCALAR,
	PART_LIST,
	PART_MAP,
	PART_SHARED, /* has a YAML anchor, or is an alias */
};

struct part {
	enum part_type type;
	bool bracketed; /* and not laid out by indentation */
	char *key;	/* in a map */
	char *text;	/* of a scalar */
	/* Offsets. An item starts at its key, if it has one. */
	size_t start, value, end;
	VEC(struct part) items;
};

struct outline {
	const char *file; /* borrowed, for messages */
	enum syntax syntax;
	struct buf text; /* less any byte order mark */
	struct part root;
};

/* Makes the tree anew from the text. A fault is logged with file and line. */
int outline_parse(struct outline *o);
void outline_release(struct outline *o);

/* The member of a map, or NULL. `map` may be NULL. */
const struct part *part_get(const struct part *map, const char *key);

/* Logs what is wrong at that offset, and returns -1. */
int outline_fault(const struct outline *o, size_t at, const char *fmt, ...)
	PRINTF(3, 4);

/* The parsers behind outline_parse(). JSON may have comments. */
int outline_json(struct outline *o);
int outline_yaml(struct outline *o);

/* The first offset from `at` that is neither space nor a comment. */
size_t outline_skip(const struct outline *o, size_t at);

#endif
