#include "agent/record/recorder.h"

#include <malloc.h>

#include "agent/record/regroup.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/operation.h"
#include "agent/store/signer.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

void skill_free(void *skill)
{
	struct skill *s = skill;

	version_release(&s->latest);
	tree_release(&s->known);
	free(s->target);
	free(s);
}

void recorder_keep_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 16 * MIB);
	mallopt(M_TRIM_THRESHOLD, 32 * MIB);
#endif
}

void recorder_trim_memory(void)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

int recorder_open(struct recorder *r, const struct settings *settings)
{
	const char *dir = settings->rules_dir;

	*r = (struct recorder){ .settings = settings };
	r->operation = xcalloc(1, sizeof(*r->operation));
	if (ignore_load(&r->ignore, dir) == 0 &&
	    anchors_load(&r->anchors, dir) == 0 &&
	    profiles_load(&r->profiles, dir) == 0)
		r->store = store_open_writer(settings->state_dir);
	/* Never read the store as a skill: close(2) would drop its locks. */
	r->ignore.state_dir = path_real(settings->state_dir);
	return r->store ? 0 : -1;
}

static void unload(struct recorder *r)
{
	hasher_release(&r->hasher);
	learner_release(&r->learner);
	roots_release(&r->roots);
	table_release(&r->skills, skill_free);
	table_release(&r->targets, NULL);
	table_release(&r->vanished, NULL);
	if (r->operation)
		operation_release(r->operation);
	r->reviewed.id = 0;
	str_set(&r->reviewed.action, NULL);
}

void recorder_close(struct recorder *r)
{
	unload(r);
	free(r->operation);
	store_close(r->store);
	ignore_release(&r->ignore);
	anchors_release(&r->anchors);
	profiles_release(&r->profiles);
}

void recorder_check_key(struct recorder *r)
{
	fingerprint_key_load(r->store, &r->key);
	signer_prepare(r->store);
	hasher_release(&r->hasher);
	hasher_init(&r->hasher, &r->key);
}

void recorder_load(struct recorder *r)
{
	struct versions all = { 0 };

	unload(r);
	if (!store_get(r->store, META_CREATED))
		store_set(r->store, META_CREATED, clock_now());
	r->born = store_get(r->store, META_CREATED);
	recorder_check_key(r);
	roots_load(&r->roots, r->store, r->settings, &r->profiles, &r->ignore);
	learner_init(&r->learner, &r->roots);
	operation_unfinished(r->store, r->operation);
	regroup_copies(r);
	versions_latest(r->store, &all);
	EACH (v, all) {
		struct skill *skill;

		if (v->change == CHANGE_REMOVED ||
		    table_get(&r->skills, span_of(v->path)))
			continue;
		skill = xcalloc(1, sizeof(*skill));
		skill->latest = *v;
		*v = (struct version){ 0 };
		table_put(&r->skills, span_of(skill->latest.path), skill);
	}
	versions_release(&all);
}

int64_t recorder_hash(const struct recorder *r, const char *label,
		      struct span text)
{
	struct digest d = digest_keyed(&r->key, label, text);

	return digest_short(&d);
}

int64_t recorder_path_key(const struct recorder *r, const char *path)
{
	return recorder_hash(r, "path", span_of(path));
}

int64_t recorder_session_key(const struct recorder *r, int64_t session)
{
	return recorder_hash(r, "session", KEY(session));
}
