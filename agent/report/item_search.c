#include "agent/report/item_search.h"

#include "agent/change/quarantine.h"
#include "agent/store/blob.h"
#include "agent/store/copy.h"
#include "agent/store/coverage.h"
#include "agent/store/transcript.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/git/remote.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"

/* The search of one copy, from its newest version back. */
struct copy_search {
	struct item_search *s;
	struct matching_item item;
	int64_t quarantined; /* the version that is in quarantine, or 0 */
	/* From a file and a line's text to the first of its entries, plus 1. */
	struct map seen;
	VEC(size_t) leaders; /* for each entry, that first one */
};

static bool blinds(const struct item_search *s, enum unsearched why, bool now)
{
	if (why == UNSEARCHED_FORGOTTEN)
		return now;
	if (why == UNSEARCHED_LARGE)
		return !s->indicator.is_digest;
	return why < UNSEARCHED_LINK;
}

static void add_gap(struct item_search *s, struct search_gap gap)
{
	gap.path = xstrdup(gap.path);
	gap.detail =
		xstrdup(span_of(gap.detail).n ? gap.detail
					      : unsearched_message(gap.why));
	s->blind |= gap.blinds;
	table_add(&s->gap_keys, span_of(gap.path));
	PUSH(s->gaps, gap);
}

/* `file` is NULL for the whole version. */
static void add_version_gap(struct copy_search *c, const struct version *v,
			    const char *file, enum unsearched why)
{
	char *path = file ? version_file_path(v, file) : xstrdup(v->path);
	char *key = xformat("%d %s", why, path);
	bool now = v->number == c->item.latest.number;

	if (table_add(&c->s->gap_keys, span_of(key)))
		add_gap(c->s, (struct search_gap){ why, path, NULL, v->number,
						   blinds(c->s, why, now) });
	free(key);
	free(path);
}

static void add_line(struct copy_search *c, const struct version *v,
		     const char *file, const struct stored_match *m)
{
	const uint64_t parts[] = { hash_bytes(span_of(file)), m->identity };
	uint64_t *seen = map_at(&c->seen, hash_bytes(KEY(parts)));

	if (*seen && c->item.lines.v[*seen - 1].version != v->number) {
		c->item.lines.v[*seen - 1].first = v->number;
		c->item.lines.v[*seen - 1].quarantined |=
			v->number == c->quarantined;
		return;
	}
	PUSH(c->item.lines,
	     (struct matching_line){ .file = xstrdup(file),
				     .match = m,
				     .version = v->number,
				     .first = v->number,
				     .now = v->number == c->item.latest.number,
				     .quarantined =
					     v->number == c->quarantined });
	if (!*seen)
		*seen = c->item.lines.n;
	PUSH(c->leaders, *seen - 1);
}

static void search_version(struct copy_search *c, const struct version *v)
{
	struct buf bytes = { 0 };
	struct tree tree = { 0 };
	enum blob_fault fault = blob_read(c->s->files.store, &v->tree, &bytes);

	if (fault || !tree_decode(&tree, buf_span(&bytes)))
		add_version_gap(c, v, NULL,
				fault == BLOB_FORGOTTEN ? UNSEARCHED_FORGOTTEN
							: UNSEARCHED_DAMAGED);
	EACH (f, tree) {
		const struct stored_matches *found =
			file_search(&c->s->files, f);

		EACH (m, *found)
			add_line(c, v, f->path, m);
		if (found->unsearched)
			add_version_gap(c, v, f->path, found->unsearched);
	}
	EACH (folder, tree.folders)
		if (folder->ignored && !strchr(folder->path, '/'))
			add_version_gap(c, v, folder->path, UNSEARCHED_IGNORED);
	if (v->partial)
		add_version_gap(c, v, NULL, UNSEARCHED_PARTIAL);
	tree_release(&tree);
	buf_release(&bytes);
}

