#include "agent/forget/locator.h"

#include "agent/lineage/source_spec.h"
#include "agent/store/backup.h"
#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/entry_hash.h"
#include "agent/store/erase.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/forgotten.h"
#include "agent/store/operation.h"
#include "agent/store/revocation.h"
#include "agent/store/select.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/text/plain.h"
#include "scanner/text/url.h"

/* The fields that hold paths within a skill, which may look like hosts. */
#define FIELDS_OF_FILES "path file files link"

/* The watcher needs a path in these tables for as long as it is on the disk. */
#define TABLES_OF_PLACES "root project transcript notice set_aside"

/* Made from the attributions, and so never named in a plan. */
#define SOURCE_INDEX "mention"

/* So many entries or stored files are named, and the rest counted. */
#define NAMED_MAX 5

struct in_force {
	int64_t id;
	struct source_spec source;
};

struct locator_search {
	struct store *store;
	struct forget_plan *plan;
	struct locator_finder finder;
	struct rewriter rewriter;
	struct digest key;
	VEC(struct in_force) revocations;
	int64_t revocation; /* in force, that needs the entry at hand; or 0 */
	int64_t blocked_by; /* a revocation that would lose its source */
	struct strings in_use; /* the folders that the record must find again */
	struct seqs format_1, damaged;
	int64_t first;	      /* the first entry that holds the locator */
	struct strings *seen; /* takes each locator that is to be erased */
	struct table listed;  /* the plan's locators */
	bool indexed;	      /* the source index holds it */
};

static void add_remainder(struct locator_search *ls, enum remains_in where,
			  const char *place)
{
	EACH (r, ls->plan->remains)
		if (r->where == where && str_eq(r->place, place))
			return;
	PUSH(ls->plan->remains,
	     (struct forget_remainder){ where, xstrdup(place) });
}

static void add_revocation(struct locator_search *ls, int64_t id)
{
	char *place = xformat("revocation %lld", (long long)id);

	add_remainder(ls, REMAINS_IN_REVOCATION, place);
	free(place);
}

static void add_entries(struct locator_search *ls, enum remains_in where,
			const struct seqs *seqs)
{
	struct buf place = { 0 };

	buf_adds(&place, seqs->n == 1 ? "entry" : "entries");
	for (size_t i = 0; i < MIN(seqs->n, NAMED_MAX); i++)
		buf_addf(&place, "%s %lld", i ? "," : "",
			 (long long)seqs->v[i]);
	if (seqs->n > NAMED_MAX)
		buf_addf(&place, " and %zu more", seqs->n - NAMED_MAX);
	if (seqs->n)
		add_remainder(ls, where, buf_str(&place));
	buf_release(&place);
}

static bool is_planned(const struct locator_search *ls, int64_t seq)
{
	EACH (planned, ls->plan->entries)
		if (*planned == seq)
			return true;
	return false;
}

/* A read of a skill's file leads to the skill by the path that it has. */
static bool leads_to_kept_skill(struct locator_search *ls, const char *path)
{
	struct version v;
	bool kept =
		select_enclosing(ls->store, path, &v) && !is_planned(ls, v.seq);

	if (kept)
		add_remainder(ls, REMAINS_IN_USE, v.path);
	version_release(&v);
	return kept;
}

/* True, with a remainder, if the record would not work without this path. */
static bool is_needed(struct locator_search *ls, const char *path)
{
	const struct rewriter *r = &ls->rewriter;
	struct stat st;

	if (str_eq(r->table, "backup") || (str_in(r->table, TABLES_OF_PLACES) &&
					   file_lstat(path, &st) == 0)) {
		add_remainder(ls, REMAINS_IN_USE, path);
		return true;
	}
	if (span_is(r->field, "locator"))
		return false;
	EACH (dir, ls->in_use)
		if (path_below(*dir, path) || path_below(path, *dir)) {
			add_remainder(ls, REMAINS_IN_USE, *dir);
			return true;
		}
	return span_is(r->field, "skill_file") && leads_to_kept_skill(ls, path);
}

/*
 * A revocation knows its source by the keyed address too, unless the key has
 * changed since. Without that, erasing would let its descendants go free.
 */
static void check_revocations(struct locator_search *ls, const char *plain,
			      const char *address)
{
	char *keyed = address_hide(&ls->key, address);

	EACH (r, ls->revocations)
		if (source_spec_has(&r->source, plain) &&
		    !source_spec_has(&r->source, keyed))
			ls->blocked_by = r->id;
	free(keyed);
}

