/* The chain's acknowledgement entries. For each finding, the newest counts. */
#ifndef STORE_ACKNOWLEDGEMENT_H
#define STORE_ACKNOWLEDGEMENT_H

#include "agent/store/chain.h"
#include "scanner/base/table.h"

/* What is recorded of a finding. Its text can be read from the version. */
struct finding_ref {
	const char *id, *rule, *skill, *path;
	int64_t version;
	const char *file;
	int64_t line;
};

struct acknowledgement {
	struct finding_ref finding;
	const char *by, *why;
	int64_t seq, time;
};

/* The acknowledgements in force, newest first. All zeros is empty. */
struct acknowledgements {
	struct acknowledgement *v;
	size_t n, cap;
	struct table by_id;  /* points into `v` */
	json_object *bodies; /* of the entries; they own the strings */
};

void acknowledgements_get(struct store *s, struct acknowledgements *out);
void acknowledgements_release(struct acknowledgements *all);

/* NULL if the finding with this id is open. */
const struct acknowledgement *
acknowledgement_find(const struct acknowledgements *all, const char *id);

/* For output. */
void acknowledgement_describe(json_object *o, const struct acknowledgement *a);

/* The body of an entry that acknowledges these findings, or reopens them. */
json_object *acknowledgement_encode(const struct finding_ref *findings,
				    size_t n, const char *why, bool withdrawn);

/* Appends such a body, for those of its findings whose state it changes. */
void acknowledgement_put(struct store *s, json_object *request);

#endif
