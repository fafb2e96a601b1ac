/*
 * Other programs' YAML, JSON and TOML, all read into JSON values. Unlike our
 * own files they are not ours to refuse, so nothing here logs.
 */
#ifndef BASE_DOCUMENT_H
#define BASE_DOCUMENT_H

#include "scanner/base/json.h"

struct document {
	json_object *root; /* NULL if it could not be read */
	const char *why;   /* then the cause, */
	size_t line;	   /* and the line, or 0 */
	/* A YAML key that is given twice. The last value counts. */
	char repeated[32];
};

/* An alias reads as null, and is never expanded. */
struct document document_yaml(struct span text);

/* It may have comments. */
struct document document_json(struct span text);

/* Tables, arrays of tables, strings and booleans. The rest reads as null. */
struct document document_toml(struct span text);

/* By the file's extension. No file is an empty map. */
struct document document_read(const char *path);

#endif
