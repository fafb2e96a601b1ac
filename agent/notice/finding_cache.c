#include "agent/notice/finding_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/notice/json_memo.h"
#include "agent/store/commit.h"
#include "agent/store/copy.h"
#include "agent/store/replay.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"

#define CACHE_FILE "findings.json"
#define CACHE_MAX (256 * MIB)

/* Each notice looks at so many files of a plugin, and those with findings. */
#define STAMPED_MAX 200

/* The entries about a version that its findings rest on. */
#define ENTRIES_OF_VERSION \
	ENTRY_VERSION " " ENTRY_ATTRIBUTION " " ENTRY_COMMIT " " ENTRY_REPLAY

/* The taking in of the entries after `listed`. */
struct intake {
	struct finding_cache *cache;
	int64_t listed;
	int64_t pack, forget; /* the first entry of each type, or 0 */
	struct map recorded;  /* by skill: its first new version */
	struct map amended;   /* by skill: an entry about an earlier version */
};

static void add_stamp(struct buf *out, const char *path)
{
	struct stat st = { 0 };

	file_stat(path, &st);
	buf_addf(out, "%lld %lld %ld ", (long long)st.st_size,
		 (long long)st.st_mtim.tv_sec, st.st_mtim.tv_nsec);
}

/* Changes with the program's file, and with any of the user's rule files. */
static struct digest_text make_key(const struct settings *settings)
{
	char *pattern = path_join(settings->rules_dir, "*.yaml");
	struct strings paths = { 0 };
	struct buf all = { 0 };
	struct digest hash;

	add_stamp(&all, "/proc/self/exe");
	path_glob_last(pattern, &paths);
	EACH (path, paths) {
		buf_addf(&all, "%c%s%c", 0, *path, 0);
		buf_addf(&all, "%d", file_read(*path, &all, MIB));
	}
	hash = digest_of(buf_span(&all));
	buf_release(&all);
	strings_release(&paths);
	free(pattern);
	return digest_hex(&hash);
}

struct cached_item *finding_cache_get(const struct finding_cache *fc,
				      int64_t skill)
{
	uint64_t place = skill ? map_get(&fc->index, (uint64_t)skill) : 0;

	return place ? &fc->items.v[place - 1] : NULL;
}

static struct cached_item *item_at(struct finding_cache *fc, int64_t skill)
{
	uint64_t *place = map_at(&fc->index, (uint64_t)skill);

	if (!*place) {
		PUSH(fc->items, (struct cached_item){ .skill = skill });
		*place = fc->items.n;
	}
	return &fc->items.v[*place - 1];
}

static void make_wait(struct cached_item *item, int64_t from, int64_t since)
{
	item->from = item->waiting ? MIN(item->from, from) : from;
	item->since = item->waiting ? MIN(item->since, since) : since;
	item->waiting = true;
}

static void doubt_skill(void *fc, struct span name, int64_t skill)
{
	(void)name;
	make_wait(item_at(fc, skill), 0, 0);
}

static bool take_entry(void *context, const struct entry *e)
{
	struct intake *in = context;
	struct cached_item *item;
	uint64_t *recorded;

	if (!in->pack && span_is(e->type, ENTRY_PACK))
		in->pack = e->seq;
	if (!in->forget && span_is(e->type, ENTRY_FORGET))
		in->forget = e->seq;
	if (!e->skill || !span_in(e->type, ENTRIES_OF_VERSION))
		return true;
	item = item_at(in->cache, e->skill);
	make_wait(item, e->version, e->seq);
	if (!item->fresh && span_is(e->type, ENTRY_VERSION))
		item->fresh = e->version;
	recorded = map_at(&in->recorded, (uint64_t)e->skill);
	if (!*recorded && span_is(e->type, ENTRY_VERSION))
		*recorded = (uint64_t)e->version;
	if (!*recorded || (uint64_t)e->version < *recorded)
		*map_at(&in->amended, (uint64_t)e->skill) = (uint64_t)e->seq;
	return true;
}

static bool pack_holds(const struct pack *p, int64_t skill)
{
	EACH (leftover, p->leftovers)
		if (*leftover == skill)
			return true;
	return pack_member_of(p, skill);
}

static const struct packs *packs_of(struct finding_cache *fc, struct store *s)
{
	if (!fc->packs_read)
		packs_latest(s, &fc->packs);
	fc->packs_read = true;
	return &fc->packs;
}

const struct pack *finding_cache_plugin(struct finding_cache *fc,
					struct store *s, int64_t skill)
{
	EACH (p, *packs_of(fc, s))
		if (p->install == -skill && !p->gone && p->folder)
			return p;
	return NULL;
}

/* A pack changes the level and the origin of its items' findings. */
static void take_packs(struct intake *in, struct store *s)
{
	struct finding_cache *fc = in->cache;

	EACH (p, *packs_of(fc, s)) {
		if (!fc->rekeyed && p->seq <= in->listed)
			continue;
		EACH (item, fc->items)
			if (item->result &&
			    (p->gone || pack_holds(p, item->skill)))
				make_wait(item, NEVER, in->pack);
		if (p->record && p->folder)
			make_wait(item_at(fc, -p->install), 0, in->pack);
	}
}

