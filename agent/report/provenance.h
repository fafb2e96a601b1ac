/* How the content of a finding came to this machine. */
#ifndef REPORT_PROVENANCE_H
#define REPORT_PROVENANCE_H

#include "agent/lineage/hop.h"
#include "agent/report/shipped.h"
#include "agent/store/commit.h"
#include "scanner/rule/rulebook.h"

/* The most telling first. */
enum arrival {
	ARRIVAL_UPDATE,	 /* of a pack */
	ARRIVAL_SESSION, /* wrote it itself */
	ARRIVAL_COMMIT,
	ARRIVAL_INSTALL, /* of a pack, or of a folder that a session fetched */
	ARRIVAL_UNKNOWN,
	ARRIVAL_FOUND /* it was there at the first look */
};

/* Owns its strings. */
struct provenance {
	enum arrival arrival;
	int64_t time;
	struct writer writer; /* of the version that wrote it */
	struct commit commit;
	struct {
		char *name; /* NULL if no pack brought it */
		char *source, *revision;
		int64_t install, number;
	} pack;
	struct {
		char *locator; /* NULL if no source is known */
		char *via;     /* the skill that cites the source, or NULL */
		struct input through;
		char *label;   /* all of those, for people */
		int64_t skill; /* if the source is one */
		enum source_kind kind;
		enum link link;
		enum evidence evidence;
		/* The version that cites it, and its index in the sources. */
		struct version_id cited_by;
		size_t index;
	} origin;
};

/*
 * For a line that `view` wrote, or with NULL for its whole change. `lines` is
 * as for shipment_of(). The origin is left to provenance_set_origin().
 */
void provenance_init(struct provenance *p, struct lineage *l,
		     struct shipments *packs, const struct version_view *view,
		     const struct line_id *at, const struct strings *lines);
void provenance_release(struct provenance *p);

void provenance_set_pack(struct provenance *p, struct shipment shipment);
void provenance_set_origin(struct provenance *p, struct store *s,
			   const struct hop *path);

/* A pull may bring many commits. Asks git which of them wrote a line. */
void provenance_blame(struct provenance *p, struct store *s,
		      const struct version *v, const char *file, size_t line);

/*
 * Was the line, or without one the version, already there when recording began,
 * with no known writer?
 */
bool view_is_merely_found(const struct version_view *view,
			  const struct line_id *at);

/*
 * Did a session read the path's source and take the line from it? A clone or an
 * installer pours text into a folder unread.
 */
bool hop_is_taken(struct lineage *l, const struct hop *path);

/* Had the writer read a page, a subagent's answer or one of the rule's tools?
 */
bool writer_was_exposed(const struct attribution *a, const struct rule *r);

/* For output. */
void provenance_format(struct buf *out, const struct provenance *p);
void provenance_describe(json_object *o, struct store *s,
			 const struct provenance *p);

#endif