/* `latest` may be brief, as from versions_latest_brief(). */
static void search_copy(struct item_search *s, const struct version *latest)
{
	struct copy_search c = { .s = s, .item.latest = *latest };
	struct store *store = s->files.store;
	bool removed = latest->change == CHANGE_REMOVED;
	struct versions past = { 0 };
	struct version kept = { 0 };

	if (removed && s->flags && quarantine_version(store, latest, &kept))
		c.quarantined = kept.number;
	if (s->flags & SEARCH_HISTORY)
		versions_list(store, latest, 0, -1, &past);
	else if (!removed || c.quarantined)
		search_version(&c, removed ? &kept : latest);
	EACH (v, past)
		if (v->change != CHANGE_REMOVED)
			search_version(&c, v);
	c.item.item = copy_item(store, latest->skill);
	if ((past.n || !removed || c.quarantined) &&
	    table_add(&s->items_searched, KEY(c.item.item)))
		item_count_add(&s->searched, latest->kind);
	for (size_t i = 0; i < c.leaders.n; i++) {
		const struct matching_line *leader =
			&c.item.lines.v[c.leaders.v[i]];

		c.item.lines.v[i].first = leader->first;
		c.item.lines.v[i].quarantined = leader->quarantined;
	}
	if (c.item.lines.n) {
		if (table_add(&s->items_matched, KEY(c.item.item)))
			item_count_add(&s->matched, latest->kind);
		version_at_seq(store, latest->seq, &c.item.latest);
		PUSH(s->items, c.item);
	}
	free(c.leaders.v);
	map_release(&c.seen);
	versions_release(&past);
	version_release(&kept);
}

/* The places that the watcher could not record, or passes over. */
static void add_coverage_gaps(struct item_search *s)
{
	struct coverage_notes notes = { 0 };

	coverage_get(s->files.store, &notes);
	EACH (n, notes) {
		enum unsearched why =
			str_eq(n->cause, COVERAGE_IGNORED) ? UNSEARCHED_IGNORED
			: str_eq(n->cause, COVERAGE_UNCOVERED)
				? UNSEARCHED_UNCOVERED
			: str_eq(n->cause, "unreadable") ? UNSEARCHED_UNREADABLE
			: str_in(n->cause, "not-walked partial stalled")
				? UNSEARCHED_PARTIAL
				: SEARCHED;

		if (why &&
		    (!*n->path || !table_get(&s->gap_keys, span_of(n->path))) &&
		    !transcript_is_known(s->files.store, n->path))
			add_gap(s,
				(struct search_gap){ why, n->path, n->detail, 0,
						     blinds(s, why, true) });
	}
	coverage_release(&notes);
}

static int compare_items(const void *a, const void *b)
{
	const struct matching_item *x = a, *y = b;
	int order = COMPARE(y->lines.v->now, x->lines.v->now);

	if (!order)
		order = COMPARE(y->lines.v->quarantined,
				x->lines.v->quarantined);
	if (!order)
		order = strcmp(x->latest.name, y->latest.name);
	return order ? order : COMPARE(x->latest.skill, y->latest.skill);
}

int item_search(struct item_search *s, struct store *store, const char *text,
		unsigned kind, unsigned flags)
{
	struct versions all = { 0 };

	*s = (struct item_search){ .flags = flags };
	if (indicator_init(&s->indicator, text, kind) < 0)
		return -1;
	file_search_init(&s->files, store, &s->indicator);
	s->files.quote = true;
	if (flags & SEARCH_ANY_CASE_TOO &&
	    indicator_init(&s->any_case, text, INDICATOR_ANY_CASE) == 0)
		s->files.any_case = &s->any_case;
	versions_latest_brief(store, &all);
	EACH (v, all)
		search_copy(s, v);
	versions_release(&all);
	add_coverage_gaps(s);
	SORT(s->items, compare_items);
	return 0;
}