static struct digest_text stamp_of(json_object *result, const char *folder)
{
	struct buf all = { 0 };
	struct digest hash;

	JSON_EACH (it, json_get(result, "stamped")) {
		char *file = json_bytes(it.v, ""),
		     *path = path_join(folder, file);

		add_stamp(&all, path);
		free(path);
		free(file);
	}
	hash = digest_of(buf_span(&all));
	buf_release(&all);
	return digest_hex(&hash);
}

/* Lists a file of a plugin, and the folders that may gain others beside it. */
static void list_stamped(json_object *list, struct table *listed,
			 struct span file)
{
	while (table_add(listed, file)) {
		json_add(list, json_escaped(file));
		while (file.n && file.p[--file.n] != '/')
			continue;
	}
}

void finding_cache_stamp(json_object *result, const char *folder,
			 const struct strings *paths)
{
	json_object *list = json_set_array(result, "stamped");
	struct table listed = { 0 };
	struct buf file = { 0 };

	list_stamped(list, &listed, span_of(""));
	JSON_EACH (it, json_get(result, "files")) {
		json_unescape(&file, json_text(it.v, ""));
		list_stamped(list, &listed, buf_span(&file));
	}
	EACH (path, *paths) {
		const char *below = path_below(*path, folder);

		if (below && listed.n < STAMPED_MAX)
			list_stamped(list, &listed, span_of(below));
	}
	json_set_str(result, "stamp", stamp_of(result, folder).s);
	table_release(&listed, NULL);
	buf_release(&file);
}

/* No entry says that a plugin's hook or script has been edited. */
static void check_stamps(struct finding_cache *fc, struct store *s)
{
	EACH (item, fc->items) {
		const struct pack *p =
			!item->waiting && json_get(item->result, "stamp")
				? finding_cache_plugin(fc, s, item->skill)
				: NULL;

		if (p && !json_is(item->result, "stamp",
				  stamp_of(item->result, p->folder).s))
			make_wait(item, 0, 0);
	}
}

/* Erasing a locator can take the trust from a source of any line. */
static bool take_tombstone(void *context, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);

	*(bool *)context |= json_count(json_get(body, "entries")) > 0;
	json_object_put(body);
	return true;
}

static void take_tombstones(struct intake *in, struct store *s)
{
	bool rewritten = false;

	chain_each_from(s, ENTRY_FORGET, 0, 0, in->forget, take_tombstone,
			&rewritten);
	if (rewritten)
		versions_names(s, doubt_skill, in->cache);
	EACH (item, in->cache->items)
		if (item->result)
			make_wait(item, NEVER, in->forget);
}

/* New origins of a line reach all the items that took it, at any remove. */
static void take_descendants(struct intake *in, struct store *s)
{
	struct version_ids queue = { 0 };
	struct map seen = { 0 }; /* by skill: the lowest version, plus 1 */
	int64_t since = NEVER;

	EACH (item, in->cache->items) {
		int64_t seq =
			(int64_t)map_get(&in->amended, (uint64_t)item->skill);

		if (seq) {
			PUSH(queue,
			     (struct version_id){ item->skill, item->from });
			since = MIN(since, seq);
		}
	}
	for (size_t i = 0; i < queue.n; i++) {
		struct version_id id = queue.v[i];
		struct versions copies = { 0 };
		uint64_t *lowest = map_at(&seen, (uint64_t)id.skill);
		char *address;

		if (*lowest && *lowest <= (uint64_t)id.version + 1)
			continue;
		*lowest = (uint64_t)id.version + 1;
		make_wait(item_at(in->cache, id.skill), id.version, since);
		address = address_of_skill(id.skill, 0);
		source_index_find(s, address, SOURCE_INDEX_BELOW, &queue);
		copies_of(s, id.skill, &copies);
		EACH (copy, copies)
			if (copy->change != CHANGE_REMOVED &&
			    copy->number >= id.version)
				PUSH(queue, (struct version_id){ copy->skill,
								 id.version });
		versions_release(&copies);
		free(address);
	}
	map_release(&seen);
	free(queue.v);
}

static void decode_items(struct finding_cache *fc, json_object *list)
{
	JSON_EACH (it, list) {
		int64_t skill = json_int(it.v, "skill");
		struct cached_item *item;

		if (!skill || finding_cache_get(fc, skill))
			continue;
		item = item_at(fc, skill);
		item->result = json_object_get(json_get(it.v, "result"));
		item->deaths = json_int(it.v, "deaths");
		item->fresh = json_int(it.v, "fresh");
		if (json_get(it.v, "from"))
			make_wait(item, json_int(it.v, "from"),
				  json_int(it.v, "since"));
	}
}