static void add_stand_in(struct locator_search *ls,
			 const struct locator_hit *hit, struct buf *out)
{
	char *text = span_dup(hit->text);
	char *stand_in = hit->is_address
				 ? address_hide(&ls->key, hit->address)
				 : address_forget(&ls->key, hit->address);

	check_revocations(ls, hit->is_address ? text : hit->address,
			  hit->address);
	/* A revocation has a pack's key in one form only. */
	if (ls->revocation && span_is(ls->rewriter.field, "packs"))
		ls->blocked_by = ls->revocation;
	if (ls->seen && !hit->is_address)
		strings_add(ls->seen, text);
	buf_adds(out, stand_in);
	free(stand_in);
	free(text);
}

static bool find(struct locator_search *ls, struct span text,
		 struct locator_hit *hit)
{
	struct span field = ls->rewriter.field;

	return (span_in(field, FIELDS_OF_REPOSITORIES) &&
		locator_find_repository(&ls->finder, text, hit)) ||
	       locator_find(&ls->finder, text, span_in(field, FIELDS_OF_FILES),
			    hit);
}

/* A pack that is named OWNER/NAME would give its address away. */
static bool rewrite_name(struct locator_search *ls, struct span text,
			 struct buf *out)
{
	EACH (name, ls->finder.names)
		if (span_is(text, *name)) {
			buf_addf(out, FORGOTTEN_OWNER "/%s", path_base(*name));
			return true;
		}
	return false;
}

/* Makes a hit of all of an origin. A path or a URL keeps its own address. */
static void widen(struct locator_hit *hit, struct span origin)
{
	char *text = span_dup(origin);

	if (hit->text.n < origin.n && (*text == '/' || url_is(text))) {
		free(hit->address);
		hit->address = address_of(SOURCE_FILE, text);
		hit->is_address = false;
	}
	hit->text = origin;
	free(text);
}

static bool rewrite_text(const struct rewriter *r, struct span text,
			 struct buf *out)
{
	struct locator_search *ls = r->context;
	struct span rest = text, unwritten = text;
	bool changed = false;
	struct locator_hit hit;

	if (span_is(r->field, "name") && span_has(text, "/") &&
	    rewrite_name(ls, text, out))
		return true;
	while (rest.n && find(ls, rest, &hit)) {
		bool erase = !hit.path || !is_needed(ls, hit.path);

		if (erase && span_in(r->field, FIELDS_OF_ORIGINS))
			widen(&hit, text);
		rest = span_skip(text,
				 (size_t)(hit.text.p - text.p) + hit.text.n);
		if (erase) {
			unwritten.n = (size_t)(hit.text.p - unwritten.p);
			buf_add(out, unwritten);
			add_stand_in(ls, &hit, out);
			unwritten = rest;
			changed = true;
		}
		free(hit.address);
		free(hit.path);
	}
	if (changed)
		buf_add(out, unwritten);
	return changed;
}

static bool is_in_force(const struct locator_search *ls, int64_t id)
{
	EACH (r, ls->revocations)
		if (r->id == id)
			return true;
	return false;
}

/* The revocation in force that is enforced or undone by this entry, or 0. */
static int64_t revocation_needing(const struct locator_search *ls,
				  const struct entry *e)
{
	json_object *body;
	int64_t id;

	if (!span_in(e->type, ENTRY_REVOCATION " " ENTRY_INTENT))
		return 0;
	body = json_parse(e->body, NULL);
	id = json_int(body, "revocation");
	json_object_put(body);
	id = id ? id : e->seq;
	return is_in_force(ls, id) ? id : 0;
}

/* A replay finds its link by the address that the attribution has. */
static bool follows_format_1(const struct locator_search *ls,
			     const struct entry *e)
{
	int64_t seq = span_is(e->type, ENTRY_REPLAY)
			      ? attribution_seq(ls->store, e->skill, e->version)
			      : 0;

	EACH (kept, ls->format_1)
		if (*kept == seq)
			return true;
	return false;
}

static void list_locators(struct locator_search *ls, const struct strings *seen)
{
	EACH (text, *seen)
		if (table_add(&ls->listed, span_of(*text)))
			strings_add(&ls->plan->locators, *text);
}

static bool search_entry(void *context, const struct entry *e)
{
	struct locator_search *ls = context;
	struct strings seen = { 0 };

	ls->seen = &seen;
	ls->revocation = revocation_needing(ls, e);
	if (rewrite_affects(&ls->rewriter, e)) {
		ls->first = MIN(ls->first, e->seq);
		if (entry_is_format_1(e) || follows_format_1(ls, e)) {
			PUSH(ls->format_1, e->seq);
		} else if (ls->revocation) {
			add_revocation(ls, ls->revocation);
		} else if (!entry_is_intact(e) ||
			   !rewrite_is_on_record(ls->store, e)) {
			/* A tombstone must not cover for someone's edit. */
			PUSH(ls->damaged, e->seq);
		} else {
			PUSH(ls->plan->entries, e->seq);
			list_locators(ls, &seen);
		}
	}
	ls->seen = NULL;
	ls->revocation = 0;
	strings_release(&seen);
	return true;
}

