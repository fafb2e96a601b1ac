#include "agent/record/site.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/tree/walk.h"

/* How far a file's time may lag behind the clock. */
#define TIME_LAG 20

struct site *site_new(const char *dir)
{
	struct site *site = xcalloc(1, sizeof(*site));

	str_set(&site->dir, dir);
	return site;
}

void site_free(struct site *site)
{
	load_places_release(&site->places);
	free(site->dir);
	free(site);
}

bool site_survey(struct site *site, const struct site *user,
		 const struct profiles *profiles, struct documents *documents)
{
	struct load_places before = site->places;
	bool differs;

	site->surveyed = clock_now();
	site->checked = false;
	site->places =
		(struct load_places){ .above = user ? &user->places : NULL };
	load_places_find(&site->places, profiles, site->dir, documents);
	/* Settings that are half saved, or broken, take no place away. */
	if (site->places.errors.n)
		load_places_merge(&site->places, &before);
	differs = !load_places_equal(&site->places, &before);
	if (user)
		load_places_seal(&site->places);
	load_places_release(&before);
	return differs;
}

static bool changed_since(const char *path, int64_t time)
{
	struct stat st;

	return stat(path, &st) == 0 && clock_ms(st.st_ctim) > time - TIME_LAG &&
	       clock_ms(st.st_ctim) <= clock_now();
}

/* Other names come and go in that folder, which may be the home directory. */
static uint64_t hash_matches(struct mirror *m, const char *pattern)
{
	char *parent = xstrdup(pattern);
	struct node *dir =
		path_up(parent) ? mirror_resolve(m, m->root, parent) : NULL;
	uint64_t hash = 0;

	if (dir && dir->type == NODE_DIR && mirror_list(m, dir))
		EACH (child, dir->children)
			if ((*child)->type != NODE_MISSING &&
			    fnmatch(path_base(pattern), (*child)->name, 0) == 0)
				hash += hash_bytes(span_of((*child)->name));
	free(parent);
	return hash;
}

bool site_is_stale(struct site *site, struct mirror *m)
{
	struct found_skill inputs = { 0 };
	bool stale = false;

	EACH (path, site->places.inputs) {
		uint64_t before = inputs.state;

		if (span_ends(span_of(*path), "*"))
			inputs.state += hash_matches(m, *path);
		else
			found_skill_add_path(&inputs, m, *path);
		/* It may have changed before it was watched. */
		if (!site->checked && inputs.state != before)
			stale |= changed_since(*path, site->surveyed);
	}
	stale |= site->checked && inputs.state != site->state;
	site->state = inputs.state;
	site->checked = true;
	return stale;
}

bool site_holds_file(const struct site *site, const char *path)
{
	EACH (pattern, site->places.files)
		if (pattern_fits(pattern->path, path))
			return true;
	return false;
}
