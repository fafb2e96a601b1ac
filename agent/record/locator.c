#include "agent/record/locator.h"

#include <unistd.h>

#include "agent/store/forgotten.h"
#include "agent/store/select.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"

#define TOOL_NAME_MAX 128

bool is_item_place(const struct recorder *r, const char *path)
{
	/* A worker has no roots. */
	return r->roots.sites.n && (roots_hold(&r->roots, path) ||
				    roots_hold_file(&r->roots, path));
}

bool looks_like_item(const struct recorder *r, const char *path)
{
	return str_eq(path_base(path), SKILL_FILE) ||
	       resembles_root(&r->learner, path) || is_item_place(r, path);
}

bool is_in_known_item(const struct recorder *r, const char *real)
{
	return table_get(&r->targets, span_of(real)) ||
	       table_get_nearest(&r->skills, real);
}

/* Frees `real`. */
static bool resolves_into_item(const struct recorder *r, char *real)
{
	bool in_item = is_in_known_item(r, real);

	free(real);
	return in_item;
}

bool may_be_item(const struct recorder *r, const char *path)
{
	return looks_like_item(r, path) ||
	       resolves_into_item(r, path_real(path));
}

bool may_be_item_cached(const struct recorder *r, struct real_paths *known,
			const char *path)
{
	return looks_like_item(r, path) ||
	       resolves_into_item(r, real_paths_resolve(known, path));
}

/*
 * The path by which a file is known as a part of its skill. A SKILL.md that is
 * a link belongs to the skill, whether it is named by the link or the target.
 */
static char *skill_file_of(const struct recorder *r, const char *path)
{
	char *real = path_real(path);
	const struct skill *linked = table_get(&r->targets, span_of(real));

	if (!linked && !str_eq(path_base(path), SKILL_FILE))
		return real;
	free(real);
	return linked ? path_join(linked->latest.path, SKILL_FILE)
		      : path_real_dir(path);
}

/* A command's first word, without its arguments or any leading NAME=value. */
static char *tool_name(const char *command)
{
	struct span rest = span_of(command), word = { 0 };

	while (span_cut(&rest, ' ', &word) && (!word.n || span_has(word, "=")))
		word.n = 0;
	for (size_t i = 0; i < word.n; i++)
		if (is_one_of(word.p[i], "\t\n({\"'"))
			word.n = i;
	return span_dup(word.n ? span_take(word, TOOL_NAME_MAX)
			       : span_of("tool"));
}

/*
 * A path that leads to a skill is needed, even if it has been forgotten. The
 * caller frees the result.
 */
static char *mask_skill_file(const struct recorder *r, const char *path)
{
	char *masked = xstrdup(path);
	struct version v = { 0 };

	if (forgotten_mask(r->store, &r->key, SOURCE_FILE, &masked) &&
	    ((is_item_place(r, path) && access(path, F_OK) == 0) ||
	     select_enclosing(r->store, path, &v)))
		str_set(&masked, path);
	version_release(&v);
	return masked;
}

char *item_file_of(const struct recorder *r, const char *path)
{
	char *file, *masked;

	if (path[0] != '/' || !may_be_item(r, path))
		return NULL;
	file = skill_file_of(r, path);
	masked = mask_skill_file(r, file);
	free(file);
	return masked;
}

struct place place_of_real(const struct recorder *r, const struct input *in,
			   const char *real)
{
	struct place p = { .kind = in->kind };

	if (in->kind == SOURCE_WEB || url_is(in->locator)) {
		p.locator = address_tag_url(&r->key, in->locator, true);
	} else if (in->kind == SOURCE_FILE || in->kind == SOURCE_SKILL) {
		p.locator = span_has(span_of(in->locator), "/..")
				    ? path_real_dir(in->locator)
				    : xstrdup(in->locator);
		if (!real || looks_like_item(r, in->locator) ||
		    is_in_known_item(r, real))
			p.skill_file = item_file_of(r, in->locator);
	} else {
		p.locator = tool_name(in->locator);
	}
	if (!forgotten_mask(r->store, &r->key, p.kind, &p.locator) &&
	    r->settings->strict && !str_in(p.locator, LOCATORS_FIXED)) {
		char *address = address_of(p.kind, p.locator);

		free(p.locator);
		p.locator = address_hide(&r->key, address);
		free(address);
	}
	return p;
}

struct place place_of(const struct recorder *r, const struct input *in)
{
	return place_of_real(r, in, NULL);
}

struct input through_of(const struct recorder *r, const struct input *in)
{
	struct place p;

	if (!in->locator)
		return *in;
	p = place_of(r, in);
	free(p.skill_file);
	return (struct input){ p.kind, p.locator };
}
