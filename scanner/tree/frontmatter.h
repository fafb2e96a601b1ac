/* The block between two "---" lines at the top of a SKILL.md. */
#ifndef TREE_FRONTMATTER_H
#define TREE_FRONTMATTER_H

#include "scanner/base/json.h"

/* What can be wrong with the file. Each harness minds some and not others. */
enum fault {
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

/* As a profile names it, or FAULTS; and in words. */
enum fault fault_named(const char *name);
const char *fault_text(enum fault fault);

struct frontmatter {
	unsigned faults;     /* a bit for each */
	size_t line;	     /* of a fault in the YAML, or 0 */
	json_object *fields; /* as much as can be made out */
	char *name;	     /* or NULL */
	size_t body;	     /* the line after the block, from 1 */
	bool bare_returns;   /* hide the block: its lines end in CR alone */
};

void frontmatter_parse(struct frontmatter *f, struct span bytes);
void frontmatter_release(struct frontmatter *f);

/* The name that the skill gives itself, or NULL. */
char *frontmatter_name(struct span bytes);

#endif
