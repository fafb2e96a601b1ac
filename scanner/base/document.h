/*
 * Reads other programs' YAML, JSON and TOML into JSON values. A bad file is not
 * ours to refuse, so nothing here raises an error.
 */
#ifndef BASE_DOCUMENT_H
#define BASE_DOCUMENT_H

#include "scanner/base/json.h"
#include "scanner/base/table.h"

struct document {
	json_object *root;   /* NULL if the text could not be read */
	const char *problem; /* without a root: the cause, as a constant */
	size_t line;	     /* without a root: the line at fault, or 0 */
	bool bom;	     /* the file starts with a byte order mark */
	bool lax; /* JSON that is empty, or has a comment or a last comma */
	/* Set for YAML only. A repeated key has its last value. */
	bool repeats_key;     /* some map, at any depth, has a key twice */
	bool repeats_watched; /* the top map has a `watched` key twice */
};

/*
 * `watched` is a list of keys with spaces between them, or NULL. Aliases and
 * merges are followed, within a limit. An alias shares its anchor's value.
 */
struct document document_yaml(struct span text, const char *watched);

/* The JSON may have comments. */
struct document document_json(struct span text);

struct document document_json5(struct span text);

/* Reads tables, arrays, strings and booleans. Other values read as null. */
struct document document_toml(struct span text);

/* Picks the parser by the extension of the file's name. */
struct document document_parse(const char *name, struct span bytes);

/* Reads a file and parses it so. A missing file is an empty map. */
struct document document_read(const char *path);

/* Files that were read, so that each is parsed once. All zeros is empty. */
struct documents {
	struct table by_path;
	struct table missing; /* see documents_lack() */
};

/* As document_read(). The root is a new reference, and must not be changed. */
struct document documents_read(struct documents *all, const char *path);
struct document documents_read_json5(struct documents *all, const char *path);

/* Is there nothing at `path`? The disk is not asked again if there was not. */
bool documents_lack(struct documents *all, const char *path);

void documents_release(struct documents *all);

#endif