void item_search_release(struct item_search *s)
{
	EACH (item, s->items) {
		EACH (line, item->lines)
			free(line->file);
		free(item->lines.v);
		version_release(&item->latest);
	}
	EACH (gap, s->gaps) {
		free(gap->path);
		free(gap->detail);
	}
	free(s->items.v);
	free(s->gaps.v);
	table_release(&s->gap_keys, NULL);
	table_release(&s->items_searched, NULL);
	table_release(&s->items_matched, NULL);
	file_search_release(&s->files);
	indicator_release(&s->indicator);
	indicator_release(&s->any_case);
}

/* The URL, less the endings that make no difference to the page it names. */
static char *shortest_spelling(const char *url)
{
	struct span text = span_take(span_of(url), strcspn(url, "#"));
	char *bare = span_dup(span_take(text, span_find(text, "?")));
	char *with = address_of(SOURCE_WEB, url);
	char *without = address_of(SOURCE_WEB, bare);

	if (str_eq(with, without))
		text.n = strlen(bare);
	if (span_ends(text, "/*") || span_ends(text, "/index.html"))
		text.n = span_find_last(text, "/");
	free(without);
	free(with);
	free(bare);
	return span_dup(text);
}

void item_search_mentions(struct item_search *s, struct store *store,
			  const struct source_spec *spec, const char *given)
{
	bool had_error = error_pending();
	char *remote, *url;

	*s = (struct item_search){ 0 };
	if ((spec->kind != SOURCE_SPEC_URL && spec->kind != SOURCE_SPEC_HOST) ||
	    span_starts(span_of(given), ADDRESS_KEYED) ||
	    span_starts(span_of(given), ADDRESS_FORGOTTEN))
		return;
	/* Of OWNER/NAME, only the label has the host. */
	if (spec->kind == SOURCE_SPEC_URL && url_is(spec->label) &&
	    strcspn(given, "/") < strcspn(given, ".:"))
		given = spec->label;
	remote = git_remote_ssh_url(given);
	url = shortest_spelling(remote ? remote : given);
	/* No text names an address that has no host. */
	if (item_search(s, store, url, INDICATOR_ADDRESS, 0) < 0 && !had_error)
		error_clear();
	free(url);
	free(remote);
}

bool item_search_containing(struct item_search *s, struct store *store,
			    const struct containing *c)
{
	*s = (struct item_search){ 0 };
	return c->content && item_search(s, store, containing_text(c),
					 c->indicator.flags, 0) == 0;
}

static void set_line_number(json_object *o, const char *key, size_t line)
{
	json_set(o, key, line ? json_object_new_int64((int64_t)line) : NULL);
}

void matching_line_describe(json_object *o, const struct matching_item *item,
			    const struct matching_line *line)
{
	const struct stored_match *m = line->match;

	version_describe_name(o, &item->latest);
	json_set_int(o, "version", line->version);
	json_set_str(o, "file", line->file);
	set_line_number(o, "line", m->line);
	set_line_number(o, "last_line", m->last);
	json_set_str(o, "text", m->text ? m->text : "");
	json_set_str(o, "how", indicator_how_name(m->how));
	json_set_str(o, "decoded", m->decoded);
	json_set_str(o, "holds", line->now ? "now" : "once");
	json_set_int(o, "first", line->first);
	json_set_bool(o, "removed", item->latest.change == CHANGE_REMOVED);
	json_set_bool(o, "quarantined", line->quarantined);
}

void mentions_describe(json_object *o, const struct item_search *s)
{
	json_object *list = json_set_array(o, "mentions");

	EACH (item, s->items)
		EACH (line, item->lines)
			matching_line_describe(json_add_object(list), item,
					       line);
}

void search_gaps_describe(json_object *o, const struct item_search *s)
{
	json_object *list = json_set_array(o, "unsearched");

	EACH (gap, s->gaps) {
		o = json_add_object(list);
		json_set_str(o, "path", *gap->path ? gap->path : NULL);
		json_set(o, "version",
			 gap->version ? json_object_new_int64(gap->version)
				      : NULL);
		json_set_str(o, "cause", unsearched_name(gap->why));
		json_set_str(o, "message", gap->detail);
	}
}
