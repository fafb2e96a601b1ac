/*
 * Applies the rules of `report` to items: lines.c to what they say, changes.c
 * to what was done to them, and unrecorded.c to the files that are only on the
 * disk. merge.c makes one finding of equal ones.
 */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "agent/report/provenance.h"
#include "agent/store/acknowledgement.h"
#include "scanner/rule/hits.h"

struct finding_copy {
	const struct version *skill;
	char *file;
	size_t line;
	bool stale;
};

/* Owns its strings. */
struct finding {
	char id[17]; /* of the rule and the content, wherever that is */
	/* The ids under which a store of format 1 has acknowledged it. */
	struct strings former_ids;
	const struct rule *rule;
	enum level level;
	bool quiet; /* a note that is listed only on request */
	enum excuse excuse;
	/* The version that was judged; see version_is_plugin(). */
	const struct version *skill;
	bool stale; /* a plugin's old folder has it, and nothing loads it */
	int64_t written; /* the version that introduced the finding */
	char *file;
	size_t line;	/* from 1, or 0 for the whole file */
	char *text;	/* the line or a part of it, secrets masked; or NULL */
	char *detail;	/* or NULL */
	bool undecided; /* the pattern gave up */
	struct provenance from;
	/* After findings_merge(): each place that has it, this one first. */
	VEC(struct finding_copy) copies;
	/* Borrowed from the findings. NULL if the finding is open. */
	const struct acknowledgement *acknowledgement;
};

struct findings {
	struct store *store;
	const struct rulebook *book;
	/* Options, which may be set after findings_init(): */
	const char *rules_dir;
	const struct table *files; /* judge only the lines of these paths */
	const struct table *tests; /* and of these, unless they are excused */
	int64_t deadline;	   /* by the steady clock */
	bool quiet_rules;	   /* keep what a rule's `quiet` covers */
	bool excused;		   /* keep tests and prohibitions */
	bool any_folder;	   /* take no folder of a plugin as stale */
	bool confined;		   /* quote no file that is not on record */

	VEC(struct finding) list;
	struct strings unexamined;   /* for people: what was skipped, and why */
	struct strings plugin_files; /* the paths judged, hooks first */
	bool late;		     /* the deadline cut the work short */
	struct acknowledgements acknowledgements;
	struct judge_cache *cache;
};

/* Packs and acknowledgements are taken as they are now. */
void findings_init(struct findings *f, struct store *s,
		   const struct rulebook *book);
void findings_release(struct findings *f);

/* Adds a finding for each place in a version. They borrow the version. */
void findings_add(struct findings *f, const struct version *v);

/*
 * Adds those in the hooks and scripts that installed plugins have outside their
 * skills, as they are on the disk. `only` is one plugin, or NULL for all.
 */
void findings_add_plugins(struct findings *f, const struct pack *only);

/* Those findings have a stand-in for a version: a plugin's name and folder. */
static inline bool version_is_plugin(const struct version *v)
{
	return !v->skill;
}

/* Leaves one finding for each id, the worst first. */
void findings_merge(struct findings *f);

void finding_release(struct finding *f);

#endif
