/* A URL, host or path as a person names it, and where a text holds it. */
#ifndef FORGET_LOCATOR_SPEC_H
#define FORGET_LOCATOR_SPEC_H

#include "scanner/base/json.h"

struct locator_spec {
	char *page; /* of address_folded(), or NULL */
	bool below; /* `page` also stands for the addresses under it */
	/* Absolute. Each also stands for all that is under it. */
	struct strings paths;
	char *home; /* what "~" stands for in a text, or NULL */
};

/* A name such as "notes.md" may be a host or a file, and is taken as both. */
int locator_spec_parse(struct locator_spec *s, const char *text);
void locator_spec_release(struct locator_spec *s);

/* The form in a request. */
void locator_spec_encode(json_object *o, const struct locator_spec *s);
void locator_spec_decode(struct locator_spec *s, json_object *o);

/* Is it a URL, or Git's USER@HOST:PATH? */
bool locator_is_url(const char *text);

/* A part of a text that names what the spec stands for. */
struct locator_hit {
	struct span text;
	char *address;	 /* the caller frees it */
	char *path;	 /* or NULL; the caller frees it */
	bool is_address; /* the text is an address, not a locator */
};

/* Finds hits in many texts. Borrows the spec. */
struct locator_finder {
	const struct locator_spec *spec;
	struct strings words; /* every hit has one of these */
	struct strings files; /* the addresses of the spec's paths */
	/* Further addresses: of URLs around the spec's, and of repositories. */
	struct strings indirect;
	struct strings names; /* OWNER/NAME of each repository that was hit */
	bool saw_below;	      /* a page under the spec's was passed over */
};

void locator_finder_init(struct locator_finder *f,
			 const struct locator_spec *spec);
void locator_finder_release(struct locator_finder *f);

/*
 * Finds the first hit: the whole text, or else a word in it. With `file_names`,
 * a word without a scheme is taken for a relative path, and not for a host.
 */
bool locator_find(struct locator_finder *f, struct span text, bool file_names,
		  struct locator_hit *hit);

/*
 * For a text that is all of a repository's URL or path. The hit has the address
 * that pack_address() gives, which later searches find too.
 */
bool locator_find_repository(struct locator_finder *f, struct span text,
			     struct locator_hit *hit);

/* Does the spec stand for this absolute path? */
bool locator_has_path(const struct locator_finder *f, const char *path);

#endif
