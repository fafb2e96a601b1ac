#include "agent/record/site.h"

#include <sys/stat.h>
#include <unistd.h>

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

/* What the disk says of some paths. */
struct stamp {
	uint64_t hash;
	int64_t latest; /* change, unless its time is in the future */
};

static void stamp_add(struct stamp *stamp, const char *path)
{
	struct stat st = { 0 };
	int64_t changed = stat(path, &st) == 0 ? clock_ms(st.st_ctim) : 0;
	const int64_t facts[] = { (int64_t)stamp->hash, (int64_t)st.st_ino,
				  st.st_size, changed };

	stamp->hash = hash_bytes(KEY(facts));
	if (changed <= clock_now())
		stamp->latest = MAX(stamp->latest, changed);
}

/* An input that ends in '*' stands for the names that fit it. */
static bool is_pattern(const char *input)
{
	return *input && input[strlen(input) - 1] == '*';
}

static uint64_t hash_matches(const char *pattern)
{
	struct strings paths = { 0 };
	uint64_t hash = 0;

	path_glob_last(pattern, &paths);
	EACH (path, paths)
		hash += hash_bytes(span_of(*path));
	strings_release(&paths);
	return hash;
}

/* Those folders are not watched, so a rescan finds what appears in them. */
static uint64_t hash_above_home(const struct mirror *m)
{
	static const char *const names[] = { ".*", "*.md" };
	char *dir = xstrdup(m->home);
	uint64_t hash = 0;

	while (path_up(dir))
		for (size_t i = 0; i < LEN(names); i++) {
			char *pattern = path_join(dir, names[i]);

			hash += hash_matches(pattern);
			free(pattern);
		}
	free(dir);
	return hash;
}

/* Every program writes in the home, so names there are left to a rescan. */
static void watch_input(struct found_item *inputs, struct mirror *m,
			const char *path)
{
	char *folder;

	if (!is_pattern(path)) {
		found_item_add_path(inputs, m, path);
		return;
	}
	folder = xstrdup(path);
	if (path_up(folder) && !path_holds_home(folder))
		found_item_add_path(inputs, m, folder);
	free(folder);
}

static struct stamp stamp_of(const struct site *site, struct mirror *m)
{
	struct stamp stamp = { .hash = site->dir ? 0 : hash_above_home(m) };

	EACH (path, site->places.inputs)
		if (is_pattern(*path))
			stamp.hash += hash_matches(*path);
		else if (mirror_resolve(m, m->root, *path))
			stamp_add(&stamp, *path);
	return stamp;
}

/* The mirror's state is free to ask, but a rescan changes it for nothing. */
bool site_is_stale(struct site *site, struct mirror *m)
{
	struct found_item inputs = { .state = m->root->tick };
	struct stamp stamp;
	bool stale;

	EACH (path, site->places.inputs)
		watch_input(&inputs, m, *path);
	if (site->checked && inputs.state == site->state)
		return false;
	stamp = stamp_of(site, m);
	/* A change may have come before the watch, or within one clock tick. */
	stale = (site->checked && stamp.hash != site->stamp) ||
		stamp.latest > site->surveyed - TIME_LAG;
	site->state = inputs.state;
	site->stamp = stamp.hash;
	site->checked = true;
	return stale;
}

uint64_t site_shared_stamp(const struct site *user, struct mirror *m)
{
	struct stamp stamp = { .hash = hash_above_home(m) };

	EACH (path, user->places.inputs)
		if (is_pattern(*path))
			stamp.hash += hash_matches(*path);
		else if (access(*path, F_OK) == 0 &&
			 !strings_has(&user->places.roots, *path))
			stamp_add(&stamp, *path);
	/* An input that is newer than the survey may not have been read. */
	return stamp.latest > user->surveyed - TIME_LAG ? 0 : stamp.hash;
}

/* A quick test that most of the paths which sessions name will fail. */
static bool starts_alike(const char *pattern, const char *path)
{
	return strncmp(pattern, path, strcspn(pattern, "*?[\\")) == 0;
}

bool site_holds_file(const struct site *site, const char *path)
{
	EACH (pattern, site->places.files)
		if (starts_alike(pattern->path, path) &&
		    pattern_fits(pattern->path, path))
			return true;
	return false;
}
