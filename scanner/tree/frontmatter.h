/* Parses the front matter: the YAML between two "---" lines in a SKILL.md. */
#ifndef TREE_FRONTMATTER_H
#define TREE_FRONTMATTER_H

#include "scanner/base/json.h"

/* What can be wrong with the file. Each harness tolerates some of these. */
enum frontmatter_fault {
	FAULT_UTF16,
	FAULT_ENCODING,
	FAULT_BOM,
	FAULT_MISSING,
	FAULT_LATE,
	FAULT_UNCLOSED,
	FAULT_COLON,
	FAULT_INDICATOR,
	FAULT_YAML,
	FAULT_REPEATED_KEY,
	FAULT_REPEATED_FIELD,
	FAULT_NO_NAME,
	FAULT_ODD_NAME,
	FAULT_NO_DESCRIPTION,
	FAULT_EMPTY_DESCRIPTION,
	FAULT_ODD_DESCRIPTION,
	FAULTS
};

/* The fault that a profile calls `name`, or FAULTS; and a fault in words. */
enum frontmatter_fault frontmatter_fault_named(const char *name);
const char *frontmatter_fault_text(enum frontmatter_fault fault);

struct frontmatter {
	unsigned faults;     /* a bit for each kind of fault */
	size_t line;	     /* of a fault in the YAML, or 0 */
	json_object *fields; /* as many as can be read, despite faults */
	char *name;	     /* or NULL */
	size_t body;	     /* the line after the block, from 1 */
	bool bare_returns;   /* FAULT_MISSING is due to lines that end in CR */
};

void frontmatter_parse(struct frontmatter *f, struct span bytes);
void frontmatter_release(struct frontmatter *f);

/* The name that the skill gives itself, for the caller to free; or NULL. */
char *frontmatter_name(struct span bytes);

#endif