void finding_cache_read(struct finding_cache *fc,
			const struct settings *settings, struct store *s,
			bool to_save)
{
	static struct json_memo memo;
	char *path = path_join(settings->state_dir, CACHE_FILE);
	struct intake in = { .cache = fc };
	struct digest hash;
	json_object *saved;

	*fc = (struct finding_cache){ .key = make_key(settings),
				      .head = chain_head(s) };
	saved = json_memo_read(&memo, path, CACHE_MAX);
	/* Whoever saves it may change the results. */
	if (to_save)
		json_memo_release(&memo);
	in.listed = json_int(saved, "seq");
	hash = subject_hash(s, in.listed);
	/* Another chain numbers its skills in another way. */
	if (json_is(saved, "hash", digest_hex(&hash).s) &&
	    json_object_is_type(json_get(saved, "items"), json_type_array)) {
		decode_items(fc, json_get(saved, "items"));
		fc->rekeyed = !json_is(saved, "key", fc->key.s);
	} else {
		fc->rekeyed = true;
	}
	if (fc->rekeyed) {
		versions_names(s, doubt_skill, fc);
	} else {
		str_set(&fc->fault, json_str(saved, "fault"));
		subjects_after(s, in.listed, take_entry, &in);
	}
	if (in.pack || fc->rekeyed)
		take_packs(&in, s);
	check_stamps(fc, s);
	if (in.forget)
		take_tombstones(&in, s);
	if (to_save)
		take_descendants(&in, s);
	map_release(&in.recorded);
	map_release(&in.amended);
	json_object_put(saved);
	free(path);
}

void finding_cache_release(struct finding_cache *fc)
{
	EACH (item, fc->items)
		json_object_put(item->result);
	free(fc->items.v);
	map_release(&fc->index);
	packs_release(&fc->packs);
	free(fc->fault);
}

bool finding_cache_version(struct finding_cache *fc, struct store *s,
			   int64_t skill, struct version *v)
{
	const struct pack *p;

	if (skill > 0)
		return version_latest(s, skill, v) &&
		       v->change != CHANGE_REMOVED;
	*v = (struct version){ .skill = skill, .kind = KIND_SKILL };
	if (!(p = finding_cache_plugin(fc, s, skill)))
		return false;
	v->name = xstrdup(p->name);
	v->path = xstrdup(p->folder);
	v->logical_path = xstrdup(p->folder);
	return true;
}

/* A plugin's hooks run wherever its items load. */
bool finding_cache_loads(struct finding_cache *fc, struct store *s,
			 struct load_scope *scope, const struct version *v)
{
	const struct pack *p =
		v->skill < 0 ? finding_cache_plugin(fc, s, v->skill) : NULL;
	struct version member = { 0 };
	bool loads;

	if (p && p->members.n &&
	    version_latest(s, p->members.v[0].skill, &member))
		v = &member;
	loads = scope_has(scope, v);
	version_release(&member);
	return loads;
}

static json_object *encode(const struct finding_cache *fc)
{
	json_object *all = json_object_new_object(), *items;

	json_set_str(all, "key", fc->key.s);
	json_set_int(all, "seq", fc->head.seq);
	json_set_digest(all, "hash", &fc->head.hash);
	json_set_str(all, "fault", fc->fault);
	items = json_set_array(all, "items");
	EACH (item, fc->items) {
		json_object *o;

		if (!item->result && !item->waiting)
			continue;
		o = json_add_object(items);
		json_set_int(o, "skill", item->skill);
		json_set(o, "result", json_object_get(item->result));
		if (item->waiting) {
			json_set_int(o, "from", item->from);
			json_set_int(o, "fresh", item->fresh);
			json_set_int(o, "since", item->since);
			json_set_int(o, "deaths", item->deaths);
		}
	}
	return all;
}

/* It is not synced: a file that a crash has spoiled is made anew. */
int finding_cache_save(const struct finding_cache *fc,
		       const struct settings *settings)
{
	char *path = path_join(settings->state_dir, CACHE_FILE);
	char *temporary = xformat("%s.new", path);
	json_object *all = encode(fc);
	int fd, rc = 0;

	unlink(temporary);
	fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 || file_write_fd(fd, json_dump(all)) < 0 ||
	    rename(temporary, path) < 0) {
		rc = error_errno("cannot write '%s'", path);
		unlink(temporary);
	}
	file_close(fd);
	json_object_put(all);
	free(temporary);
	free(path);
	return rc;
}

bool finding_cache_has_work(const struct finding_cache *fc, struct store *s,
			    int64_t seq)
{
	struct map in_review = { 0 };
	bool found = fc->rekeyed;

	if (found || fc->fault)
		return found;
	subjects_in_review(s, &in_review);
	EACH (item, fc->items)
		found |= item->waiting && item->since <= seq &&
			 !map_get(&in_review, (uint64_t)item->skill);
	map_release(&in_review);
	return found;
}