static void search_tables(struct locator_search *ls)
{
	struct strings tables = { 0 }, seen = { 0 };

	ls->seen = &seen;
	rewrite_find_tables(ls->store, &ls->rewriter, &tables);
	ls->seen = NULL;
	list_locators(ls, &seen);
	EACH (table, tables)
		if (str_eq(*table, SOURCE_INDEX))
			ls->indexed = true;
		else
			strings_add(&ls->plan->tables, *table);
	strings_release(&tables);
	strings_release(&seen);
}

static void add_in_use(struct locator_search *ls, const char *dir)
{
	if (dir && locator_has_path(&ls->finder, dir))
		strings_add_once(&ls->in_use, dir);
}

/* Those of the skills that are on the disk, or that an undo would put back. */
static void find_folders_in_use(struct locator_search *ls)
{
	struct operations operations = { 0 };
	struct versions latest = { 0 };

	add_in_use(ls, store_dir(ls->store));
	versions_latest(ls->store, &latest);
	EACH (v, latest)
		if (v->change != CHANGE_REMOVED) {
			add_in_use(ls, v->path);
			add_in_use(ls, v->logical_path);
			add_in_use(ls, v->git_dir);
		}
	operations_since(ls->store, 0, &operations);
	EACH (op, operations)
		EACH (part, op->parts)
			if (is_in_force(ls, op->revocation))
				add_in_use(ls, part->path);
	operations_release(&operations);
	versions_release(&latest);
}

static void find_revocations(struct locator_search *ls)
{
	const struct locator_spec *spec = ls->finder.spec;
	struct revocations all = { 0 };

	revocations_get(ls->store, &all);
	EACH (r, all) {
		struct in_force one = { .id = r->id };

		if (!revocation_in_force(r))
			continue;
		source_spec_decode(&one.source, r->source);
		PUSH(ls->revocations, one);
	}
	revocations_release(&all);
	if (spec->page)
		check_revocations(ls, spec->page, spec->page);
	EACH (address, ls->finder.files)
		check_revocations(ls, *address, *address);
}

/* Finds what can be erased from entries and tables. Release `ls` either way. */
static int locator_search_run(struct locator_search *ls,
			      struct forget_plan *plan, struct store *s,
			      const struct locator_spec *spec)
{
	*ls = (struct locator_search){ .store = s,
				       .plan = plan,
				       .rewriter = { .fn = rewrite_text,
						     .context = ls },
				       .first = INT64_MAX };
	locator_finder_init(&ls->finder, spec);
	if (!fingerprint_key_read(s, &ls->key))
		return error_fault(
			"the fingerprint key has just been lost; try again");
	find_revocations(ls);
	if (spec->paths.n)
		find_folders_in_use(ls);
	chain_each(s, 0, search_entry, ls);
	search_tables(ls);
	add_entries(ls, REMAINS_IN_FORMAT_1, &ls->format_1);
	add_entries(ls, REMAINS_IN_DAMAGE, &ls->damaged);
	plan->more_below = ls->finder.saw_below;
	if (ls->blocked_by) {
		add_revocation(ls, ls->blocked_by);
		plan->entries.n = 0;
		strings_release(&plan->tables);
		strings_release(&plan->locators);
	}
	return store_failed(s) ? -1 : 0;
}

static void locator_search_release(struct locator_search *ls)
{
	EACH (r, ls->revocations)
		source_spec_release(&r->source);
	free(ls->revocations.v);
	free(ls->format_1.v);
	free(ls->damaged.v);
	strings_release(&ls->in_use);
	table_release(&ls->listed, NULL);
	locator_finder_release(&ls->finder);
}

struct content_search {
	struct locator_search *search;
	struct table holding; /* the blobs that hold it, until one is named */
	size_t named;
};

static bool name_blob(void *context, const struct blob_ref *blob)
{
	struct content_search *c = context;
	const struct version *v = blob->version;
	char *place;

	if (c->named == NAMED_MAX ||
	    !table_get(&c->holding, digest_span(&blob->hash)))
		return true;
	table_remove(&c->holding, digest_span(&blob->hash));
	place = v ? xformat("%s of %s@%lld", blob->file ? blob->file : "a link",
			    v->name, (long long)v->number)
		  : xformat("content of entry %lld",
			    (long long)blob->entry->seq);
	add_remainder(c->search,
		      blob->role == ROLE_TREE ? REMAINS_IN_TREE
					      : REMAINS_IN_CONTENT,
		      place);
	free(place);
	c->named++;
	return true;
}

