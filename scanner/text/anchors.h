/* Finds the tokens that make a line do something, by rules/anchors.yaml. */
#ifndef TEXT_ANCHORS_H
#define TEXT_ANCHORS_H

#include "scanner/base/json.h"

struct anchors {
	struct anchor_kind *v;
	size_t n, cap;
};

/* Loads the built-in rules and the user's. Release `a` even on failure. */
int anchors_load(struct anchors *a, const char *user_dir);
void anchors_release(struct anchors *a);

/* Pass the rules to a worker process, as JSON. */
json_object *anchors_encode(const struct anchors *a);
void anchors_decode(struct anchors *a, json_object *kinds);

bool anchors_has_kind(const struct anchors *a, const char *name);

/* Is this a kind of anchor that all the pages on one subject tend to share? */
bool anchors_is_weak(const struct anchors *a, const char *name);

typedef void anchor_fn(void *context, const char *kind, struct span token);

/* Calls `fn` for each anchor in the line. An everyday one has no `kind`. */
void anchors_find(const struct anchors *a, struct span line, anchor_fn *fn,
		  void *context);

/* As anchors_find(), for the anchors of one kind. */
void anchors_find_kind(const struct anchors *a, const char *name,
		       struct span line, anchor_fn *fn, void *context);

#endif
