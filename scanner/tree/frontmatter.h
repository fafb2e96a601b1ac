/* Parses the front matter: the YAML between two "---" lines in a SKILL.md. */
#ifndef TREE_FRONTMATTER_H
#define TREE_FRONTMATTER_H

#include "scanner/base/json.h"
#include "scanner/text/pattern.h"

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
	FAULT_ODD_FIELD, /* found only in a dialect */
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
	bool inner_dashes;   /* "---" occurs within the block */
};

/* Where the "---" that closes the block may stand. */
enum closing {
	CLOSING_LINE,
	CLOSING_INDENTED, /* both may have blanks before them */
	CLOSING_ANYWHERE,
};

/* How one harness reads front matter. See skilltrail-rules(5). */
struct dialect {
	bool known;
	enum closing closing;
	/* These mend a block that cannot be read as it stands. */
	struct pattern quote; /* lines whose value is put in quotes */
	bool tabs;	      /* tabs may indent */
	bool one_line;	      /* blank space in a name becomes one space */
	struct strings texts, maps; /* keys whose values must be such */
};

/* `map` may be NULL. Release the result either way. */
int dialect_read(struct dialect *d, const struct yaml *map);
void dialect_release(struct dialect *d);

/* Might the dialect make something else of a file that was parsed as `f`? */
bool dialect_matters(const struct dialect *d, const struct frontmatter *f);

void frontmatter_parse(struct frontmatter *f, struct span bytes);
void frontmatter_parse_as(struct frontmatter *f, struct span bytes,
			  const struct dialect *d);
void frontmatter_release(struct frontmatter *f);

/* The name that the skill gives itself, for the caller to free; or NULL. */
char *frontmatter_name(struct span bytes);

#endif