/* A skill's own text may name the locator. It is erased only when asked for. */
static int search_content(struct locator_search *ls)
{
	struct content_search c = { .search = ls };
	struct buf content = { 0 }, scratch = { 0 };
	struct digests all = { 0 };
	struct locator_hit hit;
	int rc = 0;

	blobs_list(ls->store, &all);
	EACH (hash, all) {
		buf_resize(&scratch, 0);
		if (blob_read(ls->store, hash, &content)) {
			add_remainder(ls, REMAINS_UNKNOWN, digest_hex(hash).s);
		} else if (locator_find(
				   &ls->finder,
				   plain_decode(buf_span(&content), &scratch),
				   false, &hit)) {
			table_add(&c.holding, digest_span(hash));
			free(hit.address);
			free(hit.path);
		}
	}
	if (c.holding.n)
		rc = blob_refs_each(ls->store, name_blob, &c);
	if (c.holding.n) {
		char *rest = xformat("%zu %sstored file%s", c.holding.n,
				     c.named ? "more " : "",
				     plural((int64_t)c.holding.n));

		add_remainder(ls, REMAINS_IN_CONTENT, rest);
		free(rest);
	}
	table_release(&c.holding, NULL);
	buf_release(&content);
	buf_release(&scratch);
	free(all.v);
	return rc;
}

/* The tombstone of an earlier run, or 0. */
static int64_t erased_before(const struct locator_search *ls)
{
	const char *page = ls->finder.spec->page;
	int64_t latest = page ? forgotten_tombstone(ls->store, page) : 0;

	EACH (address, ls->finder.files) {
		int64_t seq = forgotten_tombstone(ls->store, *address);

		latest = MAX(latest, seq);
	}
	return latest;
}

/*
 * A backup may be on a disk that is not mounted, so the run that erases names
 * each. Later runs name those that are still to be found.
 */
static void find_backups(struct locator_search *ls)
{
	struct strings holding = { 0 }, all = { 0 }, since_erased = { 0 };
	struct stat st;

	backups_since(ls->store, ls->plan->tables.n ? 0 : ls->first, &holding);
	backups_since(ls->store, erased_before(ls), &since_erased);
	backups_since(ls->store, 0, &all);
	EACH (dir, all) {
		char *file = path_join(*dir, STORE_FILE);

		if (strings_has(&holding, *dir) ||
		    (!strings_has(&since_erased, *dir) &&
		     file_lstat(file, &st) == 0))
			add_remainder(ls, REMAINS_IN_BACKUP, *dir);
		free(file);
	}
	strings_release(&holding);
	strings_release(&since_erased);
	strings_release(&all);
}

int forget_plan_locator(struct forget_plan *plan, struct store *s,
			const struct locator_spec *spec)
{
	struct locator_search ls;
	int rc = locator_search_run(&ls, plan, s, spec);

	if (rc == 0) {
		rc = search_content(&ls);
		find_backups(&ls);
	}
	locator_search_release(&ls);
	return store_failed(s) ? -1 : rc;
}

int forget_recheck_locator(struct forget_plan *plan, struct store *s,
			   const struct locator_spec *spec)
{
	struct forget_plan now = { 0 }, was = { .remains = plan->remains };
	struct locator_search ls;
	int rc = locator_search_run(&ls, &now, s, spec);

	add_entries(&ls, REMAINS_RECORDED_AGAIN, &now.entries);
	EACH (table, now.tables)
		add_remainder(&ls, REMAINS_IN_TABLE, *table);
	if (ls.indexed && !now.remains.n)
		add_remainder(&ls, REMAINS_IN_TABLE, SOURCE_INDEX);
	/* Erasing a locator changes neither stored content nor backups. */
	EACH (r, was.remains)
		if (r->where == REMAINS_IN_CONTENT ||
		    r->where == REMAINS_IN_TREE ||
		    r->where == REMAINS_IN_BACKUP ||
		    r->where == REMAINS_UNKNOWN)
			add_remainder(&ls, r->where, r->place);
	plan->remains = now.remains;
	now.remains = was.remains;
	locator_search_release(&ls);
	forget_plan_release(&now);
	return rc;
}

int forget_locator(struct store *s, const struct locator_spec *spec)
{
	struct forget_plan plan = { 0 };
	struct locator_search ls;
	int rc = locator_search_run(&ls, &plan, s, spec);
	int64_t tombstone = 0;

	if (rc == 0 && !ls.blocked_by) {
		if (plan.entries.n || plan.tables.n)
			tombstone =
				rewrite_store(s, &ls.rewriter, &plan.entries);
		if (spec->page)
			forgotten_add(s, spec->page, spec->below, tombstone);
		EACH (address, ls.finder.files)
			forgotten_add(s, *address, true, tombstone);
		EACH (address, ls.finder.indirect)
			forgotten_add(s, *address, false, tombstone);
	}
	locator_search_release(&ls);
	forget_plan_release(&plan);
	return store_failed(s) ? -1 : rc;
}
