/* The rules of `report`, from rules/report/. See skilltrail-rules(5). */
#ifndef RULE_RULEBOOK_H
#define RULE_RULEBOOK_H

#include "scanner/rule/excuse.h"
#include "scanner/rule/forms.h"
#include "scanner/source/action.h"
#include "scanner/text/anchors.h"
#include "scanner/text/pattern.h"
#include "scanner/tree/kind.h"

/* The worst first. */
enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE, LEVEL_OFF, LEVELS };

const char *level_name(enum level level);

/* In a set of origins, beside a bit for each kind of source. */
#define ORIGIN_NONE (1U << SOURCE_KINDS)
/* In the set of origins that raise a finding: an update of a pack. */
#define ORIGIN_UPDATE (1U << (SOURCE_KINDS + 1))

/* When a rule's findings are notes that are listed only on request. */
enum quiet {
	QUIET_NEVER,
	QUIET_UNLESS_SESSION, /* a session itself made the change */
	QUIET_UNLESS_EXPOSED, /* and it had read outside text by then */
	QUIET_ALWAYS
};

struct rule {
	char *name, *summary;
	char *help; /* what to do about a finding; or NULL */
	enum level level;
	unsigned raise; /* the origins that make a finding an error */
	enum quiet quiet;
	struct pattern notable; /* with `quiet`: any other line is quiet too */
	struct strings tools; /* globs: those whose results are outside text */
	struct strings files, except; /* globs: within a skill, and absolute */
	unsigned kinds; /* a bit for each kind of item; 0 for all */
	enum { WRITER_ANY, WRITER_KNOWN, WRITER_UNKNOWN, WRITERS } writer;
	/* A rule about lines has a pattern, anchors or forms. */
	struct pattern pattern, unless;
	struct strings anchors;
	struct forms forms;
	unsigned excuses; /* a bit for each excuse that the rule accepts */
	struct pattern elsewhere; /* replaces both, in items of other kinds */
	unsigned origins;	  /* a bit for each kind of source; 0 for any */
	struct strings trusted;
	/* Also judge lines that existed before recording. */
	bool judges_existing;
	bool spares_typed; /* pass over a line that the user typed */
	bool outside_only; /* count only what a session took from outside */
	/* Any other rule is about changes. */
	int64_t deleted; /* a percentage, or 0 */
};

/* Holds no rule whose level is off. */
struct rulebook {
	VEC(struct rule) rules;
	struct anchors anchors;
	struct terms terms;
	struct excuse_rules excuses;
};

/* Release the result either way. */
int rulebook_load(struct rulebook *book, const char *user_dir);
void rulebook_release(struct rulebook *book);

/* Drops the rules whose level has been set to LEVEL_OFF since loading. */
void rulebook_prune(struct rulebook *book);

bool rule_is_about_lines(const struct rule *r);
bool rule_names_kind(const struct rule *r, enum item_kind kind);
bool rule_covers_kind(const struct rule *r, enum item_kind kind);
bool rule_covers_file(const struct rule *r, const char *folder,
		      const char *path);

/*
 * Searches a line, which must be valid UTF-8, for the rule's pattern or
 * anchors. A match sets `at` to about where it starts.
 */
enum pattern_match rule_search(const struct rulebook *book,
			       const struct rule *r, struct span line,
			       size_t *at);

/* The same for a line of an item, of a kind that the rule covers. */
enum pattern_match rule_search_item(const struct rulebook *book,
				    const struct rule *r, enum item_kind kind,
				    struct span line, size_t *at);

#endif
