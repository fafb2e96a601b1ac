/*
 * Other programs' YAML, JSON and TOML, all read into JSON values. Unlike our
 * own files they are not ours to refuse, so nothing here raises an error.
 */
#ifndef BASE_DOCUMENT_H
#define BASE_DOCUMENT_H

#include "scanner/base/json.h"

struct document {
	json_object *root; /* NULL if it could not be read */
	const char *why;   /* then the cause, */
	size_t line;	   /* and the line, or 0 */
	/* In YAML. Of a repeated key, the last value counts. */
	bool repeats_key;     /* some map, at any depth, has a key twice */
	bool repeats_watched; /* the outermost has one of `watched` twice */
};

/*
 * `watched` is a list of keys with spaces between them, or NULL. An alias reads
 * as null, and is never expanded.
 */
struct document document_yaml(struct span text, const char *watched);

/* It may have comments. */
struct document document_json(struct span text);

/* Tables, arrays of tables, strings and booleans. The rest reads as null. */
struct document document_toml(struct span text);

/* By the file's extension. No file is an empty map. */
struct document document_read(const char *path);

#endif
